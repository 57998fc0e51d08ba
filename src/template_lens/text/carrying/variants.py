"""The finished variants, read back: the value of each slot and number word, as its text has it."""

import re
from collections.abc import Sequence
from fractions import Fraction

from template_lens.text.arithmetic.equations import Relation
from template_lens.text.arithmetic.formula import Tree, compute, exact, is_close, names
from template_lens.text.arithmetic.notation import CURRENCY_SIGNS
from template_lens.text.arithmetic.numbers import matches, number_in
from template_lens.text.arithmetic.passage import word_name
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.outline import Outline
from template_lens.text.carrying.quantities import Key
from template_lens.text.english.answers import CLOCK_AFTER
from template_lens.text.english.word_lists import MONTHS

Column = tuple[Fraction | None, ...]  # a value in each variant
# Each variant's value of each slot. The first variant is the original.
Values = Sequence[Sequence[str]]

_TIME = re.compile(r"\s*[012]?\d:[0-5]\d")
_LONGEST_STATEMENT = 200


class Variants:
    def __init__(self, outline: Outline, values: Values, decisions: Sequence[Decision]) -> None:
        self.outline, self.decisions = outline, decisions
        texts = {f"s{at}": own for at, own in enumerate(zip(*values, strict=True))}
        self.varied = {name for name, own in texts.items() if len(set(own)) > 1}
        self.varied_slots = [own for at, own in enumerate(outline.slots) if f"s{at}" in self.varied]
        # No arithmetic can go wrong while only names and nouns change.
        self.has_numbers = any(slot.kind in ("number", "word") for slot in self.varied_slots)
        self.words = {at: self._read(decisions[at].fills) for at in outline.readings}
        self.slots = {name: self._read(own) for name, own in texts.items()}
        columns = self.slots | {word_name(at): column for at, column in self.words.items()}
        # For each variant, by the names that formulas use.
        self.named = [
            {name: value for name, own in columns.items() if (value := own[variant]) is not None}
            for variant in range(len(values))
        ]
        self._known: list[dict[Key, Fraction | None]] = [{} for _ in values]

    def _read(self, texts: Sequence[str]) -> Column:
        return tuple(number_in(text, self.outline.notation) for text in texts)

    def is_worked(self, index: int) -> bool:
        """Whether a number is more than a constant or a slot's copy."""
        reading = self.outline.readings[index]
        return not self.outline.quantities.is_given(reading.key) or reading.basis in (
            "unknown",
            "guessed",
        )

    def statement(self, index: int, variant: int = 0) -> str:
        """The maths around a number, as a variant has it."""
        words = self.outline.arithmetic.statements.get(index, range(index, index + 1))
        text = " ".join("".join(self.decisions[at].fills[variant] for at in words).split())
        return text if len(text) <= _LONGEST_STATEMENT else text[: _LONGEST_STATEMENT - 1] + "…"

    def first_to_fail(self, relation: Relation) -> int | None:
        return next(
            (at for at, own in enumerate(self.named) if at and not relation.holds(own)), None
        )

    def rivals(self, index: int) -> tuple[Tree, ...]:
        """Empty if all readings agree on a number's fills. Else its origins, the likeliest first."""
        reading, value = self.outline.readings[index], self.outline.quantities.value
        differing = [
            rival
            for rival in reading.rivals
            if not self._spells(
                index, [value(rival.key, *own) for own in zip(self.named, self._known, strict=True)]
            )
        ]
        own = self.outline.values[word_name(index)]
        trees = [
            reading.candidates[0].tree or own,
            *(one.tree or own for one in differing if one.is_local),
        ]
        return tuple(dict.fromkeys(trees)) if differing else ()

    def as_asked(self) -> set[int]:
        """The numerals of the final value, if they are what the question's own maths gives."""
        asked = self.outline.arithmetic.asked
        for index, tree in asked.items():
            column = [compute(tree, own) for own in self.named]
            is_signed = self.outline.words[index - 1].strip() in ("-", "−") or len(asked) > 1
            if not self._spells(index, column) or (is_signed and min(column) < 0):
                return set()
            if is_close(column[0], self.words[index][0]) and not all(
                map(is_close, column, self.words[index])
            ):
                return set()
        tests = (own for own in self.outline.arithmetic.tests if own.words == tuple(asked))
        are_asked = (
            own
            for own in tests
            if all(
                name[0] == "s" or int(name[1:]) in asked
                for name in names(("-", own.left, own.right))
            )
        )
        return set(asked) if all(self.first_to_fail(own) is None for own in are_asked) else set()

    def _spells(self, index: int, column: Sequence[Fraction | None]) -> bool:
        """Whether a word's fills are these values, exactly or to their decimal places."""
        fills = zip(self.decisions[index].fills, self.words[index], column, strict=True)
        return all(
            written is not None
            and (matches(value, fill, written, self.outline.notation) or is_close(value, written))
            for fill, written, value in [*fills][1:]
        )

    def first_unlike(self, index: int) -> int | None:
        """The first variant in which a result is not of the original's kind."""
        tree = self.outline.candidates[index][0].tree
        if tree is None or (isinstance(tree, str) and tree[0] == "s"):
            return None
        written, allowed = self.words[index], _calendar_range(self.outline.words, index)
        if allowed:
            return next(
                (at for at, own in enumerate(written) if own not in (written[0], *allowed)), None
            )
        if isinstance(tree, str) or (original := compute(tree, self.named[0])) is None:
            return None
        is_exact = is_close(original, written[0])
        for variant, own in enumerate(self.named):
            value = compute(tree, own)
            if value is None or (value < 0) != (original < 0):
                return variant
            if is_exact and not is_close(value, written[variant]):
                return variant
            if self._counts(index, tree, self.named[0]) and self._counts(
                index, tree, own, is_whole=False
            ):
                return variant
        return None

    def _counts(
        self, index: int, tree: Tree, values: dict[str, Fraction], is_whole: bool = True
    ) -> bool:
        """Whether a result of whole numbers is whole, or is not. A price need not stay whole."""
        if self.outline.words[index - 1].endswith(tuple(CURRENCY_SIGNS)) or not self._has_unit(
            index
        ):
            return False
        are_whole = all(values[name].denominator == 1 for name in names(tree))
        return are_whole and (exact(compute(tree, values)).denominator == 1) == is_whole

    def _has_unit(self, index: int) -> bool:
        return True


def _calendar_range(words: Sequence[str], index: int) -> range | None:
    """What the 45 of "9:45" or the 13 of "March 13" may become, and not run over."""
    if _TIME.fullmatch("".join(words[max(index - 2, 0) : index + 1])):
        return range(10, 60)
    if CLOCK_AFTER.match("".join(words[index + 1 : index + 5])) and words[index].strip().isdigit():
        return range(1, 12)
    near = (words[at].strip() for at in (index - 1, index + 1) if 0 <= at < len(words))
    is_day = any(word.istitle() and word.lower() in MONTHS for word in near)
    return range(1, 29) if is_day and len(words[index].strip()) <= 2 else None
