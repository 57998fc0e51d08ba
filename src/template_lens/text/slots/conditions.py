"""What a question's numbers must keep to, for the question to stay well-posed.

True arithmetic does not show that a day has 24 hours, or that a total is the sum of its parts.
"""

import math
from collections.abc import Container, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, reduce
from itertools import accumulate, chain, combinations, pairwise
from typing import NamedTuple

from template_lens.text.arithmetic.formula import HUNDRED, ONE, Tree, compute, names
from template_lens.text.arithmetic.notation import Notation
from template_lens.text.arithmetic.numbers import SMALL, number_in
from template_lens.text.arithmetic.solving import Pair
from template_lens.text.english import plausible
from template_lens.text.english.constants import worded_numbers
from template_lens.text.question import Mention, read_question
from template_lens.text.slots.slot import Slot

TOO_LARGE = "a number is past what its wording allows"
OUT_OF_ORDER = "two numbers of the question change order"
NOT_THE_TOTAL = "a total is no longer the sum of its parts"

_SLIGHTLY = 1e-9
_MOST_SHARES = 8
_NEAREST = 8


class Limit(NamedTuple):
    """A formula over slots and words, and the range in which its value stays."""

    tree: Tree
    low: float
    high: float
    # What is wrong with a question outside it. None for a limit that only guides the draws.
    fault: str | None = None

    def holds(self, values: Mapping[str, Fraction | None]) -> bool:
        value = compute(self.tree, values)
        return value is None or self.low <= value <= self.high


class Conditions:
    def __init__(self, prompt: str, slots: Sequence[Slot], notation: Notation) -> None:
        self._prompt, self._notation = prompt, notation
        # Each number of the question, with its slot's name in formulas, or else its value.
        self._trees: dict[Mention, Tree] = {
            Mention.at(prompt, *span, value): f"s{index}"
            for index, slot in enumerate(slots)
            if (value := number_in(slot.text, notation)) is not None
            for span in slot.spans + slot.respelled
        }
        varied = {at for mention in self._trees for at in range(*mention.span)}
        fixed = (*read_question(prompt, notation).numbers, *plausible.unwritten_ones(prompt))
        self._trees |= {mention: mention.value for mention in fixed if mention.start not in varied}
        self._mentions = sorted(self._trees, key=lambda mention: mention.start)

    @cached_property
    def limits(self) -> list[Limit]:
        limits = (*self._sizes(), *self._shares(), *self._orders(), *self._totals())
        return [limit for limit in dict.fromkeys(limits) if names(limit.tree)]

    def fault(self, row: Sequence[str]) -> str | None:
        """Why the question is ill-posed with these values of its slots, if it is."""
        values = {f"s{at}": number_in(text, self._notation) for at, text in enumerate(row)}
        return next((own.fault for own in self.limits if own.fault and not own.holds(values)), None)

    def on_results(self, words: Sequence[str], values: Mapping[str, Fraction]) -> Iterator[Limit]:
        """The limits of an answer's numbers. `values` has these by name, as "w3"."""
        answer, ends = "".join(words), list(accumulate(map(len, words)))
        # A sum of money that stays is one too: no discount may outgrow a price that is not used.
        thresholds = [
            own
            for own in self._mentions
            if plausible.is_threshold(own) or (own.is_money and self._trees[own] == own.value)
        ][:_NEAREST]
        for name, value in values.items():
            index = int(name[1:])
            result = Mention.at(answer, ends[index] - len(words[index].strip()), ends[index], value)
            yield Limit(name, *plausible.result_range(self._prompt, result))
            for threshold in thresholds:
                if threshold.things & result.things and threshold.value != value:
                    yield _kept_apart(name, value, self._trees[threshold], threshold.value)

    def ties(
        self, taken: Container[object], results: Mapping[Fraction, Tree], *, also_by_chance: bool
    ) -> Iterator[Pair]:
        """How each number whose value is not `taken` follows from others, or from a result.

        So 36 is tied to 37. Sums, products and small results may be chance, as 20 beside 5 and 4.
        """
        trees = self._trees
        if all(own.value in taken for own in trees):
            return
        for operator, groups in [("+", self._sums()), ("*", self._products())] * also_by_chance:
            for total, parts in groups:
                if any(own in trees and own.value not in taken for own in (total, *parts)):
                    terms = [self._share(own) if operator == "*" else trees[own] for own in parts]
                    yield trees[total], _sum(terms) if operator == "+" else ("*", *terms)
        for value, pair in self.neighbours():
            if value > SMALL and (value not in taken or value + 1 not in taken):
                yield pair
        for own, tree in trees.items():
            is_telling = own.value > (2 if also_by_chance else SMALL)
            if is_telling and own.value in results and own.value not in taken:
                yield tree, results[own.value]

    def neighbours(self) -> Iterator[tuple[Fraction, Pair]]:
        """Each number that is one less than another, and that fact as an equation."""
        # Small ones in a formula are so by chance.
        telling = (own for own in self._trees if own.value > (SMALL if own.is_in_formula else 2))
        trees = {own.value: self._trees[own] for own in telling}
        for value, tree in trees.items():
            if value + 1 in trees:
                yield value, (trees[value + 1], ("+", tree, ONE))

    def _share(self, mention: Mention) -> Tree:
        tree = self._trees.get(mention, mention.value)
        return ("/", tree, HUNDRED) if mention.is_percent else tree

    def _sizes(self) -> Iterator[Limit]:
        for mention, tree in self._trees.items():
            if (size := plausible.likely_range(self._prompt, mention)) != plausible.ANY_SIZE:
                yield Limit(tree, *size)
            if most := plausible.most_possible(mention):
                yield Limit(tree, -math.inf, most, TOO_LARGE)

    def _shares(self) -> Iterator[Limit]:
        """Shares that fit in one whole still do, and those that fill it still fill it."""
        mentioned: list[tuple[Tree, Fraction]] = []
        for mention in self._mentions:
            if mention.is_percent:
                mentioned.append((self._share(mention), mention.value / 100))
            elif 0 < mention.value < 1 and plausible.may_be_a_share(mention):
                mentioned.append((self._trees[mention], mention.value))
        # A share that is mentioned twice may be one share or two.
        for shares in (mentioned, list(dict.fromkeys(mentioned))):
            total = sum(value for _, value in shares)
            if 1 < len(shares) <= _MOST_SHARES and total <= 1:
                low, high = (1 - _SLIGHTLY, 1 + _SLIGHTLY) if total == 1 else (0, 0.99)
                yield Limit(_sum([tree for tree, _ in shares]), low, high)

    def _orders(self) -> Iterator[Limit]:
        counts = [own for own in self._mentions if not own.is_percent and own.value >= 1]
        pairs: list[tuple[Mention, Mention, str | None]] = []
        for one, other in pairwise(counts):
            between = self._prompt[one.end : other.start]
            if plausible.states_an_order(one, between):
                pairs.append((one, other, OUT_OF_ORDER))
            elif plausible.may_join_part_to_whole(between) and one.value < other.value:
                pairs.append((one, other, None))
        for at, count in enumerate(counts):
            earlier, later = _near(counts, at)
            if plausible.is_part_of_earlier(count):
                # In "6 buses of 32 pupils, 70 of whom", the 70 must not read as one bus's.
                larger = [other for other in earlier if other.value > count.value]
                wholes = _most_alike(count, larger) or larger[-1:] or earlier[-1:]
                pairs += [(count, whole, OUT_OF_ORDER) for whole in wholes]
            if plausible.is_compared(count):
                pairs += [(count, other, None) for other in earlier]
            if plausible.is_threshold(count):
                near = (own for own in earlier + later if plausible.are_comparable(count, own))
                pairs += [(count, other, None) for other in near]
            # A large pizza keeps more slices than a small one, and a part stays under its whole.
            larger = [other for other in earlier + later if other.value > count.value]
            larger.sort(key=lambda other: -other.value)
            pairs += [(count, other, None) for other in _most_alike(count, larger)]
        for one, other, fault in pairs:
            if one.value != other.value:
                trees = self._trees[one], one.value, self._trees[other], other.value
                yield _kept_apart(*trees)._replace(fault=fault)

    def _totals(self) -> Iterator[Limit]:
        for total, parts in self._sums():
            gap: Tree = ("-", self._trees[total], _sum([self._trees[part] for part in parts]))
            if plausible.states_a_total(total, parts):
                yield Limit(gap, -_SLIGHTLY, _SLIGHTLY, NOT_THE_TOTAL)
            # A sum that may be chance is kept too, unless that would leave a slot no other value.
            elif len(set(names(gap))) > 1:
                yield Limit(gap, -_SLIGHTLY, _SLIGHTLY)

    def _sums(self) -> Iterator[tuple[Mention, tuple[Mention, ...]]]:
        """Each number that is the sum of a few near it, with those."""
        for at, total in enumerate(self._mentions):
            earlier, later = _near(self._mentions, at)
            near = [own for own in earlier + later if plausible.may_be_part_of(total, own)]
            # Three or more numbers add up to another by chance too often, unless they are alike.
            shown = [own for own in near if own.things & total.things or plausible.is_a_part(own)]
            alike = ([own for own in near if own.things == one.things] for one in near)
            groups = dict.fromkeys(tuple(group[:_NEAREST]) for group in (shown, *alike))
            several = (combinations(group, size) for group in groups for size in (3, 4))
            for parts in chain(combinations(near, 2), *several):
                if sum(part.value for part in parts) == total.value:
                    yield total, parts

    def _products(self) -> Iterator[tuple[Mention, tuple[Mention, ...]]]:
        """The same for products, such as "20% of 50" or "half of 20" beside 10."""
        worded = worded_numbers(self._prompt, english=self._notation.english)
        words = {
            values[-1]: Mention.at(self._prompt, start, end, values[-1])
            for start, end, values in worded
        }
        for at, total in enumerate(self._mentions):
            earlier, later = _near(self._mentions, at)
            near = (own for own in (*earlier, *later, *words.values()) if own.value != 1)
            for one, other in combinations(near, 2):
                scale = 100 ** (one.is_percent + other.is_percent)
                if one.value * other.value == total.value * scale != 0:
                    yield total, (one, other)


def _near(mentions: list[Mention], at: int) -> tuple[list[Mention], list[Mention]]:
    return mentions[max(at - _NEAREST, 0) : at], mentions[at + 1 : at + 1 + _NEAREST]


def _sum(trees: Sequence[Tree]) -> Tree:
    return reduce(lambda left, right: ("+", left, right), trees)


def _kept_apart(one: Tree, value: Fraction, other: Tree, other_value: Fraction) -> Limit:
    gap: Tree = ("-", one, other) if value > other_value else ("-", other, one)
    return Limit(gap, _SLIGHTLY, math.inf)


def _most_alike(part: Mention, others: list[Mention]) -> list[Mention]:
    """The last of those that count most nearly the same things, or none."""
    shared = {len(part.things & other.things): other for other in others}
    return [shared[max(shared)]] if any(shared) else []
