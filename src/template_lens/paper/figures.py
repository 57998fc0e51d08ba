"""The claims' figures."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from template_lens.paper.estimates import CHANCE
from template_lens.paper.folder import Models
from template_lens.paper.records import Estimate, ModelRow
from template_lens.paper.texts import EXAMPLES, METHODS, SECTIONS, PaperExample
from template_lens.printable import counted, one_line
from template_lens.results.kinds import Result
from template_lens.views.common.figures import COLUMN, LABEL_TINTS, MUTED, PAGE, PALETTE, new_figure
from template_lens.views.common.sheet import Chip, Sheet
from template_lens.views.probe import figures as probe_figures

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Rows = Sequence[ModelRow]
# Each figure after the name of its file. One with no name takes its claim's.
Figures = Iterator[tuple[str, "Figure"]]
# Given a claim's rows, and the models that finished its experiment.
Draw = Callable[[Rows, Models], Figures]

_MARKERS = "osD^vPX"
_CONFLICT_TINT = "#FF9C8F"


def dots(axis: str, columns: Sequence[str], mark: float | None = CHANCE) -> Draw:
    """`mark` is where the rule draws its line."""
    return lambda rows, models: iter([("", _dots(rows, axis, columns, mark))])


def bars_and_curves(rows: Rows, models: Models) -> Figures:
    for name, section in SECTIONS.items():
        probes = {model.title: model.steps[name] for model in models}
        yield f"bars-{name}", probe_figures.model_bars(probes, name)
        yield f"roc-{name}", probe_figures.roc_curves(probes, f"{name} ({section})")


def by_size(rows: Rows, models: Models) -> Figures:
    sizes = [Estimate(value=model.steps["last-letter"].model.parameters / 1e6) for model in models]
    yield "", _scatter(rows, sizes, "Parameters, in millions", "AUC on both stencils")


def by_accuracy(rows: Rows, models: Models) -> Figures:
    shares = [row.estimates["own answer right"] for row in rows]
    yield "", _scatter(rows, shares, "Share of its own answers that are right", "AUC")


def layers(rows: Rows, models: Models) -> Figures:
    read = [model for model in models if model.steps["last-letter"].layers]
    probes = {model.title: model.steps["last-letter"] for model in read}
    yield "", probe_figures.layer_curves(probes)
    for model in read:
        yield f"heat-{model.stem}", probe_figures.heat_map(probes[model.title], title=model.title)


def conflicts(rows: Rows, models: Models) -> Figures:
    """Figures 10 to 12 for each model, with a column for each method."""
    for model in models:
        sheets = {method: Sheet(PAGE / len(METHODS)) for method in METHODS}
        for method, sheet in sheets.items():
            sheet.finding([f"{model.title}, {method} method"])
            for example in EXAMPLES:
                _add_example(sheet, example, model.steps[example.step(method)])
            labels = (Chip(f" called {label}", tint) for label, tint in LABEL_TINTS.items())
            sheet.flow([*labels, Chip(" conflict", _CONFLICT_TINT, True, outline="solid")])
        height = max(sheet.height for sheet in sheets.values())
        with new_figure(PAGE, height) as figure:
            figure.set_layout_engine("none")
            for column, sheet in enumerate(sheets.values()):
                wide, high = 1 / len(sheets), sheet.height / height
                sheet.draw(figure.add_axes((column * wide, 1 - high, wide, high)))
        yield f"conflicts-{model.stem}", figure


def angles(rows: Rows, models: Models) -> Figures:
    models = [model for model in models if model.steps["angles"].counts]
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
    yield "", figure


def _add_example(sheet: Sheet, example: PaperExample, result: Result) -> None:
    # A conflict is boxed and bold as well as red, for readers who cannot see red.
    chips = [
        Chip(word.text, LABEL_TINTS[label])
        if word.label == label
        else Chip(word.text, _CONFLICT_TINT, True, outline="solid")
        for word, label in zip(result.words, example.labels(result), strict=True)
    ]
    name = example.name.replace("-", " ").capitalize()
    sheet.title(f"{name}: {counted(sum(chip.bold for chip in chips), 'conflict')}")
    sheet.flow(chips)


def _point(axes: Axes, x: Estimate, y: Estimate, index: int, label: str) -> None:
    colour, marker = PALETTE[index % len(PALETTE)], _MARKERS[index % len(_MARKERS)]
    if x.interval:
        axes.hlines(y.value, *x.interval, color=colour, linewidth=0.9)
    if y.interval:
        axes.vlines(x.value, *y.interval, color=colour, linewidth=0.9)
    axes.plot(x.value, y.value, linestyle="", label=label, color=colour, marker=marker)


def _dots(rows: Rows, axis: str, columns: Sequence[str], mark: float | None) -> Figure:
    """A band for each model, with a dot and its interval for each column."""
    count = len(columns)
    with new_figure(COLUMN, 1.0 + len(rows) * (0.16 + 0.075 * count)) as figure:
        axes = figure.subplots()
        for band, row in enumerate(rows):
            if band % 2:
                axes.axhspan(band - 0.5, band + 0.5, color="#F1F2F5", linewidth=0)
            for index, name in enumerate(columns):
                height = Estimate(value=band + 0.8 * ((index + 0.5) / count - 0.5))
                if name in row.estimates:
                    _point(axes, row.estimates[name], height, index, name)
        if mark is not None:
            axes.axvline(mark, color=MUTED, linewidth=0.6, linestyle="--")
        axes.set_yticks(range(len(rows)), [one_line(row.model, 24) for row in rows], fontsize=7)
        axes.tick_params("y", length=0)
        axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel=axis)
        entries = dict(zip(*axes.get_legend_handles_labels()[::-1], strict=True))
        across = 1 if max(map(len, columns)) > 22 else 2 if count == 4 else 3
        figure.legend(
            entries.values(),
            entries,
            loc="outside upper center",
            ncols=across,
            fontsize=7,
            handletextpad=0.1,
            columnspacing=0.8,
        )
    return figure


def _scatter(rows: Rows, across: Sequence[Estimate], xlabel: str, ylabel: str) -> Figure:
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
