"""Seeded 95% percentile intervals by the bootstrap. Nothing here imports torch."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 2_000
_VALUES_AT_ONCE = 500_000

Interval = tuple[float, float]


def interval(
    statistic: Callable[..., Any], *samples: ArrayLike, paired: bool = False, seed: int = 0
) -> Interval | None:
    """An interval for `statistic(*samples)`, or None where a sample has under two values.

    The statistic reduces the last axis of its arrays, since it is given many resamples at once.
    Paired samples are resampled together. Resamples on which it is not finite are left out.
    """
    from scipy.stats import bootstrap  # a second to import, and most commands never need it

    arrays = [np.asarray(sample, dtype=float) for sample in samples]
    if any(len(array) < 2 for array in arrays):
        return None
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        values = bootstrap(
            arrays,
            lambda *resamples, axis: statistic(*resamples),
            n_resamples=RESAMPLES,
            batch=max(1, _VALUES_AT_ONCE // sum(map(len, arrays))),
            vectorized=True,
            paired=paired,
            axis=-1,
            method="percentile",
            rng=np.random.default_rng(seed % 2**64),
        ).bootstrap_distribution
    values = values[np.isfinite(values)]
    if not values.size:
        return None
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)


def mean_interval(values: ArrayLike, seed: int = 0) -> Interval | None:
    """An interval for the mean. For a paired comparison, give the differences."""
    return interval(lambda resampled: resampled.mean(-1), values, seed=seed)


def ratio_interval(parts: ArrayLike, wholes: ArrayLike, seed: int = 0) -> Interval | None:
    """An interval for sum(parts) / sum(wholes), with one pair for each independent unit."""
    return interval(
        lambda part, whole: part.sum(-1) / whole.sum(-1), parts, wholes, paired=True, seed=seed
    )
