"""Whether two texts are the same mathematics. Only the process of `bounded` imports this."""

import re
from collections.abc import Sequence
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from template_lens.text.symbolic import read

# A decimal stands for an irrational number only with this many places, all of them right.
_ROUNDED = re.compile(r"-?\d*\.(\d{4,})")
_DIGITS = 60
# Expressions are compared with their letters near each of these.
_POINTS = (0.37, 1.93, 7.61, 23.3)
_FUNCTIONS = "fghFGHPQT"


def are_equal(given: str, wanted: str) -> bool:
    one, other = read(given, _FUNCTIONS), read(wanted, _FUNCTIONS)
    if one is None or other is None:
        return False
    rounded = _ROUNDED.fullmatch(given) or _ROUNDED.fullmatch(wanted)
    if rounded and all(isinstance(side, sympy.Expr) and side.is_number for side in (one, other)):
        step = sympy.Rational(1, 10 ** len(rounded[1]))
        return bool(abs((one - other).evalf(_DIGITS)) <= step / 2 and abs(other) >= 100 * step)
    return _same(one, other)


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, sympy.Rel) and isinstance(other, sympy.Rel):
        return _same_relation(one, other)
    for kind in (sympy.FiniteSet, sympy.And, sympy.Union):
        if isinstance(one, kind) and isinstance(other, kind):
            return _same_members(one.args, other.args)
    if one.is_Matrix and other.is_Matrix:
        return one.shape == other.shape and _same_in_order(list(one.doit()), list(other.doit()))
    if isinstance(one, sympy.Expr) and isinstance(other, sympy.Expr):
        return all(_are_close(*values) for values in _at_points(one, other))
    if type(one) is type(other) and isinstance(one, sympy.Tuple | sympy.Interval):
        return _same_in_order(one.args, other.args)
    given, wanted = _as_value(one), _as_value(other)
    return bool(one == other) if given is one and wanted is other else _same(given, wanted)


def _as_value(answer: Any) -> Any:
    """What an answer says of its unknown: 3 for x = 3, and an interval for 2 < x < 7."""
    if isinstance(answer, sympy.Eq):
        is_name = isinstance(answer.lhs, sympy.Symbol | sympy.Tuple | AppliedUndef)
        return answer.rhs if is_name else answer
    if isinstance(answer, sympy.Rel | sympy.And) and len(answer.free_symbols) == 1:
        return answer.as_set()
    if isinstance(answer, sympy.FiniteSet) and all(own.is_Relational for own in answer.args):
        values = [_as_value(own) for own in sorted(answer.args, key=str)]
        if len(answer.free_symbols) == len(values):
            return read(f"({', '.join(map(sympy.latex, values))})") or answer
        if all(isinstance(value, sympy.Set) for value in values):
            return sympy.Union(*values)
    return answer


def _same_members(some: Sequence[Any], others: Sequence[Any]) -> bool:
    return all(any(_same(one, other) for other in others) for one in some) and all(
        any(_same(one, other) for one in some) for other in others
    )


def _same_in_order(some: Sequence[Any], others: Sequence[Any]) -> bool:
    return len(some) == len(others) and all(map(_same, some, others))


def _same_relation(one: Any, other: Any) -> bool:
    """The same sides, or a multiple of their difference: y = 2x + 1 is 4x - 2y = -2."""
    one, other = (own.reversed if ">" in own.rel_op else own for own in (one, other))
    if one.rel_op != other.rel_op:
        return False
    if _same_in_order(one.args, other.args):
        return True
    if not all(isinstance(side, sympy.Expr) for side in (*one.args, *other.args)):
        return False
    differences = _at_points(one.lhs - one.rhs, other.lhs - other.rhs)
    if not all(given and wanted for given, wanted in differences):
        return False
    first, *ratios = (given / wanted for given, wanted in differences)
    keeps_order = "<" not in one.rel_op or first.is_positive
    return bool(ratios and keeps_order) and all(_are_close(first, ratio) for ratio in ratios)


def _at_points(one: Any, other: Any) -> list[tuple[Any, Any]]:
    """The values of both at a few points. A use of an unknown function, as f(2), is a letter."""
    pair = sympy.Tuple(one, other).xreplace({sympy.Symbol("i"): sympy.I}).doit()
    letters = sorted(pair.free_symbols | pair.atoms(AppliedUndef), key=str)
    if not letters:
        return [tuple(pair)]
    points = (*_POINTS, -_POINTS[1]) if pair.has(sympy.Abs) else _POINTS
    return [
        tuple(pair.xreplace(_values(letters, point, turn)).doit())
        for turn, point in enumerate(points)
    ]


def _values(letters: Sequence[Any], near: float, turn: int) -> dict[Any, Any]:
    """A value for each letter, so that no simple relation holds between them."""
    return {
        letter: sympy.Float(near * sympy.prime(5 * place + turn + 1) ** 0.5, 2 * _DIGITS)
        for place, letter in enumerate(letters)
    }


def _are_close(one: Any, other: Any) -> bool:
    if one == other or (one.is_Rational and other.is_Rational):
        return bool(one == other)
    if not (one.is_finite and other.is_finite):
        return False
    one, other = one.evalf(_DIGITS), other.evalf(_DIGITS)
    return bool(abs(one - other) <= abs(other) / 10 ** (_DIGITS - 10))
