"""Other numbers for the variants whose steps came out false or misshapen.

Random coefficients seldom give whole roots. So the simple quantities near the end are drawn, and
the steps are solved backwards for the slots. Each draw is then tried forwards.
"""

import random
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import cycle, islice, zip_longest

from template_lens.text.algebra.unknowns import solve_numeral
from template_lens.text.arithmetic.equations import Relation
from template_lens.text.arithmetic.formula import (
    ZERO,
    Tree,
    compute,
    exact,
    is_close,
    names,
    replaced,
    subtrees,
)
from template_lens.text.arithmetic.numbers import decimal_places, number_in
from template_lens.text.arithmetic.passage import word_index, word_name
from template_lens.text.arithmetic.solving import Pair
from template_lens.text.carrying.outline import Outline
from template_lens.text.carrying.variants import Values
from template_lens.text.slots.conditions import Conditions
from template_lens.text.slots.number_pools import options_for, written_like

Draw = dict[str, Fraction]  # each number slot's value, by its name
# Each quantity in turn, with its formula over the earlier ones, or None if it is drawn.
Plan = list[tuple[str, Tree | None]]

# The search is bounded by counts and not by time, so that a busy machine changes no result.
_MOST_TRIES = 500
_MOST_OPERATIONS = 60_000
_COST_OF_LARGE = 40  # an operation on thousands of digits counts as this many
_MOST_PLANNED = 60
_INEXACT = ("/", "sqrt", "cbrt", "log")
_FAR = 20
_MOST_SPARE = 5  # sound draws for each that is needed


def redraw(
    outline: Outline,
    values: Values,
    trusted: Container[int],
    unstated: Iterable[Relation],
    seed: int,
) -> Values:
    """The values, in which each unsound variant has other numbers if any are found.

    `trusted` are the words whose formulas and statements a variant must keep to, as to `unstated`.
    """
    numbers = {
        f"s{at}": slot for at, slot in enumerate(outline.slots) if f"s{at}" in outline.numbers
    }
    if not numbers or any(slot.choices for slot in numbers.values()):
        return values
    steps = _Steps(outline, trusted, unstated)
    draws = [
        {name: number_in(row[word_index(name)], outline.notation) or ZERO for name in numbers}
        for row in values
    ]
    kept = {
        at: own for at, own in enumerate(draws) if own not in draws[:at] and steps.is_fresh(own)
    }
    kept.pop(0, None)
    missing = len(draws) - 1 - len(kept)
    found = _Search(outline, steps, seed).find([*kept.values()], missing) if missing else []
    if not missing or not (found or kept):
        return values
    others = cycle([*found, *kept.values()])
    rows = [list(row) for row in values]
    for variant, row in enumerate(rows[1:], 1):
        for name, value in (kept.get(variant) or next(others)).items():
            row[word_index(name)] = written_like(value, numbers[name].text, outline.notation)
    return rows


class _Steps:
    """The formulas and statements that are trusted, in exact numbers."""

    def __init__(
        self, outline: Outline, trusted: Container[int], unstated: Iterable[Relation]
    ) -> None:
        self.slots, self.original = outline.numbers, outline.values | outline.numbers
        self._outline = outline
        # A copy stands for what it copies, and a constant for its value.
        same: dict[str, Tree] = {}
        self.formulas: dict[str, Tree] = {}
        for index in outline.readings:
            name, tree = word_name(index), outline.candidates[index][0].tree
            if index not in trusted:
                continue
            tree = self.original[name] if tree is None else replaced(tree, same)
            if not self._is_trusted(tree) or (value := compute(tree, self.original)) is None:
                continue
            if not is_close(value, self.original[name]):
                places = decimal_places(outline.words[index], outline.notation)
                tree = ("round", tree, Fraction(places))
            if isinstance(tree, tuple) and names(tree):
                self.formulas[name] = tree
            else:
                same[name] = tree if isinstance(tree, str) else self.original[name]
        arithmetic = outline.arithmetic
        relations = (
            own._replace(left=replaced(own.left, same), right=replaced(own.right, same))
            for own in (*arithmetic.relations, *arithmetic.tests, *unstated)
        )
        self.relations = [own for own in relations if self._is_trusted(own.gap)]
        self._final = [same.get(word_name(at), word_name(at)) for at in outline.final]
        self._final = [own for own in self._final if self._is_trusted(own)]
        self._first = [compute(tree, self.original) for tree in self._final]
        self.size = sum(map(self._cost, self.formulas.values())) + len(self.relations) + 1

    def _cost(self, tree: Tree) -> int:
        is_large = compute(tree, self.original, may_be_large=False) is None
        return len(names(tree)) * (_COST_OF_LARGE if is_large else 1)

    def _is_trusted(self, tree: Tree) -> bool:
        return all(name in self.formulas or name in self.slots for name in names(tree))

    def is_fresh(self, draw: Draw) -> bool:
        """Whether a draw is sound, and changes the final value if any draw can."""
        final = self.final_under(draw)
        return final is not None and (final != self._first or not any(map(names, self._final)))

    def is_smaller(self, draw: Draw) -> bool:
        return (self.final_under(draw) or [])[:1] < self._first[:1]

    def final_under(self, draw: Draw) -> list[Fraction] | None:
        """The final value's numerals, if all statements hold and all results keep their shape."""
        values = dict(draw)
        for name, tree in self.formulas.items():
            value = compute(tree, values)
            if value is None or not self._is_like(value := exact(value), name):
                return None
            values[name] = value
        final = [compute(tree, values) for tree in self._final]
        stays_reduced = _are_coprime(final) or not _are_coprime(self._first)
        return final if stays_reduced and all(own.holds(values) for own in self.relations) else None

    def _is_like(self, value: Fraction, name: str) -> bool:
        """Of the same sign, with no term that vanishes, and whole or exact if it was."""
        original = self.original[name]
        if value < 0 or (value in (0, 1) and original not in (0, 1)) or value >= 10**24:
            return False
        is_money = self._outline.words[word_index(name) - 1].endswith("$")
        places = 2 * is_money if original.denominator == 1 else 6
        return 10**places % value.denominator == 0 or 10**6 % original.denominator > 0


def _are_coprime(numerals: Sequence[Fraction]) -> bool:
    return len(numerals) == 2 and compute(("gcd", *numerals), {}) == 1


class _Search:
    def __init__(self, outline: Outline, steps: _Steps, seed: int) -> None:
        self._outline, self._steps, self._rng = outline, steps, random.Random(seed)
        self._limits = Conditions(outline.prompt, outline.slots, outline.notation).limits
        self._suits = cache(self._suits_slot)
        self._pools: dict[str, list[Fraction]] = {}

    def find(self, sound: list[Draw], count: int) -> list[Draw]:
        """Up to `count` new draws. Those that change most slots are preferred."""
        original, found = self._steps.slots, list[Draw]()
        tried = {tuple(own.values()) for own in (original, *sound)}
        tries = min(_MOST_TRIES, _MOST_OPERATIONS // self._steps.size)
        for draw in islice(self._draws(sound, found), tries):
            if tuple(draw.values()) in tried:
                continue
            tried.add(tuple(draw.values()))
            if self._is_well_posed(draw) and self._steps.final_under(draw) is not None:
                found.append(draw)
                is_enough = sum(not self._unchanged(own) for own in found) >= count
                if is_enough or len(found) >= _MOST_SPARE * count:
                    break
        fresh = [*filter(self._steps.is_fresh, found)]
        ranked = sorted(fresh or found * (not sound), key=self._unchanged)
        # Larger final values are easier to find, so each kind takes its turn.
        smaller = [own for own in ranked if self._steps.is_smaller(own)]
        turns = zip_longest(smaller, (own for own in ranked if own not in smaller))
        return [own for turn in turns for own in turn if own][:count]

    def _unchanged(self, draw: Draw) -> int:
        return sum(value == self._steps.slots[name] for name, value in draw.items())

    def _draws(self, sound: list[Draw], found: list[Draw]) -> Iterator[Draw]:
        """By turns: backwards, a sound draw with a few slots changed, and the original scaled."""
        original, rng = self._steps.slots, self._rng
        plans = [self._plan(order) for order in (-1, 1)]
        for turn in cycle(range(16)):
            if turn == 15:
                factor = rng.randint(2, 9)
                yield {name: value * factor for name, value in original.items()}
            elif turn % 2 or not any(tree for _, tree in plans[0]):
                changed = rng.choices([*original], k=rng.choice((1, 2, 3)))
                start = rng.choice([original, *sound, *found[-4:]])
                yield start | {name: self._other(name) for name in changed}
            else:
                yield self._backwards(plans[turn % 8 == 6])

    def _other(self, name: str) -> Fraction:
        if name not in self._pools:
            outline, at = self._outline, word_index(name)
            text = outline.slots[at].text if name[0] == "s" else outline.words[at].strip()
            options = (
                options_for(text, outline.notation, self._rng) if self._steps.original[name] else []
            )
            near = [own.exact for own in options if not own.other_length]
            self._pools[name] = near * 3 + [own.exact for own in options] or [
                Fraction(2),
                Fraction(3),
            ]
        return self._rng.choice(self._pools[name])

    def _plan(self, order: int) -> Plan:
        """Draw a quantity, solve for all that this settles, and so on until the slots are known."""
        steps = self._steps
        formulas = [*steps.formulas.items()][:_MOST_PLANNED]
        pairs: list[Pair] = [(own.left, own.right) for own in steps.relations if own.sign == "="]
        pairs = [*pairs[:_MOST_PLANNED], *formulas]
        simple = [
            name
            for name, tree in formulas
            if any(isinstance(part, tuple) and part[0] in _INEXACT for part in subtrees(tree))
        ]
        plan: dict[str, Tree | None] = {}
        for name in (*simple[::order], *sorted(steps.slots, key=steps.slots.__getitem__)):
            if steps.slots.keys() <= plan.keys():
                break
            plan.setdefault(name, None)
            while solved := self._next_solved(pairs, plan):
                plan |= solved
        return [*plan.items()]

    def _next_solved(self, pairs: list[Pair], known: Mapping[str, object]) -> dict[str, Tree]:
        for pair in list(pairs):
            unknown = set(names(("-", *pair))).difference(known)
            if len(unknown) <= 1:
                pairs.remove(pair)
                for name in unknown:
                    if (tree := solve_numeral(*pair, name, self._steps.original)) is not None:
                        return {name: tree}
        return {}

    def _backwards(self, plan: Plan) -> Draw:
        values: Draw = {}
        for name, tree in plan:
            value = self._other(name) if tree is None else compute(tree, values)
            values[name] = self._steps.original[name] if value is None else exact(value)
        return {name: values[name] for name in self._steps.slots}

    def _is_well_posed(self, draw: Draw) -> bool:
        """Each number is of its slot's kind and size, and no two become equal."""
        return (
            all(self._suits(*own) for own in draw.items())
            and len(set(draw.values())) >= len(set(self._steps.slots.values()))
            and all(limit.holds(draw) for limit in self._limits)
        )

    def _suits_slot(self, name: str, value: Fraction) -> bool:
        original, notation = self._steps.slots[name], self._outline.notation
        text = self._outline.slots[word_index(name)].text
        return value == original or (
            value != 1
            and original / _FAR <= value <= _FAR * (original + 5)
            and (value.denominator == 1 or original.denominator > 1)
            and number_in(written_like(value, text, notation), notation) == value
        )
