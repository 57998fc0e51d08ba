"""Which keys each node of a packed pass attends to.

One mask over the whole tree would make every variant pay for the keys of all the others. So a
pass is cut into blocks of neighbouring nodes, and each block gets only its own ancestors' keys.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import torch

from template_lens.models.reader import Node

# The costs of gathering one key and of opening one block, in products of a query with a key.
_KEY_COST = 8
_BLOCK_COST = 2000


@dataclass
class Block:
    """A run of a pass's nodes, as queries, and all their ancestors, as keys."""

    queries: slice
    # Each key's row in the store.
    rows: torch.Tensor
    # For each query and key: whether the key is the query's node or an ancestor of it.
    visible: torch.Tensor
    query_depths: torch.Tensor
    key_depths: torch.Tensor
    _masks: dict[object, torch.Tensor] = field(default_factory=dict)

    def mask(self, window: int | None, repeats: int, like: torch.Tensor) -> torch.Tensor:
        """The additive mask of a layer with this sliding window, for `repeats` sets of queries."""
        kind = (window, repeats, like.dtype, like.device)
        if kind not in self._masks:
            visible = self.visible
            if window is not None:
                visible = visible & (self.key_depths > self.query_depths[:, None] - window)
            mask = like.new_full((repeats, *visible.shape), -torch.inf)
            self._masks[kind] = mask.masked_fill_(visible.to(like.device), 0).flatten(0, 1)
        return self._masks[kind]


def split_into_blocks(
    nodes: list[Node], rows: Mapping[Node, int], device: torch.device
) -> list[Block]:
    """Open a new block whenever the open one wastes more on masked keys than that would cost."""
    blocks, start, useful = [], 0, 0
    keys: dict[Node, int] = {}
    for index, node in enumerate(nodes):
        path = _path_outside(node, keys)
        waste = (index - start + 1) * (len(keys) + len(path)) - useful - node.depth
        if waste > _BLOCK_COST + _KEY_COST * (node.depth - len(path)):
            blocks.append(_block(nodes, slice(start, index), keys, rows, device))
            start, useful, keys = index, 0, {}
            path = _path_outside(node, keys)
        keys.update(zip(path, range(len(keys), len(keys) + len(path)), strict=True))
        useful += node.depth
    return [*blocks, _block(nodes, slice(start, len(nodes)), keys, rows, device)]


def _path_outside(node: Node, keys: Mapping[Node, int]) -> list[Node]:
    path = []
    while node.parent is not None and node not in keys:
        path.append(node)
        node = node.parent
    return path[::-1]


def _block(
    nodes: list[Node],
    queries: slice,
    keys: dict[Node, int],
    rows: Mapping[Node, int],
    device: torch.device,
) -> Block:
    parents = [keys.get(key.parent, -1) for key in keys if key.parent]
    first, last = torch.tensor(_intervals(parents), device=device)
    columns = torch.tensor([keys[node] for node in nodes[queries]], device=device)
    own = first[columns, None]
    depths = torch.tensor([key.depth for key in keys], device=device)
    key_rows = torch.tensor([rows[key] for key in keys], device=device)
    return Block(queries, key_rows, (first <= own) & (own < last), depths[columns], depths)


def _intervals(parents: list[int]) -> tuple[list[int], list[int]]:
    """Number a forest so that each subtree is one interval. Parents precede their children."""
    # The extra last entry is the parent, -1, of every tree.
    size = [1] * (len(parents) + 1)
    for child in reversed(range(len(parents))):
        size[parents[child]] += size[child]
    first, last, next_free = [], [], [0] * len(size)
    for child, parent in enumerate(parents):
        start = next_free[parent]
        next_free[child], next_free[parent] = start + 1, start + size[child]
        first.append(start)
        last.append(start + size[child])
    return first, last
