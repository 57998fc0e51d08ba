"""The text before an answer, as the settings ask for it."""

from template_lens.models.backend import Backend
from template_lens.models.context import Context
from template_lens.results.settings import Settings
from template_lens.text.answer import Answer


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
