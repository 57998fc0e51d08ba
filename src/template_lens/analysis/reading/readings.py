"""The distribution at which a word is read, in each filler mode (D.3.3)."""

import math
from collections.abc import Iterable, Sequence

import torch

from template_lens.analysis.reading.rows import Place
from template_lens.analysis.reading.scores import score
from template_lens.models.model import Model
from template_lens.models.reader import Node, Reader
from template_lens.results.settings import Filler, Score

_SKIP_ABOVE = math.log(0.01)
# Bounds the distributions that are held at once: 256 MB of them.
_WINDOW_VALUES = 2**26


class Readings:
    """The distributions that were fetched from a reader and not yet cleared.

    Fetch what you will need in one call, which is one forward pass. Whatever is missing later is
    fetched then, so fetching ahead changes the speed and never the result. Scores and greedy
    tokens are small, and outlive `clear`.
    """

    def __init__(
        self,
        model: Model,
        reader: Reader,
        filler: Filler = "condition",
        fillers: Sequence[str] | None = None,
    ) -> None:
        self.model = model
        self.reader = reader
        self._filler = filler
        self._filler_ids = model.tokenizer.filler_ids(fillers) if filler in ("mask", "skip") else []
        self._log_probs: dict[Node, torch.Tensor] = {}
        self._greedy: dict[Node, int] = {}
        self._scores: dict[tuple[Score, tuple[Node, ...]], float] = {}

    def node(self, place: Place) -> Node:
        """Where the filler mode reads a word."""
        return place.visible if self._filler == "condition" else place.start

    def window(self, variants: int) -> int:
        """How many words' distributions may be held at once."""
        return max(_WINDOW_VALUES // (variants * self.model.tokenizer.size), 1)

    def fetch(self, places: Iterable[Place] = (), nodes: Iterable[Node] = ()) -> None:
        """Get ready to give `distribution` of these places and `log_probs` of these nodes."""
        read = [self.node(place) for place in places]
        self._fetch([*read, *nodes])
        if self._filler == "skip":
            self._fetch(node.child(token) for node in read for token in self._likely_fillers(node))

    def _fetch(self, nodes: Iterable[Node]) -> None:
        missing = [node for node in dict.fromkeys(nodes) if node not in self._log_probs]
        if not missing:
            return
        self.model.check_length(max(node.depth for node in missing))
        for chunk, log_probs in self.reader.read(missing):
            self._log_probs.update(zip(chunk, log_probs, strict=True))

    def clear(self, but: Iterable[Node] = ()) -> None:
        # A copy, since a view would keep its whole chunk alive.
        held = self._log_probs
        self._log_probs = {node: held[node].clone() for node in set(but) if node in held}

    def log_probs(self, node: Node) -> torch.Tensor:
        """The model's own distribution of the next token."""
        if node not in self._log_probs:
            self._fetch([node])
        return self._log_probs[node]

    def distribution(self, place: Place) -> torch.Tensor:
        """The log-probabilities from which a word is scored."""
        node = self.node(place)
        log_probs = self.log_probs(node)
        if self._filler == "mask":
            masked = log_probs.clone()
            masked[self._filler_ids] = -math.inf
            return masked.log_softmax(-1) if masked.max() > -math.inf else log_probs
        if self._filler == "skip" and (likely := self._likely_fillers(node)):
            rest = log_probs.clone()
            rest[likely] = -math.inf
            after = [log_probs[token] + self.log_probs(node.child(token)) for token in likely]
            return torch.stack([rest, *after]).logsumexp(0)
        return log_probs

    def _likely_fillers(self, node: Node) -> list[int]:
        limit = self.model.context_length
        if limit is not None and node.depth >= limit:
            return []
        likely = (self.log_probs(node)[self._filler_ids] > _SKIP_ABOVE).tolist()
        return [token for token, keep in zip(self._filler_ids, likely, strict=True) if keep]

    def is_scored(self, places: Sequence[Place], name: Score) -> bool:
        nodes = tuple(map(self.node, places))
        return (name, nodes) in self._scores or len(set(nodes)) == 1

    def score(self, places: Sequence[Place], name: Score) -> float:
        """The score of one word, given its place in each variant."""
        nodes = tuple(map(self.node, places))
        if (name, nodes) not in self._scores:
            if len(set(nodes)) == 1:
                return 0.0
            self.fetch(places)
            stack = torch.stack([self.distribution(place) for place in places])
            self._scores[name, nodes] = score(stack, name).item()
        return self._scores[name, nodes]

    def greedy(self, nodes: Sequence[Node]) -> list[int]:
        """The likeliest next token after each node."""
        missing = self.not_greedy_yet(nodes)
        self._fetch(missing)
        self.note_greedy(missing)
        return [self._greedy[node] for node in nodes]

    def not_greedy_yet(self, nodes: Iterable[Node]) -> list[Node]:
        return [node for node in nodes if node not in self._greedy]

    def note_greedy(self, nodes: Iterable[Node]) -> None:
        """Remember the greedy token of those nodes that are at hand."""
        for node in nodes:
            if node not in self._greedy and node in self._log_probs:
                self._greedy[node] = int(self._log_probs[node].argmax())
