import pytest
import torch

import template_lens as tl
from template_lens.analysis.classify.classify import rescore
from tests.analysis.solvers import ANSWER, PROMPT, SLOTS, SUM, adder, content, reciter, writer
from tests.analysis.test_scores import by_definition
from tests.support import blind_model, plain_log_probs, scripted_model, tiny_model

PROBLEM = tl.Problem(PROMPT, ANSWER, SLOTS)
STORY = tl.Problem(
    "Ann has 14 pens (red), and wins 23 more.\n",
    '1. Ann has 14 "pens".\n\n2. (14 + 23) = 37, so Ann has 37 pens. ',
)
TIES = tl.Problem(
    "Bo has 2 bags of 4 figs and 8 nuts, and walks 60 minutes.\n",
    "Step 2: He has 2 * 4 = 8 figs, so 8 + 8 = 16 in all, in 60 / 60 = 1 hour.",
)


def text_half(result):
    return [(w.label, w.fills, w.role, w.formula, w.doubt) for w in result.words]


@pytest.mark.parametrize("method", ["guided", "paper"])
def test_finds_what_a_scripted_model_copies_and_computes(method):
    result = tl.classify(adder(), tl.Problem(PROMPT, slots=SLOTS), method=method)
    assert (result.answer, result.answer_by, result.cut_off) == (ANSWER, "model", False)
    assert content(result) == ["Hana", "14", "23", "37", "37"]
    first, second = (slot.values for slot in result.slots[2:])
    sums = [f" {int(a) + int(b)}" for a, b in zip(first, second, strict=True)]
    assert list(result.words[7].fills) == list(result.words[11].fills) == sums


def test_words_say_where_their_fills_came_from():
    words = tl.classify(adder(), PROBLEM).words
    found = [(w.origin, w.role, w.formula) for w in (words[0], words[3], words[7], words[11])]
    assert found == [
        (None, "template", None),
        ("slot", "copied", "s2"),
        ("arithmetic", "computed", "w3 + w5"),
        ("arithmetic", "copied", "w7"),
    ]


def test_by_the_papers_method_a_model_that_ignores_its_input_has_no_content():
    assert content(tl.classify(blind_model(), STORY, method="paper")) == []


@pytest.mark.parametrize("problem", [PROBLEM, STORY, TIES])
def test_a_model_that_does_not_respond_leaves_the_texts_choice_standing(problem):
    expected = text_half(tl.vary(problem))
    for model in (blind_model(), reciter(problem.answer), tiny_model()):
        assert text_half(tl.classify(model, problem)) == expected


@pytest.mark.parametrize("slot", [0, 1])
def test_the_model_has_no_say_between_two_origins(slot):
    slots = {"14": ["52", "37", "61"], "fourteen": ["nine", "twenty", "six"]}
    problem = tl.Problem("Take 14 or fourteen.", " So 14", slots)
    values = {"fourteen": 14, "nine": 9, "twenty": 20, "six": 6}
    words = [" So", lambda q, w: values[q[2]] if slot else q[1]]
    result = tl.classify(writer(r"Take (\d+) or (\w+)\.", words), problem, variants=4)
    assert text_half(result) == text_half(tl.vary(problem, variants=4))


def test_on_arithmetic_a_model_that_rewrites_words_gets_the_fills_and_doubts_of_vary():
    def by_age(*words):
        return lambda q, w: words[q[2] != "9"]

    words = [by_age("So", "Well"), " Hana", by_age("gets", "takes"), " 14", " +", " 23", " ="]
    model = writer(SUM, [*words, " 37", ".", by_age("Answer", "Total"), ":", " 37"])
    result = tl.classify(model, PROBLEM)
    assert text_half(result) == text_half(tl.vary(PROBLEM))
    assert result.words[2].verdict == "moves"


CAPITALS = {"France": "Paris", "Japan": "Tokyo", "Peru": "Lima", "Italy": "Rome"}
TRIP = tl.Problem("Visit France.", " See Paris soon, Paris", {"France": [*CAPITALS][1:]})


def test_the_model_writes_a_recalled_word():
    words = [" See", lambda q, w: CAPITALS[q[1]], " soon", ",", lambda q, w: w[1]]
    result = tl.classify(writer(r"Visit (\w+)\.", words), TRIP, variants=4)
    for word in (result.words[1], result.words[4]):
        assert word.fills == (" Paris", " Tokyo", " Lima", " Rome")
        assert (word.origin, word.right, word.verdict) == ("model", None, "untested")
        assert "model wrote" in word.doubt


def test_a_name_is_recalled_from_a_place_beside_arithmetic():
    words = [" In", lambda q, w: CAPITALS[q[1]], ":", lambda q, w: q[2], " +", " 1", " =", " 13"]
    problem = tl.Problem("Visit France at 12.", " In Paris: 12 + 1 = 13", TRIP.slots | {"12": None})
    result = tl.classify(writer(r"Visit (\w+) at (\d+)\.", words), problem, variants=4)
    assert result.words[1].fills == (" Paris", " Tokyo", " Lima", " Rome")
    assert text_half(result)[2:] == text_half(tl.vary(problem, variants=4))[2:]


@pytest.mark.parametrize(("confidence", "expected"), [(0.9, ["67"]), (0.3, [])])
def test_a_number_is_recalled_only_by_a_model_that_is_sure_of_it(confidence, expected):
    millions = {"France": " 67", "Japan": " 125", "Peru": " 34", "Italy": " 59"}

    def script(text):
        return {millions[text.split()[1][:-1]]: confidence} if text.endswith(" See") else " million"

    problem = tl.Problem(TRIP.prompt, " See 67 million", TRIP.slots)
    assert content(tl.classify(scripted_model(script), problem, variants=4)) == expected


def test_a_constant_that_the_text_accounts_for_is_never_recalled():
    words = [" So", lambda q, w: q[1], " *", lambda q, w: 60 if q[1] == "3" else q[1], " minutes"]
    model = writer(r"How many minutes are in (\d+) hours\?", words)
    problem = tl.Problem("How many minutes are in 3 hours?", " So 3 * 60 minutes", {"3": None})
    assert content(tl.classify(model, problem)) == ["3"]


def test_a_fill_that_derails_the_sentence_is_not_kept():
    def script(text):
        if text.endswith(" See"):
            return " " + CAPITALS[text.split()[1][:-1]]
        return {" Paris": " soon", " Tokyo": "!", " Lima": "?", " Rome": ";"}.get(
            text[text.rfind(" ") :]
        )

    assert content(tl.classify(scripted_model(script), TRIP, variants=4)) == []


def test_a_word_is_right_only_if_all_of_it_is_greedy_and_it_then_ends():
    def model(continuation):
        def script(text):
            prompt, _, written = text.partition("?")
            whole = " " + prompt.split()[-1] + continuation
            return whole[len(written) :] if whole.startswith(written) else None

        return scripted_model(script, tokenizer="byte")

    problem = tl.Problem("Say 125?", " 125", {"125": ["731", "948"]})
    for continuation, right in (("", True), (". Done", True), ("0", False), (".5", False)):
        assert tl.classify(model(continuation), problem, variants=3).words[0].right == (right,) * 3


def test_another_model_is_scored_on_the_frozen_words():
    frozen = tl.classify(adder(), PROBLEM)
    other = rescore(adder(total=lambda q, w: 37), frozen)
    assert [word.fills for word in other.words] == [word.fills for word in frozen.words]
    assert frozen.words[7].right == (True,) * 8
    assert other.words[7].right == (True,) + (False,) * 7


def test_the_papers_word_rule_keeps_arithmetic_in_one_word():
    words = [lambda q, w: q[3], "+", "23", "=", lambda q, w: int(w[0]) + 23, ".", " Done"]
    model = writer(r"(\w+) is (\d+)\. Add (\d+) and 23\.", words)
    problem = tl.Problem(PROMPT, " 14+23= 37. Done", {"14": ["52"]})
    result = tl.classify(model, problem, word_rule="paper", variants=2)
    assert [word.fills for word in result.words] == [
        (" 14+23=", " 52+23="),
        (" 37", " 75"),
        (".", "."),
        (" Done", " Done"),
    ]


def test_the_papers_fills_have_a_cap_and_survive_the_end_of_text():
    def script(text):
        return {"1": " a", "2": "", "3": "z"}[text[4]]

    problem = tl.Problem("Say 1:", " a b", {"1": ["2", "3"]})
    result = tl.classify(scripted_model(script), problem, method="paper", variants=3)
    assert result.words[0].fills == (" a", " a", "z" * 12)


def test_max_words_and_max_new_tokens_are_marked():
    opening = tl.classify(adder(), PROBLEM, max_words=4)
    assert (opening.answer, opening.answer + opening.unanalysed) == (" So Hana gets 14", ANSWER)
    assert tl.classify(adder(), tl.Problem(PROMPT, slots=SLOTS), max_new_tokens=4).cut_off


def read_plainly(model, result, variant, word):
    """A word's distribution by the definition of each filler mode, from the saved tokens."""
    saved = result.variants[variant]
    fills = [own.fills[variant] for own in result.words]
    ids, ends = model.tokenizer.encode_text(saved.context + "".join(fills))
    assert tuple(ids) == saved.token_ids
    start, filler = len(saved.context + "".join(fills[:word])), result.settings["filler"]
    if filler == "condition" and fills[word].strip():
        start += len(fills[word]) - len(fills[word].lstrip())
    before = ids[: next(index for index, end in enumerate(ends) if end > start)]
    probs = plain_log_probs(model, before)[-1].exp()
    fillers = model.tokenizer.filler_ids(None)
    if filler == "mask":
        probs[fillers] = 0
        return probs / probs.sum()
    skipped = {t: probs[t].item() for t in fillers if filler == "skip" and probs[t] > 0.01}
    probs[list(skipped)] = 0
    after = (p * plain_log_probs(model, [*before, t])[-1].exp() for t, p in skipped.items())
    return probs + sum(after)


@pytest.mark.parametrize(
    ("filler", "score", "method"),
    [
        ("condition", "jsd", "guided"),
        ("none", "variance", "paper"),
        ("mask", "cv", "guided"),
        ("skip", "jsd", "paper"),
    ],
)
def test_saved_scores_equal_a_plain_forward_pass(filler, score, method):
    model = tiny_model()
    options = {"filler": filler, "score": score, "method": method, "threshold": 0.02}
    result = tl.classify(model, STORY, variants=3, **options)
    for index, word in enumerate(result.words):
        probs = torch.stack([read_plainly(model, result, variant, index) for variant in range(3)])
        assert word.score == pytest.approx(by_definition(probs, score), abs=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variants": 1}, "at least two"),
        ({"method": "best"}, "'guided' or 'paper'"),
        ({"threshold": float("nan")}, "threshold cannot be nan"),
        ({"max_words": 0}, "max_words cannot be 0"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(tl.TemplateLensError, match=message):
        tl.classify(adder(), PROBLEM, **options)


def test_a_long_variant_is_refused_before_the_model_reads_anything():
    def script(text):
        raise AssertionError("the model was read")

    problem = tl.Problem("Greet Al.", " Hi Al", {"Al": ["Al de la Cruz"]})
    with pytest.raises(tl.TemplateLensError, match=r"11 tokens.*only 8"):
        tl.classify(scripted_model(script, context_length=8), problem)


def test_an_empty_written_answer_is_an_error():
    with pytest.raises(tl.TemplateLensError, match="empty answer"):
        tl.classify(scripted_model(lambda text: ""), tl.Problem(PROMPT))


@pytest.mark.real_model
def test_a_real_model_tells_step_numbers_from_slots(smollm):
    answer = "Step 1: Omar has 2 crates.\nStep 2: So 2 * 3 = 6 melons."
    slots = dict.fromkeys(["Omar", "2", "3"])
    problem = tl.Problem("Omar has 2 crates of 3 melons. How many melons?", answer, slots)
    assert content(tl.classify(smollm, problem, variants=4)) == ["Omar", "2", "2", "3", "6"]


def test_arithmetic_on_a_replacement_that_is_no_number_is_not_checked():
    model = adder(total=lambda q, w: int(w[3]) + int(w[5]) if w[3].isdigit() else 37)
    question = tl.Problem(PROMPT, ANSWER, {"14": ["52", "many"], "23": None})
    total = tl.classify(model, question, variants=3).words[7]
    assert (total.label, total.fills[2], total.right) == ("content", " 37", None)


def test_a_model_that_reads_an_answer_is_not_credited_with_it():
    written = tl.classify(adder(), tl.Problem(PROMPT, slots=SLOTS))
    reader = scripted_model(lambda text: None, name="reader")
    assert "written by scripted" in rescore(reader, rescore(reader, written)).to_html()
