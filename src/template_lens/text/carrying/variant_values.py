"""The value of each number word, slot and quantity, in each variant."""

from collections.abc import Sequence
from fractions import Fraction

from template_lens.text.arithmetic.formula import Tree, compute
from template_lens.text.arithmetic.numbers import matches, number_in
from template_lens.text.arithmetic.passage import word_name
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.outline import Outline
from template_lens.text.carrying.quantities import Key

Column = tuple[Fraction | None, ...]  # a value in each variant


class VariantValues:
    def __init__(
        self, outline: Outline, slots: Sequence[Sequence[str]], decisions: Sequence[Decision]
    ) -> None:
        self._outline, self._decisions = outline, decisions
        self.words = {at: self._read(decisions[at].fills) for at in outline.readings}
        self.slots = {f"s{at}": self._read(own) for at, own in enumerate(zip(*slots, strict=True))}
        columns = self.slots | {word_name(at): column for at, column in self.words.items()}
        # For each variant, by the names that formulas use.
        self.named = [
            {name: value for name, own in columns.items() if (value := own[variant]) is not None}
            for variant in range(len(slots))
        ]
        self._known: list[dict[Key, Fraction | None]] = [{} for _ in slots]

    def _read(self, texts: Sequence[str]) -> Column:
        return tuple(number_in(text, self._outline.notation) for text in texts)

    def of_tree(self, tree: Tree) -> Column:
        return tuple(compute(tree, values) for values in self.named)

    def of_quantity(self, key: Key) -> Column:
        value = self._outline.quantities.value
        return tuple(value(key, *own) for own in zip(self.named, self._known, strict=True))

    def spells(self, index: int, column: Column) -> bool:
        """Whether a word's fills are these values, exactly or to their decimal places."""
        fills = zip(self._decisions[index].fills, self.words[index], column, strict=True)
        return all(
            written is not None and matches(value, fill, written, self._outline.notation)
            for fill, written, value in [*fills][1:]
        )
