"""How far the variants' next-token distributions are from one another."""

from collections.abc import Collection
from typing import assert_never, get_args

import torch

from template_lens.results.settings import Score

# Stands in for the log of zero, so that 0 * log 0 is 0.
_LOWEST_LOG = -1e4
# What rounding leaves of a divergence, in nats, and of a variance, between equal distributions.
_NO_DIVERGENCE, _NO_VARIANCE = 4e-6, 1e-13
_COLUMNS_AT_ONCE = 256


class Spread:
    """The scores of some columns, each of which gets one distribution from each variant.

    It holds one running sum for each column, so memory does not grow with the variants.
    """

    def __init__(self, columns: int = 0, names: Collection[Score] = get_args(Score)) -> None:
        """Without `columns`, there is one for each row of the first `add`."""
        self._columns, self._names = columns, names
        self._sums = self._counts = self._squares = self._entropies = torch.zeros(0)

    def add(self, log_probs: torch.Tensor, columns: torch.Tensor | None = None) -> None:
        """Take in a row for each of these distinct columns, or else for every column."""
        if not len(self._sums):
            self._columns = self._columns or len(log_probs)
            self._sums = log_probs.new_zeros(self._columns, log_probs.shape[-1])
            self._counts, self._squares, self._entropies = log_probs.new_zeros(3, self._columns)
        if columns is None:
            columns = torch.arange(self._columns, device=log_probs.device)
        probs, seen = log_probs.exp(), self._counts[columns]
        if "jsd" in self._names:
            self._entropies.index_add_(0, columns, _entropy(probs, log_probs))
        if set(self._names) != {"jsd"}:
            # Welford's update, which stays exact where the distributions are nearly equal.
            offsets = probs - self._sums[columns] / seen.clamp_min(1)[:, None]
            self._squares.index_add_(0, columns, offsets.square().sum(-1) * seen / (seen + 1))
        self._sums.index_add_(0, columns, probs)
        self._counts.index_copy_(0, columns, seen + 1)

    def score(self, name: Score) -> torch.Tensor:
        """One score for each column."""
        starts = range(0, self._columns, _COLUMNS_AT_ONCE)
        return torch.cat([self._score(name, slice(at, at + _COLUMNS_AT_ONCE)) for at in starts])

    def _score(self, name: Score, columns: slice) -> torch.Tensor:
        counts = self._counts[columns]
        means = self._sums[columns] / counts[:, None]
        variances = self._squares[columns] / (counts - 1)
        variances = variances * (variances > _NO_VARIANCE)
        match name:
            case "jsd":
                nats = _entropy(means, means.log()) - self._entropies[columns] / counts
                return (nats * (nats > _NO_DIVERGENCE) / counts.log()).clamp(0, 1)
            case "variance":
                return variances
            case "cv":
                return (variances / means.square().sum(-1)).sqrt()
            case _:
                assert_never(name)


def entropy(log_probs: torch.Tensor) -> torch.Tensor:
    return _entropy(log_probs.exp(), log_probs)


def _entropy(probs: torch.Tensor, log_probs: torch.Tensor) -> torch.Tensor:
    return -log_probs.clamp_min(_LOWEST_LOG).mul_(probs).sum(-1)
