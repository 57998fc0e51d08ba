"""Reading a model that is loaded here: whole distributions, reduced on its device to numbers."""

import math
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence

import torch

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.models.backend import TOP_TOKENS, Column, Needs, Node, Numbers, Reader, Scoring
from template_lens.models.devices import argmax
from template_lens.models.schedule import CPU, Schedule
from template_lens.models.scores import Spread

# Some nodes, and a row over the vocabulary for each.
Chunk = tuple[list[Node], torch.Tensor]

# D.3.3: a filler that is likelier than this is skipped.
_SKIP_ABOVE = math.log(0.01)
# A read of this many nodes shows its progress.
_LONG_READ = 256


class LocalReader(Reader):
    """A reader that sees the logits. No distribution outlives its chunk."""

    # Whether rows that are written together must also start together.
    starts_in_waves = False

    def __init__(
        self, vocabulary: int, context_length: int | None = None, schedule: Schedule = CPU
    ) -> None:
        super().__init__()
        self.vocabulary, self.context_length, self.schedule = vocabulary, context_length, schedule

    @abstractmethod
    def logits(self, nodes: list[Node]) -> Iterator[Chunk]:
        """The logits after each of these distinct nodes, a pass at a time and in any order."""

    def distributions(self, nodes: Sequence[Node], values: int = 0) -> Iterator[Chunk]:
        """The same as float32 log-probabilities, in chunks of at most so many values."""
        size = max(1, (values or self.schedule.chunk_values) // self.vocabulary)
        for read, logits in self.logits(list(dict.fromkeys(nodes))):
            for start in range(0, len(read), size):
                log_probs = logits[start : start + size].log_softmax(-1, dtype=torch.float32)
                # One logit that is not a number makes all its row's log-probabilities so.
                if any(map(math.isnan, log_probs[:, 0].tolist())):
                    raise TemplateLensError(
                        "The model's logits are not numbers. If it is in float16, use float32 or "
                        "bfloat16.",
                        reason="no logits",
                    )
                yield read[start : start + size], log_probs
            del logits

    def read(self, needs: Needs, scoring: Scoring) -> Numbers:
        picks = _Picks(needs)
        total = len(set(picks.unread).union(*needs.scores))
        with progress.quiet(total < _LONG_READ), progress.bar("Reading", total) as advance:
            for columns, nodes in self._parts(needs.scores, picks.unread, scoring):
                # Skipping takes another pass for each chunk, so its chunks are larger.
                values = self.schedule.pass_values // 4 if scoring.filler == "skip" else 0
                for chunk in self.distributions(nodes, values):
                    picks.take(*chunk)
                    scored, log_probs = _among(*chunk, columns.at)
                    columns.take(scored, self.without_fillers(scored, log_probs, scoring))
                    advance(len(chunk[0]))
                picks.found.scores.update(columns.scores())
        return picks.found

    def _parts(
        self, scores: Sequence[Column], unread: Iterable[Node], scoring: Scoring
    ) -> Iterator[tuple["_Columns", list[Node]]]:
        """Some columns at a time, since each holds a running sum, with the nodes to read."""
        most = max(1, self.schedule.held_values // self.vocabulary)
        passed: set[Node] = set()
        for start in range(0, len(scores) or 1, most):
            columns = _Columns(scores[start : start + most], scoring)
            # Whatever lies on the way to these columns is read with them, so none is fed twice.
            for node in columns.at:
                while node not in passed:
                    passed.add(node)
                    node = node.parent or node
            is_last = start + most >= len(scores)
            yield columns, [*columns.at, *(node for node in unread if is_last or node in passed)]

    def without_fillers(
        self, nodes: list[Node], log_probs: torch.Tensor, scoring: Scoring
    ) -> torch.Tensor:
        """The distributions that are scored at these nodes, given the model's own (D.3.3)."""
        fillers = list(scoring.filler_ids)
        if not fillers or not nodes:
            return log_probs
        scored = log_probs.clone()
        if scoring.filler == "mask":
            scored[:, fillers] = -math.inf
            only_fillers = scored.amax(-1, keepdim=True) == -math.inf
            return torch.where(only_fillers, log_probs, scored.log_softmax(-1))
        # Each likely filler gives way to the distribution after it.
        skipped: defaultdict[Node, dict[int, float]] = defaultdict(dict)
        for row, (node, own) in enumerate(zip(nodes, log_probs[:, fillers].tolist(), strict=True)):
            for token, log_prob in zip(fillers, own, strict=True):
                if log_prob > _SKIP_ABOVE and node.depth != self.context_length:
                    scored[row, token] = -math.inf
                    skipped[node.child(token)][row] = log_prob
        for children, following in self.distributions(list(skipped)):
            for child, after in zip(children, following, strict=True):
                for row, log_prob in skipped[child].items():
                    scored[row] = scored[row].logaddexp(after + log_prob)
        return scored


def _among(nodes: list[Node], log_probs: torch.Tensor, wanted: Container[Node]) -> Chunk:
    """The part of a chunk that is wanted."""
    rows = [row for row, node in enumerate(nodes) if node in wanted]
    return [nodes[row] for row in rows], log_probs if len(rows) == len(nodes) else log_probs[rows]


class _Picks:
    """Takes single log-probabilities and likeliest tokens from chunks."""

    def __init__(self, needs: Needs) -> None:
        self._tokens: defaultdict[Node, list[int]] = defaultdict(list)
        for node, token in needs.steps:
            self._tokens[node].append(token)
        self._greedy, self._tops = {*needs.greedy, *needs.finishing}, set(needs.tops)
        self.unread = dict.fromkeys([*self._tokens, *needs.greedy, *needs.finishing, *needs.tops])
        self.found = Numbers()

    def take(self, nodes: list[Node], log_probs: torch.Tensor) -> None:
        cells = [(row, t) for row, node in enumerate(nodes) for t in self._tokens.get(node, ())]
        values = log_probs[[row for row, _ in cells], [token for _, token in cells]].tolist()
        for (row, token), value in zip(cells, values, strict=True):
            self.found.steps[nodes[row], token] = value

        wanted, rows = _among(nodes, log_probs, self._greedy)
        self.found.greedy.update(zip(wanted, argmax(rows).tolist(), strict=True))

        wanted, rows = _among(nodes, log_probs, self._tops)
        top = rows.topk(min(TOP_TOKENS, rows.shape[-1]))
        for node, tokens, own in zip(
            wanted, top.indices.tolist(), top.values.tolist(), strict=True
        ):
            self.found.tops[node] = dict(zip(tokens, own, strict=True))

        for node in nodes:
            self.unread.pop(node, None)


class _Columns:
    """Adds each row of a chunk to the columns that are read there."""

    def __init__(self, columns: Sequence[Column], scoring: Scoring) -> None:
        self._columns, self._score = columns, scoring.score
        self._spread = Spread(len(columns), [scoring.score])
        self.at: dict[Node, list[int]] = {}
        for index, column in enumerate(columns):
            for node in column:
                self.at.setdefault(node, []).append(index)

    def take(self, nodes: list[Node], log_probs: torch.Tensor) -> None:
        # A column takes one row in each turn.
        turns: defaultdict[int, dict[int, int]] = defaultdict(dict)
        taken = Counter[int]()
        for row, node in enumerate(nodes):
            for column in self.at[node]:
                turns[taken[column]][column] = row
                taken[column] += 1
        for row_of in turns.values():
            rows, columns = list(row_of.values()), torch.tensor(list(row_of))
            is_whole = rows == list(range(len(nodes)))
            self._spread.add(
                log_probs if is_whole else log_probs[rows], columns.to(log_probs.device)
            )

    def scores(self) -> dict[Column, float]:
        scores = self._spread.score(self._score).tolist() if self._columns else []
        return dict(zip(self._columns, scores, strict=True))
