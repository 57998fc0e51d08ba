"""What the theory's experiments give. Nothing here needs torch."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any, Literal

from pydantic import computed_field

from template_lens.results.checks import Check
from template_lens.results.records import Record

ModelName = Literal["tc", "sparse", "full", "ordinary"]
MODEL_TITLES: dict[ModelName, str] = {
    "tc": "T-C",
    "sparse": "T-C, sparse",
    "full": "T-C, full",
    "ordinary": "Ordinary",
}


def points(share: float) -> int:
    """A share in whole percent. Only all is 100, and only none is 0."""
    return round(100 * share) if share in (0, 1) else min(99, max(1, round(100 * share)))


def spread(shares: Sequence[float]) -> str:
    """The mean, and the range if there is one."""
    low, high = points(min(shares)), points(max(shares))
    return f"{points(fmean(shares))}%" + (f" ({low}–{high})" if low != high else "")


class Example(Record):
    prompt: str
    expected: str
    written: str


class Trial(Record):
    """One model, trained once. Shares run from 0 to 1."""

    model: ModelName
    seed: int
    # Training samples for each template.
    samples: int
    parameters: int
    # The share of its training samples that the model generates (Definition 4).
    reproduced: float
    # The shares of the new questions.
    exact_template: float
    whole_answer: float
    # The first new question with a wrong template, or else the first of all.
    example: Example
    # Definitions 5 and 7.
    checks: tuple[Check, ...]
    # The largest gap to the logits of the merged form, which only a T-C Transformer has.
    merge_error: float | None

    @property
    def keeps_definitions(self) -> bool:
        return all(check.holds for check in self.checks)


def held(trials: Sequence[Trial]) -> str:
    return f"{sum(trial.keeps_definitions for trial in trials)} of {len(trials)}"


class ComposeTrial(Trial):
    # The new combinations whose samples meet Definitions 4 and 9, which Proposition 4 assumes.
    consistent: int
    # Those of them that the model generates.
    consistent_and_right: int


class Outcome(Record):
    kind: str
    settings: dict[str, Any]
    cpu_seconds: float


class Training(Outcome):
    trials: tuple[Trial, ...]

    @property
    def models(self) -> list[ModelName]:
        return list(dict.fromkeys(trial.model for trial in self.trials))

    @property
    def counts(self) -> list[int]:
        return sorted({trial.samples for trial in self.trials})

    def of(self, model: ModelName, samples: int | None = None) -> Sequence[Trial]:
        return [t for t in self.trials if t.model == model and samples in (None, t.samples)]

    def shares(self, measure: str, model: ModelName, samples: int | None = None) -> list[float]:
        return [getattr(trial, measure) for trial in self.of(model, samples)]


class OneShot(Training):
    kind: Literal["one-shot"] = "one-shot"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def exact_template(self) -> dict[str, list[float]]:
        return {model: self.shares("exact_template", model) for model in self.models}


class Samples(Training):
    kind: Literal["samples"] = "samples"


class Compose(Training):
    kind: Literal["compose"] = "compose"
    trials: tuple[ComposeTrial, ...]

    def combinations(self, *models: ModelName, samples: int | None = None) -> tuple[int, int, int]:
        """How many were new, how many of those met the premises, and how many of those came out."""
        trials = [t for t in self.trials if t.model in models and samples in (None, t.samples)]
        return (
            sum(self.settings["combinations"] - trial.samples for trial in trials),
            sum(trial.consistent for trial in trials),
            sum(trial.consistent_and_right for trial in trials),
        )


class GridError(Record):
    grid: int
    # On inputs drawn from all of [0, 1)^n.
    largest_error: float
    mean_error: float
    # On the grid points below those inputs.
    exact_on_grid: bool


class SoftmaxError(Record):
    sharpness: float
    # The largest distance from hardmax's code, over the whole grid.
    code_error: float
    # The share of the grid's sequences whose output is within 1e-6 of hardmax's.
    same_output: float


class CodeCounts(Record):
    """Over every prefix of one grid."""

    prefixes: int
    # Distinct values, before the position offset: counted for each length apart, and together.
    values_by_length: int
    values: int
    codes: int
    # Prefixes whose value is the one that Equation 3 gives.
    equation_3: int


class Convergence(Outcome):
    kind: Literal["approximation"] = "approximation"
    grids: tuple[GridError, ...]
    softmax: tuple[SoftmaxError, ...]
    codes: CodeCounts
