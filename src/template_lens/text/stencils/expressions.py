"""The expressions of a stencil: a small part of Python, exact, and bounded in time and memory.

simpleeval walks the tree. Its own limits let `4000000 ** 4000000` and `"%999999999d" % 1`
through, so the operators, functions and methods are listed here and every value is measured.
"""

import ast
import operator
import warnings
from collections.abc import Callable, Collection, Mapping
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import partial
from typing import Any

from simpleeval import DEFAULT_OPERATORS, InvalidExpression, SimpleEval

from template_lens.errors import TemplateLensError

MAX_SOURCE = 1_000
MAX_NODES = 200
MAX_DIGITS = 100
MAX_LENGTH = 10_000
_LARGEST = 10**MAX_DIGITS
_TOO_BIG = f"a number would have over {MAX_DIGITS} digits"
_TOO_LONG = f"a text would have over {MAX_LENGTH:,} characters"


def to_text(value: Any, spec: str = "") -> str:
    """A value as a stencil writes it. `spec` may ask for thousands (`,`) and decimals (`.2f`)."""
    if isinstance(value, str | bool) and not spec:
        return str(value)
    if not isinstance(value, int | Fraction):
        if isinstance(value, Mapping):
            raise ValueError(f"it is a record; name one of its fields ({', '.join(value)})")
        raise ValueError("a format needs a number" if spec else "it is not a text or a number")
    context = Context(prec=3 * MAX_DIGITS, rounding=ROUND_HALF_UP)
    number = context.divide(Decimal(value.numerator), Decimal(value.denominator))
    if spec.endswith("f"):
        places = int(spec.partition(".")[2][:-1])
        return format(context.quantize(number, Decimal(1).scaleb(-places)), spec)
    return format(context.normalize(context.quantize(number, Decimal("1e-10"))), spec + "f")


def _numeric(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def checked(left: Any, right: Any) -> Any:
        if not isinstance(left, int | Fraction) or not isinstance(right, int | Fraction):
            raise TypeError("this operator needs two numbers")
        return function(left, right)

    return checked


def _multiply(left: Any, right: Any) -> Any:
    text, count = (left, right) if isinstance(left, str) else (right, left)
    if isinstance(text, str) and isinstance(count, int):
        if len(text) * count > MAX_LENGTH:
            raise OverflowError(_TOO_LONG)
        return text * count
    return _numeric(operator.mul)(left, right)


def _power(base: int | Fraction, exponent: int | Fraction) -> Fraction:
    if not isinstance(exponent, int):
        raise ValueError("an exponent must be a whole number")
    bits = max(abs(base.numerator), base.denominator).bit_length() - 1
    if bits * abs(exponent) > _LARGEST.bit_length():
        raise OverflowError(_TOO_BIG)
    return Fraction(base) ** exponent


def _round(number: int | Fraction, places: int = 0) -> Fraction:
    if abs(places) > MAX_DIGITS:
        raise OverflowError(_TOO_BIG)
    return round(Fraction(number, 1), places)


def _replace(text: str, old: str, new: str) -> str:
    if text.count(old) * len(new) > MAX_LENGTH:
        raise OverflowError(_TOO_LONG)
    return text.replace(old, new)


def _join(text: str, parts: Any) -> str:
    if len(text) * len(parts) > MAX_LENGTH:
        raise OverflowError(_TOO_LONG)
    return text.join(map(to_text, parts))


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: _numeric(operator.sub),
    ast.Mult: _multiply,
    ast.Div: _numeric(Fraction),
    ast.FloorDiv: _numeric(operator.floordiv),
    ast.Mod: _numeric(operator.mod),
    ast.Pow: _numeric(_power),
    **{kind: DEFAULT_OPERATORS[kind] for kind in (ast.Not, ast.USub, ast.UAdd, ast.In, ast.NotIn)},
    **{kind: DEFAULT_OPERATORS[kind] for kind in (ast.Eq, ast.NotEq, ast.Lt, ast.LtE)},
    **{kind: DEFAULT_OPERATORS[kind] for kind in (ast.Gt, ast.GtE)},
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "int": int,
    "len": len,
    "max": max,
    "min": min,
    "round": _round,
    "sorted": lambda values: tuple(sorted(values)),
    "str": lambda value: to_text(value),
    "sum": sum,
}
_PLAIN_METHODS = (
    "capitalize",
    "count",
    "endswith",
    "lower",
    "startswith",
    "strip",
    "title",
    "upper",
)
_METHODS: dict[str, Callable[..., Any]] = {
    **{name: getattr(str, name) for name in _PLAIN_METHODS},
    "join": _join,
    "replace": _replace,
}
_SYNTAX = (
    *(ast.Name, ast.Load, ast.Constant, ast.Tuple, ast.List, ast.Subscript, ast.Slice),
    *(ast.Attribute, ast.Call, ast.UnaryOp, ast.BinOp, ast.Compare, ast.IfExp),
    *(ast.BoolOp, ast.And, ast.Or, *_OPERATORS),
)


def _length(value: Any) -> int:
    if isinstance(value, tuple):
        return len(value) + sum(map(_length, value))
    return len(value) if isinstance(value, str) else 0


class _Evaluator(SimpleEval):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(operators=_OPERATORS, functions=FUNCTIONS)
        self.work = 0
        self.nodes[ast.List] = self.nodes[ast.Tuple] = self._eval_sequence

    def _eval(self, node: ast.AST) -> Any:
        value = super()._eval(node)
        length = _length(value)
        self.work += 1 + length // 10
        if isinstance(value, float):
            value = Fraction(repr(value))
        if isinstance(value, int | Fraction) and not isinstance(value, bool):
            if abs(value.numerator) >= _LARGEST or value.denominator >= _LARGEST:
                raise OverflowError(_TOO_BIG)
            return value.numerator if value.denominator == 1 else value
        # What the user wrote out in full may have any length.
        if not isinstance(node, ast.Name | ast.Attribute) and length > MAX_LENGTH:
            raise OverflowError(_TOO_LONG)
        return value

    def _eval_sequence(self, node: ast.List | ast.Tuple) -> tuple[Any, ...]:
        return tuple(self._eval(item) for item in node.elts)

    def _eval_attribute(self, node: ast.Attribute) -> Any:
        owner = self._eval(node.value)
        if isinstance(owner, Mapping):
            if node.attr not in owner:
                raise ValueError(f"the record has no field {node.attr!r}, only {', '.join(owner)}")
            return owner[node.attr]
        if isinstance(owner, str) and node.attr in _METHODS:
            return partial(_METHODS[node.attr], owner)
        raise ValueError(
            f"{node.attr!r} is not a record's field or a text's method ({', '.join(_METHODS)})"
        )


class Expression:
    """One expression, checked as far as it can be without values. `place` opens its errors."""

    def __init__(self, source: str, slots: Collection[str], place: str) -> None:
        self.place = place
        # What its last evaluation took, in steps of about equal time.
        self.work = 0
        self._tree = self._parse(source.strip())
        nodes = list(ast.walk(self._tree))
        if len(nodes) > MAX_NODES:
            raise self._error(f"it has over {MAX_NODES} parts. Use a shorter expression")
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        for node in nodes:
            self._check(node, slots, node in called)
        used = {node.id for node in nodes if isinstance(node, ast.Name) and node not in called}
        self.slots = tuple(name for name in slots if name in used)

    def value(self, values: Mapping[str, Any], write: Callable[[Any], Any] = bool) -> Any:
        """Evaluate it, and pass the result through `write`."""
        evaluator = _Evaluator()
        evaluator.names = values
        try:
            return write(evaluator.eval("", self._tree))
        except OverflowError as error:
            cause, remedy = str(error), "Use smaller values"
        except ZeroDivisionError:
            cause, remedy = "it divides by zero", "Rule these values out in `require`"
        except (InvalidExpression, AttributeError, LookupError, TypeError, ValueError) as error:
            cause, remedy = str(error), "Change it, or rule these values out in `require`"
        finally:
            self.work = evaluator.work
        shown = ", ".join(f"{name} = {values[name]!r:.60}" for name in self.slots)
        raise self._error(f"{cause}{f' when {shown}' if shown else ''}. {remedy}")

    def _parse(self, source: str) -> ast.expr:
        if len(source) > MAX_SOURCE:
            raise self._error(f"it has over {MAX_SOURCE:,} characters. Use a shorter expression")
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(source, mode="eval").body
        except (SyntaxError, ValueError, MemoryError, RecursionError):
            raise self._error(
                "it is not an expression. Write one as in Python, or {{ and }} for plain braces"
            ) from None

    def _check(self, node: ast.AST, slots: Collection[str], called: bool) -> None:
        odd_constant = isinstance(node, ast.Constant) and not isinstance(
            node.value, str | int | float
        )
        if odd_constant or not isinstance(node, _SYNTAX):
            raise self._error(
                f"{ast.unparse(node) or type(node).__name__!r:.60} is not allowed. Use arithmetic, "
                "comparisons, indexing, fields, `x if c else y` and the built-in functions"
            )
        if isinstance(node, ast.Attribute) and node.attr.startswith("_"):
            raise self._error(f"{node.attr!r} is not allowed. A field's name starts with a letter")
        if called and not isinstance(node, ast.Name | ast.Attribute):
            raise self._error("it calls something that is not a function. Write * to multiply")
        if isinstance(node, ast.Name) and called and node.id not in FUNCTIONS:
            raise self._error(f"{node.id!r} is not a function. Use one of {', '.join(FUNCTIONS)}")
        if isinstance(node, ast.Name) and not called and node.id not in slots:
            raise self._error(
                f"{node.id!r} is not a slot. Add it to the slots ({', '.join(slots)}), "
                "or write {{ and }} for plain braces"
            )

    def _error(self, problem: str) -> TemplateLensError:
        return TemplateLensError(f"{self.place}: {problem}.")
