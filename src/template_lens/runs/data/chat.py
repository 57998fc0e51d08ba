"""A logged conversation, as a problem."""

from typing import Any, NamedTuple

from template_lens.runs.data.replies import Reply, read_message
from template_lens.runs.data.values import checked

_ROLES = {
    "human": "user",
    "gpt": "assistant",
    "model": "assistant",
    "bot": "assistant",
    "developer": "system",
}


class Exchange(NamedTuple):
    """The last question and its reply. The turns before them are exemplars, so a prefix."""

    question: str | None = None
    reply: str | None = None
    system: str | None = None
    prefix: str = ""


def last_exchange(messages: list[dict[str, Any]], column: str) -> Exchange:
    read = ((_role(turn), read_message(turn, column)) for turn in messages)
    turns = [(role, said, text) for role, said in read if (text := checked(said.whole, column))]
    system = "\n\n".join(text for role, _, text in turns if role == "system")
    turns = [turn for turn in turns if turn[0] != "system"]
    asked = max((at for at, turn in enumerate(turns) if turn[0] == "user"), default=-1)
    replies = [said for role, said, _ in turns[asked + 1 :] if role == "assistant"]
    earlier = "\n\n".join(
        f"{role.capitalize()}: {text}" for role, _, text in turns[: max(asked, 0)]
    )
    return Exchange(
        question=turns[asked][2] if asked >= 0 else None,
        reply=_joined(replies, column) or None,
        system=system or None,
        prefix=f"{checked(earlier, column)}\n\n" if earlier else "",
    )


def ends_with_reply(messages: list[dict[str, Any]]) -> bool:
    return _role(messages[-1]) == "assistant"


def _role(turn: dict[str, Any]) -> str:
    role = str(turn.get("role") or turn.get("from")).lower()
    return _ROLES.get(role, role)


def _joined(replies: list[Reply], column: str) -> str:
    """Several turns of the model, as around a tool call, are one answer with one thinking block."""
    texts = (checked(reply.text, column) for reply in replies)
    thoughts = (reply.thinking for reply in replies)
    whole = Reply("\n\n".join(filter(None, texts)), "\n\n".join(filter(None, thoughts))).whole
    return checked(whole, column)
