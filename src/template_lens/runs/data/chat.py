"""A logged conversation, as a problem."""

from typing import Any, NamedTuple

from template_lens.errors import TemplateLensError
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
    turns = [(_role(turn), text) for turn in messages if (text := _text(turn, column))]
    system = "\n\n".join(text for role, text in turns if role == "system")
    turns = [(role, text) for role, text in turns if role != "system"]
    asked = max((at for at, (role, _) in enumerate(turns) if role == "user"), default=-1)
    replies = [text for role, text in turns[asked + 1 :] if role == "assistant"]
    earlier = "\n\n".join(f"{role.capitalize()}: {text}" for role, text in turns[: max(asked, 0)])
    return Exchange(
        question=turns[asked][1] if asked >= 0 else None,
        reply="\n\n".join(replies) or None,
        system=system or None,
        prefix=f"{checked(earlier, column)}\n\n" if earlier else "",
    )


def ends_with_reply(messages: list[dict[str, Any]]) -> bool:
    return _role(messages[-1]) == "assistant"


def _role(turn: dict[str, Any]) -> str:
    role = str(turn.get("role") or turn.get("from")).lower()
    return _ROLES.get(role, role)


def _text(turn: dict[str, Any], column: str) -> str:
    content = turn.get("content") or turn.get("value") or ""
    parts = content if isinstance(content, list) else [content]
    texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
    if not all(isinstance(text, str) for text in texts):
        raise TemplateLensError(
            f"A message in {column} holds something other than text, such as an image. Keep only "
            "the text.",
            "not text",
        )
    text = "\n".join(map(str, texts))
    if isinstance(thought := turn.get("reasoning_content"), str) and thought.strip():
        text = f"<think>\n{thought.strip()}\n</think>\n\n{text}"
    return checked(text, column)
