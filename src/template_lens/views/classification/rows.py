"""A labelled answer as a table with a row for each word."""

from collections.abc import Sequence
from statistics import fmean

from template_lens.results.kinds import AnswerResult
from template_lens.results.records import CarriedWord
from template_lens.views.common import captions, finding

_NEED_A_MODEL = ("score", "right_", "verdict", "p", "lead", "written_", "miss_")


def rows(result: AnswerResult) -> list[dict[str, object]]:
    return [word_row(result, index, word) for index, word in enumerate(result.words)]


def word_row(
    result: AnswerResult, index: int, word: CarriedWord, **more: object
) -> dict[str, object]:
    def fields(*names: str) -> dict[str, object]:
        return {name: getattr(word, name) for name in names}

    def by_variant(name: str, values: Sequence[object] | None) -> dict[str, object]:
        return {f"{name}_{at}": each for at, each in enumerate(values or [None] * len(word.fills))}

    row = {
        "index": index,
        **fields("text", "start", "end", "label", "score", "origin", "role", "formula"),
        **more,
        "right_original": int(word.right[0]) if word.right else None,
        "right_varied": fmean(word.right[1:]) if word.right else None,
        "note": " ".join(captions.endings(result)) if index == len(result.words) - 1 else None,
        **by_variant("fill", word.fills),
        "finding": None if index else " ".join(finding.sentences(result)),
        **fields("doubt", "verdict", "p", "lead"),
        **by_variant("written", word.written),
        **by_variant("miss", word.misses),
    }
    return {
        key: cell for key, cell in row.items() if result.model or not key.startswith(_NEED_A_MODEL)
    }
