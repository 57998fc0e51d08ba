"""One model at one server, asked with the parameters that it takes."""

from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from multiprocessing.pool import ThreadPool
from typing import Any, TypeVar

from template_lens.errors import TemplateLensError
from template_lens.models.served.address import Address
from template_lens.models.served.faults import Fault, ServerError
from template_lens.models.served.replies import ChatCompletion, Completion, ModelList
from template_lens.printable import one_line

Body = dict[str, Any]
_Reply = TypeVar("_Reply", Completion, ChatCompletion)
_Item = TypeVar("_Item")
_Outcome = TypeVar("_Outcome")

HARMLESS = "Question: What is 2 + 3?\nAnswer:"
_NAMES_SHOWN = 10


class Server:
    def __init__(self, address: Address, name: str | None, hint: object = None) -> None:
        """Without a `name`, the server is asked for its models. `hint` may be one of them."""
        if find_spec("openai") is None:
            raise TemplateLensError(
                "A served model needs the extra 'served'. Install it: "
                "pip install 'template-lens[served]'",
                "missing extra",
            )
        from template_lens.models.served.connection import Connection

        self._connection = Connection(address)
        self.address, self.at_once = address, self._connection.at_once
        self.name = name or self._only_model(hint)
        # The parameters that it turned out not to take.
        self.refused: set[str] = set()

    def complete(self, body: Body, *, blames_text: bool = True) -> Completion:
        harmless = {"prompt": HARMLESS} if blames_text else None
        return self._ask("/completions", body, Completion, harmless)

    def chat(self, body: Body) -> ChatCompletion:
        harmless = {"messages": [{"role": "user", "content": HARMLESS}]}
        return self._ask("/chat/completions", body, ChatCompletion, harmless)

    def side_by_side(
        self, ask: Callable[[_Item], _Outcome], items: Sequence[_Item]
    ) -> Iterator[tuple[int, _Outcome]]:
        """Each item's index and outcome, as they arrive. The first fault ends them all."""
        # This pool's threads are daemons, so Ctrl-C does not wait for a slow reply.
        with ThreadPool(max(1, min(self.at_once, len(items)))) as pool:
            yield from pool.imap_unordered(lambda at: (at, ask(items[at])), range(len(items)))

    def error(self, fault: Fault) -> ServerError:
        return ServerError(fault, self.address)

    def _ask(self, path: str, body: Body, shape: type[_Reply], harmless: Body | None) -> _Reply:
        """A refusal is believed only if leaving the parameter out helps: it may quote the text."""
        refused = set(self.refused)
        while True:
            sent = {"model": self.name} | {key: body[key] for key in body if key not in refused}
            if "max_tokens" not in sent:  # hosted reasoning models have another name for it
                sent["max_completion_tokens"] = body["max_tokens"]
            try:
                reply = self._connection.ask(path, sent, shape, harmless)
            except ServerError as error:
                if error.fault.parameter is None:
                    raise
                refused.add(error.fault.parameter)
            else:
                self.refused |= refused
                return reply

    def _only_model(self, hint: object) -> str:
        names = [model.id for model in self._connection.ask("/models", None, ModelList).data]
        if len(names) == 1 or hint in names:
            return names[0] if len(names) == 1 else str(hint)
        listed = one_line(self.address.without_secrets(", ".join(names[:_NAMES_SHOWN])), 600)
        more = ", and more" if len(names) > _NAMES_SHOWN else ""
        raise TemplateLensError(
            f"The server at {self.address.shown} lists "
            + (f"{len(names)} models: {listed}{more}" if names else "no model")
            + ". Name the one to ask with --served-name, or served_name= in Python."
        )
