"""The guided method: candidates propose a word's fills, and the model's probabilities decide.

1. List what the word might be in each variant, each reading with a prior from the text alone.
2. Add the model's evidence to each prior. A reading to which the model does not respond is out.
3. The best reading fills the word. If that is the template, the word may still be recalled.
"""

import math
from collections.abc import Sequence

from template_lens.analysis.classify.evidence import find_forks, weigh
from template_lens.analysis.classify.loop import Draft
from template_lens.analysis.classify.recall import recall
from template_lens.analysis.reading.readings import Readings
from template_lens.analysis.reading.rows import Place, Row
from template_lens.results.settings import Settings
from template_lens.text.carrying.candidates import CERTAIN
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.proposals import Proposal, Proposals

# The model responds to a reading if either of these is passed.
_LEAST_SUPPORT = 0.1
_LEAST_DIVERGENCE = 1e-4
# Any number in a question is somewhat likelier everywhere after it, so support counts for less
# than preference, and only up to a point.
_SUPPORT_WEIGHT, _MOST_SUPPORT = 0.3, 4.0
# Models copy well and compute badly, so more is asked of a copy.
_COPY_HANDICAP = 0.7


class Guided:
    def __init__(self, proposals: Proposals, readings: Readings, settings: Settings) -> None:
        self._proposals, self._readings, self._settings = proposals, readings, settings

    def draft(self, rows: Sequence[Row], decisions: Sequence[Decision]) -> Draft:
        index = len(decisions)
        likeliest, *others = proposals = self._proposals.of(decisions)
        if likeliest.prior >= CERTAIN and not others:
            return Draft(likeliest.decision)
        following = self._proposals.following(index)
        nodes = [
            fork.node
            for proposal in proposals
            for pair in find_forks(rows, proposal.decision.fills, following)
            for fork in pair
        ]
        margin = likeliest.prior - others[0].prior if others else math.inf
        risk = 1 / (1 + math.exp(min(margin + 1.0, 50)))
        return Draft(likeliest.decision, self._places(rows, index), nodes, risk)

    def decide(self, rows: Sequence[Row], decisions: Sequence[Decision]) -> Decision:
        index = len(decisions)
        proposals = self._proposals.of(decisions)
        best = max(proposals, key=lambda proposal: self._standing(proposal, rows, index))
        if best.decision.origin is not None or best.prior >= CERTAIN:
            return best.decision
        word, following = self._proposals.words[index], self._proposals.following(index)
        unexplained = best.prior == 0
        recalled = recall(
            self._readings, rows, word, following, self._settings, unexplained=unexplained
        )
        return recalled or best.decision

    def _standing(self, proposal: Proposal, rows: Sequence[Row], index: int) -> float:
        if proposal.decision.origin is None:
            return proposal.prior
        forks = find_forks(rows, proposal.decision.fills, self._proposals.following(index))
        preference, support = weigh(self._readings, forks)
        divergence = self._readings.score(self._places(rows, index), "jsd")
        if support < _LEAST_SUPPORT and divergence < _LEAST_DIVERGENCE:
            return -math.inf
        evidence = preference + _SUPPORT_WEIGHT * (min(support, _MOST_SUPPORT) - preference)
        return proposal.prior + evidence - _COPY_HANDICAP * (proposal.decision.role == "copied")

    def _places(self, rows: Sequence[Row], index: int) -> list[Place]:
        return [row.then(self._proposals.words[index]).place for row in rows]
