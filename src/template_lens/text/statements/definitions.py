"""The functions and operations that a problem defines, and points as their coordinates."""

from functools import reduce
from typing import TypeGuard

from template_lens.text.algebra.polynomials import TooLarge
from template_lens.text.algebra.unknowns import MOST_NAMES, solve
from template_lens.text.arithmetic.formula import (
    LETTER,
    Operation,
    Tree,
    is_letter,
    names,
    render,
    replaced,
    substitute,
    subtrees,
)
from template_lens.text.arithmetic.matching import Values
from template_lens.text.arithmetic.symbol import INVERSE

# Opens the name of a letter that stands for an unknown function's value at numbers: "f(3)".
APPLIED = LETTER + "@"
_VALUE = LETTER + "value"


class Definitions:
    def __init__(self, values: Values) -> None:
        self._values = values
        self._points: dict[str, Tree] = {}
        self._defined: dict[Tree, tuple[tuple[str, ...], Tree]] = {}

    def define(self, left: Tree, right: Tree) -> bool:
        """Take `f(x) = 2x + 1` or `v = (3, 4)` as a definition, if it is the first."""
        match left:
            case ("call", name, *arguments) if name not in self._defined and name not in names(
                right
            ):
                parameters = tuple(
                    own for own in arguments if isinstance(own, str) and is_letter(own)
                )
                is_general = len(set(parameters)) == len(arguments)
                if is_general and set(parameters).intersection(names(right)):
                    self._defined[name] = parameters, right
                    inverses = solve(right, _VALUE, parameters[0], self._values)
                    if len(inverses) == len(parameters) == 1:
                        self._defined[f"{name}{INVERSE}"] = (_VALUE,), inverses[0]
                    return True
        match left, right:
            case str(letter), ("point", *_) if is_letter(letter) and letter not in self._points:
                self._points[letter] = right
                return True
        return False

    def worked_out(self, tree: Tree | None) -> list[Tree]:
        """A tree with no function left in it, or a point's coordinates. Empty if too large."""
        try:
            return [] if tree is None else self._coordinates(replaced(tree, self._points), 0)
        except (TooLarge, ValueError):
            return []

    def _coordinates(self, tree: Tree, depth: int) -> list[Tree]:
        if not isinstance(tree, tuple) or not any(map(_is_special, subtrees(tree))):
            return [tree]
        parts = [self._coordinates(part, depth) for part in tree[1:]]
        flat = [own for part in parts for own in part]
        if tree[0] == "point":
            return flat
        if tree[0] == "call":
            return self._called(flat[0], flat[1:], depth)
        match tree[0], *parts:
            case _ if len(flat) == len(parts):
                return [(tree[0], *flat)]
            case "*", [_, _, *_] as one, [_, _, *_] as other:
                products: list[Tree] = [("*", *pair) for pair in zip(one, other, strict=True)]
                return [reduce(lambda a, b: ("+", a, b), products)]
            case ("*" | "-", [factor], point) if tree[0] == "*" or factor == 0:
                return [(tree[0], factor, own) for own in point]
            case ("*" | "/", point, [factor]):
                return [(tree[0], own, factor) for own in point]
            case ("+" | "-", one, other):
                return [(tree[0], *pair) for pair in zip(one, other, strict=True)]
        raise ValueError

    def _called(self, name: Tree, arguments: list[Tree], depth: int) -> list[Tree]:
        if name in self._defined:
            parameters, body = self._defined[name]
            tree = replaced(body, dict(zip(parameters, arguments, strict=True)))
            if depth > 4 or len(names(tree)) > MOST_NAMES:
                raise TooLarge
            return self._coordinates(tree, depth + 1)
        match name, arguments:
            case "?C", [total, taken]:
                return [("choose", total, taken)]
            case "?P", [total, taken]:
                return [("*", ("choose", total, taken), ("factorial", taken))]
        shapes = [substitute(own, lambda n: self._values.get(n, n)) for own in arguments]
        is_at_numbers = any(not names(own) for own in shapes)
        return [f"{APPLIED if is_at_numbers else LETTER}{name}({', '.join(map(render, shapes))})"]


def is_call(tree: Tree | None) -> TypeGuard[Operation]:
    return isinstance(tree, tuple) and tree[0] == "call"


def _is_special(tree: Tree) -> bool:
    return isinstance(tree, tuple) and tree[0] in ("call", "point")
