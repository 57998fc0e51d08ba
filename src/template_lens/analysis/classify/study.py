"""One problem, made ready for the loop: its answer's words, its slots' values and its contexts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from template_lens.analysis.reading.contexts import context_of
from template_lens.analysis.reading.readings import Readings
from template_lens.analysis.text_half import setup_of
from template_lens.models.model import Model
from template_lens.models.reader import Node
from template_lens.models.tokenizer import Context
from template_lens.results.settings import Settings
from template_lens.text.answer import Answer
from template_lens.text.carrying.proposals import Proposals, likeliest
from template_lens.text.carrying.setup import Setup
from template_lens.text.problem import Problem


@dataclass(frozen=True)
class Study:
    model: Model
    settings: Settings
    answer: Answer
    setup: Setup
    readings: Readings
    _kept: list[Node] = field(default_factory=list)

    def context(self, values: tuple[str, ...]) -> Context:
        return context_of(
            self.model, self.setup.prompt(values), self.setup.problem.prefix, self.settings
        )

    def keep(self, texts: Iterable[Sequence[int]]) -> None:
        """Name the token sequences that `forget_branches` leaves in the reader's cache."""
        self._kept.extend(self.readings.reader.root.walk(tokens)[-1] for tokens in texts)

    def forget_branches(self) -> None:
        self.readings.reader.keep(self._kept)


def prepare(model: Model, problem: Problem, answer: Answer, settings: Settings) -> Study:
    setup = setup_of(problem, answer, settings)
    context = context_of(model, problem.prompt, problem.prefix, settings)
    length = len(model.tokenizer.encode(context, setup.text).ids)
    model.check_length(length)

    reader = model.open_reader()
    reader.finished_length = length
    readings = Readings(model, reader, settings.filler, settings.fillers)
    study = Study(model, settings, answer, setup, readings)
    _check_lengths(study)
    return study


def _check_lengths(study: Study) -> None:
    """Refuse a variant that is too long before the run, judging by its likeliest fills."""
    fills = [
        decision.fills for decision in likeliest(Proposals(study.setup.outline, study.setup.values))
    ]
    for values, words in zip(study.setup.values, zip(*fills, strict=True), strict=True):
        ids, _ = study.model.tokenizer.encode(study.context(values), "".join(words))
        study.model.check_length(len(ids))
