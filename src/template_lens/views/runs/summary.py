"""A run's summary: in the terminal, as CSV rows and as the report."""

from collections.abc import Iterator, Mapping, Sequence

from markupsafe import Markup
from rich.console import Group, RenderableType

from template_lens.printable import counted, one_line
from template_lens.results.summary import MEASURES, Estimate, Grouping, LengthBand, Summary
from template_lens.views.common.captions import NOT_MEASURED
from template_lens.views.common.marks import MISS_MEANINGS
from template_lens.views.common.page import render
from template_lens.views.common.tables import Drawn, Table, links
from template_lens.views.common.terminal import Prose, sections, text
from template_lens.views.runs import gap
from template_lens.views.runs.estimates import TEACHER_FORCED, amount, basis, bounds, cells
from template_lens.views.runs.finding import of_a_run
from template_lens.views.runs.problem_table import RunProblem, of_run_problems
from template_lens.views.typesetting.prose import as_typed

PAGES = "pages"

_MOST_DOUBTS = 5
_GROUPS_IN_THE_TERMINAL, _GROUPS_IN_THE_REPORT = 3, 12
_EXAMPLES = 5
_ESTIMATE = ("Value", "95% interval", "Based on")
_GROUPED_BY = {
    "Templates": "the answers, with a hole for each content word",
    "Chains": "the arithmetic from the slots to the last result",
}


def terminal(summary: Summary) -> RenderableType:
    headline, *rest = of_a_run(summary) or [""]
    return Group(
        Prose(_title(summary)),
        Prose(_counts(summary)),
        *(Prose(f"  {count:,} excluded: {reason}") for reason, count in summary.excluded.items()),
        Prose("\n", text(headline, "bold")),
        *map(Prose, [*rest, *(f"Note: {note}" for note in summary.notes)]),
        *gap.in_the_terminal(summary),
        *sections(_measures(summary), _misses(summary), _doubts(summary).first(_MOST_DOUBTS)),
        *sections(*_groups(summary, _GROUPS_IN_THE_TERMINAL, {})),
    )


def rows(summary: Summary) -> Iterator[Mapping[str, object]]:
    for name in ("problems", "finished", "cut_off", "unvaried"):
        yield {"measure": name, "value": getattr(summary, name)}
    for name, reasons in (("excluded", summary.excluded), ("not_graded", summary.not_graded)):
        yield from ({"measure": f"{name}: {why}", "value": n} for why, n in reasons.items())
    for name, counts in (("doubts", summary.doubts), ("misses", summary.misses)):
        yield from ({"measure": f"{name}: {why}", "value": n} for why, n in (counts or {}).items())
    for key, estimate in summary.measures.items():
        yield {"measure": key, **cells(estimate)}
    yield from ({"measure": key, "value": None} for key in summary.not_measured)
    for at, accuracy in enumerate(summary.pairing.sets if summary.pairing else (), 1):
        yield {"measure": f"variants: set {at}", "value": accuracy}
    for band in summary.by_length:
        yield {"measure": f"template_share: {_span(band)} words", **cells(band.template_share)}
    for title, grouping in _groupings(summary):
        yield {"measure": f"{title.lower()}: distinct", "value": grouping.distinct}
        yield {"measure": f"{title.lower()}: shared", **cells(grouping.shared)}


def fragment(summary: Summary) -> str:
    """For a notebook: the report without its problems, and so without links."""
    return html(summary, (), standalone=False)


def html(summary: Summary, problems: Sequence[RunProblem], standalone: bool = True) -> str:
    excluded = _tally("Excluded", "problems, by reason", summary.excluded)
    lines = {each.row.name: str(each.row.line) for each in problems}
    return render(
        "summary.html",
        title=_title(summary),
        standalone=standalone,
        counts=_counts(summary),
        finding=of_a_run(summary),
        notes=summary.notes,
        spread=gap.spread(summary),
        problems=of_run_problems(problems) if problems else None,
        tables=[_measures(summary), _misses(summary), _doubts(summary), excluded],
        folded=[_by_length(summary), *_groups(summary, _GROUPS_IN_THE_REPORT, lines)],
    )


def _title(summary: Summary) -> str:
    if summary.model is None and summary.analysis == "answers":
        return f"The answers in {summary.data}"
    if summary.model is None:
        return f"The text of {summary.data}, with no model"
    return f"{summary.model.name} on {summary.data}"


def _counts(summary: Summary) -> str:
    done = {"answers": "answered", "stress": "tested"}.get(summary.analysis, "labelled")
    return (
        f"{summary.finished:,} of {counted(summary.problems, 'problem')} {done}, "
        f"{summary.problems - summary.finished:,} excluded, "
        f"{counted(summary.cut_off, 'answer')} cut off."
    )


def _tally(title: str, remark: str, counts: Mapping[str, int]) -> Table:
    rows = [(f"{count:,}", what) for what, count in counts.items() if count]
    return Table(title, remark, ("", ""), rows, "r")


def _misses(summary: Summary) -> Table:
    counts = summary.misses or {}
    kinds = {f"{kind}: {why}": counts.get(kind, 0) for kind, why in MISS_MEANINGS.items()}
    return _tally("Misses", "fills, by kind", kinds)


def _doubts(summary: Summary) -> Table:
    return _tally("In doubt", "words, by reason", summary.doubts or {})


def _measures(summary: Summary) -> Table:
    rows = [(MEASURES[key].title, *_described(each, key)) for key, each in summary.measures.items()]
    rows += [(MEASURES[key].title, NOT_MEASURED, "", "") for key in summary.not_measured]
    remark, notes = "the intervals resample the problems", list(_remarks(summary))
    return Table("Measures", remark, ("", *_ESTIMATE), rows, " rr", notes=notes)


def _by_length(summary: Summary) -> Table:
    bands = summary.by_length if len(summary.by_length) > 1 else ()
    rows = [(_span(band), *_described(band.template_share, "template_share")) for band in bands]
    return Table("Template share", "by length", ("Words in the answer", *_ESTIMATE), rows, " rr")


def _described(estimate: Estimate, key: str) -> tuple[str, str, str]:
    return amount(estimate.value, key), bounds(estimate, key), basis(estimate, key)


def _remarks(summary: Summary) -> Iterator[str]:
    if "copied" in summary.measures or "computed" in summary.measures:
        yield TEACHER_FORCED
    if summary.reference is not None and summary.analysis != "answers":
        yield f"The answers, labels and fills are those of the run on {summary.reference}."
    if summary.unvaried:
        answers = counted(summary.unvaried, "answer")
        yield f"No number could vary in {answers}, so those do not count as free of doubt."
    for reason, count in summary.not_graded.items():
        yield f"{counted(count, 'final answer')} left out of a model's accuracy: {reason}."


def _groupings(summary: Summary) -> list[tuple[str, Grouping]]:
    both = (("Templates", summary.templates), ("Chains", summary.chains))
    return [(title, grouping) for title, grouping in both if grouping is not None]


def _groups(summary: Summary, most: int, lines: Mapping[str, str]) -> Iterator[Table]:
    """The largest groups. `lines` numbers the problems that have a page to link to."""
    for title, grouping in _groupings(summary):
        rows = []
        for group in grouping.groups[:most]:
            code = Markup('<code class="tl-text">{}</code>').format(as_typed(group.text))
            names = group.problems[:_EXAMPLES] if lines else ()
            examples = links(*((lines[name], f"{PAGES}/{name}.html") for name in names))
            rows.append(
                (f"{len(group.problems):,}", Drawn(one_line(group.text, 120), code), examples)
            )
        headers = ("problems", "", "as on line" if lines else "")
        yield Table(title, _GROUPED_BY[title], headers, rows, "r", notes=[_spread(grouping)])


def _spread(grouping: Grouping) -> str:
    share, interval, problems = _described(grouping.shared, "template_share")
    interval = f" ({interval})" if grouping.shared.interval else ""
    return (
        f"{grouping.distinct:,} different in {problems}. {share}{interval} of the problems share "
        "theirs with another."
    )


def _span(band: LengthBand) -> str:
    return f"{band.shortest} to {band.longest}" if band.longest else f"{band.shortest} or more"
