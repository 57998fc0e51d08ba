"""One problem, made ready for the loop: its answer's words, its slots' values and its contexts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from template_lens.analysis.reading.contexts import context_of
from template_lens.analysis.reading.readings import Readings
from template_lens.errors import TemplateLensError
from template_lens.models.model import Model
from template_lens.models.reader import Node
from template_lens.models.tokenizer import Context
from template_lens.results.settings import Settings
from template_lens.text.answer import Answer
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.outline import Outline, answer_words, outline_answer
from template_lens.text.carrying.proposals import Proposals
from template_lens.text.problem import Problem
from template_lens.text.slots.slot import Slot, fill_prompt, resolve_slots
from template_lens.text.slots.values import draw_values


@dataclass(frozen=True)
class Study:
    model: Model
    problem: Problem
    settings: Settings
    answer: Answer
    text: str  # the answer, or its opening `max_words` words
    slots: list[Slot]
    outline: Outline
    values: list[tuple[str, ...]]  # each variant's value of each slot
    readings: Readings
    _kept: list[Node] = field(default_factory=list)

    def prompt(self, values: tuple[str, ...]) -> str:
        return fill_prompt(self.problem.prompt, self.slots, values)

    def context(self, values: tuple[str, ...]) -> Context:
        return context_of(self.model, self.prompt(values), self.problem.prefix, self.settings)

    def keep(self, texts: Iterable[Sequence[int]]) -> None:
        """Name the token sequences that `forget_branches` leaves in the reader's cache."""
        self._kept.extend(self.readings.reader.root.walk(tokens)[-1] for tokens in texts)

    def forget_branches(self) -> None:
        self.readings.reader.keep(self._kept)


def prepare(model: Model, problem: Problem, answer: Answer, settings: Settings) -> Study:
    if not answer.text.strip():
        raise TemplateLensError(
            "The model wrote an empty answer. Give an answer of your own, reword the prompt, or "
            "use a chat model.",
            reason="empty answer",
        )
    slots = resolve_slots(problem)
    text = "".join(answer_words(answer.text, slots, settings.word_rule)[: settings.max_words])
    context = context_of(model, problem.prompt, problem.prefix, settings)
    length = len(model.tokenizer.encode(context, text).ids)
    model.check_length(length)

    outline = outline_answer(problem.prompt, slots, text)
    values = draw_values(problem.prompt, slots, outline, settings.variants, settings.seed)
    reader = model.open_reader()
    reader.finished_length = length
    readings = Readings(model, reader, settings.filler, settings.fillers)
    study = Study(model, problem, settings, answer, text, slots, outline, values, readings)
    _check_lengths(study)
    return study


def _check_lengths(study: Study) -> None:
    """Refuse a variant that is too long before the run, judging by its likeliest fills."""
    fills = [decision.fills for decision in likeliest(Proposals(study.outline, study.values))]
    for values, words in zip(study.values, zip(*fills, strict=True), strict=True):
        ids, _ = study.model.tokenizer.encode(study.context(values), "".join(words))
        study.model.check_length(len(ids))


def likeliest(proposals: Proposals) -> list[Decision]:
    """Each word by its likeliest candidate, with no model to decide."""
    decisions: list[Decision] = []
    for _ in proposals.words:
        decisions.append(proposals.of(decisions)[0].decision)
    return decisions


def candidates_alone(problem: Problem, settings: Settings) -> list[tuple[str, bool]]:
    """Each word of the problem's answer, and whether its likeliest candidate makes it content."""
    slots = resolve_slots(problem)
    outline = outline_answer(problem.prompt, slots, problem.answer or "")
    values = draw_values(problem.prompt, slots, outline, settings.variants, settings.seed)
    return [(d.fills[0], d.origin is not None) for d in likeliest(Proposals(outline, values))]
