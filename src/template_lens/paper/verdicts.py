"""What a claim is, and the parts that the claims' rules share."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import permutation_test, rankdata

from template_lens.paper.figures import Draw, Figures
from template_lens.paper.folder import Models
from template_lens.paper.records import Estimate, Finding, ModelRow
from template_lens.printable import counted
from template_lens.theory.experiments.claims import Verdict

FEWEST_MODELS = 5
FEWEST_VALUES = 3
SHARED_RULE = (
    "A rule is applied to each model. A condition on an interval holds if all of the 95% interval "
    "meets it, fails if none of it does, and is otherwise inconclusive. Unless its rule says "
    "otherwise, a claim takes the verdict of most of the models, and is inconclusive if any model "
    "has the opposite one."
)
TREND_RULE = (
    "Over the models, the rank correlation is positive at p < 0.05, by a one-sided permutation "
    "test. Not supported if it is zero or negative. Inconclusive with fewer than "
    f"{FEWEST_MODELS} models or {FEWEST_VALUES} distinct values."
)
_DECIDED: tuple[Verdict, Verdict] = ("supported", "not supported")
_TUNED = {"instruct", "chat", "it"}
_BASE = {"base", "pt"}


class Claim(NamedTuple):
    id: str
    source: str
    statement: str
    experiment: str
    rule: str
    # The steps that a model must have finished to take part.
    needs: tuple[str, ...]
    figures: Sequence[Draw]
    judge: Callable[[Models], Finding]

    def finding(self, models: Models) -> Finding:
        if ready := self._ready(models):
            return self.judge(ready)
        return Finding(verdict="inconclusive", evidence="No model finished this experiment.")

    def drawn(self, finding: Finding, models: Models) -> Figures:
        for draw in self.figures if any(row.estimates for row in finding.rows) else ():
            for name, figure in draw(finding.rows, self._ready(models)):
                yield name or self.id, figure

    def _ready(self, models: Models) -> Models:
        return [model for model in models if all(step in model.steps for step in self.needs)]


def claim(*names: Any, **parts: Any) -> Callable[[Callable[[Models], Finding]], Claim]:
    """Make a claim of the function that judges it."""
    return lambda judge: Claim(*names, **parts, judge=judge)  # type: ignore[misc]


def above(estimate: Estimate, bound: float) -> Verdict:
    """Whether the whole interval lies above the bound, or none of it does."""
    if estimate.interval is None:
        return "inconclusive"
    low, high = estimate.interval
    return "supported" if low > bound else "not supported" if high <= bound else "inconclusive"


def below(estimate: Estimate, bound: float) -> Verdict:
    bounds = (-estimate.interval[1], -estimate.interval[0]) if estimate.interval else None
    return above(Estimate(value=-estimate.value, interval=bounds), -bound)


def all_of(*verdicts: Verdict) -> Verdict:
    if "not supported" in verdicts:
        return "not supported"
    return "inconclusive" if "inconclusive" in verdicts else "supported"


def across_models(rows: Sequence[ModelRow], numbers: str = "", unit: str = "model") -> Finding:
    """The verdict of most of the models, unless one of them has the opposite verdict."""
    counts = Counter(row.verdict for row in rows if row.verdict)
    verdict: Verdict = "inconclusive"
    for side, opposite in permutations(_DECIDED):
        if 2 * counts[side] > counts.total() and not counts[opposite]:
            verdict = side
    return Finding(verdict=verdict, evidence=f"{tally(rows, unit)} {numbers}".strip(), rows=rows)


def tally(rows: Sequence[ModelRow], unit: str = "model") -> str:
    counts = Counter(row.verdict for row in rows if row.verdict)
    if not counts:
        return f"It applies to no {unit} here."
    parts = ", ".join(f"{verdict} on {count}" for verdict, count in counts.most_common())
    return f"Of {counted(counts.total(), unit)}: {parts}."


def span(rows: Sequence[ModelRow], *columns: str, style: str = ".2f") -> str:
    """The range of some columns over the models, as text."""
    values = [
        row.estimates[name].value for row in rows for name in columns if name in row.estimates
    ]
    if not values:
        return "not measured"
    low, high = format(min(values), style), format(max(values), style)
    return low if low == high else f"{low} to {high}"


def rises_with(aucs: Sequence[float], values: Sequence[float], what: str) -> tuple[Verdict, str]:
    """Whether the models' AUC rises with their size or accuracy, by a test on the ranks."""
    if len(aucs) < FEWEST_MODELS:
        return "inconclusive", (
            f"{counted(len(aucs), 'model')} cannot show a trend: it takes {FEWEST_MODELS}."
        )
    if len(set(values)) < FEWEST_VALUES or len(set(aucs)) < FEWEST_VALUES:
        tied = what if len(set(values)) < FEWEST_VALUES else "AUC"
        return "inconclusive", f"The models are tied in {tied}, which proves nothing either way."
    ranks = rankdata(values)
    test = permutation_test(
        (rankdata(aucs),),
        lambda order: np.corrcoef(order, ranks)[0, 1],
        permutation_type="pairings",
        alternative="greater",
        rng=0,
    )
    evidence = (
        f"The rank correlation of AUC with {what} is {test.statistic:.2f} (one-sided p = "
        f"{test.pvalue:.3f}). {counted(len(aucs), 'model')}, which also differ in their training, "
        "prove little."
    )
    if test.pvalue < 0.05:
        return "supported", evidence
    return "not supported" if test.statistic <= 0 else "inconclusive", evidence


def tuned_pairs(names: Sequence[str]) -> list[tuple[str, str]]:
    """Each base model with its instruct version: their names differ only in saying so."""
    parts = {name: re.split(r"[-_ ]+", Path(name).name.lower()) for name in names}

    def family(name: str) -> list[str]:
        return [part for part in parts[name] if part not in _TUNED | _BASE]

    def stage(name: str) -> int:
        return bool(_TUNED.intersection(parts[name])) - bool(_BASE.intersection(parts[name]))

    return [
        (base, tuned)
        for base, tuned in permutations(names, 2)
        if family(base) == family(tuned) and stage(base) < stage(tuned)
    ]
