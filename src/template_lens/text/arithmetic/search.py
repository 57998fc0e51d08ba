"""Guessing the arithmetic behind a number that has no equation before it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from template_lens.text.arithmetic.formula import Tree

# Three operands can reach almost any small number by chance.
_SMALLEST_LONG_RESULT = 13
_MOST_IN_LONG = 8
_MOST_IN_TOTAL = 5


class Term(NamedTuple):
    tree: Tree
    value: float


def explain(target: float, values: Mapping[str, float], tolerance: float) -> list[Tree]:
    """The shortest expressions over these names that give the target, the earliest names first."""
    terms = [Term(*item) for item in values.items()]

    def hits(guesses: Iterator[Term]) -> list[Tree]:
        return [guess.tree for guess in guesses if abs(guess.value - target) <= tolerance]

    pairs = (guess for at, b in enumerate(terms) for a in terms[: at + 1] for guess in _pair(a, b))
    found = hits(pairs) + hits(_totals(terms[:_MOST_IN_LONG]))
    if found or (target < _SMALLEST_LONG_RESULT and target == int(target)):
        return found
    return hits(_long(target, terms[:_MOST_IN_LONG], tolerance))


def _pair(a: Term, b: Term) -> Iterator[Term]:
    yield Term(("+", a.tree, b.tree), a.value + b.value)
    yield Term(("*", a.tree, b.tree), a.value * b.value)
    for x, y in ((a, b), (b, a)) if a is not b else ():
        yield Term(("-", x.tree, y.tree), x.value - y.value)
        if y.value:
            yield Term(("/", x.tree, y.tree), x.value / y.value)


def _totals(terms: Sequence[Term]) -> Iterator[Term]:
    for size in range(3, _MOST_IN_TOTAL + 1):
        for parts in combinations(terms, size):
            tree = parts[0].tree
            for part in parts[1:]:
                tree = ("+", tree, part.tree)
            yield Term(tree, sum(part.value for part in parts))


def _long(target: float, terms: Sequence[Term], tolerance: float) -> Iterator[Term]:
    for a, b in combinations(terms, 2):
        for inner in _pair(a, b):
            x = inner.value
            for c in terms if x > 0 else ():
                y = c.value
                ways = (x + y, x * y, abs(x - y), y / x, x / y if y else 0)
                if (
                    c is not a
                    and c is not b
                    and any(abs(way - target) <= tolerance for way in ways)
                ):
                    yield from _pair(inner, c)
