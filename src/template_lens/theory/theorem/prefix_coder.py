"""The first two steps of Theorem 1 (B.1): a network that gives each prefix its own number.

A state holds the d inputs, the position on the unit circle, and the position offset δ(t-1)/n.

1. One feed-forward layer for each input dimension rounds it down to the grid.
2. The column id of a state is l = state · (1, 1/δ, ..., 1/δ^(d-1)). Each of n attention layers
   adds δ^(-2d) (l_t - l_(t-1)) to it: one head reads position t and the other t - 1.
3. The column id plus the offset is the prefix's code.
"""

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from numbers import Rational
from typing import Any

from template_lens.errors import TemplateLensError
from template_lens.theory.theorem.exact_layers import (
    Attention,
    FeedForward,
    Head,
    Matrix,
    Vector,
    dot,
    times,
)

MAX_POSITIONS = 32
MAX_DIMENSIONS = 16
MAX_GRID = 2**16

ZERO, ONE = Fraction(0), Fraction(1)
IDENTITY = ((ONE, ZERO), (ZERO, ONE))
# A longer exponent would have Fraction build an integer of that many digits.
_NUMBER = re.compile(r"[-+]?[\d.]{1,400}(/\d{1,400}|[eE][-+]?\d{1,3})?")


class PrefixCoder:
    """The quantizing layers and the attention layers for n positions of d numbers, δ = 1/grid."""

    def __init__(self, n: int, d: int, grid: int) -> None:
        check_shape(n, d, grid)
        self.n, self.d, self.grid = n, d, grid
        self.column_id = (*(Fraction(grid**i) for i in range(d)), ZERO, ZERO, ZERO)
        self.code = (*self.column_id[:-1], ONE)
        turn = rotation(n)
        self.positions = self._positions(turn)
        self.quantizers = tuple(self._quantizer(dimension) for dimension in range(d))
        self.attention = (self._difference_layer(turn),) * n

    def embed(self, inputs: Any) -> Matrix:
        """The states before any layer, for a sequence of 1 to n positions."""
        rows = exact_rows(inputs, self.d, "The input")
        if not 1 <= len(rows) <= self.n:
            raise TemplateLensError(f"The input has {len(rows)} positions. Give 1 to {self.n}.")
        for position, row in enumerate(rows, start=1):
            if not all(0 <= value < 1 for value in row):
                raise TemplateLensError(
                    f"The input at position {position} is off the grid's range. "
                    "Every value must be at least 0 and below 1."
                )
        return tuple(row + place for row, place in zip(rows, self.positions, strict=False))

    def quantize(self, states: Matrix) -> Matrix:
        for layer in self.quantizers:
            states = layer(states)
        return states

    def attend(self, states: Matrix, sharpness: float | None = None) -> Matrix:
        for layer in self.attention:
            states = layer(states, sharpness)
        return states

    def __call__(self, inputs: Any, sharpness: float | None = None) -> Matrix:
        return self.attend(self.quantize(self.embed(inputs)), sharpness)

    def values(self, states: Matrix) -> list[Fraction]:
        return [dot(state, self.column_id) for state in states]

    def codes(self, states: Matrix) -> list[Fraction]:
        return [dot(state, self.code) for state in states]

    def _unit(self, dimension: int, length: int = 1) -> Vector:
        return tuple(Fraction(length * (i == dimension)) for i in range(self.d + 3))

    def _positions(self, turn: Matrix) -> Matrix:
        point: Vector = (ONE, ZERO)
        places = []
        for before in range(self.n):
            point = times(point, turn)
            places.append((*point, Fraction(before, self.grid * self.n)))
        return tuple(places)

    def _quantizer(self, dimension: int) -> FeedForward:
        return FeedForward(
            read=self._unit(dimension),
            starts=tuple(Fraction(cell, self.grid) for cell in range(self.grid)),
            window=Fraction(1, self.grid),
            activation="ramp",
            writes=(self._unit(dimension, -1),) * self.grid,
        )

    def _difference_layer(self, turn: Matrix) -> Attention:
        def on_the_circle(weights: Matrix) -> Matrix:
            return (*[(ZERO, ZERO)] * self.d, *weights, (ZERO, ZERO))

        key = on_the_circle(IDENTITY)
        # States are rows, so the transpose is the turn back to t - 1.
        turn_back = on_the_circle(tuple(zip(*turn, strict=True)))
        gain = self.grid ** (2 * self.d)
        return Attention(
            heads=(Head(key, key, self.column_id), Head(turn_back, key, self.column_id)),
            output=(self._unit(0, gain), self._unit(0, -gain)),
        )


def prefix_code(inputs: Iterable[Any], *, grid: int) -> list[Fraction]:
    """Run the stacked attention layers of Theorem 1, exactly.

    Args:
        inputs: One number in [0, 1) for each position.
        grid: 1/δ, the number of cells that divide [0, 1).

    Returns:
        Their output at each position, before the position offset.
    """
    rows = exact_rows(inputs, 1, "The input")
    coder = PrefixCoder(len(rows), 1, grid)
    return coder.values(coder(rows))


def rotation(n: int) -> Matrix:
    """An exact rotation of row vectors by about 2π/n: a rational point on the unit circle."""
    if n <= 2:
        return ((-ONE, ZERO), (ZERO, -ONE))
    slope = Fraction(math.tan(math.pi / n)).limit_denominator(10 * n)
    cos, sin = (1 - slope**2) / (1 + slope**2), 2 * slope / (1 + slope**2)
    return ((cos, sin), (-sin, cos))


def check_shape(n: int, d: int, grid: int) -> None:
    for name, size, least, most in (
        ("The number of positions", n, 1, MAX_POSITIONS),
        ("The number of dimensions", d, 1, MAX_DIMENSIONS),
        ("The grid (1/δ)", grid, 2, MAX_GRID),
    ):
        if not isinstance(size, int) or not least <= size <= most:
            raise TemplateLensError(
                f"{name} must be a whole number from {least} to {most:,}, not {size!r}."
            )


def exact_rows(rows: Any, d: int, name: str) -> Matrix:
    """Rows of d fractions. A bare number is a row of one."""
    rows = rows.tolist() if hasattr(rows, "tolist") else rows
    if not _is_list(rows):
        raise TemplateLensError(f"{name} must be a sequence with one row for each position.")
    exact = tuple(tuple(map(_exact, row if _is_list(row) else [row])) for row in rows)
    if any(len(row) != d for row in exact):
        raise TemplateLensError(f"{name} must have {d} number(s) at each position.")
    return exact


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _exact(value: Any) -> Fraction:
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    # A float is read as it prints, so that 0.3 falls in the cell that starts at 3/10.
    text = str(value).strip()
    try:
        if _NUMBER.fullmatch(text):
            return Fraction(text)
    except (ValueError, ZeroDivisionError):
        pass
    raise TemplateLensError(f"{text[:40]!r} is not a finite number. Write it as 0.25 or 1/4.")
