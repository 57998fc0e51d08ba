"""Whether a variant's question is still well-posed."""

import json
import math
import re
from fractions import Fraction
from pathlib import Path

import pytest

import template_lens as tl
from template_lens.text.slots import conditions, holding, posing

CASES = Path(__file__).with_name("cases") / "questions.jsonl"
SEEDS = pytest.mark.parametrize("seed", range(3))


def numbers(text):
    return [Fraction(number) for number in re.findall(r"\d+(?:\.\d+)?", text)]


def vary(prompt, answer, slots=None, **options):
    return tl.vary(tl.Problem(prompt, answer, slots), **options)


def doubts(result):
    return {word.doubt for word in result.words} - {None}


@SEEDS
@pytest.mark.parametrize("line", CASES.read_text().splitlines(), ids=lambda line: line[10:60])
def test_what_holds_of_the_question_holds_in_each_variant(line, seed):
    case = json.loads(line)
    result = vary(case["prompt"], case["answer"], seed=seed)
    assert not doubts(result)
    assert len({tuple(numbers(variant.prompt)) for variant in result.variants}) > 4
    for variant in result.variants:
        names = {"n": numbers(variant.prompt), "solution": numbers(variant.answer)[-1]}
        assert eval(case["holds"], names), variant


@pytest.mark.parametrize(
    ("prompt", "answer", "slots", "reason"),
    [
        (
            "Buy 5 tickets. The first 4 cost $20 each, and the last costs $35.",
            "4 * 20 + 35 = 115",
            {"4": ["7"]},
            conditions.NOT_THE_TOTAL,
        ),
        ("He works 8 hours a day for 5 days.", "8 * 5 = 40", {"8": ["30"]}, conditions.TOO_LARGE),
        ("He won 7 of 9 games.", "7 * 9 = 63", {"7": ["12"]}, conditions.OUT_OF_ORDER),
        (
            "The answer is under 999. Take 28 * 32.",
            "28 * 32 = 896",
            {"28": ["40"]},
            posing.OUT_OF_BOUNDS,
        ),
        (
            "Take 9 * 0.5, to the nearest tenth.",
            "9 * 0.5 = 4.5",
            {"0.5": ["0.25"]},
            posing.NOT_ROUNDED,
        ),
        ("Take 40 * 3. A) 100 B) 150", "40 * 3 = 120, nearest to A.", None, posing.NO_OPTION),
        ("Take 40 * 3. Is it 120 or 150?", "40 * 3 = 120", {"40": ["70"]}, posing.NO_OPTION),
        (
            "Average 80, 95 and 71 on 3 tests.",
            "(80 + 95 + 71) / 3 = 82",
            {"3": ["2"]},
            holding.SETS_THE_STEPS,
        ),
        ("A hat of $80 is 50% off.", "80 * 0.5 = 40", {"50": ["20"]}, holding.ALSO_THE_REST),
    ],
)
def test_what_cannot_be_kept_is_in_doubt(prompt, answer, slots, reason):
    assert reason in doubts(vary(prompt, answer, slots))


@pytest.mark.parametrize(
    ("prompt", "answer", "varied"),
    [
        ("3 guests pick from 5 teas.", "5 * 5 * 5 = 125", ["5"]),
        ("Average the first 4 multiples of 7.", "(7 + 14 + 21 + 28) / 4 = 17.5", ["7"]),
        ("Children under 12 pay $5. Bo is 9, and buys 4 rides.", "4 * 5 = 20", ["5", "4"]),
        ("Ed has 2 dogs, 7 cats and twice as many fish.", "2 + 7 = 9, and 2 * 9 = 18.", ["7"]),
        ("A hat of $80 is 50% off. What is paid?", "80 * 0.5 = 40", ["80"]),
        ("A hat of $80 is 50% off.", "100 - 50 = 50, and 80 * 50 / 100 = 40.", ["80", "50"]),
        ("Ed has 2 dogs, and Bo has 7.", "2 + 7 = 9", ["2", "7"]),
    ],
)
def test_a_number_that_the_answer_may_rest_on_unseen_is_held(prompt, answer, varied):
    result = vary(prompt, answer, kinds=["number"])
    assert [slot.text for slot in result.slots] == varied


@pytest.mark.parametrize(
    ("prompt", "answer", "holds"),
    [
        ("Half of the 16, so 8, pay $5.", "8 * 5 = 40", lambda n: n[0] == 2 * n[1]),
        (
            "A 25 by 8 wall has 200 tiles. How far is it around?",
            "25 + 8 = 33, and 2 * 33 = 66.",
            lambda n: n[0] * n[1] == n[2],
        ),
        (
            "What number from 0 to 30 is left when 500 is divided by 31?",
            "500 ÷ 31 = 16 remainder 4",
            lambda n: n[1] + 1 == n[3],
        ),
        (
            "In 162, 54, x, 6 each term is a fixed share of the last. Find x.",
            "162 / 54 = 3, so 54 / 3 = 18. Check: 18 / 3 = 6. The answer is 18.",
            lambda n: n[1] ** 3 == n[0] ** 2 * n[2],
        ),
        (
            "The mean of 9 scores is 8. Without one, it is 5. Which was it?",
            "9 * 8 = 72, and 8 * 5 = 40. So it was 72 - 40 = 32.",
            lambda n: n[0] - 1 == n[1],
        ),
        (
            "How many terms has -20, -13, -6, ..., 36, 43?",
            "43 - 36 = 7, and (43 + 20) / 7 + 1 = 9 + 1 = 10",
            lambda n: n[4] - n[3] == 7 and n[4] % 7 == 1,
        ),
        (
            "Lots of 14 and 25 are packed. What is the least number that suits both?",
            "Since 14 and 25 are coprime, it is 14 * 25 = 350.",
            lambda n: math.gcd(int(n[0]), int(n[1])) == 1,
        ),
        (
            "Al covers 60 km in an hour, then goes on at a slower rate of 45 for 3 more.",
            "45 * 3 = 135, and 135 + 60 = 195.",
            lambda n: n[0] > n[1],
        ),
        (
            "Three angles are as 3:5:7. Which is the largest?",
            "3 + 5 + 7 = 15 and 180 / 15 = 12 degrees in a triangle. "
            "3 * 12 = 36, 5 * 12 = 60, 7 * 12 = 84. The answer is 84.",
            lambda n: n[-1] == max(n[-3:]),
        ),
    ],
)
def test_what_the_answer_relies_on_without_a_step_is_kept(prompt, answer, holds):
    result = vary(prompt, answer, kinds=["number"])
    variants = {tuple(numbers(own.prompt)) for own in result.variants}
    assert len(variants) > 2
    assert all(map(holds, variants))
    assert not doubts(result)


def test_equal_results_stay_equal_where_a_later_step_may_mean_either():
    prompt = "Of $100, pay $20, then twice that, then half of the second sum. Add $7."
    answer = "100-20=80. 2*20=40. 80-40=40. 40/2=20. 40-20=20. 20+7=27."
    variants = [numbers(own.prompt) for own in vary(prompt, answer, kinds=["number"]).variants]
    assert len({total for total, *_ in variants}) > 2
    assert all(total == 5 * first for total, first, _ in variants)


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("Add 14 and 23.", "14 + 23 = 37"),
        ("Buy 10 bags at $100.", "10 * 100 = 1000"),
        ("Share 96 pens among 8.", "96 / 8 = 12"),
    ],
)
def test_solutions_are_as_often_smaller_as_larger(prompt, answer):
    first, *others = (numbers(own.answer)[-1] for own in vary(prompt, answer, variants=21).variants)
    assert first not in others and 8 <= sum(own > first for own in others) <= 12


def test_a_sum_among_a_formulas_numbers_is_chance():
    result = vary("Solve 3x + 4 = 7.", "3x = 7 - 4 = 3, so x = 3 / 3 = 1.")
    assert len({numbers(variant.answer)[-1] for variant in result.variants}) > 2


def test_no_rounded_result_is_a_tie():
    result = vary("Cut 50 m in 7, to 2 decimal places.", "50 / 7 ≈ 7.14", variants=120)
    for length, parts, _ in (numbers(variant.prompt) for variant in result.variants):
        assert length / parts * 100 % 1 != Fraction(1, 2)
