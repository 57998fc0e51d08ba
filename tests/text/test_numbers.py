from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from template_lens.text.arithmetic.formula import evaluate, operands, parse, render
from template_lens.text.arithmetic.numbers import find_numbers, parse_number, spell_like


def test_finds_each_form_of_number():
    text = "Twenty-five H2O, $1,250.50, 3/4, two-thirds, .5, three quarters, two hundred and six"
    values = [25, Fraction("1250.5"), 0.75, Fraction(2, 3), 0.5, 3, 206]
    assert [number.value for number in find_numbers(text)] == values


@pytest.mark.parametrize(
    ("value", "example", "text"),
    [
        (12000, "6,000", "12,000"),
        (12000, "6000", "12000"),
        (7, "Three", "Seven"),
        (Fraction(7, 20), ".2", ".35"),
        (3, "1.50", "3.00"),
        (Fraction(10, 3), "4", "3.33"),
        (Fraction(2, 5), "3/4", "2/5"),
        (Fraction(2, 5), "one-third", "two-fifths"),
        (-2, "three", "-2"),
    ],
)
def test_a_value_is_written_like_its_example(value, example, text):
    assert spell_like(Fraction(value), example) == text


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 999_999), st.sampled_from(["one", "1", "1,000", "1.00"]))
def test_what_is_written_reads_back(value, example):
    assert parse_number(spell_like(Fraction(value), example)) == value


@pytest.mark.parametrize("formula", ["s0 - (w1 - 2)", "(w7 + w9) * 0.5", "floor(s0 / 3) ** 2"])
def test_formulas_round_trip(formula):
    assert render(parse(formula)) == formula


def test_formulas_are_arithmetic_and_nothing_else():
    values = {"s0": Fraction(9), "w1": Fraction(0)}
    assert evaluate("s0 / 2 + w1", values) == Fraction(9, 2)
    assert operands("s0 / 2 + w1") == ["s0", "w1"]
    for formula in ("s0 / w1", "s0 ** s0 ** s0", "open('x')", "s0.real", "last(s0)", "w2", "("):
        assert evaluate(formula, values) is None
