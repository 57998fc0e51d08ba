"""Readers for any causal network: one with no cache, and one that writes on the network's own."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import torch

from template_lens.models.backend import Node
from template_lens.models.devices import host_tensor, send
from template_lens.models.memory import Budget, fit_to_memory
from template_lens.models.network import Network, logits_of
from template_lens.models.reader import Chunk, LocalReader
from template_lens.models.schedule import Schedule, schedule_for

# What transformers has called the cache, in its releases and its architectures.
_CACHE_NAMES = ("cache", "past_key_values", "cache_params")


class _Row(NamedTuple):
    """The nodes that one sequence is read for, shallowest first. It ends at the last of them."""

    nodes: list[Node]

    @property
    def length(self) -> int:
        return self.nodes[-1].depth


class NetworkReader(LocalReader):
    """What every reader of a network shares: the root, and the two sides of LongRoPE's switch."""

    def __init__(self, network: Network, schedule: Schedule | None = None) -> None:
        schedule = fit_to_memory(schedule or schedule_for(network.device.type), network)
        super().__init__(network.vocabulary, network.context_length, schedule)
        self._network, self._rope_switch = network, network.rope_switch
        self._budget = Budget(schedule.pass_tokens, schedule.pass_values)

    def logits(self, nodes: list[Node]) -> Iterator[Chunk]:
        if roots := [node for node in nodes if not node.depth]:
            yield roots, torch.zeros(len(roots), self.vocabulary, device=self._network.device)
        # Under LongRoPE, the highest position of a pass decides how all of them are encoded.
        for reach in set(map(self._reach, nodes)):
            yield from self._logits(
                [n for n in nodes if n.depth and self._reach(n) == reach], reach
            )

    def _reach(self, node: Node) -> int:
        switch = self._rope_switch
        return switch + 1 if switch and max(node.depth, self.finished_length) > switch else 0

    @abstractmethod
    def _logits(self, nodes: list[Node], reach: int) -> Iterator[Chunk]:
        """Read distinct nodes, in passes that the network takes to be at least `reach` long."""

    def _count_pass(self, tokens: int) -> None:
        self.forward_passes += 1
        self.tokens += tokens
        self._budget.note_success()


class PlainReader(NetworkReader):
    """Feeds a whole right-padded row for each leaf among the nodes, and remembers nothing."""

    def _logits(self, nodes: list[Node], reach: int) -> Iterator[Chunk]:
        waiting = _rows(nodes)
        while waiting:
            batch = self._take_batch(waiting, reach)
            read = [node for row in batch for node in row.nodes]
            try:
                logits = self._forward(batch, reach)
            except (RuntimeError, MemoryError) as error:
                self._budget.halve(
                    error,
                    tokens=len(batch) * max(reach, batch[0].length),
                    logits=len(read) * self.vocabulary,
                    divisible=len(batch) > 1 or (len(read) > 1 and self._network.selects_logits),
                )
                waiting = sorted(waiting + batch, key=lambda row: row.length)
                continue
            yield read, logits
            del logits

    def _take_batch(self, waiting: list[_Row], reach: int) -> list[_Row]:
        """Remove the longest rows that fit in one pass."""
        room = self._budget.positions(self.vocabulary)
        selects = self._network.selects_logits
        first = waiting.pop()
        if selects and len(first.nodes) > room:
            waiting.append(_Row(first.nodes[:-room]))
            waiting.sort(key=lambda row: row.length)
            return [_Row(first.nodes[-room:])]
        width = max(reach, first.length)
        batch, used = [first], len(first.nodes) if selects else width
        while waiting and (len(batch) + 1) * width <= self._budget.tokens:
            used += len(waiting[-1].nodes) if selects else width
            if used > room:
                break
            batch.append(waiting.pop())
        return batch

    def _forward(self, batch: list[_Row], reach: int) -> torch.Tensor:
        width = max(reach, *(row.length for row in batch))
        ids = [row.nodes[-1].tokens() + [0] * (width - row.length) for row in batch]
        mask = host_tensor([[1] * row.length + [0] * (width - row.length) for row in batch])
        wanted = [n * width + node.depth - 1 for n, row in enumerate(batch) for node in row.nodes]
        logits = self._network.logits(ids, wanted, attention_mask=mask)
        self._count_pass(len(batch) * width)
        return logits


def _rows(nodes: list[Node]) -> list[_Row]:
    """Share the nodes among as few rows as hold them all, shortest row first."""
    wanted, seen, rows = set(nodes), set[Node](), []
    for leaf in sorted(nodes, key=lambda node: -node.depth):
        row, node = [], leaf
        while node.parent is not None and node not in seen:
            seen.add(node)
            if node in wanted:
                row.append(node)
            node = node.parent
        if row:
            rows.append(_Row(row[::-1]))
    return rows[::-1]


class StepReader(NetworkReader):
    """Extends left-padded texts a token at a time on the network's own cache.

    That cache never rolls back, so a read of any but the last read's children starts afresh.
    """

    starts_in_waves = True

    def __init__(self, network: Network, schedule: Schedule | None = None) -> None:
        super().__init__(network, schedule)
        if not network.steps_in_batches:
            self.schedule = replace(self.schedule, rows=1)
        self._name = next((name for name in _CACHE_NAMES if network.takes(name)), "")
        self._row_of: dict[Node | None, int] = {}
        self._cache: Any = None
        # The tokens of each row in the cache, padding included.
        self._width = 0

    def _logits(self, nodes: list[Node], reach: int) -> Iterator[Chunk]:
        for start in range(0, len(nodes), self.schedule.rows):
            yield self._step(nodes[start : start + self.schedule.rows])

    def _step(self, nodes: list[Node]) -> Chunk:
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
        self._count_pass(len(tokens) * len(tokens[0]))
        return nodes, logits_of(output)[:, -1]
