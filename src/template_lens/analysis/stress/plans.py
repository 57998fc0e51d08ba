"""Trials before the model has written them."""

from collections.abc import Sequence
from typing import NamedTuple

from template_lens.results.stress import Test


class Plan(NamedTuple):
    test: Test
    prompt: str
    opening: str = ""
    expected: str | None = None
    variant: int = 0
    word: int | None = None
    # What each of the answer's words should be in this trial.
    working: Sequence[str] = ()


class Plans(NamedTuple):
    """One test's trials, its controls, and what the user should know about their choice."""

    trials: Sequence[Plan] = ()
    controls: Sequence[Plan] = ()
    notes: Sequence[str] = ()
