"""A server's answers: by continuing an exact text, or through chat."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from template_lens.errors import TemplateLensError
from template_lens.models.backend import Start
from template_lens.models.context import Context
from template_lens.models.served import faults
from template_lens.models.served.faults import Fault, ServerError
from template_lens.models.served.server import HARMLESS, Body, Server
from template_lens.text.answer import Answer

if TYPE_CHECKING:
    from template_lens.models.tokenizer import Tokenizer

# A server may add a start token, or split the text otherwise where an opening joins it.
_SPARE_TOKENS = 3
_OPEN_QUESTION = "Make up five odd words:"


@dataclass(frozen=True)
class _Conversation(Context):
    request: Body = field(default_factory=dict)


class ServerMarkup:
    """Stands in for a tokenizer where only the server knows the chat markup."""

    def context(
        self,
        prompt: str,
        *,
        prefix: str = "",
        system: str | None = None,
        chat: bool | None = None,
        chat_options: Mapping[str, Any] | None = None,
        answer: Answer | None = None,
    ) -> Context:
        if chat is False:
            raise TemplateLensError(
                "Without a tokenizer, a served model is asked through chat. Leave chat unset, or "
                "name the model's tokenizer with --tokenizer."
            )
        turns = [("system", system)] * bool(system) + [("user", prefix + prompt)]
        request: Body = {"messages": [{"role": r, "content": c} for r, c in turns]}
        if chat_options:
            request["chat_template_kwargs"] = dict(chat_options)
        return _Conversation("", "template", request=request)


class Written(NamedTuple):
    answer: Answer
    # As the server counts them. 0 where it does not.
    prompt_tokens: int = 0
    tokens: int = 0


def write(server: Server, tokenizer: "Tokenizer", start: Start, temperature: float) -> Written:
    body: Body = {"max_tokens": start.max_new_tokens, "temperature": temperature}
    if temperature:
        body["seed"] = start.seed
    if isinstance(start.context, _Conversation):
        return _ask(server, body | start.context.request)
    # The server's tokenizer adds its own BOS, which must not stand twice.
    prompt = start.context.text.removeprefix(tokenizer.added_bos) + start.opening
    written = _ask(server, body | {"prompt": prompt})
    sent = len(tokenizer.encode(start.context, start.opening).ids)
    if written.prompt_tokens > sent + _SPARE_TOKENS and not _counts_alike(server, tokenizer):
        what = (
            f"read {written.prompt_tokens} tokens in a text of {sent}, so it does not continue "
            "the text as it is. It adds chat markup of its own, as Ollama does, or it has another "
            "tokenizer"
        )
        raise server.error(Fault(what, "Leave the tokenizer out, and it is asked through chat."))
    return written


def _counts_alike(server: Server, tokenizer: "Tokenizer") -> bool:
    """Whether the server counts a plain text as the tokenizer does. Rare characters may differ."""
    with suppress(ServerError):
        counted = _ask(server, {"prompt": HARMLESS, "max_tokens": 1}).prompt_tokens
        return counted <= len(tokenizer.encode_text(HARMLESS).ids) + _SPARE_TOKENS
    return False


def _ask(server: Server, body: Body) -> Written:
    try:
        reply = server.complete(body) if "prompt" in body else server.chat(body)
    except ServerError as error:
        if error.reason == "cut off":
            return Written(Answer("", "model", cut_off=True))
        if error.reason != "too long" or body["max_tokens"] is None:
            raise
        # The context may only lack room for the limit. Then its end is the limit.
        return _ask(server, body | {"max_tokens": None})
    choice = reply.choices[0]
    if choice.is_refused:
        raise server.error(faults.filtered())
    text = server.address.without_secrets(choice.text).encode(errors="replace").decode()
    answer = Answer(text, "model", choice.cut_off)
    return Written(answer, reply.counts.prompt_tokens or 0, reply.counts.total_tokens or 0)


class Obedience:
    """Notes on the settings that a server refuses, or accepts and then ignores."""

    def __init__(self, server: Server) -> None:
        self.notes: list[str] = []
        self._server = server
        self._tried: set[str] = set()
        # Whoever writes meanwhile must wait for the notes, since they hold for that answer too.
        self._lock = threading.Lock()

    def check(self, tokenizer: "Tokenizer", start: Start, temperature: float) -> None:
        """Try the settings with which this start was written, unless they have been tried."""
        with self._lock:
            for note in self._doubts(tokenizer, start, temperature):
                if note not in self.notes:
                    self.notes.append(note)

    def _doubts(self, tokenizer: "Tokenizer", start: Start, temperature: float) -> Iterator[str]:
        refused = self._server.refused
        if "temperature" in refused:
            yield "The server takes no temperature for this model, so its answers are sampled."
        elif temperature and self._is_new("temperature") and not self._samples(tokenizer, start):
            yield (
                "The server may have ignored the temperature, and written greedily: another seed "
                "did not change its text."
            )
        if "seed" in refused:
            yield "The server takes no seed, so its sampled answers cannot be repeated."
        request = start.context.request if isinstance(start.context, _Conversation) else {}
        options = request.get("chat_template_kwargs")
        if options and self._is_new(repr(options)) and not self._changes_prompt(request):
            yield (
                f"The server may have ignored the chat options ({', '.join(options)}), as Ollama "
                "does: they did not change its count of the prompt's tokens."
            )

    def _is_new(self, setting: str) -> bool:
        is_new = setting not in self._tried
        self._tried.add(setting)
        return is_new

    def _samples(self, tokenizer: "Tokenizer", start: Start) -> bool:
        markup = ServerMarkup() if isinstance(start.context, _Conversation) else tokenizer
        starts = (Start(markup.context(_OPEN_QUESTION), "", 48, seed) for seed in (1, 2))
        with suppress(ServerError):
            first, second = (write(self._server, tokenizer, own, 1.0).answer for own in starts)
            return first.text != second.text
        return False

    def _changes_prompt(self, request: Body) -> bool:
        bodies = request, {"messages": request["messages"]}
        with suppress(ServerError):
            given, plain = (_ask(self._server, own | {"max_tokens": 1}) for own in bodies)
            return given.prompt_tokens != plain.prompt_tokens
        return False
