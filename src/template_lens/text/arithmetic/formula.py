"""How a word follows from slots and earlier words: "s0", "(w7 + w9) * 60", "last(s2)".

A formula is saved as text and worked on as a tree.
"""

import ast
import math
import re
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any, TypeAlias, cast, get_args

from template_lens.text.arithmetic.numbers import spell_like
from template_lens.text.arithmetic.operations import LARGE_OPERATIONS, OPERATIONS
from template_lens.text.arithmetic.operations import Operator as Operator
from template_lens.text.arithmetic.operations import exact as exact
from template_lens.text.arithmetic.operations import is_close as is_close

# An operator followed by its arguments.
Operation: TypeAlias = tuple[Operator, *tuple["Tree", ...]]
# A name such as "s0" or "w12", a constant, or an operation.
Tree: TypeAlias = str | Fraction | Operation

ZERO, ONE, HUNDRED = Fraction(0), Fraction(1), Fraction(100)
PI, EULER = Fraction(math.pi), Fraction(math.e)
# Opens the name of a letter of algebra in a tree.
LETTER = "?"

_NAMED = {"pi": PI, "e": EULER}
_MAX_LENGTH = 2000
_SYMBOLS: dict[type, Operator] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "**",
}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "**": 3}


def compute(tree: Tree, values: Mapping[str, Any], *, may_be_large: bool = True) -> Any:
    """The value of an arithmetic tree, or None where it has none.

    Only a tree over slots alone may be large, as the question's 4^2014 is.
    """
    try:
        try:
            return _compute(tree, values, OPERATIONS)
        except OverflowError:
            if may_be_large and all(name[0] == "s" for name in names(tree)):
                return _compute(tree, values, LARGE_OPERATIONS)
            return None
    except (ArithmeticError, KeyError, TypeError, ValueError):
        return None


def _compute(tree: Tree, values: Mapping[str, Any], operations: Mapping[Operator, Any]) -> Any:
    if isinstance(tree, str):
        return values[tree]
    if isinstance(tree, tuple):
        return operations[tree[0]](*[_compute(part, values, operations) for part in tree[1:]])
    return tree


def names(tree: Tree) -> list[str]:
    """The slots, words and letters that a tree uses, in order."""
    found: list[str] = []
    waiting = [tree]
    while waiting:
        part = waiting.pop()
        if type(part) is tuple:
            waiting += part[:0:-1]
        elif type(part) is str:
            found.append(part)
    return found


def is_letter(name: str) -> bool:
    return name.startswith(LETTER)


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


def replaced(tree: Tree, trees: Mapping[str, Tree]) -> Tree:
    """A tree in which some names stand for other trees."""
    return substitute(tree, lambda name: trees.get(name, name)) if trees else tree


def render(tree: Tree, binding: int = 0) -> str:
    if isinstance(tree, str):
        return tree
    if isinstance(tree, Fraction):
        if tree in (PI, EULER):
            return "pi" if tree == PI else "e"
        ends = 10**4 % tree.denominator == 0
        return spell_like(tree, "0") if ends and tree >= 0 else f"({tree})"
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
            return _NAMED.get(name, name)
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
