"""An answer's arithmetic as single operations on a list of floats, quick to try values on."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial

from template_lens.text.arithmetic.equations import Relation
from template_lens.text.arithmetic.formula import Operation, Operator, Tree, compute, names
from template_lens.text.arithmetic.notation import CURRENCY_SIGNS
from template_lens.text.arithmetic.numbers import decimal_places
from template_lens.text.carrying.outline import Outline
from template_lens.text.english import instructions
from template_lens.text.slots.conditions import Limit

# Of a longer answer, the steps that lead to its last results are kept, and then its first ones.
_MOST_STEPS = 80
_MOST_RELATIONS = 12
_LARGEST = 1e100
_QUICK = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


@dataclass(slots=True)
class Step:
    """`values[place] = operate(values[left], values[right])`, and what that must be like."""

    place: int
    operate: Callable[[float, float], float]
    left: int
    right: int
    original: float
    slots: int  # a bit for each slot that it depends on
    low: float = -math.inf
    high: float = math.inf
    exact_times: float = 0  # the power of ten that makes the original whole, or 0
    counts: bool = False  # whether it must be whole, and is not just so by chance
    has_remainder: bool = False  # whether it is rounded, and so must not be whole
    rounded_to: float = 0  # the unit to which it is rounded, or 0
    is_result: bool = False  # whether a word of the answer shows it
    is_sure: bool = False  # False where only a formula that rests on a guess has it

    def keep_within(self, low: float, high: float) -> None:
        """A range that the original is outside of is not about this step."""
        if low <= self.original <= high:
            self.low, self.high = max(self.low, low), min(self.high, high)

    def obey(self, question: str) -> None:
        """Keep to what the question says of its final value."""
        for low, high in instructions.asked_ranges(question) + instructions.asked_shares(question):
            self.keep_within(low, high)
        unit = instructions.asked_unit(question, self.original)
        # A result that needed no rounding gets none, so it must need none in a variant.
        if unit and is_whole(self.original / unit) and not self.counts:
            self.exact_times, self.counts = 1 / unit, True


class Steps:
    def __init__(
        self,
        slots: Mapping[str, float],
        totals: Mapping[str, Tree],
        outline: Outline,
        limits: Iterable[Limit],
    ) -> None:
        """The slots have the first places of `originals`, in order.

        `totals` has the other slots, which are not drawn but added up from these.
        """
        # The answer's final value, or else the last result that it states.
        self.final: Step | None = None
        self.originals = list(slots.values())
        self._slots = len(slots)
        self._places: dict[object, int] = {name: place for place, name in enumerate(slots)}
        self._steps: dict[int, Step] = {}
        for name, tree in totals.items():
            self._places[name] = self._place_of(tree, is_sure=True)
        for name, written in outline.values.items():
            self._read_word(outline, int(name[1:]), float(written))
        if outline.final:
            self.final = self._steps.get(self._places.get(f"w{outline.final[0]}", -1), self.final)
        kept = self._leading_to(reversed(self._steps), _MOST_STEPS // 2)
        kept |= self._leading_to(self._steps, _MOST_STEPS - len(kept))
        limited = [self._limit(limit) for limit in limits]
        limited += [self._relation(own) for own in outline.relations[-_MOST_RELATIONS:]]
        kept |= self._leading_to([self.final.place] if self.final else [], _MOST_STEPS)
        kept |= self._leading_to(limited, 2 * _MOST_STEPS)
        self.all = [self._steps[place] for place in sorted(kept)]
        self.constants = {
            value for place, value in enumerate(self.originals) if not self._slots_under(place)
        }

    def _read_word(self, outline: Outline, index: int, written: float) -> None:
        tree, place = outline.candidates[index][0].tree, None
        if tree is not None and all(name in self._places for name in names(tree)):
            place = self._place_of(tree, is_sure=not outline.readings[index].is_unsure)
        if place is None or not abs(self.originals[place]) < _LARGEST:
            place = self._constant(written)
        self._places[f"w{index}"] = place
        if (step := self._steps.get(place)) and math.isclose(step.original, written, rel_tol=0.01):
            step.is_result, self.final = True, step
            if not math.isclose(step.original, written):
                step.rounded_to = 0.1 ** decimal_places(outline.words[index], outline.notation)
            # A price that comes from dollars and cents may have cents.
            if index and outline.words[index - 1].endswith(tuple(CURRENCY_SIGNS)):
                step.counts &= all(is_whole(self.originals[at]) for at in (step.left, step.right))

    def _limit(self, limit: Limit) -> int:
        """The place that must be computed for this limit alone, or -1."""
        place = self._place_of(limit.tree, is_sure=True, is_meant=False)
        if step := self._steps.get(place):
            step.keep_within(limit.low, limit.high)
        return -1 if isinstance(limit.tree, str) else place

    def _relation(self, relation: Relation) -> int:
        """A comparison keeps its sign. An equality may hold for no other numbers, so it is soft."""
        difference: Tree = ("-", relation.left, relation.right)
        if not all(name in self._places for name in names(difference)):
            return -1
        known = len(self.originals)
        place = self._place_of(difference, is_sure=False, is_meant=False)
        if (step := self._steps.get(place)) and place >= known:
            if abs(step.original) < 1e-9:
                step.high = 1e-9
            elif relation.sign in "<>≤≥":
                step.is_sure = True
            else:
                step.low, step.high = -math.inf, math.inf
        return place

    def _place_of(self, tree: Tree, is_sure: bool, is_meant: bool = True) -> int:
        if isinstance(tree, str):
            return self._places[tree]
        if not isinstance(tree, tuple):
            return self._constant(float(tree))
        parts = [self._place_of(part, is_sure, is_meant) for part in tree[1:]]
        key = (tree[0], *(sorted(parts) if tree[0] in ("+", "*") else parts))
        if key not in self._places:
            self._places[key] = self._add(tree[0], parts, is_meant)
        if step := self._steps.get(self._places[key]):
            step.is_sure |= is_sure
        return self._places[key]

    def _add(self, operation: Operator, parts: list[int], is_meant: bool) -> int:
        if not 1 <= len(parts) <= 2:
            return self._constant(math.nan)
        operate = _QUICK.get(operation) or partial(_slowly, (operation, *"ab"[: len(parts)]))
        left, right = self.originals[parts[0]], self.originals[parts[-1]]
        value = operate(left, right) if right or operation != "/" else math.nan
        slots = self._slots_under(parts[0]) | self._slots_under(parts[-1])
        if not abs(value) < _LARGEST or not slots:
            return self._constant(value)
        step = Step(len(self.originals), operate, parts[0], parts[-1], value, slots)
        step.low, step.high = _range_like(operation, value)
        if is_meant:
            step.exact_times = next((n for n in (1, 100, 10**4) if is_whole(value * n)), 0)
            # A sum of fractions is whole only by chance.
            of_wholes = operation == "/" or is_whole(left) or is_whole(right)
            step.counts = step.exact_times == 1 and of_wholes
            step.has_remainder = operation == "/" and not step.exact_times
        if operation in ("floor", "ceil") and (rounded := self._steps.get(parts[0])):
            rounded.has_remainder = not is_whole(rounded.original)
            rounded.exact_times *= not rounded.has_remainder or rounded.is_result
        if operation == "round" and (rounded := self._steps.get(parts[0])):
            rounded.rounded_to = 0.1**right
        self.originals.append(value)
        self._steps[step.place] = step
        return step.place

    def _constant(self, value: float) -> int:
        if value not in self._places:
            self._places[value] = len(self.originals)
            self.originals.append(value)
        return self._places[value]

    def _slots_under(self, place: int) -> int:
        if place < self._slots:
            return 1 << place
        return self._steps[place].slots if place in self._steps else 0

    def _leading_to(self, places: Iterable[int], enough: int) -> set[int]:
        found: set[int] = set()
        for place in places:
            waiting = [place] if len(found) < enough else []
            while waiting:
                if (step := self._steps.get(waiting.pop())) and step.place not in found:
                    found.add(step.place)
                    waiting += (step.left, step.right)
        return found


def _range_like(operation: str, value: float) -> tuple[float, float]:
    """A result keeps its sign, and a share stays a share."""
    if abs(value) < 1e-12:
        return -1e-9, 1e-9 if operation == "mod" else _LARGEST
    if value < 0:
        return -_LARGEST, -1e-12
    return 1e-12, 1 - 1e-9 if operation == "/" and value < 1 else _LARGEST


@lru_cache(maxsize=4096)
def _slowly(tree: Operation, a: float, b: float) -> float:
    value = compute(tree, {"a": a, "b": b})
    return math.nan if value is None or not abs(value) < _LARGEST else float(value)


def is_whole(value: float) -> bool:
    return not 1e-7 < value % 1 < 1 - 1e-7
