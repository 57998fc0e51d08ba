"""What the loop asks of a method."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from template_lens.analysis.reading.needs import Inquiry
from template_lens.analysis.reading.rows import VariantRow
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.proposals import Proposal


class WordChoice(NamedTuple):
    """One word, about to be decided."""

    # What the text proposes, likeliest first. Only drafting looks at these.
    proposals: Sequence[Proposal]
    decide: Inquiry[Decision]


class Decider(Protocol):
    @property
    def words(self) -> Sequence[str]: ...

    def choice(self, rows: Sequence[VariantRow], decisions: Sequence[Decision]) -> WordChoice:
        """The next word's choice, given the rows before it and the decisions that made them."""
