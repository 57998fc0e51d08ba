"""From each problem's few numbers to a run's estimates.

Every measure is a sum of parts over a sum of wholes, with one pair for each problem. A mean over
problems is the case where each whole is 1.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import NamedTuple

from template_lens.analysis.bootstrap import interval, ratio_interval
from template_lens.results.summary import MEASURES, Estimate


class Ratio(NamedTuple):
    part: float
    whole: float = 1


Ratios = dict[str, Ratio]


class Series:
    def __init__(self) -> None:
        self.parts: list[float] = []
        self.wholes: list[float] = []
        self._places: dict[Hashable, int] = {}

    def add(self, part: float, whole: float = 1, problem: Hashable | None = None) -> None:
        """Pairs that name one `problem` are summed, so that the bootstrap draws them together."""
        if problem in self._places:
            self.parts[self._places[problem]] += part
            self.wholes[self._places[problem]] += whole
            return
        if problem is not None:
            self._places[problem] = len(self.parts)
        self.parts.append(part)
        self.wholes.append(whole)

    @property
    def value(self) -> float:
        return sum(self.parts) / sum(self.wholes)

    def estimate(self) -> Estimate:
        return self._with(self.value, ratio_interval(self.parts, self.wholes))

    def minus(self, other: "Series") -> Estimate:
        """The paired difference from a series over the same problems."""
        bounds = interval(
            lambda a, of_a, b, of_b: a.sum(-1) / of_a.sum(-1) - b.sum(-1) / of_b.sum(-1),
            *(self.parts, self.wholes, other.parts, other.wholes),
            paired=True,
        )
        return self._with(self.value - other.value, bounds)

    def _with(self, value: float, bounds: tuple[float, float] | None) -> Estimate:
        count = round(sum(self.wholes))
        return Estimate(value=value, interval=bounds, problems=len(self.parts), count=count)


class Collector:
    """Gathers a run's measures, one problem at a time."""

    def __init__(self) -> None:
        self._series: defaultdict[str, Series] = defaultdict(Series)

    def add(self, ratios: Mapping[str, Ratio], problem: Hashable | None = None) -> None:
        for key, ratio in ratios.items():
            self._series[key].add(*ratio, problem)

    def series(self) -> dict[str, Series]:
        found = {key: self._series[key] for key in MEASURES if key in self._series}
        if not any(key.startswith("think_") for key in found):
            found = {key: series for key, series in found.items() if not key.startswith("reply_")}
        # With no word tested, a share of 0 would read as a model that follows nothing.
        if not any(key.endswith("_followed") for key in found):
            found.pop("followed", None)
        return found
