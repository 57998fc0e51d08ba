"""The answer to analyse: the user's, or one that the model writes."""

from collections.abc import Sequence

from template_lens.analysis.reading.contexts import context_of
from template_lens.models.generation import write_answers
from template_lens.models.model import Model
from template_lens.results.settings import Settings
from template_lens.text.answer import Answer
from template_lens.text.problem import Problem


def write(model: Model, problems: Sequence[Problem], settings: Sequence[Settings]) -> list[Answer]:
    """The model's answers, in one batch. The settings differ at most in seed and system."""
    if not problems:
        return []
    written = write_answers(
        model,
        [context_of(model, p.prompt, p.prefix, s) for p, s in zip(problems, settings, strict=True)],
        max_new_tokens=settings[0].max_new_tokens,
        temperature=settings[0].temperature,
        seeds=[own.seed for own in settings],
    )
    return [Answer(text, "model", cut_off) for text, cut_off in written]


def answer_of(model: Model, problem: Problem, settings: Settings) -> Answer:
    if problem.answer is not None:
        return Answer(problem.answer, "user")
    return write(model, [problem], [settings])[0]
