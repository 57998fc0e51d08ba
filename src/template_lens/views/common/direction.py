"""Keeping equations and LaTeX in their order inside right-to-left text.

A browser lays out the numbers and signs of an Arabic line from the right, so that "54 - 23 = 31"
reads "31 = 23 - 54". Each such stretch is therefore put in an isolate that runs from the left.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import regex
from markupsafe import Markup, escape

from template_lens.printable import printable

_RTL = r"\p{Bidi_Class=R}\p{Bidi_Class=AL}"
_HAS_RTL = regex.compile(rf"[{_RTL}]")
_RTL_PHRASE = regex.compile(rf"[{_RTL}]+(?:[\p{{M}} ]+[{_RTL}]+)*\p{{M}}*")
# Two prices are no LaTeX: between dollar signs there must be a command or a sign of its own.
_LATEX = regex.compile(
    r"\$\$[^$]{1,2000}\$\$|\$(?=[^$\n]{0,500}[\\^_])[^$\s][^$\n]{0,500}(?<! )\$"
    r"|\\\(.{1,2000}?\\\)|\\\[.{1,2000}?\\\]|\\[A-Za-z]+\{[^{}\n]{0,200}\}",
    regex.DOTALL,
)
_STRETCH = regex.compile(rf"[^{_RTL}\n،]+")
_FROM_FIRST_TO_LAST_TERM = regex.compile(
    r"(?:[-−+](?=\d))?[\p{L}\p{N}\p{Sc}\\(\[{|√](?:.*[\p{L}\p{N}\p{Sc}%)\]}|°])?"
)
_SPACE_OR_NOT = regex.compile(r"\s+|\S+")
_OPENINGS, _CLOSINGS = "([{", ")]}"


# A piece of text, and its markup.
Piece = tuple[str, Markup]


class Isolate(NamedTuple):
    start: int
    end: int
    direction: str


def ordered(text: str) -> Markup:
    """The text, escaped for a page, with its equations in order."""
    return joined(plain(text)) if _HAS_RTL.search(text) else escape(printable(text))


def with_keys(parts: Iterable[tuple[str, str]]) -> Markup:
    """The same for a text in parts. A part that comes with classes is drawn as a key."""
    drawn: list[Piece] = []
    for text, style in parts:
        if style:
            key = Markup('<span class="tl-key {}">{}</span>').format(style, printable(text))
            drawn.append(("0", key))
        else:
            drawn += plain(text)
    return joined(drawn)


def plain(text: str) -> list[Piece]:
    """Pieces so fine that an isolate can begin or end anywhere it should."""
    text = printable(text)
    pieces = text if _HAS_RTL.search(text) else _SPACE_OR_NOT.findall(text)
    return [(piece, escape(piece)) for piece in pieces]


def joined(pieces: Sequence[Piece]) -> Markup:
    """Join the markup of each piece of one text. An isolate takes in whole pieces."""
    parts = [str(markup) for _, markup in pieces]
    ends = list(accumulate(len(text) for text, _ in pieces))
    for start, end, direction in isolates("".join(text for text, _ in pieces)):
        first, last = bisect_right(ends, start), bisect_left(ends, end)
        parts[first] = f'<bdi dir="{direction}">{parts[first]}'
        parts[last] += "</bdi>"
    return Markup("".join(parts))


def isolates(text: str) -> Iterator[Isolate]:
    """Each stretch that runs from the left, after the right-to-left phrases inside its LaTeX."""
    if not _HAS_RTL.search(text):
        return
    # A phrase inside LaTeX must not end the stretch, so it is hidden.
    masked = _LATEX.sub(lambda latex: _RTL_PHRASE.sub(lambda m: "x" * len(m[0]), latex[0]), text)
    for stretch in _STRETCH.finditer(masked):
        if terms := _FROM_FIRST_TO_LAST_TERM.search(masked, *stretch.span()):
            start, end = _balanced(masked, *terms.span())
            for phrase in _RTL_PHRASE.finditer(text, start, end):
                yield Isolate(phrase.start(), phrase.end(), "rtl")
            # A line takes its direction from its first letter outside any isolate.
            opens_line = not stretch.start() or text[stretch.start() - 1] == "\n"
            sets_direction = opens_line and any(map(str.isalpha, text[start:end]))
            if end - start > 1 and not text[start:end].isalnum() and not sets_direction:
                yield Isolate(start, end, "ltr")


def _balanced(text: str, start: int, end: int) -> tuple[int, int]:
    """Leave out a bracket at either end whose partner stands in the text around."""
    stretch = text[start:end]
    surplus = sum(map(stretch.count, _OPENINGS)) - sum(map(stretch.count, _CLOSINGS))
    if surplus > 0 and stretch[0] in _OPENINGS:
        return start + 1, end
    if surplus < 0 and stretch[-1] in _CLOSINGS:
        return start, end - 1
    return start, end
