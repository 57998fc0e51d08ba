"""The cached reader, which feeds each node of the tree of token sequences once.

1. Find the nodes that are asked for, and those of their ancestors that were never fed.
2. Pack them, depth first, into one sequence with no padding. Each keeps its own position.
3. Run the model's own forward, with an attention in which a node sees only its ancestors.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import torch

from template_lens.models.attention import tree_attention
from template_lens.models.key_value_cache import Store
from template_lens.models.memory import Budget, log_probabilities
from template_lens.models.network import Network
from template_lens.models.plain import NetworkReader
from template_lens.models.reader import Chunk, Node

# Bounds a pass's attention masks, which hold a value for each node and each of its ancestors.
_MASK_VALUES = 2**20


class CachedReader(NetworkReader):
    """Keeps the keys and values of every node that it has fed."""

    def __init__(self, network: Network, budget: Budget | None = None) -> None:
        super().__init__(network, budget)
        # By reach: keys from one side of LongRoPE's switch are no use on the other.
        self.stores: defaultdict[int, Store] = defaultdict(Store)
        self._open_reads = 0

    def keep(self, nodes: Iterable[Node]) -> None:
        if self._open_reads:
            return
        kept = set[Node]()
        for node in nodes:
            while node.parent is not None and node not in kept:
                kept.add(node)
                node = node.parent
        for store in self.stores.values():
            store.remove(store.rows.keys() - kept)

    def _read(self, nodes: list[Node], reach: int) -> Iterator[Chunk]:
        wanted = set(nodes)
        waiting = _depth_first(_with_uncached_ancestors(nodes, self.stores[reach]))
        self._open_reads += 1
        try:
            while waiting:
                fed = waiting[: self._pass_size(waiting, wanted)]
                read = [node for node in fed if node in wanted]
                try:
                    logits = self._feed(fed, wanted, reach)
                except (RuntimeError, MemoryError) as error:
                    values = len(read) * self._network.vocabulary
                    self._budget.halve(
                        error, tokens=len(fed), logits=values, divisible=len(fed) > 1
                    )
                    continue
                del waiting[: len(fed)]
                yield from log_probabilities(read, logits[: len(read)], self.schedule.chunk_values)
                del logits
        finally:
            self._open_reads -= 1

    def _pass_size(self, waiting: list[Node], wanted: set[Node]) -> int:
        # Passes of equal size, so that the last is not a costly stub.
        passes = -(-len(waiting) // self._budget.tokens)
        size = -(-len(waiting) // passes)
        positions, mask_values = (
            self._budget.positions(self._network.vocabulary),
            _MASK_VALUES * self._budget.tokens // 128,
        )
        for count, node in enumerate(waiting[:size]):
            positions -= node in wanted or not self._network.selects_logits
            mask_values -= node.depth
            if count and min(positions, mask_values) < 0:
                return count
        return size

    def _feed(self, nodes: list[Node], wanted: set[Node], reach: int) -> torch.Tensor:
        """Logits after the wanted nodes, in order, and then perhaps one spare row."""
        network, device, store = self._network, self._network.device, self.stores[reach]
        positions = [node.depth - 1 for node in nodes]
        if reach:
            # A token that no other sees, and that only raises the highest position.
            nodes, positions = [*nodes, Node().child(0)], [*positions, reach - 1]
        read = [node in wanted for node in nodes]
        # Not every head takes an empty input, so a pass that only fills the cache reads one node.
        read[-1] = read[-1] or not any(read)
        ids = torch.tensor([[node.token for node in nodes]], device=device)
        with store.adding(nodes), tree_attention(network, store, nodes):
            logits = network.logits(
                ids,
                torch.tensor([read], device=device),
                position_ids=torch.tensor([positions], device=device),
            )
        self.forward_passes += 1
        self.tokens += len(nodes)
        return logits


def _with_uncached_ancestors(nodes: list[Node], store: Store) -> dict[Node, None]:
    needed = dict.fromkeys(nodes)
    for node in nodes:
        above = node.parent
        while above and above.depth and above not in needed and above not in store.rows:
            needed[above] = None
            above = above.parent
    return needed


def _depth_first(nodes: dict[Node, None]) -> list[Node]:
    """The nodes with each after its ancestors, and a node's small subtrees before its large."""
    # The tree is followed through cached nodes too, as far up as the shallowest of these.
    top = min((node.depth for node in nodes), default=0)
    children: dict[Node, list[Node]] = {node: [] for node in nodes}
    tops = []
    for node in nodes:
        while node.parent is not None and node.depth > top:
            is_linked = node.parent in children
            children.setdefault(node.parent, []).append(node)
            if is_linked:
                break
            node = node.parent
        else:
            tops.append(node)
    size: dict[Node, int] = {}
    for node in sorted(children, key=lambda node: -node.depth):
        size[node] = 1 + sum(size[child] for child in children[node])
    order, stack = [], tops[::-1]
    while stack:
        node = stack.pop()
        if node in nodes:
            order.append(node)
        stack += sorted(children[node], key=size.__getitem__, reverse=True)
    return order
