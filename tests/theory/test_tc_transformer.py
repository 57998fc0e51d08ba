import pytest
import safetensors.torch
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from template_lens import TemplateLensError
from template_lens.theory import OrdinaryTransformer, TCTransformer
from template_lens.theory.experiments.tasks import FULL, SPARSE
from template_lens.theory.networks.blocks import GroupedNorm
from template_lens.theory.networks.level_model import Logits

WORDS = list("abcdefg")
LENGTH = 12
SEEDS = st.integers(0, 2**31)
properties = settings(max_examples=20, deadline=None, derandomize=True)


@st.composite
def matrices(draw):
    levels = draw(st.integers(2, 5))
    rows = (st.lists(st.integers(0, 1), min_size=k, max_size=k) for k in range(1, levels + 1))
    lower = [draw(row.filter(any)) for row in rows]
    return [row + [0] * (levels - len(row)) for row in lower]


def scrambled(model, seed):
    """Every weight is random, the norms' included."""
    generator = torch.Generator().manual_seed(seed)
    for weights in model.requires_grad_(False).parameters():
        weights.normal_(0, 0.5, generator=generator)
    return model


def random_model(matrix, seed, depth=1):
    return scrambled(TCTransformer(WORDS, matrix, length=LENGTH, width=8, depth=depth), seed)


def random_input(model, seed):
    generator = torch.Generator().manual_seed(seed)
    tokens = torch.randint(len(model.vocabulary), (4, LENGTH), generator=generator)
    levels = torch.randint(1, model.levels + 1, (4, LENGTH), generator=generator)
    levels[0, : model.levels] = torch.arange(1, model.levels + 1)
    return tokens, levels


def reacts(model, level, source, seed):
    """Whether new tokens on the source level move this level's logits or its gate at all."""
    tokens, levels = random_input(model, seed)
    changed = torch.where(levels == source, (tokens + 1) % len(model.vocabulary), tokens)
    pairs = zip(model(tokens, levels), model(changed, levels), strict=True)
    return not all(torch.equal(old[:, :, level - 1], new[:, :, level - 1]) for old, new in pairs)


def dependencies(model, seed):
    levels = range(1, model.levels + 1)
    return [[int(reacts(model, level, source, seed)) for source in levels] for level in levels]


@properties
@given(matrices(), SEEDS, st.integers(1, 2))
def test_each_level_reacts_to_exactly_the_levels_that_its_row_allows(matrix, seed, depth):
    assert dependencies(random_model(matrix, seed, depth), seed) == matrix


@properties
@given(matrices(), SEEDS)
def test_the_same_test_fails_on_the_ordinary_transformer(matrix, seed):
    ordinary = scrambled(OrdinaryTransformer.like(random_model(matrix, seed)), seed)
    assert dependencies(ordinary, seed) == [[1] * len(matrix)] * len(matrix)


@properties
@given(matrices(), SEEDS)
def test_predictions_stay_aligned_when_higher_levels_trade_places(matrix, seed):
    model = random_model(matrix, seed)
    tokens, levels = random_input(model, seed)
    other_tokens, other_levels = random_input(model, seed + 1)
    words, classes = model(tokens, levels).choose()
    for level in range(1, model.levels):
        above = levels > level
        moved = torch.where(above, other_levels.clamp(min=level + 1), levels)
        new_words, new_classes = model(torch.where(above, other_tokens, tokens), moved).choose()
        low = classes <= level
        assert torch.equal(low, new_classes <= level)
        assert torch.equal(classes[low], new_classes[low])
        assert torch.equal(words[low], new_words[low])


@properties
@given(matrices(), SEEDS, st.integers(1, 2))
def test_the_merged_form_equals_the_streams(matrix, seed, depth):
    model = random_model(matrix, seed, depth).double()
    inputs = random_input(model, seed)
    torch.testing.assert_close(model.merged()(*inputs), model(*inputs), atol=1e-9, rtol=0)


def test_the_merged_weights_are_block_diagonal_but_for_the_dependency_matrix():
    def pattern(weights):
        return [[int(block.any()) for block in row.chunk(3, dim=1)] for row in weights.chunk(3)]

    layers = random_model(SPARSE, 0).merged().named_modules()
    patterns = {name: pattern(m.weight) for name, m in layers if isinstance(m, torch.nn.Linear)}
    assert patterns.pop("head.mix") == [list(row) for row in SPARSE]
    assert list(patterns.values()) == [torch.eye(3).int().tolist()] * 13


def test_one_layer_norm_across_the_blocks_breaks_independence():
    merged = random_model(SPARSE, 0).merged()
    assert not reacts(merged, level=1, source=2, seed=0)
    for module in merged.modules():
        if isinstance(module, GroupedNorm):
            module.groups = 1
    assert reacts(merged, level=1, source=2, seed=0)


def test_later_tokens_do_not_reach_earlier_logits():
    model = random_model(FULL, 0)
    tokens, levels = random_input(model, 0)
    opening = model(tokens[:, :5], levels[:, :5]).tokens
    torch.testing.assert_close(model(tokens, levels).tokens[:, :5], opening, atol=1e-4, rtol=0)


def test_the_first_gate_to_fire_chooses_the_level():
    gates = torch.tensor([[[0.1, 9, 9], [-1, 0.1, 9], [-1, -1, -9]]])
    words, levels = Logits(torch.eye(3).expand(1, 3, 3, 3), gates).choose()
    assert (words.tolist(), levels.tolist()) == ([[0, 1, 2]], [[1, 2, 3]])


@pytest.mark.parametrize("matrix", [[[1]], [[1, 0], [1, 1]], SPARSE])
def test_the_ordinary_transformer_has_the_same_size(matrix):
    model = TCTransformer(WORDS, matrix)
    assert OrdinaryTransformer.like(model).size == pytest.approx(model.size, rel=0.005)


def test_a_seed_fixes_the_weights_and_leaves_the_global_state_alone():
    state = torch.get_rng_state()
    first, same, other = (next(TCTransformer(WORDS, seed=s).parameters()) for s in (1, 1, 2))
    assert torch.equal(first, same) and not torch.equal(first, other)
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("form", [lambda m: m, TCTransformer.merged, OrdinaryTransformer.like])
def test_a_saved_model_loads_as_it_was(form, tmp_path):
    model = form(random_model(SPARSE, 3))
    model.save(tmp_path / "model.safetensors")
    loaded = type(model).load(tmp_path / "model.safetensors")
    inputs = random_input(model, 0)
    assert loaded.config == model.config
    torch.testing.assert_close(loaded(*inputs), model(*inputs))


def test_other_files_are_refused(tmp_path):
    (tmp_path / "text").write_text("not weights")
    safetensors.torch.save_file({"weight": torch.ones(1)}, tmp_path / "foreign")
    OrdinaryTransformer.like(random_model(SPARSE, 0)).save(tmp_path / "ordinary")
    for name in ("text", "foreign", "ordinary", "absent"):
        with pytest.raises(TemplateLensError, match=r"written by TCTransformer\.save"):
            TCTransformer.load(tmp_path / name)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1, 1], [0, 1]], "not lower-triangular: level 1 depends on the higher level 2"),
        (torch.ones(3, 3), "not lower-triangular"),
        ([[1, 0], [1, 1], [1, 1]], "must be square"),
        ([], "must be square"),
        (3, "must be square"),
        ([[1, 0], [None, 1]], "Use 0 and 1"),
        ([[1, 0], [0, 0]], "Row 2 .* allows no level"),
    ],
)
def test_a_bad_matrix_is_named(matrix, message):
    with pytest.raises(TemplateLensError, match=message):
        TCTransformer(WORDS, matrix)


def test_the_lower_triangle_alone_is_a_matrix():
    assert TCTransformer(WORDS, [[1], [1, 1], [1, 0, 1]]).matrix == SPARSE


@pytest.mark.parametrize("sizes", [{"width": 10}, {"depth": 0}, {"length": -1}])
def test_a_bad_size_is_named(sizes):
    with pytest.raises(TemplateLensError, match="Cannot build a model"):
        TCTransformer(WORDS, **sizes)
