"""What `probe` returns."""

from typing import Literal, Self

from pydantic import model_validator

from template_lens.results.kinds import Result
from template_lens.results.records import ModelInfo, ProbedWord, Record

Control = Literal["entropy", "surprisal", "frequency", "random_weights"]


class Roc(Record):
    """The shares of template words and of content words above each threshold, as it falls."""

    false_positive_rates: tuple[float, ...]
    true_positive_rates: tuple[float, ...]

    @model_validator(mode="after")
    def _one_pair_for_each_point(self) -> Self:
        if len(self.false_positive_rates) != len(self.true_positive_rates):
            raise ValueError("the ROC curve's two lists differ in length")
        return self


class Separation(Record):
    """How well one number for each word tells content from template."""

    scores: tuple[float, ...]
    # These are None where one class has no words. The interval needs two words of each.
    auc: float | None
    auc_interval: tuple[float, float] | None
    best_threshold: float | None
    roc: Roc | None


class Probe(Result):
    kind: Literal["probe"] = "probe"
    model: ModelInfo
    words: tuple[ProbedWord, ...]
    # A built-in's name or a path; empty for a stencil that was built in Python.
    stencil: str
    auc: float | None
    auc_interval: tuple[float, float] | None
    best_threshold: float | None
    roc: Roc | None
    controls: dict[Control, Separation]
    # The embeddings, and then each layer. Empty unless `layers` was asked for.
    layers: tuple[Separation, ...] = ()

    @model_validator(mode="after")
    def _one_score_for_each_word(self) -> Self:
        for part in (*self.controls.values(), *self.layers):
            if len(part.scores) != len(self.words):
                raise ValueError("a control or a layer does not have one score for each word")
        return self
