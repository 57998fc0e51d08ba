"""The key-value cache of a forest of token sequences.

The forest is held as chains, so that finding a node's ancestors, or forgetting a branch, takes a
step of Python for each fork and not for each token.
"""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count

import torch

from template_lens.models.reader import Node


class Chain:
    """Cached nodes, each the child of the one before. The first is at depth `start`."""

    __slots__ = ("nodes", "order", "parent", "root", "rows", "start")

    def __init__(self, parent: Chain | None, above: Node, number: int) -> None:
        self.parent = parent
        self.root: Node = parent.root if parent else above
        self.start = above.depth + 1
        self.nodes: list[Node] = []
        self.rows = array("q")
        # Nodes that are sorted by (*order, depth) stand depth first.
        self.order: tuple[int, ...] = (*(parent.order if parent else ()), above.depth, number)

    def rows_between(self, above: int, depth: int) -> array[int]:
        """The rows on the path to this chain's node at `depth`, from just below depth `above`."""
        chain, pieces = self, []
        while chain.parent is not None and chain.start > above + 1:
            pieces.append(chain.rows[: depth + 1 - chain.start])
            chain, depth = chain.parent, chain.start - 1
        rows = chain.rows[above + 1 - chain.start : depth + 1 - chain.start]
        for piece in reversed(pieces):
            rows += piece
        return rows


class Store:
    """Every layer's keys and values, with one row for each node. Freed rows are used again."""

    def __init__(self) -> None:
        # A node is here only if all its ancestors are.
        self.chain_of: dict[Node, Chain] = {}
        # The sliding window that each layer asked for.
        self.windows: dict[int, int | None] = {}
        self._chains_under: defaultdict[Node, list[Chain]] = defaultdict(list)
        self._numbers = count()
        self._size = 0
        self._free = array("q")
        self._buffers: dict[tuple[int, str], torch.Tensor] = {}

    @property
    def bytes_used(self) -> int:
        return sum(buffer[: self._size].nbytes for buffer in self._buffers.values())

    @contextmanager
    def adding(self, nodes: Iterable[Node]) -> Iterator[None]:
        """Give the nodes rows for this block to write, and take them back if it fails.

        Parents come first, and the child that comes first continues its parent's chain.
        """
        new, size = [node for node in nodes if node not in self.chain_of], self._size
        for node in new:
            self._add(node)
        try:
            yield
        except BaseException:
            for node in reversed(new):
                self._cut(self.chain_of[node], node.depth - 1)
            self._size, self._free = size, array("q", (row for row in self._free if row < size))
            raise

    def _add(self, node: Node) -> None:
        above = node.parent
        assert above is not None
        chain = self.chain_of[above] if above.depth else None
        if chain is None or chain.nodes[-1] is not above:
            chain = Chain(chain, above, next(self._numbers))
            self._chains_under[chain.root].append(chain)
        if not self._free:
            self._free.append(self._size)
            self._size += 1
        chain.nodes.append(node)
        chain.rows.append(self._free.pop())
        self.chain_of[node] = chain

    def keep(self, root: Node, nodes: Iterable[Node]) -> None:
        """Forget all that is under this root, but the paths to these nodes."""
        needed: dict[Chain, int] = {}
        for node in nodes:
            while node.parent is not None and node not in self.chain_of:
                node = node.parent
            chain, depth = self.chain_of.get(node), node.depth
            while chain is not None and needed.get(chain, 0) < depth:
                needed[chain] = depth
                depth, chain = chain.start - 1, chain.parent
        chains = self._chains_under.pop(root, [])
        for chain in chains:
            self._cut(chain, needed.get(chain, 0))
        if needed:
            self._chains_under[root] = [chain for chain in chains if chain.nodes]

    def _cut(self, chain: Chain, depth: int) -> None:
        """Forget the chain's nodes that lie below this depth."""
        length = max(0, depth + 1 - chain.start)
        for node in chain.nodes[length:]:
            del self.chain_of[node]
        self._free += chain.rows[length:]
        del chain.nodes[length:], chain.rows[length:]

    def write(self, name: tuple[int, str], rows: torch.Tensor, new: torch.Tensor) -> torch.Tensor:
        """Put [1, heads, nodes, width] states at these rows. Gives [rows, heads, width]."""
        new = new[0].transpose(0, 1)
        buffer = self._buffers.get(name)
        if buffer is None or len(buffer) < self._size:
            # Room to spare, so that few passes copy the buffer.
            old, buffer = buffer, new.new_empty((self._size * 3 // 2 + 256, *new.shape[1:]))
            if old is not None:
                buffer[: len(old)] = old
            self._buffers[name] = buffer
        return buffer.index_copy_(0, rows, new)
