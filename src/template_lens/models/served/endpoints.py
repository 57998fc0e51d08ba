"""The two ways to have a server write: by continuing an exact text, or through chat."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from template_lens.errors import TemplateLensError
from template_lens.models.context import Context
from template_lens.models.served.replies import ChatCompletion, Completion
from template_lens.text.answer import Answer

if TYPE_CHECKING:
    from template_lens.models.tokenizer import Tokenizer


@dataclass(frozen=True)
class Completions:
    """The chat markup is written here, so an answer can be given its opening."""

    path: ClassVar[str] = "/completions"
    reply: ClassVar[type[Completion]] = Completion
    tokenizer: "Tokenizer"

    def request(self, context: Context, opening: str) -> dict[str, Any]:
        # The server's tokenizer adds its own BOS, which must not stand twice.
        return {"prompt": context.text.removeprefix(self.tokenizer.added_bos) + opening}


@dataclass(frozen=True)
class _Conversation(Context):
    request: dict[str, Any] = field(default_factory=dict)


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
        request: dict[str, Any] = {"messages": [{"role": r, "content": c} for r, c in turns]}
        if chat_options:
            request["chat_template_kwargs"] = dict(chat_options)
        return _Conversation("", "template", request=request)


class Chat:
    path: ClassVar[str] = "/chat/completions"
    reply: ClassVar[type[ChatCompletion]] = ChatCompletion
    tokenizer = ServerMarkup()

    def request(self, context: Context, opening: str) -> dict[str, Any]:
        assert isinstance(context, _Conversation) and not opening
        return context.request
