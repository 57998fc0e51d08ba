"""Carrying one planted value through the rest of an answer."""

from collections.abc import Sequence

from template_lens.text.carrying.candidates import Candidate
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.proposals import Proposals
from template_lens.text.carrying.setup import Setup
from template_lens.text.words import leading_space


def replant(setup: Setup, decisions: Sequence[Decision], index: int, text: str) -> list[str]:
    """The original's words with `text` at `index`, and all that follows from it filled again."""
    proposals = Proposals(setup.outline, [setup.values[0]] * 2)
    planted: list[Decision] = []
    for at, decision in enumerate(decisions):
        word = decision.fills[0]
        if at == index:
            planted.append(Decision((word, leading_space(word) + text.strip()), "arithmetic"))
        else:
            planted.append(proposals.follow(Candidate(decision.tree, 0.0, decision.role), planted))
    return [decision.fills[1] for decision in planted]
