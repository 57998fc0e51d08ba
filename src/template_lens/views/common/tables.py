"""The lists under an answer: its errors, its rewordings and its doubts."""

from collections import defaultdict
from typing import NamedTuple

from template_lens.results import findings
from template_lens.results.kinds import AnswerResult
from template_lens.views.common import captions

# On a page, where the keys and the overview reach the rest.
MOST_ROWS = 30


class MissRow(NamedTuple):
    at: findings.MissAt
    step: str
    wanted: str
    wrote: str


class MissList(NamedTuple):
    rows: list[MissRow]
    total: int


def errors(result: AnswerResult, limit: int = MOST_ROWS) -> MissList:
    return _listed(
        result, [at for at in findings.misses(result.words) if at.kind != "reworded"], limit
    )


def rewordings(result: AnswerResult, limit: int = MOST_ROWS) -> MissList:
    return _listed(
        result, [at for at in findings.misses(result.words) if at.kind == "reworded"], limit
    )


def doubts(result: AnswerResult) -> dict[str, list[int]]:
    """The words in doubt, by reason."""
    words: defaultdict[str, list[int]] = defaultdict(list)
    for index, word in enumerate(result.words):
        if word.doubt:
            words[word.doubt].append(index)
    return words


def _listed(result: AnswerResult, misses: list[findings.MissAt], limit: int) -> MissList:
    rows = [
        MissRow(
            at,
            captions.step(result, at.word, at.variant),
            *captions.wanted_and_written(result.words[at.word], at.variant),
        )
        for at in misses[:limit]
    ]
    return MissList(rows, len(misses))
