"""Calling a torch module for its logits, whatever its forward takes, and leaving it unchanged."""

import inspect
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cached_property
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.overrides import TorchFunctionMode

from template_lens.errors import TemplateLensError
from template_lens.models.devices import host_tensor, send

# The names under which configurations give the length of their context.
_CONTEXT_SETTINGS = ("max_position_embeddings", "n_positions", "max_seq_len", "context_length")
# On fewer, oneDNN takes longer to lay the weights out than it saves.
_LEAST_ONEDNN_TOKENS = 24
# Its product is copied, which for a pass's logits would double the memory.
_MOST_ONEDNN_VALUES = 2**24
# A pass sets a few of the module's flags and puts them back, so two must never overlap.
_ONE_AT_A_TIME = threading.RLock()
# Not cuDNN's, which plans afresh for each new shape, and nearly every pass here has one.
_KERNELS = [
    SDPBackend.FLASH_ATTENTION,
    SDPBackend.EFFICIENT_ATTENTION,
    SDPBackend.MATH,
    SDPBackend.OVERRIDEABLE,
]


class _ThroughOneDnn(TorchFunctionMode):
    """Multiplies float32 matrices with oneDNN, twice as fast as torch's default on AMD's CPUs."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.nn.functional.linear and not kwargs and not torch.is_grad_enabled():
            tensors = [own for own in args if own is not None]
            plain = all(type(own) in (torch.Tensor, torch.nn.Parameter) for own in tensors)
            plain &= all(own.is_cpu and own.dtype == torch.float32 for own in tensors)
            if plain and args[0].shape[:-1].numel() * len(args[1]) <= _MOST_ONEDNN_VALUES:
                # oneDNN keeps a kernel for each shape, so the rows are padded to a few sizes.
                rows = args[0].flatten(0, -2) if args[0].ndim > 1 else args[0][None]
                step = max(8, 2 ** (len(rows).bit_length() - 4))
                padded = torch.nn.functional.pad(rows, (0, 0, 0, -len(rows) % step))
                product = func(padded.to_mkldnn(), *args[1:]).to_dense()
                return product[: len(rows)].view(*args[0].shape[:-1], -1)
        return func(*args, **(kwargs or {}))


class Network:
    """A causal language model's module, and what is known about how to call it."""

    def __init__(self, module: torch.nn.Module) -> None:
        self.module = module
        config: Any = getattr(module, "config", None)
        self.config = config.get_text_config() if hasattr(config, "get_text_config") else config
        self._parts = list(module.modules())
        self._arguments = _arguments(module)
        # These are set by the checks at load.
        self.vocabulary = 1
        self.selects_logits = False
        self.steps_in_batches = False

    @property
    def device(self) -> torch.device:
        """Where inputs go. Weights that are offloaded fetch their inputs themselves."""
        placed = (weight.device for weight in self.module.parameters() if not weight.is_meta)
        return next(placed, torch.device("cpu"))

    @cached_property
    def devices(self) -> set[torch.device]:
        """Where the weights were when this was first asked."""
        return {w.device for w in self.module.parameters() if not w.is_meta} or {self.device}

    @property
    def dtype(self) -> torch.dtype:
        floats = (w.dtype for w in self.module.parameters() if w.is_floating_point())
        return next(floats, torch.float32)

    def setting(self, name: str) -> Any:
        return getattr(self.config, name, None)

    def takes(self, argument: str) -> bool:
        return argument in self._arguments

    @property
    def context_length(self) -> int | None:
        lengths = map(self.setting, _CONTEXT_SETTINGS)
        return next((n for n in lengths if isinstance(n, int) and n > 0), None)

    @property
    def rope_switch(self) -> int | None:
        """Under LongRoPE, the length above which every position is encoded differently."""
        rope = self.setting("rope_parameters") or self.setting("rope_scaling")
        for part in [rope, *rope.values()] if isinstance(rope, dict) else []:
            if isinstance(part, dict) and part.get("rope_type", part.get("type")) == "longrope":
                name = "original_max_position_embeddings"
                return int(part.get(name) or self.setting(name))
        return None

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        """No dropout, gradients or cuDNN attention inside this block, and the old modes after."""
        with _ONE_AT_A_TIME, torch.no_grad(), sdpa_kernel(_KERNELS):
            training = [part for part in self._parts if part.training]
            try:
                for part in training:
                    part.training = False
                yield
            finally:
                for part in training:
                    part.training = True

    def fast_products(self, tokens: int) -> AbstractContextManager[object]:
        """For a pass of this many tokens. A compiled network chooses its own kernels."""
        applies = self.device.type == "cpu" and self.dtype == torch.float32
        has_onednn = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
        applies &= has_onednn and not hasattr(self.module, "_orig_mod")
        return _ThroughOneDnn() if applies and tokens >= _LEAST_ONEDNN_TOKENS else nullcontext()

    def call(self, ids: torch.Tensor, **inputs: Any) -> Any:
        """The module's output, given those of the inputs that it has a name for."""
        inputs = {"use_cache": False, **inputs}
        known = {name: value for name, value in inputs.items() if self.takes(name)}
        if getattr(self.config, "return_dict", True) is False:
            known["return_dict"] = True
        with self.evaluating(), self.fast_products(ids.numel()):
            if self.takes("input_ids"):
                return self.module(input_ids=ids, **known)
            return self.module(ids, **known)

    def logits(
        self, rows: Sequence[Sequence[int]], wanted: Sequence[int], **inputs: torch.Tensor
    ) -> torch.Tensor:
        """A row of logits for each wanted position, counted through the equally long rows."""
        if (highest := max(map(max, rows))) >= self.vocabulary:
            raise TemplateLensError(
                f"The text holds token {highest}, but the network knows only {self.vocabulary} "
                "tokens. Use the tokenizer that it was trained with."
            )
        device = self.device
        ids, index = send(host_tensor(rows), device), send(host_tensor(wanted), device)
        inputs = {name: send(value, device) for name, value in inputs.items()}
        with self.evaluating(), self._selecting(index) as selected:
            logits = logits_of(self.call(ids, **inputs)).flatten(0, -2)
        return logits if selected else logits.index_select(0, index.to(logits.device))

    @contextmanager
    def _selecting(self, index: torch.Tensor) -> Iterator[list[bool]]:
        """Give the head only these positions. The list is filled once that has happened.

        `logits_to_keep` would do for one row, but in transformers 5.17 not for several.
        """
        selected: list[bool] = []

        def select(head: torch.nn.Module, inputs: tuple[torch.Tensor]) -> torch.Tensor:
            selected.append(True)
            (states,) = inputs
            return states.flatten(0, -2).index_select(0, index.to(states.device))[None]

        module: Any = self.module
        with ExitStack() as hooks:
            if self.selects_logits:
                hooks.enter_context(
                    module.get_output_embeddings().register_forward_pre_hook(select)
                )
            yield selected

    def pad(self, rows: Sequence[Sequence[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        """Right-padded token ids, and their attention mask."""
        width = max(map(len, rows))
        ids = [[*row, *[0] * (width - len(row))] for row in rows]
        mask = [[1] * len(row) + [0] * (width - len(row)) for row in rows]
        device = self.device
        return torch.tensor(ids, device=device), torch.tensor(mask, device=device)


def logits_of(output: Any) -> torch.Tensor:
    logits = output.get("logits") if isinstance(output, dict) else getattr(output, "logits", output)
    if not isinstance(logits, torch.Tensor):
        raise TemplateLensError(
            "The network gives no logits, so it is not a causal language model. Pass one with "
            "its language-model head, as AutoModelForCausalLM loads it."
        )
    return logits


def _arguments(module: Any) -> frozenset[str]:
    """The named arguments of a forward, seen through torch.compile and PEFT wrappers."""
    module = getattr(module, "_orig_mod", module)
    if hasattr(module, "peft_config") and hasattr(module, "get_base_model"):
        module = module.get_base_model()
    return frozenset(inspect.signature(module.forward).parameters)
