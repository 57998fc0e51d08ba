"""The key-value cache of a tree of token sequences."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch

from template_lens.models.reader import Node


class Store:
    """Every layer's keys and values, with one row for each node. Freed rows are used again."""

    def __init__(self) -> None:
        # A node is here only if all its ancestors are.
        self.rows: dict[Node, int] = {}
        # The sliding window that each layer asked for.
        self.windows: dict[int, int | None] = {}
        self._size = 0
        self._free: list[int] = []
        self._buffers: dict[tuple[int, str], torch.Tensor] = {}

    @property
    def bytes_used(self) -> int:
        return sum(buffer[: self._size].nbytes for buffer in self._buffers.values())

    @contextmanager
    def adding(self, nodes: Iterable[Node]) -> Iterator[None]:
        """Give the nodes rows for this block to write, and take them back if it fails."""
        new = [node for node in nodes if node not in self.rows]
        reused, self._free = self._free[: len(new)], self._free[len(new) :]
        start, self._size = self._size, self._size + len(new) - len(reused)
        self.rows.update(zip(new, [*reused, *range(start, self._size)], strict=True))
        try:
            yield
        except BaseException:
            self.remove(new)
            self._size = start
            self._free = [row for row in self._free if row < start]
            raise

    def remove(self, nodes: Iterable[Node]) -> None:
        self._free = sorted(self._free + [self.rows.pop(node) for node in nodes])

    def write(self, name: tuple[int, str], rows: torch.Tensor, new: torch.Tensor) -> torch.Tensor:
        """Put [1, heads, nodes, width] states at these rows. Gives [rows, heads, width]."""
        new = new[0].transpose(0, 1)
        old = buffer = self._buffers.get(name, new[:0])
        if len(old) < self._size:
            # Room to spare, so that few passes copy the buffer.
            buffer = new.new_empty((self._size * 3 // 2 + 256, *new.shape[1:]))
            buffer[: len(old)] = old
            self._buffers[name] = buffer
        return buffer.index_copy_(0, rows.to(buffer.device), new)
