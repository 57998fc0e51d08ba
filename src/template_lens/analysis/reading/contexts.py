"""The text before an answer, as the settings ask for it, and what a model writes after it."""

from collections.abc import Sequence

from template_lens.models.backend import Backend, Start
from template_lens.models.context import Context
from template_lens.results.settings import Settings
from template_lens.text.answer import Answer
from template_lens.text.problem import Problem


def context_of(
    model: Backend, prompt: str, prefix: str, settings: Settings, answer: Answer | None = None
) -> Context:
    """The context in which the model writes, or with `answer`, in which it reads that answer."""
    return model.tokenizer.context(
        prompt,
        prefix=prefix,
        system=settings.system,
        chat=settings.chat,
        chat_options=settings.chat_options,
        answer=answer,
    )


def resolved(settings: Settings, context: Context) -> dict[str, object]:
    """The settings as they are saved, with what the model's tokenizer made of `chat`."""
    chat = {"chat": context.markup != "none", "chat_markup": context.markup}
    return settings.model_dump(mode="json") | chat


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
