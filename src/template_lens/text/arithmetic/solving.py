"""Solving an equation for one of its names, where it is linear in that name."""

from fractions import Fraction

from template_lens.text.arithmetic.formula import ONE, ZERO, Operator, Tree, compute, names


def solve(left: Tree, right: Tree, name: str) -> Tree | None:
    """What `name` must be for the two sides to be equal, or None."""
    if name in names(right) and name not in names(left):
        left, right = right, left
    if names(left).count(name) == 1 and name not in names(right):
        return _isolate(left, right, name)
    one, other = _linear(left, name), _linear(right, name)
    if one is None or other is None:
        return None
    slope = _combine("-", one[0], other[0])
    return None if slope == ZERO else _combine("/", _combine("-", other[1], one[1]), slope)


def _isolate(side: Tree, value: Tree, name: str) -> Tree | None:
    match side:
        case str():
            return value
        case ("+" | "*" as operator, a, b):
            inner, other = (a, b) if name in names(a) else (b, a)
            return _isolate(inner, _combine("-" if operator == "+" else "/", value, other), name)
        case ("-" | "/" as operator, a, b) if name in names(a):
            return _isolate(a, _combine("+" if operator == "-" else "*", value, b), name)
        case ("-" | "/" as operator, a, b):
            return _isolate(b, _combine(operator, a, value), name)
    return None


def _linear(tree: Tree, name: str) -> tuple[Tree, Tree] | None:
    """The slope and the intercept."""
    if name not in names(tree):
        return ZERO, tree
    match tree:
        case str():
            return ONE, ZERO
        case ("+" | "-" | "*" | "/" as operator, a, b):
            one, other = _linear(a, name), _linear(b, name)
            if one is None or other is None:
                return None
            if operator in ("+", "-"):
                return _combine(operator, one[0], other[0]), _combine(operator, one[1], other[1])
            if other[0] == ZERO:
                return _combine(operator, one[0], b), _combine(operator, one[1], b)
            if one[0] == ZERO and operator == "*":
                return _combine("*", a, other[0]), _combine("*", a, other[1])
    return None


def _combine(operator: Operator, a: Tree, b: Tree) -> Tree:
    """An operation, without the zeros and ones that solving leaves in it."""
    if b == (ZERO if operator in ("+", "-") else ONE):
        return a
    if (operator, a) in (("+", ZERO), ("*", ONE)):
        return b
    if (operator in ("*", "/") and a == ZERO) or (operator == "*" and b == ZERO):
        return ZERO
    value: Fraction | None = compute((operator, a, b), {})
    return (operator, a, b) if value is None else value
