"""Time, forward passes, tokens and peak memory, counted outside the code under test."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import psutil
import torch


@dataclass
class Cost:
    seconds: float = 0.0
    passes: int = 0
    tokens: int = 0


@dataclass
class Meter:
    network: torch.nn.Module
    clock: Callable[[], float] = field(default=time.perf_counter)

    @contextmanager
    def adding_to(self, *costs: Cost) -> Iterator[None]:
        """Add this block's cost to each total. Padding counts as tokens."""
        fed: list[int] = []
        hook = self.network.get_input_embeddings().register_forward_pre_hook(
            lambda _, inputs: fed.append(inputs[0].numel())
        )
        start = self._now()
        try:
            yield
        finally:
            hook.remove()
        seconds = self._now() - start
        for cost in costs:
            cost.seconds += seconds
            cost.passes += len(fed)
            cost.tokens += sum(fed)

    def _now(self) -> float:
        if torch.accelerator.is_available():
            torch.accelerator.synchronize()
        return self.clock()


@dataclass
class Peak:
    bytes: int = 0


@contextmanager
def peak_memory() -> Iterator[Peak]:
    """The most that the process's resident memory grows in this block, sampled every 5 ms."""
    process, peak, done = psutil.Process(), Peak(), threading.Event()
    before = process.memory_info().rss

    def watch() -> None:
        while not done.wait(0.005):
            peak.bytes = max(peak.bytes, process.memory_info().rss - before)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()


def table(costs: dict[str, Cost], against: str) -> str:
    lines = [f"| | Seconds | Passes | Tokens | Time ÷ {against} |", "|---|--:|--:|--:|--:|"]
    for name, cost in costs.items():
        ratio = cost.seconds / costs[against].seconds
        lines.append(
            f"| {name} | {cost.seconds:.1f} | {cost.passes:,} | {cost.tokens:,} | {ratio:.2f} |"
        )
    return "\n".join(lines)
