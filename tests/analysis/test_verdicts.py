from pathlib import Path

import pytest
import torch

import template_lens as tl
from template_lens.analysis.classify.classify import rescore
from template_lens.analysis.classify.misses import misses_of
from template_lens.text.arithmetic.notation import ENGLISH
from template_lens.text.words import split_words
from tests.analysis.solvers import ANSWER, PROMPT, SLOTS, adder, assert_same_words, reciter
from tests.support import (
    blind_model,
    plain_log_probs,
    scripted_model,
    tiny_model,
    tiny_network,
    tiny_tokenizer,
)

PROBLEM = tl.Problem(PROMPT, ANSWER, SLOTS)
SAMPLES = Path(__file__).parents[1] / "samples" / "format-1"


def labelled(result, label):
    return [word for word in result.words if word.label == label]


@pytest.mark.parametrize("variants", [6, 8, 12])
def test_a_solver_follows_every_content_word_and_misses_none(variants):
    result = tl.classify(adder(), PROBLEM, variants=variants)
    assert len(labelled(result, "content")) == 5
    for word in labelled(result, "content"):
        assert (word.verdict, word.written) == ("followed", word.fills)
        assert word.misses == (None,) * variants
        assert word.p < 0.01 and word.lead > 10
    for word in labelled(result, "template"):
        assert (word.verdict, word.p, word.lead, word.written) == ("steady", None, None, None)


def test_a_reciter_follows_none_and_each_miss_is_stale():
    result = tl.classify(reciter(ANSWER), PROBLEM)
    assert len(labelled(result, "content")) == 5
    for word in labelled(result, "content"):
        assert (word.verdict, word.p, word.lead) == ("ignored", 1, pytest.approx(0, abs=1e-9))
        assert word.written == (word.text,) * 8
        assert word.misses == tuple(None if f == word.text else "stale" for f in word.fills)
        assert word.right == tuple(miss is None for miss in word.misses)


def test_a_network_that_ignores_its_input_follows_none():
    result = tl.classify(blind_model(), PROBLEM)
    assert {(word.verdict, word.p) for word in labelled(result, "content")} == {("ignored", 1)}


def test_four_variants_are_too_few_to_test_but_still_show_misses():
    for word in labelled(tl.classify(adder(), PROBLEM, variants=4), "content"):
        assert (word.verdict, word.p, word.lead) == ("untested", None, None)
        assert word.written == word.fills


def test_a_variant_that_is_there_twice_is_one_trial():
    result = tl.classify(adder(), tl.Problem(PROMPT, ANSWER, {"14": ["52", "31"]}))
    assert {word.verdict for word in labelled(result, "content")} == {"untested"}


def test_fills_that_the_model_wrote_are_untested():
    result = tl.classify(adder(), PROBLEM, method="paper")
    found = {(w.label, w.verdict, w.p, w.written) for w in result.words}
    assert found == {("content", "untested", None, None), ("template", "steady", None, None)}


def test_a_template_word_that_the_model_changes_moves():
    def script(text):
        return "!" if "Hana" in text else "?"

    result = tl.classify(scripted_model(script), tl.Problem("Greet Hana.", "!", {"Hana": None}))
    assert [(word.label, word.verdict) for word in result.words] == [("template", "moves")]


def says(reply):
    """After "Say 125?", writes `reply("125")` a byte at a time."""

    def script(text):
        prompt, _, written = text.partition("?")
        whole = reply(prompt.removeprefix("Say "))
        return whole[len(written) :] if whole.startswith(written) else None

    return scripted_model(script, tokenizer="byte")


@pytest.mark.parametrize(
    "values", [["1450", "1410", "1470", "1420"], ["14000", "14001", "14002", "14003"]]
)
def test_fills_that_open_alike_are_matched_where_they_part(values):
    problem = tl.Problem("Say 1400?", " 1400", {"1400": values})
    (word,) = tl.classify(says(lambda value: f" {value}"), problem, variants=5).words
    assert (word.verdict, word.p) == ("followed", pytest.approx(1 / 120))


def test_a_missed_word_is_written_to_its_end():
    problem = tl.Problem("Say 125?", " 125", {"125": ["731", "948"]})
    (word,) = tl.classify(says(lambda value: f" 9,{value}.5, so"), problem, variants=3).words
    assert (word.written, word.misses) == ((" 9,125.5", " 9,731.5", " 9,948.5"), ("wrong",) * 3)


def test_a_fill_that_is_spaced_otherwise_is_right():
    problem = tl.Problem("Say 1/3?", " 1/3", {"1/3": ["2/7", "4/9"]})
    model = says(lambda value: value.replace("/", " / ") + " it is")
    (word,) = tl.classify(model, problem, variants=3).words
    assert (word.written, word.right) == (("1 / 3", "2 / 7", "4 / 9"), (True,) * 3)


def test_a_word_that_ends_or_begins_inside_a_token_is_written_alone():
    problem = tl.Problem("Say (?", " (red),", {"(": ["["]})
    variation = tl.vary(problem, variants=2)
    words = [word.model_copy(update={"origin": "slot"}) for word in variation.words]
    model = says(lambda value: f" {value}red), then")
    assert len(model.tokenizer.encode_text("),").ids) == 1
    result = rescore(model, variation.model_copy(update={"words": words}))
    assert [word.written for word in result.words[-2:]] == [(")", ")"), (",", ",")]


def test_logits_that_are_not_numbers_are_reported():
    network = tiny_network()
    model = tl.load_model(network, tokenizer=tiny_tokenizer())
    network.lm_head.weight.data[7] = torch.nan
    with pytest.raises(tl.TemplateLensError, match="not numbers"):
        tl.classify(model, PROBLEM)


def test_a_fill_of_several_words_is_written_as_far_as_the_model_follows_one():
    replies = {"Peru": " New York too", "New Delhi": " New Jersey", "San Jose": " Oslo is"}
    problem = tl.Problem("Say New York?", " New York", {"New York": list(replies)})
    model = says(lambda value: replies.get(value, " New York."))
    (word,) = tl.classify(model, problem, variants=4).words
    assert word.written == (" New York", " New York", " New Jersey", " Oslo")
    assert word.misses == (None, "stale", "wrong", "wrong")


@pytest.mark.parametrize(
    ("original", "fill", "written", "miss"),
    [
        (" 37", " 57", " 37", "stale"),
        (" 37", " 57", " 37.0", "stale"),
        (" 37", " 57", " 67", "wrong"),
        (" 37", " 57", "57", None),
        (" 37", " 57", "\n57", None),
        (" 1/3", " 2/7", " 2 / 7", None),
        (" 1/3", " 2/7", " 0.2857142857", "reworded"),
        (" 1/3", " 2/7", " 0.29", "reworded"),
        (" 1/3", " 2/7", " 0.333", "stale"),
        (" 1/3", " 2/7", " 0.275", "wrong"),
        (" 1.5", " 2.125", " 2.13", "wrong"),
        (" 37", " 57", " 57.0", "reworded"),
        (" 3", " 7", " seven", "reworded"),
        (" 37", " 57", " $", "reworded"),
        (" 37", " 57", "", "reworded"),
        (" Hana", " Lisa", " She", "reworded"),
        (" Hana", " Lisa", " There", "reworded"),
        (" Hana", " Lisa", " Total", "reworded"),
        (" Hana", " Lisa", " Tom", "wrong"),
        (" Hana", " Lisa", " Hana", "stale"),
        (" figs", " pears", " pear", "reworded"),
        (" figs", " pears", " apples", "wrong"),
        (" figs", " pears", " more", "reworded"),
        (" figs", " pears", " items", "reworded"),
        (" he", " she", " he", "stale"),
        ("n", "k", "a", "wrong"),
    ],
)
def test_misses_are_told_apart(original, fill, written, miss):
    assert misses_of((original, written), (original, fill), ENGLISH) == (None, miss)


def test_a_variation_is_a_reference():
    direct, again = tl.classify(adder(), PROBLEM), rescore(adder(), tl.vary(PROBLEM))
    assert_same_words(again, direct)


def test_a_word_in_doubt_is_untested_and_keeps_its_checks():
    variation = tl.vary(PROBLEM)
    doubted = [word.model_copy(update={"doubt": "a guess"}) for word in variation.words]
    total = rescore(adder(), variation.model_copy(update={"words": doubted})).words[7]
    assert (total.verdict, total.p, total.lead) == ("untested", None, None)
    assert (total.right, total.written) == ((True,) * 8, total.fills)


@pytest.mark.parametrize("name", ["classification.json", "trace.json"])
def test_a_first_release_reference_gets_verdicts(name):
    result = rescore(tiny_model(), tl.load_result(SAMPLES / name))
    assert all(word.verdict for word in result.words)
    assert any(word.written for word in result.words)


def decode_plainly(model, ids):
    """The next word by greedy decoding, with a whole forward pass for each token."""
    written = []
    while len(split_words(model.tokenizer.continuation(written))) < 4 and len(written) < 12:
        token = int(plain_log_probs(model, [*ids, *written])[-1].argmax())
        if token in model.tokenizer.stop_ids:
            break
        written.append(token)
    return "".join(split_words(model.tokenizer.continuation(written))[:1])


@pytest.mark.real_model
def test_written_words_and_leads_equal_plain_forward_passes_on_a_real_model(smollm):
    problem = tl.Problem("Lisa has 148 figs and buys 275. Total?", " Lisa has 148 + 275 = 423.")
    result = tl.classify(smollm, problem, variants=5, chat=False)
    assert any(any(word.misses) for word in labelled(result, "content"))
    for index in (0, 6):
        word, before = result.words[index], []
        for at, variant in enumerate(result.variants):
            text = variant.context + "".join(own.fills[at] for own in result.words[:index])
            before.append(smollm.tokenizer.encode_text(text).ids)
        assert word.written == tuple(decode_plainly(smollm, ids) for ids in before)
    name = result.words[0]
    starts = [len(smollm.tokenizer.encode_text(v.context).ids) for v in result.variants]
    pairs = list(zip(result.variants, starts, strict=True))
    tokens = [variant.token_ids[start] for variant, start in pairs]
    rows = [plain_log_probs(smollm, v.token_ids[:start])[-1][tokens] for v, start in pairs]
    matrix = torch.stack(rows)
    assert name.lead == pytest.approx(float(matrix.diagonal().mean() - matrix.mean()), abs=1e-3)
