"""Expressions with letters: their values at probes, and their coefficients as trees."""

from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import product
from zlib import crc32

from template_lens.text.arithmetic.formula import (
    ONE,
    ZERO,
    Tree,
    compute,
    is_close,
    is_letter,
    names,
    substitute,
)
from template_lens.text.arithmetic.matching import Values, match
from template_lens.text.arithmetic.solving import MINUS_ONE, Pair, combine, negated

# Each letter, or each part that is no polynomial, with its exponent.
Monomial = tuple[tuple[str, int], ...]
Polynomial = dict[Monomial, Tree]

IMAGINARY = "?i"
MOST_TERMS = 60
LARGEST_DEGREE = 12
# Sizes for the letters. Large ones suit roots and logarithms, and small ones exponents.
_PROBES = (Fraction(1009, 7), Fraction(2003, 3), Fraction(13, 3), Fraction(7, 2), Fraction(2, 7))


class TooLarge(ArithmeticError):
    """An expansion passed its limits."""


def letters(*trees: Tree) -> list[str]:
    return [*dict.fromkeys(name for tree in trees for name in names(tree) if is_letter(name))]


def at_probes(tree: Tree, values: Values, count: int = 2) -> list[Fraction]:
    """The first probes at which a tree has a value. One that is free of letters needs one only."""
    probes = (own for own in _PROBES if compute(at_probe(tree, own), values) is not None)
    return [probe for probe, _ in zip(probes, range(count if letters(tree) else 1), strict=False)]


def at_probe(tree: Tree, probe: Fraction) -> Tree:
    """A tree with an arbitrary value, near this size, for each of its letters."""
    return substitute(tree, lambda name: _value_of(name, probe) if is_letter(name) else name)


@lru_cache(maxsize=4096)
def _value_of(letter: str, probe: Fraction) -> Fraction:
    return probe * (1 + Fraction(crc32(f"{letter}{probe}".encode()) % 1009, 1009))


def fingerprint(tree: Tree, values: Values) -> str | None:
    """A text that is the same for expressions that are identically equal."""
    for probe in _PROBES:
        if (value := compute(at_probe(tree, probe), values)) is not None and abs(value) < 1e300:
            return f"{float(value):.11e}"
    return None


class Expansion:
    """Expands trees, and remembers the parts that are no polynomials, such as `√(x - 1)`."""

    def __init__(self, values: Values, *, clears: bool = False) -> None:
        """With `clears`, an expression is multiplied by its denominators that hold letters."""
        self._values, self._clears = values, clears
        self._parts: dict[str, Tree] = {}
        # Such a part's argument, beside that of its first occurrence.
        self.repeated: list[Pair] = []

    def of(self, tree: Tree) -> Polynomial:
        return self._ratio(tree)[0]

    def _ratio(self, tree: Tree) -> tuple[Polynomial, Polynomial]:
        unit: Polynomial = {(): ONE}
        if not letters(tree):
            return {(): tree}, unit
        match tree:
            case str():
                return {((tree, 1),): ONE}, unit
            case ("+" | "-" as operator, a, b):
                (one, below), (other, under) = self._ratio(a), self._ratio(b)
                if operator == "-":
                    other = {term: negated(own) for term, own in other.items()}
                if self.sizes(below) == self.sizes(under):
                    return _plus(one, other), below
                return _plus(_times(one, under), _times(other, below)), _times(below, under)
            case ("*", a, b):
                (one, below), (other, under) = self._ratio(a), self._ratio(b)
                return _times(one, other), _times(below, under)
            case ("/", a, b) if not letters(b):
                one, below = self._ratio(a)
                return {term: combine("/", own, b) for term, own in one.items()}, below
            case ("/", a, b) if self._clears:
                (one, below), (other, under) = self._ratio(a), self._ratio(b)
                return _times(one, under), _times(below, other)
            case ("/", a, b):
                return _times(self.of(a), self._part(("**", b, MINUS_ONE))), unit
            case ("**", a, b) if compute(b, self._values) in range(LARGEST_DEGREE + 1):
                (one, below), power, under = self._ratio(a), unit, unit
                for _ in range(int(compute(b, self._values))):
                    power, under = _times(power, one), _times(under, below)
                return power, under
        return self._part(tree), unit

    def _part(self, tree: Tree) -> Polynomial:
        assert isinstance(tree, tuple)
        name = f"{tree[0]}{[fingerprint(own, self._values) for own in tree[1:]]}"
        first = self._parts.setdefault(name, tree)
        if first is not tree and isinstance(first, tuple):
            self.repeated += zip(first[1:], tree[1:], strict=True)
        return {((name, 1),): ONE}

    def sizes(self, polynomial: Polynomial) -> dict[Monomial, Fraction]:
        """The coefficients in the original, without those that are zero."""
        sizes = {term: compute(own, self._values) for term, own in polynomial.items()}
        if None in sizes.values():
            raise TooLarge
        return {term: size for term, size in sizes.items() if not is_close(size, ZERO)}

    def pairs(self, old: Polynomial, new: Polynomial) -> list[Pair]:
        """The parts that are equal, if two polynomials are."""
        terms = dict.fromkeys((*old, *new))
        sides = ((old.get(term, ZERO), new.get(term, ZERO)) for term in terms)
        found = [pair for one, other in sides for pair in match(one, other, self._values)]
        repeated, self.repeated = self.repeated, []
        return found + [pair for own in repeated for pair in identity(*own, self._values) or ()]


def identity(old: Tree, new: Tree, values: Values) -> list[Pair] | None:
    """The parts that are equal in two forms of one expression. None if they expand otherwise."""
    for clears in (False, True):
        expansion = Expansion(values, clears=clears)
        try:
            (one, below), (other, under) = expansion._ratio(old), expansion._ratio(new)
            if ratio_of(expansion.sizes(below), expansion.sizes(under)) == 1:
                pairs = expansion.pairs(below, under)
            else:
                one, other, pairs = _times(one, under), _times(other, below), []
            sizes = expansion.sizes(one), expansion.sizes(other)
            if sizes == ({}, {}) or is_close(ratio_of(*sizes), ONE):
                return pairs + expansion.pairs(one, other)
        except TooLarge:
            return None
    return None


def ratio_of(old: Mapping[Monomial, Fraction], new: Mapping[Monomial, Fraction]) -> Fraction | None:
    """What the old coefficients are all multiplied by, if they are."""
    if not old or old.keys() != new.keys():
        return None
    first, *rest = (new[term] / size for term, size in old.items())
    return first if all(is_close(first, own) for own in rest) else None


def powers_of(polynomial: Polynomial, letter: str) -> Iterator[tuple[int, Tree]]:
    """Each term's degree in a letter, and the rest of that term."""
    for term, tree in polynomial.items():
        for name, exponent in term:
            if not is_letter(name):
                raise TooLarge
            if name != letter:
                tree = combine("*", tree, combine("**", name, Fraction(exponent)))
        yield dict(term).get(letter, 0), tree


def _plus(one: Polynomial, other: Polynomial) -> Polynomial:
    return one | {term: combine("+", one.get(term, ZERO), own) for term, own in other.items()}


def _times(one: Polynomial, other: Polynomial) -> Polynomial:
    total: Polynomial = {}
    for (first, a), (second, b) in product(one.items(), other.items()):
        exponents, coefficient = Counter(dict(first)) + Counter(dict(second)), combine("*", a, b)
        if exponents[IMAGINARY] > 1:
            exponents, coefficient = exponents - Counter({IMAGINARY: 2}), negated(coefficient)
        term = tuple(sorted(exponents.items()))
        total[term] = combine("+", total.get(term, ZERO), coefficient)
        if len(total) > MOST_TERMS or len(names(total[term])) > MOST_TERMS:
            raise TooLarge
    return total
