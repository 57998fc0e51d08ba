"""The parts of a server's replies that are read. A reply that lacks them is malformed."""

from typing import Any

from pydantic import BaseModel, Field

from template_lens.text.thinking import with_thinking


class _Listed(BaseModel):
    id: str


class ModelList(BaseModel):
    data: list[_Listed]


class _Choice(BaseModel):
    finish_reason: str | None = None

    @property
    def cut_off(self) -> bool:
        return self.finish_reason == "length"


class _Continuation(_Choice):
    text: str


class _Message(BaseModel):
    content: str | list[dict[str, Any]] | None = None
    # vLLM and Ollama use the second name, and llama.cpp and transformers the first.
    reasoning_content: str | None = None
    reasoning: str | None = None


class _Turn(_Choice):
    message: _Message

    @property
    def text(self) -> str:
        """The reply, after its reasoning as a thinking block, which stays open if it was cut."""
        content = self.message.content or ""
        reply = _text_of(content)
        reasoning = self.message.reasoning_content or self.message.reasoning or ""
        if isinstance(content, list):
            reasoning += "".join(_text_of(part.get("thinking")) for part in content)
        return with_thinking(reasoning, reply)


class _Usage(BaseModel):
    total_tokens: int | None = None


class _Reply(BaseModel):
    usage: _Usage | None = None

    @property
    def tokens(self) -> int:
        return (self.usage.total_tokens if self.usage else None) or 0


class Completion(_Reply):
    choices: list[_Continuation] = Field(min_length=1)


class ChatCompletion(_Reply):
    choices: list[_Turn] = Field(min_length=1)


def _text_of(content: object) -> str:
    """A text, or the texts in a list of parts."""
    if isinstance(content, list):
        return "".join(_text_of(part.get("text")) for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""
