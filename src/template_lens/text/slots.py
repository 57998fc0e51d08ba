"""The particulars of a question that the variants change."""

from dataclasses import dataclass
from typing import Literal

Span = tuple[int, int]


@dataclass(frozen=True)
class Slot:
    """One text of the prompt, at every place where it varies."""

    id: str
    text: str
    kind: Literal["number", "name", "noun", "word"]
    spans: tuple[Span, ...]
    # Where a slot that was found automatically stands in another form: "Apple" for "apples".
    respelled: tuple[Span, ...] = ()
    # The user's replacements. None means that they are drawn.
    choices: tuple[str, ...] | None = None
