"""The plain reader: right padding and no cache, which is exact on every causal architecture."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from template_lens.models.memory import Budget, log_probabilities
from template_lens.models.network import Network
from template_lens.models.reader import Node, Reader


class _Row(NamedTuple):
    """The nodes that one sequence is read for, shallowest first. It ends at the last of them."""

    nodes: list[Node]

    @property
    def length(self) -> int:
        return self.nodes[-1].depth


class PlainReader(Reader):
    """Feeds a whole row for each leaf among the nodes, and remembers nothing."""

    def __init__(self, network: Network, budget: Budget | None = None) -> None:
        super().__init__()
        self._network = network
        self._budget = budget or Budget()
        self._rope_switch = network.rope_switch

    def read(self, nodes: Sequence[Node]) -> Iterator[tuple[list[Node], torch.Tensor]]:
        distinct = dict.fromkeys(nodes)
        if roots := [node for node in distinct if not node.depth]:
            level = torch.zeros(len(roots), self._network.vocabulary, device=self._network.device)
            yield from log_probabilities(roots, level)
        # Under LongRoPE, the longest row of a batch decides how all its positions are encoded.
        long = [node for node in distinct if node.depth and self._is_long(node)]
        yield from self._read_short([n for n in distinct if n.depth and not self._is_long(n)])
        yield from self._read_rows(long, width=(self._rope_switch or 0) + 1)

    def _is_long(self, node: Node) -> bool:
        switch = self._rope_switch
        return switch is not None and max(node.depth, self.finished_length) > switch

    def _read_short(self, nodes: list[Node]) -> Iterator[tuple[list[Node], torch.Tensor]]:
        return self._read_rows(nodes, width=0)

    def _read_rows(
        self, nodes: list[Node], width: int
    ) -> Iterator[tuple[list[Node], torch.Tensor]]:
        waiting = _rows(nodes)
        while waiting:
            batch = self._take_batch(waiting, width)
            read = [node for row in batch for node in row.nodes]
            try:
                logits = self._forward(batch, width)
            except (RuntimeError, MemoryError) as error:
                self._budget.halve(
                    error,
                    tokens=len(batch) * max(width, batch[0].length),
                    logits=len(read) * self._network.vocabulary,
                    divisible=len(batch) > 1 or (len(read) > 1 and self._network.selects_logits),
                )
                waiting = sorted(waiting + batch, key=lambda row: row.length)
                continue
            yield from log_probabilities(read, logits)
            del logits

    def _take_batch(self, waiting: list[_Row], width: int) -> list[_Row]:
        """Remove the longest rows that fit in one pass."""
        room = self._budget.positions(self._network.vocabulary)
        selects = self._network.selects_logits
        first = waiting.pop()
        if selects and len(first.nodes) > room:
            waiting.append(_Row(first.nodes[:-room]))
            waiting.sort(key=lambda row: row.length)
            return [_Row(first.nodes[-room:])]
        width = max(width, first.length)
        batch, used = [first], len(first.nodes) if selects else width
        while waiting and (len(batch) + 1) * width <= self._budget.tokens:
            used += len(waiting[-1].nodes) if selects else width
            if used > room:
                break
            batch.append(waiting.pop())
        return batch

    def _forward(self, batch: list[_Row], width: int) -> torch.Tensor:
        ids, mask = self._network.pad([row.nodes[-1].tokens() for row in batch], width)
        wanted = torch.zeros(ids.shape, dtype=torch.bool)
        for index, row in enumerate(batch):
            wanted[index, [node.depth - 1 for node in row.nodes]] = True
        logits = self._network.logits(ids, wanted.to(ids.device), attention_mask=mask)
        self.forward_passes += 1
        self.tokens += ids.numel()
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
