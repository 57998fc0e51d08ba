"""Theorem 1, measured: the error as δ shrinks, softmax against hardmax, and the codes."""

import math
import random
import time
from collections.abc import Sequence
from fractions import Fraction
from statistics import fmean

from template_lens import progress
from template_lens.theory.experiments.outcomes import (
    CodeCounts,
    Convergence,
    GridError,
    SoftmaxError,
)
from template_lens.theory.theorem.approximation import Approximation, approximate, grid_sequences
from template_lens.theory.theorem.exact_layers import Matrix
from template_lens.theory.theorem.prefix_coder import PrefixCoder

POSITIONS = 3
GRIDS = (2, 4, 8, 16, 32)
INPUTS = 200
SMALL_GRID = 4
SHARPNESSES = (1, 2, 4, 8, 12, 16, 24, 32)
_SAME_OUTPUT = 1e-6


def wave(rows: Matrix) -> list[float]:
    """A smooth causal function in which order matters: y_t = sin(3 x_t + y_(t-1))."""
    outputs = [0.0]
    for (value,) in rows:
        outputs.append(math.sin(3 * value + outputs[-1]))
    return outputs[1:]


def convergence(seed: int, grids: Sequence[int] = GRIDS) -> Convergence:
    started = time.process_time()
    rng = random.Random(seed)
    inputs = [
        tuple((Fraction(rng.randrange(10**6), 10**6),) for _ in range(POSITIONS))
        for _ in range(INPUTS)
    ]
    small = approximate(wave, n=POSITIONS, d=1, grid=SMALL_GRID)
    errors, softmax = [], []
    with progress.bar("Building networks", len(grids) + len(SHARPNESSES)) as advance:
        for sharpness in SHARPNESSES:
            softmax.append(_softmax_error(small, sharpness))
            advance(1)
        for grid in grids:
            errors.append(_grid_error(grid, inputs))
            advance(1)
    return Convergence(
        settings={"positions": POSITIONS, "inputs": INPUTS, "small_grid": SMALL_GRID, "seed": seed},
        grids=tuple(errors),
        softmax=tuple(softmax),
        codes=count_codes(small.coder),
        cpu_seconds=time.process_time() - started,
    )


def equation_3(ids: Sequence[Fraction], n: int, gain: int) -> Fraction:
    """The paper's closed form for the value after these column ids. It lacks a factor C(n, i)."""
    return sum(
        (
            gain**i * math.comb(i, k) * (-1) ** k * ids[max(len(ids) - 1 - k, 0)]
            for i in range(n + 1)
            for k in range(i + 1)
        ),
        Fraction(0),
    )


def count_codes(coder: PrefixCoder) -> CodeCounts:
    values, codes, matches = {}, set(), set()
    for sequence in grid_sequences(coder.n, coder.d, coder.grid):
        ids, states = coder.values(coder.embed(sequence)), coder(sequence)
        codes.update(coder.codes(states))
        for length, value in enumerate(coder.values(states), start=1):
            values[sequence[:length]] = value
            if value == equation_3(ids[:length], coder.n, coder.grid ** (2 * coder.d)):
                matches.add(sequence[:length])
    return CodeCounts(
        prefixes=len(values),
        values_by_length=len({(len(prefix), value) for prefix, value in values.items()}),
        values=len(set(values.values())),
        codes=len(codes),
        equation_3=len(matches),
    )


def _grid_error(grid: int, inputs: Sequence[Matrix]) -> GridError:
    network = approximate(wave, n=POSITIONS, d=1, grid=grid)
    errors, exact = [], True
    for rows in inputs:
        outputs = [float(value) for (value,) in network(rows)]
        errors += [abs(found - true) for found, true in zip(outputs, wave(rows), strict=True)]
        corner = tuple((Fraction(math.floor(value * grid), grid),) for (value,) in rows)
        exact &= outputs == wave(corner)
    return GridError(
        grid=grid, largest_error=max(errors), mean_error=fmean(errors), exact_on_grid=exact
    )


def _softmax_error(network: Approximation, sharpness: float) -> SoftmaxError:
    coder = network.coder
    code_errors, same = [], []
    for sequence in grid_sequences(coder.n, coder.d, coder.grid):
        hard, soft = coder(sequence), coder(sequence, sharpness)
        code_errors.append(_largest_gap(coder.codes(hard), coder.codes(soft)))
        outputs = ([row[0] for row in network.value_layer(states)] for states in (hard, soft))
        same.append(_largest_gap(*outputs) < _SAME_OUTPUT)
    return SoftmaxError(sharpness=sharpness, code_error=max(code_errors), same_output=fmean(same))


def _largest_gap(first: Sequence[Fraction], second: Sequence[Fraction]) -> float:
    return float(max(abs(one - other) for one, other in zip(first, second, strict=True)))
