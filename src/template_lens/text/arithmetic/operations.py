"""The value of each operation of a formula. Exact wherever the result is a fraction.

Each raises an ArithmeticError or a ValueError where it has no value, or past a limit of size.
"""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any, Literal, TypeAlias

Operator: TypeAlias = Literal[
    "+", "-", "*", "/", "**", "abs", "sqrt", "cbrt", "log", "floor", "ceil", "round", "min", "max",
    "factorial", "choose", "mod", "residue", "gcd", "lcm", "least_factor", "squarefree",
    "numerator", "denominator",
    # Of algebra, before it is worked out. They have no value as numbers.
    "call", "point",
    # On letters and words. Nor have these.
    "first", "last", "reverse", "length", "join", "after", "before", "pronoun", "object_pronoun",
]  # fmt: skip

# These bound the time that any text can take.
MOST_BITS = 4000
MOST_BITS_ASKED = 50_000  # in the question's own maths, of which there is little
LARGEST_FACTORED = 10**8
_GROWING: tuple[Operator, ...] = ("**", "factorial", "choose")


def is_close(one: Fraction | None, other: Fraction | None) -> bool:
    """Equal, but for the noise in a number such as 10.666666666666664."""
    if one is None or other is None:
        return False
    return one == other or (
        max(one.denominator, other.denominator) > 10**6
        and abs(one - other) * 10**12 < max(abs(one), abs(other))
    )


def is_long(value: Fraction) -> bool:
    """Whether a value has too many digits to be written out, or to be a float."""
    return _bits(value) > 1000


def _bits(value: Any) -> int:
    return max(map(abs, Fraction(value).as_integer_ratio())).bit_length()


def exact(value: Any, digits: int = 12) -> Fraction:
    """A value without the noise that roots and logarithms leave: 2 for √2 × √2."""
    own = value if isinstance(value, Fraction) else Fraction(value)
    if own.denominator <= 10**9:
        return own
    simple = own.limit_denominator(10**4)
    # Every number has a fraction within 1 / denominator² of it, so that shows nothing.
    error = abs(own - simple)
    is_noise = error * 10**digits < abs(simple) and error * simple.denominator**2 * 10**4 < 1
    return simple if is_noise else own


def _plus(one: Any, other: Any) -> Any:
    """Noise that is all that is left of a sum is zero. A value that is merely tiny is not."""
    total = one + other
    return total * 0 if total.denominator > 10**9 and abs(total) * 10**12 < abs(one) else total


def _whole(value: Any) -> int:
    above, below = exact(value).as_integer_ratio()
    if below != 1:
        raise ValueError
    return above


def _power(base: Any, exponent: Any, bits: int = MOST_BITS) -> Any:
    above, below = exact(exponent).as_integer_ratio()
    if below > 1:
        root = _root(base, below) if below < 10 else None
        if root is None or (root.denominator > 10**9 and base > 0):
            return Fraction(math.pow(base, exponent))
        base = root
    size = _bits(base) - 1
    if size * abs(above) > bits:
        raise OverflowError
    return base**above


def _root(value: Any, degree: int) -> Fraction:
    if value < 0 and degree % 2:
        return -_root(-value, degree)
    near = Fraction(math.pow(value, 1 / degree))
    simple = near.limit_denominator(10**4)
    return simple if simple**degree == value else near


def _factorial(value: Any, bits: int = MOST_BITS) -> Fraction:
    if value * _whole(value).bit_length() > bits:
        raise OverflowError
    return Fraction(math.factorial(_whole(value)))


def _choose(total: Any, taken: Any, bits: int = MOST_BITS) -> Fraction:
    """Also of a total that is negative or a fraction."""
    (above, below), count = exact(total).as_integer_ratio(), _whole(taken)
    is_plain = below == 1 and above >= 0
    factors = min(count, above - count) if is_plain else count
    if factors * (abs(above) + below * factors).bit_length() > 2 * bits:
        raise OverflowError
    if is_plain:
        return Fraction(math.comb(above, count))
    falling = math.prod(range(above, above - count * below, -below))
    return Fraction(falling, below**count * math.factorial(count))


def _round(value: Any, places: Any) -> Fraction:
    # Halves go up, as they do at school.
    unit = _power(Fraction(10), places)
    return Fraction(math.floor(value * unit + Fraction(1, 2)), 1) / Fraction(unit)


def _residue(value: Any, modulus: Any) -> Fraction:
    """Of a fraction, the numerator times the inverse of the denominator."""
    above, below = exact(value).as_integer_ratio()
    return Fraction(above * pow(below, -1, _whole(modulus)) % _whole(modulus))


def _least_factor(value: Any) -> Fraction:
    n = _whole(value)
    if not 1 < n <= LARGEST_FACTORED:
        raise OverflowError
    return Fraction(next((k for k in range(2, math.isqrt(n) + 1) if n % k == 0), n))


def _squarefree(value: Any) -> Fraction:
    """What stays under the sign when a square root is simplified: 3 for 75, and 6 for 2/3."""
    n = math.prod(exact(value).as_integer_ratio())
    if n > LARGEST_FACTORED:
        raise OverflowError
    return Fraction(n // next(k * k for k in range(math.isqrt(n), -1, -1) if n % (k * k) == 0))


OPERATIONS: dict[Operator, Callable[..., Any]] = {
    "+": _plus,
    "-": lambda one, other: _plus(one, -other),
    "*": operator.mul,
    "/": operator.truediv,
    "**": _power,
    "abs": abs,
    "sqrt": lambda value: _root(value, 2),
    "cbrt": lambda value: _root(value, 3),
    "log": lambda value, base: exact(math.log(exact(value)) / math.log(base)),
    "floor": lambda value: Fraction(math.floor(exact(value))),
    "ceil": lambda value: Fraction(math.ceil(exact(value))),
    "round": _round,
    "min": min,
    "max": max,
    "factorial": _factorial,
    "choose": _choose,
    "mod": operator.mod,
    "residue": _residue,
    "gcd": lambda one, other: Fraction(math.gcd(_whole(one), _whole(other))),
    "lcm": lambda one, other: Fraction(math.lcm(_whole(one), _whole(other))),
    "least_factor": _least_factor,
    "squarefree": _squarefree,
    # 0.1666666667 stands for 1/6.
    "numerator": lambda value: Fraction(exact(value, 9).numerator),
    "denominator": lambda value: Fraction(exact(value, 9).denominator),
}


def _large(name: Operator, *operands: Any) -> Any:
    value = OPERATIONS[name](*operands, *[MOST_BITS_ASKED] * (name in _GROWING))
    if _bits(value) > 3 * MOST_BITS_ASKED:
        raise OverflowError
    return value


LARGE_OPERATIONS = {name: partial(_large, name) for name in OPERATIONS}
