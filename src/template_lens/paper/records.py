"""What the experiments save beside probes and classifications, and what is concluded from it."""

from collections.abc import Sequence
from typing import Any, Literal

from template_lens.results.kinds import FORMAT
from template_lens.results.records import Label, Record
from template_lens.results.settings import Score
from template_lens.theory.experiments.claims import Verdict


class Plan(Record):
    """Everything that the numbers depend on, besides the model. A folder holds one plan."""

    quick: bool
    variants: int
    seed: int
    dtype: str | None
    revision: str | None
    chat: bool | None
    chat_options: dict[str, Any] | None = None
    system: str | None

    @property
    def markup(self) -> dict[str, Any]:
        """The options that decide the text around a prompt."""
        return {"chat": self.chat, "chat_options": self.chat_options, "system": self.system}

    @property
    def side_variants(self) -> int:
        """For the experiments that compare several conditions."""
        return min(self.variants, max(8, self.variants // 2))

    @property
    def classifier_variants(self) -> int:
        return min(self.variants, 4 if self.quick else 8)

    @property
    def samples(self) -> int:
        """Sampled answers to each problem."""
        return 1 if self.quick else 2


class Saved(Record):
    format: int = FORMAT


class AllScores(Saved):
    """What a probe measured and its result does not hold."""

    kind: Literal["scores"] = "scores"
    scores: dict[Score, list[float]]
    greedy: list[float]


class Attempt(Record):
    solution: str
    answer: str
    right: bool


class Attempts(Saved):
    kind: Literal["attempts"] = "attempts"
    attempts: tuple[Attempt, ...]


class Offsets(Saved):
    """For each question, what extra spaces in the prompt do to the predictions of its answer."""

    kind: Literal["offsets"] = "offsets"
    same_top_token: tuple[float, ...]
    mean_jsd: tuple[float, ...]


class Angles(Saved):
    """Pairs of a token and a position embedding, counted by the whole degrees between them."""

    kind: Literal["angles"] = "angles"
    width: int
    # Both are empty for a model with no position embeddings.
    counts: tuple[int, ...]
    random_counts: tuple[int, ...]


class SampledWord(Record):
    text: str
    label: Label
    score: float
    # By spelling alone. None is a number that the question does not give: it may be computed.
    repeats_slot: bool | None


class SampledAnswer(Record):
    prompt: str
    temperature: float
    words: tuple[SampledWord, ...]


class Sampling(Saved):
    kind: Literal["sampling"] = "sampling"
    answers: tuple[SampledAnswer, ...]


class PointedWord(Record):
    # In nats, on the pairs that were patched.
    shift: float
    # What so many of the strongest heads carry together, and what `few` random ones do.
    shares: dict[int, float]
    random_share: float


class Pointing(Saved):
    """The words for which enough replacements lined up."""

    kind: Literal["pointing"] = "pointing"
    heads: int
    few: int
    copied: tuple[PointedWord, ...]
    computed: tuple[PointedWord, ...]


class Estimate(Record):
    value: float
    interval: tuple[float, float] | None = None


class ModelRow(Record):
    """One model's numbers for one claim."""

    model: str
    estimates: dict[str, Estimate]
    verdict: Verdict | None = None
    remark: str = ""


class Finding(Record):
    verdict: Verdict
    evidence: str
    rows: Sequence[ModelRow] = ()
