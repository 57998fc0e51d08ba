"""Attention and feed-forward layers over fractions, for the construction of Theorem 1.

The codes outgrow float64 from five positions on, so nothing here rounds. States are row vectors.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

Vector = tuple[Fraction, ...]
Matrix = tuple[Vector, ...]


def dot(left: Sequence[Fraction], right: Sequence[Fraction]) -> Fraction:
    return sum((a * b for a, b in zip(left, right, strict=True) if a and b), Fraction(0))


def times(row: Vector, weights: Matrix) -> Vector:
    return tuple(dot(row, column) for column in zip(*weights, strict=True))


def plus(left: Vector, right: Vector) -> Vector:
    return tuple(a + b for a, b in zip(left, right, strict=True))


def attention_weights(scores: Sequence[Fraction], sharpness: float | None) -> list[Fraction]:
    """Hardmax, or the softmax of the scores times `sharpness`."""
    top = max(scores)
    if sharpness is None:
        weights = [Fraction(score == top) for score in scores]
    else:
        # Only the exponentials are floats. The top one is exactly 1, so tiny weights survive.
        weights = [Fraction(math.exp(sharpness * (score - top))) for score in scores]
    total = sum(weights)
    return [weight / total for weight in weights]


@dataclass(frozen=True)
class Head:
    """A causal attention head with a value of one dimension."""

    query: Matrix
    key: Matrix
    value: Vector

    def __call__(self, states: Matrix, sharpness: float | None) -> list[Fraction]:
        keys = [times(state, self.key) for state in states]
        values = [dot(state, self.value) for state in states]
        read = []
        for seen, state in enumerate(states, start=1):
            query = times(state, self.query)
            scores = [dot(query, key) for key in keys[:seen]]
            read.append(dot(attention_weights(scores, sharpness), values[:seen]))
        return read


@dataclass(frozen=True)
class Attention:
    """Causal self-attention with a residual connection. `output` has a row for each head."""

    heads: tuple[Head, ...]
    output: Matrix

    def __call__(self, states: Matrix, sharpness: float | None = None) -> Matrix:
        reads = zip(*(head(states, sharpness) for head in self.heads), strict=True)
        return tuple(
            plus(state, times(read, self.output)) for state, read in zip(states, reads, strict=True)
        )


@dataclass(frozen=True)
class FeedForward:
    """A residual feed-forward layer whose activation has three linear pieces.

    Unit j takes z = state · read - starts[j] and adds its activation times writes[j]. The
    activation is 0 outside [0, window). Inside, it is z for a ramp and 1 for a step.
    """

    read: Vector
    starts: Vector
    window: Fraction
    activation: Literal["ramp", "step"]
    writes: Matrix

    def __call__(self, states: Matrix) -> Matrix:
        return tuple(self._update(state) for state in states)

    def _update(self, state: Vector) -> Vector:
        # The starts ascend and the windows do not overlap, so at most one unit fires.
        total = dot(state, self.read)
        unit = bisect_right(self.starts, total) - 1
        if unit < 0 or (z := total - self.starts[unit]) >= self.window:
            return state
        strength = z if self.activation == "ramp" else 1
        return plus(state, tuple(strength * weight for weight in self.writes[unit]))
