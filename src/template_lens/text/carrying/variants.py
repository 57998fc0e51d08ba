"""The finished variants, read back: the value of each slot and number word, as its text has it."""

import re
from collections.abc import Sequence
from fractions import Fraction

from template_lens.text.arithmetic.equations import Relation
from template_lens.text.arithmetic.formula import ONE, Tree, compute, is_close, names
from template_lens.text.arithmetic.notation import CURRENCY_SIGNS
from template_lens.text.arithmetic.numbers import matches, number_in
from template_lens.text.arithmetic.passage import word_name
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.outline import Outline
from template_lens.text.carrying.quantities import Key
from template_lens.text.english.answers import CLOCK_AFTER
from template_lens.text.english.tasks import COUNTS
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
        self._counts_things = not outline.arithmetic.has_formula or COUNTS.search(outline.prompt)
        self._known: list[dict[Key, Fraction | None]] = [{} for _ in values]

    def _read(self, texts: Sequence[str]) -> Column:
        return tuple(number_in(text, self.outline.notation) for text in texts)

    def is_worked(self, index: int) -> bool:
        """Whether a number is more than a constant or a slot's copy."""
        reading = self.outline.readings[index]
        is_given = self.outline.quantities.is_given(reading.key)
        return not is_given or reading.basis in ("unknown", "guessed")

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
        """A number's origins, the likeliest first. Empty if all readings agree on its fills."""
        reading = self.outline.readings[index]
        differing = [own for own in reading.rivals if not self._spells(index, self._exact(own.key))]
        best = reading.candidate.tree or self.outline.values[word_name(index)]
        trees = [best, *(rival.tree for rival in differing if rival.tree is not None)]
        return tuple(dict.fromkeys(trees)) if differing else ()

    def _exact(self, key: Key) -> Column:
        """A quantity's value in each variant, with no step rounded for its writing."""
        value = self.outline.quantities.value
        return tuple(value(key, *own) for own in zip(self.named, self._known, strict=True))

    def first_spoilt_by_rounding(self, index: int) -> int | None:
        """The first variant in which rounded steps change a value that they had left exact."""
        exact = self._exact(self.outline.readings[index].key)
        is_exact = [*map(is_close, exact, self.words[index])]
        return is_exact.index(False) if is_exact[0] and not all(is_exact) else None

    def has_value(self, index: int, tree: Tree, may_be_negative: bool) -> bool:
        """Whether a word has a tree's value in each variant, as exactly as in the original."""
        column, written = [compute(tree, own) for own in self.named], self.words[index]
        if not self._spells(index, column) or (min(column) < 0 and not may_be_negative):
            return False
        return all(map(is_close, column, written)) or not is_close(column[0], written[0])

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
        written = self.words[index]
        if allowed := _calendar_range(self.outline.words, index):
            fits = [own in (written[0], *allowed) for own in written]
        elif isinstance(tree, str) or (original := compute(tree, self.named[0])) is None:
            return None
        else:
            is_exact = is_close(original, written[0])
            fits = [
                (value := compute(tree, own)) is not None
                and (value < 0) == (original < 0)
                and (not is_exact or is_close(value, fill))
                for own, fill in zip(self.named, written, strict=True)
            ]
        return None if all(fits) else fits.index(False)

    def first_fractional(self, index: int) -> int | None:
        """The first variant in which a count of things is not whole. A price need not be."""
        tree, written = self.outline.candidates[index][0].tree, self.words[index]
        is_money = self.outline.words[index - 1].endswith(tuple(CURRENCY_SIGNS))
        if not isinstance(tree, tuple) or is_money or not self._counts_things:
            return None
        # Whether the result is whole, in each variant whose operands are.
        is_whole = {
            variant: (value or ONE).denominator == 1
            for variant, (own, value) in enumerate(zip(self.named, written, strict=True))
            if all(own.get(name, ONE).denominator == 1 for name in names(tree))
        }
        return next((at for at, own in is_whole.items() if is_whole.get(0) and not own), None)


def _calendar_range(words: Sequence[str], index: int) -> range | None:
    """What the 45 of "9:45" or the 13 of "March 13" may become, and not run over."""
    if _TIME.fullmatch("".join(words[max(index - 2, 0) : index + 1])):
        return range(10, 60)
    if CLOCK_AFTER.match("".join(words[index + 1 : index + 5])) and words[index].strip().isdigit():
        return range(1, 12)
    near = (words[at].strip() for at in (index - 1, index + 1) if 0 <= at < len(words))
    is_day = any(word.istitle() and word.lower() in MONTHS for word in near)
    return range(1, 29) if is_day and len(words[index].strip()) <= 2 else None
