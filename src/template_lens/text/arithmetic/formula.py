"""How a word follows from slots and earlier words: "s0", "(w7 + w9) * 60", "last(s2)".

A formula is saved as text and worked on as a tree.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any, Literal, TypeAlias, cast, get_args

from template_lens.text.arithmetic.numbers import spell_like

Operator: TypeAlias = Literal[
    "+", "-", "*", "/", "**", "abs", "sqrt", "cbrt", "factorial", "mod", "floor", "ceil", "round",
    "numerator", "denominator",
    # On letters and words. They have no value as numbers.
    "first", "last", "reverse", "length", "join", "after", "before", "pronoun", "object_pronoun",
]  # fmt: skip
# An operator followed by its arguments.
Operation: TypeAlias = tuple[Operator, *tuple["Tree", ...]]
# A name such as "s0" or "w12", a constant, or an operation.
Tree: TypeAlias = str | Fraction | Operation

ZERO, ONE, HUNDRED = Fraction(0), Fraction(1), Fraction(100)

# These bound the time that any text can take.
_MOST_BITS = 400
_LARGEST_FACTORIAL = 50
_MAX_LENGTH = 2000
_SYMBOLS: dict[type, Operator] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "**",
}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "**": 3}


def _power(base: Any, exponent: Any) -> Any:
    if exponent != int(exponent):
        above, below = _simplest(exponent).as_integer_ratio()
        return _power(_root(base, below), above)
    size = max(map(abs, Fraction(base).limit_denominator(10**9).as_integer_ratio()))
    if size.bit_length() * abs(exponent) > _MOST_BITS:
        raise OverflowError
    return base ** int(exponent)


def _root(value: Any, degree: int) -> Fraction:
    """Exact where the root is a fraction."""
    if value < 0 and degree % 2:
        return -_root(-value, degree)
    near = Fraction(math.pow(value, 1 / degree))
    simple = near.limit_denominator(10**4)
    return simple if degree < 10 and simple**degree == value else near


def _factorial(value: Any) -> Fraction:
    if value != int(value) or value > _LARGEST_FACTORIAL:
        raise OverflowError
    return Fraction(math.factorial(int(value)))


def _round(value: Any, places: Any) -> Fraction:
    # Halves go up, as they do at school.
    unit = _power(Fraction(10), places)
    return Fraction(math.floor(value * unit + Fraction(1, 2)), 1) / Fraction(unit)


def _simplest(value: Any) -> Fraction:
    # 0.16666666666666666 stands for 1/6.
    return Fraction(value).limit_denominator(10**5)


_OPERATIONS: dict[Operator, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": _power,
    "abs": abs,
    "sqrt": lambda value: _root(value, 2),
    "cbrt": lambda value: _root(value, 3),
    "factorial": _factorial,
    "mod": operator.mod,
    "floor": lambda value: Fraction(math.floor(value)),
    "ceil": lambda value: Fraction(math.ceil(value)),
    "round": _round,
    "numerator": lambda value: Fraction(_simplest(value).numerator),
    "denominator": lambda value: Fraction(_simplest(value).denominator),
}


def compute(tree: Tree, values: Mapping[str, Any]) -> Any:
    """The value of an arithmetic tree, or None where it has none."""
    try:
        return _compute(tree, values)
    except (ArithmeticError, KeyError, TypeError, ValueError):
        return None


def _compute(tree: Tree, values: Mapping[str, Any]) -> Any:
    if isinstance(tree, str):
        return values[tree]
    if isinstance(tree, tuple):
        return _OPERATIONS[tree[0]](*[_compute(part, values) for part in tree[1:]])
    return tree


def is_close(one: Fraction | None, other: Fraction | None) -> bool:
    """Equal, but for the noise in a number such as 10.666666666666664."""
    if one is None or other is None:
        return False
    return one == other or (
        max(one.denominator, other.denominator) > 10**6 and abs(one - other) * 10**12 < abs(one)
    )


def exact(value: Fraction) -> Fraction:
    """A value without the noise that roots and logarithms leave: 2 for √2 × √2."""
    simple = _simplest(value) if value.denominator > 10**12 else value
    return simple if is_close(value, simple) else value


def names(tree: Tree) -> list[str]:
    """The slots and words that a tree uses, in order."""
    if isinstance(tree, tuple):
        return [name for part in tree[1:] for name in names(part)]
    return [tree] if isinstance(tree, str) else []


def is_part(tree: Tree | None) -> bool:
    """Whether a tree gives one half of a fraction, which says little without the other."""
    return isinstance(tree, tuple) and tree[0] in ("numerator", "denominator")


def subtrees(tree: Tree) -> Iterator[Tree]:
    """A tree's parts at every depth, in the order of writing, and then the tree itself."""
    if isinstance(tree, tuple):
        for part in tree[1:]:
            yield from subtrees(part)
    yield tree


def substitute(tree: Tree, replace: Callable[[str], Tree]) -> Tree:
    if isinstance(tree, tuple):
        return (tree[0], *(substitute(part, replace) for part in tree[1:]))
    return replace(tree) if isinstance(tree, str) else tree


def render(tree: Tree, binding: int = 0) -> str:
    if isinstance(tree, str):
        return tree
    if isinstance(tree, Fraction):
        exact = 10**4 % tree.denominator == 0
        return spell_like(tree, "0") if exact and tree >= 0 else f"({tree})"
    name, parts = tree[0], tree[1:]
    if name not in _BINDING:
        return f"{name}({', '.join(map(render, parts))})"
    own = _BINDING[name]
    left, right = list(parts)
    text = f"{render(left, own + (name == '**'))} {name} {render(right, own + 1)}"
    return f"({text})" if own < binding else text


def parse(formula: str) -> Tree | None:
    if len(formula) > _MAX_LENGTH:
        return None
    try:
        return _tree(ast.parse(formula, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _tree(node: ast.expr) -> Tree:
    match node:
        case ast.Name(name):
            return name
        case ast.Constant(int() | float() as value):
            return Fraction(str(value))
        case ast.UnaryOp(ast.USub(), value):
            return ("-", Fraction(0), _tree(value))
        case ast.BinOp(left, symbol, right) if type(symbol) in _SYMBOLS:
            return (_SYMBOLS[type(symbol)], _tree(left), _tree(right))
        case ast.Call(ast.Name(name), arguments) if name in get_args(Operator):
            return (cast(Operator, name), *map(_tree, arguments))
    raise ValueError


def evaluate(formula: str, values: Mapping[str, Fraction]) -> Fraction | None:
    """The value of a saved formula, or None where it is not arithmetic or divides by zero."""
    tree = parse(formula)
    value: Fraction | None = None if tree is None else compute(tree, values)
    return value


def operands(formula: str) -> list[str]:
    """The slots and words that a saved formula uses, in order."""
    return re.findall(r"\b[sw][0-9]+\b", formula)
