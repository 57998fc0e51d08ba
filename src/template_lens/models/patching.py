"""Activation patching: run the original, with some activations taken from a variant.

m is the logit of the variant's token less that of the original's, as a mean over the pairs. A
patch's effect is (m patched - m original) / (m varied - m original).

A patch changes nothing before its position or below its layer, so a pass leaves both out. That is
checked against a whole pass first, and a network that does not bear it gets whole passes.
"""

import copy
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NamedTuple
from unittest import mock

import torch

from template_lens.errors import TemplateLensError
from template_lens.models.anatomy import Anatomy, Edit, Site
from template_lens.models.memory import out_of_memory
from template_lens.models.network import logits_of
from template_lens.progress import Advance
from template_lens.results.location import Pair

# A layer, and a head in it.
HeadId = tuple[int, int]

# The most tokens that one pass is fed, and the most that its rows hold with those before them.
_FED_TOKENS = 512
_HELD_TOKENS = 4096


class _Cells(NamedTuple):
    """Part of an activation. Positions count back from the end, where every pass ends."""

    site: Site
    positions: list[int]
    columns: slice = slice(None)


class Patcher:
    """Patches for pairs that share their original and their read position."""

    def __init__(
        self, anatomy: Anatomy, pairs: Sequence[Pair], advance: Advance = lambda steps: None
    ) -> None:
        """`advance` is told how many tokens were run, counted from each patch on."""
        self._anatomy, self._network, self._advance = anatomy, anatomy.network, advance
        self._ids = torch.tensor([pairs[0].original])
        self._length = self._ids.shape[1]
        self._rivals = torch.tensor([pair.tokens for pair in pairs])
        self._first = first_difference(pairs)
        # transformers renamed it.
        self._cache_name = "cache" if self._network.takes("cache") else "past_key_values"
        self._prefix: tuple[int, Any] = 0, None
        self._resumes = self._skips = False

        self._original: dict[Site, torch.Tensor] = {}
        logits = self._run(self._ids, partial(_keep, self._original))
        self._choose_shortcuts(logits)
        self._base = float(_margins(logits.expand(len(pairs), -1), self._rivals).mean())
        self._varied, margins = self._record(torch.tensor([pair.varied for pair in pairs]))
        # m varied - m original, in nats.
        self.shift = float(margins.mean()) - self._base

    def place_effects(self, positions: Sequence[int]) -> list[float]:
        """Of patching the stream at these positions: at the embeddings, and after each layer."""
        back = [position - self._length for position in positions if position >= self._first]
        depths = range(len(self._anatomy.layers) + 1)
        return self._effects([[_Cells(Site("stream", depth), back)] for depth in depths])

    def head_effects(self, groups: Sequence[Sequence[HeadId]]) -> list[float]:
        """Of patching each group of heads together, at all positions."""
        return self._effects([[*map(self._cells_of, group)] for group in groups])

    def head_estimates(self) -> dict[HeadId, float]:
        """Every head's effect at once, as the gradient times the difference."""
        totals = {depth: torch.zeros(count) for depth, count in self._anatomy.heads.items()}
        for pairs in self._batches(range(len(self._rivals)), self._first):
            for site, gradient in self._gradients(pairs).items():
                varied = self._varied[site][pairs].float()
                tail = slice(-varied.shape[1], None)
                products = gradient[:, tail] * (varied - self._original[site][:, tail])
                own = totals[site.depth]
                own += products.sum((0, 1)).view(len(own), -1).sum(1).cpu()
        return {
            (depth, head): total / len(self._rivals) / self.shift
            for depth, own in totals.items()
            for head, total in enumerate(_finite(own).tolist())
        }

    def _record(self, varied: torch.Tensor) -> tuple[dict[Site, torch.Tensor], torch.Tensor]:
        """The variants' activations from where they first differ, and their margins."""
        parts: list[dict[Site, torch.Tensor]] = []
        margins = []
        for pairs in self._batches(range(len(varied)), self._first):
            parts.append({})
            logits = self._run(varied[pairs], partial(_keep, parts[-1]), self._first)
            margins.append(_margins(logits, self._rivals[pairs]))
        tail = slice(self._first - self._length, None)
        joined = {s: torch.cat([part.pop(s)[:, tail] for part in parts]) for s in self._original}
        return joined, torch.cat(margins)

    def _cells_of(self, head: HeadId) -> _Cells:
        site = Site("heads", head[0])
        width = self._original[site].shape[-1] // self._anatomy.heads[site.depth]
        positions = list(range(self._first - self._length, 0))
        return _Cells(site, positions, slice(head[1] * width, (head[1] + 1) * width))

    def _effects(self, patches: Sequence[Sequence[_Cells]]) -> list[float]:
        """A row for each patch and pair. Rows of like depth share a pass."""
        count = len(self._rivals)
        start = self._length + min(cells.positions[0] for own in patches for cells in own)
        depths = [min(cells.site.depth for cells in own) for own in patches]
        rows = sorted(range(len(patches) * count), key=lambda row: depths[row // count])
        margins = torch.empty(len(rows), dtype=torch.float64)
        for batch in self._batches(rows, start):
            pairs = [row % count for row in batch]
            edit = partial(self._patch, [patches[row // count] for row in batch], pairs)
            ids = self._ids.expand(len(batch), -1)
            logits = self._run(ids, edit, start, depths[batch[0] // count])
            margins[batch] = _margins(logits, self._rivals[pairs])
            self._advance(len(batch) * (self._length - start))
        return ((margins.view(-1, count).mean(1) - self._base) / self.shift).tolist()

    def _patch(
        self,
        patches: Sequence[Sequence[_Cells]],
        pairs: Sequence[int],
        site: Site,
        states: torch.Tensor,
    ) -> torch.Tensor:
        wanted = [(row, c) for row, own in enumerate(patches) for c in own if c.site == site]
        states = states.clone() if wanted else states
        for row, (_, positions, columns) in wanted:
            states[row, positions, columns] = self._varied[site][pairs[row], positions, columns]
        return states

    def _gradients(self, pairs: list[int]) -> dict[Site, torch.Tensor]:
        """Of each pair's margin in the original, at the heads' outputs. No weight gets one."""
        if any(weight.is_inference() for weight in self._network.module.parameters()):
            raise TemplateLensError(
                "Finding the heads takes a gradient, but this model was loaded inside "
                "torch.inference_mode(). Load it outside."
            )
        nudges: dict[Site, torch.Tensor] = {}

        def nudge(site: Site, states: torch.Tensor) -> torch.Tensor:
            if site.kind == "stream":
                return states
            nudges[site] = torch.zeros_like(states, requires_grad=True)
            return states + nudges[site]

        with torch.inference_mode(False), torch.enable_grad(), _memory_explained():
            logits = self._run(self._ids.expand(len(pairs), -1), nudge, self._first, gradient=True)
            total = _margins(logits, self._rivals[pairs]).sum()
            return dict(zip(nudges, torch.autograd.grad(total, [*nudges.values()]), strict=True))

    def _batches(self, rows: Sequence[int], start: int) -> Iterator[list[int]]:
        fed = self._length - start * self._resumes
        size = max(1, min(_FED_TOKENS // fed, _HELD_TOKENS // self._length))
        return (list(rows[at : at + size]) for at in range(0, len(rows), size))

    def _choose_shortcuts(self, logits: torch.Tensor) -> None:
        rounding = max(1e-4, 4 * torch.finfo(self._network.dtype).eps) * float(logits.abs().max())

        def agrees(skipped: int) -> bool:
            try:
                own = self._run(self._ids.expand(2, -1), _unchanged, self._first, skipped)
            except (AttributeError, IndexError, KeyError, RuntimeError, TypeError, ValueError):
                return False
            return float((own - logits).abs().max()) <= rounding

        # A recurrent layer's state may resume almost right, which rounding would hide.
        all_attend = len(self._anatomy.heads) == len(self._anatomy.layers)
        self._resumes = all_attend and self._network.takes(self._cache_name)
        self._resumes = self._resumes and agrees(0)
        self._skips = True
        self._skips = agrees(len(self._anatomy.layers) - 1)

    def _run(
        self,
        ids: torch.Tensor,
        edit: Edit,
        start: int = 0,
        skipped: int = 0,
        gradient: bool = False,
    ) -> torch.Tensor:
        """The last position's logits. Before `start` and in `skipped` layers, all is original."""
        start, skipped = start * self._resumes, skipped * self._skips
        with self._network.evaluating(), _memory_explained(), ExitStack() as changes:
            changes.enter_context(self._network.fast_products(ids[:, start:].numel()))
            cache = self._cache(start, len(ids)) if start else None
            for depth, layer in enumerate(self._anatomy.layers[:skipped]):
                states = self._original[Site("stream", depth + 1)][:, start:]
                output = self._anatomy.as_output(depth, states.expand(len(ids), -1, -1))
                changes.enter_context(mock.patch.object(layer, "forward", partial(_give, output)))
            with self._anatomy.editing(edit), torch.set_grad_enabled(gradient):
                output = self._call(ids, start, cache, keeps=bool(start))
                return _finite(logits_of(output)[:, -1].float().cpu())

    def _cache(self, start: int, rows: int) -> Any:
        """The original's keys and values before `start`, for so many rows."""
        if self._prefix[0] != start:
            self._prefix = start, self._call(self._ids[:, :start], keeps=True)[self._cache_name]
        cache = copy.deepcopy(self._prefix[1])
        for layer in cache.layers:
            layer.keys = layer.keys.expand(rows, -1, -1, -1)
            layer.values = layer.values.expand(rows, -1, -1, -1)
        return cache

    def _call(self, ids: torch.Tensor, start: int = 0, cache: Any = None, *, keeps: bool) -> Any:
        self._anatomy.forward_passes += 1
        self._anatomy.tokens += ids[:, start:].numel()
        ids = ids.to(self._network.device)
        inputs = {
            self._cache_name: cache,
            "use_cache": keeps,
            "attention_mask": torch.ones_like(ids),
            "logits_to_keep": 1,
        }
        known = {name: value for name, value in inputs.items() if self._network.takes(name)}
        return self._network.module(ids[:, start:].contiguous(), **known)


def first_difference(pairs: Sequence[Pair]) -> int:
    columns = zip(pairs[0].original, *(pair.varied for pair in pairs), strict=True)
    return next(at for at, tokens in enumerate(columns) if len(set(tokens)) > 1)


def _margins(logits: torch.Tensor, rivals: torch.Tensor) -> torch.Tensor:
    original, varied = logits.gather(1, rivals).double().unbind(1)
    return varied - original


def _keep(kept: dict[Site, torch.Tensor], site: Site, states: torch.Tensor) -> torch.Tensor:
    kept[site] = states.clone()  # a layer may add to its input in place
    return states


def _unchanged(site: Site, states: torch.Tensor) -> torch.Tensor:
    return states


def _give(output: Any, *args: Any, **kwargs: Any) -> Any:
    return output


def _finite(values: torch.Tensor) -> torch.Tensor:
    if values.isnan().any():
        raise TemplateLensError(
            "The model's logits or gradients are not numbers. If it is in float16, use float32 or "
            "bfloat16.",
            reason="no logits",
        )
    return values


@contextmanager
def _memory_explained() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if not out_of_memory(error):
            raise
        raise TemplateLensError(
            "The model ran out of memory while patching. Locate an earlier word, or use a "
            "shorter text, fewer variants, bfloat16 or a smaller model.",
            reason="out of memory",
        ) from None
