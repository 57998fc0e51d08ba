"""A decoder's layers and attention heads, found by watching one pass and not from a table."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, Literal, NamedTuple

import torch
from torch import nn

from template_lens.errors import TemplateLensError
from template_lens.models.network import Network


class Site(NamedTuple):
    """An activation, of the shape [rows, positions, width]."""

    # The residual stream after this many layers, or the heads' outputs in the next layer.
    kind: Literal["stream", "heads"]
    depth: int


# Given each activation in turn. What it returns takes that activation's place.
Edit = Callable[[Site, torch.Tensor], torch.Tensor]


class Anatomy:
    def __init__(self, module: nn.Module) -> None:
        # Compiled code would pass the hooks by.
        self.network = Network(getattr(module, "_orig_mod", module))
        stacks = [part for part in module.modules() if isinstance(part, nn.ModuleList)]
        self.layers = list(max(stacks, key=_size, default=[]))
        # For each layer with attention: its output projection, and how many heads feed that.
        self._projections: dict[int, nn.Module] = {}
        self.heads: dict[int, int] = {}
        # For each layer that returns a tuple: how many things follow the stream in it.
        self._extras: dict[nn.Module, int] = {}
        self._watch_a_pass()
        # The work that patching has taken.
        self.forward_passes = self.tokens = 0

    def as_output(self, depth: int, states: torch.Tensor) -> Any:
        """A stream, as that layer would return it."""
        extras = self._extras.get(self.layers[depth])
        return states if extras is None else (states, *[None] * extras)

    @contextmanager
    def editing(self, edit: Edit) -> Iterator[None]:
        """Pass every site's activation through `edit`, inside this block only."""
        with ExitStack() as hooks:
            for site, part in self._inputs():
                hook = partial(_edit_input, partial(edit, site))
                hooks.enter_context(part.register_forward_pre_hook(hook, with_kwargs=True))
            for depth, layer in enumerate(self.layers, start=1):
                hook = partial(_edit_output, partial(edit, Site("stream", depth)))
                hooks.enter_context(layer.register_forward_hook(hook))
            yield

    def _inputs(self) -> Iterator[tuple[Site, nn.Module]]:
        yield from ((Site("stream", 0), layer) for layer in self.layers[:1])
        yield from ((Site("heads", depth), part) for depth, part in self._projections.items())

    def _watch_a_pass(self) -> None:
        """An attention's output projection is the last of its matrices to be called."""
        last: dict[int, tuple[nn.Module, nn.Module, torch.Size]] = {}
        shapes: list[torch.Size] = []

        def note_call(depth: int, attention: nn.Module, part: nn.Module, inputs: Any) -> None:
            if inputs and isinstance(inputs[0], torch.Tensor):
                last[depth] = attention, part, inputs[0].shape

        def note_output(layer: nn.Module, inputs: Any, output: Any) -> None:
            if isinstance(output, tuple):
                self._extras[layer] = len(output) - 1

        def note_stream(site: Site, states: torch.Tensor) -> torch.Tensor:
            shapes.append(states.shape[:-1])
            return states

        ids = torch.zeros(1, 3, dtype=torch.long, device=self.network.device)
        with ExitStack() as hooks, self.network.evaluating(), self.editing(note_stream):
            for depth, layer in enumerate(self.layers):
                hooks.enter_context(layer.register_forward_hook(note_output))
                for attention, part in _attention_matrices(layer):
                    hook = partial(note_call, depth, attention)
                    hooks.enter_context(part.register_forward_pre_hook(hook))
            self.network.call(ids, attention_mask=torch.ones_like(ids))
        if shapes != [ids.shape] * (len(self.layers) + 1):
            raise TemplateLensError(
                f"{type(self.network.module).__name__} is not a stack of layers around one "
                "residual stream, so it cannot be patched. Use one of transformers' common "
                "decoders."
            )
        for depth, (attention, part, shape) in last.items():
            count = getattr(attention, "num_heads", self.network.setting("num_attention_heads"))
            if isinstance(count, int) and shape[:-1] == ids.shape and shape[-1] % count == 0:
                self._projections[depth], self.heads[depth] = part, count


def _size(module: nn.Module) -> int:
    return sum(weight.numel() for weight in module.parameters())


def _attention_matrices(layer: nn.Module) -> Iterator[tuple[nn.Module, nn.Module]]:
    for attention in layer.modules():
        if attention is not layer and "Attention" in type(attention).__name__:
            for part in attention.children():
                if any(weight.ndim > 1 for weight in (*part.parameters(), *part.buffers())):
                    yield attention, part


def _edit_input(edit: Callable[..., Any], _: nn.Module, args: Any, kwargs: Any) -> Any:
    if args:
        return (edit(args[0]), *args[1:]), kwargs
    return args, {**kwargs, "hidden_states": edit(kwargs["hidden_states"])}


def _edit_output(edit: Callable[..., Any], _: nn.Module, inputs: Any, output: Any) -> Any:
    if isinstance(output, tuple | list):
        return (edit(output[0]), *output[1:])
    return edit(output)
