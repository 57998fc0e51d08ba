"""What a problem's numbers must keep to for the question to stay a possible one.

True arithmetic does not show that a day has 24 hours, or that a part is less than its whole.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations, pairwise
from typing import NamedTuple

from template_lens.text import other_languages
from template_lens.text.arithmetic.formula import Tree, compute, names
from template_lens.text.arithmetic.notation import Notation
from template_lens.text.arithmetic.numbers import find_numbers, number_in
from template_lens.text.english import plausible
from template_lens.text.slots.matching import Span

REACH = 40
_PERCENT = re.compile(rf"\s?\\?(?:%|per ?cent|{'|'.join(other_languages.PERCENT)})", re.IGNORECASE)
_SLIGHTLY = 1e-9
_MOST_SHARES = 8
_NEAREST = 6


class Limit(NamedTuple):
    tree: Tree
    low: float
    high: float

    def holds(self, values: Mapping[str, Fraction]) -> bool:
        value = compute(self.tree, values)
        return value is not None and self.low <= value <= self.high


class _Mention(NamedTuple):
    """A number at one place in the prompt. It is a slot's name, or else its value."""

    tree: Tree
    value: Fraction
    span: Span
    before: str
    after: str

    @property
    def is_percent(self) -> bool:
        return bool(_PERCENT.match(self.after))


def slot_limits(
    prompt: str, spans: Mapping[str, Sequence[Span]], notation: Notation
) -> list[Limit]:
    """`spans` has the places of each number slot, by its name in formulas."""
    mentions = _mentions(prompt, spans, notation)
    limits = [
        *_sizes(prompt, mentions),
        *_shares(mentions),
        *_parts(prompt, mentions),
        *_totals(mentions),
    ]
    return [limit for limit in dict.fromkeys(limits) if names(limit.tree)]


def result_range(
    prompt: str, words: Sequence[str], index: int, value: float
) -> tuple[float, float]:
    """The least and the most that the result in this word of the answer can be."""
    before = "".join(words[max(index - 4, 0) : index + 1]).removesuffix(words[index].strip())
    return plausible.plausible_result(prompt, before, value, "".join(words[index + 1 : index + 6]))


def _mentions(
    prompt: str, spans: Mapping[str, Sequence[Span]], notation: Notation
) -> list[_Mention]:
    owners = {span: name for name, own in spans.items() for span in own}
    varied = {at for start, end in owners for at in range(start, end)}
    fixed = [(n.start, n.end) for n in find_numbers(prompt, notation) if n.start not in varied]
    mentions = []
    for start, end in sorted([*owners, *fixed]):
        if (value := number_in(prompt[start:end], notation)) is not None:
            before, after = prompt[max(start - REACH, 0) : start], prompt[end : end + REACH]
            tree = owners.get((start, end), value)
            mentions.append(_Mention(tree, value, (start, end), before, after))
    return mentions


def _sizes(prompt: str, mentions: list[_Mention]) -> Iterator[Limit]:
    for mention in mentions:
        after = "%" if mention.is_percent else mention.after
        low, high = plausible.plausible_range(prompt, mention.before, float(mention.value), after)
        if (low, high) != plausible.ANY_SIZE:
            # "150% of" must stay more than all of it.
            low = 101 if mention.is_percent and mention.value > 100 else low
            yield Limit(mention.tree, low, high)


def _shares(mentions: list[_Mention]) -> Iterator[Limit]:
    """Shares that fit in one whole still do, and those that fill it still fill it."""
    mentioned: list[tuple[Tree, Fraction]] = []
    for mention in mentions:
        if mention.is_percent:
            mentioned.append((("/", mention.tree, Fraction(100)), mention.value / 100))
        elif 0 < mention.value < 1 and plausible.may_be_a_share(mention.before, mention.after):
            mentioned.append((mention.tree, mention.value))
    # A share that is mentioned twice may be one share or two.
    for shares in (mentioned, list(dict.fromkeys(mentioned))):
        total = sum(value for _, value in shares)
        if 1 < len(shares) <= _MOST_SHARES and total <= 1:
            whole = reduce(_add, (tree for tree, _ in shares))
            low, high = (1 - _SLIGHTLY, 1 + _SLIGHTLY) if total == 1 else (0, 0.99)
            yield Limit(whole, low, high)


def _add(left: Tree, right: Tree) -> Tree:
    return ("+", left, right)


def _parts(prompt: str, mentions: list[_Mention]) -> Iterator[Limit]:
    counts = [mention for mention in mentions if not mention.is_percent and mention.value >= 1]
    pairs = [
        (part, whole)
        for part, whole in pairwise(counts)
        if plausible.joins_part_to_whole(prompt[part.span[1] : whole.span[0]])
    ]
    for at, part in enumerate(counts):
        earlier, later = counts[max(at - _NEAREST, 0) : at], counts[at + 1 : at + 1 + _NEAREST]
        larger = [other for other in earlier if other.value > part.value]
        if plausible.is_part_of_earlier(part.before, part.after):
            pairs += [(part, whole) for whole in _most_alike(part, larger) or larger[-1:]]
        # Any number may be a part of the largest that counts the same things.
        by_size = sorted(earlier + later, key=lambda other: other.value)
        pairs += [(part, whole) for whole in _most_alike(part, by_size)]
    for part, whole in pairs:
        if part.value < whole.value:
            yield Limit(("-", whole.tree, part.tree), _SLIGHTLY, math.inf)


def _totals(mentions: list[_Mention]) -> Iterator[Limit]:
    """A total that does not vary is still that of its parts: "of 5 pups, 3 ... and 2 ..."."""
    for at, total in enumerate(mentions):
        if not isinstance(total.tree, str):
            near = mentions[max(at - _NEAREST, 0) : at] + mentions[at + 1 : at + 1 + _NEAREST]
            for one, other in combinations(near, 2):
                if one.value + other.value == total.value and _most_alike(total, [one, other]):
                    exactly = float(total.value)
                    yield Limit(
                        _add(one.tree, other.tree), exactly - _SLIGHTLY, exactly + _SLIGHTLY
                    )


def _most_alike(part: _Mention, others: list[_Mention]) -> list[_Mention]:
    """The last of those that count most nearly the same things, or none."""
    things = plausible.things_counted(part.before, part.after)
    shared = {len(things & plausible.things_counted(m.before, m.after)): m for m in others}
    return [shared[max(shared)]] if any(shared) else []
