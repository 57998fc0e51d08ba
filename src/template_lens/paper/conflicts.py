"""The paper's Figures 10 to 12 for one model: the classifier's labels, with conflicts in red."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from template_lens.paper.folder import ModelResults
from template_lens.paper.labels import EXAMPLES, METHODS, PaperExample
from template_lens.printable import counted, one_line
from template_lens.results.kinds import Result
from template_lens.views.common.figures import INK, LABEL_TINTS, PAGE, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_RED = "#C00000"
_FONT_SIZE = 6.5
# DejaVu Sans Mono is 0.602 em wide, so this many characters fill half of the page.
_COLUMNS = 61
_LINE_HEIGHT = 0.145


def conflicts_figure(model: ModelResults) -> Figure:
    from matplotlib.patches import Patch

    lines = [max(line for _, line in _places(model.steps[e.step("paper")])) + 1 for e in EXAMPLES]
    with new_figure(PAGE, _LINE_HEIGHT * sum(lines) + 1.15) as figure:
        grid = figure.subplots(len(EXAMPLES), len(METHODS), height_ratios=lines, squeeze=False)
        for row, example in zip(grid, EXAMPLES, strict=True):
            for axes, method in zip(row, METHODS, strict=True):
                _draw(axes, example, model.steps[example.step(method)])
        handles = [Patch(color=tint, label=f"called {name}") for name, tint in LABEL_TINTS.items()]
        handles.append(Patch(fill=False, edgecolor=_RED, label="conflicts with the label"))
        figure.legend(handles=handles, loc="outside lower center", ncols=3, fontsize=7)
        figure.suptitle(one_line(model.title, 80), fontsize=9)
    return figure


def _places(result: Result) -> Iterator[tuple[int, int]]:
    """The column and the line at which each word's visible part starts."""
    column = line = 0
    for word in result.words:
        length = len(word.text.strip())
        column += word.text.startswith(" ")
        # Punctuation stays on its word's line, so a word must leave room for it.
        if "\n" in word.text or column + length > _COLUMNS - 2 * word.text.startswith(" "):
            column, line = 0, line + 1
        yield column, line
        column += length


def _draw(axes: Axes, example: PaperExample, result: Result) -> None:
    from matplotlib.patches import Rectangle

    places, conflicts = list(_places(result)), 0
    for word, label, (column, line) in zip(
        result.words, example.labels(result), places, strict=True
    ):
        text, wrong = word.text.strip(), word.label != label
        conflicts += wrong
        # A conflict is boxed and bold as well as red, for readers who cannot see red.
        box = Rectangle((column - 0.15, line + 0.08), len(text) + 0.3, 0.84, linewidth=0.7)
        box.set(facecolor=LABEL_TINTS[word.label], edgecolor=_RED if wrong else "none")
        box.set(zorder=1 + wrong, in_layout=False)
        axes.add_artist(box)
        axes.text(
            column + len(text) / 2,
            line + 0.72,
            text,
            ha="center",
            color=_RED if wrong else INK,
            fontfamily="DejaVu Sans Mono",
            fontsize=_FONT_SIZE,
            fontweight="bold" if wrong else "normal",
            in_layout=False,
        )
    axes.set(xlim=(-0.5, _COLUMNS + 0.5), ylim=(places[-1][1] + 1, 0))
    axes.set_axis_off()
    name = example.name.replace("-", " ").capitalize()
    axes.set_title(
        f"{name}, {result.settings['method']} method: {counted(conflicts, 'conflict')}",
        fontsize=7.5,
        pad=2,
    )
