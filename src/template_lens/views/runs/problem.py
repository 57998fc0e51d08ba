"""One problem's page in a site: of one run, or of several runs together."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from template_lens.printable import one_line
from template_lens.results.contrast import Contrast, have_identical_words
from template_lens.results.kinds import AnswerResult, Measured, Result, Variation
from template_lens.results.summary import ProblemRow
from template_lens.views.common import captions, page, tables
from template_lens.views.common.marks import miss_kinds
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


class Disagreement(NamedTuple):
    word: int
    variant: int
    step: str
    wanted: str
    # By run.
    did: list[Cell]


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
            disagreements=[_disagreement(results, at) for at in contrast.words[: tables.MOST_ROWS]],
            differing=len(contrast.words),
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


def _disagreement(results: Sequence[AnswerResult], index: int) -> Disagreement:
    """At the first variant in which the models write different words, or else the original."""
    words = [result.words[index] for result in results]
    by_variant = zip(*(word.written or word.right or () for word in words), strict=False)
    differing = [at for at, each in enumerate(by_variant) if len(set(each)) > 1]
    variant = next((at for at in differing if at), 0)
    did = []
    for word in words:
        kind = (miss_kinds(word) or [None] * len(word.fills))[variant]
        wrote = captions.wanted_and_written(word, variant)[1] if word.written else ""
        remark = ", ".join(filter(None, ("missed" if kind == "unknown" else kind, word.verdict)))
        text = f"{wrote} ({remark})" if wrote and remark else wrote or remark or "as wanted"
        tone = "tl-bad" if kind not in (None, "reworded") else ""
        did.append(Cell(text, tone=tone))
    step = captions.step(results[0], index, variant)
    return Disagreement(index, variant, step, one_line(words[0].fills[variant], 40), did)
