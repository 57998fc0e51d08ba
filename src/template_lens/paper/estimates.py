"""Numbers with their intervals, from the saved probes."""

from collections.abc import Sequence
from statistics import fmean

from template_lens.analysis.bootstrap import mean_interval
from template_lens.analysis.probe.separation import auc_gain, separate
from template_lens.paper.folder import ModelResults
from template_lens.paper.records import Estimate
from template_lens.paper.texts import LAST_LETTER
from template_lens.results.probe import Probe, Separation

CHANCE = 0.5


def content_of(probe: Probe) -> list[bool]:
    return [word.label == "content" for word in probe.words]


def scores_of(probe: Probe) -> list[float]:
    return [word.score for word in probe.words]


def pooled(model: ModelResults, suffix: str = "") -> tuple[list[float], list[bool]]:
    """The scores and labels of both last-letter stencils' words."""
    first, second = (model.steps[name + suffix] for name in LAST_LETTER)
    return scores_of(first) + scores_of(second), content_of(first) + content_of(second)


def pooled_auc(model: ModelResults) -> Estimate:
    return auc_of(separate(*pooled(model)))


def auc_of(result: Probe | Separation) -> Estimate:
    assert result.auc is not None, "the experiments' texts have words of both classes"
    return Estimate(value=result.auc, interval=result.auc_interval)


def gain_of(
    scores: Sequence[float], baseline: Sequence[float], content: Sequence[bool]
) -> Estimate:
    gain, bounds = auc_gain(scores, baseline, content)
    return Estimate(value=gain, interval=bounds)


def mean_of(values: Sequence[float]) -> Estimate:
    return Estimate(value=fmean(values), interval=mean_interval(values))
