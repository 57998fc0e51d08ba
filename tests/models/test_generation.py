from dataclasses import replace

import pytest
import torch

from template_lens import TemplateLensError, load_model
from template_lens.models.attention import Cache
from template_lens.models.backend import Start
from template_lens.models.plain import StepReader
from template_lens.models.schedule import CPU, GPU
from template_lens.text.answer import Answer
from tests.support import (
    on_plain_reader,
    on_schedule,
    plain_log_probs,
    scripted_model,
    tiny_model,
    tiny_network,
    tiny_tokenizer,
    write_texts,
)

PROMPTS = ["Hana has 14 marbles and wins", "Tom", "Hana has 3", "Tom"]


def written(text, cut_off):
    return Answer(text, "model", cut_off)


def greedy(model, prompt, count):
    ids = model.tokenizer.encode(model.tokenizer.context(prompt), "").ids
    for _ in range(count):
        ids.append(int(plain_log_probs(model, ids)[-1, : model.tokenizer.size].argmax()))
    return model.tokenizer.continuation(ids[-count:]).rstrip("\ufffd")


@pytest.mark.parametrize("architecture", ["llama", "mistral", "bloom", "gpt_neo", "mamba", "lfm2"])
def test_a_batch_writes_what_greedy_decoding_gives_each_row(architecture):
    model = tiny_model(architecture)
    assert isinstance(model.new_writer(), StepReader) == bool(model.notes)
    answers = write_texts(model, PROMPTS[:2], max_new_tokens=12)
    assert [answer.text for answer in answers] == [greedy(model, p, 12) for p in PROMPTS[:2]]


def test_a_checkpoints_generation_settings_do_not_apply():
    network = tiny_network()
    network.generation_config.update(repetition_penalty=5.0, do_sample=True, min_new_tokens=20)
    model = load_model(network, tokenizer=tiny_tokenizer())
    assert write_texts(model, ["Tom"], max_new_tokens=12)[0].text == greedy(model, "Tom", 12)


def test_a_sample_depends_on_its_seed_alone():
    options = {"max_new_tokens": 8, "temperature": 1.0}
    together = write_texts(tiny_model(), PROMPTS, seeds=[0, 1, 2, 3], **options)
    assert together[1] != together[3]
    torch.manual_seed(99)
    narrow = on_schedule(tiny_model(), replace(GPU, rows=2))
    assert write_texts(narrow, PROMPTS[::-1], seeds=[3, 2, 1, 0], **options) == together[::-1]


def test_samples_follow_the_tempered_distribution():
    model = scripted_model(lambda text: {" a": 0.75, " b": 0.25} if text == "Q" else "")
    answers = write_texts(model, ["Q"] * 400, max_new_tokens=1, temperature=0.5, seeds=range(400))
    assert answers.count(written(" a", False)) / 400 == pytest.approx(0.9, abs=0.04)


def test_an_answer_is_cut_off_only_if_the_model_had_more_to_say():
    def script(text):
        return "Q? It is 5."[len(text) :]

    model = scripted_model(script)
    assert write_texts(model, ["Q?"], max_new_tokens=4) == [written(" It is 5.", False)]
    assert write_texts(model, ["Q?"], max_new_tokens=3) == [written(" It is 5", True)]
    short = scripted_model(script, context_length=4)
    assert write_texts(short, ["Q?"], max_new_tokens=9) == [written(" It is", True)]
    with pytest.raises(TemplateLensError, match="only 4"):
        write_texts(short, ["Q? It is"], max_new_tokens=9)


def test_half_a_character_is_not_left_at_the_cut():
    model = scripted_model(lambda text: "é" if text.endswith("a") else "a", tokenizer="byte")
    assert write_texts(model, ["Q"], max_new_tokens=2) == [written("a", True)]


def test_each_row_has_its_own_limit_and_shared_openings_are_fed_once():
    model = tiny_model()
    opening = " and so on" * 20
    context = model.tokenizer.context("Tom")
    answers, usage = model.write(
        [Start(context, opening, 2, 0), Start(context, opening + " 7", 5, 0)], 0
    )
    expected = [greedy(model, "Tom" + opening, 2), greedy(model, "Tom" + opening + " 7", 5)]
    assert [answer.text for answer in answers] == expected
    assert usage.tokens < len(model.tokenizer.encode_text(opening).ids) + 20


@pytest.mark.parametrize("schedule", [CPU, GPU])
def test_rows_that_outgrow_the_cache_are_set_aside_and_write_the_same(schedule, monkeypatch):
    options = {"max_new_tokens": 30, "temperature": 1.0, "seeds": range(4)}
    expected = write_texts(tiny_model(), PROMPTS, **options)
    monkeypatch.setattr("template_lens.models.generation._HEADROOM", 1)
    small = on_schedule(tiny_model(), replace(schedule, cache_tokens=60))
    assert write_texts(small, PROMPTS, **options) == expected


def test_a_cache_that_cannot_grow_takes_fewer_rows(monkeypatch):
    options = {"max_new_tokens": 30, "temperature": 1.0, "seeds": range(4)}
    expected, store_write, refused = write_texts(tiny_model(), PROMPTS, **options), Cache.write, []

    def short_of_memory(store, *arguments):
        if len(store.row_of) > 80:
            refused.append(True)
            raise torch.OutOfMemoryError
        return store_write(store, *arguments)

    monkeypatch.setattr(Cache, "write", short_of_memory)
    assert write_texts(tiny_model(), PROMPTS, **options) == expected
    assert refused


@pytest.mark.parametrize("temperature", [0.0, 1.0])
def test_logits_that_are_not_numbers_are_reported(temperature):
    network = tiny_network()
    model = load_model(network, tokenizer=tiny_tokenizer())
    network.lm_head.weight.data[7] = torch.nan
    with pytest.raises(TemplateLensError, match="not numbers"):
        write_texts(model, ["Tom"], max_new_tokens=3, temperature=temperature)


@pytest.mark.parametrize(
    "architecture", ["bloom", "mpt", "falcon", "gpt_neo", "mamba", "jamba", "lfm2"]
)
def test_rows_that_fork_and_end_on_a_networks_own_cache_write_as_they_do_plainly(architecture):
    options = {"max_new_tokens": [3, 12, 7, 9], "temperature": 1.0, "seeds": range(4)}
    model = tiny_model(architecture)
    assert write_texts(model, PROMPTS, **options) == write_texts(
        on_plain_reader(model), PROMPTS, **options
    )


def test_a_hybrid_network_writes_its_rows_together():
    model, passes = tiny_model("lfm2"), []
    with model.network.register_forward_hook(lambda *_: passes.append(1)):
        write_texts(model, PROMPTS, max_new_tokens=5)
    assert len(passes) == 6
