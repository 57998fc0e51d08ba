"""A trace as one static figure, after the paper's Figure 3: text, level graph and matrix."""

from __future__ import annotations

from typing import TYPE_CHECKING

from template_lens.printable import one_line
from template_lens.results.kinds import Trace
from template_lens.views.classification.figure import answer_sheet
from template_lens.views.common import captions, levels
from template_lens.views.common.figures import (
    COLUMN,
    INK,
    LABEL_COLOURS,
    LABEL_TINTS,
    MUTED,
    PAGE,
    new_figure,
)
from template_lens.views.common.sheet import Chip, Sheet
from template_lens.views.trace import tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# In points. The graph and the matrix share their rows.
_ROW = 13.0
_HEADER = 26.0
_NODES_AT = 48.0
_NAMES_END = 118.0
# With more levels, the matrix is too small to read in one column.
_LEVELS_IN_A_COLUMN = 12


def figure(trace: Trace) -> Figure:
    width = COLUMN if len(trace.levels) <= _LEVELS_IN_A_COLUMN else PAGE
    above, below = _text(trace, width), _footnotes(trace, width)
    middle = (_HEADER + _ROW * len(trace.levels) + 4) / 72
    height = above.height + middle + below.height
    with new_figure(width, height) as drawing:
        drawing.set_layout_engine("none")
        above.draw(drawing.add_axes((0, 1 - above.height / height, 1, above.height / height)))
        below.draw(drawing.add_axes((0, 0, 1, below.height / height)))
        axes = drawing.add_axes((0, below.height / height, 1, middle / height))
        axes.set(xlim=(0, width * 72), ylim=(middle * 72, 0))
        axes.set_axis_off()
        _draw_graph(axes, trace)
        _draw_matrix(axes, trace)
    return drawing


def _text(trace: Trace, width: float) -> Sheet:
    def tag(level: int | None) -> str:
        return f"T{level}" if level and level > 1 else ""

    slot_tags = [tag(levels.slot_level(trace, slot.id)) for slot in trace.slots]
    return answer_sheet(trace, width, [Chip("", tag=tag(w.level)) for w in trace.words], slot_tags)


def _footnotes(trace: Trace, width: float) -> Sheet:
    sheet = Sheet(width)
    sheet.caption(levels.MATRIX_MEANING)
    sheet.caption(levels.sparsity(trace.matrix))
    for role, varied, original in tables.accuracy_by_role(trace).rows:
        sheet.caption(f"{str(role).title()}, teacher-forced: {varied}; original: {original}.")
    for caption in (*tables.flags(trace), *captions.endings(trace), captions.setup(trace)):
        sheet.caption(caption)
    return sheet


def _middle_of(level: int) -> float:
    return _HEADER + _ROW * (level - 0.5)


def _draw_graph(axes: Axes, trace: Trace) -> None:
    from matplotlib.patches import FancyArrowPatch
    from matplotlib.path import Path

    axes.text(4, 2, "Levels", va="top", size=6, weight="bold", color=MUTED)
    for level in trace.levels:
        y = _middle_of(level.number)
        tint = LABEL_TINTS["template" if level.number == 1 else "content"]
        node = {"boxstyle": "round,pad=0.25", "facecolor": tint, "linewidth": 0}
        axes.text(_NODES_AT + 8, y, f"T{level.number}", size=6, ha="center", va="center", bbox=node)
        name = one_line(levels.level_name(trace, level), 14)
        axes.text(_NODES_AT + 18, y, name, size=6, va="center", color=INK)
    for source, target in levels.links(trace):
        bend = _NODES_AT - 10 - 46 * (target - source) / len(trace.levels)
        top, bottom = _middle_of(source) + 1.5, _middle_of(target) - 1.5
        curve = Path(
            [(_NODES_AT, top), (bend, top), (bend, bottom), (_NODES_AT, bottom)],
            [Path.MOVETO, Path.CURVE4, Path.CURVE4, Path.CURVE4],
        )
        arrow = FancyArrowPatch(path=curve, arrowstyle="-|>", mutation_scale=5, lw=0.6, color=INK)
        axes.add_artist(arrow)


def _draw_matrix(axes: Axes, trace: Trace) -> None:
    from matplotlib.patches import Rectangle

    cell = min(_ROW + 3, (axes.get_xlim()[1] - 4 - _NAMES_END) / len(trace.levels))
    size = min(6, cell * 0.5)
    looks = {
        1: ("1", LABEL_COLOURS["content"], "white"),
        0: ("0", "#E9ECF1", INK),
        None: ("–", "white", MUTED),
    }
    axes.text(_NAMES_END, 2, "Direct dependence", va="top", size=6, weight="bold", color=MUTED)
    for k, row in enumerate(trace.matrix.depends):
        axes.text(_NAMES_END + cell * (k + 0.5), _HEADER - 3, f"T{k + 1}", size=size, ha="center")
        for s, entry in enumerate(row[: k + 1]):
            mark, fill, ink = looks[entry]
            x, y = _NAMES_END + cell * s, _HEADER + _ROW * k
            axes.add_artist(Rectangle((x, y), cell, _ROW, fc=fill, ec="#C9CFD9", lw=0.4))
            axes.text(x + cell / 2, y + _ROW / 2, mark, size=size, ha="center", va="center", c=ink)
