"""The numbers that set a problem's shape in any language, and so are not varied."""

from collections.abc import Iterator

import regex

from template_lens.text import other_languages
from template_lens.text.arithmetic.numbers import Number
from template_lens.text.english.amounts import MONTH_NAME, speaks_of_a_ratio
from template_lens.text.slots.matching import Span
from template_lens.text.thinking import MARK

_DAY, _MONTH = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])"
_YEAR = r"(?:1[0-9]|2[01])\d\d"
_MONTH_NAME = f"{MONTH_NAME}|(?i:{'|'.join(other_languages.MONTHS)})"
_BRACED = r"(?:\{(?:[^{}\n]|\{[^{}\n]*\}){0,40}\}|\([^()\n]{0,20}\))"
# "**" is a power, unless it sets a number in bold.
_RAISES = r"(?:\^|(?<=[\w)])\*\*(?![\d.,]+(?: ?\w+)?\*\*)|(?<=[\w)] )\*\*(?= ))"
_DATES = (
    rf"{_YEAR}[-/.]{_MONTH}[-/.]{_DAY}|{_DAY}[-/.]{_DAY}[-/.]{_YEAR}",
    rf"(?=\d\d?/\d\d?/)(?:{_MONTH}/{_DAY}|{_DAY}/{_MONTH})/\d\d",
    rf"{_DAY}\.{_MONTH}\.(?= \p{{Ll}})",
    rf"(?:{_DAY}\.? (?:de |of )?)?(?<!\p{{L}})(?:{_MONTH_NAME}),? (?:de |of )?{_YEAR}",
    rf"{_DAY}\.? (?:de |of )?(?:{_MONTH_NAME})\b",
    rf"(?:{_YEAR}年)?{_MONTH}月(?:{_DAY}[日号])?|{_YEAR}年",
)
_PI = r"(?:π|(?i:\bpi)\b)"
_FORMS = {
    "exponent": rf"{_RAISES} ?(?:\\[dt]?frac{_BRACED}{{2}}|{_BRACED}|[-−]?\d+(?:\.\d+)?)",
    "index": rf"(?<=[\p{{L}})])_(?:{_BRACED}|\d+)|\\sqrt\[\d+\]",
    "power of ten": r"(?<=(?:[x×*·⋅]|\\times|\\cdot) ?)10(?= ?(?:\^|\*\*)|[⁻⁰¹²³⁴-⁹])",
    "e notation": r"(?<=\d[eE])[-+]\d+",
    "date": rf"(?<![\d.,/-])(?:{'|'.join(_DATES)})(?![\d/]|[.,]\d)",
    "hour": rf"\b\d\d?(?:h[0-5]\d|(?:[.:]\d\d)? (?i:{'|'.join(other_languages.AFTER_AN_HOUR)}))\b",
    "version or telephone": r"\b(?:\d+(?:\.\d\d?){2,}|\d{3}-\d{3}-\d{4})\b",
    "label": r"(?<=\b\p{Lu}{2,}-|#)\d+|\b[23]-?D\b",
    "list numbering": r"(?<=(?m:^)[ \t]*\(?)\d\d?(?=[.)][ \t]+\S)",
    "pi": rf"\b(?:3[.,]14\d*+|22/7)(?:(?<={_PI}.{{0,40}})|(?=.{{0,20}}{_PI}))",
    "mark": MARK,
}
_SHAPES = regex.compile("|".join(_FORMS.values()))
_CLOCK = regex.compile(r"(?<![\d:])[0-2]?\d:[0-5]\d(?::[0-5]\d)?(?!\d)")
_FOREIGN_YEAR = regex.compile(
    rf"(?i)(?<=\b(?:{'|'.join(other_languages.BEFORE_A_YEAR)}) )(?:19|20)\d\d\b"
)
_WORD_AFTER = regex.compile(r"[ -]\p{L}{2}")


def without_shape(numbers: list[Number], prompt: str, is_english: bool) -> list[Number]:
    """The numbers that are no exponent, index, date, time or label, and not 0."""
    fixed = {at for start, end in _shapes(prompt, is_english) for at in range(start, end)}
    return [
        number
        for number in numbers
        if number.value
        and number.start not in fixed
        # No other number fits before a singular.
        and (is_english or number.value != 1 or not _WORD_AFTER.match(prompt, number.end))
    ]


def _shapes(prompt: str, is_english: bool) -> Iterator[Span]:
    patterns = [_SHAPES]
    patterns += [] if speaks_of_a_ratio(prompt) else [_CLOCK]
    patterns += [] if is_english else [_FOREIGN_YEAR]
    return (match.span() for pattern in patterns for match in pattern.finditer(prompt))
