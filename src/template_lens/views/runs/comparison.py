"""A comparison of runs: in the terminal, as CSV rows, as a figure and as a page."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from rich.console import Group, RenderableType

from template_lens.printable import counted, one_line
from template_lens.results.files import StrPath, check_output, to_json, write_atomically
from template_lens.results.summary import MEASURES, Comparison, Estimate
from template_lens.views.common import figures
from template_lens.views.common.page import render
from template_lens.views.common.spreadsheet import write_csv
from template_lens.views.common.terminal import Prose, heading, table
from template_lens.views.dispatch import EXTENSIONS
from template_lens.views.runs.summary import PAGES, TEACHER_FORCED, amount, basis, bounds, cells

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DIFFERING_IN_THE_TERMINAL = 3


def save(comparison: Comparison, path: StrPath) -> None:
    extension = check_output(path, EXTENSIONS)
    if extension == ".json":
        write_atomically(path, to_json(comparison.model_dump(mode="json")))
    elif extension == ".html":
        write_atomically(path, html(comparison, Path(path).expanduser().resolve().parent))
    elif extension == ".csv":
        write_csv(path, rows(comparison))
    else:
        figures.save_figure(figure(comparison), path)


def terminal(comparison: Comparison) -> RenderableType:
    labels = _labels(comparison)
    parts: list[RenderableType] = [Prose(_scope(comparison)), Prose("")]
    headers = ("Measure", *labels, *_difference_headers(comparison), "Based on")
    lines = (
        (title, *(value for value, _ in values), *(f"{d} ({i})" for d, i in differences), based_on)
        for title, values, differences, based_on in _measures(comparison)
    )
    parts.append(table(headers, lines, right=" " + "r" * (2 * len(labels) - 1)))
    parts += map(Prose, _notes(comparison))
    if comparison.differences:
        parts.append(heading("Other differences between the runs"))
        parts.append(table(("", *labels), _differences(comparison)))
    for key, problems in comparison.differ_most.items():
        parts.append(heading("Differ most", MEASURES[key].title))
        lines = (
            (*(amount(value, key) for value in problem.values), one_line(problem.question, 100))
            for problem in problems[:_DIFFERING_IN_THE_TERMINAL]
        )
        parts.append(table((*labels, "Question"), lines, right="r" * len(labels)))
    return Group(*parts)


def rows(comparison: Comparison) -> Iterator[Mapping[str, object]]:
    for key, measure in comparison.measures.items():
        differences = (None, *measure.differences)
        for run, value, difference in zip(
            comparison.runs, measure.values, differences, strict=True
        ):
            row = {"measure": key, "run": run.label, **cells(value)}
            if difference is not None:
                low, high = difference.interval or (None, None)
                row.update(difference=difference.value, difference_low=low, difference_high=high)
            yield row


def html(comparison: Comparison, beside: Path) -> str:
    """The page. Its links to the runs' pages are relative to the folder `beside`."""
    picture = None
    if figures.can_draw() and _shares(comparison):
        picture = figures.inline_figure(figure(comparison), "The table's shares and differences")
    return render(
        "comparison.html",
        title=" against ".join(_labels(comparison)),
        scope=_scope(comparison),
        labels=_labels(comparison),
        difference_headers=_difference_headers(comparison),
        measures=list(_measures(comparison)),
        notes=_notes(comparison),
        differences=list(_differences(comparison)),
        differ_most=[(key, MEASURES[key].title, p) for key, p in comparison.differ_most.items()],
        folders=[_link(Path(run.folder) / PAGES, beside) for run in comparison.runs],
        amount=amount,
        picture=picture,
    )


def figure(comparison: Comparison) -> Figure:
    """Each run's shares on the left, and their paired differences from the first on the right."""
    keys = _shares(comparison) or list(comparison.measures)
    labels = _labels(comparison)
    scale = 100 if _shares(comparison) else 1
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


def _shares(comparison: Comparison) -> list[str]:
    return [key for key in comparison.measures if MEASURES[key].unit == "share"]


def _labels(comparison: Comparison) -> list[str]:
    return [one_line(run.label) for run in comparison.runs]


def _scope(comparison: Comparison) -> str:
    finished = ", ".join(f"{run.folder} finished {run.finished:,}" for run in comparison.runs)
    return f"{counted(comparison.shared, 'shared problem')} ({finished})."


def _difference_headers(comparison: Comparison) -> list[str]:
    first, *others = _labels(comparison)
    return ["Difference"] if len(others) == 1 else [f"{label} − {first}" for label in others]


def _measures(
    comparison: Comparison,
) -> Iterator[tuple[str, list[tuple[str, str]], list[tuple[str, str]], str]]:
    for key, measure in comparison.measures.items():
        values = [(amount(v.value, key), bounds(v, key)) for v in measure.values]
        differences = [
            (amount(d.value, key, signed=True), bounds(d, key, signed=True))
            for d in measure.differences
        ]
        yield MEASURES[key].title, values, differences, basis(measure.values[0], key)


def _notes(comparison: Comparison) -> list[str]:
    paired = (
        "A difference is a later run minus the first, paired by problem, with its 95% bootstrap "
        "interval."
    )
    checked = "copied" in comparison.measures or "computed" in comparison.measures
    return [f"{paired} {TEACHER_FORCED}" if checked else paired, *comparison.notes]


def _differences(comparison: Comparison) -> Iterator[tuple[str, ...]]:
    for name, values in comparison.differences.items():
        yield name, *("none" if value is None else str(value) for value in values)


def _link(target: Path, beside: Path) -> str:
    try:
        return "./" + quote(
            Path(os.path.relpath(target.resolve(), beside)).as_posix(), errors="surrogateescape"
        )
    except ValueError:  # on another drive
        return target.resolve().as_uri()
