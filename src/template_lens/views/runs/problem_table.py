"""The table of problems that a report and a comparison both have, ready for its template."""

from collections import Counter
from collections.abc import Iterable, Sequence
from string import ascii_uppercase
from typing import NamedTuple

from template_lens.printable import one_line
from template_lens.results.contrast import Contrast
from template_lens.results.summary import ProblemRow
from template_lens.views.runs import columns
from template_lens.views.runs.columns import Cell
from template_lens.views.runs.finding import what_differs
from template_lens.views.typesetting.prose import opening

_LONGEST_QUESTION = 140
_DIFFERENT, _ALIKE, _OTHER_GRADES = "Something differs", "Nothing differs", "Grades differ"


class RunProblem(NamedTuple):
    row: ProblemRow
    # Whole, which the row's is not.
    question: str
    link: str = ""
    first_miss: str = ""


class SharedProblem(NamedTuple):
    # By run.
    rows: Sequence[ProblemRow]
    question: str
    link: str
    contrast: Contrast


class Line(NamedTuple):
    number: int
    id: str
    link: str
    # The start of the question, and the whole of it where the search could not read it from that.
    question: str
    whole: str
    remark: str
    cells: list[Cell]
    filters: list[str]


class Listing(NamedTuple):
    # The name and the meaning of the lines' own order.
    order: tuple[str, str]
    # Which run each letter in the titles stands for.
    letters: list[tuple[str, str]]
    titles: list[str]
    meanings: list[tuple[str, str]]
    lines: list[Line]
    # How many lines each filter keeps.
    filters: dict[str, int]

    @property
    def has_ids(self) -> bool:
        return any(line.id not in ("", str(line.number)) for line in self.lines)


def of_run_problems(problems: Sequence[RunProblem]) -> Listing:
    used = _used(columns.OF_A_RUN, [each.row for each in problems])
    lines = [
        _line(
            each.row,
            each,
            _remark(each),
            [column.cell(each.row) for column in used],
            [name for name, keeps in columns.FILTERS.items() if keeps(each.row)],
        )
        for each in sorted(problems, key=lambda each: columns.badness(each.row), reverse=True)
    ]
    meanings = [(column.title, column.meaning) for column in used]
    titles = [column.title for column in used]
    order = ("Worst first", columns.WORST_FIRST)
    return Listing(order, [], titles, meanings, lines, _counts(columns.FILTERS, lines))


def of_shared_problems(problems: Sequence[SharedProblem], labels: Sequence[str]) -> Listing:
    used = _used(columns.OF_A_COMPARISON, [row for each in problems for row in each.rows])
    # A run that did not measure something gets no column for it.
    shown = [
        (column, run)
        for column in used
        for run in range(len(labels))
        if any(column.cell(each.rows[run]).text for each in problems)
    ]
    letters = [ascii_uppercase[at] if at < 26 else str(at + 1) for at in range(len(labels))]
    lines = [
        _line(
            each.rows[0],
            each,
            what_differs(each.contrast),
            [column.cell(each.rows[run]) for column, run in shown],
            [_DIFFERENT if each.contrast else _ALIKE, *[_OTHER_GRADES] * _grades_differ(each)],
        )
        for each in sorted(problems, key=_difference, reverse=True)
    ]
    titles = [f"{column.title} {letters[run]}" for column, run in shown]
    meanings = [(column.title, column.meaning) for column in used]
    filters = _counts((_DIFFERENT, _OTHER_GRADES, _ALIKE), lines)
    key = list(zip(letters, labels, strict=True))
    order = ("Most different first", "different grades, then the widest difference in misses")
    return Listing(order, key, titles, meanings, lines, filters)


def _used(every: Iterable[columns.Column], rows: Sequence[ProblemRow]) -> list[columns.Column]:
    return [column for column in every if any(column.cell(row).text for row in rows)]


def _line(
    row: ProblemRow,
    problem: RunProblem | SharedProblem,
    remark: str,
    cells: list[Cell],
    filters: list[str],
) -> Line:
    whole = one_line(problem.question)
    start = opening(whole, _LONGEST_QUESTION)
    whole = "" if whole == start and not {"$", "\\"} & set(whole) else whole
    return Line(
        row.line, one_line(row.id or ""), problem.link, start, whole, remark, cells, filters
    )


def _counts(names: Iterable[str], lines: Sequence[Line]) -> dict[str, int]:
    counts = Counter(name for line in lines for name in line.filters)
    return {name: counts[name] for name in names if counts[name]}


def _remark(problem: RunProblem) -> str:
    row = problem.row
    if row.reason is not None:
        return f"Excluded: {row.reason}. {row.message or ''}"
    if problem.first_miss:
        return f"First miss {problem.first_miss}"
    return f"Chain: {one_line(row.chain, 40)}" if row.chain else ""


def _grades_differ(problem: SharedProblem) -> bool:
    return {True, False} <= {row.solved for row in problem.rows}


def _difference(problem: SharedProblem) -> tuple[int, ...]:
    errors = [columns.errors(row) or 0 for row in problem.rows]
    contrast = problem.contrast
    return _grades_differ(problem), max(errors) - min(errors), len(contrast.words), bool(contrast)
