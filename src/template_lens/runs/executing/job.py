"""The work of a run, in pieces that can be sent to another machine. No torch is imported."""

from dataclasses import dataclass
from typing import NamedTuple

from template_lens.errors import TemplateLensError
from template_lens.results.kinds import AnswerResult
from template_lens.results.records import ModelInfo
from template_lens.results.settings import Settings
from template_lens.runs.storing.records import Analysis, Entry, Fault, problem_seed
from template_lens.text.carrying.setup import Setup


class RunStoppedError(TemplateLensError):
    """The run cannot go on for now, through no fault of its input. It can be resumed."""


class Identity(NamedTuple):
    """Which model a request turned out to be."""

    info: ModelInfo
    weights: str


@dataclass(frozen=True)
class Job:
    """What to do with every problem."""

    analysis: Analysis
    settings: Settings

    def settings_for(self, entry: Entry) -> Settings:
        """The problem's own settings. Its seed depends on no other problem, nor on its place."""
        seed = problem_seed(self.settings.seed, entry)
        system = entry.system if self.settings.system is None else self.settings.system
        return self.settings.model_copy(update={"seed": seed, "system": system})


@dataclass(frozen=True)
class Task:
    """One problem on its way to a result."""

    entry: Entry
    # None until the model has written it.
    answer: str | None = None
    by_model: bool = False
    cut_off: bool = False
    # The reference run's result, whose variants are to be scored.
    frozen: AnswerResult | None = None
    # The text's work, if it was done ahead.
    setup: Setup | None = None

    @property
    def needs_answer(self) -> bool:
        return self.answer is None and self.frozen is None


class Done(NamedTuple):
    entry: Entry
    # The result's JSON, or why there is none.
    outcome: str | Fault


# What a worker does at once: write the answers of several problems, or analyse them.
Step = list[Task]
