"""What the text alone proposes for each word, and the values that are drawn to suit it."""

import re
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from template_lens import Problem
from template_lens.text.carrying.filling import fill_words
from template_lens.text.carrying.outline import false_results, outline_answer
from template_lens.text.slots.slot import resolve_slots
from template_lens.text.slots.values import draw_values


def variants(prompt, answer, slots=None, count=8, seed=0):
    """Each variant's values, and its answer by the likeliest candidates."""
    found = resolve_slots(Problem(prompt, answer, slots))
    outline = outline_answer(prompt, found, answer)
    values = draw_values(prompt, found, outline, count, seed)
    fills = [decision.fills for decision in fill_words(outline, values)]
    return values, ["".join(words) for words in zip(*fills, strict=True)]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("32 + 8 = 40, so 40.", "90 + 5 = 95, so 95."),
        ("Half of 32 is 16.", "Half of 90 is 45."),
        ("She needs 4 bags because 32 / 8 = 4.", "She needs 18 bags because 90 / 5 = 18."),
        ("32 eggs/day x 8 days = 256 eggs", "90 eggs/day x 5 days = 450 eggs"),
        (r"\( \frac{32}{8} \times 3 = 12 \)", r"\( \frac{90}{5} \times 3 = 54 \)"),
        ("(32 - 8) * 2 = $48", "(90 - 5) * 2 = $170"),
        ("That leaves 24 eggs.", "That leaves 85 eggs."),
        ("Eight bags, thirty-two eggs.", "Five bags, ninety eggs."),
        ("7. Rest.\n8. Count 8.\nStep 8: stop", "7. Rest.\n8. Count 5.\nStep 8: stop"),
        ("8 + x = 32, so x = 32 - 8 = 24", "5 + x = 90, so x = 90 - 5 = 85"),
        ("8 - 32 = -24", "5 - 90 = -85"),
        ("8/32 = 1/4", "5/90 = 1/18"),
        ("32 + 8 = 41", "90 + 5 = 95"),
        ("60 * 60 = 3,600", "60 * 60 = 3,600"),
    ],
)
def test_numbers_follow_the_slots(answer, expected):
    slots = {"32": ["90"], "8": ["5"]}
    assert variants("32 eggs, 8 bags", answer, slots, 2)[1][1] == expected


@pytest.mark.parametrize(
    ("prompt", "slots", "answer", "expected"),
    [
        (
            "20% of 6,000",
            {"20": ["35"], "6,000": ["8,000"]},
            "6000 * .2 = 1200",
            "8000 * .35 = 2800",
        ),
        ("20% of 50", {"20": ["30"], "50": ["80"]}, "20% of 50 is 10", "30% of 80 is 24"),
        ("3/4 of 8", {"3/4": ["2/5"], "8": ["15"]}, "3/4 x 8 = 6", "2/5 x 15 = 6"),
        ("5 apples", {"apples": ["cherries"]}, "Apples: an apple", "Cherries: an cherry"),
        ("Tom ate.", {"Tom": ["Mary"]}, "He ate his pie.", "She ate her pie."),
        ("Last letters: cat, dog", {"cat": ["pen"], "dog": ["fox"]}, "t, g: tg", "n, x: nx"),
        ("It is Monday", {"Monday": ["Sunday"]}, "Next is Tuesday", "Next is Monday"),
        ("Go to New York", {"New York": ["Rome"]}, "New York is new", "Rome is new"),
    ],
)
def test_other_spellings_follow_the_slots(prompt, slots, answer, expected):
    assert variants(prompt, answer, slots, 2)[1][1] == expected


@pytest.mark.parametrize(
    ("answer", "false"),
    [
        ("3 + 4 = 8", True),
        ("So 3 pens + 4 pens = 8 pens.", True),
        ("1/2 + 1/8 = 3/8", True),
        ("14 + 23 = 50 and 50 - 5 = 45", True),
        ("$14 + $23 = $<<14+23=50>>50", True),
        ("2.5 * 3 = 7.2", True),
        (r"\frac{12}{4} \times 5^2 = 70", True),
        ("3 + 4 = 7", False),
        ("3.14 * 5² = 78.5", False),
        ("17 / 5 = 3 remainder 2", False),
        ("10 / 4 = 3", False),
        ("log2(8) + 4 = 7", False),
        ("sin 30 + 1 = 1.5", False),
        ("5 ★ 2 + 1 = 26", False),
        ("5 hoch 2 + 1 = 26", False),
        ("price * 3 + 4 = 10", False),
        ("80 + 10% = 88", False),
        ("$5 + 25 cents = $5.25", False),
        ("3:45 + 30 = 4:15", False),
        ("90 + 110 minutes = 3 hours 20 minutes", False),
        ("3/8 of an inch is worth 3 * 4 = 12 miles", False),
        ("3 * 4 = 12 + 3 = 15", False),
        ("2 1/2 + 1 = 3.5", False),
        ("3 + 1/2 = 3 1/2", False),
        ("10 / 3 = 3.33", False),
        ("x + 3 + 4 = 20", False),
        ("3 + 4 = 5 + 2", False),
        ("30 + 30 minutes = 1 hour", False),
        ("3 / 4 = 75%", False),
        ("On days 3-4 the total is 20", False),
    ],
)
def test_only_false_arithmetic_is_false(answer, false):
    assert bool(false_results(outline_answer("3 and 4", [], answer))) == false


@pytest.mark.parametrize("seed", range(4))
def test_counts_stay_whole_and_positive(seed):
    prompt = "Of 96 sweets, 12 are eaten. 7 children share the rest, and each keeps half."
    answer = "96 - 12 = 84 are left. Each gets 84 / 7 = 12 and keeps 12 / 2 = 6."
    values, _ = variants(prompt, answer, dict.fromkeys(["96", "12", "7"]), seed=seed)
    for total, eaten, children in (map(int, own) for own in values[1:]):
        assert total > eaten
        assert Fraction(total - eaten, 2 * children).denominator == 1
        assert len({total, eaten, children}) == 3
    assert all(len(set(column)) > 3 for column in zip(*values, strict=True))


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("1,250.50", r"\d,\d{3}\.\d\d"),
        ("0.5", r"0\.\d"),
        ("3/4", r"\d/\d+"),
        ("Seven", r"[A-Z][a-z]+"),
        ("45", r"\d\d"),
        ("1998", r"(19|20)\d\d"),
        ("0", r"[2-9]"),
    ],
)
def test_replacements_keep_their_shape(text, shape):
    values, _ = variants(f"Take {text} now", "Done.", {text: None})
    assert all(re.fullmatch(shape, value) and value != text for (value,) in values[1:])


def test_small_results_follow_the_slots_without_an_equation():
    prompt = "Tom has 2 bags of 3 apples and buys 4."
    slots = {"2": ["5"], "3": ["7"], "4": ["6"]}
    _, answers = variants(prompt, "The bags hold 6 apples. With 4 more he has 10.", slots, 2)
    assert answers[1] == "The bags hold 35 apples. With 6 more he has 41."


def test_draws_depend_on_the_seed_alone():
    draws = [variants("Ann has 14 pens and 23 cups.", "37", seed=seed)[0] for seed in (1, 1, 2)]
    assert draws[0] == draws[1] != draws[2]


_PIECES = [*"0123456789+-*/=x()^%$.,:!|<>≈²√_\n {}", " 12", " 0", " of", " half", " is", " Tom"]
_PIECES += [r"\frac{", r"\sqrt{", r"\text{", " = ", "<<", ">>", " y", " mod ", " million", " 3/4"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(_PIECES), min_size=1, max_size=30).map("".join).filter(str.strip))
def test_any_arithmetic_is_read_without_an_error(answer):
    _, answers = variants("Tom has 12 pens, 3/4 of 20% and 0 cups.", answer, count=3)
    assert answers[0] == answer


def test_a_long_sum_keeps_its_slots_apart_and_is_not_called_false():
    numbers = [str(n) for n in range(110, 200)]
    answer = " + ".join(numbers) + f" = {sum(range(110, 200))}"
    values, _ = variants("Add " + ", ".join(numbers), answer, count=3)
    assert all(len(set(own)) == len(numbers) for own in values)
    assert all(equation.true for equation in outline_answer("Add", [], answer).equations)


def test_a_week_never_gets_more_than_seven_days():
    values, _ = variants("Run 3 days a week, 10 hours per day.", "Fine.", {"3": None, "10": None})
    assert all(int(days) <= 7 and int(hours) <= 24 for days, hours in values)


def test_fractions_that_add_up_to_one_by_chance_are_still_varied():
    values, _ = variants("Take 1/2 cup twice.", "1/2 + 1/2 = 1 cup.", {"1/2": None})
    assert ("1/2",) not in values[1:]
