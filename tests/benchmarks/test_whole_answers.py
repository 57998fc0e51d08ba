"""The benchmark of whole answers counts by its own formulas."""

import json

import pytest

from benchmarks import weights
from benchmarks.whole_answers import truth
from benchmarks.whole_answers.scoring import Shares, judge, with_found_slots
from template_lens.text.carrying.weights import WEIGHTS

_PROBLEM = {"question": "Ida has 14 pens and buys 6."}
_SLOTS = {"a": "14", "b": "6"}


def case(answer, steps, ties=""):
    return truth.every_number("pens", 0, _PROBLEM, answer, _SLOTS, steps, ties)


def test_a_variant_is_right_only_if_it_follows_the_given_formulas():
    right = judge("gsm8k", case("14 + 6 = <<14+6=20>>20\n#### 20", {"p": "a+b"}))
    wrong = judge("gsm8k", case("14 + 6 = 20", {"p": "a+6"}, "6:_"))
    unsure = judge("gsm8k", case("14 + 6 + 37 = 57", {"p": "a+b+37"}))
    assert Shares.of([right]) == (3, 1.0, 1.0, 1.0)
    assert Shares.of([right, wrong, unsure]) == (9, 6 / 9, 0.5, 6 / 9)


def test_a_value_with_two_meanings_must_be_told_apart():
    with pytest.raises(ValueError, match="needs a tie"):
        case("14 + 6 - 14 = 6", {"p": "a+b-a"})


def test_replacements_change_the_final_value_and_keep_steps_whole():
    own = case("14 - 6 = 8 and 8 / 2 = 4", {"p": "a-b", "q": "p/2"})
    finals = [own.final(slots) for slots in truth.draw(own, 3)]
    assert len(finals) == 3
    assert all(final != 4 and final > 0 and final.denominator == 1 for final in finals)


def test_mathgap_is_judged_by_its_spans(tmp_path):
    row = {
        "question": "Al has 7 hats and gets 2.",
        "answer": "7 + 2 = 9",
        "question_spans": [[7, 8, "QUANTITY:quantity_1"], [23, 24, "QUANTITY:quantity_2"]],
        "answer_spans": [[8, 9, "QUANTITY:(quantity_1) + (quantity_2)"]],
    }
    (tmp_path / "mathgap-50.jsonl").write_text(json.dumps(row))
    assert Shares.of(judge("mathgap", own) for own in truth.mathgap(tmp_path)).right == 1.0


def test_a_weight_is_put_back_after_it_is_measured():
    usual = WEIGHTS.first_use
    with weights.weight_of("first_use", 0.0):
        assert WEIGHTS.first_use == 0.0
    assert WEIGHTS.first_use == usual


def test_found_slots_are_judged_by_the_true_formulas():
    def right(formula):
        own = case("14 + 6 = 20", {"p": formula})
        return Shares.of([judge("gsm8k", own, with_found_slots)])

    assert right("a+b") == Shares(3, 1.0, 1.0, 1.0)
    assert right("a+6").right < 1.0
