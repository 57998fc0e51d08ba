"""The figures of a probe: a bar for each word, ROC curves, and the layers."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from template_lens.printable import one_line
from template_lens.results.probe import Control, Probe, Separation
from template_lens.views.common.figures import (
    COLUMN,
    INK,
    LABEL_COLOURS,
    MUTED,
    PALETTE,
    new_figure,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, FigureBase

CONTROL_NAMES: dict[Control, str] = {
    "entropy": "entropy",
    "surprisal": "surprisal",
    "frequency": "word frequency",
    "random_weights": "random weights",
}
# Curves differ in their dashes too, so that they stay apart in grey.
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
_WORDS_PER_INCH = 8.5
_MOST_ROWS = 12
_ROW_HEIGHT = 1.15
_CURVE_HEIGHT = 2.3


def whole_probe(result: Probe) -> Figure:
    """Everything, one column wide. The layers, if any, stand in a second column."""
    rows = _ROW_HEIGHT * len(_rows(result, COLUMN)) + 0.25
    heights = [rows, _CURVE_HEIGHT] if result.roc else [rows]
    columns = 2 if result.layers else 1
    with new_figure(COLUMN * columns, sum(heights)) as figure:
        panels = figure.subfigures(len(heights), columns, False, height_ratios=heights)
        _draw_bars(panels[0, 0], result, COLUMN)
        if result.roc:
            _draw_roc(panels[1, 0].subplots(), with_controls(result))
        if result.layers:
            _draw_heat(panels[0, 1], result, COLUMN)
        if result.layers and result.roc:
            _draw_layers(panels[1, 1].subplots(), {"": result})
    return figure


def word_bars(result: Probe, width: float = COLUMN) -> Figure:
    with new_figure(width, _ROW_HEIGHT * len(_rows(result, width)) + 1) as figure:
        _draw_bars(figure, result, width)
    return figure


def heat_map(result: Probe, width: float = COLUMN, title: str = "") -> Figure:
    with new_figure(width, 1.3 * _ROW_HEIGHT * len(_rows(result, width)) + 0.5) as figure:
        _draw_heat(figure, result, width)
        if title:
            figure.suptitle(one_line(title, 45), fontsize=9)
    return figure


def roc_curves(curves: Mapping[str, Probe | Separation], title: str = "") -> Figure:
    """One curve for each name, as in the paper's Figures 7 and 9."""
    with new_figure(COLUMN, 2.6 + 0.16 * max(0, len(curves) - 6)) as figure:
        axes = figure.subplots()
        _draw_roc(axes, curves)
        axes.set_title(one_line(title, 45))
    return figure


def layer_curves(results: Mapping[str, Probe]) -> Figure:
    with new_figure(COLUMN, 2.6) as figure:
        _draw_layers(figure.subplots(), results)
    return figure


def model_bars(results: Mapping[str, Probe], title: str = "") -> Figure:
    """One row of bars for each model, on one scale, as in the paper's Figures 4, 6 and 8."""
    with new_figure(COLUMN, 0.8 + 0.72 * len(results)) as figure:
        column = figure.subplots(len(results), sharex=True, sharey=True, squeeze=False)[:, 0]
        for axes, (name, result) in zip(column, results.items(), strict=True):
            _bars(axes, result, range(len(result.words)))
            axes.set_title(one_line(name, 45), fontsize=7.5, pad=2)
        column[-1].set_xlabel(f"Word of the answer{f' ({one_line(title, 30)})' if title else ''}")
        figure.supylabel(f"Score ({result.settings.get('score')})", fontsize=8)
        _legend(figure, threshold=False)
    return figure


def with_controls(result: Probe) -> dict[str, Probe | Separation]:
    controls = {CONTROL_NAMES[name]: control for name, control in result.controls.items()}
    return {f"{result.settings.get('score')} score": result, **controls}


def _rows(result: Probe, width: float) -> list[range]:
    """The words of each row. All rows are equally long, so the last may run past the end."""
    count = len(result.words)
    size = math.ceil(count / min(_MOST_ROWS, math.ceil(count / (width * _WORDS_PER_INCH))))
    return [range(start, start + size) for start in range(0, count, size)]


def _bars(axes: Axes, result: Probe, row: range) -> None:
    words = result.words[row.start : row.stop]
    colours = [LABEL_COLOURS[word.label] for word in words]
    axes.bar(row[: len(words)], [word.score for word in words], color=colours, width=0.8)
    axes.set_xlim(row.start - 0.6, row.stop - 0.4)


def _name_words(axes: Axes, result: Probe, row: range, width: float) -> None:
    """Write each word under its place. Where they would not fit, the indices stay."""
    if len(row) > math.ceil(width * _WORDS_PER_INCH):
        return
    words = result.words[row.start : row.stop]
    labels = [one_line(word.text, 11) for word in words]
    axes.set_xticks(row[: len(words)], labels, rotation=90, fontsize=6.5)
    axes.tick_params("x", length=0, pad=2)
    for label, word in zip(axes.get_xticklabels(), words, strict=True):
        if word.label == "content":
            label.set(color=LABEL_COLOURS["content"], fontweight="bold")


def _draw_bars(panel: FigureBase, result: Probe, width: float) -> None:
    rows = _rows(result, width)
    column = panel.subplots(len(rows), sharey=True, squeeze=False)[:, 0]
    for axes, row in zip(column, rows, strict=True):
        _bars(axes, result, row)
        _name_words(axes, result, row, width)
        axes.set_ylabel(str(result.settings.get("score")))
        if result.best_threshold is not None:
            axes.axhline(result.best_threshold, color=INK, linewidth=0.6, linestyle="--")
    column[0].set_ylim(bottom=0)
    _legend(panel, threshold=result.best_threshold is not None)


def _legend(panel: FigureBase, threshold: bool) -> None:
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    patches = [Patch(color=colour, label=label) for label, colour in LABEL_COLOURS.items()]
    line = Line2D([], [], color=INK, linewidth=0.6, linestyle="--", label="best threshold")
    handles = [*patches, line] if threshold else patches
    panel.legend(handles=handles, loc="outside upper center", ncols=3, fontsize=7, handlelength=1.3)


def _draw_roc(axes: Axes, curves: Mapping[str, Probe | Separation]) -> None:
    axes.plot([0, 1], [0, 1], color=MUTED, linewidth=0.5)
    for index, (name, curve) in enumerate(curves.items()):
        if curve.roc:
            axes.plot(
                curve.roc.false_positive_rates,
                curve.roc.true_positive_rates,
                color=PALETTE[index % len(PALETTE)],
                linestyle=DASHES[index % len(DASHES)],
                label=f" {one_line(name, 28)}: {curve.auc:.2f}",
            )
    axes.set(xlim=(-0.02, 1), ylim=(0, 1.02))
    axes.set(xlabel="Template words called content", ylabel="Content words found")
    _boxed_legend(axes, "AUC")


def _draw_layers(axes: Axes, results: Mapping[str, Probe]) -> None:
    """One model is drawn by layer, with its interval. Several are drawn by relative depth."""
    from matplotlib.ticker import MaxNLocator

    alone = len(results) == 1
    axes.axhline(0.5, color=MUTED, linewidth=0.5)
    for index, (name, result) in enumerate(results.items()):
        last = 1 if alone else max(1, len(result.layers) - 1)
        depths = [layer / last for layer in range(len(result.layers))]
        aucs = [math.nan if layer.auc is None else layer.auc for layer in result.layers]
        colour, dashes = PALETTE[index % len(PALETTE)], DASHES[index % len(DASHES)]
        axes.plot(depths, aucs, color=colour, linestyle=dashes, label=f" {one_line(name, 28)}")
        if alone:
            bounds = (layer.auc_interval or (math.nan, math.nan) for layer in result.layers)
            low, high = zip(*bounds, strict=True)
            axes.fill_between(depths, low, high, color=colour, alpha=0.18, linewidth=0)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(ylim=(0, 1.02), ylabel="AUC of the hidden state's spread")
    axes.set_xlabel("Layer (0 is the embedding)" if alone else "Depth (0 is the embedding)")
    if not alone:
        _boxed_legend(axes)


def _boxed_legend(axes: Axes, title: str | None = None) -> None:
    axes.legend(
        loc="lower right",
        title=title,
        fontsize=6.5,
        title_fontsize=6.5,
        labelspacing=0.25,
        handletextpad=0.3,
        handlelength=2.6,
        frameon=True,
        edgecolor="none",
        framealpha=0.9,
    )


def _draw_heat(panel: FigureBase, result: Probe, width: float) -> None:
    from matplotlib.ticker import MaxNLocator

    # Layers differ in scale, and only the contrast within one bears on its AUC.
    shares = [
        [score / (max(layer.scores) or 1) for score in layer.scores] for layer in result.layers
    ]
    rows = _rows(result, width)
    column = panel.subplots(len(rows), squeeze=False)[:, 0]
    for axes, row in zip(column, rows, strict=True):
        cells = [layer[row.start : row.stop] for layer in shares]
        across = [row.start + at - 0.5 for at in range(len(cells[0]) + 1)]
        up = [layer - 0.5 for layer in range(len(cells) + 1)]
        mesh = axes.pcolormesh(across, up, cells, cmap="Blues", vmin=0, vmax=1, rasterized=True)
        axes.set(xlim=(row.start - 0.5, row.stop - 0.5), ylabel="Layer")
        axes.yaxis.set_major_locator(MaxNLocator(3, integer=True))
        _name_words(axes, result, row, width)
    scale = panel.colorbar(mesh, ax=list(column), location="top", aspect=45, shrink=0.8, pad=0.01)
    scale.set_label("Spread, as a share of the layer's largest", fontsize=7)
    scale.ax.tick_params(labelsize=6.5)
