"""The parts of a server's replies that are read. A reply that lacks them is malformed."""

from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from template_lens.text.thinking import with_thinking

_CUT_OFF = ("length", "model_length", "max_tokens", "repetition")
_BROKEN_OFF = ("abort", "error", "insufficient_system_resource")
_REFUSED = ("content_filter", "refusal")


class _Listed(BaseModel):
    id: str


class ModelList(BaseModel):
    data: list[_Listed]


class _Choice(BaseModel):
    finish_reason: str | None = None

    @property
    def cut_off(self) -> bool:
        return self.finish_reason in _CUT_OFF

    @property
    def is_refused(self) -> bool:
        return self.finish_reason in _REFUSED


class Ending(BaseModel):
    """How any reply ended. A server that has begun to answer can no longer change its status."""

    error: Any = None
    choices: list[_Choice] = []

    @property
    def is_broken_off(self) -> bool:
        return bool(self.error) or any(own.finish_reason in _BROKEN_OFF for own in self.choices)


class _Token(BaseModel):
    id: int | None = None
    token: str = ""
    # Null is minus infinity.
    logprob: float | None = None
    top_logprobs: list["_Token"] = []

    @property
    def name(self) -> "Name":
        return self.token if self.id is None else self.id


class _LogProbs(BaseModel):
    """llama.cpp fills `content`. The others fill the lists, and name each token by a text."""

    content: list[_Token] = []
    tokens: list[str] = []
    top_logprobs: list[dict[str, float | None] | None] = []


# A token's id, or its text where the server gives no id.
Name = int | str


class Position(NamedTuple):
    token: Name
    # The likeliest tokens in its place. The first of a text has none.
    likeliest: dict[Name, float | None]


class Continuation(_Choice):
    index: int = 0
    text: str
    logprobs: _LogProbs | None = None

    def positions(self) -> list[Position]:
        """What the model wrote, after the prompt's tokens if they are echoed."""
        given = self.logprobs or _LogProbs()
        if given.content:
            return [
                Position(own.name, {top.name: top.logprob for top in own.top_logprobs})
                for own in given.content
            ]
        return [
            Position(_named(token), {_named(top): value for top, value in (tops or {}).items()})
            for token, tops in zip(given.tokens, given.top_logprobs, strict=False)
        ]

    def spellings(self) -> dict[Name, str]:
        """The text of each of the likeliest tokens, where the server gives it."""
        content = self.logprobs.content if self.logprobs else []
        names = (name for position in self.positions() for name in position.likeliest)
        texts: dict[Name, str] = {name: name for name in names if isinstance(name, str)}
        return texts | {top.name: top.token for own in content for top in own.top_logprobs}


def _named(token: str) -> Name:
    number = token.removeprefix("token_id:")
    return int(number) if number != token and number.isdecimal() else token


class _Message(BaseModel):
    content: str | list[dict[str, Any]] | None = None
    # vLLM and Ollama use the second name, and llama.cpp and transformers the first.
    reasoning_content: str | None = None
    reasoning: str | None = None
    refusal: str | None = None


class _Turn(_Choice):
    message: _Message

    @property
    def is_refused(self) -> bool:
        return super().is_refused or bool(self.message.refusal)

    @property
    def text(self) -> str:
        """The reply, after its reasoning as a thinking block, which stays open if it was cut."""
        content = self.message.content or ""
        reply = _text_of(content)
        reasoning = self.message.reasoning_content or self.message.reasoning or ""
        if isinstance(content, list):
            reasoning += "".join(_text_of(part.get("thinking")) for part in content)
        return with_thinking(reasoning, reply)


class _Usage(BaseModel, extra="allow"):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class _Reply(BaseModel):
    usage: _Usage | None = None

    @property
    def counts(self) -> _Usage:
        return self.usage or _Usage()


class Completion(_Reply):
    choices: list[Continuation] = Field(min_length=1)


class ChatCompletion(_Reply):
    choices: list[_Turn] = Field(min_length=1)


def _text_of(content: object) -> str:
    """A text, or the texts in a list of parts."""
    if isinstance(content, list):
        return "".join(_text_of(part.get("text")) for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""
