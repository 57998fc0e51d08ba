"""Whole distributions, for analyses that need more of them than `Measurements` keeps."""

from collections.abc import Iterable, Sequence

import torch

from template_lens.analysis.reading.fillers import FillerMode
from template_lens.analysis.reading.rows import Place
from template_lens.models.memory import no_logits
from template_lens.models.model import Model
from template_lens.models.reader import Node, Reader
from template_lens.results.settings import Filler


class Readings:
    """Holds every distribution that it has fetched, so use one for a few hundred at a time."""

    def __init__(
        self,
        model: Model,
        reader: Reader,
        filler: Filler = "condition",
        fillers: Sequence[str] | None = None,
    ) -> None:
        self._model, self._reader = model, reader
        self._filler = FillerMode(model, filler, fillers)
        self._log_probs: dict[Node, torch.Tensor] = {}
        self._scored: dict[Node, torch.Tensor] = {}

    def fetch(self, places: Iterable[Place] = (), nodes: Iterable[Node] = ()) -> None:
        """Get ready to give `distribution` of these places and `log_probs` of these nodes."""
        scored = dict.fromkeys(map(self._filler.node, places))
        wanted = [*scored, *nodes]
        self._model.check_length(max((node.depth for node in wanted), default=0))
        for chunk, log_probs in self._reader.read(wanted):
            if log_probs[:, 0].isnan().any():
                raise no_logits()
            self._log_probs.update(zip(chunk, log_probs, strict=True))
        own = (([node], self._log_probs[node][None]) for node in scored)
        for chunk, log_probs in self._filler.apply(self._reader, own):
            self._scored.update(zip(chunk, log_probs, strict=True))

    def log_probs(self, node: Node) -> torch.Tensor:
        """The model's own distribution of the next token."""
        return self._log_probs[node]

    def distribution(self, place: Place) -> torch.Tensor:
        """The log-probabilities from which a word is scored."""
        return self._scored[self._filler.node(place)]
