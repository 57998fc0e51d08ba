"""Statements, read afresh by a library's parser and judged by SymPy.

Only the worker of `bounded` imports this. It shares no code with the reader that fills the words.
"""

import random
from collections.abc import Sequence
from typing import Any

import sympy

from template_lens.text import symbolic

# Stands for the first numeral that varies, so that one parse serves all variants.
_PLACEHOLDER = 7001
_DIGITS = 30
_LARGEST_EXPONENT = 1000


def first_false(statements: Sequence[Sequence[Sequence[str]]]) -> list[int | None]:
    """For each statement, the first variant in which it is false, though true in the original.

    A statement is its words, and a word is its text in each variant.
    """
    return [_first_false(own) for own in statements]


def _first_false(words: Sequence[Sequence[str]]) -> int | None:
    original = _links(words, 0)
    true = [at for at, link in enumerate(original) if _holds(*link)]
    for variant in range(1, len(words[0])) if true else ():
        links = _links(words, variant)
        if len(links) == len(original) and any(_holds(*links[at]) is False for at in true):
            return variant
    return None


def _links(words: Sequence[Sequence[str]], variant: int) -> list[tuple[Any, dict[Any, Any]]]:
    """Each relation of a chain, with the values of its placeholders."""
    pieces: list[str] = []
    numerals: dict[Any, Any] = {}
    for fills in words:
        text, digits = fills[variant], fills[variant].strip()
        # Other fills may change how the text parses, and so are left in it.
        if len(set(fills)) > 1 and digits.isascii() and digits.isdigit():
            text = text.replace(digits, str(number := _PLACEHOLDER + len(pieces)))
            numerals[sympy.Integer(number)] = sympy.Integer(digits)
            numerals[sympy.Integer(-number)] = -sympy.Integer(digits)
        pieces.append(text)
    links = _relations("".join(pieces))
    kept = {abs(number) for link in links for number in link.atoms(sympy.Integer)}
    if links and not kept.issuperset(map(abs, numerals)):
        # The parser has worked a placeholder into another number.
        links, numerals = _relations("".join(fills[variant] for fills in words)), {}
    return [(link, numerals) for link in links]


def _relations(text: str) -> list[Any]:
    chain = symbolic.read(text, degrees=True)
    links = getattr(chain, "_unsorted_args", [chain])
    return [own for own in links if isinstance(own, sympy.core.relational.Relational)]


def _holds(link: Any, numerals: dict[Any, Any]) -> bool | None:
    """Whether a relation is true whatever its letters are. None if that cannot be told."""
    rng = random.Random(0)
    letters = sorted(link.free_symbols, key=str)
    if letters and link.rel_op != "==":
        return None
    point = numerals | {own: sympy.Rational(rng.randint(1000, 9999), 97) for own in letters}
    try:
        left, right = (complex(_value(side, point).evalf(_DIGITS)) for side in link.args)
    except (ArithmeticError, AttributeError, TypeError, ValueError):
        return None
    is_equal = abs(left - right) <= 1e-12 * max(abs(left), abs(right), 1e-3)
    if link.rel_op in ("==", "!="):
        return bool(is_equal == (link.rel_op == "=="))
    return bool(
        "=" in link.rel_op if is_equal else (left.real < right.real) == ("<" in link.rel_op)
    )


def _value(part: Any, point: dict[Any, Any]) -> Any:
    """A part worked out at a point. What could take long is refused."""
    if part in point or not part.args:
        return point.get(part, part)
    if isinstance(part, (sympy.Sum, sympy.Product, sympy.Integral, sympy.Limit)):
        raise ValueError
    arguments = [_value(own, point) for own in part.args]
    grows = isinstance(part, (sympy.Pow, sympy.factorial, sympy.binomial, sympy.exp))
    if grows and abs(arguments[-1]) > _LARGEST_EXPONENT:
        raise OverflowError
    return part.func(*arguments)
