"""What has been measured of one model in one analysis: scores, and a few numbers at each node."""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from itertools import chain
from typing import Self

from template_lens.analysis.reading.rows import Place
from template_lens.models.backend import Backend, Column, Needs, Node, Numbers, Scoring, Step
from template_lens.results.settings import Settings

# A token that the model rules out would make every sum infinite.
_LOWEST_LOG_PROB = -100.0


def scoring_of(model: Backend, settings: Settings) -> Scoring:
    removes_fillers = settings.filler in ("mask", "skip")
    fillers = model.tokenizer.filler_ids(settings.fillers) if removes_fillers else ()
    return Scoring(settings.score, settings.filler, fillers)


class Measurements:
    """Each number is read once and never changes.

    `fetch` meets many needs in one read. A number that was not fetched is read when it is asked
    for, so fetching ahead changes the speed and never the result.
    """

    def __init__(self, model: Backend, scoring: Scoring | None = None) -> None:
        self.model, self.reader = model, model.open_reader()
        self.has_scores = model.can("score")
        self._scoring = scoring or Scoring()
        self._known = Numbers()

    def scored_by(self, scoring: Scoring) -> Self:
        """Measurements that share all but their scores with these."""
        other = copy(self)
        other._scoring, other._known = scoring, replace(self._known, scores={})
        return other

    def column(self, places: Iterable[Place]) -> Column:
        """Where the filler mode reads a word, given its place in each variant."""
        return tuple(place.scored_at(self._scoring.filler) for place in places)

    def score(self, column: Column) -> float | None:
        """None where the model gives no scores."""
        self.fetch(Needs(scores=[column]))
        return self._known.scores.get(column, 0.0) if self.has_scores else None

    def log_prob(self, step: Step) -> float:
        if step not in self._known.steps:
            self.fetch(Needs(steps=[step]))
        return max(self._known.steps[step], _LOWEST_LOG_PROB)

    def knows_greedy(self, node: Node) -> bool:
        return node in self._known.greedy

    def greedy(self, node: Node) -> int:
        if not self.knows_greedy(node):
            self.fetch(Needs(greedy=[node]))
        return self._known.greedy[node]

    def tops(self, node: Node) -> dict[int, float]:
        self.fetch(Needs(tops=[node]))
        return self._known.tops[node]

    def fetch(self, *wanted: Needs) -> None:
        needs = self._unmet(wanted)
        if not any(needs):
            return
        stepped = (node for node, _ in needs.steps)
        nodes = chain(stepped, needs.greedy, needs.finishing, needs.tops, *needs.scores)
        self.model.require_room(max(node.depth for node in nodes))
        found = self.reader.read(needs, self._scoring)
        self._known.steps.update(found.steps)
        self._known.greedy.update(found.greedy)
        self._known.tops.update(found.tops)
        self._known.scores.update(found.scores)

    def _unmet(self, wanted: Iterable[Needs]) -> Needs:
        parts = zip(Needs(), *wanted, strict=True)
        steps, greedy, finishing, tops, scores = (dict.fromkeys(chain(*part)) for part in parts)
        known = self._known
        # Variants that are alike so far score zero, which needs no reading.
        differing = [column for column in scores if self.has_scores and len(set(column)) > 1]
        return Needs(
            [step for step in steps if step not in known.steps],
            [node for node in greedy if node not in known.greedy],
            [node for node in finishing if node not in known.greedy],
            [node for node in tops if node not in known.tops],
            [column for column in differing if column not in known.scores],
        )
