"""Theorem 1 as a construction: a causal Transformer for any causal function on the grid.

1. Tabulate the function on the grid, and check that it is causal there (Definition 1).
2. Give each prefix its code, with the layers of `PrefixCoder`.
3. Add a feed-forward layer with one unit for each code, which writes that prefix's value.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise, product
from typing import Any

from template_lens.errors import TemplateLensError
from template_lens.theory.theorem.exact_layers import FeedForward, Matrix, Vector, dot
from template_lens.theory.theorem.prefix_coder import ZERO, PrefixCoder, check_shape, exact_rows

MAX_SEQUENCES = 2**16


@dataclass(frozen=True)
class Approximation:
    """A causal Transformer that equals a function on the grid, and is constant on each cell."""

    coder: PrefixCoder
    value_layer: FeedForward

    def __call__(self, inputs: Any, *, sharpness: float | None = None) -> Matrix:
        """A row of d fractions for each position. With `sharpness`, softmax replaces hardmax."""
        if sharpness is not None and not 0 <= sharpness < math.inf:
            raise TemplateLensError("The sharpness must be finite and not negative, or None.")
        states = self.value_layer(self.coder(inputs, sharpness))
        return tuple(state[: self.coder.d] for state in states)


def approximate(function: Callable[[Matrix], Any], *, n: int, d: int, grid: int) -> Approximation:
    """Build the network of Theorem 1 for a causal function on [0, 1)^(n×d).

    Args:
        function: From n rows of d fractions to n rows of d numbers.
        n: The number of positions.
        d: The numbers at each position.
        grid: 1/δ, the number of cells that divide [0, 1).

    Returns:
        The network. Call it on rows of inputs, with `sharpness=` for softmax in place of hardmax.
    """
    check_shape(n, d, grid)
    if grid ** (n * d) > MAX_SEQUENCES:
        raise TemplateLensError(
            f"The grid is too large to enumerate: it has {grid}^{n * d} sequences, and the limit "
            f"is {MAX_SEQUENCES:,}. Use a coarser grid, or fewer positions or dimensions."
        )
    coder = PrefixCoder(n, d, grid)
    return Approximation(coder, _value_layer(coder, _tabulate(function, coder)))


def grid_sequences(n: int, d: int, grid: int) -> list[Matrix]:
    cells = [Fraction(cell, grid) for cell in range(grid)]
    return list(product(product(cells, repeat=d), repeat=n))


def _tabulate(function: Callable[[Matrix], Any], coder: PrefixCoder) -> dict[Matrix, Vector]:
    """The function's last row for each prefix on the grid."""
    table: dict[Matrix, Vector] = {}
    for sequence in grid_sequences(coder.n, coder.d, coder.grid):
        outputs = exact_rows(function(sequence), coder.d, "The function's output")
        if len(outputs) != coder.n:
            raise TemplateLensError(f"The function gave {len(outputs)} rows. Return {coder.n}.")
        for position, output in enumerate(outputs, start=1):
            if table.setdefault(sequence[:position], output) != output:
                shown = "; ".join(", ".join(map(str, row)) for row in sequence[:position])
                raise TemplateLensError(
                    f"The function is not causal on the grid: after the prefix ({shown}), its "
                    f"output at position {position} changes with later inputs. "
                    "Each output may read only the inputs up to its own position."
                )
    return table


def _value_layer(coder: PrefixCoder, table: dict[Matrix, Vector]) -> FeedForward:
    gains = _gains(coder)
    units = []
    for prefix, output in table.items():
        last = len(prefix) - 1
        ids = [dot(row, coder.column_id[: coder.d]) for row in prefix]
        value = dot(ids, gains[last][: last + 1])
        # The attention layers write to the first dimension alone.
        state = (prefix[last][0] + value - ids[last], *prefix[last][1:])
        write = (*(new - old for new, old in zip(output, state, strict=True)), ZERO, ZERO, ZERO)
        units.append((value + coder.positions[last][-1], write))
    codes, writes = zip(*sorted(units), strict=True)
    if any(left == right for left, right in pairwise(codes)):
        raise TemplateLensError(
            f"Two prefixes share a code: δ = 1/{coder.grid} is too coarse for {coder.n} positions. "
            "Use a finer grid."
        )
    # Codes lie at least δ/n apart. Centred windows leave room for the error of a softmax.
    window = Fraction(1, coder.grid * coder.n)
    starts = tuple(code - window / 2 for code in codes)
    return FeedForward(coder.code, starts, window, "step", writes)


def _gains(coder: PrefixCoder) -> Matrix:
    """Row t holds the weight of each position's column id in the value at t.

    Attention reads positions alone, so the stack is linear: n passes stand for the whole grid.
    """
    columns = []
    for source in range(coder.n):
        states = tuple(
            (Fraction(position == source), *[ZERO] * (coder.d - 1), *place)
            for position, place in enumerate(coder.positions)
        )
        columns.append(coder.values(coder.attend(states)))
    return tuple(zip(*columns, strict=True))
