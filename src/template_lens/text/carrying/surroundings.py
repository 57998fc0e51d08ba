"""What stands around a number, as a hint to which quantity it is."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple, Self

from template_lens.text.carrying.weights import WEIGHTS
from template_lens.text.english.answers import LABELLED
from template_lens.text.english.word_lists import FUNCTION_WORDS

_REACH = 40
_LETTERS = re.compile(r"[^\W\d_]+")
_UNIT = re.compile(r"[ -]?([^\W\d_]+)(?: ([^\W\d_]+))?")
_FRACTION_BEFORE = re.compile(r"(?<![\d.])(\d{1,6})(?: ?/ ?|\}\{)$")
_FRACTION_AFTER = re.compile(r"(?: ?/ ?|\}\{)(\d{1,6})(?!\.?\d)")


class Surroundings(NamedTuple):
    money: bool
    percent: bool
    unit: frozenset[str]  # the stems of the words just after it
    verb: str | None  # the stem of the word just before it
    fraction: tuple[str, Fraction] | None  # which part of which fraction it is

    @classmethod
    def of_span(cls, text: str, start: int, end: int) -> Self:
        return cls._of(
            text[max(start - _REACH, 0) : start], text[start:end], text[end : end + _REACH]
        )

    @classmethod
    def of_word(cls, words: Sequence[str], index: int) -> Self:
        before = "".join(words[max(index - 6, 0) : index + 1]).removesuffix(words[index].strip())
        return cls._of(before, words[index].strip(), "".join(words[index + 1 : index + 7]))

    @classmethod
    def _of(cls, before: str, text: str, after: str) -> Self:
        unit = _UNIT.match(after)
        stems = frozenset(filter(None, map(_stem, unit.groups()))) if unit else frozenset()
        lead = before.rstrip(" $€£")
        last = _LETTERS.findall(lead)[-1:] if lead[-1:].isalpha() else []
        return cls(
            money=(before.rstrip()[-1:] in tuple("$€£")) or text[0] in "$€£" or "doll" in stems,
            percent=(after.lstrip(" \\")[:1] == "%") or text[-1] == "%" or "perc" in stems,
            unit=stems,
            verb=_stem(last[0]) if last else None,
            fraction=_fraction(before, text, after),
        )

    def likeness(self, other: Self) -> float:
        """The log-odds that two numbers with one value are the same quantity."""
        odds = 0.0
        if self.money:
            odds += WEIGHTS.both_money if other.money else WEIGHTS.only_mention_is_money
        elif other.money:
            odds += WEIGHTS.only_origin_is_money
        if self.percent:
            odds += WEIGHTS.both_percent if other.percent else WEIGHTS.only_mention_is_percent
        if self.unit and other.unit:
            odds += WEIGHTS.same_unit if self.unit & other.unit else WEIGHTS.other_unit
        return odds + WEIGHTS.same_verb * (self.verb is not None and self.verb == other.verb)


def _stem(word: str | None) -> str | None:
    if word is None or len(word) < 2 or word.lower() in FUNCTION_WORDS or word == "times":
        return None
    return word.lower().removesuffix("s")[:4]


def _fraction(before: str, text: str, after: str) -> tuple[str, Fraction] | None:
    if not (text.isascii() and text.isdigit() and int(text)):
        return None
    if (below := _FRACTION_AFTER.match(after)) and int(below[1]):
        return "numerator", Fraction(int(text), int(below[1]))
    if above := _FRACTION_BEFORE.search(before):
        return "denominator", Fraction(int(above[1]), int(text))
    return None


def is_label(words: Sequence[str], index: int) -> bool:
    """Whether a number counts the answer's own steps: "Step 2", or "2." opening a line."""
    text = words[index].strip()
    if not (text.isdigit() and len(text) <= 2):
        return False
    before = words[index - 1].strip().lower() if index else ""
    after = words[index + 1] if index + 1 < len(words) else ""
    if before in LABELLED:
        return True
    opens_line = "\n" in words[index] or index == 0
    in_brackets = before == "(" and (
        "\n" in words[index - 1] or index == 1 or _ends(words, index - 2)
    )
    continues = index + 2 < len(words) and "\n" not in words[index + 2]
    opens_sentence = index > 0 and _ends(words, index - 1) and after == ")"
    return continues and after in (".", ")", ":") and (opens_line or in_brackets or opens_sentence)


def _ends(words: Sequence[str], index: int) -> bool:
    return words[index] in (".", "!", "?")


def sentence_end(words: Sequence[str], index: int) -> int:
    """The first word after the sentence that holds this one."""
    for later in range(index + 1, len(words)):
        if "\n" in words[later] or _ends(words, later - 1):
            return later
    return len(words)
