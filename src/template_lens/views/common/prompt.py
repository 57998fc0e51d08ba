"""Where the slots stand in each variant's prompt."""

import re
from typing import NamedTuple

from template_lens.results.kinds import Result

# How far a slot may have moved, as when "a" before it becomes "an".
_DRIFT = 4


class Piece(NamedTuple):
    text: str
    # The slot's index, or None for the text between slots.
    slot: int | None


def prompt_pieces(result: Result, variant: int = 0) -> list[Piece]:
    """The variant's prompt, verbatim, as text and slots in turn. Every variant has as many."""
    spans = _spans(result)
    prompt = result.variants[variant].prompt if variant else result.prompt
    gap_ends = [*(start for start, _, _ in spans[1:]), len(result.prompt)]
    pieces, cursor, previous_end = [], 0, 0
    for (start, end, index), gap_end in zip(spans, gap_ends, strict=False):
        expected = cursor + start - previous_end
        value = result.slots[index].values[variant] if variant else result.prompt[start:end]
        left, right = _locate(prompt, value, result.prompt[end:gap_end], cursor, expected)
        pieces += [Piece(prompt[cursor:left], None), Piece(prompt[left:right], index)]
        cursor, previous_end = right, end
    return [*pieces, Piece(prompt[cursor:], None)]


def _spans(result: Result) -> list[tuple[int, int, int]]:
    spans: list[tuple[int, int, int]] = []
    found = ((*span, index) for index, slot in enumerate(result.slots) for span in slot.spans)
    for start, end, index in sorted(found):
        if not spans or start >= spans[-1][1]:
            spans.append((start, end, index))
    return spans


def _locate(prompt: str, value: str, following: str, cursor: int, expected: int) -> tuple[int, int]:
    """The span of a slot that should begin about `expected`, and not before `cursor`."""
    if prompt.startswith(value + following, expected):
        return expected, expected + len(value)
    # The slot is respelled here ("Pear" for "pears"), or its neighbours have changed.
    opening = re.compile(rf"(?<!\w){re.escape(value[:3])}", re.IGNORECASE)
    near = opening.finditer(prompt, max(cursor, expected - _DRIFT), expected + _DRIFT + 3)
    start = min((m.start() for m in near), key=lambda at: abs(at - expected), default=expected)
    if prompt[start : start + len(value)].lower() == value.lower():
        rest = re.compile(r"[^\W\d]*").match(prompt, start + len(value))
    else:
        rest = re.compile(r"\w*").match(prompt, start)
    return start, max(start, rest.end() if rest else start)
