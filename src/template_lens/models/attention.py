"""Attention over a tree of token sequences, plugged in through transformers' AttentionInterface."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.nn import functional
from transformers import AttentionInterface

from template_lens.models.attention_masks import Layout
from template_lens.models.key_value_cache import Store
from template_lens.models.network import Network

_NAME = "template_lens_tree"
# The most scores that are held at once, where no kernel computes a layer's attention.
_SCORE_VALUES = 2**26
# What a layer may hand to its attention function without changing what that computes.
_IGNORED = {"position_ids", "cache_position", "position_embeddings", "logits_to_keep"}


class UnsupportedAttentionError(Exception):
    """A layer asked for something that tree attention does not compute."""


@dataclass
class _Pass:
    """One forward pass over packed nodes."""

    store: Store
    # On the host.
    layout: Layout
    caps_scores: bool
    layer: int = 0
    _placed: dict[torch.device, Layout] = field(default_factory=dict)
    _masks: dict[object, list[torch.Tensor]] = field(default_factory=dict)

    def layout_on(self, device: torch.device) -> Layout:
        """A network's layers may be spread over several devices."""
        if device not in self._placed:
            self._placed[device] = self.layout.to(device)
        return self._placed[device]

    def masks(self, window: int | None, repeats: int, like: torch.Tensor) -> list[torch.Tensor]:
        kind = (window, repeats, like.dtype, like.device)
        if kind not in self._masks:
            calls = self.layout_on(like.device).calls
            self._masks[kind] = [call.mask(window, repeats, like) for call in calls]
        return self._masks[kind]


_current: ContextVar[_Pass] = ContextVar("template_lens_pass")


@contextmanager
def tree_attention(network: Network, store: Store, layout: Layout) -> Iterator[None]:
    """Inside this block, the network's attention layers take their input to be laid out so."""
    with network.evaluating():
        before = network.config._attn_implementation
        # Older transformers let "sdpa" drop the soft cap, and we compute what the network does.
        token = _current.set(_Pass(store, layout, caps_scores=before != "sdpa"))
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
    layout = current.layout_on(query.device)
    nodes, heads, key_heads = len(layout.rows), query.shape[1], key.shape[1]
    if attention_mask is not None or extras or key.shape[::2] != (1, nodes):
        raise UnsupportedAttentionError
    keys = current.store.write((current.layer, "keys"), layout.rows, key)
    values = current.store.write((current.layer, "values"), layout.rows, value)
    current.store.windows[current.layer] = sliding_window
    current.layer += 1

    # Heads that share keys count as more queries of one head, so the keys are never repeated.
    repeats = heads // key_heads
    queries = torch.unflatten(query[0].transpose(0, 1), 1, (key_heads, repeats))
    scale = query.shape[-1] ** -0.5 if scaling is None else scaling
    softcap = softcap if current.caps_scores else None
    sinks = None if s_aux is None else s_aux.reshape(key_heads, repeats)
    outputs = []
    for call, mask in zip(layout.calls, current.masks(sliding_window, repeats, query), strict=True):
        gathered = (
            _gather(queries, call.queries).flatten(2, 3),
            _gather(keys, call.rows),
            _gather(values, call.rows),
        )
        if softcap is None and sinks is None:
            attended = functional.scaled_dot_product_attention(*gathered, mask, scale=scale)
        else:
            attended = _attend_explicitly(*gathered, mask, scale, softcap, sinks)
        by_query = torch.unflatten(attended, 2, (-1, repeats)).transpose(1, 2)
        outputs.append(by_query.reshape(-1, heads, value.shape[-1]))
    joined = outputs[0] if len(outputs) == 1 else torch.cat(outputs)
    return joined.index_select(0, layout.places)[None], None


def _gather(states: torch.Tensor, index: torch.Tensor) -> torch.Tensor:
    """[rows, heads, ...] at a [blocks, count] index gives [blocks, heads, count, ...]."""
    return (
        states.index_select(0, index.view(-1)).view(*index.shape, *states.shape[1:]).transpose(1, 2)
    )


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
        sinks = sinks.float().repeat(1, count // sinks.shape[1])[:, :, None]
    keys, values, outputs = keys.contiguous(), values.contiguous(), []
    for start in range(0, count, size):
        part = slice(start, start + size)
        scores = (queries[:, :, part] @ keys.mT).float().mul_(scale)
        if softcap is not None:
            scores.div_(softcap).tanh_().mul_(softcap)
        scores += mask[:, :, part]
        if sinks is not None:
            scores = torch.cat([scores, sinks[:, part].expand(len(scores), -1, -1, -1)], dim=-1)
        outputs.append(scores.softmax(-1)[..., : keys.shape[2]].to(values.dtype) @ values)
    return torch.cat(outputs, dim=2)


AttentionInterface.register(_NAME, _attention)
