"""A comparison of runs as a figure."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

from template_lens.printable import one_line
from template_lens.results.summary import MEASURES, Comparison, Estimate
from template_lens.views.common import figures

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def figure(comparison: Comparison) -> Figure:
    """Each run's shares on the left, and their paired differences from the first on the right."""
    keys = shares(comparison) or list(comparison.measures)
    labels = [one_line(run.label) for run in comparison.runs]
    scale = 100 if shares(comparison) else 1
    height = 1.0 + len(keys) * (0.14 + 0.1 * len(labels))
    with figures.new_figure(figures.PAGE, height) as drawing:
        left, right = drawing.subplots(1, 2, sharey=True, width_ratios=(3, 2))
        for run, label in enumerate(labels):
            measures = [comparison.measures[key] for key in keys]
            _draw(left, [measure.values[run] for measure in measures], scale, run, len(labels))
            left.plot([], [], "o", color=_colour(run), label=f" {label}")
            if run:
                differences = [measure.differences[run - 1] for measure in measures]
                _draw(right, differences, scale, run, len(labels))
        left.set_yticks(range(len(keys)), [MEASURES[key].title for key in keys])
        left.set_ylim(len(keys) - 0.5, -0.5)
        left.set_xlabel(f"{'Percent' if scale > 1 else 'Value'}, with 95% interval")
        right.axvline(0, color=figures.MUTED, linewidth=0.6)
        right.set_xlabel(textwrap.fill(f"Paired difference from {labels[0]}", 36))
        for axes in (left, right):
            axes.tick_params(axis="y", length=0)
            for row in range(0, len(keys), 2):
                axes.axhspan(row - 0.5, row + 0.5, color="#F2F4F7", linewidth=0, zorder=0)
        drawing.legend(loc="outside upper right", ncols=min(len(labels), 3))
    return drawing


def _draw(axes: Axes, estimates: list[Estimate], scale: float, run: int, runs: int) -> None:
    for row, estimate in enumerate(estimates):
        height = row + 0.7 * ((run + 0.5) / runs - 0.5)
        if estimate.interval is not None:
            ends = [scale * bound for bound in estimate.interval]
            axes.plot(ends, [height, height], color=_colour(run))
        axes.plot(scale * estimate.value, height, "o", color=_colour(run))


def _colour(run: int) -> str:
    return figures.PALETTE[run % len(figures.PALETTE)]


def shares(comparison: Comparison) -> list[str]:
    return [key for key in comparison.measures if MEASURES[key].unit == "share"]
