"""One number in digits: its value, and the spelling in which another value can be written."""

import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

from template_lens.text.arithmetic.notation import Notation

_MARKS = re.compile(r"(\D+)")
_DECIMAL_MARKS = (".", ",", "{,}", "٫", "．")


class Spelling(NamedTuple):
    decimal: str
    places: int = 0
    thousands: str = ""
    indian: bool = False
    bare_point: bool = False  # ".5"

    def write(self, value: Fraction, places: int) -> str:
        """A value that is not negative, rounded half up."""
        whole, rest = divmod(int(value * 10**places + Fraction(1, 2)), 10**places)
        text = str(whole)
        if self.thousands:
            groups = r"(?:\d\d)*\d{3}" if self.indian else r"(?:\d{3})+"
            text = self.thousands.join(re.split(rf"(?<=\d)(?={groups}$)", text))
        if not places:
            return text
        return ("" if self.bare_point and not whole else text) + f"{self.decimal}{rest:0{places}}"


def read_digits(text: str, notation: Notation) -> tuple[Fraction, Spelling]:
    """A whole or decimal number that `digits_pattern` matched."""
    parts = _MARKS.split(text)
    groups, marks = parts[::2], parts[1::2]
    decimal, places = "", 0
    if marks and _ends_in_decimals(groups, marks, notation):
        decimal, places = marks.pop(), len(groups[-1])
    thousands = marks[0] if marks else ""
    spelling = Spelling(
        decimal or _decimal_beside(thousands, notation),
        places,
        thousands,
        indian=thousands == "," and (notation.indian or len(groups[1]) == 2),
        bare_point=not groups[0],
    )
    return Fraction(int("".join(groups)), 10**places), spelling


def _ends_in_decimals(groups: list[str], marks: list[str], notation: Notation) -> bool:
    mark = marks[-1]
    if mark not in _DECIMAL_MARKS or len(marks) > 1:
        return mark in _DECIMAL_MARKS and mark != marks[0]
    could_be_thousands = len(groups[1]) == 3 >= len(groups[0]) and int(groups[0][:1] or 0) > 0
    return not could_be_thousands or mark.strip("{}") != ("," if notation.decimal == "." else ".")


def _decimal_beside(thousands: str, notation: Notation) -> str:
    return {".": ",", ",": ".", "{,}": ".", ",\\!": ".", "٬": "٫"}.get(thousands, notation.decimal)


def in_digits_of(example: str, text: str) -> str:
    """`text` with its digits in the script of those of `example`."""
    digit = next((character for character in example if character.isdecimal()), "0")
    zero = ord(digit) - unicodedata.decimal(digit)
    return text.translate({ord("0") + n: zero + n for n in range(10)})
