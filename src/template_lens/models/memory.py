"""How much one pass may hold, and what to do when that is too much."""

from dataclasses import dataclass, replace

import torch

from template_lens.errors import TemplateLensError
from template_lens.models.devices import free_memory
from template_lens.models.network import Network
from template_lens.models.schedule import CPU, Schedule

# Shares of the free memory. The cache keeps half as much again to spare.
_CACHE_SHARE = 0.4
_SHARE_OF_EACH_OTHER_USE = 0.1
# Rough sizes: a token's activations in hidden widths, and the masks' bytes for each product.
_WIDTHS_PER_TOKEN = 16
_BYTES_PER_PRODUCT = 24
# Memory may have been short only for a while, so a halved pass grows again after this many.
_PASSES_BEFORE_GROWING = 32


def fit_to_memory(schedule: Schedule, network: Network) -> Schedule:
    """The schedule, with no size above what the memory that is now free allows."""
    free = min(map(free_memory, network.devices))
    share, size = free * _SHARE_OF_EACH_OTHER_USE, network.dtype.itemsize
    width = _size(network, "hidden_size", 4096)

    def fitting(most: int, each: float, memory: float = share) -> int:
        return max(1, min(most, int(memory / each)))

    return replace(
        schedule,
        pass_tokens=fitting(schedule.pass_tokens, _WIDTHS_PER_TOKEN * width * size),
        pass_values=fitting(schedule.pass_values, size),
        chunk_values=fitting(schedule.chunk_values, 16),
        held_values=fitting(schedule.held_values, 4),
        pass_products=fitting(schedule.pass_products, _BYTES_PER_PRODUCT),
        cache_tokens=fitting(
            schedule.cache_tokens, _cached_values(network, width) * size, free * _CACHE_SHARE
        ),
    )


def _cached_values(network: Network, width: int) -> int:
    """The keys' and values' size for one token."""
    heads = _size(network, "num_attention_heads", 1)
    layer = _size(network, "num_key_value_heads", heads) * _size(
        network, "head_dim", width // heads
    )
    return 2 * layer * _size(network, "num_hidden_layers", 32)


def _size(network: Network, setting: str, otherwise: int) -> int:
    value = network.setting(setting)
    return value if isinstance(value, int) and value > 0 else max(1, otherwise)


@dataclass
class Budget:
    """The most that one pass takes. It halves when a pass runs out of memory."""

    tokens: int = CPU.pass_tokens
    # Values, not positions.
    logits: int = CPU.pass_values

    def __post_init__(self) -> None:
        self._most = self.tokens, self.logits
        self._passes = 0

    def positions(self, vocabulary: int) -> int:
        return max(1, self.logits // vocabulary)

    def halve(self, error: Exception, *, tokens: int, logits: int, divisible: bool) -> None:
        """Allow half of the pass that raised this error, if it ran out of memory."""
        if not out_of_memory(error):
            raise error
        if not divisible:
            self.tokens, self.logits = self._most
            raise TemplateLensError(
                "The model ran out of memory even on the smallest batch. Use a shorter text, "
                "max_words, fewer variants, bfloat16 or a smaller model.",
                reason="out of memory",
            ) from None
        self.tokens = max(1, min(self.tokens, tokens // 2))
        self.logits = max(1, min(self.logits, logits // 2 or self.logits))
        self._passes = 0

    def note_success(self) -> None:
        self._passes += 1
        if self._passes % _PASSES_BEFORE_GROWING == 0:
            self.tokens = min(self._most[0], 2 * self.tokens)
            self.logits = min(self._most[1], 2 * self.logits)


def out_of_memory(error: BaseException) -> bool:
    if isinstance(error, TemplateLensError):
        return error.reason == "out of memory"
    if isinstance(error, MemoryError | torch.OutOfMemoryError):
        return True
    # The CPU and MPS allocators raise a plain RuntimeError.
    phrases = ("out of memory", "can't allocate memory", "not enough memory")
    return isinstance(error, RuntimeError) and any(phrase in str(error) for phrase in phrases)
