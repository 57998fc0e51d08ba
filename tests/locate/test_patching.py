from dataclasses import replace

import pytest
import torch

import template_lens as tl
from template_lens import progress
from template_lens.analysis.locate import locate as locating
from template_lens.models import patching
from template_lens.models.anatomy import Anatomy
from template_lens.results.location import Pair
from tests.locate.plain import PARTS, PlainPatch
from tests.support.tiny import blind_model, tiny_model, tiny_network
from tests.support.vocabularies import tiny_tokenizer

SUM = tl.Problem(
    "Hana has 14 marbles and wins 23 more. How many marbles does Hana have now?",
    answer=" Hana has 14 + 23 = 37 marbles.",
    slots={"14": ["25", "38", "51"]},
)
TWO_STEPS = tl.Problem(
    "Tom has 6 bags of 14 pears and eats 19.", answer=" 6 * 14 = 84 and 84 - 19 = 65."
)


def load(network):
    with progress.quiet():
        return tl.load_model(network, tokenizer=tiny_tokenizer("sentencepiece"))


def assert_equal_to_plain(network, path):
    plain = PlainPatch(network, path.pairs)
    assert path.shift == pytest.approx(plain.shift, abs=1e-4)
    # An error in nats is divided by the shift.
    close = 1e-4 / abs(plain.shift)
    assert path.places
    for place in path.places:
        wanted = [plain.place(place.positions, depth) for depth in range(len(plain.layers) + 1)]
        assert place.effects == pytest.approx(wanted, abs=close)
    for head in path.heads:
        assert head.effect == pytest.approx(plain.heads((head.layer, head.head)), abs=close)


@pytest.mark.parametrize("architecture", PARTS)
def test_effects_equal_those_of_a_plain_patch(architecture):
    model = tiny_model(architecture, "sentencepiece")
    (path,) = tl.locate(model, SUM, variants=4).paths
    assert_equal_to_plain(model.network, path)
    assert [place.text for place in path.places] == ["14", "14", "="]
    assert path.places[-1].effects[::2] == pytest.approx([0, 1], abs=0.01)
    assert len(path.heads) == {"mamba": 0, "jamba": 4}.get(architecture, 8)


def test_small_batches_of_a_deeper_model_in_chat_give_the_same(monkeypatch):
    monkeypatch.setattr(patching, "_FED_TOKENS", 40)
    monkeypatch.setattr(locating, "EXACT_HEADS", 16)
    model = tiny_model("llama", "sentencepiece", chat=True, num_hidden_layers=4)
    paths = tl.locate(model, TWO_STEPS, variants=3).paths
    assert [path.slot for path in paths] == ["6", "14", "19"]
    for path in paths:
        assert_equal_to_plain(model.network, path)


@pytest.mark.parametrize("architecture", ["llama", "qwen3", "gemma2", "gpt2"])
def test_an_estimate_is_the_slope_of_a_small_patch(architecture):
    model = tiny_model(architecture, "sentencepiece")
    (path,) = tl.locate(model, SUM, variants=4).paths
    plain = PlainPatch(model.network, path.pairs)
    for head in path.heads:
        up, down = (plain.heads((head.layer, head.head), scale=step) for step in (0.01, -0.01))
        assert head.estimate == pytest.approx((up - down) / 0.02, 0.02, 1e-3 / abs(path.shift))


def test_a_place_may_open_with_a_token_that_no_pair_changes():
    model = tiny_model("llama", "sentencepiece")
    (path,) = tl.locate(model, replace(SUM, slots={"14": ["17", "19"]})).paths
    assert_equal_to_plain(model.network, path)


def test_heads_are_patched_together():
    network, groups = tiny_network(), [[(1, 2), (0, 1), (0, 3)], [(1, 0)]]
    pair = Pair(original=(5, 6, 7, 8), varied=(5, 9, 7, 8), read=3, tokens=(6, 9))
    effects = patching.Patcher(Anatomy(network), [pair]).head_effects(groups)
    plain = PlainPatch(network, [pair])
    assert effects == pytest.approx([plain.heads(*group) for group in groups], abs=1e-3)


@pytest.mark.parametrize("architecture", ["llama", "qwen3", "gemma2", "gpt2"])
def test_a_pass_leaves_out_the_tokens_before_its_patch(architecture):
    result = tl.locate(tiny_model(architecture, "sentencepiece"), SUM, variants=4)
    (path,) = result.paths
    patches = 3 * len(path.places) + len(path.heads)
    assert result.usage.tokens < patches * len(path.pairs) * len(path.pairs[0].original)


def test_only_the_layer_of_arrival_and_the_strongest_heads_are_patched_exactly(monkeypatch):
    monkeypatch.setattr(locating, "EXACT_HEADS", 1)
    (path,) = tl.locate(tiny_model("llama", "sentencepiece"), SUM, variants=4).paths
    arrival = 0 if path.places[-1].effects[1] > 0.5 else 1
    heads = sorted(path.heads, key=lambda head: (head.layer != arrival, -abs(head.estimate)))
    assert [head.effect is not None for head in heads] == [True] * 5 + [False] * 3


def test_a_model_with_no_heads_says_so():
    result = tl.locate(tiny_model("mamba", "sentencepiece"), SUM, variants=4)
    assert any("no attention heads" in note for note in result.notes)


def test_an_ignored_slot_is_said_and_nothing_is_divided():
    result = tl.locate(blind_model("sentencepiece"), SUM, variants=4)
    (path,) = result.paths
    assert (len(path.pairs), path.places, path.heads) == (3, (), ())
    assert "The model ignores 14" in result.notes[-1]


def state_of(network):
    parts = [
        (sorted(vars(part)), part.training, len(part._forward_hooks), len(part._forward_pre_hooks))
        for part in network.modules()
    ]
    weights = [
        (own.requires_grad, own.sum().item(), None if own.grad is None else own.grad.sum().item())
        for own in network.parameters()
    ]
    return parts, weights, network.config.to_dict(), torch.is_grad_enabled()


@pytest.mark.parametrize("fails_at", [None, 1, 3, 8, 11, 14])
def test_the_model_is_left_as_it_was(fails_at):
    network = tiny_network("gpt2").train()
    first, second, *_ = network.parameters()
    first.grad = torch.ones_like(first)
    second.requires_grad_(False)
    model, passes = load(network), []

    def count(*arguments):
        passes.append(None)
        if len(passes) == fails_at:
            raise KeyboardInterrupt

    network.lm_head.register_forward_hook(count)
    before = state_of(network)
    if fails_at:
        with pytest.raises(KeyboardInterrupt):
            tl.locate(model, SUM, variants=4)
    else:
        # Dropout is off while it works.
        assert tl.locate(model, SUM).paths == tl.locate(model, SUM).paths
    assert state_of(network) == before


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_frozen_weights_and_a_callers_mode_change_nothing(mode):
    wanted = tl.locate(load(tiny_network()), SUM, variants=4).paths
    model = load(tiny_network().requires_grad_(False))
    with mode():
        assert tl.locate(model, SUM, variants=4).paths == wanted


def test_an_adapter_and_half_precision_are_patched_too():
    from peft import LoraConfig, get_peft_model

    (wanted,) = tl.locate(load(tiny_network()), SUM, variants=4).paths
    adapted = get_peft_model(tiny_network(), LoraConfig(target_modules=["o_proj"]))
    (path,) = tl.locate(load(adapted), SUM, variants=4).paths
    assert [head.effect for head in path.heads] == pytest.approx(
        [head.effect for head in wanted.heads], abs=1e-3
    )
    (path,) = tl.locate(load(tiny_network().bfloat16()), SUM, variants=4).paths
    assert path.shift == pytest.approx(wanted.shift, abs=0.1) and len(path.heads) == 8


def test_a_network_with_no_layers_is_refused():
    network = torch.nn.Sequential(torch.nn.Embedding(8, 4), torch.nn.Linear(4, 8))
    with pytest.raises(tl.TemplateLensError, match="not a stack of layers"):
        Anatomy(network)


@pytest.mark.real_model
def test_gpt2_names_are_moved_by_the_published_heads():
    """Wang et al., arXiv:2211.00593: three name movers, and two negative ones."""
    with progress.quiet():
        model = tl.load_model("openai-community/gpt2", device="cpu")
    problem = tl.Problem("When Mary and John went to the store, John gave a drink to", "Mary")
    (path,) = tl.locate(model, problem).paths
    strongest = {head.name: head.effect for head in path.heads[:6]}
    assert all(strongest[name] > 0 for name in ("9.9", "9.6", "10.0"))
    assert all(strongest[name] < 0 for name in ("10.7", "11.10"))
    assert (path.pairs[0].read, path.places[0].positions) == (13, (1,))
