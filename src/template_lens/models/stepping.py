"""Writing with a network that the cached reader cannot serve."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import torch

from template_lens.models.devices import host_tensor, send
from template_lens.models.memory import log_probabilities
from template_lens.models.network import Network, logits_of
from template_lens.models.plain import NetworkReader
from template_lens.models.reader import Chunk, Node
from template_lens.models.schedule import Schedule

# What transformers has called the cache, in its releases and its architectures.
_CACHE_NAMES = ("cache", "past_key_values", "cache_params")


class StepReader(NetworkReader):
    """Extends left-padded texts a token at a time on the network's own cache.

    That cache never rolls back, so a read of any but the last read's children starts afresh.
    """

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self._name = next((name for name in _CACHE_NAMES if network.takes(name)), "")
        self._row_of: dict[Node | None, int] = {}
        self._cache: Any = None
        # The tokens of each row in the cache, padding included.
        self._width = 0

    def follow(self, schedule: Schedule) -> None:
        super().follow(schedule if self._network.steps_in_batches else replace(schedule, rows=1))

    def _read(self, nodes: list[Node], reach: int) -> Iterator[Chunk]:
        for start in range(0, len(nodes), self.schedule.rows):
            yield from self._step(nodes[start : start + self.schedule.rows])

    def _step(self, nodes: list[Node]) -> Iterator[Chunk]:
        device = self._network.device
        # A pass that fails leaves the cache half written.
        cache, self._cache = self._cache, None
        if cache is not None and all(node.parent in self._row_of for node in nodes):
            rows = [self._row_of[node.parent] for node in nodes]
            if rows != list(range(len(self._row_of))):
                cache.reorder_cache(send(host_tensor(rows), device))
            tokens = [[node.token] for node in nodes]
            self._width += 1
        else:
            cache, self._width = None, max(node.depth for node in nodes)
            tokens = [[0] * (self._width - node.depth) + node.tokens() for node in nodes]
        padding = {}
        if any(node.depth < self._width for node in nodes):
            pads = send(host_tensor([[self._width - node.depth] for node in nodes]), device)
            positions = torch.arange(self._width, device=device) - pads
            padding = {
                "attention_mask": (positions >= 0).long(),
                "position_ids": positions[:, -len(tokens[0]) :].clamp_min(0),
            }
        output = self._network.call(
            send(host_tensor(tokens), device),
            use_cache=True,
            logits_to_keep=1,
            **{self._name: cache, **padding},
        )
        self._row_of = {node: row for row, node in enumerate(nodes)}
        self._cache = getattr(output, self._name, None)
        self.forward_passes += 1
        self.tokens += len(tokens) * len(tokens[0])
        return log_probabilities(nodes, logits_of(output)[:, -1], self.schedule.chunk_values)
