"""The plain reader: right padding and no cache, which is exact on every causal architecture."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from template_lens.models.devices import host_tensor
from template_lens.models.memory import Budget, fit_to_memory, log_probabilities
from template_lens.models.network import Network
from template_lens.models.reader import Chunk, Node, Reader
from template_lens.models.schedule import Schedule, schedule_for


class _Row(NamedTuple):
    """The nodes that one sequence is read for, shallowest first. It ends at the last of them."""

    nodes: list[Node]

    @property
    def length(self) -> int:
        return self.nodes[-1].depth


class NetworkReader(Reader):
    """What every reader of a network shares: the root, and the two sides of LongRoPE's switch."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self._network = network
        self.rope_switch = network.rope_switch
        self.follow(schedule_for(network.device.type))

    def follow(self, schedule: Schedule) -> None:
        self.schedule = fit_to_memory(schedule, self._network)
        self._budget = Budget(self.schedule.pass_tokens, self.schedule.pass_values)

    def read(self, nodes: Sequence[Node]) -> Iterator[Chunk]:
        distinct = dict.fromkeys(nodes)
        if roots := [node for node in distinct if not node.depth]:
            level = torch.zeros(len(roots), self._network.vocabulary, device=self._network.device)
            yield from log_probabilities(roots, level)
        # Under LongRoPE, the highest position of a pass decides how all of them are encoded.
        for reach in {0, *map(self._reach, distinct)}:
            yield from self._read(
                [n for n in distinct if n.depth and self._reach(n) == reach], reach
            )

    def _reach(self, node: Node) -> int:
        switch = self.rope_switch
        return switch + 1 if switch and max(node.depth, self.finished_length) > switch else 0

    @abstractmethod
    def _read(self, nodes: list[Node], reach: int) -> Iterator[Chunk]:
        """Read distinct nodes, in passes that the network takes to be at least `reach` long."""


class PlainReader(NetworkReader):
    """Feeds a whole row for each leaf among the nodes, and remembers nothing."""

    def _read(self, nodes: list[Node], reach: int) -> Iterator[Chunk]:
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
                    logits=len(read) * self._network.vocabulary,
                    divisible=len(batch) > 1 or (len(read) > 1 and self._network.selects_logits),
                )
                waiting = sorted(waiting + batch, key=lambda row: row.length)
                continue
            yield from log_probabilities(read, logits, self.schedule.chunk_values)
            del logits

    def _take_batch(self, waiting: list[_Row], reach: int) -> list[_Row]:
        """Remove the longest rows that fit in one pass."""
        room = self._budget.positions(self._network.vocabulary)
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
        self.forward_passes += 1
        self.tokens += len(batch) * width
        self._budget.note_success()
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
