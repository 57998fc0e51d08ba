"""A question, and what to vary in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """A prompt, with an optional answer, slots and prefix. All text is plain."""

    prompt: str
    answer: str | None = None
    slots: Mapping[str, Sequence[str] | None] | None = None
    prefix: str = ""
