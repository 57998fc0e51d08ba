"""Numbers in English words: "twenty-five", "two-thirds", and the "million" of "2 million"."""

import re
from fractions import Fraction

from template_lens.text.english.word_lists import words

_SMALL = words(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
)
_TENS = words("twenty thirty forty fifty sixty seventy eighty ninety")
_PARTS = words("third fourth fifth sixth seventh eighth ninth tenth")
_VALUES = {word: n for n, word in enumerate(_SMALL)} | {
    word: 10 * n for n, word in enumerate(_TENS, 2)
}
_DENOMINATORS = {"half": 2, "quarter": 4} | {word: n for n, word in enumerate(_PARTS, 3)}

_ONES = "|".join(_SMALL[1:10])
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[- ](?:{_ONES})\b)?|{'|'.join(reversed(_SMALL))})"
_BELOW_1000 = rf"(?:{_BELOW_100} hundred(?: (?:and )?{_BELOW_100}\b)?|{_BELOW_100})"
_WHOLE = rf"{_BELOW_1000}(?: thousand(?: (?:and )?{_BELOW_1000}\b)?)?"
# Without a hyphen, "three quarters" is three coins and "two third graders" two children.
_PART = rf"(?:{_ONES})(?:-(?:{'|'.join(_DENOMINATORS)})s?| (?:{'|'.join(_PARTS)})(?:s|(?= of)))"
SPELLED = rf"\b(?ai:{_PART}|{_WHOLE})\b"
_ALONE = re.compile(
    rf"(?:{_ONES})[- ](?:{'|'.join(_DENOMINATORS)})s?|{_WHOLE}", re.IGNORECASE | re.ASCII
)

# Patterns for the words that multiply the number before them.
SCALES = {
    "dozens?": 12,
    "hundreds?": 100,
    "thousands?": 10**3,
    "lakhs?": 10**5,
    "millions?": 10**6,
    "crores?": 10**7,
    "billions?|bn": 10**9,
    "trillions?": 10**12,
}
# Only after a sum of money: "5m" is a length, and "5k" may be algebra.
MONEY_SCALES = {"k": 10**3, "m|mm|mn": 10**6, "b": 10**9}
CURRENCY_WORDS = r"(?:dollars?|euros?|pounds|rupees?|francs?|pesos?|usd|eur|gbp|chf|inr)\b"


def parse_spelled(text: str) -> Fraction | None:
    """The value of a text that is one number in words, or None."""
    if not _ALONE.fullmatch(text):
        return None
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


def spelled(value: Fraction) -> str | None:
    """A value in words, or None if nobody would write it so."""
    if value.denominator == 1:
        return _spelled_whole(value.numerator) if 0 <= value < 10**6 else None
    if not 0 < value < 1 or value.denominator > 10:
        return None
    part = ["half", *_PARTS][value.denominator - 2]
    return f"{_SMALL[value.numerator]}-{part}{'s' if value.numerator > 1 else ''}"


def _spelled_whole(n: int) -> str:
    for size, name in ((1000, "thousand"), (100, "hundred")):
        if n >= size:
            head = f"{_spelled_whole(n // size)} {name}"
            return f"{head} {_spelled_whole(n % size)}" if n % size else head
    if n < 20:
        return _SMALL[n]
    return _TENS[n // 10 - 2] + (f"-{_SMALL[n % 10]}" if n % 10 else "")
