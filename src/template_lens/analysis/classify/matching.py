"""The matching test: do the model's probabilities pair each variant with its own fill?

L[i][j] is the log-probability, in variant i, of variant j's fill. If the model ignores the slots,
the diagonal is like any other pairing. So p is the share of pairings that sum to at least as much.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from template_lens.analysis.reading.measurements import Measurements
from template_lens.analysis.reading.needs import Needs, TokenStep
from template_lens.analysis.reading.rows import Place
from template_lens.models.reader import Node

LEVEL = 0.01
# Sums this close to the diagonal's, in nats, are ties.
_ROUNDING = 1e-4
_MOST_ENUMERATED = 8
_SAMPLED_PAIRINGS = 19_999


class Match(NamedTuple):
    p: float
    lead: float  # the diagonal's mean less the whole matrix's, in nats

    @property
    def followed(self) -> bool:
        return self.p < LEVEL


def parting_steps(
    places: Sequence[Place], further: Sequence[Node], stop_ids: Iterable[int]
) -> list[TokenStep] | None:
    """Each distinct variant's step at the first token where a word's fills are not all alike.

    `further` is the end of the next word, which parts 14 from 140. A variant that is there twice
    counts once, since it is no second trial. None if no outcome could pass the test.
    """
    stop = min(stop_ids, default=None)
    paths = [_steps(place.start, end, stop) for place, end in zip(places, further, strict=True)]
    for steps in zip(*paths, strict=False):
        if len({token for _, token in steps}) > 1:
            distinct = list(dict.fromkeys(steps))
            return distinct if _share_of_ties([token for _, token in distinct]) < LEVEL else None
    return None


def _steps(start: Node, end: Node, stop: int | None) -> list[TokenStep]:
    steps = [] if stop is None else [(end, stop)]
    while end.parent is not None and end.depth > start.depth:
        steps.append((end.parent, end.token))
        end = end.parent
    return steps[::-1]


def least_p(fills: Sequence[Sequence[int]]) -> float:
    """The p of the best outcome, given each distinct variant's tokens of a word."""
    parting = (tokens for tokens in zip(*fills, strict=False) if len(set(tokens)) > 1)
    return _share_of_ties(next(parting, ()))


def _share_of_ties(tokens: Sequence[int]) -> float:
    """The share of pairings that only swap variants with the same token, and so change no sum."""
    ties = Counter(tokens).values()
    return math.prod(map(math.factorial, ties)) / math.factorial(len(tokens))


def needs_of_match(steps: Sequence[TokenStep] | None) -> Needs:
    tokens = {token for _, token in steps or ()}
    return Needs(steps=[(node, token) for node, _ in steps or () for token in tokens])


def match(measurements: Measurements, steps: Sequence[TokenStep]) -> Match:
    log_prob = measurements.log_prob
    return matching_test([[log_prob(node, token) for _, token in steps] for node, _ in steps])


def matching_test(log_probs: Sequence[Sequence[float]]) -> Match:
    matrix = np.array(log_probs, dtype=np.float64)
    losses = matrix.diagonal()[:, None] - matrix
    sums = _sums(losses)
    return Match(int(np.count_nonzero(sums <= _ROUNDING)) / sums.size, float(losses.mean()))


def _sums(matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    """The sum of each pairing, the diagonal among them."""
    cells, size = matrix.ravel(), len(matrix)
    if size > _MOST_ENUMERATED:
        return np.asarray(cells[_sampled(size)].sum(-1))
    # Each half of the rows is summed apart, which is a tenth of the work.
    upper, lower = (cells[half].sum(-1) for half in _halves(size))
    return np.asarray(upper[:, :, None] + lower[:, None, :])


@cache
def _halves(size: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each way to share the fills between the halves: the cells of each half's pairings."""
    half, fills, starts = size // 2, range(size), np.arange(size) * size
    shares = list(combinations(fills, half))
    upper = [list(permutations(own)) for own in shares]
    lower = [list(permutations(fill for fill in fills if fill not in own)) for own in shares]
    return np.array(upper) + starts[:half], np.array(lower) + starts[half:]


@cache
def _sampled(size: int) -> NDArray[np.intp]:
    """The cells of the diagonal and of some random pairings, the same on every call."""
    rows = np.arange(size)
    draws = np.random.RandomState(0).rand(_SAMPLED_PAIRINGS, size).argsort(-1)
    return np.asarray(np.vstack([rows, draws]) + rows * size)
