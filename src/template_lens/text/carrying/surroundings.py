"""What stands around a number, as a hint to which quantity it is."""

import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import takewhile

from template_lens.text.arithmetic.notation import CURRENCY_SIGNS
from template_lens.text.arithmetic.passage import Passage, opens_sentence
from template_lens.text.carrying.weights import WEIGHTS
from template_lens.text.english.answers import (
    LABELLED,
    MONEY_AFTER,
    NO_HINT,
    PERCENT_AFTER,
    SCALES_AFTER,
    SHIFTS_AFTER,
)
from template_lens.text.thinking import is_mark

_UNIT = re.compile(r"(?:[ -]|\\[, ]|\\text\{)*([^\W\d_]+)(?:[ /-]([^\W\d_]+))?")
_FRACTION_BEFORE = re.compile(r"(?<![\d.])(\d{1,6})(?:/|\}\{)$")
_FRACTION_AFTER = re.compile(r"(?:/|\}\{)(\d{1,6})(?!\.?\d)")
# A percentage without its sign: "20 / 100", "(20 + 5)%". The "@" is the number's place.
_PERCENT_NEAR = re.compile(r"100|@.*%|[.,]01")
# What stands before the number of an equation's tag, "(1)".
_TAGGED = re.compile(r"(?i)(?:quad|equations?|from|into|\(\d\) and|\.\.\.|---|text\{) ?\($")
_SERIES_REACH = 2000
_STEM = 5
_USUAL_RARITY = 0.7
# A word this far from a number says half as much about it as its neighbour does.
_HALF_REACH = 6
_REACH = 30
_CLAUSE_REACH = 6
_SHORTEST_CLAUSE = 3
_BEYOND = 0.6


class Surroundings:
    def __init__(self, passage: Passage, index: int) -> None:
        self._passage, self._index = passage, index
        self._text = text = passage.text(index)
        self._before, self._after = passage.before(index, 4), passage.after(index, 8)
        signs = tuple(CURRENCY_SIGNS)
        self.money = (
            self._before.rstrip().endswith(signs)
            or text.startswith(signs)
            or bool(MONEY_AFTER.match(self._after))
        )
        self.percent = text.endswith("%") or bool(PERCENT_AFTER.match(self._after))

    @property
    def multiplies(self) -> bool | None:
        """True for "3 times as many" and "twice", False for "3 more", and otherwise None."""
        if SCALES_AFTER.match(self._text + self._after):
            return True
        return False if SHIFTS_AFTER.match(self._after) else None

    @cached_property
    def unit(self) -> frozenset[str]:
        """The stems of the words just after it."""
        unit = _UNIT.match(self._after)
        if unit is None or not _stem(unit[1]):
            return frozenset()
        return frozenset(filter(None, map(_stem, unit.groups(""))))

    @cached_property
    def fraction(self) -> tuple[bool, Fraction] | None:
        """Whether it is the numerator of a fraction, and that fraction's value."""
        if not (self._text.isascii() and self._text.isdigit() and int(self._text)):
            return None
        if (below := _FRACTION_AFTER.match(self._after)) and int(below[1]):
            return True, Fraction(int(self._text), int(below[1]))
        if above := _FRACTION_BEFORE.search(self._before):
            return False, Fraction(int(above[1]), int(self._text))
        return None

    @cached_property
    def near(self) -> dict[str, float]:
        """The stems of its sentence, each with how much it may say about this number."""
        passage = self._passage
        near: dict[str, float] = {}
        sentence = passage.sentence(self._index, _REACH)
        for side in (
            range(self._index - 1, sentence.start - 1, -1),
            range(self._index + 1, sentence.stop),
        ):
            distance, share = 0, 1.0
            for at in side:
                text = passage.text(at)
                value = passage.value(at)
                if stem := str(value) if value is not None else text.isalpha() and _stem(text):
                    weight = share * _HALF_REACH / (_HALF_REACH + distance)
                    near[stem] = max(weight, near.get(stem, 0.0))
                distance += text.isalnum()
                # Words beyond a comma or another number are likelier to be about something else.
                if text in (",", ";") or value is not None:
                    share *= _BEYOND
        near.pop(str(passage.value(self._index)), None)
        return near

    @cached_property
    def clause(self) -> tuple[str, ...]:
        """The few words on each side, up to any mark. Empty if they are too few to tell by."""
        passage, index = self._passage, self._index
        sentence = passage.sentence(index, _CLAUSE_REACH)
        sides = range(index - 1, sentence.start - 1, -1), range(index + 1, sentence.stop)
        before, after = ([*takewhile(str.isalnum, map(passage.text, side))] for side in sides)
        return (*before, "", *after) if len(before) + len(after) >= _SHORTEST_CLAUSE else ()

    def likeness(self, origin: "Surroundings", rarity: dict[str, float], respelled: bool) -> float:
        """The log-odds that this number and an earlier one of its value are one quantity."""
        odds = 0.0
        if self.money:
            odds += WEIGHTS.both_money if origin.money else WEIGHTS.only_mention_is_money
        elif origin.money and self.unit:
            odds += WEIGHTS.only_origin_is_money
        if self.percent != origin.percent and not respelled:
            around = f"{self._before}@{self._after}"
            may_be_bare = origin.percent and not self.unit and _PERCENT_NEAR.search(around)
            odds += 0.0 if may_be_bare else WEIGHTS.only_one_is_percent
        if self.fraction and self.fraction == origin.fraction:
            odds += WEIGHTS.same_fraction
        if self.unit and origin.unit:
            odds += WEIGHTS.same_unit if self.unit & origin.unit else WEIGHTS.other_unit
        if self.clause and self.clause == origin.clause and self._passage is not origin._passage:
            odds += WEIGHTS.same_clause
        shared = sum(
            (weight * origin.near[stem]) ** 0.5 * rarity.get(stem, _USUAL_RARITY)
            for stem, weight in self.near.items()
            if stem in origin.near
        )
        return odds + min(WEIGHTS.shared_word * shared, WEIGHTS.most_from_words)


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    word = word.lower()
    return "" if len(word) < 2 or word in NO_HINT else word.removesuffix("s")[:_STEM]


def rarity_in(prompt: Passage) -> dict[str, float]:
    """In any language, a word of many sentences tells their numbers apart less well."""
    stems = {(_stem(prompt.text(at)), sentence) for at, sentence in enumerate(prompt.sentence_of)}
    return {stem: count**-0.5 for stem, count in Counter(stem for stem, _ in stems).items()}


def is_label(words: Sequence[str], index: int) -> bool:
    """Whether a number counts the answer's own steps: "Step 2", or "2." opening a line."""
    text = words[index].strip()
    if not (text.isdecimal() and len(text) <= 2):
        return False
    earlier, before, after = (
        words[at].strip() if 0 <= at < len(words) else ""
        for at in (index - 2, index - 1, index + 1)
    )
    if before.lower() in LABELLED and earlier != "#":
        return True
    if before.istitle() and _is_in_a_series(words, index):
        return True
    if after == ")" and _TAGGED.search("".join(words[max(index - 9, 0) : index])):
        return True
    start = index
    while not opens_sentence(words, start):
        start -= 1
        if words[start].strip() not in "#*(":
            return False
    if index + 2 >= len(words) or "\n" in words[index + 2]:
        return False
    opens_line = start == 0 or "\n" in words[start] or is_mark(words[start - 1])
    return words[index + 1] == ")" or (opens_line and words[index + 1] in (".", ":"))


def _is_in_a_series(words: Sequence[str], index: int) -> bool:
    """Whether "Layer 2:" is one of several that count from 1, as "Subtract 7:" is not."""
    number, heading = int(words[index]), re.escape(words[index - 1].strip())
    near = "".join(words[max(index - _SERIES_REACH, 0) : index + _SERIES_REACH])
    numbers = set(map(int, re.findall(rf"\b{heading} (\d\d?)\**:(?!\d)", near)))
    return numbers >= set(range(1, max(number, 2) + 1))


def sentence_end(words: Sequence[str], index: int) -> int:
    """The first word after the sentence that holds this one."""
    later = range(index + 1, len(words))
    return next((at for at in later if opens_sentence(words, at)), len(words))
