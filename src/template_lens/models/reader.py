"""How the analyses see a model: next-token distributions after token sequences."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

import torch

from template_lens.models.backend import Node as Node
from template_lens.models.schedule import CPU, Schedule


# Some nodes, and a row of log-probabilities for each.
Chunk = tuple[list[Node], torch.Tensor]


class Reader(ABC):
    """Reads one model for one analysis. Batching, caching and rollback hide behind it."""

    def __init__(self) -> None:
        self.root = Node()
        self.schedule = CPU
        self.forward_passes = 0
        self.tokens = 0
        # How many tokens the finished text has, where that is known. Set it before reading:
        # under LongRoPE, the length of a text changes the logits at its start.
        self.finished_length = 0
        # The length above which it does so.
        self.rope_switch: int | None = None

    def follow(self, schedule: Schedule) -> None:
        """Take this schedule in place of the device's own. Call it before reading."""
        self.schedule = schedule

    @abstractmethod
    def read(self, nodes: Sequence[Node]) -> Iterator[Chunk]:
        """The next token's log-probabilities after each distinct node, in any order.

        They come in chunks of bounded size: some nodes, and a float32 tensor on the model's
        device with a row for each. After the root, which has no tokens, they are uniform.
        To check them here would wait for the device, so whoever reads must look out for NaN.
        """

    def keep(self, nodes: Iterable[Node]) -> None:
        """Allow the reader to forget all but the paths to these nodes. It changes no result."""
        self.keep_under(self.root, nodes)

    def keep_under(self, root: Node, nodes: Iterable[Node]) -> None:  # noqa: B027
        """The same for one tree, where the reader is given the nodes of several."""
