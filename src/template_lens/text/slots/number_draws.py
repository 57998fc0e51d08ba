"""Drawing numbers for the variants, so that the answer's arithmetic stays sensible.

Each variant is a small search, of bounded cost. It starts from the values that suit each slot best,
and changes one slot at a time while that lowers a penalty for what a reader would find wrong. If a
fault is left, it starts again: from draws that are known to be sound, and then at random.
"""

import math
import random
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from template_lens.text.slots.number_pools import Option
from template_lens.text.slots.steps import Step, Steps, is_whole

_FRESH_STARTS = 12
_SWEEPS = 3
# The values of a slot that are tried if no fault is blamed on it.
_POLISH_TRIES = 8
# The slots and steps that one descent may evaluate. Once a variant has used as many, it gets
# no more random starts.
_MOST_WORK = 5000
# Openings are compared within about as many variants as one matching test reads.
_RECENT = 7
_FAR = 3
# Under a half, since about one problem in seven has numbers too small to go down.
_LARGER_SHARE = 0.45
_DIGITS = frozenset(range(-9, 10))
_EVERY_SLOT = -1

# A slot's options with their own penalties, cheapest first.
Ranking = list[tuple[float, Option]]
# One entry of each slot's ranking.
Draw = list[tuple[float, Option]]


@dataclass(frozen=True)
class DrawWeights:
    """What the search pays for each thing that is amiss."""

    # Faults. The search starts again to be rid of one. The first three outweigh any number of
    # slots that keep their values, so a variant is rather unchanged than unsound.
    impossible: float = 100_000.0  # a result has no value, another sign, or is past its limit
    inexact: float = 50_000.0  # a root is no longer exact, or a decimal no longer ends
    not_whole: float = 40_000.0
    shared_value: float = 300.0  # two slots have one value
    unchanged_slot: float = 60.0
    repeated_draw: float = 30.0  # an earlier variant has these very numbers
    wrong_side: float = 14.0  # the solution is larger where a smaller one is due, or the reverse
    other_length: float = 12.0  # a number has more or fewer digits than the original
    unchanged_result: float = 10.0
    result_of_one: float = 10.0  # "1 apples"
    # Blemishes.
    more_places: float = 2.0  # a result that was whole by chance has decimals
    chance_equality: float = 1.5  # with another result, a constant or a slot's original
    same_opening: float = 0.5  # for each recent variant whose number opens with this digit
    repeated_value: float = 0.6  # times the cube of how often a recent variant had it
    less_round: float = 0.6  # for each zero that is lost
    far_off: float = 0.7  # past three times the original, or a third; a slot pays by the doubling
    reordered: float = 0.15  # two slots change places in order of size
    # What a fault counts for in a step that was only guessed.
    guessed_share: float = 0.00015
    # A slot's own penalty is a fault from this on.
    least_fault: float = 8.0
    # Whether the limits that the wording sets apply.
    keeps_limits: bool = True


DRAW_WEIGHTS = DrawWeights()
# One slot alone often has few values that suit the others. A test needs distinct ones, and its
# variants are only read, never saved.
ALONE_WEIGHTS = DrawWeights(
    impossible=1000.0,
    inexact=40.0,
    not_whole=20.0,
    repeated_draw=900.0,
    wrong_side=0.0,
    guessed_share=0.015,
    keeps_limits=False,
)


class Flaws(NamedTuple):
    penalty: float
    faults: float  # the part of the penalty that is more than a blemish
    blamed: int  # a bit for each slot whose change could mend a fault


class NumberSearch:
    def __init__(self, steps: Steps, slots: int, weights: DrawWeights, rng: random.Random) -> None:
        self._steps, self._weights, self._rng = steps, weights, rng
        self._originals = steps.originals[:slots]
        self._values = list(steps.originals)
        self._results = [step for step in steps.all if step.is_result]
        by_size = sorted(range(slots), key=self._originals.__getitem__)
        self._neighbours = list(pairwise(by_size))
        self._taken = steps.constants | set(self._originals)
        self._draws = {tuple(self._originals)}
        self._sound = [self._originals]
        self._recent: deque[list[float]] = deque([list(steps.originals)], maxlen=_RECENT)
        self._used = [set[float]() for _ in range(slots)]
        self._openings: dict[int, Counter[str]] = {}
        self._fixed_costs: dict[tuple[int, float], tuple[float, str]] = {}
        self._work = 0
        # How many larger solutions are still due, and the way that the next should go.
        self._larger_due, self._side = rng.random(), 0
        # What the last full searches reached. A fault that they all kept cannot be avoided.
        self._reached = deque([0.0], maxlen=2)

    def draw(self, pools: Sequence[Sequence[Option]]) -> list[Option]:
        """One variant's value of each slot. A pool may hold the original, as a last resort."""
        self._openings = {
            place: Counter(_opening(values[place]) for values in self._recent)
            for place in (*range(len(pools)), *(step.place for step in self._results))
        }
        rankings = [self._ranked(slot, pool) for slot, pool in enumerate(pools)]
        self._work = 0
        self._larger_due += _LARGER_SHARE
        self._side = 1 if self._larger_due >= 1 else -1
        fewest, best = Flaws(math.inf, math.inf, 0), []
        for start in self._starts(rankings):
            flaws, draw = self._descend(start, rankings)
            if flaws < fewest:
                fewest, best = flaws, draw
            if fewest.faults < min(self._reached) + self._weights.least_fault / 2:
                break
        else:
            self._reached.append(min(fewest.faults, self._weights.shared_value / 2))
        self._remember(best, is_sound=fewest.faults < self._weights.shared_value)
        return [option for _, option in best]

    def _ranked(self, slot: int, pool: Sequence[Option]) -> Ranking:
        weights, used, openings = self._weights, self._used[slot], self._openings[slot]
        recent = Counter(values[slot] for values in self._recent)
        ranking = []
        for option in pool:
            cost, opening = self._fixed_cost(slot, option)
            cost += weights.same_opening * (openings.get(opening, 0) + 0.5 * self._rng.random())
            if option.value in used:
                cost += weights.repeated_value * min(max(recent[option.value], 1), 3) ** 3
            ranking.append((cost, option))
        ranking.sort(key=lambda entry: entry[0])
        return [(cost - ranking[0][0], option) for cost, option in ranking]

    def _fixed_cost(self, slot: int, option: Option) -> tuple[float, str]:
        if known := self._fixed_costs.get((slot, option.value)):
            return known
        weights, original = self._weights, self._originals[slot]
        cost = weights.unchanged_slot
        if option.value != original:
            cost = weights.other_length * option.other_length
            cost += weights.less_round * option.zeros_lost
            cost += weights.chance_equality / 4 * (option.value in self._taken)
            # Any digit may stand for another.
            if not (original in _DIGITS and option.value in _DIGITS):
                cost += weights.far_off * _doublings_beyond(_FAR, option.value, original)
        return self._fixed_costs.setdefault((slot, option.value), (cost, _opening(option.value)))

    def _starts(self, rankings: list[Ranking]) -> Iterator[Draw]:
        yield _first_distinct(rankings)
        by_value = [{entry[1].value: entry for entry in ranking} for ranking in rankings]

        def near(values: Sequence[float]) -> Draw:
            entries = zip(values, by_value, rankings, strict=True)
            return [own.get(value, ranking[0]) for value, own, ranking in entries]

        yield near(self._rng.choice(self._sound))
        # Some numbers can only change together, as the sides of a right triangle do.
        factor = self._rng.randint(2, 9)
        yield near([factor * value for value in self._originals])
        yield near(self._originals)
        for _ in range(_FRESH_STARTS):
            if self._work < _MOST_WORK:
                yield [self._rng.choice(own[: len(own) // 2 + 1]) for own in rankings]

    def _descend(self, draw: Draw, rankings: list[Ranking]) -> tuple[Flaws, Draw]:
        values, slots, least_fault = self._values, len(draw), self._weights.least_fault
        values[:slots] = [option.value for _, option in draw]
        own, joint = sum(cost for cost, _ in draw), self._flaws(math.inf)
        size = slots + len(self._steps.all)
        last = self._work + _MOST_WORK
        for _ in range(_SWEEPS):
            before = own + joint.penalty
            for slot in self._rng.sample(range(slots), slots):
                others = own - draw[slot][0]
                for tried, (cost, option) in enumerate(rankings[slot]):
                    to_beat = draw[slot][0] + joint.penalty - cost - 1e-9
                    is_blamed = joint.blamed >> slot & 1 or draw[slot][0] >= least_fault
                    if (
                        to_beat <= 0
                        or self._work > last
                        or (tried >= _POLISH_TRIES and not is_blamed)
                    ):
                        break
                    self._work += size
                    values[slot] = option.value
                    if (flaws := self._flaws(to_beat)).penalty < to_beat:
                        joint, draw[slot] = flaws, (cost, option)
                values[slot], own = draw[slot][1].value, others + draw[slot][0]
            faults = joint.faults + sum(cost for cost, _ in draw if cost >= least_fault)
            if not faults or own + joint.penalty >= before - 1e-9:
                break
        return Flaws(own + joint.penalty, faults, joint.blamed), draw

    def _flaws(self, enough: float) -> Flaws:
        """What is amiss with the values in place. Counting stops at the penalty `enough`."""
        weights, values = self._weights, self._values
        drawn = tuple(values[: len(self._originals)])
        seen = set(drawn)
        faults = weights.shared_value * (len(drawn) - len(seen))
        faults += weights.repeated_draw * (drawn in self._draws)
        blamed = _EVERY_SLOT if faults else 0
        for step in self._steps.all:
            try:
                value = step.operate(values[step.left], values[step.right])
            except ArithmeticError:
                value = math.nan
            if fault := _fault(step, value, weights):
                faults += fault if step.is_sure else fault * weights.guessed_share
                blamed |= step.slots
                if faults >= enough:
                    return Flaws(faults, faults, blamed)
                value = value if math.isfinite(value) else step.original
            values[step.place] = value
        if weights.wrong_side and (final := self._steps.final) and self._shift() * self._side <= 0:
            # The slope shows the search the way across.
            faults += weights.wrong_side + min(abs(self._shift()), 3)
            blamed |= final.slots
        blemishes = weights.reordered * sum(values[a] > values[b] for a, b in self._neighbours)
        for step in self._results:
            if faults + blemishes >= enough:
                break
            value = round(values[step.place], 9)
            is_unchanged = abs(value - step.original) < 1e-9
            if step.is_sure and (is_unchanged or value == 1):
                faults += weights.unchanged_result if is_unchanged else weights.result_of_one
                blamed |= step.slots
            elif value in seen or value in self._steps.constants:
                blemishes += weights.chance_equality
            if step.exact_times == 1 and value % 1:
                blemishes += weights.more_places
            if not abs(step.original) / _FAR <= abs(value) <= max(abs(step.original) * _FAR, 10):
                blemishes += weights.far_off
            seen.add(value)
            blemishes += weights.same_opening * self._openings[step.place].get(_opening(value), 0)
        return Flaws(faults + blemishes, faults, blamed)

    def _shift(self) -> float:
        """The doublings by which the final result has grown in size, with the values in place."""
        final = self._steps.final
        value = final and self._values[final.place]
        return math.log2(abs(value / final.original)) if final and final.original and value else 0

    def _remember(self, draw: Draw, is_sound: bool) -> None:
        drawn = [option.value for _, option in draw]
        self._values[: len(drawn)] = drawn
        self._flaws(math.inf)
        self._larger_due -= self._shift() > 0
        self._recent.append(list(self._values))
        self._draws.add(tuple(drawn))
        for used, value in zip(self._used, drawn, strict=True):
            used.add(value)
        if is_sound:
            self._sound.append(drawn)


def _fault(step: Step, value: float, weights: DrawWeights) -> float:
    if not step.low <= value <= step.high:
        # The slope shows the search the way back.
        excess = max(step.low - value, value - step.high) / (abs(step.original) or 1)
        return weights.impossible * (2 - 1 / (1 + excess) if excess > 0 else 2)
    if step.has_remainder and is_whole(value):
        return weights.not_whole
    # People round 8.125 either way.
    if step.rounded_to and is_whole(value / step.rounded_to + 0.5) and value != step.original:
        return weights.not_whole
    if not step.exact_times or is_whole(value * step.exact_times):
        return 0.0
    if not is_whole(value * 100):
        return weights.inexact
    return weights.not_whole if step.counts else 0.0


def _first_distinct(rankings: list[Ranking]) -> Draw:
    draw: Draw = []
    taken: set[float] = set()
    for ranking in rankings:
        draw.append(next((entry for entry in ranking if entry[1].value not in taken), ranking[-1]))
        taken.add(draw[-1][1].value)
    return draw


@lru_cache(maxsize=4096)
def _opening(value: float) -> str:
    """The first digit that is not zero, where a model is read."""
    return f"{abs(value):e}"[0]


def _doublings_beyond(factor: float, value: float, original: float) -> float:
    if not value or not original:
        return 0.0
    return max(abs(math.log2(abs(value / original))) - math.log2(factor), 0.0)
