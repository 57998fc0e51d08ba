"""Work that shares passes gives what it gives alone."""

import gc
import weakref
from dataclasses import replace
from random import Random

import pytest
import torch

from template_lens import TemplateLensError, load_model
from template_lens.models.generation import write_answers
from template_lens.models.memory import no_logits
from template_lens.models.schedule import GPU
from template_lens.models.sharing import share_passes
from tests.support import plain_log_probs, tiny_model, tiny_network, tiny_tokenizer

SMALL_CHUNKS = replace(GPU, chunk_values=5 * 512, problems=3)


def rows(count, length=20):
    random = Random(0)
    return [[random.randrange(100, 400) for _ in range(length + 5 * n)] for n in range(count)]


def read_in_two(model, row):
    reader = model.open_reader()
    reader.finished_length = len(row)
    nodes, found = reader.root.walk(row)[1:], {}
    for part in (nodes[:9], nodes[9:]):
        for chunk, log_probs in reader.read(part):
            found.update(zip(chunk, log_probs, strict=True))
        reader.keep(part[4:5])
    log_probs = torch.stack([found[node] for node in nodes])
    if log_probs.isnan().any():
        raise no_logits()
    return log_probs


def shared(model, items, work=read_in_two, schedule=SMALL_CHUNKS):
    """Each item's value, in the items' order."""
    outcomes = list(share_passes(model.on_schedule(schedule), items, work, len))
    assert len(outcomes) == len(items)
    return [next(own.value for own in outcomes if own.item is item) for item in items]


def assert_exact(model, items, values):
    for row, value in zip(items, values, strict=True):
        torch.testing.assert_close(value, plain_log_probs(model, row), atol=1e-4, rtol=0)


def own_model():
    return load_model(tiny_network(), tokenizer=tiny_tokenizer())


@pytest.mark.parametrize("architecture", ["llama", "gemma2", "phi3", "bloom"])
def test_shared_passes_are_exact(architecture):
    model, items = tiny_model(architecture), rows(7)
    assert_exact(model, items, shared(model, items))


def test_problems_share_passes_as_far_as_the_cache_allows():
    model, passes = own_model(), []
    model.network.register_forward_hook(lambda *_: passes.append(1))
    shared(model, rows(8), schedule=GPU)
    assert len(passes) == 2
    shared(model, rows(8), schedule=replace(GPU, cache_tokens=30))
    assert len(passes) == 2 + 8 * 2


def test_writing_shares_passes_too():
    def write(model, text):
        return write_answers(model, [model.tokenizer.context(text)], max_new_tokens=len(text))

    texts = ["Tom", "Hana has 3", "Why", "Hana has 14"]
    assert shared(tiny_model(), texts, write) == [write(tiny_model(), text) for text in texts]


def test_a_pass_that_fails_is_blamed_on_its_cause():
    items = rows(3)
    items[1][12] = 9999
    first, failed, last = shared(tiny_model(), items)
    assert isinstance(failed, TemplateLensError) and "9999" in str(failed)
    assert_exact(tiny_model(), items[::2], [first, last])


def test_one_problems_nan_spoils_no_other():
    model, items = own_model(), rows(3)
    model.network.get_input_embeddings().weight.data[7] = torch.nan
    items[1][2] = 7
    first, failed, last = shared(model, items)
    assert failed.reason == "no logits"
    assert_exact(model, items[::2], [first, last])


def test_work_that_runs_out_of_memory_in_company_is_done_again_alone():
    running = []

    def greedy_for_memory(model, row):
        running.append(row)
        try:
            value = read_in_two(model, row)
            if len(running) > 1:
                raise torch.OutOfMemoryError
            return value
        finally:
            running.remove(row)

    items = rows(3)
    assert_exact(tiny_model(), items, shared(tiny_model(), items, greedy_for_memory))


def test_a_read_may_be_given_up_or_hold_another():
    def nested(model, row):
        reader = model.open_reader()
        nodes, found = reader.root.walk(row)[1:], {}
        next(reader.read(nodes))
        for chunk, log_probs in reader.read(nodes):
            found.update(zip(chunk, log_probs, strict=True))
            list(reader.read([chunk[0].child(3)]))
        return torch.stack([found[node] for node in nodes])

    items = rows(3)
    assert_exact(tiny_model(), items, shared(tiny_model(), items, nested))


def test_ctrl_c_unwinds_all_the_work_and_frees_the_cache():
    model, engines, unwound = tiny_model().on_schedule(GPU), [], []

    def open_reader():
        reader = model.open_reader()
        engines.append(weakref.ref(reader))
        return reader

    def interrupted(model, row):
        try:
            read_in_two(model, row)
            raise KeyboardInterrupt
        finally:
            unwound.append(row)

    with pytest.raises(KeyboardInterrupt):
        list(share_passes(replace(model, open_reader=open_reader), rows(3), interrupted, len))
    gc.collect()
    assert len(unwound) == 3 and engines[0]() is None
