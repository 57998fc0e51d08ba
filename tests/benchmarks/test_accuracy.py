import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import template_lens as tl
from benchmarks import accuracy
from benchmarks.accuracy import Guess, count, match_strings, measure
from benchmarks.attribution import Ablated, best_threshold, captum_tallies
from benchmarks.cases import SETS, SPLITS, Content, load_cases, marked_case
from benchmarks.cases.scoring import (
    Counts,
    Tally,
    count_links,
    implied_slots,
    labelled_words,
    table,
)
from template_lens.errors import TemplateLensError
from template_lens.results.records import Usage
from template_lens.text.slots.slot import resolve_slots
from template_lens.text.words import split_words

DATA = Path(__file__).parents[3] / "shared" / "data" / "gsm8k-train-300.jsonl"

CASE = marked_case(
    {
        "id": "boxes",
        "prompt": "Ada has 2 boxes of 5 figs. How many figs?",
        "slots": {"Ada": None, "2": None, "5": None},
        "marked": "Step 2: [[Ada|Ada]] has [[2|2]]*[[5|5]] = [[10|2,5]].",
    }
)


def cases_of(name, split):
    if name == "gsm8k" and not DATA.is_file():
        pytest.skip(f"GSM8K is not at {DATA}")
    return load_cases(name, split, DATA)


def test_markup_becomes_an_answer_and_spans():
    assert CASE.answer == "Step 2: Ada has 2*5 = 10."
    assert CASE.content[0] == Content(8, 11, ("Ada",))
    assert CASE.content[-1] == Content(22, 24, ("2", "5"))


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("name", SETS)
def test_every_label_is_one_word_and_names_the_slots_of_its_case(name, split):
    for case in cases_of(name, split):
        content = [tuple(word) for word in labelled_words(case) if word.slots]
        assert content == [tuple(word) for word in case.content]
        assert {slot for word in case.content for slot in word.slots} <= set(case.problem.slots)
        assert not any(mark in case.answer for mark in ("[[", "<<", "####"))


@pytest.mark.parametrize(("name", "sizes"), [("gsm8k", (30, 30)), ("hard", (31, 20))])
def test_the_halves_share_no_problem(name, sizes):
    tuning, held_out = ({case.problem.prompt for case in cases_of(name, s)} for s in SPLITS)
    assert (len(tuning), len(held_out)) == sizes
    assert not tuning & held_out


@pytest.mark.parametrize("split", SPLITS)
def test_slot_ids_select_the_spans_that_were_labelled(split):
    labels = Path(accuracy.__file__).parent / "cases" / f"gsm8k-{split}.jsonl"
    for case, line in zip(cases_of("gsm8k", split), labels.read_text().splitlines(), strict=True):
        selected = {slot.id: list(map(list, slot.spans)) for slot in resolve_slots(case.problem)}
        assert [selected[slot] for slot in case.problem.slots] == json.loads(line)["slots"]


def test_the_wrong_data_is_refused(tmp_path):
    other = tmp_path / "other.jsonl"
    other.write_text((json.dumps({"question": "Why?", "answer": "So."}) + "\n") * 300)
    with pytest.raises(TemplateLensError, match="Line 3 of the data is not the problem"):
        load_cases("gsm8k", "tuning", other)
    with pytest.raises(TemplateLensError, match="--data"):
        load_cases("gsm8k", "tuning", tmp_path / "absent.jsonl")


def test_string_matching_takes_the_step_number_and_misses_the_result(capsys):
    assert count(CASE, match_strings(CASE), errors=True) == Counts(right=3, found=4, labelled=4)
    extra, missed = capsys.readouterr().out.splitlines()
    assert "extra  'Step [[2]]:" in extra
    assert "missed" in missed
    assert "= [[10]]." in missed


def test_a_method_that_merges_words_is_scored_on_the_labelled_ones():
    guesses = [Guess("Step 2: Ada has", False), Guess(" 2*5", True), Guess(" = 10.", False)]
    assert count(CASE, guesses) == Counts(right=2, found=3, labelled=4)


def test_f1_pools_the_cases():
    tally = Tally([Counts(1, 1, 1), Counts(2, 3, 5)])
    assert (tally.pooled.precision, tally.pooled.recall, tally.pooled.f1) == (0.75, 0.5, 0.6)
    assert tally.interval() == (0.5, 1.0)
    assert "| 0.600 | 0.500 to 1.000 |" in table({"method": tally})
    assert Counts(0, 0, 0).f1 == 0


def test_a_refused_case_counts_as_missed(monkeypatch):
    def refuse(*_):
        raise TemplateLensError("No.")

    monkeypatch.setattr(accuracy, "analyse", refuse)
    tally = measure("guided", None, [CASE], errors=False).labels
    assert (tally.refused, tally.pooled) == (1, Counts(0, 0, 4))


def test_each_link_counts_once():
    slots = {" Ada": ("Ada",), " 10": ("5", "Ada")}
    words = [SimpleNamespace(text=text) for text in split_words(CASE.answer)]
    found = [slots.get(word.text, ()) for word in words]
    assert count_links(CASE, words, found) == Counts(right=2, found=3, labelled=5)


def test_formulas_imply_slots_through_earlier_words():
    result = tl.vary(CASE.problem)
    assert implied_slots(result)[-2] == {"2", "5"}
    assert count_links(CASE, result.words, implied_slots(result)) == Counts(5, 5, 5)


@pytest.mark.parametrize(
    ("name", "labels", "links"), [("gsm8k", 0.99, 0.98), ("hard", 0.975, 0.975)]
)
def test_the_f1_with_no_model_does_not_drop(name, labels, links):
    scores = measure("vary", None, cases_of(name, "tuning"), errors=False)
    assert scores.labels.pooled.f1 >= labels
    assert scores.links.pooled.f1 >= links


def test_captum_gets_the_threshold_with_the_best_f1():
    scores = np.array([4.0, 3.0, 2.0, 1.0, 0.0])
    assert best_threshold(scores, np.array([True, False, True, False, False])) == 2.0


def test_captum_is_scored_with_and_without_signs():
    falls = np.array([[[3.0, 1.0], [-5.0, 0.0]]])
    labelled = np.array([[True, False], [True, False]])
    usage = Usage(seconds=1, forward_passes=3, tokens=9)
    tallies = captum_tallies([Ablated(falls, labelled, usage)])
    assert tallies["captum, mean size >= 3.000"].pooled.f1 == 1
    assert next(iter(tallies.values())).pooled.f1 == pytest.approx(2 / 3)
