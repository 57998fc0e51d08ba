"""Every reader against the network's own forward pass over one row."""

from dataclasses import replace
from random import Random

import pytest
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from template_lens import TemplateLensError, load_model
from template_lens.models.cached import CachedReader
from template_lens.models.plain import PlainReader
from template_lens.models.schedule import CPU, GPU
from tests.support import (
    ARCHITECTURES,
    on_plain_reader,
    on_schedule,
    plain_log_probs,
    tiny_model,
    tiny_network,
    tiny_tokenizer,
)
from tests.support.tiny import VOCABULARY, WINDOW

UNCACHED = {"bloom", "mpt", "falcon", "gpt_neo", "mamba", "jamba", "lfm2"}


def tokens(random, count):
    return [random.randrange(VOCABULARY) for _ in range(count)]


def forks(random, stem, rows, length):
    """Rows that leave the stem at random places."""
    starts = [stem[: random.randrange(1, len(stem))] for _ in range(rows)]
    return [start + tokens(random, length - len(start)) for start in starts]


def oracle(model, reader, rows):
    expected = {}
    for row in rows:
        expected.update(zip(reader.root.walk(row)[1:], plain_log_probs(model, row), strict=True))
    return expected


def assert_reads(reader, expected, nodes=None):
    nodes = list(expected if nodes is None else nodes)
    read = [pair for chunk in reader.distributions(nodes) for pair in zip(*chunk, strict=True)]
    assert len(read) == len(set(nodes))
    found = dict(read)
    torch.testing.assert_close(
        torch.stack([found[node] for node in nodes]),
        torch.stack([expected[node] for node in nodes]),
        atol=1e-4,
        rtol=0,
    )


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_forks_and_rollbacks_equal_a_plain_forward_pass(architecture):
    model, random = tiny_model(architecture), Random(0)
    assert type(model.open_reader()) is (PlainReader if architecture in UNCACHED else CachedReader)
    assert bool(model.notes) == (architecture in UNCACHED)
    for kind in (model, on_schedule(model, GPU), on_plain_reader(model)):
        reader = kind.open_reader()
        stem = tokens(random, 2 * WINDOW)
        for length in (3 * WINDOW, 3 * WINDOW + 5):
            rows = forks(random, stem, 3, length)
            expected = oracle(model, reader, rows)
            assert_reads(reader, expected, random.choices(list(expected), k=30))
            stem = rows[0]
            reader.keep(reader.root.walk(stem[:-4])[-1:])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("schedule", [CPU, GPU, replace(GPU, pass_products=900)])
def test_any_order_of_reads_and_keeps_is_exact(seed, schedule):
    schedule = replace(schedule, call_cost=10**seed)
    model, random = on_schedule(tiny_model("gemma3_text"), schedule), Random(seed)
    reader = model.open_reader()
    stem = tokens(random, 40)
    rows = forks(random, stem, 5, 60)
    branches = [row[: random.randrange(1, 60)] + tokens(random, 3) for row in rows * 3]
    expected = oracle(model, reader, rows + branches)
    for _ in range(12):
        assert_reads(reader, expected, random.sample(list(expected), random.choice([1, 4, 50])))
        if random.random() < 0.5:
            reader.keep(random.sample(list(expected), random.randrange(4)))


@pytest.mark.parametrize("architecture", ["llama", "gemma2", "gpt_oss"])
@pytest.mark.parametrize("schedule", [CPU, GPU])
def test_a_row_longer_than_one_block_is_exact(architecture, schedule, monkeypatch):
    monkeypatch.setattr("template_lens.models.attention._SCORE_VALUES", 10_000)
    model = on_schedule(tiny_model(architecture), schedule)
    reader = model.open_reader()
    assert_reads(reader, oracle(model, reader, [tokens(Random(0), 200)]))


def test_each_node_is_fed_once_and_a_read_is_one_pass():
    reader = tiny_model().open_reader()
    stem = reader.root.walk(range(100))[-1]
    leaves = [stem.walk([row] * (5 + row))[-1] for row in range(4)]
    list(reader.distributions(leaves * 2))
    assert (reader.forward_passes, reader.tokens) == (1, 100 + 5 + 6 + 7 + 8)
    list(reader.distributions([leaves[0].parent.child(9), stem]))
    assert (reader.forward_passes, reader.tokens) == (2, 126 + 2)


def test_the_plain_reader_feeds_one_row_for_each_leaf():
    reader = on_plain_reader(tiny_model()).open_reader()
    list(reader.distributions(reader.root.walk([1, 2, 3, 4]) + reader.root.walk([1, 2, 5])))
    assert (reader.forward_passes, reader.tokens) == (1, 2 * 4)


def test_forgotten_nodes_give_their_memory_to_new_ones():
    reader = tiny_model().open_reader()
    stem, sizes = reader.root.walk(range(10))[-1], set()
    for token in range(5):
        list(reader.distributions(stem.walk([token] * 20)))
        reader.keep([stem])
        sizes.add(reader.caches[0].bytes_used)
    assert len(sizes) == 1


@pytest.mark.parametrize("plain", [False, True])
def test_the_root_is_uniform_and_no_nodes_cost_nothing(plain):
    reader = (on_plain_reader(tiny_model()) if plain else tiny_model()).open_reader()
    assert list(reader.distributions([])) == []
    assert_reads(reader, {reader.root: torch.zeros(VOCABULARY).log_softmax(0)})
    assert reader.forward_passes == 0


@pytest.mark.parametrize("plain", [False, True])
def test_longrope_reads_each_node_as_its_own_text_or_as_the_finished_one(plain):
    model = on_plain_reader(tiny_model("phi3")) if plain else tiny_model("phi3")
    row = tokens(Random(0), 40)
    assert not plain_log_probs(model, row)[:32].allclose(plain_log_probs(model, row[:32]), atol=0.1)
    reader = model.open_reader()
    assert_reads(reader, oracle(model, reader, [row, row[:32]]))
    reader = model.open_reader()
    reader.finished_length = len(row)
    expected = oracle(model, reader, [row])
    assert_reads(reader, expected, list(expected)[:10])
    assert_reads(reader, expected)


def short_of_memory(limit, error):
    """A model whose last layer fails on more tokens than this, and the sizes that it was fed."""
    network, sizes = tiny_network(), []
    model = load_model(network, tokenizer=tiny_tokenizer())

    def fail(module, inputs):
        sizes.append(inputs[0].shape[:2].numel())
        if sizes[-1] > limit:
            raise error

    network.model.layers[-1].mlp.register_forward_pre_hook(fail)
    return model, sizes


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError(), RuntimeError("DefaultCPUAllocator: can't allocate memory")]
)
def test_running_out_of_memory_halves_the_pass(plain, error):
    model, sizes = short_of_memory(30, error)
    reader = (on_plain_reader(model) if plain else model).open_reader()
    rows = forks(Random(0), list(range(10)), 8, 25)
    assert_reads(reader, oracle(tiny_model(), reader, rows))
    assert sizes[0] > 100 and sum(size > 30 for size in sizes) <= 3


@pytest.mark.parametrize("plain", [False, True])
def test_memory_that_never_suffices_is_reported_and_other_errors_are_not_hidden(plain):
    for raised, seen in [(MemoryError(), TemplateLensError), (RuntimeError("bug"), RuntimeError)]:
        model, _ = short_of_memory(0, raised)
        reader = (on_plain_reader(model) if plain else model).open_reader()
        with pytest.raises(seen, match=r"memory|bug"):
            list(reader.distributions(reader.root.walk(range(9))))
        assert model.network.config._attn_implementation == "sdpa"


@pytest.mark.parametrize("kind", [CachedReader, PlainReader])
def test_no_pass_computes_more_logits_than_its_budget(kind):
    network, counts = tiny_network(), []
    reader = load_model(network, tokenizer=tiny_tokenizer()).open_reader()
    reader = kind(reader._network)
    reader._budget.logits = 7 * VOCABULARY
    network.lm_head.register_forward_hook(lambda _, __, out: counts.append(out.shape[:-1].numel()))
    expected = oracle(tiny_model(), reader, forks(Random(0), list(range(10)), 3, 20))
    assert_reads(reader, expected)
    assert max(counts) == 7 and sum(counts) == len(expected)


def test_bfloat16_gives_float32_log_probabilities():
    model = load_model(tiny_network().to(torch.bfloat16), tokenizer=tiny_tokenizer())
    reader = model.open_reader()
    ((_, log_probs),) = reader.distributions(reader.root.walk(range(9))[1:])
    assert type(reader) is CachedReader and log_probs.dtype == torch.float32
    torch.testing.assert_close(log_probs, plain_log_probs(model, range(9)), atol=0.2, rtol=0)


@pytest.mark.real_model
@pytest.mark.parametrize("name", ["smollm", "distilgpt2"])
def test_pretrained_models_are_cached_and_exact(name, request):
    model = request.getfixturevalue(name)
    reader = model.open_reader()
    assert type(reader) is CachedReader and model.info.dtype == "float32"
    assert len(model.info.revision) == 40
    texts = [f"Hana has {count} marbles, so {count}" for count in (14, 7)]
    expected = oracle(model, reader, [model.tokenizer.encode_text(text).ids for text in texts])
    for nodes, log_probs in reader.distributions(list(expected)):
        plain = torch.stack([expected[node] for node in nodes])
        torch.testing.assert_close(log_probs.exp(), plain.exp(), atol=1e-4, rtol=0)


def attention_calls(monkeypatch):
    """Filled with the mask of each call, and whether cuDNN was allowed for it."""
    calls, attend = [], torch.nn.functional.scaled_dot_product_attention

    def counted(query, key, value, attn_mask=None, **options):
        calls.append((attn_mask, torch.backends.cuda.cudnn_sdp_enabled()))
        return attend(query, key, value, attn_mask, **options)

    monkeypatch.setattr(torch.nn.functional, "scaled_dot_product_attention", counted)
    return calls


def test_a_gpus_sizes_make_one_pass_and_few_attention_calls(monkeypatch):
    model, random = on_schedule(tiny_model(), GPU), Random(0)
    reader = model.open_reader()
    rows = forks(random, tokens(random, 30), 8, 400)
    rows += [row[: random.randrange(1, 400)] + tokens(random, 2) for row in rows * 3]
    rows += [tokens(random, 12) for _ in range(40)]
    expected = oracle(model, reader, rows)
    calls = attention_calls(monkeypatch)
    assert_reads(reader, expected)
    layers = 2
    assert reader.forward_passes == 1 and len(calls) <= 4 * layers


@pytest.mark.parametrize("plain", [False, True])
def test_cudnn_is_off_for_our_passes_alone(plain, monkeypatch):
    reader = (on_plain_reader(tiny_model()) if plain else tiny_model()).open_reader()
    calls = attention_calls(monkeypatch)
    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
        list(reader.distributions(reader.root.walk(range(9))))
        assert torch.backends.cuda.cudnn_sdp_enabled()
        assert not torch.backends.cuda.flash_sdp_enabled()
    assert calls and not any(allowed for _, allowed in calls)


def test_sizes_follow_the_free_memory(monkeypatch):
    model = on_schedule(tiny_model(), GPU)
    monkeypatch.setattr("template_lens.models.memory.free_memory", lambda device: 2**40)
    assert model.open_reader().schedule == GPU
    monkeypatch.setattr("template_lens.models.memory.free_memory", lambda device: 2**20)
    reader = model.open_reader()
    rows = forks(Random(0), list(range(10)), 8, 50)
    assert_reads(reader, oracle(model, reader, rows))
    assert reader.forward_passes > 5
    bytes_per_token = reader.caches[0].bytes_used / reader.tokens
    assert 2**18 < reader.schedule.cache_tokens * bytes_per_token < 2**19


def test_a_halved_pass_grows_again():
    reader = tiny_model().open_reader()
    reader._budget.halve(MemoryError(), tokens=512, logits=0, divisible=True)
    for node in reader.root.walk(range(70)):
        list(reader.distributions([node]))
    assert reader._budget.tokens == CPU.pass_tokens
