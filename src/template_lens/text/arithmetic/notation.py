"""How one problem writes its numbers.

Most numbers read only one way. But "1.000", "2,5" and "12 500" can be told from a decimal or a
list only by the text around them, so that is decided once for each problem.
"""

import re
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from template_lens.text.english.language import is_english
from template_lens.text.english.maths import ABOUT_POINTS
from template_lens.text.english.number_words import CURRENCY_WORDS
from template_lens.text.english.sizes import COUNT_THEN_SIZE, UNIT_AFTER
from template_lens.text.other_languages import language_of

CURRENCY_SIGNS = "$€£¥₹₽₩"
FRACTION_SIGNS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"


class Notation(NamedTuple):
    decimal: Literal[".", ","] = "."
    spaced: bool = False  # whether a plain space may part thousands
    indian: bool = False  # whether "12,34,567" is one number
    english: bool = True  # whether "ten" is a number
    language: str | None = None  # another whose number words are read
    points: bool = False  # whether "(14,320)" is two numbers


ENGLISH = Notation()

_COMMA = r"(?:,|\{,\})"
# These never part two numbers.
_THOUSANDS_MARK = r"(?:['’٬\u00a0\u2007\u2009\u202f]|\\[, ]|\{,\}|,\\!)"
_LEAD = r"(?!0)\d{1,3}"
_POINT_PLACES = r"(?:[.٫．]\d+)?"
_ANY_PLACES = rf"(?:(?:[.٫]|{_COMMA})\d+)?"
_MIXED = (
    rf"(?<![/^])[1-9]\d?\d?[ \u00a0](?:{'|'.join(f'[1-{n - 1}]/{n}' for n in range(2, 11))}"
    r"|(?:[1-9]|1[01])/12|(?:[1-9]|1[0-5])/16)(?![\d/]|[.,]\d)"
    rf"|(?:\d+ ?)?[{FRACTION_SIGNS}]"
)


@cache
def digits_pattern(notation: Notation) -> str:
    """Matches one number in digits, from its first digit."""
    # Unless the problem is Indian, "10,20,300" is a list.
    pair = r"\d\d" if notation.indian else r"0\d"
    forms = [r"(?:(?<=\()|(?<=\(-))\d+(?=,\d+\))"] * notation.points + [
        _MIXED,
        rf"(?<!\d\.){_LEAD}(?:(?:\.\d{{3}})+{_COMMA}\d+|(?:\.\d{{3}}){{2,}})(?![.,]?\d)",
        rf"{_LEAD}(?:{_THOUSANDS_MARK}\d{{3}})+(?!\d){_ANY_PLACES}",
        rf"(?<!\d,)\d\d?(?:,{pair})+,\d{{3}}(?!,?\d){_POINT_PLACES}",
    ]
    if notation.spaced:
        groups = rf"(?: \d{{3}})+(?! ?\d|{COUNT_THEN_SIZE})"
        forms.append(rf"(?<!\d )(?<![/^_]){_LEAD}{groups}{_ANY_PLACES}")
    if notation.decimal == ",":
        forms.append(r"(?<!\d,)\d+,\d+(?![.,]?\d)")
    forms += [
        r"\d+\{,\}\d+",
        rf"(?<!\d,)\d{{1,3}}(?:,\d{{3}})+(?!,?\d){_POINT_PLACES}",
        rf"\d+{_POINT_PLACES}",
        r"(?<![\w.)\]%])\.\d+",
    ]
    return "|".join(forms)


_ALONE, _END = r"(?<![\d.,])", r"(?![.,]?\d)"
_NO_THOUSANDS = r"(?:\d+{0}(?:\d\d?|\d{{4,}})|(?:0|\d{{4,}}){0}\d+)"
_SIGN = f"[{CURRENCY_SIGNS}]"
_WITH_POINT, _WITH_COMMA, _WITH_LATEX_COMMA = map(_NO_THOUSANDS.format, (r"\.", ",", r"\{,\}"))
_OPERATOR = r"(?: ?[+×·*÷] ?| [-−x/] )"
_SHOWS_POINT = re.compile(rf"{_ALONE}(?:{_WITH_POINT}|\d+(?:,\d{{3}})+[.,]\d+|\d+,000){_END}")
_SHOWS_COMMA = re.compile(
    rf"{_ALONE}(?:{_LEAD}(?:\.\d{{3}})+(?:,\d+|\.\d{{3}})|{_WITH_LATEX_COMMA}){_END}"
    rf"|{_SIGN} ?{_WITH_COMMA}{_END}(?!\$)|€ ?\d+\.000{_END}"
    rf"|{_ALONE}(?:{_WITH_COMMA}|\d+\.000(?= ?(?:€|eur))) ?(?:€|%|{CURRENCY_WORDS}|{UNIT_AFTER})"
    rf"|{_ALONE}(?<![(\[{{]){_WITH_COMMA}{_OPERATOR}\d|\d{_OPERATOR}{_WITH_COMMA}{_END}(?![)\]}}])",
    re.IGNORECASE,
)
# In English these are as likely a pair, or a measure to three places.
_SUGGESTS_COMMA = re.compile(rf"{_ALONE}(?<![(\[{{])(?:{_WITH_COMMA}|\d+\.000){_END}")
# The scripts of the languages that mostly write a decimal comma.
_EUROPEAN = re.compile(r"[A-Za-zÀ-ӿ]")
_OTHER_SCRIPT = re.compile(r"[^\W\d_A-Za-zÀ-ӿ]")
_COMMA_THOUSANDS = re.compile(rf"{_ALONE}{_LEAD},\d{{3}}(?!\d)")
_SPACED_LIST = re.compile(r"\d \d\d?(?![\d/])|\d \d{4}|(?<![\d ])(?: ?[1-9]\d\d\b){3}")
_INDIAN = re.compile(r"₹|\b(?:Rs|INR|rupees?|lakhs?|crores?)\b|[\u0900-\u0dff]|\d,0\d,\d{3}")


@lru_cache(maxsize=64)
def notation_of(prompt: str, answer: str = "") -> Notation:
    """The problem's notation. The answer counts only where the prompt does not show it."""
    decimal = _shown_decimal(prompt) or _shown_decimal(answer) or _usual_decimal(prompt)
    has_commas = decimal == "." and _COMMA_THOUSANDS.search(prompt)
    return Notation(
        decimal,
        spaced=not has_commas and not _SPACED_LIST.search(prompt),
        indian=bool(_INDIAN.search(prompt)),
        english=is_english(prompt) or (bool(answer) and is_english(answer)),
        language=None if is_english(prompt) else language_of(prompt),
        points=bool(ABOUT_POINTS.search(prompt)),
    )


def _shown_decimal(text: str) -> Literal[".", ","] | None:
    commas = len(_SHOWS_COMMA.findall(text))
    if not is_english(text):
        commas += len(_SUGGESTS_COMMA.findall(text))
    points = len(_SHOWS_POINT.findall(text))
    if not commas and not points:
        return None
    return "," if commas >= points else "."


def _usual_decimal(prompt: str) -> Literal[".", ","]:
    european = len(_EUROPEAN.findall(prompt)) > len(_OTHER_SCRIPT.findall(prompt))
    return "," if european and not is_english(prompt) else "."
