"""What the terminal views share. Users' text goes through `text` or `table`, never bare."""

import shutil
import sys
from collections.abc import Iterable, Sequence

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.segment import Segments
from rich.table import Table
from rich.text import Text

from template_lens.printable import one_line, printable
from template_lens.results.records import Label, Word, leading_space

# Entries of the 256-colour palette. Black text on both reads on a light or a dark terminal.
LABEL_STYLES: dict[Label, str] = {
    "template": "color(16) on color(229)",
    "content": "bold color(16) on color(117)",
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


def labelled(words: Iterable[Word], colour: bool) -> Text:
    """The answer: template yellow and content blue or, with no colour, content in brackets."""
    answer = Text()
    for word in words:
        space = leading_space(word.text)
        body = word.text[len(space) :]
        if word.label == "content" and not colour:
            body = f"[{body}]"
        answer.append(printable(space), "" if "\n" in space else LABEL_STYLES["template"])
        answer.append(printable(body), LABEL_STYLES[word.label])
    return answer if colour else Text(answer.plain)


def legend(colour: bool) -> Prose:
    if not colour:
        return Prose("Legend: content words stand in brackets, and the rest is template.")
    template, content = (text(f" {label} ", style) for label, style in LABEL_STYLES.items())
    return Prose(text("Legend: ", "dim"), template, " ", content)
