"""The guided method: the text proposes a word's fills, and the model chooses among them.

1. List what the word might be in each variant, each candidate with a prior from the text alone.
2. Add the model's evidence to each prior. Evidence is never negative, so a model that does not
   respond to the slots leaves the text's choice standing.
3. The best candidate fills the word. A word that none explains may still be recalled.
"""

from collections.abc import Sequence
from statistics import median_low

from template_lens.analysis.classify.decider import WordChoice
from template_lens.analysis.classify.evidence import ForkPair, find_forks, needs_of, weigh
from template_lens.analysis.classify.recall import Recall
from template_lens.analysis.classify.weights import WEIGHTS
from template_lens.analysis.reading.measurements import Measurements
from template_lens.analysis.reading.needs import Inquiry, joined
from template_lens.analysis.reading.rows import VariantRow
from template_lens.text.arithmetic.notation import Notation
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.proposals import Proposal, Proposals


class Guided:
    def __init__(
        self, proposals: Proposals, measurements: Measurements, threshold: float, notation: Notation
    ) -> None:
        self.words = proposals.words
        self._proposals, self._measurements = proposals, measurements
        self._recall = Recall(measurements, proposals, threshold, notation)

    def choice(self, rows: Sequence[VariantRow], decisions: Sequence[Decision]) -> WordChoice:
        proposals = self._proposals.of(decisions)
        least = proposals[0].prior - WEIGHTS.most_evidence
        rivals = [proposal for proposal in proposals if proposal.prior > least]
        return WordChoice(rivals, self._decide(rows, len(decisions), rivals))

    def _decide(
        self, rows: Sequence[VariantRow], index: int, rivals: list[Proposal]
    ) -> Inquiry[Decision]:
        best = rivals[0]
        if len(rivals) > 1:
            following = self._proposals.following(index)
            forks = [find_forks(rows, rival.decision.fills, following) for rival in rivals]
            ahead = [self._recall.needs(rows, index)] * any(map(_may_be_recalled, rivals))
            yield joined([*map(needs_of, forks), *ahead])
            standings = [r.prior + self._evidence(f) for r, f in zip(rivals, forks, strict=True)]
            best = rivals[standings.index(max(standings))]
        if not _may_be_recalled(best):
            return best.decision
        recalled = yield from self._recall.decide(rows, index)
        return recalled or best.decision

    def _evidence(self, forks: Sequence[ForkPair]) -> float:
        """The support that most variants give, as far as they also prefer the fill to the word.

        Any number in a question is somewhat likelier everywhere after it, so support alone would
        turn constants into copies.
        """
        each = [min(evidence) for evidence in weigh(self._measurements, forks)]
        beyond_noise = median_low(each or [0.0]) - WEIGHTS.least_evidence
        return min(max(beyond_noise, 0.0), WEIGHTS.most_evidence)


def _may_be_recalled(proposal: Proposal) -> bool:
    """Whether the word is template only because the text gives no account of it."""
    return proposal.decision.origin is None and proposal.prior <= 0
