"""What `run --analysis answers` saves for each problem."""

from typing import Any, Literal

from template_lens.results.records import ModelInfo, Record


class Answers(Record):
    """An answer with no analysis. The run's summary grades it against the problem's solution."""

    format: int = 1
    kind: Literal["answers"] = "answers"
    model: ModelInfo
    settings: dict[str, Any]
    prefix: str
    prompt: str
    answer: str
    answer_by: Literal["user", "model"]
    # The model was still writing at `max_new_tokens`.
    cut_off: bool = False
