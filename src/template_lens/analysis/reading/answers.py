"""Answers that a model writes."""

from collections.abc import Sequence

from template_lens.analysis.reading.contexts import context_of
from template_lens.models.backend import Backend, Start
from template_lens.results.settings import Settings
from template_lens.text.answer import Answer
from template_lens.text.problem import Problem


def answer_of(model: Backend, problem: Problem, settings: Settings) -> Answer:
    """The user's answer, or else the model's."""
    if problem.answer is not None:
        return Answer(problem.answer, "user")
    return write(model, [problem], [settings])[0]


def write(
    model: Backend, problems: Sequence[Problem], settings: Sequence[Settings]
) -> list[Answer]:
    """The model's answers, in one batch. The settings differ at most in seed and system."""
    starts = [
        Start(context_of(model, p.prompt, p.prefix, own), "", own.max_new_tokens, own.seed)
        for p, own in zip(problems, settings, strict=True)
    ]
    return model.write(starts, settings[0].temperature)[0] if starts else []
