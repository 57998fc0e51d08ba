"""Carrying one planted value through the rest of an answer."""

from collections.abc import Sequence

from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.filling import refill
from template_lens.text.carrying.setup import Setup
from template_lens.text.words import leading_space


def replant(setup: Setup, decisions: Sequence[Decision], index: int, text: str) -> list[str]:
    """The original's words with `text` at `index`, and all that follows from it filled again."""
    word = decisions[index].fills[0]
    planted = {index: Decision((word, leading_space(word) + text.strip()), "arithmetic")}
    refilled = refill(setup.outline, decisions, [setup.values[0]] * 2, planted)
    return [decision.fills[1] for decision in refilled]
