"""A text in spans, each of which keeps its own element however the text is typeset."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from itertools import accumulate
from typing import NamedTuple

from template_lens.printable import printable
from template_lens.views.typesetting.direction import Piece, fine_parts, has_rtl


class Span(NamedTuple):
    text: str
    # Of its element, as in {"class": "tl-content"}. Without any, it is bare text.
    attributes: Mapping[str, object] = {}
    # What stands here in each variant. A span with fills is never cut into several elements.
    fills: tuple[str, ...] = ()


Text = str | Iterable[Span]


def element(tag: str, attributes: Mapping[str, object], markup: str) -> str:
    written = "".join(f' {name}="{escape(str(value))}"' for name, value in attributes.items())
    return f"<{tag}{written}>{markup}</{tag}>"


class Spanned:
    """The spans of one text, by their places in it."""

    def __init__(self, text: Text) -> None:
        given = [Span(text)] if isinstance(text, str) else text
        self.spans = [span._replace(text=printable(span.text)) for span in given if span.text]
        self.text = "".join(span.text for span in self.spans)
        self._starts = list(accumulate((len(span.text) for span in self.spans), initial=0))
        self._has_rtl = has_rtl(self.text)

    def at(self, offset: int) -> tuple[Span, int, int]:
        """The span that holds this character, with its start and its end."""
        index = bisect_right(self._starts, offset) - 1
        return self.spans[index], self._starts[index], self._starts[index + 1]

    def pieces(self, start: int, end: int) -> Iterator[Piece]:
        """This part of the text, as typed."""
        while start < end:
            span, _, span_end = self.at(start)
            text = self.text[start : min(end, span_end)]
            for part in fine_parts(text) if self._has_rtl and not span.fills else [text]:
                markup = escape(part, quote=False)
                yield part, element("span", span.attributes, markup) if span.attributes else markup
            start += len(text)
