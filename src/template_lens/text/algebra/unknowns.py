"""Solving equations: for a letter, and for the new numerals of a step."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from itertools import combinations

from template_lens.text.algebra.polynomials import (
    Expansion,
    TooLarge,
    fingerprint,
    powers_of,
)
from template_lens.text.arithmetic.formula import (
    LETTER,
    ZERO,
    Tree,
    compute,
    is_close,
    names,
    replaced,
    subtrees,
)
from template_lens.text.arithmetic.matching import Values
from template_lens.text.arithmetic.passage import word_index
from template_lens.text.arithmetic.solving import TWO, Pair, combine, isolate, negated

MOST_NAMES = 80
_UNKNOWN = LETTER + "?"


def solve(left: Tree, right: Tree, letter: str, values: Values) -> list[Tree]:
    """What a letter may be, where it stands once or the equation is at most quadratic in it."""
    found: list[Tree] = []
    for one, other in isolate(left, right, letter.__eq__):
        is_solved = one == letter and letter not in names(other)
        found += [other] if is_solved else _roots(("-", one, other), letter, values)
    return [tree for tree in found if len(names(tree)) <= MOST_NAMES]


def _roots(tree: Tree, letter: str, values: Values) -> list[Tree]:
    coefficients: dict[int, Tree] = {}
    try:
        for degree, term in powers_of(Expansion(values, clears=True).of(tree), letter):
            coefficients[degree] = combine("+", coefficients.get(degree, ZERO), term)
    except TooLarge:
        return []
    degrees = [at for at, own in coefficients.items() if float(fingerprint(own, values) or 0)]
    if not degrees:
        return []
    lowest = min(degrees)
    c, b, a = (coefficients.get(lowest + step, ZERO) for step in range(3))
    zero: list[Tree] = [ZERO] if lowest else []
    match max(degrees) - lowest:
        case 0:
            return zero
        case 1:
            return [combine("/", negated(c), b), *zero]
        case 2:
            four_ac = combine("*", combine("*", Fraction(4), a), c)
            root: Tree = ("sqrt", combine("-", combine("**", b, TWO), four_ac))
            sums = combine("+", negated(b), root), combine("-", negated(b), root)
            return [*(combine("/", own, combine("*", TWO, a)) for own in sums), *zero]
    return []


def solve_numeral(left: Tree, right: Tree, name: str, values: Values) -> Tree | None:
    """The formula of a numeral that has the others' values as given."""
    unknown: dict[str, Tree] = {name: _UNKNOWN}
    trees = solve(replaced(left, unknown), replaced(right, unknown), _UNKNOWN, values)
    return next((own for own in trees if is_close(compute(own, values), values[name])), None)


def solve_numerals(
    pairs: Sequence[Pair], new: Collection[str], known: Mapping[str, Tree], values: Values
) -> dict[str, Tree]:
    """A formula for each new numeral that the pairs settle, over the words before it.

    `known` has the formulas of other numerals, which stand in for those that come later.
    """
    solved: dict[str, Tree] = {}

    def unknowns(pair: Pair) -> list[str]:
        used = dict.fromkeys(names(("-", *pair)))
        return [name for name in used if name in new and name not in solved]

    def solve_one() -> tuple[str, Tree] | None:
        for pair in pairs:
            if len(own := unknowns(pair)) == 1 and (
                (tree := solve_numeral(*pair, own[0], values)) is not None
            ):
                return own[0], tree
        twos = [pair for pair in pairs if len(unknowns(pair)) == 2]
        for one, other in combinations(twos, 2):
            first, second = sorted(unknowns(one), key=word_index)
            if {first, second} == set(unknowns(other)):
                tree = _eliminate(one, other, second, first, values)
                if tree is not None:
                    return first, tree
        # The 2 of 81 = 9² is the step's own.
        for part in (own for pair in twos for own in subtrees(("-", *pair))):
            match part:
                case ("**", _, str(exponent)) if (
                    unknowns((exponent, ZERO)) and values[exponent] == 2
                ):
                    return exponent, TWO
        return None

    while found := solve_one():
        solved[found[0]] = found[1]
    trees = {name: _before(name, tree, {**known, **solved}) for name, tree in solved.items()}
    return {name: tree for name, tree in trees.items() if len(names(tree)) <= MOST_NAMES}


def _eliminate(one: Pair, other: Pair, gone: str, kept: str, values: Values) -> Tree | None:
    """The 4 of `(x - 4)(x - 7)`, from the sum and the product of both."""
    for first, second in ((one, other), (other, one)):
        if (tree := solve_numeral(*first, gone, values)) is not None:
            left, right = (replaced(side, {gone: tree}) for side in second)
            if (found := solve_numeral(left, right, kept, values)) is not None:
                return found
    return None


def _before(name: str, tree: Tree, formulas: Mapping[str, Tree]) -> Tree:
    """A tree with each later word replaced by its own formula, where it has one."""
    for _ in range(4):
        later = [
            own for own in names(tree) if own in formulas and word_index(own) > word_index(name)
        ]
        tree = replaced(tree, {own: formulas[own] for own in later[:MOST_NAMES]})
    return tree
