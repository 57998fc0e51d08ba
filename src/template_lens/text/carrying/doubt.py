"""Which words' fills may not be what a right answer would say."""

from collections.abc import Sequence

from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.setup import Setup

TWO_ORIGINS = "more than one origin fits"


def with_doubts(setup: Setup, decisions: Sequence[Decision]) -> list[Decision]:
    """The decisions for the outline's words, each with its doubt. The fills stay as they are."""
    return [own._replace(doubt=TWO_ORIGINS if own.ambiguous else None) for own in decisions]
