"""One problem, made ready for the loop: its answer's words, its slots' values and its contexts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from template_lens.analysis.reading.contexts import context_of
from template_lens.analysis.reading.measurements import Measurements
from template_lens.analysis.reading.rows import VariantRow, start_rows
from template_lens.analysis.text_half import setup_of
from template_lens.models.model import Model
from template_lens.models.reader import Node, Reader
from template_lens.models.tokenizer import Context
from template_lens.results.settings import Settings
from template_lens.text.answer import Answer
from template_lens.text.arithmetic.notation import Notation
from template_lens.text.carrying.proposals import Proposals, likeliest
from template_lens.text.carrying.setup import Setup
from template_lens.text.problem import Problem


@dataclass(frozen=True)
class Study:
    model: Model
    settings: Settings
    answer: Answer
    setup: Setup
    measurements: Measurements
    _kept: list[Node] = field(default_factory=list)
    _contexts: dict[tuple[str, ...], Context] = field(default_factory=dict)

    @property
    def reader(self) -> Reader:
        return self.measurements.reader

    @property
    def notation(self) -> Notation:
        return self.setup.outline.notation

    def context(self, values: tuple[str, ...]) -> Context:
        """What the answer follows when the slots have these values."""
        if values not in self._contexts:
            prompt, prefix = self.setup.prompt(values), self.setup.problem.prefix
            self._contexts[values] = context_of(
                self.model, prompt, prefix, self.settings, self.answer
            )
        return self._contexts[values]

    def start_rows(self, values: Sequence[tuple[str, ...]]) -> list[VariantRow]:
        return start_rows(self.model.tokenizer, self.reader.root, [*map(self.context, values)])

    def keep(self, texts: Iterable[Sequence[int]]) -> None:
        """Name the token sequences that `forget_branches` always leaves in the reader's cache."""
        self._kept.extend(self.reader.root.walk(tokens)[-1] for tokens in texts)

    def forget_branches(self, but: Iterable[VariantRow] = ()) -> None:
        self.reader.keep([*self._kept, *(row.place.end for row in but)])


def prepare(
    model: Model, problem: Problem, answer: Answer, settings: Settings, setup: Setup | None = None
) -> Study:
    setup = setup or setup_of(problem, answer, settings)
    study = Study(model, settings, answer, setup, open_measurements(model, settings))
    length = len(model.tokenizer.encode(study.context(setup.values[0]), setup.text).ids)
    model.check_length(length)
    if model.context_length is not None and 2 * length > model.context_length:
        _check_variants(study)
    study.reader.finished_length = length
    return study


def open_measurements(model: Model, settings: Settings) -> Measurements:
    reader = model.open_reader()
    return Measurements(model, reader, settings.score, settings.filler, settings.fillers)


def _check_variants(study: Study) -> None:
    """Refuse a variant that is too long before the run, judging by its likeliest fills."""
    setup, encode = study.setup, study.model.tokenizer.encode
    fills = (decision.fills for decision in likeliest(Proposals(setup.outline, setup.values)))
    for values, words in zip(setup.values, zip(*fills, strict=True), strict=True):
        study.model.check_length(len(encode(study.context(values), "".join(words)).ids))
