"""Whole varied answers are right, or else in doubt."""

import json
from pathlib import Path

import pytest

import template_lens as tl
from template_lens.text.arithmetic.notation import notation_of
from template_lens.text.arithmetic.numbers import number_in
from template_lens.text.words import split_words

_LINES = (Path(__file__).parent / "cases" / "carried.jsonl").read_text("utf-8").splitlines()
CASES = [json.loads(line) for line in _LINES]


def by_value(text, notation):
    words = split_words(text, notation=notation)
    return [word if (value := number_in(word, notation)) is None else value for word in words]


@pytest.mark.parametrize("case", CASES, ids=[case["kind"] for case in CASES])
def test_a_variant_is_right_or_in_doubt(case):
    result = tl.vary(tl.Problem(case["prompt"], case["answer"], case["slots"]), variants=2)
    doubts = [(word.text, word.doubt) for word in result.words if word.doubt]
    answer, notation = result.variants[1].answer, notation_of(case["prompt"], case["answer"])
    assert case["may_doubt"] or not doubts, answer
    if not doubts:
        assert case["varied"] is not None, answer
        assert by_value(answer, notation) == by_value(case["varied"], notation), answer
