"""One problem's page in a site: of one run, or of several runs together."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from template_lens.printable import one_line
from template_lens.results.contrast import Contrast, have_identical_words
from template_lens.results.kinds import AnswerResult, Measured, Result, Variation
from template_lens.results.records import CarriedWord
from template_lens.results.summary import ProblemRow
from template_lens.views.common import captions, page, tables
from template_lens.views.dispatch import to_html
from template_lens.views.lens.page import render_together
from template_lens.views.runs.columns import Cell, grade, is_given
from template_lens.views.runs.finding import what_differs


class PlaceInRun(NamedTuple):
    """Where a page stands in its site. A link is empty where there is no such page."""

    home_name: str
    home: str
    previous: str
    next: str


class Run(NamedTuple):
    label: str
    row: ProblemRow
    result: Result
    # To the run's own page of this problem.
    link: str


def html(result: Result, row: ProblemRow, place: PlaceInRun, stamp: str) -> str:
    bar = _bar(row, place, [_grade(row, "Final answer")])
    return page.document(_title(row), bar, to_html(result, standalone=False), stamp=stamp)


def html_together(runs: Sequence[Run], contrast: Contrast, place: PlaceInRun) -> str:
    bar = _bar(runs[0].row, place, list(dict.fromkeys(_grade(run.row, run.label) for run in runs)))
    results = [run.result for run in runs if isinstance(run.result, Variation | Measured)]
    sentences = [what_differs(contrast)]
    if len(results) < len(runs):
        bodies = [Markup(to_html(run.result, standalone=False)) for run in runs]
        body = page.render(
            "beside.html", title="", standalone=False, runs=runs, bodies=bodies, finding=sentences
        )
    else:
        body = render_together(
            "together.html",
            results,
            [run.label for run in runs],
            standalone=False,
            runs=runs,
            finding=[*sentences, *_alignment(results)],
            disagreements=_disagreements(results, [run.label for run in runs], contrast.words),
        )
    return page.document(_title(runs[0].row), bar, body)


def _title(row: ProblemRow) -> str:
    return f"{one_line(row.id, 30)}: {row.question}" if row.id else row.question


def _grade(row: ProblemRow, name: str) -> tuple[str, Cell]:
    return "Given answer" if is_given(row) else name, grade(row)


def _bar(row: ProblemRow, place: PlaceInRun, grades: list[tuple[str, Cell]]) -> str:
    return page.render("site.html", title="", standalone=False, row=row, place=place, grades=grades)


def _alignment(results: Sequence[AnswerResult]) -> Iterator[str]:
    if not have_identical_words(results):
        yield (
            "Each model is shown on its own variants. To hold them to the same words, score one "
            "on the other's with run --reference."
        )
    if len({len(result.variants) for result in results}) > 1:
        yield "The control reaches only the variants that every run has."


def _disagreements(
    results: Sequence[AnswerResult], labels: Sequence[str], words: Sequence[int]
) -> tables.Table:
    rows = [_disagreement(results, index) for index in words[: tables.MOST_ROWS]]
    remark = "what each wrote in one variant, and its verdict over all"
    headers = ("variant", "where", "wanted", *labels)
    return tables.Table(
        "Where the models differ", remark, headers, rows, more=len(words) - len(rows)
    )


def _disagreement(results: Sequence[AnswerResult], index: int) -> tables.Row:
    words = [result.words[index] for result in results]
    variant = max(range(len(words[0].fills)), key=lambda at: _how_telling(words, at))
    where = tables.to_word(captions.step(results[0], index, variant), index, variant)
    wanted = one_line(words[0].fills[variant], 40)
    return str(variant or "original"), where, wanted, *(_deed(word, variant) for word in words)


def _how_telling(words: Sequence[CarriedWord], variant: int) -> tuple[bool, ...]:
    """Best is a changed variant in which one model is right and another is not."""
    grades = {word.right[variant] for word in words if word.right}
    written = {word.written[variant] for word in words if word.written}
    return len(grades) > 1, True in grades, len(written) > 1, variant > 0


def _deed(word: CarriedWord, variant: int) -> str:
    wrote = captions.wanted_and_written(word, variant)[1] if word.written else ""
    grade = ("right" if word.right[variant] else "missed") if word.right else None
    kind = word.misses[variant] if word.misses else None
    remark = ", ".join(filter(None, (kind or grade, word.verdict)))
    return f"{wrote} ({remark})" if wrote else remark
