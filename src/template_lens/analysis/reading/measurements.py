"""What has been measured of one model in one analysis: scores, and a few numbers at each node."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from template_lens.analysis.reading.fillers import FillerMode
from template_lens.analysis.reading.needs import Column, Inquiry, Needs, joined
from template_lens.analysis.reading.reducing import Numbers, Tops, read_numbers
from template_lens.analysis.reading.rows import Place
from template_lens.models.model import Model
from template_lens.models.reader import Node, Reader
from template_lens.results.settings import Filler, Score

_T = TypeVar("_T")


class Measurements:
    """Each number is read once and never changes. No distribution outlives its read.

    `fetch` meets many needs in one read. A number that was not fetched is read when it is asked
    for, so fetching ahead changes the speed and never the result.
    """

    def __init__(
        self,
        model: Model,
        reader: Reader,
        score: Score = "jsd",
        filler: Filler = "condition",
        fillers: Sequence[str] | None = None,
    ) -> None:
        self.model, self.reader, self._score = model, reader, score
        self._filler = FillerMode(model, filler, fillers)
        self._known = Numbers({}, {}, {}, {})

    def column(self, places: Iterable[Place]) -> Column:
        """Where the filler mode reads a word, given its place in each variant."""
        return tuple(map(self._filler.node, places))

    def most_columns(self, variants: int) -> int:
        """How many words may be scored in one read, within the reader's bound on memory."""
        held = variants if self._filler.name == "skip" else 1
        return max(self.reader.schedule.held_values // (held * self.model.tokenizer.size), 1)

    def score(self, column: Column) -> float:
        if column not in self._known.scores:
            self.fetch(Needs(scores=[column]))
        return self._known.scores.get(column, 0.0)

    def log_prob(self, node: Node, token: int) -> float:
        if (node, token) not in self._known.steps:
            self.fetch(Needs(steps=[(node, token)]))
        return self._known.steps[node, token]

    def greedy(self, node: Node) -> int:
        if node not in self._known.greedy:
            self.fetch(Needs(greedy=[node]))
        return self._known.greedy[node]

    def tops(self, node: Node) -> Tops:
        if node not in self._known.tops:
            self.fetch(Needs(tops=[node]))
        return self._known.tops[node]

    def fetch(self, needs: Needs) -> None:
        needs = Needs._make(list(dict.fromkeys(own)) for own in self.unmet(needs))
        if needs.is_empty:
            return
        scored = (node for column in needs.scores for node in column)
        nodes = (*scored, *(node for node, _ in needs.steps), *needs.greedy, *needs.tops)
        self.model.check_length(max(node.depth for node in nodes))
        found = read_numbers(self.reader, needs, self._filler, self._score)
        self._known.scores.update(found.scores)
        self._known.steps.update(found.steps)
        self._known.greedy.update(found.greedy)
        self._known.tops.update(found.tops)

    def fetch_each(self, many: Iterable[Needs]) -> None:
        """Meet any number of needs, in as few reads as the bound on memory allows."""
        batch: list[Needs] = []
        columns = 0
        for needs in map(self.unmet, many):
            columns += len(needs.scores)
            if needs.scores and columns > self.most_columns(len(needs.scores[0])):
                self.fetch(joined(batch))
                batch, columns = [], len(needs.scores)
            batch.append(needs)
        self.fetch(joined(batch))

    def unmet(self, needs: Needs) -> Needs:
        """Variants that are alike so far score zero, which needs no reading."""
        known = self._known
        return Needs(
            [own for own in needs.scores if own not in known.scores and len(set(own)) > 1],
            [step for step in needs.steps if step not in known.steps],
            [node for node in needs.greedy if node not in known.greedy],
            [node for node in needs.tops if node not in known.tops],
        )

    def run(self, inquiry: Inquiry[_T]) -> _T:
        """Meet an inquiry's needs, one read after another, until it has its result."""
        while True:
            try:
                self.fetch(next(inquiry))
            except StopIteration as stop:
                result: _T = stop.value
                return result

    def together(self, inquiries: Iterable[Inquiry[_T]]) -> Inquiry[list[_T]]:
        """All their results. Each goes as far as it can, and then they share one read."""
        waiting = dict(enumerate(inquiries))
        results: dict[int, _T] = {}
        while waiting:
            needs = []
            for index, inquiry in list(waiting.items()):
                try:
                    while (unmet := self.unmet(next(inquiry))).is_empty:
                        pass
                    needs.append(unmet)
                except StopIteration as stop:
                    results[index] = stop.value
                    del waiting[index]
            if needs:
                yield joined(needs)
        return [results[index] for index in range(len(results))]
