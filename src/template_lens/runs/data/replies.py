"""A model's reply as logs and APIs keep it: a message, its parts, or a whole response."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from template_lens.errors import TemplateLensError
from template_lens.text.thinking import with_thinking

# The keys of a message, or of one of its parts, that hold reasoning, in order of preference.
_THINKING_KEYS = ("reasoning_content", "reasoning", "thinking", "reasoning_details")
_THINKING_PARTS = ("thinking", "reasoning", "redacted_thinking")
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
_STOP_KEYS = ("finish_reason", "stop_reason", "done_reason", "finishReason", "status")
_CUT_OFF = ("length", "max_tokens", "model_length", "incomplete")


class Reply(NamedTuple):
    text: str = ""
    thinking: str = ""
    # The log says that the model reached its limit of tokens.
    cut_off: bool = False

    @property
    def whole(self) -> str:
        return with_thinking(self.thinking, self.text)


def is_response(cell: object) -> bool:
    """Whether a cell is an API's response, or a message or the parts of one."""
    if isinstance(cell, list):
        return bool(cell) and all(_is_part(item) or is_response(item) for item in cell)
    if not isinstance(cell, Mapping):
        return False
    holds_message = any(is_response(cell.get(key)) for key in ("body", "choices", "candidates"))
    return (
        holds_message
        or isinstance(cell.get("message"), Mapping)
        or ("content" in cell and cell.get("role", "assistant") == "assistant")
        or ("text" in cell and "finish_reason" in cell)
        or (isinstance(cell.get("output"), list) and is_response(cell["output"]))
    )


def replies_in(response: Any, column: str) -> list[Reply]:
    """One reply for each of a response's choices."""
    if isinstance(response, list):
        if any(map(_is_part, response)):
            return [read_message({"content": response}, column)]
        return [reply for choice in response for reply in replies_in(choice, column)]
    for key in ("body", "choices", "candidates"):
        if is_response(response.get(key)):
            return replies_in(response[key], column)
    inner = (response.get(key) for key in ("message", "content"))
    message = next((found for found in inner if isinstance(found, Mapping)), response)
    return [read_message(message, column)._replace(cut_off=was_cut_off(response))]


def was_cut_off(response: Mapping[str, Any]) -> bool:
    return any(str(response.get(key)).lower() in _CUT_OFF for key in _STOP_KEYS)


def read_message(message: Mapping[str, Any], column: str) -> Reply:
    held = (message.get(key) for key in ("content", "value", "parts", "output", "text"))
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
