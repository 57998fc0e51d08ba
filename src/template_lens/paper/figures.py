"""The figures of each claim, by the name of their files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from template_lens.paper.conflicts import conflicts_figure
from template_lens.paper.estimates import CHANCE
from template_lens.paper.folder import Models
from template_lens.paper.judges import AGREEMENT, SECTIONS
from template_lens.paper.records import Estimate, Finding, ModelRow
from template_lens.paper.remark_judges import UNCHANGED
from template_lens.paper.stencils import FILLERS
from template_lens.printable import one_line
from template_lens.views.common.figures import COLUMN, MUTED, PALETTE, new_figure
from template_lens.views.probe import figures as probe_figures

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MARKERS = "osD^vPX"


class _Dots(NamedTuple):
    axis: str
    columns: tuple[str, ...]
    # Where the rule draws its line.
    mark: float | None = CHANCE


_DOTS = {
    "classifier": _Dots("F1 of the content words", ("F1, paper", "F1, guided"), AGREEMENT),
    "fillers": _Dots("AUC on bales", FILLERS),
    "instruction-tuning": _Dots("AUC on both stencils", ("base", "instruct")),
    "exemplars": _Dots(
        "Mean jsd", ("content score, question varied", "content score, exemplars varied"), None
    ),
    "offsets": _Dots("Share of words, with extra spaces", ("same likeliest token",), UNCHANGED),
    "sampling": _Dots("AUC of the words that repeat a slot", ("AUC, greedy", "AUC, sampled")),
    "controls": _Dots("AUC on both stencils", ("jsd", *probe_figures.CONTROL_NAMES.values())),
}


def figures_of(claim: str, finding: Finding, models: Models) -> Iterator[tuple[str, Figure]]:
    """`models` are those that finished the claim's experiment."""
    if not any(row.estimates for row in finding.rows):
        return
    if claim in _DOTS:
        yield claim, _dots(finding.rows, _DOTS[claim])
    if claim == "content-varies":
        for name, section in SECTIONS.items():
            probes = {model.title: model.steps[name] for model in models}
            yield f"bars-{name}", probe_figures.model_bars(probes, name)
            yield f"roc-{name}", probe_figures.roc_curves(probes, f"{name} ({section})")
    elif claim == "size":
        sizes = [model.steps["last-letter"].model.parameters / 1e6 for model in models]
        points = [Estimate(value=size) for size in sizes]
        yield (
            claim,
            _scatter(finding.rows, points, "Parameters, in millions", "AUC on both stencils"),
        )
    elif claim == "accuracy":
        points = [row.estimates["own answer right"] for row in finding.rows]
        yield (
            claim,
            _scatter(finding.rows, points, "Share of its own answers that are right", "AUC"),
        )
    elif claim == "classifier":
        yield from ((f"conflicts-{model.stem}", conflicts_figure(model)) for model in models)
    elif claim == "position":
        yield claim, _angles([model for model in models if model.steps["angles"].counts])
    elif claim == "layers":
        read = [model for model in models if model.steps["last-letter"].layers]
        probes = {model.title: model.steps["last-letter"] for model in read}
        yield claim, probe_figures.layer_curves(probes)
        for model in read:
            yield (
                f"heat-{model.stem}",
                probe_figures.heat_map(probes[model.title], title=model.title),
            )


def _style(index: int) -> dict[str, str]:
    return {"color": PALETTE[index % len(PALETTE)], "marker": _MARKERS[index % len(_MARKERS)]}


def _point(axes: Axes, x: Estimate, y: Estimate, index: int, label: str) -> None:
    style = _style(index)
    if x.interval:
        axes.hlines(y.value, *x.interval, color=style["color"], linewidth=0.9)
    if y.interval:
        axes.vlines(x.value, *y.interval, color=style["color"], linewidth=0.9)
    axes.plot(
        x.value, y.value, linestyle="", label=label, color=style["color"], marker=style["marker"]
    )


def _dots(rows: Sequence[ModelRow], dots: _Dots) -> Figure:
    """A band for each model, with a dot and its interval for each column."""
    count = len(dots.columns)
    with new_figure(COLUMN, 1.0 + len(rows) * (0.16 + 0.075 * count)) as figure:
        axes = figure.subplots()
        for band, row in enumerate(rows):
            if band % 2:
                axes.axhspan(band - 0.5, band + 0.5, color="#F1F2F5", linewidth=0)
            for index, name in enumerate(dots.columns):
                height = Estimate(value=band + 0.8 * ((index + 0.5) / count - 0.5))
                if name in row.estimates:
                    _point(axes, row.estimates[name], height, index, name)
        if dots.mark is not None:
            axes.axvline(dots.mark, color=MUTED, linewidth=0.6, linestyle="--")
        axes.set_yticks(range(len(rows)), [one_line(row.model, 24) for row in rows], fontsize=7)
        axes.tick_params("y", length=0)
        axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel=dots.axis)
        entries = dict(zip(*axes.get_legend_handles_labels()[::-1], strict=True))
        columns = 1 if max(map(len, dots.columns)) > 22 else 4 if count == 4 else 3
        figure.legend(
            entries.values(),
            entries,
            loc="outside upper center",
            ncols=columns,
            fontsize=7,
            handletextpad=0.1,
            columnspacing=0.8,
        )
    return figure


def _scatter(
    rows: Sequence[ModelRow], across: Sequence[Estimate], xlabel: str, ylabel: str
) -> Figure:
    with new_figure(COLUMN, 2.2 + 0.08 * len(rows)) as figure:
        axes = figure.subplots()
        for index, (row, x) in enumerate(zip(rows, across, strict=True)):
            _point(axes, x, row.estimates["AUC"], index, f" {one_line(row.model, 24)}")
        values = [x.value for x in across]
        if max(values) > 10 * min(values) > 0:
            axes.set_xscale("log")
        axes.set(xlabel=xlabel, ylabel=ylabel)
        figure.legend(loc="outside upper center", ncols=2, fontsize=7, handletextpad=0)
    return figure


def _angles(models: Models) -> Figure:
    with new_figure(COLUMN, 2.3) as figure:
        axes = figure.subplots()
        curves = {model.title: model.steps["angles"].counts for model in models}
        curves["random directions"] = models[0].steps["angles"].random_counts
        for index, (name, counts) in enumerate(curves.items()):
            axes.plot(
                [degree + 0.5 for degree in range(len(counts))],
                [count / sum(counts) for count in counts],
                linestyle=probe_figures.DASHES[index % len(probe_figures.DASHES)],
                label=f" {one_line(name, 24)}",
            )
        seen = [at for counts in curves.values() for at, count in enumerate(counts) if count]
        axes.set(xlim=(min(seen), max(seen) + 1), ylabel="Share of pairs")
        axes.set_xlabel("Angle to a position embedding, in degrees")
        figure.legend(loc="outside upper center", ncols=3, fontsize=7, columnspacing=0.8)
    return figure
