"""Reading numbers, and writing a value the way another number is written."""

import re
import unicodedata
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from template_lens.text.arithmetic.digits import Spelling, in_digits_of, read_digits
from template_lens.text.arithmetic.notation import (
    CURRENCY_SIGNS,
    ENGLISH,
    FRACTION_SIGNS,
    Notation,
    digits_pattern,
)
from template_lens.text.arithmetic.scales import scale_between as scale_between
from template_lens.text.arithmetic.scales import split_scale
from template_lens.text.english.number_words import SPELLED, parse_spelled, spelled
from template_lens.text.other_languages import NUMBER_WORDS, spelled_pattern

# Longer runs of digits are identifiers, not quantities.
MAX_DIGITS = 30
# A number up to this may well equal another by chance.
SMALL = 12
SIGNS = CURRENCY_SIGNS + "%"

_EXACT_DIGITS = 4
_FRACTION = r"(?<!/)\d+/(?!0)\d+(?![\d/]|[.,]\d)"
_WITH_FRACTION = re.compile(rf"(?:(\d+)(\s?))??(?:(?<!\d)(\d+)/(\d+)|([{FRACTION_SIGNS}]))")
# A text that is known to be one number cannot be a list.
_ONE_NUMBER = re.compile(
    rf"(?:\d+ )?{_FRACTION}|{digits_pattern(Notation(',', spaced=True, indian=True))}"
)
_SIGN_OF = {
    Fraction(unicodedata.numeric(sign)).limit_denominator(8): sign for sign in FRACTION_SIGNS
}


class Number(NamedTuple):
    start: int
    end: int
    text: str
    value: Fraction
    scale: int = 1  # what the next word multiplies it by: "2 million", "$50k"


def find_numbers(text: str, notation: Notation = ENGLISH) -> list[Number]:
    """Every number in a text, in digits or spelled out, without its sign or unit."""
    numbers = []
    for match in _number_pattern(notation).finditer(text):
        start, end = match.span()
        if (value := parse_number(match[0], notation)) is not None:
            scale = scale_between(text[max(start - 4, 0) : start], text[end : end + 20])
            numbers.append(Number(start, end, match[0], value, scale))
    return numbers


@cache
def _number_pattern(notation: Notation) -> regex.Pattern[str]:
    digits = rf"(?:(?<![A-Za-z_\d])|(?<=\d[xX]))(?:{_FRACTION}|{digits_pattern(notation)})"
    english = [SPELLED] if notation.english else []
    other = [spelled_pattern(notation.language)] if notation.language else []
    return regex.compile("|".join([digits, *english, *other]))


@lru_cache(maxsize=16384)
def parse_number(text: str, notation: Notation = ENGLISH) -> Fraction | None:
    """The value of a text that is one number, or None."""
    text = text.strip()
    if text[:1].isalpha():
        value = _from_words(text, notation)
    elif text[:1] == "-":
        value = _unsigned(text[1:], notation)
        value = value and -value
    else:
        value = _unsigned(text, notation)
    if value is None and (scaled := split_scale(text)):
        number, _, scale = scaled
        value = parse_number(number, notation)
        return value and value * scale
    return value


def _from_words(text: str, notation: Notation) -> Fraction | None:
    if value := _other_words(notation).get(text.lower()):
        return Fraction(value)
    return parse_spelled(text) if notation.english else None


def _in_words(value: Fraction, example: str, notation: Notation) -> str | None:
    others = _other_words(notation)
    if example.lower() not in others:
        return spelled(value)
    return next((word for word, own in others.items() if own == value), None)


def _other_words(notation: Notation) -> dict[str, int]:
    return NUMBER_WORDS.get(notation.language or "", {})


def _unsigned(text: str, notation: Notation) -> Fraction | None:
    if len(text) > MAX_DIGITS or not _ONE_NUMBER.fullmatch(text):
        return None
    if not (parts := _WITH_FRACTION.fullmatch(text)):
        return read_digits(text, notation)[0]
    whole, _, above, below, sign = parts.groups()
    if sign:
        return int(whole or 0) + Fraction(unicodedata.numeric(sign)).limit_denominator(8)
    return int(whole or 0) + Fraction(int(above), int(below)) if int(below) else None


@lru_cache(maxsize=16384)
def number_in(text: str, notation: Notation = ENGLISH) -> Fraction | None:
    """The value of a text that is a number, perhaps with a sign beside it: "$40", "20%"."""
    return parse_number(text.strip().strip(SIGNS), notation)


def matches(
    value: Fraction | None, text: str, written: Fraction, notation: Notation = ENGLISH
) -> bool:
    """Whether `text`, which reads `written`, is this value exactly or to its decimal places."""
    if value is None:
        return False
    places = decimal_places(text, notation)
    tolerance = 1 / 10 ** min(places, 9) if places else 1e-9
    rounded = 10**places % value.denominator != 0
    return value == written or (rounded and abs(value - written) < tolerance)


def decimal_places(text: str, notation: Notation = ENGLISH) -> int:
    spelling = _spelling_of(text.strip().strip(SIGNS).lstrip("-"), notation)
    return spelling.places if spelling else 0


@lru_cache(maxsize=4096)
def _spelling_of(text: str, notation: Notation) -> Spelling | None:
    """None unless the text is a whole or decimal number in digits."""
    if _unsigned(text, notation) is None or _WITH_FRACTION.fullmatch(text):
        return None
    return read_digits(text, notation)[1]


def spell_like(value: Fraction, example: str, notation: Notation = ENGLISH) -> str:
    """A value in the style of `example`: spelled out, as a fraction, or with its marks."""
    example = example.lstrip("-")
    spelling = _spelling_of(example, notation)
    if spelling is None and parse_spelled(example) is None and (scaled := split_scale(example)):
        number, word, scale = scaled
        return spell_like(value / scale, number, notation) + word
    if example[:1].isalpha() and (words := _in_words(value, example, notation)):
        if example.isupper():
            return words.upper()
        return words.capitalize() if example[0].isupper() else words
    if parts := _WITH_FRACTION.fullmatch(example):
        text = _as_fraction(abs(value), parts)
    else:
        text = _as_decimal(abs(value), spelling or Spelling(notation.decimal), notation)
    text = text if example.isascii() else in_digits_of(example, text)
    return "-" + text if value < 0 else text


def _as_fraction(value: Fraction, example: re.Match[str]) -> str:
    has_whole, space, _, _, sign = example.groups()
    whole, part = divmod(value, 1)
    if sign and part in _SIGN_OF:
        return (f"{whole}{space or ''}" if whole else "") + _SIGN_OF[part]
    return f"{whole} {part}" if whole and part and (has_whole or sign) else str(value)


def _as_decimal(value: Fraction, spelling: Spelling, notation: Notation) -> str:
    places = _places(value, spelling.places)
    # A problem may mix notations, and "1.125" must not then read as 1125.
    if places == 3 and spelling.decimal.strip("{}") != notation.decimal:
        spelling = spelling._replace(decimal=notation.decimal, thousands="")
    elif not places and value < 10**6 and spelling.thousands.strip("{}") == notation.decimal:
        spelling = spelling._replace(thousands="")
    return spelling.write(value, places)


def _places(value: Fraction, at_least: int) -> int:
    """The decimal places that write a value exactly, or a few where it takes many digits."""
    if value.denominator == 1:
        return at_least
    zeros = len(str(value.denominator // value.numerator)) - 1 if value < 1 else 0
    for places in range(at_least, max(at_least, zeros + _EXACT_DIGITS) + 1):
        if 10**places % value.denominator == 0:
            return places
    return max(at_least, zeros + 2 if zeros > 1 else 2)
