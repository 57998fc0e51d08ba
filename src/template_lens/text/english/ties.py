"""Wording that gives one of a problem's numbers a second meaning, or bounds its solution."""

import re
from fractions import Fraction

_ASKS_FOR_A_SHARE = re.compile(r"\bwhat (fraction|percent)(?:age)? of\b", re.IGNORECASE)
_ORDINAL = re.compile(r"\b([0-9]{1,9})(?:st|nd|rd|th)\b")
_THE_OTHER = re.compile(r"\bone\b[^.]*\bthe other\b", re.IGNORECASE)
_FIFTY_PERCENT = re.compile(r"\b(?:50|fifty) ?(?:%|percent)", re.IGNORECASE)
_THE_REST = re.compile(r"\b(?:rest|remain\w*|others?|left|not|off)\b", re.IGNORECASE)
_MIDDLE_ITEMS = re.compile(r"((?:, (?!and )[^\s,.]+(?: [^\s,.]+){0,2}?){1,20}),? and ")
_SPELLING = re.compile(
    r"\b(?:vowels?|syllables?|initials)\b|\b(?:letters|characters)\b.*\bnames?\b|\bnames?\b.*\b(?:letters|characters)\b",
    re.I | re.S,
)


def list_lengths(prompt: str) -> set[int]:
    """3 for "her grandmother, uncle and aunt", which an answer may count."""
    return {items.count(", ") + 2 for items in _MIDDLE_ITEMS.findall(prompt)}


def turns_on_spelling(prompt: str) -> bool:
    return bool(_SPELLING.search(prompt))


def tied_values(prompt: str) -> set[Fraction]:
    """The values that the wording gives a second meaning, which a replacement would not have."""
    # "12 miles for 12 days; how far on the 13th?"
    tied = {Fraction(int(n) - back) for n in _ORDINAL.findall(prompt) for back in (0, 1)}
    # "Two dogs: one eats this, and the other that."
    tied |= {Fraction(2)} if _THE_OTHER.search(prompt) else set()
    # A half is also the rest.
    return tied | ({Fraction(50)} if _FIFTY_PERCENT.search(prompt) else set())


def speaks_of_the_rest(prompt: str) -> bool:
    return bool(_THE_REST.search(prompt))


def whole_asked_about(prompt: str) -> int | None:
    """1 for "what fraction of", and 100 for "what percent of"."""
    asked = _ASKS_FOR_A_SHARE.search(prompt)
    return None if asked is None else 1 if asked[1].lower() == "fraction" else 100
