"""A comparison of runs: in the terminal, as CSV rows and as a page."""

from collections.abc import Iterator, Mapping, Sequence

from rich.console import Group, RenderableType

from template_lens.printable import counted, one_line
from template_lens.results.summary import MEASURES, Comparison
from template_lens.views.common import figures
from template_lens.views.common.page import render
from template_lens.views.common.tables import Table
from template_lens.views.common.terminal import Prose, heading, sections, table, text
from template_lens.views.runs.comparison_figure import figure, shares
from template_lens.views.runs.estimates import TEACHER_FORCED, amount, basis, bounds, cells
from template_lens.views.runs.finding import of_a_comparison
from template_lens.views.runs.problem_table import SharedProblem, of_shared_problems

_DIFFERING_IN_THE_TERMINAL = 3


def terminal(comparison: Comparison) -> RenderableType:
    labels = run_labels(comparison)
    headline, *rest = of_a_comparison(comparison)
    parts: list[RenderableType] = [Prose(text(headline, "bold"), " ", " ".join(rest))]
    parts += [Prose(_scope(comparison)), Prose("")]
    headers = ("Measure", *labels, *_difference_headers(comparison), "Based on")
    lines = (
        (title, *(value for value, _ in values), *(f"{d} ({i})" for d, i in differences), based_on)
        for title, values, differences, based_on in _measures(comparison)
    )
    parts.append(table(headers, lines, right=" " + "r" * (2 * len(labels) - 1)))
    parts += map(Prose, _notes(comparison))
    parts += sections(_differences(comparison))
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


def html(comparison: Comparison, problems: Sequence[SharedProblem], folders: Sequence[str]) -> str:
    """`folders` are the links to the folders of the runs' own pages."""
    picture = None
    if figures.can_draw() and shares(comparison):
        picture = figures.inline_figure(figure(comparison), "The table's shares and differences")
    return render(
        "comparison.html",
        title=" against ".join(run_labels(comparison)),
        scope=_scope(comparison),
        labels=run_labels(comparison),
        difference_headers=_difference_headers(comparison),
        measures=list(_measures(comparison)),
        notes=_notes(comparison),
        differences=_differences(comparison),
        differ_most=[(key, MEASURES[key].title, p) for key, p in comparison.differ_most.items()],
        folders=folders,
        finding=of_a_comparison(comparison, sum(bool(each.contrast) for each in problems)),
        problems=of_shared_problems(problems, run_labels(comparison)),
        amount=amount,
        picture=picture,
    )


def run_labels(comparison: Comparison) -> list[str]:
    return [one_line(run.label) for run in comparison.runs]


def _scope(comparison: Comparison) -> str:
    finished = ", ".join(f"{run.folder} finished {run.finished:,}" for run in comparison.runs)
    return f"{counted(comparison.shared, 'shared problem')} ({finished})."


def _difference_headers(comparison: Comparison) -> list[str]:
    first, *others = run_labels(comparison)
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


def _differences(comparison: Comparison) -> Table:
    rows = [
        (name, *("none" if value is None else str(value) for value in values))
        for name, values in comparison.differences.items()
    ]
    return Table("Other differences between the runs", "", ("", *run_labels(comparison)), rows)
