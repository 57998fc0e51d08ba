"""Reading one value exactly, and telling whether two numbers are the same."""

import re
from fractions import Fraction
from typing import NamedTuple

from template_lens.text.arithmetic.notation import ENGLISH, Notation
from template_lens.text.arithmetic.numbers import decimal_places, parse_number
from template_lens.text.arithmetic.scales import scale_between
from template_lens.text.english.conclusions import UNITS

# No final value is longer, and longer ones are costly to read.
MAX_LENGTH = 600

_PARTS = re.compile(r"\(?([-+]?) ?(.+?)( ?[^\W\d_]{2,12}| ?[万萬亿億])?( ?%)?\)?")
_FRACTION = re.compile(
    r"(\d+)?? ?\\frac ?(?:\{ ?(-?[\d.,]+) ?\}|(\d)) ?(?:\{ ?(-?[\d.,]+) ?\}|(\d))"
    r"|()(-?[\d.]+)() ?/ ?(-?[\d.]+)()"
)
_EXPONENT = re.compile(r"([\d.]+)(?:[eE]| ?(?:\\times|\\cdot|[×*·]) ?10\^)\{?([-+]?\d{1,3})\}?")
_REPEATING = re.compile(r"(\d*)\.(\d*)\\(?:overline|bar)\{(\d+)\}")
_SUM = re.compile(r"-?[\d.,/]+%?(?: ?(?:[-+*×÷]|\\times|\\div| /) ?[\d.,/]+%?)+")
_LONG = re.compile(r"\d{31,}|\d*\.\d{13,}")
_UNIT = re.compile(
    " ?(?:" + "|".join(f"(?P<{name}>{name}|{spelled})" for name, spelled in UNITS.items()) + r")\b",
    re.IGNORECASE,
)
# With this many places, a decimal was cut from a longer one.
_FLOAT_PLACES, _CUT_PLACES = 12, 5


class Value(NamedTuple):
    text: str
    number: Fraction | None
    # The decimal places with which it is written.
    places: int = 0
    percent: bool = False
    # The word that multiplies it, and by how much. `number` includes that.
    scale: tuple[str, int] = ("", 1)
    unit: str | None = None


def read_value(text: str, after: str = "", notation: Notation = ENGLISH) -> Value:
    """The value of a plain expression. Only one that is a single number gets a `number`."""
    text = text.strip()
    value = Value(text, None, unit=unit_of(after))
    parts = _PARTS.fullmatch(text) if len(text) <= MAX_LENGTH else None
    if parts is None or text.startswith("(") != text.endswith(")"):
        return value
    sign, digits, word, percent = parts.groups(default="")
    scale = scale_between("", f" {word.strip()}") if word else 1
    # Between brackets, a comma parts a pair.
    is_pair = text.startswith("(") and "," in text
    number = None if is_pair or (word and scale == 1) else _number(digits, notation)
    if number is None:
        return value
    return value._replace(
        number=(-number if sign == "-" else number) * scale,
        places=len(digits.partition(".")[2])
        if _LONG.fullmatch(digits)
        else decimal_places(digits, notation) * (scale == 1),
        percent=bool(percent),
        scale=(word.strip(), scale),
    )


def is_sum(text: str) -> bool:
    """Whether a text is arithmetic that has yet to be done."""
    return _SUM.fullmatch(text) is not None


def unit_of(after: str) -> str | None:
    found = _UNIT.match(after)
    return found.lastgroup if found else None


def _number(text: str, notation: Notation) -> Fraction | None:
    if _LONG.fullmatch(text):
        return Fraction(text)
    if parts := _REPEATING.fullmatch(text):
        whole, fixed, period = parts.groups()
        repeating = Fraction(int(period), 10 ** len(period) - 1)
        return (int(whole + fixed or 0) + repeating) / Fraction(10 ** len(fixed))
    if parts := _EXPONENT.fullmatch(text):
        number = parse_number(parts[1])
        return number and number * Fraction(10) ** int(parts[2])
    if parts := _FRACTION.fullmatch(text):
        *whole, above, below = (parse_number(part, notation) for part in parts.groups() if part)
        if above is None or not below or (whole and not 0 < above / below < 1):
            return None
        return above / below + (whole[0] or 0 if whole else 0)
    return parse_number(text, notation) if not text[0].isalpha() else None


def same_number(one: Value, other: Value) -> bool:
    """Equal, or one is a fair rounding of the other: 0.67 for 2/3, but not 0.7."""
    if one.number is None or other.number is None:
        return False
    return one.number == other.number or _rounds(one, other) or _rounds(other, one)


def _rounds(short: Value, exact: Value) -> bool:
    assert short.number is not None and exact.number is not None
    error, step = abs(short.number - exact.number), Fraction(1, 10**short.places)
    # Floating point leaves 0.30000000000000004, with no digits of meaning at its end.
    if short.places > _FLOAT_PLACES and error <= abs(exact.number) / 10**14:
        return True
    # 0.25 is no rounding of 0.254, which could have been written out.
    never_ends = 10**20 % exact.number.denominator != 0 or exact.places >= _CUT_PLACES
    has_two_digits = abs(short.number) >= 10 * step
    is_near = error <= step / 2 or (short.places >= _CUT_PLACES and error < step)
    is_shorter = not exact.places or short.places < exact.places
    return short.places >= 2 and never_ends and has_two_digits and is_near and is_shorter
