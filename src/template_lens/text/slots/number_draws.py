"""Drawing numbers for the variants, so that the answer's arithmetic stays sensible.

Each variant is a small search. It starts from a random draw, and changes one slot at a time
while that lowers a penalty for what a reader would find wrong.
"""

import math
import random
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from template_lens.text.arithmetic.formula import Tree, compute, names, substitute
from template_lens.text.arithmetic.numbers import decimal_places, number_in, spell_like
from template_lens.text.carrying.candidates import LIKELY
from template_lens.text.carrying.outline import Outline

_POOL_SIZE = 48
_RESTARTS = 6
# Longer chains are searched on their opening steps, which bounds the time.
_MOST_STEPS = 60
# So does this: the slots and steps that one descent may evaluate, in all.
_MOST_WORK = 30_000
# With more slots than this their order is not kept, and the search starts from distinct values.
_FEW_SLOTS = 12

_SHARED_VALUE = 100.0
_BROKEN_RESULT = 20.0
_UNCHANGED_SLOT = 6.0
_UNEVEN_RESULT = 2.0
_UNCHANGED_RESULT = 1.5
_LESS_ROUND = 0.3
_REPEATED = 0.4
_SAME_OPENING = 0.3  # the model is read at a number's first digit
_REORDERED = 0.15
_GOOD_ENOUGH = 1.0


class _Step(NamedTuple):
    name: str
    tree: Tree
    value: float
    scale: int | None  # the power of ten that must make it whole
    counts: bool  # False for a guess, and for a sum of fractions that is whole by chance


def number_pool(text: str, percent: bool, rng: random.Random) -> list[str]:
    """Numbers with the shape of `text`: its digits, decimals, commas and spelling."""
    digits = text.strip("$€£¥%-")
    value = number_in(digits)
    assert value is not None
    values = _values_like(value, digits, percent, rng)
    return list(
        dict.fromkeys(text.replace(digits, _write(v, digits)) for v in values if v != value)
    )


def _write(value: Fraction, example: str) -> str:
    text = spell_like(value, example)
    return text.zfill(len(example)) if example.isdigit() else text


def _values_like(value: Fraction, text: str, percent: bool, rng: random.Random) -> list[Fraction]:
    places = decimal_places(text)
    repeating = places > 8 and value.limit_denominator(100) != value
    if repeating or (value.denominator > 1 and not places):
        parts = sorted({Fraction(a, b) for b in range(2, 11) for a in range(1, b)})
        return [value // 1 + part for part in parts if not repeating or 1000 % part.denominator]
    units = int(value * 10**places)
    size = len(str(units))
    low, high = max(10 ** (size - 1), 2 - bool(places)), 10**size - 1
    if not places and "," not in text and 1900 < units < 2100 and units % 50:
        low, high = 1950, 2030
    elif percent and 100 <= value < 200:
        high = 3 * low
    elif text[0].isalpha() and units < 20:
        low, high = 2, 12 if units <= 12 else 19
    pool = [n for factor in (2, 3, 4, 5) for n in (units * factor, units // factor)]
    # Round numbers stay round where they can, which also keeps divisions whole.
    for step in (10**zeros * five for zeros in range(size) for five in (1, 5)):
        if units % step == 0:
            steps = range(-(-low // step), high // step + 1)
            pool += (step * rng.randrange(steps.start, steps.stop) for _ in range(_POOL_SIZE))
    pool += range(low, high + 1) if high < 100 else ()
    return [Fraction(n, 10**places) for n in dict.fromkeys(pool) if low <= n <= high]


class NumberSearch:
    def __init__(self, originals: Mapping[str, str], outline: Outline) -> None:
        """`originals` has the text of each number slot, by its name in formulas."""
        self._originals = {name: _as_float(text) for name, text in originals.items()}
        self._steps = _chain(outline, self._originals)[:_MOST_STEPS]
        self._drawn: set[tuple[str, str]] = set()

    def draw(self, pools: Mapping[str, Sequence[str]], rng: random.Random) -> dict[str, str]:
        """One variant's value for each slot. A pool may hold the original, as a last resort."""
        own = {
            name: {text: self._own_penalty(name, text) for text in pool}
            for name, pool in pools.items()
        }
        found = [self._descend(own, rng)]
        while len(found) < _RESTARTS and found[-1][0] >= _UNCHANGED_RESULT + _GOOD_ENOUGH:
            # The original is sensible, so a search that starts there ends sensible too.
            is_last = len(found) == _RESTARTS - 1
            found.append(self._descend(own, rng, from_original=is_last))
        _, best = min(found, key=lambda draw: draw[0])
        self._drawn.update(best.items())
        return best

    def _descend(
        self,
        own: Mapping[str, Mapping[str, float]],
        rng: random.Random,
        from_original: bool = False,
    ) -> tuple[float, dict[str, str]]:
        orders = {
            name: sorted(pool, key=lambda text: pool[text] + _SAME_OPENING * rng.random())
            for name, pool in own.items()
        }
        texts = {name: order[-1 if from_original else 0] for name, order in orders.items()}

        if len(own) > _FEW_SLOTS and not from_original:
            texts = _first_distinct(orders)
        trials = _MOST_WORK // (len(own) + len(self._steps))

        def penalty(trial: Mapping[str, str]) -> float:
            values = {name: _as_float(text) for name, text in trial.items()}
            return sum(own[name][text] for name, text in trial.items()) + self._joint_penalty(
                values
            )

        lowest = penalty(texts)
        floor = sum(min(pool.values()) for pool in own.values())
        for _ in range(3):
            before = lowest
            for name in rng.sample(list(orders), len(orders)):
                for text in orders[name]:
                    if lowest - floor < _SAME_OPENING or not trials:
                        return lowest - floor, texts
                    if own[name][text] - own[name][texts[name]] > lowest - floor:
                        break
                    trials -= 1
                    if (trial := penalty(texts | {name: text})) < lowest:
                        lowest, texts[name] = trial, text
            if lowest == before or lowest - floor < _GOOD_ENOUGH:
                break
        return lowest - floor, texts

    def _own_penalty(self, name: str, text: str) -> float:
        value, original = _as_float(text), self._originals[name]
        if value == original:
            return _UNCHANGED_SLOT
        return (
            _SAME_OPENING * 2 * _open_alike(value, original)
            + _REPEATED * ((name, text) in self._drawn)
            + _LESS_ROUND * (_zeros(value) < _zeros(original))
            # The original of another slot would read as that slot.
            + _UNCHANGED_RESULT * (value in self._originals.values()) / 2
        )

    def _joint_penalty(self, values: dict[str, float]) -> float:
        penalty = _SHARED_VALUE * (len(values) - len(set(values.values())))
        for (a, x), (b, y) in combinations(values.items(), 2) if len(values) <= _FEW_SLOTS else ():
            if x != y and (x < y) != (self._originals[a] < self._originals[b]):
                penalty += _REORDERED * 2 / len(values)
        for step in self._steps:
            value = compute(step.tree, values)
            if value is None or not math.isfinite(value := float(value)):
                penalty += _BROKEN_RESULT
                value = step.value
            elif (value <= 0 < step.value) or (value < 0 and step.value == 0):
                # The slope shows the search the way back to a positive value.
                penalty += _BROKEN_RESULT * (2 + math.log1p(-value / (step.value or 1)))
            elif step.scale is not None and not _is_whole(value * step.scale):
                penalty += _BROKEN_RESULT if step.counts else _UNEVEN_RESULT
            elif value == step.value or value == 1:
                penalty += _UNCHANGED_RESULT
            elif _open_alike(value, step.value):
                penalty += _SAME_OPENING
            values[step.name] = value
        return penalty


def _first_distinct(orders: Mapping[str, Sequence[str]]) -> dict[str, str]:
    texts: dict[str, str] = {}
    taken: set[float] = set()
    for name, order in orders.items():
        texts[name] = next((text for text in order if _as_float(text) not in taken), order[-1])
        taken.add(_as_float(texts[name]))
    return texts


def _chain(outline: Outline, slots: Mapping[str, float]) -> list[_Step]:
    """The answer's results in order, by each word's likeliest candidate, over slots and results."""
    meanings: dict[str, Tree] = {name: name for name in slots}
    steps: dict[Tree, _Step] = {}
    values = dict(slots)
    for name, written in outline.values.items():
        tree, prior, role = outline.candidates[int(name[1:])][0]
        if tree is not None and all(part in meanings for part in names(tree)):
            tree = substitute(tree, meanings.__getitem__)
        else:
            tree = None
        value = None if tree is None or not names(tree) else compute(tree, values)
        if value is None or abs(value) > 1e100:
            meanings[name] = written
        elif isinstance(tree, str):
            meanings[name] = tree
        elif tree is not None:
            values[name] = float(value)
            scale = next((10**n for n in (0, 2, 4) if _is_whole(values[name] * 10**n)), None)
            guessed = role == "computed" and prior <= LIKELY
            counts = not guessed and any(_is_whole(values[part]) for part in names(tree))
            step = _Step(name, tree, values[name], scale, counts)
            meanings[name] = steps.setdefault(tree, step).name
    return list(steps.values())


@lru_cache(maxsize=4096)
def _as_float(text: str) -> float:
    value = number_in(text)
    return math.nan if value is None else value.numerator / value.denominator


def _is_whole(value: float) -> bool:
    return math.isfinite(value) and abs(value - round(value)) < 1e-6


def _open_alike(a: float, b: float) -> bool:
    return str(a)[0] == str(b)[0]


def _zeros(value: float) -> int:
    digits = f"{value:.0f}" if _is_whole(value) else ""
    return len(digits) - len(digits.rstrip("0"))
