"""A pass's blocks as padded tensors: the rows to gather, and the masks."""

from typing import NamedTuple

import numpy as np
import torch

from template_lens.models.attention_blocks import Block
from template_lens.models.devices import send

# CUDA's kernel would copy, in every layer, a mask whose rows are not aligned.
_KEY_ALIGNMENT = 16
# The depth of a key that is only padding, which is below every query.
_UNSEEN = 2**30


class Call(NamedTuple):
    """One attention call, on one device. Each tensor has a row for each block."""

    # For each query: its index in the pass, and its own index among the keys.
    queries: torch.Tensor
    own_keys: torch.Tensor
    # For each key: its row in the store, and its depth.
    rows: torch.Tensor
    depths: torch.Tensor

    def mask(self, window: int | None, repeats: int, like: torch.Tensor) -> torch.Tensor:
        """The additive mask, with each query `repeats` times: [blocks, 1, queries, keys].

        Depth first, a node's ancestor at some depth is the last key before it at that depth.
        """
        blocks, keys = self.depths.shape
        sorted_depths, order = self.depths.sort(dim=1, stable=True)
        following = order.roll(-1, 1).masked_fill_(sorted_depths.roll(-1, 1) != sorted_depths, keys)
        following[:, -1] = keys
        next_at_depth = torch.empty_like(order).scatter_(1, order, following)[:, None]
        own, depths = self.own_keys[:, :, None], self.depths[:, None]
        own_depths = self.depths.gather(1, self.own_keys)[:, :, None]
        visible = torch.arange(keys, device=own.device) <= own
        visible &= own < next_at_depth
        visible &= depths <= own_depths
        if window is not None:
            visible &= depths > own_depths - window
        mask = like.new_full((blocks, own.shape[1], repeats, keys), -torch.inf)
        return mask.masked_fill_(visible[:, :, None], 0).view(blocks, 1, -1, keys)


class Layout(NamedTuple):
    calls: list[Call]
    # For each node of the pass: its row in the store, and its place among all the calls' queries.
    rows: torch.Tensor
    places: torch.Tensor

    def to(self, device: torch.device) -> "Layout":
        calls = [Call(*(send(part, device) for part in call)) for call in self.calls]
        return Layout(calls, send(self.rows, device), send(self.places, device))


def padded_shape(blocks: list[Block]) -> tuple[int, int, int]:
    """The blocks, queries and keys of one call."""
    keys = max(len(block.rows) for block in blocks)
    queries = max(len(block.queries) for block in blocks)
    return len(blocks), queries, keys + -keys % _KEY_ALIGNMENT


def lay_out(stacks: list[list[Block]]) -> Layout:
    """On the host. Padding repeats a query or a key of its own block, so it is always finite."""
    nodes = sum(len(block.queries) for blocks in stacks for block in blocks)
    own_rows, places = np.empty((2, nodes), np.int64)
    calls, start = [], 0
    for blocks in stacks:
        count, height, width = padded_shape(blocks)
        queries, own_keys = np.empty((2, count, height), np.int64)
        rows, depths = (
            np.empty((count, width), np.int64),
            np.full((count, width), _UNSEEN, np.int32),
        )
        for number, block in enumerate(blocks):
            own, asked, keys = np.array(block.own_keys), len(block.queries), len(block.rows)
            queries[number, :asked], queries[number, asked:] = block.queries, block.queries[0]
            own_keys[number, :asked], own_keys[number, asked:] = own, own[0]
            rows[number, :keys], rows[number, keys:] = block.rows, block.rows[0]
            # The keys since the last query lead straight down to this one.
            brought = own - [-1, *block.own_keys[:-1]]
            depths[number, :keys] = (block.depths - own).repeat(brought) + np.arange(keys)
            own_rows[block.queries] = rows[number, own]
            places[block.queries] = np.arange(start, start + asked)
            start += height
        calls.append(Call(*map(torch.from_numpy, (queries, own_keys, rows, depths))))
    return Layout(calls, torch.from_numpy(own_rows), torch.from_numpy(places))
