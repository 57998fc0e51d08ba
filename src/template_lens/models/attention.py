"""Attention over a tree of token sequences, plugged in through transformers' AttentionInterface.

One mask over the whole tree would make every variant pay for the keys of all the others. So a
pass is cut into blocks of neighbouring nodes, and each block gets only its own ancestors' keys.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.nn import functional
from transformers import AttentionInterface

from template_lens.models.backend import Node
from template_lens.models.devices import host_tensor, send
from template_lens.models.network import Network

_NAME = "template_lens_tree"
# Gathering one key from the cache takes as long as this many products of a query with a key.
_KEY_COST = 8
# The most scores that are held at once, where no kernel computes a layer's attention.
_SCORE_VALUES = 2**26
# What a layer may hand to its attention function without changing what that computes.
_IGNORED = {"position_ids", "cache_position", "position_embeddings", "logits_to_keep"}


class UnsupportedAttentionError(Exception):
    """A layer asked for something that tree attention does not compute."""


class Cache:
    """Every layer's keys and values, with one row for each node. Freed rows are used again."""

    def __init__(self) -> None:
        # A node is here only if all its ancestors are.
        self.row_of: dict[Node, int] = {}
        # The sliding window that each layer asked for.
        self.windows: dict[int, int | None] = {}
        self._size = 0
        self._free: list[int] = []
        self._buffers: dict[tuple[int, str], torch.Tensor] = {}

    @property
    def bytes_used(self) -> int:
        return sum(buffer[: self._size].nbytes for buffer in self._buffers.values())

    @contextmanager
    def adding(self, nodes: list[Node]) -> Iterator[None]:
        """Give the nodes rows for this block to write, and take them back if it fails."""
        new, size = [node for node in nodes if node not in self.row_of], self._size
        for node in new:
            self.row_of[node] = self._free.pop() if self._free else len(self.row_of)
        self._size = max(size, len(self.row_of))
        try:
            yield
        except BaseException:
            self._free += [row for row in map(self.row_of.pop, new) if row < size]
            self._size = size
            raise

    def keep(self, nodes: Mapping[Node, object]) -> None:
        """Forget all but these nodes, whose ancestors are among them."""
        forgotten = [node for node in self.row_of if node not in nodes]
        self._free += map(self.row_of.pop, forgotten)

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


class _Block:
    """Some neighbouring nodes of a pass, as queries, and all their ancestors, as keys."""

    def __init__(self) -> None:
        # Depth first, so that a key's descendants follow it, up to its end.
        self.keys: list[Node] = []
        self.ends: list[int] = []
        # Each query's own index among the keys.
        self.queries: list[int] = []
        self._path: list[int] = []  # the keys that lead to the last query
        self._useful = 0

    def new_keys(self, node: Node) -> list[Node]:
        """The node and those of its ancestors that do not lead to the last query."""
        keys, path = [], self._path
        while node.parent and (
            node.depth > len(path) or self.keys[path[node.depth - 1]] is not node
        ):
            keys.append(node)
            node = node.parent
        return keys[::-1]

    def waste_with(self, node: Node, new_keys: int) -> int:
        """The products that the mask would hide, less the cost of gathering shared keys again."""
        products = (len(self.queries) + 1) * (len(self.keys) + new_keys)
        return products - self._useful - node.depth - _KEY_COST * (node.depth - new_keys)

    def add(self, node: Node, new_keys: list[Node]) -> None:
        shared, count = node.depth - len(new_keys), len(self.keys)
        for key in self._path[shared:]:
            self.ends[key] = count
        self._path[shared:] = range(count, count + len(new_keys))
        self.keys += new_keys
        self.ends += [2**31] * len(new_keys)
        self.queries.append(self._path[-1])
        self._useful += node.depth

    def visible(self, window: int | None, device: torch.device) -> torch.Tensor:
        """Whether each query sees each key."""
        own, ends = (send(host_tensor(part), device) for part in (self.queries, self.ends))
        visible = (torch.arange(len(ends), device=device) <= own[:, None]) & (own[:, None] < ends)
        if window is not None:
            depths = send(host_tensor([key.depth for key in self.keys]), device)
            visible &= depths > depths[own, None] - window
        return visible


def _blocks(nodes: list[Node], call_cost: int) -> list[_Block]:
    """Open a new block whenever the open one wastes more on masked keys than that would cost."""
    blocks = [block := _Block()]
    for node in nodes:
        new_keys = block.new_keys(node)
        if block.queries and block.waste_with(node, len(new_keys)) > call_cost:
            blocks.append(block := _Block())
            new_keys = block.new_keys(node)
        block.add(node, new_keys)
    return blocks


@dataclass
class _Pass:
    """One forward pass over packed nodes. A network's layers may be on several devices."""

    cache: Cache
    nodes: list[Node]
    blocks: list[_Block]
    caps_scores: bool
    layer: int = 0
    _rows: dict[torch.device, list[torch.Tensor]] = field(default_factory=dict)
    _masks: dict[object, list[torch.Tensor]] = field(default_factory=dict)

    def rows(self, device: torch.device) -> list[torch.Tensor]:
        """The cache's rows for the nodes, and then for each block's keys."""
        if device not in self._rows:
            self._rows[device] = [
                send(host_tensor([self.cache.row_of[node] for node in nodes]), device)
                for nodes in (self.nodes, *(block.keys for block in self.blocks))
            ]
        return self._rows[device]

    def masks(self, window: int | None, repeats: int, like: torch.Tensor) -> list[torch.Tensor]:
        """Each block's additive mask, with each query `repeats` times."""
        kind = (window, repeats, like.dtype, like.device)
        if kind not in self._masks:
            visible = (block.visible(window, like.device) for block in self.blocks)
            self._masks[kind] = [
                like.new_full(own.shape, -torch.inf)
                .masked_fill_(own, 0)
                .repeat_interleave(repeats, 0)
                for own in visible
            ]
        return self._masks[kind]


_current: ContextVar[_Pass] = ContextVar("template_lens_pass")


@contextmanager
def tree_attention(
    network: Network, cache: Cache, nodes: list[Node], call_cost: int
) -> Iterator[None]:
    """Inside this block, the network takes its input to be these nodes. Depth first is fastest."""
    with network.evaluating(), cache.adding(nodes):
        before = network.config._attn_implementation
        # Older transformers let "sdpa" drop the soft cap, and we compute what the network does.
        token = _current.set(_Pass(cache, nodes, _blocks(nodes, call_cost), before != "sdpa"))
        try:
            network.config._attn_implementation = {"": _NAME}
            yield
        finally:
            network.config._attn_implementation = {"": before}
            _current.reset(token)


def _attention(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None = None,
    scaling: float | None = None,
    sliding_window: int | None = None,
    softcap: float | None = None,
    s_aux: torch.Tensor | None = None,
    **others: Any,
) -> tuple[torch.Tensor, None]:
    current = _current.get()
    extras = [name for name in others.keys() - _IGNORED if torch.is_tensor(others[name])]
    if attention_mask is not None or extras or key.shape[::2] != (1, len(current.nodes)):
        raise UnsupportedAttentionError
    own_rows, *key_rows = current.rows(query.device)
    keys = current.cache.write((current.layer, "keys"), own_rows, key)
    values = current.cache.write((current.layer, "values"), own_rows, value)
    current.cache.windows[current.layer] = sliding_window
    current.layer += 1

    # Heads that share keys count as more queries of one head, so the keys are never repeated.
    key_heads, repeats = key.shape[1], query.shape[1] // key.shape[1]
    queries = torch.unflatten(query, 1, (key_heads, repeats)).transpose(2, 3).flatten(2, 3)
    masks = current.masks(sliding_window, repeats, query)
    scale = query.shape[-1] ** -0.5 if scaling is None else scaling
    softcap = softcap if current.caps_scores else None
    sinks = None if s_aux is None else s_aux.reshape(key_heads, repeats)
    outputs, start = [], 0
    for rows, mask in zip(key_rows, masks, strict=True):
        states = (
            queries[:, :, start : start + len(mask)],
            keys.index_select(0, rows).transpose(0, 1)[None],
            values.index_select(0, rows).transpose(0, 1)[None],
        )
        if softcap is None and sinks is None:
            outputs.append(functional.scaled_dot_product_attention(*states, mask, scale=scale))
        else:
            outputs.append(_attend_explicitly(*states, mask, scale, softcap, sinks))
        start += len(mask)
    by_query = torch.unflatten(torch.cat(outputs, 2), 2, (-1, repeats)).transpose(1, 2)
    return by_query.flatten(2, 3).contiguous(), None


def _attend_explicitly(
    queries: torch.Tensor,
    keys: torch.Tensor,
    values: torch.Tensor,
    mask: torch.Tensor,
    scale: float,
    softcap: float | None,
    sinks: torch.Tensor | None,
) -> torch.Tensor:
    """Attention with soft-capped scores or with sinks, which torch's kernel does not compute."""
    count = queries.shape[2]
    size = max(1, _SCORE_VALUES // keys.shape[:3].numel())
    if sinks is not None:
        sinks = sinks.float().repeat(1, count // sinks.shape[1])[None, :, :, None]
    keys, values, outputs = keys.contiguous(), values.contiguous(), []
    for start in range(0, count, size):
        part = slice(start, start + size)
        scores = (queries[:, :, part] @ keys.mT).float().mul_(scale)
        if softcap is not None:
            scores.div_(softcap).tanh_().mul_(softcap)
        scores += mask[part]
        if sinks is not None:
            scores = torch.cat([scores, sinks[:, :, part]], dim=-1)
        outputs.append(scores.softmax(-1)[..., : keys.shape[2]].to(values.dtype) @ values)
    return torch.cat(outputs, dim=2)


AttentionInterface.register(_NAME, _attention)
