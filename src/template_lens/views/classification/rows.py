"""A labelled answer as a table with a row for each word. What was not measured has no column."""

from collections.abc import Sequence

from template_lens.results.kinds import AnswerResult
from template_lens.results.records import CarriedWord
from template_lens.views.common import captions, finding

_FIRST = {"text", "start", "end", "label", "score", "origin", "role", "formula"}
# After the fills, so that the columns before them stand where they always have.
_LAST = {"doubt", "verdict", "p", "lead"}


def rows(result: AnswerResult) -> list[dict[str, object]]:
    return [word_row(result, index, word) for index, word in enumerate(result.words)]


def word_row(
    result: AnswerResult, index: int, word: CarriedWord, **more: object
) -> dict[str, object]:
    is_last = index == len(result.words) - 1
    variants = len(result.variants)
    return {
        "index": index,
        **word.model_dump(include=_FIRST),
        **more,
        **(_right(word) if word.has("right") else {}),
        "note": " ".join(captions.endings(result)) if is_last else None,
        **_by_variant("fill", word.fills, variants),
        "finding": None if index else " ".join(finding.sentences(result)),
        **word.model_dump(include=_LAST),
        **(_by_variant("written", word.written, variants) if word.has("written") else {}),
        **(_by_variant("miss", word.misses, variants) if word.has("misses") else {}),
    }


def _right(word: CarriedWord) -> dict[str, object]:
    return {
        "right_original": int(word.right[0]) if word.right else None,
        "right_varied": sum(word.right[1:]) / len(word.right[1:]) if word.right else None,
    }


def _by_variant(name: str, values: Sequence[object] | None, variants: int) -> dict[str, object]:
    return {f"{name}_{at}": value for at, value in enumerate(values or [None] * variants)}
