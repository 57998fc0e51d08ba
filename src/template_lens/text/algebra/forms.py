"""The forms into which a step puts a quadratic, and what they make of its new numerals."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from template_lens.text.algebra.polynomials import Expansion, TooLarge, letters, powers_of
from template_lens.text.arithmetic.formula import Tree, compute, is_close, subtrees
from template_lens.text.arithmetic.matching import Values, match, terms_of, total_of
from template_lens.text.arithmetic.solving import TWO, Pair, combine, negated


def completed_squares(tree: Tree, values: Values) -> Iterator[Pair]:
    """The 9 of `x² + 6x + 9`, wherever those three terms stand side by side."""
    for part in subtrees(tree):
        terms = terms_of(part)
        if len(terms) < 3 or letters(terms[-1][0]):
            continue
        # A longer sum holds each of its openings, so its last three terms are enough.
        own = _coefficients(total_of(terms[-3:]), values)
        if own.keys() == {0, 1, 2}:
            square = combine("/", ("**", combine("/", own[1], TWO), TWO), own[2])
            if is_close(compute(square, values), compute(own[0], values)):
                yield square, own[0]


def linear_factors(
    factors: Sequence[Tree], roots: Sequence[Tree], values: Values
) -> Iterator[Pair]:
    """The 3 and the 2 of `(3x + 2)(2x + 5)`, from the root -2/3 in its lowest terms."""
    for factor in factors:
        own = _coefficients(factor, values)
        if own.keys() == {0, 1} and not isinstance(own[1], Fraction):
            given = combine("/", negated(own[0]), own[1])
            for root in roots:
                if is_close(compute(root, values), compute(given, values)):
                    yield from match(root, given, values)


def _coefficients(tree: Tree, values: Values) -> dict[int, Tree]:
    """Of a polynomial in one letter, by degree. Empty for anything else."""
    unknown = letters(tree)
    try:
        return dict(powers_of(Expansion(values).of(tree), unknown[0])) if len(unknown) == 1 else {}
    except TooLarge:
        return {}
