"""A served model, as the analyses use it. Without a tokenizer, nothing here imports torch."""

import threading
from collections.abc import Sequence
from importlib.metadata import version
from multiprocessing.pool import ThreadPool
from typing import TYPE_CHECKING, Any, NamedTuple

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.models.context import Context
from template_lens.models.served.address import Address
from template_lens.models.served.connection import Connection, ServerError
from template_lens.models.served.endpoints import Chat, Completions
from template_lens.models.served.replies import ChatCompletion, Completion, ModelList
from template_lens.printable import one_line
from template_lens.results.records import ModelInfo

if TYPE_CHECKING:
    from template_lens.models.tokenizer import Tokenizer

REQUESTS_AT_ONCE = 8
_NAMES_SHOWN = 10
_SAMPLED = "The server takes no temperature for this model, so its answers are sampled."


class Served(NamedTuple):
    text: str
    cut_off: bool
    # In the request and the reply, as the server counts them.
    tokens: int


class ServedModel:
    """What `load_model` returns for an address. Its attributes are internal."""

    def __init__(
        self, address: Address, name: str | None, tokenizer: "Tokenizer | None", hint: object = None
    ) -> None:
        """Without a `name`, the server is asked for its models. `hint` may be one of them."""
        self._connection = Connection(address)
        self._endpoint = Chat() if tokenizer is None else Completions(tokenizer)
        self._name = name or self._only_model(hint)
        # The parameters that this server turned out not to take.
        self._refused: set[str] = set()
        self.tokenizer = self._endpoint.tokenizer
        # Whether it can be given the opening of its answer.
        self.continues = tokenizer is not None
        self.info = ModelInfo(
            name=address.without_secrets(self._name),
            revision=None,
            dtype="served",
            device=address.shown,
            parameters=0,
            versions={package: version(package) for package in ("template-lens", "openai")},
        )

    @property
    def notes(self) -> tuple[str, ...]:
        return (_SAMPLED,) if "temperature" in self._refused else ()

    def write(
        self,
        contexts: Sequence[Context],
        *,
        max_new_tokens: Sequence[int],
        temperature: float,
        seeds: Sequence[int],
        openings: Sequence[str],
    ) -> list[Served]:
        """The rest of an answer to each context. The first fault ends all the requests."""
        bodies = [
            {"model": self._name, "max_tokens": limit, "temperature": temperature}
            | ({"seed": seed} if temperature else {})
            | self._endpoint.request(context, opening)
            for context, opening, limit, seed in zip(
                contexts, openings, max_new_tokens, seeds, strict=True
            )
        ]
        given_up = threading.Event()

        def ask(index: int) -> tuple[int, Served]:
            return index, self._ask(bodies[index], given_up)

        written = {}
        # This pool's threads are daemons, so Ctrl-C does not wait for a slow reply.
        with ThreadPool(REQUESTS_AT_ONCE) as pool, progress.bar("Writing", len(bodies)) as advance:
            try:
                for index, served in pool.imap_unordered(ask, range(len(bodies))):
                    written[index] = served
                    advance(1)
            finally:
                given_up.set()
        return [written[index] for index in range(len(bodies))]

    def _ask(self, body: dict[str, Any], given_up: threading.Event) -> Served:
        """Hosted reasoning models refuse a temperature, and have another name for the limit."""
        sent = {key: value for key, value in body.items() if key not in self._refused}
        if "max_tokens" not in sent:
            sent["max_completion_tokens"] = body["max_tokens"]
        shape: type[Completion | ChatCompletion] = self._endpoint.reply
        try:
            reply = self._connection.ask(self._endpoint.path, sent, shape, given_up)
        except ServerError as error:
            if error.parameter not in {"max_tokens", "temperature", "seed"} & set(sent):
                raise
            self._refused.add(error.parameter)
            return self._ask(body, given_up)
        choice = reply.choices[0]
        text = self._connection.address.without_secrets(choice.text)
        return Served(text.encode(errors="replace").decode(), choice.cut_off, reply.tokens)

    def _only_model(self, hint: object) -> str:
        names = [model.id for model in self._connection.ask("/models", None, ModelList).data]
        if len(names) == 1 or hint in names:
            return names[0] if len(names) == 1 else str(hint)
        address = self._connection.address
        listed = one_line(address.without_secrets(", ".join(names[:_NAMES_SHOWN])), 600)
        more = ", and more" if len(names) > _NAMES_SHOWN else ""
        raise TemplateLensError(
            f"The server at {address.shown} lists "
            + (f"{len(names)} models: {listed}{more}" if names else "no model")
            + ". Name the one to ask with --served-name, or served_name= in Python."
        )

    def __repr__(self) -> str:
        return f"<Model {self.info.name}, served at {self.info.device}>"
