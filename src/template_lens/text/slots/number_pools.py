"""The numbers that could stand in for one: of its shape, near its size, and as round."""

import math
import random
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from template_lens.text.arithmetic.notation import Notation
from template_lens.text.arithmetic.numbers import (
    SIGNS,
    decimal_places,
    number_in,
    parse_number,
    spell_like,
)
from template_lens.text.arithmetic.scales import split_scale

_SAMPLES = 20
_SPREAD = 5
_RATIOS = sorted(
    {(a, b) for a in range(1, 10) for b in (1, 2, 3, 4, 5, 6, 8) if math.gcd(a, b) == 1}
)
_PARTS = sorted({Fraction(a, b) for b in range(2, 11) for a in range(1, b)})
_COMMON_DENOMINATORS = (2, 3, 4, 5)


class Option(NamedTuple):
    value: float
    exact: Fraction
    other_length: bool = False
    zeros_lost: float = 0.0


def options_for(text: str, notation: Notation, rng: random.Random) -> list[Option]:
    """Never the number itself, and no bare 1, which would need a singular after it."""
    digits = text.strip(SIGNS)
    scale = 1
    if not digits[0].isalpha() and (scaled := split_scale(digits)):
        digits, _, scale = scaled
    value = parse_number(digits, notation)
    assert value is not None
    factor = -scale if value < 0 else scale
    options = (o for o in _like(abs(value), digits, notation, rng) if o.exact != abs(value))
    if factor == 1:
        return list(options)
    return [o._replace(value=o.value * factor, exact=o.exact * factor) for o in options]


def written_like(value: Fraction, text: str, notation: Notation) -> str:
    """A value with the signs and the spelling of `text`."""
    if value == number_in(text, notation):
        return text
    digits = text.strip(SIGNS)
    written = spell_like(value, digits, notation)
    padded = digits.isdigit() and digits.startswith("0")
    return text.replace(digits, written.zfill(len(digits)) if padded else written)


def _like(value: Fraction, text: str, notation: Notation, rng: random.Random) -> Iterator[Option]:
    places = decimal_places(text, notation)
    is_repeating = places > 8 and 0 < abs(value.limit_denominator(100) - value) * 10**8 < 1
    if is_repeating or (value.denominator > 1 and not places):
        yield from _fractions_like(value, is_repeating)
        return
    units, one = int(value * 10**places), 10**places
    low, high = _same_length(units, text, places)
    roundness = _roundness(units)
    for n in _wholes_near(units, low, high, rng):
        # "1,125" must not become "3,000", which reads as thousands.
        if n != one and (places or n > 1) and (n % one or not units % one):
            lost = max(roundness - _roundness(n), 0)
            yield Option(n / one, Fraction(n, one), not low <= n <= high, lost)


def _fractions_like(value: Fraction, is_repeating: bool) -> Iterator[Option]:
    whole = int(value)
    for other in range(max(whole - 3, 1), whole + 5) if whole else (0,):
        for part in _PARTS:
            is_common = part.denominator in (*_COMMON_DENOMINATORS, value.denominator)
            if (is_common or not whole) and not (is_repeating and 1000 % part.denominator == 0):
                yield Option(other + float(part), other + part, zeros_lost=0.5 * (not is_common))


def _same_length(units: int, text: str, places: int) -> tuple[int, int]:
    if text.isdigit() and 1900 < units < 2100 and units % 50:
        return (1950, 1999) if units < 2000 else (2000, 2030)
    if text[0].isalpha() and units < 20:
        return 2, 12 if units <= 12 else 19
    size = len(str(units))
    return 10 ** (size - 1), 10**size - 1


def _wholes_near(units: int, low: int, high: int, rng: random.Random) -> list[int]:
    # Whatever divided the original divides its multiples.
    found = [units * a // b for a, b in _RATIOS if units * a % b == 0]
    if high - low < 100:
        found += range(low, high + 1)
        found += range(2, 25) if units < 25 else ()
    else:
        low, high = max(low, units // _SPREAD), min(high, units * _SPREAD)
        for step in (10**zeros * five for zeros in range(len(str(units))) for five in (1, 5)):
            if units % step == 0 and units < step * 10**6:
                first, last = -(-low // step), high // step
                found += (step * rng.randint(first, last) for _ in range(_SAMPLES))
        found += (rng.randint(low, high) for _ in range(_SAMPLES * (len(str(units)) > 6)))
    return list(dict.fromkeys(found))


def _roundness(n: int) -> float:
    """The zeros that end a number. A 5 before them counts a half."""
    digits = str(n).rstrip("0")
    return len(str(n)) - len(digits) + 0.5 * (n > 9 and digits.endswith("5")) if n else 0
