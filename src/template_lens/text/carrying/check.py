"""Checking the finished variants, and so which words' fills can be vouched for."""

from collections.abc import Sequence

from template_lens.text.arithmetic.formula import names
from template_lens.text.arithmetic.passage import word_index
from template_lens.text.carrying import reasons
from template_lens.text.carrying.decision import Decision


def pass_on(decisions: Sequence[Decision]) -> list[Decision]:
    """Put the words that a model wrote in doubt, and with them all that follows from those."""
    passed: list[Decision] = []
    for decision in decisions:
        used = (word_index(name) for name in names(decision.tree or "") if name[:1] == "w")
        source = next((at for at in used if passed[at].doubt == reasons.BY_MODEL), None)
        if decision.origin is not None and decision.tree is None:
            decision = decision._replace(doubt=reasons.BY_MODEL, doubt_from=None)
        elif source is not None:
            start = passed[source].doubt_from
            start = source if start is None else start
            decision = decision._replace(doubt=reasons.BY_MODEL, doubt_from=start)
        passed.append(decision)
    return passed
