"""Attention over a tree of token sequences, plugged in through transformers' AttentionInterface."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn import functional
from transformers import AttentionInterface

from template_lens.models.attention_masks import Block, split_into_blocks
from template_lens.models.key_value_cache import Store
from template_lens.models.network import Network
from template_lens.models.reader import Node

_NAME = "template_lens_tree"
_FEW_NODES = 48
# What a layer may hand to its attention function without changing what that computes.
_IGNORED = {"position_ids", "cache_position", "position_embeddings", "logits_to_keep"}


class UnsupportedAttentionError(Exception):
    """A layer asked for something that tree attention does not compute."""


@dataclass
class _Pass:
    """One forward pass over packed nodes."""

    store: Store
    # Each node's row in the store.
    rows: torch.Tensor
    blocks: list[Block]
    layer: int = 0


_current: ContextVar[_Pass] = ContextVar("template_lens_pass")


@contextmanager
def tree_attention(network: Network, store: Store, nodes: list[Node]) -> Iterator[None]:
    """Inside this block, the network's attention layers take their input to be these nodes."""
    rows = torch.tensor([store.rows[node] for node in nodes], device=network.device)
    current = _Pass(store, rows, split_into_blocks(nodes, store.rows, network.device))
    with network.evaluating():
        before = network.config._attn_implementation
        token = _current.set(current)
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
    if attention_mask is not None or extras or key.shape[::2] != (1, len(current.rows)):
        raise UnsupportedAttentionError
    keys = current.store.write((current.layer, "keys"), current.rows, key)
    values = current.store.write((current.layer, "values"), current.rows, value)
    current.store.windows[current.layer] = sliding_window
    current.layer += 1

    # The heads that share keys stand on an axis of their own, so the keys are never repeated.
    queries = query.reshape(key.shape[1], -1, *query.shape[2:])
    scale = query.shape[-1] ** -0.5 if scaling is None else scaling
    output = query.new_empty(query.shape[2], *queries.shape[:2], value.shape[-1])
    for block in current.blocks:
        rows = block.rows.to(keys.device)
        own = queries[:, :, block.queries]
        # With few nodes, reading the keys is the cost, so heads that share them read them once.
        repeats = own.shape[1] if own.shape[2] < _FEW_NODES and s_aux is None else 1
        attended = _attend(
            own.reshape(len(own), -1, repeats * own.shape[2], own.shape[3]),
            keys.index_select(0, rows).transpose(0, 1)[:, None],
            values.index_select(0, rows).transpose(0, 1)[:, None],
            block.mask(sliding_window, repeats, query),
            scale,
            softcap,
            s_aux,
        )
        output[block.queries] = attended.reshape(*own.shape[:3], -1).permute(2, 0, 1, 3)
    return output.flatten(1, 2)[None], None


def _attend(
    queries: torch.Tensor,
    keys: torch.Tensor,
    values: torch.Tensor,
    mask: torch.Tensor,
    scale: float,
    softcap: float | None,
    sinks: torch.Tensor | None,
) -> torch.Tensor:
    """Queries are [key heads, heads that share them, nodes, width]."""
    if softcap is None and sinks is None:
        shape = (-1, queries.shape[1], -1, -1)
        return functional.scaled_dot_product_attention(
            queries, keys.expand(shape), values.expand(shape), attn_mask=mask, scale=scale
        )
    scores = (queries @ keys.mT).float() * scale
    if softcap is not None:
        scores = torch.tanh(scores / softcap) * softcap
    scores = scores + mask
    if sinks is not None:
        sinks = sinks.reshape(*scores.shape[:2], 1, 1).expand(*scores.shape[:3], 1)
        scores = torch.cat([scores, sinks.to(scores.dtype)], dim=-1)
    return scores.softmax(-1)[..., : keys.shape[2]].to(values.dtype) @ values


AttentionInterface.register(_NAME, _attention)
