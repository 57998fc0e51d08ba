"""Tinted running text for a figure. It is laid out first, so that the figure can fit it."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from rich.cells import cell_len, chop_cells

from template_lens.printable import one_line, printable
from template_lens.views.common.figures import INK, MUTED, font_families

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# All in points. A cell is the advance of DejaVu Sans Mono, which comes with matplotlib.
_SIZE = 7.0
_CELL = 0.602 * _SIZE
_CAPTION_SIZE = 6.0
_MARGIN = 4.0
_TINT_HEIGHT = 9.5
_BAR_HEIGHT = 6.0


class Chip(NamedTuple):
    text: str
    tint: str | None = None
    bold: bool = False
    # Under the text: a bar whose height is from 0 to 1, or a small tag.
    bar: float | None = None
    tag: str = ""
    # The style of a line around it, as matplotlib names them.
    outline: str | None = None


class Sheet:
    """Blocks of text from the top down. `width` and `height` are in inches."""

    def __init__(self, width: float) -> None:
        self.width = width
        self._columns = int((width * 72 - 2 * _MARGIN) / _CELL)
        self._y = _MARGIN
        self._chips: list[tuple[float, float, Chip]] = []
        self._lines: list[tuple[float, str, dict[str, Any]]] = []

    @property
    def height(self) -> float:
        return (self._y + _MARGIN) / 72

    def title(self, title: str) -> None:
        self._add_lines(title, self._columns, 11, color=MUTED, size=_CAPTION_SIZE, weight="bold")

    def finding(self, sentences: Sequence[str]) -> None:
        headline, *rest = sentences
        self._add_lines(headline, int(self._columns * 0.95), 9.5, size=_SIZE, weight="bold")
        self._add_lines(" ".join(rest), int(self._columns * 1.2), 8, size=_CAPTION_SIZE)
        self._y += 5

    def caption(self, caption: str) -> None:
        self._add_lines(caption, int(self._columns * 1.2), 8, color=MUTED, size=_CAPTION_SIZE)

    def flow(self, chips: Iterable[Chip]) -> None:
        given = list(chips)
        has_marks = any(chip.bar is not None or chip.tag for chip in given)
        pitch = _TINT_HEIGHT + 2 + (_BAR_HEIGHT if has_marks else 0)
        line = 0
        for line, column, chip in _wrap(given, self._columns):
            self._chips.append((_MARGIN + column * _CELL, self._y + line * pitch, chip))
        self._y += (line + 1) * pitch + 3

    def draw(self, axes: Axes) -> None:
        """Fill these axes, which should have the sheet's size."""
        from matplotlib.collections import PolyCollection
        from matplotlib.patches import Polygon

        axes.set(xlim=(0, self.width * 72), ylim=(self.height * 72, 0))
        axes.set_axis_off()
        for y, line, style in self._lines:
            axes.text(_MARGIN, y, line, va="top", **style)
        family = font_families("DejaVu Sans Mono")
        boxes: list[tuple[list[tuple[float, float]], str]] = []
        for x, y, chip in self._chips:
            width, under = cell_len(chip.text) * _CELL, y + _TINT_HEIGHT
            weight = "bold" if chip.bold else "normal"
            axes.text(x, y + _SIZE, chip.text, family=family, size=_SIZE, weight=weight, color=INK)
            if chip.tint:
                boxes.append((_box(x - 0.5, y, width + 1, _TINT_HEIGHT), chip.tint))
            if chip.outline:
                shape = _box(x - 0.5, y, width + 1, _TINT_HEIGHT)
                axes.add_artist(Polygon(shape, fill=False, ec=INK, lw=0.6, ls=chip.outline))
            if chip.bar:
                boxes.append((_box(x + width / 2 - 1.5, under, 3, chip.bar * _BAR_HEIGHT), MUTED))
            if chip.tag:
                axes.text(x + width / 2, under + 5, chip.tag, size=5, ha="center", color=INK)
        shapes, colours = [shape for shape, _ in boxes], [colour for _, colour in boxes]
        axes.add_collection(PolyCollection(shapes, facecolors=colours, linewidths=0), autolim=False)

    def _add_lines(self, content: str, columns: int, pitch: float, **style: Any) -> None:
        for line in textwrap.wrap(one_line(content), columns):
            self._lines.append((self._y, line, style))
            self._y += pitch


def _wrap(chips: Iterable[Chip], columns: int) -> Iterator[tuple[int, int, Chip]]:
    """The line and column of each piece. Lines break at white space wherever they can."""
    line = column = 0
    for space, cluster in _clusters(chips, columns):
        line, column = (line + 1, 0) if "\n" in space else (line, column + bool(space and column))
        if column and column + sum(cell_len(piece.text) for piece in cluster) > columns:
            line, column = line + 1, 0
        for piece in cluster:
            if column + cell_len(piece.text) > columns:
                line, column = line + 1, 0
            yield line, column, piece
            column += cell_len(piece.text)


def _clusters(chips: Iterable[Chip], columns: int) -> list[tuple[str, list[Chip]]]:
    """Pieces with no white space between them, each cluster with the white space before it."""
    clusters: list[tuple[str, list[Chip]]] = [("", [])]
    for chip in chips:
        for token in re.findall(r"\s+|\S+", printable(chip.text)):
            if token.isspace():
                clusters.append((token, []))
            else:
                clusters[-1][1].extend(chip._replace(text=p) for p in chop_cells(token, columns))
    return clusters


def _box(x: float, y: float, width: float, height: float) -> list[tuple[float, float]]:
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
