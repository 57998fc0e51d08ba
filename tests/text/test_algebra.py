"""Algebra is solved step by step, drawn so that its steps stay true, and read twice."""

import math
import random
import re
import subprocess
import sys
from fractions import Fraction

import pytest

import template_lens as tl
from template_lens.text.algebra.second_reader import first_false
from template_lens.text.arithmetic.formula import ZERO, compute, is_close
from template_lens.text.bounded import Unfinished
from template_lens.text.carrying import reasons, rereading
from tests.text.test_carried import CASES


def varied(prompt, answer, **slots):
    """The result with one variant. The slot `_7="9"` turns 7 into 9."""
    given = {name[1:]: [value] for name, value in slots.items()}
    return tl.vary(tl.Problem(prompt, answer, given), variants=2)


def in_doubt(result):
    return [word for word in result.words if word.doubt]


def quadratic(a, b):
    return (
        f"Solve $x^2 - {a + b}x + {a * b} = 0$.",
        f"$(x - {a})(x - {b}) = 0$, so $x = {a}$ or $x = {b}$.",
        [a + b, a * b],
    )


def linear(a, b, x):
    return (
        f"Solve ${a}(x + {b}) = {a * (x + b)}$.",
        f"${a}x + {a * b} = {a * (x + b)}$, so ${a}x = {a * x}$ and $x = {x}$.",
        [a, b, a * (x + b)],
    )


def system(y, gap):
    x = y + gap
    return (
        f"If $x + y = {x + y}$ and $x - y = {gap}$, find $xy$.",
        f"Adding, $2x = {2 * x}$, so $x = {x}$. "
        f"Then ${x} + y = {x + y}$, $y = {y}$ and $xy = {x * y}$.",
        [x + y, gap],
    )


def square(a, c):
    return (
        f"Complete the square in $x^2 + {2 * a}x + {a * a + c}$.",
        f"$x^2 + {2 * a}x + {a * a + c} = (x + {a})^2 - {a * a} + {a * a + c} = (x + {a})^2 + {c}$",
        [2 * a, a * a + c],
    )


def inequality(a, b, x):
    return (
        f"Solve ${a}x - {b} > {a * x * 9 - b}$.",
        f"${a}x > {a * x * 9}$, so $x > {x * 9}$.",
        [a, b, a * x * 9 - b],
    )


def radical(a, b):
    return (
        rf"Find $x$ if $\sqrt{{x - {a}}} = {b}$.",
        f"Squaring, $x - {a} = {b * b}$, so $x = {b * b + a}$.",
        [a, b],
    )


def congruence(a, b, m):
    product = (a + 40) * (b + 80)
    return (
        rf"Find ${a + 40} \cdot {b + 80}$ modulo {m}.",
        rf"${a + 40} \cdot {b + 80} = {product} \equiv {product % m} \pmod{{{m}}}$",
        [a + 40, b + 80, m],
    )


def vectors(a, b, c):
    return (
        rf"Compute $\begin{{pmatrix}} {a} \\ {b} \end{{pmatrix}} \cdot "
        rf"\begin{{pmatrix}} {c} \\ 1 \end{{pmatrix}}$.",
        rf"It is ${a} \cdot {c} + {b} \cdot 1 = {a * c + b}$.",
        [a, b, c],
    )


def inverse(a, b, x):
    return (
        f"Let $f(x) = {a}x + {b}$. Find $f^{{-1}}({a * x + b})$.",
        f"$f^{{-1}}({a * x + b}) = {x}$",
        [a, b, a * x + b],
    )


FAMILIES = [quadratic, linear, system, square, inequality, radical, congruence, vectors, inverse]


def members(family, rng):
    """Problems of a family whose numbers differ, unless the family makes them equal."""
    count = family.__code__.co_argcount

    def numerals(member):
        return len(set(re.findall(r"\d+", member[0] + member[1])))

    drawn = [family(*sorted(rng.sample(range(3, 30), count))) for _ in range(30)]
    return [own for own in drawn if numerals(own) == max(map(numerals, drawn))]


@pytest.mark.parametrize("family", FAMILIES)
def test_one_problem_of_a_family_is_carried_into_another(family):
    first, *others = members(family, random.Random(0))[:6]
    slots = {str(own): [str(other[2][at]) for other in others] for at, own in enumerate(first[2])}
    result = tl.vary(tl.Problem(first[0], first[1], slots), variants=len(others) + 1)
    assert [(own.prompt, own.answer) for own in result.variants[1:]] == [own[:2] for own in others]
    assert not in_doubt(result)


@pytest.mark.parametrize("seed", range(3))
def test_a_quadratic_is_drawn_with_whole_roots(seed):
    result = tl.vary(tl.Problem(*quadratic(23, 41)[:2]), seed=seed)
    assert not in_doubt(result)
    assert len({own.prompt for own in result.variants}) == 8
    for own in result.variants:
        a, b = map(int, re.findall(r"x = (\d+)", own.answer))
        assert (own.prompt, own.answer) == quadratic(a, b)[:2]


def test_a_large_number_is_drawn_backwards_from_its_root():
    prompt, answer = "Find the positive $k$ with $7k^2 + 17 = 6744$.", "$7k^2 = 6727$, so $k = 31$."
    result = tl.vary(tl.Problem(prompt, answer))
    assert not in_doubt(result)
    roots = set()
    for own in result.variants:
        a, _, b, c = map(int, re.findall(r"\d+", own.prompt))
        roots.add(k := math.isqrt((c - b) // a))
        assert own.answer == f"${a}k^2 = {a * k * k}$, so $k = {k}$."
        assert a * k * k + b == c
    assert len(roots) > 3


def test_a_solved_numeral_names_what_it_rests_on():
    result = varied("Expand $(y + 6)(y + 9)$.", "$y^2 + 15y + 54$", _6="4", _9="13")
    assert [word.formula for word in result.words if word.formula] == ["s1 + s0", "s0 * s1"]


def test_the_questions_own_maths_vouches_for_the_final_value_alone():
    answer = r"$\binom{7}{3} = 7 \cdot 6 \cdot 5 / 6$. The answer is 35."
    result = varied(r"Compute $\binom{7}{3}$.", answer, _7="12", _3="5")
    assert (result.words[-2].fills[1], result.words[-2].doubt) == (" 792", None)
    assert in_doubt(result)


def test_a_condition_that_fails_puts_the_later_steps_in_doubt():
    answer = "Since 84 is even, we halve it: 84 / 2 = 42. Then 84 + 5 = 89."
    result = varied("Take 84 and 5.", answer, _84="91", _5="6")
    assert result.words[-2].doubt == reasons.FALSE_IN_VARIANT
    assert result.words[result.words[-2].doubt_from].text == " 84"


def test_a_statement_of_the_question_that_fails_leaves_nothing_vouched_for():
    result = varied("Given that $3^4 = 81$, compute $81 + 7$.", "The answer is 88.", _81="64")
    assert result.words[-2].doubt == reasons.FALSE_IN_VARIANT


def test_a_doubt_quotes_the_statement_as_the_failing_variant_has_it():
    result = varied("Take 36, 4 and 7.", r"$\frac{36}{4} > 7$", _36="6", _4="5")
    assert in_doubt(result)[0].statement == r"\frac{6}{5} > 7"


def test_a_doubt_quotes_the_statement_that_was_not_read_and_later_words_point_to_it():
    result = varied("Take 30 and 8.", r"$\sin 30 = 0.5$, and $0.5 \cdot 8 = 4$", _30="20", _8="6")
    first, *later = in_doubt(result)
    assert (first.doubt, first.statement) == (reasons.UNREAD, r"\sin 30 = 0.5")
    assert {result.words[word.doubt_from] for word in later} == {first}


def test_a_doubt_names_the_rival_origins_where_it_starts():
    problem = tl.Problem("Take 5 and 5.", "5 - 1 = 4", {"5#1": ["7"], "5#2": ["9"]})
    first, last = in_doubt(tl.vary(problem, variants=2))
    assert (set(first.rivals), first.doubt_from) == ({"s0", "s1"}, None)
    assert (last.rivals, last.doubt_from) == ((), 0)


def test_a_final_value_must_rest_on_each_number_that_may_matter():
    answer = "14 + 23 = 37. The answer is 37."
    slots = {"_9": "30", "_14": "15", "_23": "24"}
    assert not in_doubt(varied("Hana is 9. Add 14 and 23.", answer, **slots))
    (word,) = in_doubt(varied("Add those of 9, 14 and 23 that are over ten.", answer, **slots))
    assert word.doubt == reasons.UNUSED


def test_a_count_that_stops_being_whole_is_in_doubt():
    result = varied("48 pupils fill buses of 12.", "48 / 12 = 4 buses", _48="102")
    assert [word.doubt for word in in_doubt(result)] == [reasons.NOT_WHOLE]


def test_the_vowels_of_a_varied_name_are_in_doubt():
    problem = tl.Problem("Maria gets 2 points a vowel of her name.", "3 * 2 = 6", {"Maria": ["Jo"]})
    assert in_doubt(tl.vary(problem, variants=2))[0].text == "3"


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        (r"\sqrt{49|64} = 7|8", None),
        (r"\sqrt{49|64} = 7", 1),
        ("(x + 3|4)^2 = x^2 + 6|8x + 9|16", None),
        ("(x + 3|4)^2 = x^2 + 6|8x + 9", 1),
        (r"\binom{6|8}{2} = 15", 1),
        (r"(\frac{6|8}{3})^2 = 4", 1),
        ("4|5! < 30", 1),
        ("2x = 6|7", None),
        ("2^3 = 9|10", None),
    ],
)
def test_the_second_reader_refutes_only_what_held_in_the_original(statement, expected):
    words = [(own.split("|") * 2)[:2] for own in re.split(r"(\d+\|\d+)", statement)]
    assert first_false([words]) == [expected]


def test_the_second_readers_verdict_and_its_giving_up_are_doubts(monkeypatch):
    def give_up(*_, **__):
        raise Unfinished

    for reader, reason in (
        (lambda *_, **__: [1], reasons.FALSE_IN_VARIANT),
        (give_up, reasons.UNREAD),
    ):
        monkeypatch.setattr(rereading, "bounded", reader)
        result = varied("A side is 7.", "7^2 = 49, so 49.", _7="8")
        assert result.words[-2].doubt == reason


def test_plain_arithmetic_starts_no_sympy():
    script = (
        "import sys, template_lens as tl\n"
        "from template_lens.text import bounded\n"
        r"tl.vary(tl.Problem('Add 14 and 23.', r'$T = \frac{14 + 23}{1} = 37$'))"
        "\n"
        "assert not {'sympy', 'torch'} & set(sys.modules) and not bounded._workers"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    "maths",
    [
        "7^{7^{7^{12}}} = 5",
        "(12!)! = 7 + 5",
        r"\binom{700000000}{350000000} = 5",
        "(" * 500 + "7" + ")" * 500 + " = 5",
        "7 + " * 300 + "7 = 2107",
        "7" * 80 + " + 12 = " + "7" * 78 + "89",
    ],
    ids=["tower", "factorial", "binomial", "brackets", "terms", "digits"],
)
def test_maths_past_a_limit_is_in_doubt(maths):
    assert varied("Take 7 and 12.", f"${maths}$", _7="8", _12="13").words[-2].doubt


@pytest.mark.parametrize("seed", range(4))
def test_text_that_is_cut_and_spliced_gets_a_result(seed):
    rng = random.Random(seed)
    texts = [
        own for case in CASES if "$" in case["answer"] for own in (case["prompt"], case["answer"])
    ]
    for _ in range(25):
        cuts = (text[(at := rng.randrange(len(text))) : at + 40] for text in rng.sample(texts, 5))
        prompt, answer = f"Take 6 and 9. {next(cuts)}", "So " + "".join(cuts)
        result = tl.vary(tl.Problem(prompt, answer), variants=3, seed=seed)
        assert result.variants[0].answer == answer
        for word in result.words:
            assert word.doubt_from is None or result.words[word.doubt_from].doubt


def test_a_function_that_the_answer_finds_gives_the_final_value():
    prompt = "A line has $f(1) = 9$ and $f(2) = 16$. Find $f(30)$."
    answer = "By trial, $f(x) = 7x + 2$. The answer is 212."
    final = varied(prompt, answer, _30="45").words[-2]
    assert (final.fills[1], final.doubt) == (" 317", None)
    # That function is no longer the question's once another number changes.
    assert varied(prompt, answer, _30="45", _16="20").words[-2].doubt


def test_the_questions_own_maths_may_pass_through_very_large_values():
    result = varied(r"Compute $\frac{2014!}{2012!}$.", "The answer is 4054182.", _2012="2011")
    assert (result.words[-2].fills[1], result.words[-2].doubt) == (f" {2014 * 2013 * 2012}", None)


def test_a_step_with_very_large_values_is_not_read():
    result = varied("Take 2014 and 2012.", "$2014! / 2012! = 4054182$", _2012="2011")
    assert in_doubt(result)[0].doubt == reasons.UNREAD


def test_a_value_that_is_tiny_is_not_zero_and_noise_is():
    tiny = ("**", Fraction(1, 6), Fraction(30))
    assert compute(("numerator", tiny), {}) == 1
    assert not is_close(compute(tiny, {}), ZERO)
    root = ("sqrt", Fraction(2))
    assert compute(("-", ("*", root, root), Fraction(2)), {}) == 0


def test_a_side_calculation_that_fits_no_other_numbers_leaves_the_final_value_free():
    answer = (
        "<think>5! = 120, and 120 * 6 = 720. Check: 720 - 700 = 20, and 20 - 19 = 1.</think>"
        "5! = 120, and 120 * 6 = 720. The answer is 720."
    )
    result = tl.vary(
        tl.Problem("Order 5 books, and pick one of 6 lamps.", answer), kinds=["number"]
    )
    assert not result.words[-2].doubt
    assert len(set(result.words[-2].fills)) > 4
    for variant, fill in zip(result.variants, result.words[-2].fills, strict=True):
        books, lamps = map(int, re.findall(r"\d+", variant.prompt))
        assert int(fill) == math.factorial(books) * lamps
