"""Which part of one expression each part of an equal one restates.

In `9 * 60 + 5 = 540 + 5`, the 540 is `9 * 60` and the 5 is the 5. Parts are paired by their values.
That may err, so a statement is always checked as it is written, and not by its pairs.
"""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import reduce
from itertools import combinations

from template_lens.text.arithmetic.formula import (
    ONE,
    ZERO,
    Operation,
    Tree,
    compute,
    is_close,
    names,
)
from template_lens.text.arithmetic.solving import TWO, Pair, combine, negated

Values = Mapping[str, Fraction]
# A term with its sign, or a factor with its exponent: 1 or -1.
Part = tuple[Tree, int]

_MOST_GROUPED = 8
_MOST_PARTS = 40


def match(old: Tree, new: Tree, values: Values) -> list[Pair]:
    """The smallest pairs of equal parts. `old` and `new` have one value."""
    if old == new:
        return []
    if not isinstance(new, tuple):
        return [(old, new)]
    if new[0] not in ("+", "-", "*", "/"):
        return _match_arguments(old, new, values) or [(old, new)]
    return _common_denominator(old, new, values) + _match_parts(old, new, values)


def _common_denominator(old: Tree, new: Tree, values: Values) -> list[Pair]:
    """The 24 of `3/8 + 5/12 = 9/24 + 10/24`."""
    ones, others = (
        [own for term, _ in terms_of(side) for own, power in factors_of(term) if power < 0]
        for side in (old, new)
    )
    if len(terms_of(old)) < 2 or not ones or len({compute(own, values) for own in others}) != 1:
        return []
    least = reduce(lambda a, b: ("lcm", a, b), ones)
    # One fraction alone may be the sum in its lowest terms.
    is_step = len(others) > 1 or len(names(new)) > 2
    is_least = compute(least, values) == compute(others[0], values)
    return [(least, own) for own in others] if is_step and is_least else []


def _match_parts(old: Tree, new: Operation, values: Values) -> list[Pair]:
    if len(terms := terms_of(new)) > 1:
        return _match_terms(old, terms, values) or _mixed(old, new, values) or [(old, new)]
    spread = _multiplied_out(terms) if new[0] == "/" and len(terms_of(old)) > 1 else []
    if len(spread) > 1 and _common_denominator(old, new, values):
        return _match_terms(old, spread, values) or [(old, new)]
    if len(names(new)) < 2 and not any(isinstance(own, tuple) for own in new[1:]):
        return [(old, new)]
    return _match_factors(old, new, values) or [(old, new)]


def _mixed(old: Tree, new: Tree, values: Values) -> list[Pair]:
    """`47/6 = 7 + 5/6`."""
    match new:
        case ("+", str(whole), ("/", str(), str()) as part) if values.get(whole) == compute(
            ("floor", old), values
        ):
            return [(("floor", old), whole), *match(("mod", old, ONE), part, values)]
    return []


def _match_arguments(old: Tree, new: Operation, values: Values) -> list[Pair]:
    if not isinstance(old, tuple) or (old[0], len(old)) != (new[0], len(new)):
        return []
    pairs = list(zip(old[1:], new[1:], strict=True))
    if not all(is_close(compute(one, values), compute(other, values)) for one, other in pairs):
        return []
    return _without_square(old, new, values) or _each(pairs, values)


def terms_of(tree: Tree, sign: int = 1) -> list[Part]:
    match tree:
        case ("+" | "-" as operator, a, b):
            return terms_of(a, sign) + terms_of(b, sign if operator == "+" else -sign)
    return [] if tree == ZERO else [(tree, sign)]


def factors_of(tree: Tree, exponent: int = 1) -> list[Part]:
    """Without their signs."""
    match tree:
        case ("*" | "/" as operator, a, b):
            power = exponent if operator == "*" else -exponent
            return factors_of(a, exponent) + factors_of(b, power)
        case ("-", Fraction(numerator=0), a):
            return factors_of(a, exponent)
        case Fraction():
            return [] if abs(tree) == 1 else [(abs(tree), exponent)]
    return [(tree, exponent)]


def total_of(terms: list[Part]) -> Tree:
    total: Tree = ZERO
    for tree, sign in terms:
        total = combine("+" if sign > 0 else "-", total, tree)
    return total


def _product(factors: list[Part]) -> Tree:
    total: Tree = ONE
    for tree, exponent in sorted(factors, key=lambda part: -part[1]):
        total = combine("*" if exponent > 0 else "/", total, tree)
    return total


def _each(pairs: list[Pair], values: Values) -> list[Pair]:
    return [own for one, other in pairs for own in match(one, other, values)]


def _match_terms(old: Tree, new: list[Part], values: Values) -> list[Pair]:
    """Term by term, also once the old terms' brackets are multiplied out."""
    terms = terms_of(old)
    options = [terms, _multiplied_out(terms)]
    pairs, rest, unpaired = min(
        (_paired(own, new, values, is_sum=True) for own in options if len(own) <= _MOST_PARTS),
        key=lambda found: len(found[2]) or bool(found[1]),
        default=([], terms, new),
    )
    for (one, sign), (other, own) in combinations(unpaired[:_MOST_GROUPED], 2):
        cancel = sign != own and is_close(compute(one, values), compute(other, values))
        if cancel and (one, sign) in unpaired and (other, own) in unpaired:
            pairs.append((one, other))
            unpaired = [part for part in unpaired if part not in ((one, sign), (other, own))]
    if not pairs:
        return []
    return _each(
        pairs + ([(total_of(rest), total_of(unpaired))] if rest or unpaired else []), values
    )


def _multiplied_out(terms: list[Part]) -> list[Part]:
    found: list[Part] = []
    for tree, sign in terms:
        match tree:
            case ("*" | "/" as operator, a, b):
                ones = _multiplied_out(terms_of(a, sign))
                others = _multiplied_out(terms_of(b)) if operator == "*" else [(b, 1)]
                found += [
                    (combine(operator, one, other), first * second)
                    for one, first in ones[:_MOST_PARTS]
                    for other, second in others[:_MOST_PARTS]
                ]
            case _:
                found.append((tree, sign))
    return found


def _paired(
    old: list[Part], new: list[Part], values: Values, *, is_sum: bool
) -> tuple[list[Pair], list[Part], list[Part]]:
    """The pairs, and the old and the new parts that are left. A new part may join several old."""
    join = total_of if is_sum else _product

    def size(part: Part) -> Fraction | None:
        value: Fraction | None = compute(join([part]), values)
        return value if is_sum or value is None else abs(value)

    rest = [(part, own) for part in old if (own := size(part)) is not None]
    if len(rest) < len(old):
        return [], old, new
    pairs, unpaired = [], [(part, size(part)) for part in new]
    for count in (1, 2, 3):
        for part, wanted in list(unpaired):
            if count > 1 and (len(unpaired) < 2 or len(rest) > _MOST_GROUPED):
                break
            for group in combinations(range(len(rest)), count):
                sizes = [rest[at][1] for at in group]
                if is_close(sum(sizes, ZERO) if is_sum else math.prod(sizes, start=ONE), wanted):
                    one = join([(rest[at][0][0], rest[at][0][1] * part[1]) for at in group])
                    pairs.append((_signed_like(one, part[0], values), part[0]))
                    rest = [own for at, own in enumerate(rest) if at not in group]
                    unpaired.remove((part, wanted))
                    break
    return pairs, [part for part, _ in rest], [part for part, _ in unpaired]


def _signed_like(tree: Tree, other: Tree, values: Values) -> Tree:
    is_opposite = (compute(tree, values) or 0) * (compute(other, values) or 0) < 0
    return negated(tree) if is_opposite else tree


def _match_factors(old: Tree, new: Tree, values: Values) -> list[Pair]:
    ones, others = factors_of(old), factors_of(new)
    if not compute(new, values) and len(ones) != len(others):
        return []
    if not others:
        return []
    if len(others) == 1:
        ((tree, exponent),) = others
        one = old if exponent == 1 else _product([(own, -power) for own, power in ones])
        return match(_signed_like(one, tree, values), tree, values)
    pairs, rest, unpaired = _paired(ones, others, values, is_sum=False)
    if not rest and not unpaired and len(ones) == len(others):
        return _each(pairs, values)
    if simplest := [*_in_simplest_form(_signed_like(old, ONE, values), others, values)]:
        return simplest
    if halves := _by_halves(ones, others, values):
        return _each(halves, values)
    if not pairs or not (rest or unpaired):
        return _each(pairs, values)
    one, other = _product(rest), _product(unpaired)
    return _each([*pairs, (_signed_like(one, other, values), other)], values)


def _by_halves(old: list[Part], new: list[Part], values: Values) -> list[Pair]:
    """Numerator with numerator and denominator with denominator, if those are equal."""
    halves = []
    for exponent in (1, -1):
        one, other = (
            _product([(t, 1) for t, own in side if own == exponent]) for side in (old, new)
        )
        one = _signed_like(one, other, values)
        if other == ONE or not is_close(compute(one, values), compute(other, values)):
            return []
        halves.append((one, other))
    return halves


def _in_simplest_form(old: Tree, new: list[Part], values: Values) -> Iterator[Pair]:
    """The numerals of `3/4`, `5√3` or `2π/3` have one value only, if nothing more can cancel."""
    numerals = {exponent: tree for tree, exponent in new if isinstance(tree, str)}
    rest = [part for part in new if not isinstance(part[0], str)]
    if len(numerals) + len(rest) < len(new):
        return
    pairs: list[Pair] = []
    ratio = old
    for tree, exponent in rest:
        if isinstance(tree, tuple) and tree[0] == "sqrt" and exponent == 1 and not pairs:
            pairs.append((("squarefree", ("**", old, TWO)), tree[-1]))
        elif not isinstance(tree, Fraction):
            return
        ratio = combine("/" if exponent == 1 else "*", ratio, tree)
    if len(numerals) == 2:
        pairs += [(("numerator", ratio), numerals[1]), (("denominator", ratio), numerals[-1])]
    else:
        pairs += [(ratio, _product([(tree, exponent)])) for exponent, tree in numerals.items()]
    if all(is_close(compute(one, values), compute(other, values)) for one, other in pairs):
        yield from pairs


def _without_square(old: Tree, new: Tree, values: Values) -> list[Pair]:
    """`√75 = √(25 × 3)`."""
    match old, new:
        case ("sqrt", str() as whole), ("sqrt", ("*", a, b)):
            free: Tree = ("squarefree", whole)
            for one, other in ((a, b), (b, a)):
                if compute(free, values) == compute(one, values):
                    return [(free, one), *match(("/", whole, free), other, values)]
    return []
