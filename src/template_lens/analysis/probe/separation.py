"""How well scores separate content words from template words. Nothing here imports torch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from template_lens.analysis.bootstrap import Interval, interval
from template_lens.results.probe import Roc, Separation


def separate(scores: Sequence[float], content: Sequence[bool], seed: int = 0) -> Separation:
    """The ROC curve, its area with an interval over the words, and the best threshold."""
    if len(set(content)) < 2:
        return Separation(
            scores=tuple(scores), auc=None, auc_interval=None, best_threshold=None, roc=None
        )
    values, is_content = np.array(scores), np.array(content)
    cuts = np.array([np.inf, *np.unique(values)[::-1]])
    false_rates, true_rates = (_share_from(values[own], cuts) for own in (~is_content, is_content))
    # Youden's rule. A word is content above the threshold, which lies midway between two scores.
    best = int(np.argmax(true_rates - false_rates))
    threshold = (cuts[best] + cuts[best + 1]) / 2 if best else cuts[1]
    return Separation(
        scores=tuple(scores),
        auc=float(_auc(values[is_content], values[~is_content])),
        auc_interval=interval(_auc, values[is_content], values[~is_content], seed=seed),
        best_threshold=float(threshold),
        roc=Roc(false_positive_rates=false_rates.tolist(), true_positive_rates=true_rates.tolist()),
    )


def auc_gain(
    scores: Sequence[float], baseline: Sequence[float], content: Sequence[bool], seed: int = 0
) -> tuple[float, Interval | None]:
    """The AUC of `scores` less that of `baseline`, with an interval paired by word."""
    first, second, is_content = np.array(scores), np.array(baseline), np.array(content)

    def gain(content_words: NDArray[Any], template_words: NDArray[Any]) -> Any:
        words = content_words.astype(int), template_words.astype(int)
        return _auc(*(first[each] for each in words)) - _auc(*(second[each] for each in words))

    words = np.flatnonzero(is_content), np.flatnonzero(~is_content)
    return float(gain(*words)), interval(gain, *words, seed=seed)


def _share_from(values: NDArray[Any], cuts: NDArray[Any]) -> NDArray[np.float64]:
    """For each cut, the share of the values that reach it."""
    return np.asarray((len(values) - np.sort(values).searchsorted(cuts)) / len(values))


def _auc(content: NDArray[Any], template: NDArray[Any]) -> Any:
    """The Mann-Whitney form, which takes many resamples at once. Ties count half."""
    count = content.shape[-1]
    ranks = rankdata(np.concatenate([content, template], -1), axis=-1)
    return (ranks[..., :count].sum(-1) - count * (count + 1) / 2) / (count * template.shape[-1])
