"""Where an answer's thinking ends and its reply begins.

An answer is its thinking, which may be empty, and then its reply. *Marks* open and close the
thinking. The chat template may write the opening one, at the end of the context.
"""

import re
from typing import NamedTuple


class Style(NamedTuple):
    """The marks that a family of models writes around its thinking."""

    opening: str
    closing: str


THINK = Style("<think>", "</think>")
CHANNEL_TURN = "<|start|>assistant"
FINAL_CHANNEL = "<|channel|>final<|message|>"
CHANNELS = Style("<|channel|>analysis<|message|>", f"<|end|>{CHANNEL_TURN}{FINAL_CHANNEL}")
_BLOCKS = (
    THINK,
    Style("<thinking>", "</thinking>"),
    Style("<thought>", "</thought>"),
    Style("<seed:think>", "</seed:think>"),
    Style("[THINK]", "[/THINK]"),
    Style("◁think▷", "◁/think▷"),
    Style("<|channel>thought", "<channel|>"),
    Style("<|START_THINKING|>", "<|END_THINKING|>"),
    Style("<|think|>", "<|end|><|begin|>assistant<|content|>"),
    Style("<|begin_of_thought|>", "<|end_of_thought|>"),
)
STYLES = (CHANNELS, *_BLOCKS)

# Every channel but the final one is thinking, and a channel's header is all one mark.
_TO_CHANNEL = r"(?:<\|end\|>\n?)?(?:<\|start\|>assistant\n?)?<\|channel\|>"
_TO_MESSAGE = r"(?:[^<\n]{0,80}(?:<\|constrain\|>\w{1,20})?<\|message\|>)"
_OPENING = "|".join(
    [rf"{_TO_CHANNEL}(?!final){_TO_MESSAGE}", *(re.escape(style.opening) for style in _BLOCKS)]
)
_CLOSING = "|".join(
    [rf"{_TO_CHANNEL}final{_TO_MESSAGE}", *(re.escape(style.closing) for style in _BLOCKS)]
)
_CONTROL = r"<[|｜][\w▁]{1,40}[|｜]?>|<\w{1,40}\|>|</?[a-z]{1,20}_\w{1,30}>|<(?:unk|pad|bos|eos)>"
# A pattern for a mark of thinking, or anything else that is spelled as control tokens are.
MARK = f"(?:{_OPENING}|{_CLOSING}|{_CONTROL})"

_MARK = re.compile(MARK)
_EITHER = re.compile(f"(?P<opens>{_OPENING})|{_CLOSING}")
_OPEN_BLOCK = re.compile(rf"(?:{_OPENING})\s*\Z")
_EMPTY_BLOCK = re.compile(rf"(?:{_OPENING})\s*(?:{_CLOSING})\s*\Z")
_LONGEST_BLOCK = 200
# A log that dropped the control tokens keeps the channels' names, run into the text.
_BARE_ANALYSIS = re.compile(r"\s*analysis[A-Z]")
_BARE_FINAL = "assistantfinal"


class Mark(NamedTuple):
    start: int
    end: int
    opens: bool


def thinking_length(answer: str, context: str = "") -> int:
    """How many characters of the answer are thinking, marks included. The rest is the reply.

    `context` is the text that the answer follows. Unfinished thinking leaves no reply.
    """
    if marks := thinking_marks(answer):
        return len(answer) if marks[-1].opens else marks[-1].end
    if _BARE_ANALYSIS.match(answer):
        return len(answer) - len(answer.partition(_BARE_FINAL)[2])
    is_in_header = answer.lstrip().startswith("<|channel|>")
    return len(answer) if is_in_header or open_block(context) else 0


def reply_of(answer: str, context: str = "") -> str:
    return answer[thinking_length(answer, context) :]


def close_thinking(answer: str, context: str = "") -> str:
    """The text that ends this answer's open thinking and opens its reply. Empty if none is open."""
    marks = thinking_marks(answer)
    if marks and not marks[-1].opens:
        return ""
    opening = answer[marks[-1].start : marks[-1].end] if marks else open_block(context)
    if not opening:
        return ""
    style = style_of(opening)
    return style.closing if style.closing.endswith("|>") else f"\n{style.closing}\n\n"


def style_of(mark: str) -> Style:
    return next((style for style in _BLOCKS if mark.strip() in style), CHANNELS)


def thinking_marks(answer: str) -> list[Mark]:
    """The marks that open and close thinking, without those that the text only speaks of."""
    marks: list[Mark] = []
    for found in _EITHER.finditer(answer):
        is_closed = bool(marks) and not marks[-1].opens
        before = answer[max(marks[-1].end if marks else 0, found.start() - 8) : found.start()]
        opens_line = before.rstrip(" \t")[-1:] in ("", "\n")
        is_channel = "<|channel|>" in found[0]
        if is_channel or (opens_line if found["opens"] else not is_closed):
            marks.append(Mark(*found.span(), opens=bool(found["opens"])))
    return marks


def open_block(context: str) -> str:
    """The end of a context that opens the thinking, such as "<think>\\n". Empty if none does."""
    found = _OPEN_BLOCK.search(context[-_LONGEST_BLOCK:])
    return found[0] if found else ""


def empty_block(context: str) -> str:
    """The empty thinking with which a context ends where thinking is switched off."""
    found = _EMPTY_BLOCK.search(context[-_LONGEST_BLOCK:])
    return found[0] if found else ""


def is_mark(word: str) -> bool:
    """Whether a piece of an answer is markup, which is no word of its thinking or its reply."""
    return _MARK.fullmatch(word.strip()) is not None


def without_marks(text: str) -> str:
    """The text with its markup blanked out, so that all else stays in its place."""
    return _MARK.sub(lambda mark: "\n" * len(mark[0]), text)


def with_thinking(thinking: str | None, reply: str | None) -> str:
    """One answer from the reasoning and the reply that a log or a server keeps apart.

    Reasoning with no reply was cut off, so its block stays open.
    """
    thinking, reply = (thinking or "").strip(), reply or ""
    thinking = thinking.removeprefix(THINK.opening).removesuffix(THINK.closing).strip()
    if not thinking or (thinking_length(reply) and thinking in reply):
        return reply
    block = f"{THINK.opening}\n{thinking}"
    return f"{block}\n{THINK.closing}\n\n{reply.lstrip()}" if reply.strip() else block
