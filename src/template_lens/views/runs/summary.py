"""A run's summary: in the terminal, as CSV rows and as the report."""

from collections.abc import Iterator, Mapping, Sequence

from rich.console import Group, RenderableType

from template_lens.printable import counted, one_line
from template_lens.results.summary import (
    MEASURES,
    Estimate,
    Grouping,
    LengthBand,
    ProblemRow,
    Summary,
)
from template_lens.views.common.page import render
from template_lens.views.common.terminal import Prose, heading, table

PAGES = "pages"
TEACHER_FORCED = (
    "Word accuracy is teacher-forced, and counts only fills that come from a slot or from "
    "arithmetic."
)

_GROUPS_IN_THE_TERMINAL = 3
_GROUPS_IN_THE_REPORT = 12


def amount(value: float, key: str, signed: bool = False) -> str:
    """A value in its measure's unit. A difference of two shares is in percentage points."""
    unit = MEASURES[key].unit
    sign = "+" if signed or key == "gap" else ""
    if unit == "share":
        return f"{100 * value:{sign}z.1f}{' pts' if sign else '%'}"
    decimals = {"score": 3, "nats": 2}.get(unit, 1)
    return f"{value:{sign}z,.{decimals}f}"


def bounds(estimate: Estimate, key: str, signed: bool = False) -> str:
    if estimate.interval is None:
        return "none"
    low, high = (amount(bound, key, signed).removesuffix(" pts") for bound in estimate.interval)
    return f"{low.removesuffix('%')} to {high}"


def basis(estimate: Estimate, key: str) -> str:
    problems = counted(estimate.problems, "problem")
    noun = MEASURES[key].of
    if not noun or (noun == "answer" and estimate.count == estimate.problems):
        return problems
    return f"{counted(estimate.count, noun)} in {problems}"


def terminal(summary: Summary) -> RenderableType:
    parts: list[RenderableType] = [Prose(_title(summary)), Prose(_counts(summary))]
    parts += [
        Prose(f"  {count:,} excluded: {reason}") for reason, count in summary.excluded.items()
    ]
    if summary.measures:
        headers = ("Measure", "Value", "95% interval", "Based on")
        parts += [Prose(""), table(headers, _measures(summary), right=" rr")]
    parts += map(Prose, _remarks(summary))
    for title, grouping in _groupings(summary):
        parts.append(heading(title, _spread(grouping)))
        largest = grouping.groups[:_GROUPS_IN_THE_TERMINAL]
        if largest:
            lines = ((f"{len(group.problems):,}", one_line(group.text, 120)) for group in largest)
            parts.append(table(("", ""), lines, right="r"))
    return Group(*parts)


def rows(summary: Summary) -> Iterator[Mapping[str, object]]:
    for name in ("problems", "finished", "cut_off"):
        yield {"measure": name, "value": getattr(summary, name)}
    for name, reasons in (("excluded", summary.excluded), ("not_graded", summary.not_graded)):
        yield from ({"measure": f"{name}: {why}", "value": n} for why, n in reasons.items())
    for key, estimate in summary.measures.items():
        yield {"measure": key, **cells(estimate)}
    for band in summary.by_length:
        yield {"measure": f"template_share: {_span(band)} words", **cells(band.template_share)}
    for title, grouping in _groupings(summary):
        yield {"measure": f"{title.lower()}: distinct", "value": grouping.distinct}
        yield {"measure": f"{title.lower()}: shared", **cells(grouping.shared)}


def cells(estimate: Estimate) -> dict[str, object]:
    low, high = estimate.interval or (None, None)
    counts = {"problems": estimate.problems, "count": estimate.count}
    return {"value": estimate.value, "low": low, "high": high, **counts}


def fragment(summary: Summary) -> str:
    """For a notebook: the report without its problems, and so without links."""
    return html(summary.model_copy(update={"templates": None, "chains": None}), (), False)


def html(summary: Summary, problems: Sequence[ProblemRow], standalone: bool = True) -> str:
    bands = [
        (_span(band), *_described(band.template_share, "template_share"))
        for band in summary.by_length
    ]
    return render(
        "summary.html",
        title=_title(summary),
        standalone=standalone,
        summary=summary,
        counts=_counts(summary),
        measures=list(_measures(summary)),
        remarks=list(_remarks(summary)),
        bands=bands,
        groupings=[(title, _spread(grouping), grouping) for title, grouping in _groupings(summary)],
        most_groups=_GROUPS_IN_THE_REPORT,
        finished=[row for row in problems if row.reason is None],
        excluded=[row for row in problems if row.reason is not None],
        lines={row.name: row.line for row in problems},
        pages=PAGES,
    )


def _title(summary: Summary) -> str:
    if summary.model is None:
        return f"The text of {summary.data}, with no model"
    return f"{summary.model.name} on {summary.data}"


def _counts(summary: Summary) -> str:
    done = "answered" if summary.analysis == "answers" else "labelled"
    return (
        f"{summary.finished:,} of {counted(summary.problems, 'problem')} {done}, "
        f"{summary.problems - summary.finished:,} excluded, "
        f"{counted(summary.cut_off, 'answer')} cut off."
    )


def _measures(summary: Summary) -> Iterator[tuple[str, ...]]:
    for key, estimate in summary.measures.items():
        yield MEASURES[key].title, *_described(estimate, key)


def _described(estimate: Estimate, key: str) -> tuple[str, str, str]:
    return amount(estimate.value, key), bounds(estimate, key), basis(estimate, key)


def _remarks(summary: Summary) -> Iterator[str]:
    if "copied" in summary.measures or "computed" in summary.measures:
        yield TEACHER_FORCED
    if summary.reference is not None and summary.analysis != "answers":
        yield f"The answers, labels and fills are those of the run on {summary.reference}."
    for reason, count in summary.not_graded.items():
        yield f"{counted(count, 'final answer')} not graded: {reason}."


def _groupings(summary: Summary) -> list[tuple[str, Grouping]]:
    both = (("Templates", summary.templates), ("Chains", summary.chains))
    return [(title, grouping) for title, grouping in both if grouping is not None]


def _spread(grouping: Grouping) -> str:
    share, interval, problems = _described(grouping.shared, "template_share")
    interval = f" ({interval})" if grouping.shared.interval else ""
    return (
        f"{grouping.distinct:,} different in {problems}. {share}{interval} of the problems share "
        "theirs with another."
    )


def _span(band: LengthBand) -> str:
    return f"{band.shortest} to {band.longest}" if band.longest else f"{band.shortest} or more"
