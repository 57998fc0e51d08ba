"""Answers that a model writes, be it local or served. Only a local one imports torch."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from template_lens.analysis.reading.contexts import context_of
from template_lens.models.backend import Start as Start
from template_lens.models.served.model import ServedModel
from template_lens.results.records import Usage
from template_lens.results.settings import Settings
from template_lens.text.answer import Answer
from template_lens.text.problem import Problem

if TYPE_CHECKING:
    from template_lens.models.model import Model
    from template_lens.models.reader import Reader


def answer_of(model: Model | ServedModel, problem: Problem, settings: Settings) -> Answer:
    """The user's answer, or else the model's."""
    if problem.answer is not None:
        return Answer(problem.answer, "user")
    return write(model, [problem], [settings])[0]


def write(
    model: Model | ServedModel, problems: Sequence[Problem], settings: Sequence[Settings]
) -> list[Answer]:
    """The model's answers, in one batch. The settings differ at most in seed and system."""
    starts = [
        Start(context_of(model, p.prompt, p.prefix, own), "", own.max_new_tokens, own.seed)
        for p, own in zip(problems, settings, strict=True)
    ]
    return write_from(model, starts, settings[0].temperature)[0] if starts else []


def write_from(
    model: Model | ServedModel, starts: Sequence[Start], temperature: float
) -> tuple[list[Answer], Usage]:
    """What the model writes after each start, in one batch, and what that took."""
    if isinstance(model, ServedModel) and hasattr(model, "why_not"):
        return model.write(starts, temperature)  # type: ignore[call-arg,return-value,arg-type]
    started = time.perf_counter()
    contexts = [start.context for start in starts]
    options: dict[str, Any] = {
        "max_new_tokens": [start.max_new_tokens for start in starts],
        "temperature": temperature,
        "seeds": [start.seed for start in starts],
        "openings": [start.opening for start in starts],
    }
    if isinstance(model, ServedModel):
        served = model.write(contexts, **options)
        answers = [Answer(own.text, "model", own.cut_off) for own in served]
        passes, tokens = 0, sum(own.tokens for own in served)
    else:
        from template_lens.models.generation import write_answers

        readers: list[Reader] = []
        written = write_answers(_noting(model, readers), contexts, **options)
        answers = [Answer(own.text, "model", own.cut_off) for own in written]
        passes = sum(reader.forward_passes for reader in readers)
        tokens = sum(reader.tokens for reader in readers)
    seconds = time.perf_counter() - started
    return answers, Usage(seconds=seconds, forward_passes=passes, tokens=tokens)


def _noting(model: Model, readers: list[Reader]) -> Model:
    """The same model, which adds each reader that it opens to the list."""

    def noted(opener: Callable[[], Reader]) -> Callable[[], Reader]:
        def open_reader() -> Reader:
            readers.append(opener())
            return readers[-1]

        return open_reader

    stepper = model.open_step_reader
    return replace(
        model, open_reader=noted(model.open_reader), open_step_reader=stepper and noted(stepper)
    )
