"""A comparison of runs: in the terminal, as CSV rows and as a page."""

from collections.abc import Iterator, Mapping, Sequence

from markupsafe import Markup
from rich.console import Group, RenderableType

from template_lens.printable import counted, one_line
from template_lens.results.summary import MEASURES, Comparison, Estimate
from template_lens.views.common import figures
from template_lens.views.common.page import render
from template_lens.views.common.tables import Drawn, Row, Table, links
from template_lens.views.common.terminal import Prose, sections, text
from template_lens.views.runs.comparison_figure import figure, shares
from template_lens.views.runs.estimates import TEACHER_FORCED, amount, basis, bounds, cells
from template_lens.views.runs.finding import of_a_comparison
from template_lens.views.runs.problem_table import SharedProblem, of_shared_problems
from template_lens.views.typesetting.prose import opening

_DIFFERING_IN_THE_TERMINAL = 3


def terminal(comparison: Comparison) -> RenderableType:
    headline, *rest = of_a_comparison(comparison)
    widest = _differ_most(comparison, [""] * len(comparison.runs))
    return Group(
        Prose(text(headline, "bold"), " ", " ".join(rest)),
        *map(Prose, [_scope(comparison), *comparison.notes]),
        *sections(_measures(comparison), _differences(comparison)),
        *sections(*(each._replace(rows=each.rows[:_DIFFERING_IN_THE_TERMINAL]) for each in widest)),
    )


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
        finding=of_a_comparison(comparison, sum(bool(each.contrast) for each in problems)),
        notes=comparison.notes,
        problems=of_shared_problems(problems, run_labels(comparison)),
        picture=picture,
        measures=_measures(comparison),
        differences=_differences(comparison),
        differ_most=_differ_most(comparison, folders),
    )


def run_labels(comparison: Comparison) -> list[str]:
    return [one_line(run.label) for run in comparison.runs]


def _scope(comparison: Comparison) -> str:
    finished = ", ".join(f"{run.folder} finished {run.finished:,}" for run in comparison.runs)
    return f"{counted(comparison.shared, 'shared problem')} ({finished})."


def _measures(comparison: Comparison) -> Table:
    rows: list[Row] = [
        (
            MEASURES[key].title,
            *(_with_interval(value, key) for value in measure.values),
            *(_with_interval(difference, key, signed=True) for difference in measure.differences),
            basis(measure.values[0], key),
        )
        for key, measure in comparison.measures.items()
    ]
    first, *others = labels = run_labels(comparison)
    differences = [f"{label} − {first}" for label in others] if others[1:] else ["Difference"]
    notes = ["A difference is a later run minus the first, paired by problem."]
    if {"copied", "computed"} & set(comparison.measures):
        notes.append(TEACHER_FORCED)
    headers, right = ("", *labels, *differences, "Based on"), " " + "r" * (2 * len(labels) - 1)
    return Table("Measures", "with 95% bootstrap intervals", headers, rows, right, notes=notes)


def _with_interval(estimate: Estimate, key: str, signed: bool = False) -> Drawn:
    """The terminal has room only for the intervals of the differences."""
    value, interval = amount(estimate.value, key, signed), bounds(estimate, key, signed)
    markup = Markup('{}<span class="tl-interval">{}</span>').format(value, interval)
    return Drawn(f"{value} ({interval})" if signed else value, markup)


def _differ_most(comparison: Comparison, folders: Sequence[str]) -> Iterator[Table]:
    labels = run_labels(comparison)
    for key, problems in comparison.differ_most.items():
        rows: list[Row] = []
        for problem in problems:
            sides = zip(folders, problem.names, problem.values, strict=True)
            values = (links((amount(value, key), f"{at}/{name}.html")) for at, name, value in sides)
            rows.append((*values, opening(problem.question, 100)))
        headers = (*labels, "Question")
        yield Table("Differ most", MEASURES[key].title, headers, rows, "r" * len(labels))


def _differences(comparison: Comparison) -> Table:
    rows = [
        (name, *("none" if value is None else str(value) for value in values))
        for name, values in comparison.differences.items()
    ]
    return Table("Other differences between the runs", "", ("", *run_labels(comparison)), rows)
