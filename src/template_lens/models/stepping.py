"""Writing with a network that the cached reader cannot serve."""

from collections.abc import Iterator
from typing import Any

import torch

from template_lens.models.memory import log_probabilities
from template_lens.models.network import Network, logits_of
from template_lens.models.plain import NetworkReader
from template_lens.models.reader import Chunk, Node

# What transformers has called the cache, in its releases and its architectures.
_CACHE_NAMES = ("cache", "past_key_values", "cache_params")


class StepReader(NetworkReader):
    """Extends one text a token at a time on the network's own cache, which never rolls back."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self._name = next((name for name in _CACHE_NAMES if network.takes(name)), "")
        self._last: Node | None = None
        self._cache: Any = None

    def _read(self, nodes: list[Node], reach: int) -> Iterator[Chunk]:
        for node in nodes:
            follows = self._cache is not None and node.parent is self._last
            tokens = [node.token] if follows else node.tokens()
            output = self._network.call(
                torch.tensor([tokens], device=self._network.device),
                use_cache=True,
                logits_to_keep=1,
                **{self._name: self._cache if follows else None},
            )
            self._last, self._cache = node, getattr(output, self._name, None)
            self.forward_passes += 1
            self.tokens += len(tokens)
            yield from log_probabilities([node], logits_of(output)[:, -1])
