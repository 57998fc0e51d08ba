"""Whether a false equation is the answer's fault, and not that of the way it was read."""

import re
from fractions import Fraction
from itertools import pairwise

from template_lens.text.arithmetic.expressions import Expression
from template_lens.text.arithmetic.numbers import decimal_places
from template_lens.text.arithmetic.passage import Passage, word_name
from template_lens.text.arithmetic.units import unit_of

_MOST_WORDS_BEFORE_SIGN = 3
# The number may be only the first part of the result: "9,\!360", "3 hours 20".
_GLUED_ON = re.compile(r"[^\s>]{1,3}\d")
_AFTER_UNIT = re.compile(r"(?: [^\W\d]+){1,2} \d")


def is_plain_slip(passage: Passage, left: Expression, right: Expression, value: Fraction) -> bool:
    """`value` is that of the left side."""
    if (
        not right.numbers
        or right.gap[-1].kind != "="
        or len(right.gap) > _MOST_WORDS_BEFORE_SIGN + 1
    ):
        return False
    return not (
        _may_be_rounded(passage, right, value)
        or _mixes_units(passage, left, right)
        or _may_open_earlier(passage, left)
        or _may_go_on(passage, right)
        or _has_an_aside(passage, left)
    )


def _may_be_rounded(passage: Passage, right: Expression, value: Fraction) -> bool:
    index = right.numbers[0]
    step = Fraction(1, 10 ** decimal_places(passage.words[index], passage.notation))
    error = abs(value - passage.values[word_name(index)])
    return (
        len(right.numbers) == 1
        and value.denominator > 1
        and (error < step or 500 * error < abs(value))
    )


def _mixes_units(passage: Passage, left: Expression, right: Expression) -> bool:
    """As in "3 hours + 20 minutes", "80 + 10%" and "3:45 + 30"."""
    units = {unit for at in (*left.numbers, right.numbers[0]) if (unit := unit_of(passage, at))}
    is_clock = any(passage.text(own.word) == ":" for own in (*left.symbols, *right.symbols))
    is_sum = left.has("+", "-")
    return is_clock or len(units) == 2 or (is_sum and (len(units) > 2 or left.has("%", "scale")))


def _may_open_earlier(passage: Passage, left: Expression) -> bool:
    """Where a word that is not known joins it to a number before it: "5 over 2 + 1"."""
    first = left.symbols[0].word
    follows_number = (
        passage.value(first - 2) is not None and bool(left.gap) and left.gap[-1].kind == "word"
    )
    return (
        bool(left.loose)
        or follows_number
        or (first > 0 and not left.gap and passage.value(first - 1) is not None)
    )


def _may_go_on(passage: Passage, right: Expression) -> bool:
    last = right.numbers[-1]
    after = passage.after(last, 4)
    return bool(_GLUED_ON.match(after) or (unit_of(passage, last) and _AFTER_UNIT.match(after)))


def _has_an_aside(passage: Passage, left: Expression) -> bool:
    """A bracket after a space need not multiply: "10 (200-299) + 10 (300-399)"."""
    return any(
        (one.kind, other.kind) == ("number", "(") and passage.is_spaced(other.word)
        for one, other in pairwise(left.symbols)
    )
