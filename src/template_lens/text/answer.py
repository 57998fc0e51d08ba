"""An answer, and who wrote it."""

from typing import Literal, NamedTuple


class Answer(NamedTuple):
    text: str
    by: Literal["user", "model"]
    cut_off: bool = False
    # For an answer taken from a result: the context that it followed there.
    context: str | None = None
