"""What `classify` and `trace` return."""

from typing import Any, Literal

from template_lens.results.records import (
    ClassifiedWord,
    Level,
    Matrix,
    ModelInfo,
    Record,
    SlotValues,
    TracedWord,
    Usage,
    Variant,
    Word,
)

FORMAT = 1


class Result(Record):
    format: int = FORMAT
    kind: str
    model: ModelInfo
    settings: dict[str, Any]
    prefix: str
    prompt: str
    answer: str
    slots: tuple[SlotValues, ...]
    variants: tuple[Variant, ...]
    words: tuple[Word, ...]
    usage: Usage
    notes: tuple[str, ...] = ()


class AnswerResult(Result):
    words: tuple[ClassifiedWord, ...]
    answer_by: Literal["user", "model"]
    # The model was still writing at `max_new_tokens`.
    cut_off: bool = False
    # What `max_words` left out: the text that follows `answer`.
    unanalysed: str = ""


class Classification(AnswerResult):
    kind: Literal["classification"] = "classification"


class Trace(AnswerResult):
    kind: Literal["trace"] = "trace"
    words: tuple[TracedWord, ...]
    levels: tuple[Level, ...]
    matrix: Matrix
    # The indices of the words that end an equation that is false.
    false_arithmetic: tuple[int, ...]
    unused_slots: tuple[str, ...]
