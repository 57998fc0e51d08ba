"""Which words' fills may not be what a right answer would say.

1. Find each word's own cause for doubt: in its origin, in its equation, or in the task.
2. Pass each doubt on to the words that are computed or copied from it.
3. Lift a doubt where another derivation, itself free of doubt, gives the same fills.
"""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from template_lens.text.arithmetic.formula import compute, is_part, names
from template_lens.text.arithmetic.numbers import matches, number_in
from template_lens.text.arithmetic.passage import word_index, word_name
from template_lens.text.carrying import reasons
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.quantities import Key
from template_lens.text.carrying.tasks import task_doubts

if TYPE_CHECKING:
    from template_lens.text.carrying.setup import Setup

Values = tuple[Fraction | None, ...]  # of one word, in each variant

# These say only that a value was not understood, which another derivation of it makes good.
_CURABLE = (reasons.GUESSED, reasons.UNKNOWN, reasons.UNREAD)


def with_doubts(setup: "Setup", decisions: Sequence[Decision]) -> list[Decision]:
    """The decisions for the outline's words, each with its doubt. The fills stay as they are."""
    numbers = _Numbers(setup, decisions)
    causes = (
        task_doubts(setup, decisions) | dict(_word_causes(decisions, numbers)) | numbers.causes()
    )
    vouched: set[Values] = set()
    while True:
        doubts = _passed_on(decisions, causes, numbers, vouched)
        clean = {numbers.values[at] for at in numbers.derived if not doubts[at]}
        if clean <= vouched or not any(doubts):
            return [own._replace(doubt=doubt) for own, doubt in zip(decisions, doubts, strict=True)]
        vouched |= clean


def _word_causes(decisions: Sequence[Decision], numbers: "_Numbers") -> Iterator[tuple[int, str]]:
    for index, decision in enumerate(decisions):
        if decision.origin is not None and decision.tree is None:
            yield index, reasons.BY_MODEL
        elif decision.ambiguous and index not in numbers.values:
            yield index, reasons.TWO_ORIGINS


def _passed_on(
    decisions: Sequence[Decision], causes: dict[int, str], numbers: "_Numbers", vouched: set[Values]
) -> list[str | None]:
    doubts: list[str | None] = []
    for index in range(len(decisions)):
        own = causes.get(index)
        sources = [at for at in numbers.sources(index) if doubts[at]]
        if index in numbers.values:
            if numbers.values[index] in vouched and (own is None or own in _CURABLE):
                own, sources = None, []
            # Where every rival of a source gives this word the same fills, it has no rival.
            sources = [
                at
                for at in sources
                if not numbers.is_followed(at, doubts[at])
                or any(
                    doubts[part] and doubts[part] != reasons.TWO_ORIGINS
                    for part in numbers.sources(at)
                )
            ]
        inherited = doubts[sources[0]] if sources else None
        doubts.append(inherited if own in (None, reasons.TWO_ORIGINS) and inherited else own)
    return doubts


class _Numbers:
    """The answer's numbers in each variant, beside what the outline makes of them."""

    def __init__(self, setup: "Setup", decisions: Sequence[Decision]) -> None:
        self._outline = outline = setup.outline
        self._decisions = decisions
        self.values: dict[int, Values] = {
            index: tuple(number_in(fill, outline.notation) for fill in decisions[index].fills)
            for index in outline.readings
        }
        self._words: list[dict[str, Any]] = [
            {
                word_name(at): own[variant]
                for at, own in self.values.items()
                if own[variant] is not None
            }
            for variant in range(len(setup.values))
        ]
        self._slots = [
            {f"s{at}": number_in(text, outline.notation) for at, text in enumerate(values)}
            for values in setup.values
        ]
        self._known: list[dict[Key, Fraction | None]] = [{} for _ in setup.values]
        varied = [
            slot
            for slot, own in zip(setup.slots, zip(*setup.values, strict=True), strict=True)
            if len(set(own)) > 1
        ]
        self._varies = any(slot.kind in ("number", "word") for slot in varied)
        self.derived = [
            index
            for index, reading in outline.readings.items()
            if reading.basis == "written"
            and len(set(self.values[index])) > 1
            and not is_part(decisions[index].tree)
        ]
        self._overruled = {index for index in self.values if self._is_overruled(index)}

    def sources(self, index: int) -> list[int]:
        # A result that happens not to change still rests on its operands.
        tree = self._decisions[index].tree
        if tree is None and index in self.values and index not in self._overruled:
            tree = self._outline.candidates[index][0].tree
        return [] if tree is None else [word_index(name) for name in names(tree) if name[0] == "w"]

    def is_followed(self, index: int, doubt: str | None) -> bool:
        """Whether a word's only doubt is between readings whose later words are all known."""
        if doubt != reasons.TWO_ORIGINS or index not in self.values or self._overruled:
            return False
        rivals = self._outline.readings[index].rivals
        return bool(rivals) and all(rival.is_followed for rival in rivals)

    def causes(self) -> dict[int, str]:
        found = {index: cause for index in self.values if (cause := self._cause(index))}
        for relation in self._outline.relations:
            if not all(relation.holds(words) for words in self._words[1:]):
                blamed = [
                    at for at in relation.words if not isinstance(self._decisions[at].tree, str)
                ]
                found |= {
                    at: found.get(at, reasons.FALSE_IN_VARIANT) for at in blamed or relation.words
                }
        found = dict.fromkeys(self._confused_finals(), reasons.TWO_ORIGINS) | found
        for equation in self._outline.equations:
            if not equation.true and self._varies:
                found[equation.result] = reasons.FALSE_IN_ORIGINAL
        return found

    def _confused_finals(self) -> list[int]:
        """The final value, if it leaves out a slot whose value another of its quantities has."""
        readings, quantities = self._outline.readings, self._outline.quantities
        finals = [index for index, reading in readings.items() if reading.is_final]
        if not finals or not (used := quantities.slots_of(readings[finals[-1]].key)):
            return []
        known: dict[Key, Fraction | None] = {}
        quantities.value(readings[finals[-1]].key, self._slots[0], known)
        for name, value in self._slots[0].items():
            is_varied = any(slots[name] != value for slots in self._slots)
            twins = (
                key
                for key, own in known.items()
                if own == value and key != readings[finals[-1]].key
            )
            if is_varied and name not in used and any(self._is_other(key, name) for key in twins):
                return [at for at in finals if readings[at].key == readings[finals[-1]].key]
        return []

    def _is_other(self, key: Key, slot: str) -> bool:
        value = self._outline.quantities.value
        return any(
            value(key, slots, known) != slots[slot]
            for slots, known in zip(self._slots, self._known, strict=True)
        )

    def _cause(self, index: int) -> str | None:
        reading, decision = self._outline.readings[index], self._decisions[index]
        if decision.origin is not None and decision.tree is None:
            return reasons.BY_MODEL
        if decision.tree is not None and compute(decision.tree, self._all(0)) is None:
            return reasons.TWO_ORIGINS if decision.ambiguous else None  # a count of letters
        if not self._varies:
            return None
        if index in self._overruled or any(
            self._differs(index, rival.key) for rival in reading.rivals
        ):
            return reasons.TWO_ORIGINS
        if index in self._outline.unread:
            return reasons.UNREAD
        if reading.basis == "unknown":
            return reasons.UNKNOWN
        if reading.basis == "guessed":
            return reasons.GUESSED
        return None if self._stays_true(index) else reasons.FALSE_IN_VARIANT

    def _all(self, variant: int) -> ChainMap[str, Fraction | None]:
        return ChainMap(self._slots[variant], self._words[variant])

    def _is_overruled(self, index: int) -> bool:
        """Whether a model chose other fills than the likeliest candidate gives."""
        tree, decision = self._outline.candidates[index][0].tree, self._decisions[index]
        if decision.tree == tree:
            return False
        if tree is None:
            return decision.origin is not None
        values = (compute(tree, self._all(variant)) for variant in range(1, len(self._slots)))
        return any(
            value is not None and not self._reads(index, variant, value)
            for variant, value in enumerate(values, 1)
        )

    def _differs(self, index: int, key: Key) -> bool:
        quantities = self._outline.quantities
        return any(
            not self._reads(
                index, variant, quantities.value(key, self._slots[variant], self._known[variant])
            )
            for variant in range(1, len(self._slots))
        )

    def _reads(self, index: int, variant: int, value: Fraction | None) -> bool:
        fill, written = self._decisions[index].fills[variant], self.values[index][variant]
        return written is not None and matches(value, fill, written, self._outline.notation)

    def _stays_true(self, index: int) -> bool:
        """Whether each fill has its formula's value, as exactly as the original and of its sign."""
        decision = self._decisions[index]
        tree = decision.tree or self._outline.candidates[index][0].tree
        if tree is None or (isinstance(tree, str) and tree[0] == "s"):
            return True
        original, *others = (compute(tree, self._all(at)) for at in range(len(self._slots)))
        is_exact = original == self.values[index][0]
        return original is None or all(
            value is not None
            and (value < 0) == (original < 0)
            and (value == self.values[index][variant] or not is_exact)
            for variant, value in enumerate(others, 1)
        )
