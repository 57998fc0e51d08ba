"""What the terminal views share. Users' text goes through `text` or `table`, never bare."""

import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.segment import Segments
from rich.table import Table
from rich.text import Text

from template_lens.printable import one_line, printable
from template_lens.results.records import Label, Word, leading_space
from template_lens.text.thinking import is_mark
from template_lens.views.common import tables
from template_lens.views.common.marks import (
    DOUBT,
    IGNORED,
    LABEL_MEANINGS,
    MARKS,
    MOVES,
    Mark,
    mark_of,
)
from template_lens.views.typesetting.spans import Span

# Entries of the 256-colour palette. Black text on each reads on a light or a dark terminal.
LABEL_STYLES: dict[Label, str] = {"template": "", "content": "bold color(16) on color(117)"}
_MARK_STYLES = {
    DOUBT: "color(16) on color(252)",
    IGNORED: "bold color(16) on color(217)",
    MOVES: "color(16) on color(215)",
}

_WIDTH_IN_A_PIPE = 160


def open_console() -> Console:
    """Standard output. It reads no markup, so brackets and colons in a string stay text."""
    is_screen = sys.stdout is not None and sys.stdout.isatty()
    width = None if is_screen else shutil.get_terminal_size((_WIDTH_IN_A_PIPE, 24)).columns
    return Console(markup=False, emoji=False, highlight=False, force_jupyter=False, width=width)


def print_view(console: Console, view: RenderableType) -> None:
    """Print every line whole, and spell out the characters that the stream cannot encode."""
    encoding = console.encoding
    segments = (
        segment._replace(text=segment.text.encode(encoding, "backslashreplace").decode(encoding))
        for segment in console.render(view)
    )
    console.print(Segments(segments), crop=False)


def has_colour(console: Console) -> bool:
    return console.color_system is not None and not console.no_color


def text(content: str, style: str = "") -> Text:
    """Styled text with its control codes spelled out."""
    return Text(printable(content), style)


class Prose:
    """Text that wraps on a screen and keeps its own lines in a pipe, where it may be searched."""

    def __init__(self, *parts: Text | str, wrap: bool = True) -> None:
        self.wrap = wrap
        self.text = Text.assemble(*(text(p) if isinstance(p, str) else p for p in parts))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if self.wrap and console.is_terminal:
            yield self.text
        else:
            yield from self.text.render(console, end="\n")


def heading(title: str, remark: str = "") -> Prose:
    """A section's title after a blank line, with a dim remark."""
    return Prose("\n", text(title, "bold"), text(f"  {remark}" if remark else "", "dim"))


def table(headers: Sequence[str], rows: Iterable[Sequence[str | Text]], right: str = "") -> Table:
    """A table with no rules. `right` marks the columns that align right, as in " rr"."""
    grid = Table(box=None, pad_edge=False, header_style="dim", show_header=any(headers))
    for index, header in enumerate(headers):
        is_right = right[index : index + 1] == "r"
        grid.add_column(text(header), justify="right" if is_right else "left", overflow="fold")
    for row in rows:
        grid.add_row(*(Text(one_line(cell)) if isinstance(cell, str) else cell for cell in row))
    return grid


def sections(*each: tables.Table) -> Iterator[RenderableType]:
    """Each table that has rows, under its title."""
    for own in each:
        if own.rows or own.notes:
            yield heading(own.title, own.remark)
        if own.rows:
            yield table(own.headers, ([*map(str, row)] for row in own.rows), own.right)
        if own.more:
            yield Prose(text(f"and {own.more:,} more, which the page and the files have", "dim"))
        yield from map(Prose, own.notes)


def labelled(
    words: Iterable[Word], colour: bool, variant: int = 0, *, only_doubts: bool = False
) -> Text:
    """The answer: content on blue or, with no colour, in brackets.

    A marked word has its brackets and its sign in either case. With `only_doubts`, no other word
    has any.
    """
    answer = Text()
    for word in words:
        space = leading_space(word.fills[variant])
        body, mark = word.fills[variant][len(space) :], mark_of(word)
        if only_doubts and mark != DOUBT:
            mark = None
        if mark or (word.label == "content" and not colour and not only_doubts):
            body = _bracketed(body, word.label, mark)
        answer.append(printable(space))
        style = _MARK_STYLES[mark] if mark else LABEL_STYLES[word.label]
        answer.append(printable(body), "dim" if is_mark(word.text) else style)
    return answer if colour else Text(answer.plain)


def with_holes(spans: Iterable[Span]) -> Iterator[Text]:
    return (text(span.text, LABEL_STYLES["content"] if span.attributes else "") for span in spans)


def legend(words: Sequence[Word], colour: bool) -> Group:
    """What the labels mean, and each mark that these words have."""
    rows: list[tuple[Text, str]] = []
    for label, meaning in LABEL_MEANINGS.items():
        sample = label if colour or label == "template" else _bracketed(label, label)
        rows.append((text(sample, LABEL_STYLES[label] if colour else ""), meaning))
    used = {(mark_of(word), word.label) for word in words}
    for mark in MARKS:
        if labels := [label for label in ("content", "template") if (mark, label) in used]:
            sample = _bracketed(mark.name, labels[0], mark)
            rows.append((text(sample, _MARK_STYLES[mark] if colour else ""), mark.meaning))
    width = max(len(sample) for sample, _ in rows) + 2
    return Group(
        *(Prose("  ", key, " " * (width - len(key)), text(why, "dim")) for key, why in rows)
    )


def _bracketed(body: str, label: str, mark: Mark | None = None) -> str:
    opening, closing = "[]" if label == "content" else "{}"
    return f"{opening}{mark.sign if mark else ''}{body}{closing}"
