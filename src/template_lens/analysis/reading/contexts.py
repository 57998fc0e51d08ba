"""The text before an answer, as the settings ask for it."""

from template_lens.models.model import Model
from template_lens.models.tokenizer import Context
from template_lens.results.settings import Settings


def context_of(model: Model, prompt: str, prefix: str, settings: Settings) -> Context:
    return model.tokenizer.context(
        prompt, prefix=prefix, system=settings.system, chat=settings.chat
    )
