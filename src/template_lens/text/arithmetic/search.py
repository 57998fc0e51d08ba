"""Guessing the arithmetic behind a number that has no equation before it."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, permutations
from typing import NamedTuple

from template_lens.text.arithmetic.formula import Tree

_ONE, _HUNDRED = Fraction(1), Fraction(100)
# Three operands can reach almost any small number by chance.
_SMALLEST_LONG_RESULT = 13
_MOST_TERMS = 9


class Term(NamedTuple):
    tree: Tree
    value: float
    cost: float  # how unlikely an operand it is, in nats
    varies: bool
    percent: bool = False


def explain(target: float, terms: Sequence[Term], tolerance: float) -> list[tuple[float, Tree]]:
    """Short expressions over the terms that give the target, each with its cost, cheapest first."""
    terms = sorted(terms, key=lambda term: term.cost)

    def hits(guesses: Iterator[Term]) -> list[tuple[float, Tree]]:
        found = (g for g in guesses if g.varies and abs(g.value - target) <= tolerance)
        return sorted(((g.cost, g.tree) for g in found), key=lambda hit: hit[0])

    short = hits(_short(terms[: 2 * _MOST_TERMS]))
    varying = [term for term in terms if term.varies][:_MOST_TERMS]
    found = sorted(short + hits(_totals(varying)), key=lambda hit: hit[0])
    if found or (target < _SMALLEST_LONG_RESULT and target == int(target)):
        return found
    return hits(_long(terms[:_MOST_TERMS]))


def _pair(a: Term, b: Term, cost: float = 0.0) -> Iterator[Term]:
    cost, varies = a.cost + b.cost + cost, a.varies or b.varies
    # A constant scales a quantity far more often than it is added to one.
    additive = cost + 1.5 * (isinstance(a.tree, Fraction) or isinstance(b.tree, Fraction))
    yield Term(("+", a.tree, b.tree), a.value + b.value, additive, varies)
    yield Term(("*", a.tree, b.tree), a.value * b.value, cost + 0.1, varies)
    for x, y in ((a, b), (b, a)):
        yield Term(("-", x.tree, y.tree), x.value - y.value, additive, varies)
        if y.value:
            yield Term(("/", x.tree, y.tree), x.value / y.value, cost + 0.2, varies)


def _shares(term: Term) -> Iterator[Term]:
    """20% as 0.2, 1.2 and 0.8."""
    share, value = ("/", term.tree, _HUNDRED), term.value / 100
    yield term._replace(tree=share, value=value)
    yield term._replace(tree=("+", _ONE, share), value=1 + value, cost=term.cost + 0.5)
    yield term._replace(tree=("-", _ONE, share), value=1 - value, cost=term.cost + 0.5)


def _short(terms: Sequence[Term]) -> Iterator[Term]:
    for a, b in combinations(terms, 2):
        yield from _pair(a, b)
    for term in terms:
        if term.percent:
            yield term._replace(tree=("-", _HUNDRED, term.tree), value=100 - term.value)
            yield term._replace(tree=("+", _HUNDRED, term.tree), value=100 + term.value)
            for share in _shares(term):
                yield share
                products = (_pair(other, share) for other in terms if other is not term)
                yield from (g for guesses in products for g in guesses if _is_scaling(g))
        elif 0 < term.value < 1:
            yield term._replace(tree=("-", _ONE, term.tree), value=1 - term.value, cost=1.0)
            yield term._replace(tree=("*", term.tree, _HUNDRED), value=100 * term.value, cost=1.0)
        elif term.varies:
            yield Term(("*", term.tree, term.tree), term.value**2, term.cost + 2.5, True)
            yield Term(("+", term.tree, _ONE), term.value + 1, term.cost + 3.0, True)
            yield Term(("-", term.tree, _ONE), term.value - 1, term.cost + 3.0, True)


def _is_scaling(guess: Term) -> bool:
    return isinstance(guess.tree, tuple) and guess.tree[0] in ("*", "/")


def _totals(terms: Sequence[Term]) -> Iterator[Term]:
    for size in range(3, min(len(terms), 5) + 1):
        for parts in combinations(terms, size):
            tree = parts[0].tree
            for part in parts[1:]:
                tree = ("+", tree, part.tree)
            cost = 0.5 + sum(part.cost for part in parts)
            yield Term(tree, sum(part.value for part in parts), cost, True)


def _long(terms: Sequence[Term]) -> Iterator[Term]:
    for a, b, c in permutations(range(len(terms)), 3):
        if a < b:
            for inner in _pair(terms[a], terms[b], 1.0):
                if inner.value > 0:
                    yield from _pair(inner, terms[c])
