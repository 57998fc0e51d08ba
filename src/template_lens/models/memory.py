"""How much one pass may hold, and what to do when that is too much."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch

from template_lens.errors import TemplateLensError
from template_lens.models.reader import Chunk, Node

# Small enough that whoever reads a chunk can make a few copies of it.
_CHUNK_VALUES = 2**22


@dataclass
class Budget:
    """The most that one pass takes. A model's readers share one, so a lesson is learnt once."""

    tokens: int = 1024
    # Values, not positions: 2**26 is 256 MB in float32.
    logits: int = 2**26

    def positions(self, vocabulary: int) -> int:
        return max(1, self.logits // vocabulary)

    def halve(self, error: Exception, *, tokens: int, logits: int, divisible: bool) -> None:
        """Allow half of the pass that raised this error, if it ran out of memory."""
        if not out_of_memory(error):
            raise error
        if not divisible:
            raise TemplateLensError(
                "The model ran out of memory even on the smallest batch. Use a shorter text, "
                "max_words, fewer variants, bfloat16 or a smaller model.",
                reason="out of memory",
            ) from None
        self.tokens = max(1, min(self.tokens, tokens // 2))
        self.logits = max(1, min(self.logits, logits // 2 or self.logits))


def out_of_memory(error: BaseException) -> bool:
    if isinstance(error, MemoryError | torch.OutOfMemoryError):
        return True
    # The CPU and MPS allocators raise a plain RuntimeError.
    phrases = ("out of memory", "can't allocate memory", "not enough memory")
    return isinstance(error, RuntimeError) and any(phrase in str(error) for phrase in phrases)


def log_probabilities(
    nodes: Sequence[Node], logits: torch.Tensor, values: int = _CHUNK_VALUES
) -> Iterator[Chunk]:
    """A reader's chunks, from a row of logits for each node."""
    size = max(1, values // logits.shape[-1])
    for start in range(0, len(nodes), size):
        chunk = logits[start : start + size].float().log_softmax(-1)
        if chunk[:, 0].isnan().any():
            raise TemplateLensError(
                "The model's logits are not numbers. If it is in float16, use float32 or bfloat16.",
                reason="no logits",
            )
        yield list(nodes[start : start + size]), chunk
