"""Which words' fills may not be what a right answer would say.

1. Find each word's own cause for doubt: in the task, in its origin, or in its equation.
2. Pass each doubt on to the words that are computed or copied from it.
3. Lift a doubt where another derivation, itself free of doubt, gives the same fills.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from template_lens.text.arithmetic.formula import is_part, names
from template_lens.text.arithmetic.passage import word_index
from template_lens.text.carrying import reasons
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.number_doubts import is_overruled, number_doubts
from template_lens.text.carrying.outline import Outline
from template_lens.text.carrying.task_doubts import task_doubts, varied_slots
from template_lens.text.carrying.variant_values import Column, VariantValues

if TYPE_CHECKING:
    from template_lens.text.carrying.setup import Setup

# These say only that a value was not understood, which another derivation of it makes good.
_CURABLE = (None, reasons.GUESSED, reasons.UNKNOWN, reasons.UNREAD)
_MOST_ROUNDS = 8


def with_doubts(setup: "Setup", decisions: Sequence[Decision]) -> list[Decision]:
    """The decisions for the outline's words, each with its doubt. The fills stay as they are."""
    outline = setup.outline
    values = VariantValues(outline, setup.values, decisions)
    causes = _own_causes(setup, decisions, values)
    links = _Links(outline, decisions, values)
    doubts = links.pass_on(causes, set())
    for _ in range(_MOST_ROUNDS if causes else 0):
        vouched = {values.words[at] for at in links.derivations if not doubts[at]}
        before, doubts = doubts, links.pass_on(causes, vouched)
        if doubts == before:
            break
    return [
        own._replace(doubt=doubt) if doubt != own.doubt else own
        for own, doubt in zip(decisions, doubts, strict=True)
    ]


def _own_causes(
    setup: "Setup", decisions: Sequence[Decision], values: VariantValues
) -> dict[int, str]:
    outline = setup.outline
    # No arithmetic can go wrong while only names and nouns change.
    has_arithmetic = any(slot.kind in ("number", "word") for slot in varied_slots(setup))
    causes = number_doubts(outline, decisions, values) if has_arithmetic else {}
    for index, decision in enumerate(decisions):
        is_spelled = (
            decision.tree is not None
            and decision.origin != "arithmetic"
            and decision.role == "computed"
        )
        if is_spelled:  # a count of letters is no number of unknown origin
            causes.pop(index, None)
        if decision.origin is not None and decision.tree is None:
            causes[index] = reasons.BY_MODEL
        elif decision.ambiguous and (is_spelled or index not in outline.readings):
            causes[index] = reasons.TWO_ORIGINS
    return causes | task_doubts(setup, decisions)


class _Links:
    """What each word is computed or copied from."""

    def __init__(
        self, outline: Outline, decisions: Sequence[Decision], values: VariantValues
    ) -> None:
        self._values = values
        self._sources: list[list[int]] = []
        for index, decision in enumerate(decisions):
            # A result that happens not to change still rests on its operands.
            tree = decision.tree or outline.candidates[index][0].tree
            used = [] if tree is None else names(tree)
            self._sources.append([word_index(name) for name in used if name[0] == "w"])
        readings = outline.readings
        self.derivations = [
            index
            for index, reading in readings.items()
            if reading.basis == "written"
            and decisions[index].origin
            and not is_part(decisions[index].tree)
        ]
        # The rivals of these words were read to the end, so each later word knows its own rivals.
        self._followed = {
            index
            for index, reading in readings.items()
            if reading.rivals and all(rival.is_followed for rival in reading.rivals)
        }
        if any(is_overruled(index, outline, decisions, values) for index in readings):
            self._followed = set()

    def pass_on(self, causes: dict[int, str], vouched: set[Column]) -> list[str | None]:
        doubts: list[str | None] = []
        passed: list[str | None] = []  # the doubt that each word hands to later ones
        for index, sources in enumerate(self._sources):
            own = causes.get(index)
            inherited = next((passed[at] for at in sources if passed[at]), None)
            if own in _CURABLE and (own or inherited) and self._values.words.get(index) in vouched:
                own = inherited = None
            is_rivalry = own == reasons.TWO_ORIGINS
            doubts.append(inherited or own if is_rivalry else own or inherited)
            passed.append(inherited if is_rivalry and index in self._followed else doubts[-1])
        return doubts
