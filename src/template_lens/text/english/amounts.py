"""Which of a prompt's numbers are amounts, by the words around them."""

import regex

from template_lens.text.arithmetic.numbers import Number
from template_lens.text.english import lexicon
from template_lens.text.english.word_lists import FUNCTION_WORDS, LABELS, MONTHS

_FIXED_AMOUNT = regex.compile(r"(?i)\b(?:half|halves|twice|thrice|dozens?)\b")
_NO_AMOUNT_BEFORE = regex.compile(
    rf"""(?x)
      (?<= (?i:\b(?:{"|".join(sorted(LABELS))}))[ ] | \# )            # a label
    | (?<= \b(?:{"|".join(map(str.title, MONTHS))})[ ] ) \d\d?\b(?![.,]\d)(?!\s+\w+s\b)  # a date
    | (?<= \b\d\d?: ) [0-5]\d\b                    # the minutes of a time
    """
)
_NO_AMOUNT_AFTER = regex.compile(
    r"(?i)(?:st|nd|rd|th)\b|\s*(?:[ap]\.?m\b|o['’]clock)|(?<=\b\d\d?):[0-5]\d\b"
    r"|-(?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth)\b"
    r"|(?<=[a-z])\s+(?:half|quarters?\s+of)\b"
)
_RESTATED = regex.compile(r"(?i)(?<=\b(?:all|the|these|those) )(?:two|three|four|five)\b(?!-)")
_LIST_NUMBER = regex.compile(r"(?m)(?<=^[ \t]*\(?)\d\d?[.)][ \t]+\S")
_WORD_BEFORE = regex.compile(r"(?<!\bto\s+)\b(\p{L}+)\s+", regex.REVERSE)
_WORD_AFTER = regex.compile(r"\s+(\p{L}+)")


def is_amount(number: Number, prompt: str) -> bool:
    if _FIXED_AMOUNT.search(number.text) or _NO_AMOUNT_AFTER.match(prompt, number.end):
        return False
    if _NO_AMOUNT_BEFORE.match(prompt, number.start) or _LIST_NUMBER.match(prompt, number.start):
        return False
    return number.text.lower() != "one" or _one_counts(number, prompt)


def _one_counts(number: Number, prompt: str) -> bool:
    """It does in "buys one pen", but not in "each one", "one of them" or "to bake one loaf"."""
    before = _WORD_BEFORE.match(prompt, 0, number.start)
    after = _WORD_AFTER.match(prompt, number.end)
    if before is None or after is None:
        return False
    verb, thing = before[1].lower(), after[1].lower()
    counts = verb in ("and", "plus") or lexicon.is_finite_verb(verb) or lexicon.is_verb(verb)
    return counts and (
        thing == "more" or not (thing in FUNCTION_WORDS or lexicon.is_finite_verb(thing))
    )


def only_restates(number: Number, prompt: str) -> bool:
    """In "in May and June ... all two months", the number only counts what is listed."""
    return bool(_RESTATED.match(prompt, number.start))
