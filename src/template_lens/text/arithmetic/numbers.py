"""Reading numbers, and writing a value the way another number is written."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from template_lens.text.words import DIGITS

# Longer runs of digits are identifiers, not quantities.
MAX_DIGITS = 30

_SMALL = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_PARTS = ["third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_VALUES = {word: n for n, word in enumerate(_SMALL)} | {
    word: 10 * n for n, word in enumerate(_TENS, 2)
}
_DENOMINATORS = {"half": 2, "quarter": 4} | {word: n for n, word in enumerate(_PARTS, 3)}

_ONES = "|".join(_SMALL[1:10])
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[- ](?:{_ONES})\b)?|{'|'.join(reversed(_SMALL))})"
_BELOW_1000 = rf"(?:{_BELOW_100} hundred(?: (?:and )?{_BELOW_100}\b)?|{_BELOW_100})"
_SPELLED = rf"{_BELOW_1000}(?: thousand(?: (?:and )?{_BELOW_1000}\b)?)?"
# Without a hyphen, "three quarters" is three coins and "two third graders" two children.
_SPELLED_PART = (
    rf"(?:{_ONES})(?:-(?:{'|'.join(_DENOMINATORS)})s?| (?:{'|'.join(_PARTS)})(?:s|(?= of)))"
)
_FRACTION = r"(?<!/)[0-9]+/[1-9][0-9]*(?![0-9/]|[.,][0-9])"
_NUMBER = re.compile(
    rf"(?:(?<![A-Za-z_0-9])|(?<=[0-9]x))(?:{_FRACTION}|{DIGITS})"
    rf"|\b(?a:{_SPELLED_PART}|{_SPELLED})\b",
    re.IGNORECASE,
)
_WHOLE_TEXT = re.compile(
    rf"-?(?:{_FRACTION}|{DIGITS})|(?:{_ONES})[- ](?:{'|'.join(_DENOMINATORS)})s?|{_SPELLED}",
    re.IGNORECASE | re.ASCII,
)


class Number(NamedTuple):
    start: int
    end: int
    text: str
    value: Fraction


def find_numbers(text: str) -> list[Number]:
    """Every number in a text, in digits or spelled out, without its sign or unit."""
    found = ((match, parse_number(match[0])) for match in _NUMBER.finditer(text))
    return [Number(*match.span(), match[0], value) for match, value in found if value is not None]


@lru_cache(maxsize=4096)
def parse_number(text: str) -> Fraction | None:
    """The value of a text that is one number, or None."""
    text = text.strip()
    if not _WHOLE_TEXT.fullmatch(text):
        return None
    if not text[0].isalpha():
        return Fraction(text.replace(",", "")) if len(text) <= MAX_DIGITS else None
    parts = re.split("[- ]", text.lower())
    if denominator := _DENOMINATORS.get(parts[-1].removesuffix("s")):
        return Fraction(_VALUES[parts[0]], denominator)
    total = 0
    for part in parts:
        if part == "hundred":
            total += total % 1000 * 99
        elif part == "thousand":
            total *= 1000
        else:
            total += _VALUES.get(part, 0)
    return Fraction(total)


@lru_cache(maxsize=4096)
def number_in(text: str) -> Fraction | None:
    """The value of a text that is a number, perhaps with a sign beside it: "$40", "20%"."""
    return parse_number(text.strip().strip("$€£¥%"))


def matches(value: Fraction | None, text: str, written: Fraction) -> bool:
    """Whether `text`, which reads `written`, is this value exactly or to its decimal places."""
    if value is None:
        return False
    places = decimal_places(text)
    tolerance = 1 / 10 ** min(places, 9) if places else 1e-9
    rounded = 10**places % value.denominator != 0
    return value == written or (rounded and abs(value - written) < tolerance)


def decimal_places(text: str) -> int:
    return len(text.strip().partition(".")[2])


def spell_like(value: Fraction, example: str) -> str:
    """A value in the style of `example`: spelled out, as a fraction, or with its commas."""
    if example[0].isalpha() and (spelled := _spell(value)):
        if example.isupper():
            return spelled.upper()
        return spelled.capitalize() if example[0].isupper() else spelled
    if "/" in example:
        return str(value)
    places = _places(value, decimal_places(example))
    whole, rest = divmod(round(abs(value) * 10**places), 10**places)
    text = f"{whole:,}" if "," in example else str(whole)
    if places:
        text = ("" if example[0] == "." and not whole else text) + f".{rest:0{places}}"
    return "-" + text if value < 0 else text


def _places(value: Fraction, at_least: int) -> int:
    """The decimal places that write a value exactly, or a few where none do."""
    for places in range(at_least, max(at_least, 4) + 1):
        if 10**places % value.denominator == 0:
            return places
    return max(at_least, 2)


def _spell(value: Fraction) -> str | None:
    if value.denominator == 1:
        return _spell_whole(value.numerator) if 0 <= value < 10**6 else None
    if not 0 < value < 1 or value.denominator > 10:
        return None
    part = ["half", *_PARTS][value.denominator - 2]
    return f"{_SMALL[value.numerator]}-{part}{'s' if value.numerator > 1 else ''}"


def _spell_whole(n: int) -> str:
    for size, name in ((1000, "thousand"), (100, "hundred")):
        if n >= size:
            head = f"{_spell_whole(n // size)} {name}"
            return f"{head} {_spell_whole(n % size)}" if n % size else head
    if n < 20:
        return _SMALL[n]
    return _TENS[n // 10 - 2] + (f"-{_SMALL[n % 10]}" if n % 10 else "")
