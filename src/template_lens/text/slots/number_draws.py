"""Drawing numbers for the variants, so that the answer's arithmetic stays sensible.

Each variant is a small search, of bounded cost. It starts from the values that suit each slot best,
and changes one slot at a time while that lowers a penalty for what a reader would find wrong. If a
fault is left, it starts again: elsewhere, and in the end from a draw that is known to be sound.
"""

import math
import random
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import pairwise

from template_lens.text.slots.draw_weights import DrawWeights
from template_lens.text.slots.number_pools import Option
from template_lens.text.slots.steps import Step, Steps, is_whole

_FRESH_STARTS = 3
_SWEEPS = 3
# The values of a slot that are tried once only blemishes are left.
_POLISH_TRIES = 6
# The slots and steps that one descent may evaluate, in all.
_MOST_WORK = 8000
# Openings are compared within about as many variants as one matching test reads.
_RECENT = 7

# A slot's options with their own penalties, cheapest first.
Ranking = list[tuple[float, Option]]
# One entry of each slot's ranking.
Draw = list[tuple[float, Option]]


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
        self._used = [Counter[float]() for _ in range(slots)]
        self._openings: dict[int, Counter[str]] = {}
        self._fixed_costs: dict[tuple[int, float], tuple[float, str]] = {}
        # What the last full searches reached. A fault that they all kept cannot be avoided.
        self._reached = deque([0.0], maxlen=2)

    def draw(self, pools: Sequence[Sequence[Option]]) -> list[Option]:
        """One variant's value of each slot. A pool may hold the original, as a last resort."""
        self._openings = {
            place: Counter(_opening(values[place]) for values in self._recent)
            for place in (*range(len(pools)), *(step.place for step in self._results))
        }
        rankings = [self._ranked(slot, pool) for slot, pool in enumerate(pools)]
        lowest, best = math.inf, []
        for start in self._starts(rankings):
            penalty, draw = self._descend(start, rankings)
            if penalty < lowest:
                lowest, best = penalty, draw
            if lowest < min(self._reached) + self._weights.tolerance:
                break
        else:
            self._reached.append(min(lowest, self._weights.shared_value / 2))
        self._remember(best, is_sound=lowest < self._weights.shared_value)
        return [option for _, option in best]

    def _ranked(self, slot: int, pool: Sequence[Option]) -> Ranking:
        weights, used, openings = self._weights, self._used[slot], self._openings[slot]
        ranking = []
        for option in pool:
            cost, opening = self._fixed_cost(slot, option)
            cost += weights.same_opening * (openings.get(opening, 0) + 0.5 * self._rng.random())
            if times := used.get(option.value):
                cost += weights.repeated_value * (2 - 1 / times)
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
            if not (abs(original) < 10 and abs(option.value) < 10):
                cost += weights.far_off * _doublings_beyond(3, option.value, original)
        return self._fixed_costs.setdefault((slot, option.value), (cost, _opening(option.value)))

    def _starts(self, rankings: list[Ranking]) -> Iterator[Draw]:
        yield _first_distinct(rankings)
        by_value = [{entry[1].value: entry for entry in ranking} for ranking in rankings]

        def near(values: Sequence[float]) -> Draw:
            entries = zip(values, by_value, rankings, strict=True)
            return [own.get(value, ranking[0]) for value, own, ranking in entries]

        yield near(self._rng.choice(self._sound))
        for _ in range(_FRESH_STARTS - 1):
            yield [self._rng.choice(ranking[: len(ranking) // 2 + 1]) for ranking in rankings]
        # Some numbers can only change together, as the sides of a right triangle do.
        factor = self._rng.randint(2, 9)
        yield near([factor * value for value in self._originals])
        yield near(self._originals)

    def _descend(self, draw: Draw, rankings: list[Ranking]) -> tuple[float, Draw]:
        values, slots = self._values, len(draw)
        values[:slots] = [option.value for _, option in draw]
        own = sum(cost for cost, _ in draw)
        lowest = own + self._joint_penalty(math.inf)
        trials = _MOST_WORK // (slots + len(self._steps.all))
        for _ in range(_SWEEPS):
            before = lowest
            for slot in self._rng.sample(range(slots), slots):
                others = own - draw[slot][0]
                for tried, (cost, option) in enumerate(rankings[slot]):
                    is_polishing = lowest < self._weights.tolerance
                    if others + cost >= lowest or (is_polishing and tried >= _POLISH_TRIES):
                        break
                    if (trials := trials - 1) < 0:
                        return lowest, draw
                    values[slot] = option.value
                    penalty = others + cost + self._joint_penalty(lowest - others - cost)
                    if penalty < lowest - 1e-9:
                        lowest, draw[slot] = penalty, (cost, option)
                values[slot], own = draw[slot][1].value, others + draw[slot][0]
            if lowest == before or lowest < self._weights.chance_equality:
                break
        return lowest, draw

    def _joint_penalty(self, enough: float) -> float:
        """What is amiss with the values in place. Counting stops at `enough`."""
        weights, values = self._weights, self._values
        drawn = tuple(values[: len(self._originals)])
        seen = set(drawn)
        penalty = weights.shared_value * (len(drawn) - len(seen))
        penalty += weights.repeated_draw * (drawn in self._draws)
        for step in self._steps.all:
            if penalty >= enough:
                return penalty
            try:
                value = step.operate(values[step.left], values[step.right])
            except ArithmeticError:
                value = math.nan
            if fault := _fault(step, value, weights):
                penalty += fault if step.is_sure else fault * weights.guessed_share
                value = value if math.isfinite(value) else step.original
            values[step.place] = value
        for step in self._results:
            if penalty >= enough:
                return penalty
            value = round(values[step.place], 9)
            if abs(value - step.original) < 1e-9:
                penalty += weights.unchanged_result if step.is_sure else weights.chance_equality
            elif value == 1:
                penalty += weights.result_of_one
            elif value in seen or value in self._steps.constants:
                penalty += weights.chance_equality
            seen.add(value)
            penalty += weights.same_opening * self._openings[step.place].get(_opening(value), 0)
        return penalty + weights.reordered * sum(values[a] > values[b] for a, b in self._neighbours)

    def _remember(self, draw: Draw, is_sound: bool) -> None:
        drawn = [option.value for _, option in draw]
        self._values[: len(drawn)] = drawn
        self._joint_penalty(math.inf)
        self._recent.append(list(self._values))
        self._draws.add(tuple(drawn))
        for used, value in zip(self._used, drawn, strict=True):
            used[value] += 1
        if is_sound:
            self._sound.append(drawn)


def _fault(step: Step, value: float, weights: DrawWeights) -> float:
    if not step.low <= value <= step.high:
        # The slope shows the search the way back.
        excess = max(step.low - value, value - step.high) / (abs(step.original) or 1)
        return weights.impossible * (2 - 1 / (1 + excess) if excess > 0 else 2)
    if step.has_remainder and is_whole(value):
        return weights.not_whole
    if not step.exact_times or is_whole(value * step.exact_times):
        return 0.0
    if not is_whole(value * 100):
        return weights.inexact
    return weights.not_whole if step.counts else weights.more_places


def _first_distinct(rankings: list[Ranking]) -> Draw:
    draw: Draw = []
    taken: set[float] = set()
    for ranking in rankings:
        draw.append(next((entry for entry in ranking if entry[1].value not in taken), ranking[-1]))
        taken.add(draw[-1][1].value)
    return draw


def _opening(value: float) -> str:
    """The first digit that is not zero, where a model is read."""
    return f"{abs(value):e}"[0]


def _doublings_beyond(factor: float, value: float, original: float) -> float:
    if not value or not original:
        return 0.0
    return max(abs(math.log2(abs(value / original))) - math.log2(factor), 0.0)
