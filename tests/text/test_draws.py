"""The numbers that are drawn for the variants."""

import math
import re
from fractions import Fraction

import pytest

import template_lens as tl
from template_lens.text.arithmetic.numbers import number_in
from template_lens.text.carrying.setup import set_up
from template_lens.text.slots import number_draws
from template_lens.text.slots.values import draw_alone

SEEDS = pytest.mark.parametrize("seed", range(3))
SHOP = tl.Problem(
    "Hana has 14 pens and buys 6 packs of 12. She gives away 23. How many are left?",
    "6 * 12 = 72. 14 + 72 = 86. 86 - 23 = 63.",
)


def drawn(prompt, answer="Done.", slots=None, **options):
    """The numbers of each changed variant, in the order of the prompt."""
    kinds = None if slots else ["number"]
    problem = tl.Problem(prompt, answer, slots and dict.fromkeys(slots))
    result = tl.vary(problem, kinds=kinds, **options)
    return [
        tuple(map(number_in, own)) for own in zip(*(s.values for s in result.slots), strict=True)
    ][1:]


@SEEDS
def test_slots_results_and_names_open_differently(seed):
    result = tl.vary(SHOP, seed=seed)
    for word in result.words:
        if word.label == "content":
            assert len({fill.strip()[0] for fill in word.fills}) >= 4, word.fills
    assert len({name[0] for name in result.slots[0].values}) == 8


def test_a_small_number_takes_every_digit():
    assert sorted(n for (n,) in drawn("She has 3 pens.")) == [2, 4, 5, 6, 7, 8, 9]


@SEEDS
def test_roots_stay_exact(seed):
    answer = r"\sqrt{49} + 12 = 19"
    assert all(
        math.isqrt(int(n)) ** 2 == n != 49
        for n, _ in drawn("Add the root of 49 to 12.", answer, seed=seed)
    )


@SEEDS
def test_numbers_that_can_only_change_together(seed):
    answer = r"3^2 + 4^2 = 25, and \sqrt{25} = 5."
    sides = drawn("The legs are 3 cm long and 4 cm wide.", answer, seed=seed)
    assert all(math.hypot(a, b).is_integer() for a, b in sides)
    assert len(set(sides) - {(3, 4)}) > 2


@SEEDS
def test_a_remainder_stays_one(seed):
    for pens, people in drawn("Share 17 pens among 5 people.", "17 / 5 = 3 remainder 2", seed=seed):
        assert pens > people and pens % people


@SEEDS
def test_no_result_is_one_or_equals_a_slot_by_chance(seed):
    for a, b, c in drawn(
        "Take 13 pens from 48 and share them by 5.", "48 - 13 = 35, 35 / 5 = 7", seed=seed
    ):
        assert len({a, b, c, b - a, (b - a) / c, 1}) == 6


@SEEDS
@pytest.mark.parametrize(
    ("prompt", "answer", "is_possible"),
    [
        (
            "He sleeps 8 hours a night, 5 days a week.",
            "8 * 5 = 40",
            lambda h, d: h <= 12 and d <= 7,
        ),
        (
            "A day has 4 hours of art and 7 hours of sport.",
            "4 + 7 = 11 hours",
            lambda a, b: a + b <= 12,
        ),
        (
            "Ann is 10 years old, and her mum is 38.",
            "38 - 10 = 28",
            lambda a, b: a < 18 and 20 < b < 60,
        ),
        ("30% are red and 45% are blue.", "30 + 45 = 75", lambda a, b: a + b < 100),
        ("20% walk, 30% ride and 50% drive.", "Done.", lambda *shares: sum(shares) == 100),
        ("She won 7 out of 9 games.", "7 * 9 = 63", lambda part, whole: part < whole),
        ("He has 12 cans, and 9 of them leak.", "Done.", lambda whole, part: part < whole),
        (
            "She has 8 red pens and 9 cups. She gives out 5 red pens.",
            "8 + 9 - 5 = 12",
            lambda pens, _, gone: gone < pens,
        ),
        (
            "He is 60 inches tall and grows 4.",
            "60 + 4 = 64 inches",
            lambda *parts: sum(parts) < 105,
        ),
        (
            "He rides 1/3 of the time, walks 1/3 and rests 1/3 of 6 laps.",
            "Done.",
            lambda share, _: 3 * share == 1,
        ),
        ("She scored 88 on the test.", "Done.", lambda score: score <= 100),
        (
            "It is an 8-ounce cup and a 16-inch pan.",
            "Done.",
            lambda cup, pan: pan not in (11, 18) and not 80 <= pan < 90 and cup in (8, 11, 18),
        ),
    ],
)
def test_the_question_stays_possible(prompt, answer, is_possible, seed):
    assert all(is_possible(*numbers) for numbers in drawn(prompt, answer, seed=seed))


@pytest.mark.parametrize(
    ("prompt", "slot", "shape"),
    [
        ("Ein Heft kostet 2,50 € im Laden.", "2,50", r"\d,\d\d"),
        ("Ein Rad kostet 1.200 € im Laden.", "1.200", r"\d\.\d00"),
        (
            "Er hat fünf Bälle und eine Dose.",
            "fünf",
            "fünf|zwei|drei|vier|sechs|sieben|acht|neun|zehn|elf|zwölf",
        ),
        ("A car costs 12 500 euros.", "12 500", r"\d\d \d00"),
        ("مع سلمى ٥٤ كرة", "٥٤", "[٠-٩]{2}"),
        ("She has 2 1/2 cups.", "2 1/2", r"\d \d/\d"),
        ("It has 2 million people.", "2 million", r"\d million"),
        ("She earns $50k a year.", "$50k", r"\d0k"),
        ("It is -5 outside.", "-5", r"-\d"),
    ],
)
def test_a_number_varies_in_its_own_spelling(prompt, slot, shape):
    (own,) = tl.vary(tl.Problem(prompt, "Gut.", {slot: None})).slots
    assert len(set(own.values)) == 8
    assert all(re.fullmatch(shape, value) for value in own.values)


def test_the_work_for_a_variant_does_not_grow_with_their_number(monkeypatch):
    calls = []
    penalty = number_draws.NumberSearch._flaws
    monkeypatch.setattr(
        number_draws.NumberSearch, "_flaws", lambda *a: calls.append(1) or penalty(*a)
    )
    tl.vary(SHOP, variants=41)
    few = len(calls)
    tl.vary(SHOP, variants=161)
    assert len(calls) - few < 6 * few


def test_a_total_that_is_held_stays_the_sum_of_its_parts():
    prompt = "Of 9 puppies, 3 puppies are brown and 6 are white."
    parts = drawn(prompt, slots=["3", "6"])
    assert all(sum(own) == 9 for own in parts) and len(set(parts)) > 2


def test_many_variants_are_distinct_and_sound():
    rows = drawn(SHOP.prompt, SHOP.answer, variants=80)
    assert len(set(rows)) == 79
    assert all(has + packs * size > gives for has, packs, size, gives in rows)


@pytest.mark.parametrize("index", range(3))
def test_one_slot_alone_has_enough_distinct_values(index):
    problem = tl.Problem(
        "Share 48 sweets among 6 children, who then eat 3 each.", "48 / 6 = 8. 8 - 3 = 5."
    )
    setup = set_up(problem, problem.answer, variants=2, seed=0, kinds=["number"])
    values = draw_alone(problem.prompt, setup.slots, setup.outline, index, 7, 0)
    assert len(set(values) - {setup.slots[index].text}) == len(values) >= (7, 6, 4)[index]
    for value in values:
        sweets, children, eaten = (
            Fraction(value if at == index else n) for at, n in enumerate((48, 6, 3))
        )
        assert sweets / children > eaten
