"""The matching test: do the model's probabilities pair each variant with its own fill?

L[i][j] is the log-probability, in variant i, of variant j's fill. If the model ignores the slots,
the diagonal is like any other pairing. So p is the share of pairings that sum to at least as much.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from template_lens.analysis.classify.variants import Placed
from template_lens.analysis.reading.measurements import Measurements
from template_lens.analysis.reading.rows import steps_between
from template_lens.models.backend import Needs, Step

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


def steps_to_match(word: Placed, stop_ids: Collection[int]) -> list[Step] | None:
    """Each distinct variant's step at the first token where a word's fills are not all alike.

    A variant that is there twice counts once, since it is no second trial. None if the fills may
    be wrong, or if no outcome could pass the test.
    """
    if not word.decision.derived or word.decision.doubt:
        return None
    distinct = list(dict.fromkeys(_parting(_paths(word, stop_ids))))
    return distinct if _share_of_ties([token for _, token in distinct]) < LEVEL else None


def forks(word: Placed, stop_ids: Collection[int]) -> list[Sequence[Step]]:
    """For each fill that is not the word: the original's step and its own, where the two part."""
    (first, *paths), (text, *fills) = _paths(word, stop_ids), word.decision.fills
    pairs = (_parting([first, own]) for own, fill in zip(paths, fills, strict=True) if fill != text)
    return [pair for pair in pairs if pair]


def _paths(word: Placed, stop_ids: Collection[int]) -> list[list[Step]]:
    """The word's steps in each variant. They go on through the next word, to part 14 from 140."""
    stop = sorted(stop_ids)[:1]
    return [
        steps_between(place.start, after.end) + [(after.end, token) for token in stop]
        for place, after in zip(word.places, word.next_places, strict=True)
    ]


def _parting(paths: Sequence[Sequence[Step]]) -> Sequence[Step]:
    columns = zip(*paths, strict=False)
    return next((steps for steps in columns if len({token for _, token in steps}) > 1), ())


def least_p(fills: Sequence[Sequence[int]]) -> float:
    """The p of the best outcome, given each distinct variant's tokens of a word."""
    parting = (tokens for tokens in zip(*fills, strict=False) if len(set(tokens)) > 1)
    return _share_of_ties(next(parting, ()))


def _share_of_ties(tokens: Sequence[int]) -> float:
    """The share of pairings that only swap variants with the same token, and so change no sum."""
    ties = Counter(tokens).values()
    return math.prod(map(math.factorial, ties)) / math.factorial(len(tokens))


def needs_of_match(steps: Sequence[Step] | None) -> Needs:
    tokens = {token for _, token in steps or ()}
    return Needs(steps=[(node, token) for node, _ in steps or () for token in tokens])


def match(measurements: Measurements, steps: Sequence[Step] | None) -> Match | None:
    if steps is None:
        return None
    log_prob = measurements.log_prob
    return matching_test([[log_prob((node, token)) for _, token in steps] for node, _ in steps])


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
