"""The cached reader, which feeds each node of the tree of token sequences once.

1. Find the nodes that are asked for, and those of their ancestors that were never fed.
2. Pack them into one sequence with no padding. Each keeps its own position.
3. Run the model's own forward, with an attention in which a node sees only its ancestors.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import attrgetter

import torch

from template_lens.models.attention import tree_attention
from template_lens.models.attention_blocks import plan_calls
from template_lens.models.attention_masks import Layout, lay_out, padded_shape
from template_lens.models.devices import host_tensor
from template_lens.models.key_value_cache import Store
from template_lens.models.memory import log_probabilities
from template_lens.models.network import Network
from template_lens.models.plain import NetworkReader
from template_lens.models.reader import Chunk, Node

# How many times the schedule's products a pass may take, once its blocks are padded.
_MOST_PADDING = 3


class CachedReader(NetworkReader):
    """Keeps the keys and values of every node that it has fed."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        # By reach: keys from one side of LongRoPE's switch are no use on the other.
        self.stores: defaultdict[int, Store] = defaultdict(Store)
        # A token that no other sees, and that only raises the highest position of a pass.
        self._reaching = Node().child(0)
        self._open_reads = 0

    def keep_under(self, root: Node, nodes: Iterable[Node]) -> None:
        if not self._open_reads:
            nodes = list(nodes)
            for store in self.stores.values():
                store.keep(root, nodes)

    def _read(self, nodes: list[Node], reach: int) -> Iterator[Chunk]:
        wanted = {node: rank for rank, node in enumerate(nodes)}
        waiting = _with_uncached_ancestors(nodes, self.stores[reach])
        self._open_reads += 1
        try:
            while waiting:
                fed = waiting[: self._pass_size(waiting, wanted)]
                read = sorted(filter(wanted.__contains__, fed), key=wanted.__getitem__)
                try:
                    logits = self._feed(fed, read, reach)
                except (RuntimeError, MemoryError) as error:
                    values = len(read) * self._network.vocabulary
                    self._budget.halve(
                        error, tokens=len(fed), logits=values, divisible=len(fed) > 1
                    )
                    continue
                del waiting[: len(fed)]
                yield from log_probabilities(read, logits, self.schedule.chunk_values)
                del logits
        finally:
            self._open_reads -= 1

    def _pass_size(self, waiting: list[Node], wanted: dict[Node, int]) -> int:
        # Passes of equal size, so that the last is not a costly stub.
        passes = -(-len(waiting) // self._budget.tokens)
        size = -(-len(waiting) // passes)
        positions = self._budget.positions(self._network.vocabulary)
        products, reads_all = self.schedule.pass_products, not self._network.selects_logits
        for count, node in enumerate(waiting[:size]):
            positions -= reads_all or node in wanted
            products -= node.depth
            if count and (positions < 0 or products < 0):
                return count
        return size

    def _feed(self, nodes: list[Node], read: list[Node], reach: int) -> torch.Tensor:
        """Logits after the nodes in `read`."""
        network, store = self._network, self.stores[reach]
        index = {node: number for number, node in enumerate(nodes)}
        positions, divisible = [node.depth - 1 for node in nodes], len(nodes) > 1
        if reach:
            nodes, positions = [*nodes, self._reaching], [*positions, reach - 1]
        with (
            store.adding(nodes),
            tree_attention(network, store, self._lay_out(nodes, store, divisible)),
        ):
            logits = network.logits(
                [[node.token for node in nodes]],
                # Not every head takes an empty input.
                [index[node] for node in read] or [0],
                position_ids=host_tensor([positions]),
            )
        self.forward_passes += 1
        self.tokens += len(nodes)
        self._budget.note_success()
        return logits

    def _lay_out(self, nodes: list[Node], store: Store, divisible: bool) -> Layout:
        schedule = self.schedule
        stacks = plan_calls(nodes, store.chain_of, schedule)
        if schedule.pads_blocks and divisible:
            shapes = map(padded_shape, stacks)
            size = sum(
                count * (queries + schedule.key_cost) * keys for count, queries, keys in shapes
            )
            if size > _MOST_PADDING * schedule.pass_products:
                raise MemoryError
        return lay_out(stacks)


def _with_uncached_ancestors(nodes: list[Node], store: Store) -> list[Node]:
    """Each after its ancestors. The longest paths come first, so they make the store's chains."""
    needed: dict[Node, None] = {}
    for node in sorted(nodes, key=attrgetter("depth"), reverse=True):
        if node in needed:
            continue
        path, above = [node], node.parent
        while above and above.depth and above not in needed and above not in store.chain_of:
            path.append(above)
            above = above.parent
        needed.update(dict.fromkeys(reversed(path)))
    return list(needed)
