"""The distribution at which a word is read, in each filler mode (D.3.3)."""

import math
from collections.abc import Iterable, Iterator, Sequence

import torch

from template_lens.analysis.reading.rows import Place
from template_lens.models.model import Model
from template_lens.models.reader import Chunk, Node, Reader
from template_lens.results.settings import Filler

_SKIP_ABOVE = math.log(0.01)


class FillerMode:
    def __init__(self, model: Model, filler: Filler, fillers: Sequence[str] | None) -> None:
        self.name = filler
        self._limit = model.context_length
        self._ids = model.tokenizer.filler_ids(fillers) if filler in ("mask", "skip") else []

    def node(self, place: Place) -> Node:
        """Where a word is read."""
        return place.visible if self.name == "condition" else place.start

    def apply(self, reader: Reader, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        """Turn the model's own distributions at such nodes into those that are scored."""
        if not self._ids:
            return iter(chunks)
        if self.name == "mask":
            return ((nodes, self._masked(log_probs)) for nodes, log_probs in chunks)
        return self._skipped(reader, chunks)

    def _masked(self, log_probs: torch.Tensor) -> torch.Tensor:
        masked = log_probs.clone()
        masked[:, self._ids] = -math.inf
        only_fillers = masked.amax(-1, keepdim=True) == -math.inf
        return torch.where(only_fillers, log_probs, masked.log_softmax(-1))

    def _skipped(self, reader: Reader, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        """Each likely filler gives way to the distribution after it, which takes a second read."""
        held: dict[Node, torch.Tensor] = {}
        weights: dict[Node, tuple[Node, float]] = {}
        for nodes, log_probs in chunks:
            fillers = log_probs[:, self._ids].tolist()
            for node, row, own in zip(nodes, log_probs, fillers, strict=True):
                held[node] = row.clone()
                for token, log_prob in zip(self._ids, own, strict=True):
                    if log_prob > _SKIP_ABOVE and node.depth != self._limit:
                        held[node][token] = -math.inf
                        weights[node.child(token)] = node, log_prob
        for nodes, log_probs in reader.read(list(weights)):
            for child, row in zip(nodes, log_probs, strict=True):
                node, log_prob = weights[child]
                held[node] = held[node].logaddexp(row + log_prob)
        for node, row in held.items():
            yield [node], row[None]
