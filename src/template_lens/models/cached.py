"""The cached reader, which feeds each node of the tree of token sequences once.

1. Find the nodes that are asked for, and those of their ancestors that were never fed.
2. Pack them into one sequence with no padding. Each keeps its own position.
3. Run the model's own forward, with an attention in which a node sees only its ancestors.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

import torch

from template_lens.models.attention import Cache, tree_attention
from template_lens.models.backend import Node
from template_lens.models.devices import host_tensor
from template_lens.models.network import Network
from template_lens.models.plain import NetworkReader
from template_lens.models.reader import Chunk
from template_lens.models.schedule import Schedule


class CachedReader(NetworkReader):
    """Keeps the keys and values of every node that it has fed."""

    def __init__(self, network: Network, schedule: Schedule | None = None) -> None:
        super().__init__(network, schedule)
        # By reach: keys from one side of LongRoPE's switch are no use on the other.
        self.caches: defaultdict[int, Cache] = defaultdict(Cache)
        # A token that no other sees, and that only raises the highest position of a pass.
        self._reaching = Node().child(0)

    def keep(self, nodes: Iterable[Node]) -> None:
        kept = _children_on_paths(nodes)
        for cache in self.caches.values():
            cache.keep(kept)

    def _logits(self, nodes: list[Node], reach: int) -> Iterator[Chunk]:
        wanted, cached = set(nodes), self.caches[reach].row_of
        waiting = [node for node in _depth_first(nodes) if node in wanted or node not in cached]
        while waiting:
            fed = waiting[: self._pass_size(waiting, wanted)]
            read = [index for index, node in enumerate(fed) if node in wanted]
            try:
                logits = self._feed(fed, read, reach)
            except (RuntimeError, MemoryError) as error:
                values = len(read) * self.vocabulary
                self._budget.halve(error, tokens=len(fed), logits=values, divisible=len(fed) > 1)
                continue
            del waiting[: len(fed)]
            yield [fed[index] for index in read], logits
            del logits

    def _pass_size(self, waiting: list[Node], wanted: Collection[Node]) -> int:
        # Passes of equal size, so that the last is not a costly stub.
        passes = -(-len(waiting) // self._budget.tokens)
        size = -(-len(waiting) // passes)
        positions = self._budget.positions(self.vocabulary)
        products, reads_all = self.schedule.pass_products, not self._network.selects_logits
        for count, node in enumerate(waiting[:size]):
            positions -= reads_all or node in wanted
            products -= node.depth
            if count and (positions < 0 or products < 0):
                return count
        return size

    def _feed(self, nodes: list[Node], read: list[int], reach: int) -> torch.Tensor:
        """The logits at the indices in `read`."""
        positions = [node.depth - 1 for node in nodes]
        if reach:
            nodes, positions = [*nodes, self._reaching], [*positions, reach - 1]
        with tree_attention(self._network, self.caches[reach], nodes, self.schedule.call_cost):
            logits = self._network.logits(
                [[node.token for node in nodes]],
                read or [0],  # not every head takes an empty input
                position_ids=host_tensor([positions]),
            )
        self._count_pass(len(nodes))
        return logits


def _children_on_paths(nodes: Iterable[Node]) -> dict[Node, list[Node]]:
    """Each node on the way from the root to these, with its children on those ways."""
    children: dict[Node, list[Node]] = {}
    for node in nodes:
        below: list[Node] = []
        while node not in children:
            children[node] = below
            if node.parent is None:
                break
            node, below = node.parent, [node]
        else:
            children[node] += below
    return children


def _depth_first(nodes: list[Node]) -> Iterator[Node]:
    """These nodes and their ancestors, without the root."""
    children = _children_on_paths(nodes)
    stack = [child for node in children if not node.depth for child in children[node]]
    while stack:
        yield (node := stack.pop())
        stack += children[node]
