"""Keeping equations in their order inside right-to-left text.

A browser lays out the numbers and signs of an Arabic line from the right, so that "54 - 23 = 31"
reads "31 = 23 - 54". Each such stretch is therefore put in an isolate that runs from the left.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import regex
from markupsafe import Markup

_RTL = r"\p{Bidi_Class=R}\p{Bidi_Class=AL}"
_HAS_RTL = regex.compile(rf"[{_RTL}]")
_RTL_PHRASE = regex.compile(rf"[{_RTL}]+(?:[\p{{M}} ]+[{_RTL}]+)*\p{{M}}*")
_QUOTATION = regex.compile(r'"([^"\n]*)"')
_STRETCH = regex.compile(rf'[^{_RTL}\n،"]+')
# An equation that is quoted up to a word may end on a sign.
_FROM_FIRST_TO_LAST_TERM = regex.compile(
    r"(?:[-−+](?=\d))?[\p{L}\p{N}\p{Sc}\\(\[{|√](?:.*[\p{L}\p{N}\p{Sc}%)\]}|°])?"
    r"(?: ?[-−+*×/÷=]$)?"
)
_UNBREAKABLE = regex.compile(r"[\p{L}\p{M}]+|\d+(?:[.,]\d+)*|.", regex.DOTALL)
_OPENINGS, _CLOSINGS = "([{", ")]}"

# A piece of text, and its markup.
Piece = tuple[str, str]


class Isolate(NamedTuple):
    start: int
    end: int
    direction: str


def has_rtl(text: str) -> bool:
    return bool(_HAS_RTL.search(text))


def fine_parts(text: str) -> list[str]:
    """The text in parts so fine that an isolate can begin or end anywhere it should."""
    return list(_UNBREAKABLE.findall(text))


def equations(text: str) -> Iterator[Isolate]:
    """Each stretch that runs from the left, and then each quotation that runs from the right."""
    for stretch in _STRETCH.finditer(text):
        if terms := _FROM_FIRST_TO_LAST_TERM.search(text, *stretch.span()):
            start, end = _balanced(text, *terms.span())
            # A line takes its direction from its first letter outside any isolate.
            opens_line = not stretch.start() or text[stretch.start() - 1] == "\n"
            sets_direction = opens_line and any(map(str.isalpha, text[start:end]))
            if end - start > 1 and not text[start:end].isalnum() and not sets_direction:
                yield Isolate(start, end, "ltr")
    for quotation in _QUOTATION.finditer(text):
        if has_rtl(quotation[1]):
            yield Isolate(quotation.start(1), quotation.end(1), "rtl")


def phrases(text: str) -> Iterator[Isolate]:
    """Each right-to-left phrase, for a text that runs from the left whatever it holds."""
    return (Isolate(phrase.start(), phrase.end(), "rtl") for phrase in _RTL_PHRASE.finditer(text))


def joined(
    pieces: Sequence[Piece], isolates: Callable[[str], Iterator[Isolate]] = equations
) -> Markup:
    """Join the markup of each piece of one text. An isolate takes in whole pieces."""
    parts = [markup for _, markup in pieces]
    whole = "".join(text for text, _ in pieces)
    if has_rtl(whole):
        ends = list(accumulate(len(text) for text, _ in pieces))
        for start, end, direction in isolates(whole):
            first, last = bisect_right(ends, start), bisect_left(ends, end)
            parts[first] = f'<bdi dir="{direction}">{parts[first]}'
            parts[last] = f"{parts[last]}</bdi>"
    return Markup("".join(parts))


def _balanced(text: str, start: int, end: int) -> tuple[int, int]:
    """Leave out a bracket at either end whose partner stands in the text around."""
    stretch = text[start:end]
    surplus = sum(map(stretch.count, _OPENINGS)) - sum(map(stretch.count, _CLOSINGS))
    if surplus > 0 and stretch[0] in _OPENINGS:
        return start + 1, end
    if surplus < 0 and stretch[-1] in _CLOSINGS:
        return start, end - 1
    return start, end
