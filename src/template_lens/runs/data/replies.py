"""A model's reply as logs and APIs keep it: a text, a message, a conversation or a response."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from template_lens.errors import TemplateLensError
from template_lens.runs.data.columns import STEP_NAMES, chat_in, last_name, look_up, unpacked
from template_lens.runs.data.values import as_text, checked, edges, unwrapped
from template_lens.text.thinking import with_thinking

# The keys of a message, or of one of its parts, that hold reasoning, in order of preference.
_THINKING_KEYS = ("reasoning_content", "reasoning", "thinking", "reasoning_details")
_THINKING_PARTS = ("thinking", "reasoning", "redacted_thinking")
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
_WRAPPERS = ("body", "choices", "candidates")
_STOP_KEYS = ("finish_reason", "stop_reason", "done_reason", "finishReason", "status")
_CUT_OFF = ("length", "max_tokens", "model_length", "incomplete")
ABORTED = ("abort", "error", "content_filter")
_ROLES = {
    "human": "user",
    "gpt": "assistant",
    "model": "assistant",
    "bot": "assistant",
    "developer": "system",
}


class Reply(NamedTuple):
    text: str = ""
    thinking: str = ""
    # Why the model stopped, if the log gives one of the reasons that matter.
    stop: str = ""

    @property
    def cut_off(self) -> bool:
        return self.stop in _CUT_OFF

    @property
    def whole(self) -> str:
        return with_thinking(self.thinking, self.text)


class Exchange(NamedTuple):
    """The last question and its reply. The turns before them are exemplars, so a prefix."""

    question: str | None = None
    reply: str | None = None
    system: str | None = None
    prefix: str = ""


def replies_at(fields: Mapping[str, Any], path: str, thinking: str = "") -> list[Reply]:
    """The replies in a row's column. There are none where the cell is null."""
    cell = look_up(fields, path)
    if turns := chat_in(cell):
        reply = last_exchange(turns, path).reply
        stop = _stop_of(look_up(fields, "output.choices.0")) or _stop_of(fields)
        return [] if reply is None else [Reply(reply, stop=stop)]
    # A message's content is read with the reasoning beside it.
    parent = look_up(fields, path.rpartition(".")[0]) if path.endswith(".content") else None
    for response in (parent, unpacked(cell)):
        if is_response(response):
            return _replies_in(response, path)
    is_list = isinstance(cell, list) and cell and all(isinstance(text, str) for text in cell)
    # A list holds several `responses`, but the steps of one `rationale`.
    cells = [cell] if not is_list else ["\n".join(cell)] if last_name(path) in STEP_NAMES else cell
    return [
        Reply(edges(one)[0] + (as_text(one, path) or ""), thinking, _stop_of(fields))
        for one in cells
        if unwrapped(one) is not None or thinking
    ]


def last_exchange(messages: list[dict[str, Any]], column: str) -> Exchange:
    read = ((_role(turn), _read_message(turn, column)) for turn in messages)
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
        reply=_joined(replies, column) if replies or ends_with_reply(messages) else None,
        system=system or None,
        prefix=f"{checked(earlier, column)}\n\n" if earlier else "",
    )


def ends_with_reply(messages: list[dict[str, Any]]) -> bool:
    return _role(messages[-1]) == "assistant"


def _role(turn: dict[str, Any]) -> str:
    role = str(turn.get("role") or turn.get("from")).strip().lower()
    return _ROLES.get(role, role)


def _joined(replies: list[Reply], column: str) -> str:
    """Several turns of the model, as around a tool call, are one answer with one thinking block."""
    texts = (checked(reply.text, column) for reply in replies)
    thoughts = (reply.thinking for reply in replies)
    whole = Reply("\n\n".join(filter(None, texts)), "\n\n".join(filter(None, thoughts))).whole
    return checked(whole, column)


def is_response(cell: object) -> bool:
    """Whether a cell is an API's response, or a message or the parts of one."""
    if isinstance(cell, list):
        return bool(cell) and all(_is_part(item) or is_response(item) for item in cell)
    if not isinstance(cell, Mapping):
        return False
    return (
        any(is_response(cell.get(key)) for key in _WRAPPERS)
        or isinstance(cell.get("message"), Mapping)
        or ("content" in cell and cell.get("role", "assistant") == "assistant")
        or ("text" in cell and "finish_reason" in cell)
        or (isinstance(cell.get("output"), list) and is_response(cell["output"]))
    )


def _replies_in(response: Any, column: str) -> list[Reply]:
    """One reply for each of a response's choices."""
    if isinstance(response, list):
        if any(map(_is_part, response)):
            return [_read_message({"content": response}, column)]
        return [reply for choice in response for reply in _replies_in(choice, column)]
    for key in _WRAPPERS:
        if is_response(response.get(key)):
            return _replies_in(response[key], column)
    inner = (response.get(key) for key in ("message", "content"))
    message = next((found for found in inner if isinstance(found, Mapping)), response)
    return [_read_message(message, column)._replace(stop=_stop_of(response) or _stop_of(message))]


def _stop_of(response: object) -> str:
    held = (response.get(key) for key in _STOP_KEYS) if isinstance(response, Mapping) else ()
    return next((stop for own in held if (stop := str(own).lower()) in _CUT_OFF + ABORTED), "")


def _read_message(message: Mapping[str, Any], column: str) -> Reply:
    held = (message.get(key) for key in ("content", "value", "parts", "output", "text", "prompt"))
    texts, thoughts = [], []
    for part in _parts(next(filter(None, held), "")):
        if _is_thinking(part):
            thoughts.append(_thought(part))
        else:
            texts.append(_text(part, column))
    beside = next(filter(None, (_prose(message.get(key)) for key in _THINKING_KEYS)), "")
    return Reply("\n".join(texts), "\n\n".join(filter(None, thoughts)) or beside)


def _parts(content: object) -> Iterator[Any]:
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, Mapping) and part.get("type") == "message":
            yield from _parts(part.get("content"))
        else:
            yield part


def _is_part(item: object) -> bool:
    return isinstance(item, Mapping) and item.get("type") in (*_TEXT_PARTS, *_THINKING_PARTS)


def _is_thinking(part: object) -> bool:
    return isinstance(part, Mapping) and (
        part.get("type") in _THINKING_PARTS or part.get("thought") is True
    )


def _thought(part: Mapping[str, Any]) -> str:
    """Redacted reasoning is cipher text. Its summary is all that can be read of it."""
    keys = () if part.get("redacted") else (*_THINKING_KEYS, "text", "content")
    return next(filter(None, (_prose(part.get(key)) for key in (*keys, "summary"))), "")


def _prose(held: object) -> str:
    """A text, or the texts of a list of parts. A setting such as {"effort": "high"} has none."""
    if isinstance(held, list):
        texts = (p.get("text") or p.get("summary") if isinstance(p, Mapping) else p for p in held)
        return "\n\n".join(text for text in texts if isinstance(text, str)).strip()
    return held.strip() if isinstance(held, str) else ""


def _text(part: object, column: str) -> str:
    text = part.get("text", part.get("refusal")) if isinstance(part, Mapping) else part
    if type(text) not in (str, int, float):
        raise TemplateLensError(
            f"A message in {column} holds something other than text, such as an image or a tool "
            "call. Keep only the text.",
            "not text",
        )
    return str(text)
