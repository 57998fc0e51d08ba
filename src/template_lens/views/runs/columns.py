"""The columns and the filters of a table of problems, and what counts as worst."""

from collections.abc import Callable
from typing import NamedTuple

from template_lens.printable import one_line
from template_lens.results.summary import ProblemRow


class Cell(NamedTuple):
    text: str = ""
    # What it sorts by. Without one, a cell with text sorts by that, and an empty one stays last.
    key: float | None = None
    tone: str = ""


class Column(NamedTuple):
    title: str
    meaning: str
    cell: Callable[[ProblemRow], Cell]


def grade(row: ProblemRow) -> Cell:
    if row.solved is None:
        return Cell()
    final = one_line(row.final or "no value", 30)
    if row.solved:
        return Cell(f"✓ right: {final}", 1, "tl-good")
    return Cell(f"✗ wrong: {final}, not {one_line(row.solution or '', 30)}", 0, "tl-bad")


def is_given(row: ProblemRow) -> bool:
    """Whether the grade is of an answer from the data, or from a reference run."""
    return row.solved is not None and row.right is None


def errors(row: ProblemRow) -> int | None:
    return None if row.wrong is None else row.wrong + (row.stale or 0)


WORST_FIRST = (
    "wrong final answers, then the most inconsistent trials, the smallest share of words right, "
    "and the most ignored words"
)


def badness(row: ProblemRow) -> tuple[float, ...]:
    """What the model got wrong comes first, then the faults of the text. The excluded come last."""
    fills = (row.copied_fills or 0) + (row.computed_fills or 0)
    right = (row.copied_right or 0) + (row.computed_right or 0)
    return (
        row.reason is None,
        row.right is False,
        1 - (row.consistent or 0) / row.variant_trials if row.variant_trials else 0,
        1 - right / fills if fills else 0,
        (row.ignored or 0) / (row.content_words or 1),
        row.solved is False,
        row.in_doubt or 0,
    )


def _count(count: int | None) -> Cell:
    return Cell() if count is None else Cell(f"{count:,}", count)


def _tally(part: int | None, whole: int | None) -> Cell:
    return Cell(f"{part}/{whole}", round(part / whole, 4)) if whole and part is not None else Cell()


def _followed(row: ProblemRow) -> Cell:
    if row.followed is not None and row.content_words and not (row.followed or row.ignored):
        return Cell("untested", -1)
    return _tally(row.followed, row.content_words)


def _words(row: ProblemRow) -> Cell:
    cell = _count(row.words)
    return cell._replace(text=f"{cell.text}, cut\N{NO-BREAK SPACE}off") if row.cut_off else cell


def _template(row: ProblemRow) -> Cell:
    share = row.template_share
    return Cell() if share is None else Cell(f"{share:.0%}", round(share, 4))


GRADE = Column(
    "Final answer",
    "the model's final value, against the solution",
    lambda row: Cell() if is_given(row) else grade(row),
)
GIVEN = Column(
    "Given answer",
    "the final value of an answer from the data or a reference run",
    lambda row: grade(row) if is_given(row) else Cell(),
)
CONSISTENT = Column(
    "Consistent",
    "new questions answered as the formula implies",
    lambda row: _tally(row.consistent, row.variant_trials),
)
CARRIED = Column(
    "Carried", "planted errors carried through", lambda row: _tally(row.carried, row.step_trials)
)
FOLLOWED = Column("Followed", "content words that the model tracks, of all", _followed)
MISSES = Column("Misses", "stale or wrong words, over all variants", lambda r: _count(errors(r)))
COMPUTED = Column(
    "Computed right",
    "results of arithmetic written as wanted, over all variants",
    lambda row: _tally(row.computed_right, row.computed_fills),
)
OF_A_RUN = (
    GRADE,
    GIVEN,
    CONSISTENT,
    CARRIED,
    FOLLOWED,
    MISSES,
    Column("Reworded", "another kind of word, and no error", lambda row: _count(row.reworded)),
    Column(
        "Copied right",
        "copied words written as wanted, over all variants",
        lambda row: _tally(row.copied_right, row.copied_fills),
    ),
    COMPUTED,
    Column("In doubt", "words that are not vouched for", lambda row: _count(row.in_doubt)),
    Column("Words", "the answer's length", _words),
    Column("Template", "the share of the words that stay the same", _template),
)
OF_A_COMPARISON = (GRADE, CONSISTENT, CARRIED, FOLLOWED, MISSES, COMPUTED)

FILTERS: dict[str, Callable[[ProblemRow], object]] = {
    "Wrong final answer": lambda row: row.solved is False,
    "Right final answer": lambda row: row.solved,
    "With inconsistent trials": lambda row: (row.consistent or 0) < (row.variant_trials or 0),
    "With misses": errors,
    "With ignored words": lambda row: row.ignored,
    "With template that moves": lambda row: row.moves,
    "With words in doubt": lambda row: row.in_doubt,
    "Wholly vouched for": lambda row: row.in_doubt == 0 and row.content_words,
    "Cut off": lambda row: row.cut_off,
    "Excluded": lambda row: row.reason,
}
