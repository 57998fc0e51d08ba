"""Building trees, and undoing the operations around an unknown."""

from collections.abc import Callable
from fractions import Fraction

from template_lens.text.arithmetic.formula import ONE, ZERO, Operator, Tree, compute, names
from template_lens.text.arithmetic.operations import is_long

# Two trees that are said to be equal.
Pair = tuple[Tree, Tree]

MINUS_ONE, TWO, THREE = Fraction(-1), Fraction(2), Fraction(3)


def combine(operator: Operator, a: Tree, b: Tree) -> Tree:
    """An operation, without the zeros, ones and double signs that solving would leave in it."""
    if b == (ZERO if operator in ("+", "-") else ONE):
        return a
    if isinstance(a, Fraction) and isinstance(b, Fraction):
        value: Fraction | None = compute((operator, a, b), {})
        return (operator, a, b) if value is None or is_long(value) else value
    one, other = _opposite(a), _opposite(b)
    match operator:
        case "+" | "-" if other is not None:
            return combine("-" if operator == "+" else "+", a, other)
        case "+" if a == ZERO:
            return b
        case "+" if one is not None:
            return combine("-", b, one)
        case "+" | "-" if a == b:
            return ("*", TWO, a) if operator == "+" else ZERO
        case "*" | "/" if a == ZERO or (b == ZERO and operator == "*"):
            return ZERO
        case "*" | "/" if one is not None or other is not None:
            product = combine(operator, a if one is None else one, b if other is None else other)
            return product if one is not None and other is not None else negated(product)
        case "*" if a == ONE:
            return b
        case "*" if isinstance(b, tuple) and b[0] == "/" and b[1:][0] == ONE:
            return combine("/", a, b[-1])
    return (operator, a, b)


def negated(tree: Tree) -> Tree:
    return combine("-", ZERO, tree)


def _opposite(tree: Tree) -> Tree | None:
    """What stands after a tree's minus sign, if it opens with one."""
    if isinstance(tree, Fraction):
        return -tree if tree < 0 else None
    return tree[-1] if isinstance(tree, tuple) and tree[0] == "-" and tree[1:][0] == ZERO else None


def isolate(left: Tree, right: Tree, is_unknown: Callable[[str], bool]) -> list[Pair]:
    """An equation with all undone that can be: `x - 1 = 3` and `x - 1 = -3` for `|x - 1| = 3`."""

    def has_unknown(tree: Tree) -> bool:
        return any(map(is_unknown, names(tree)))

    if has_unknown(right):
        if has_unknown(left):
            return [(left, right)]
        left, right = right, left
    if not isinstance(left, tuple) or sum(map(has_unknown, left[1:])) != 1:
        return [(left, right)]
    is_first = has_unknown(left[1:][0])
    inner, other = (left[1:][0], left[-1]) if is_first else (left[-1], left[1:][0])
    values = _undone(left[0], right, other, is_first)
    return [own for value in values for own in isolate(inner, value, is_unknown)] or [(left, right)]


def _undone(operator: Operator, result: Tree, other: Tree, is_first: bool) -> list[Tree]:
    """What one operand of an operation may be, given the other and the result."""
    match operator, is_first:
        case "+" | "*", _:
            return [combine("-" if operator == "+" else "/", result, other)]
        case "-" | "/", True:
            return [combine("+" if operator == "-" else "*", result, other)]
        case "-" | "/", False:
            return [combine(operator, other, result)]
        case "**", True:
            root: Tree = ("**", result, combine("/", ONE, other))
            root = ("sqrt", result) if other == TWO else root
            return [root, negated(root)]
        case "**", False:
            return [("log", result, other)]
        case "log", _:
            return [("**", other, result) if is_first else ("**", other, ("/", ONE, result))]
        case "sqrt" | "cbrt", _:
            return [("**", result, TWO if operator == "sqrt" else THREE)]
        case "abs", _:
            return [result, negated(result)]
    return []
