"""Time, passes, attention calls, transfers and memory, counted outside the code under test."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields
from typing import Any
from unittest.mock import patch

import psutil
import torch

# The ways in which a tensor's values reach Python. On a GPU each waits for the device.
_TRANSFERS = ("item", "tolist", "cpu", "__bool__", "__int__", "__float__", "__index__")


@dataclass
class Cost:
    seconds: float = 0.0
    # Outside the network's forward, and not waiting for a transfer.
    host_seconds: float = 0.0
    passes: int = 0
    tokens: int = 0
    attention_calls: int = 0
    transfers: int = 0

    def add(self, other: "Cost", times: int = 1) -> None:
        for part in fields(self):
            setattr(self, part.name, getattr(self, part.name) + times * getattr(other, part.name))


@dataclass
class Meter:
    network: Any
    clock: Callable[[], float] = time.perf_counter

    @contextmanager
    def adding_to(self, *costs: Cost) -> Iterator[None]:
        """Add this block's cost to each total. Padding counts as tokens."""
        watch = _Watch(self.network, self.clock)
        with watch.installed():
            start = self._now()
            yield
            watch.cost.seconds = self._now() - start
        watch.cost.host_seconds = watch.cost.seconds - watch.seconds_away
        for cost in costs:
            cost.add(watch.cost)

    def _now(self) -> float:
        if self.network.device.type != "cpu":
            torch.accelerator.synchronize()
        return self.clock()


class _Watch:
    def __init__(self, network: Any, clock: Callable[[], float]) -> None:
        self._network, self._clock, self._device = network, clock, network.device.type
        self.cost = Cost()
        self.seconds_away = 0.0
        self._in_pass_since: float | None = None

    @contextmanager
    def installed(self) -> Iterator[None]:
        network, functional = self._network, torch.nn.functional
        attention = self._counting_calls(functional.scaled_dot_product_attention)
        with ExitStack() as stack:
            for change in (
                network.register_forward_pre_hook(self._enter_pass),
                network.register_forward_hook(self._leave_pass),
                network.get_input_embeddings().register_forward_pre_hook(self._count_tokens),
                patch.object(functional, "scaled_dot_product_attention", attention),
                *(patch.object(torch.Tensor, name, self._transfer(name)) for name in _TRANSFERS),
            ):
                stack.enter_context(change)
            yield

    def _enter_pass(self, *_: Any) -> None:
        self._in_pass_since = self._clock()

    def _leave_pass(self, *_: Any) -> None:
        self.seconds_away += self._clock() - (self._in_pass_since or 0.0)
        self._in_pass_since = None

    def _count_tokens(self, _: Any, inputs: tuple[torch.Tensor]) -> None:
        self.cost.passes += 1
        self.cost.tokens += inputs[0].numel()

    def _counting_calls(self, attention: Callable[..., Any]) -> Callable[..., Any]:
        def counted(*arguments: Any, **options: Any) -> Any:
            self.cost.attention_calls += 1
            return attention(*arguments, **options)

        return counted

    def _transfer(self, name: str) -> Callable[..., Any]:
        method = getattr(torch.Tensor, name)

        def counted(tensor: torch.Tensor, *arguments: Any, **options: Any) -> Any:
            if tensor.device.type != self._device or hasattr(tensor, "on_host"):
                return method(tensor, *arguments, **options)
            start = self._clock()
            value = method(tensor, *arguments, **options)
            self.cost.transfers += 1
            if self._in_pass_since is None:
                self.seconds_away += self._clock() - start
            if name == "cpu":
                # Where the device is the host, only a mark tells the copy from the original.
                value = value.detach()
                value.on_host = True
            return value

        return counted


@dataclass
class Peak:
    bytes: int = 0


@contextmanager
def peak_memory(device: torch.device) -> Iterator[Peak]:
    """The most that memory grows in this block: a GPU's tensors, or else the resident set."""
    peak = Peak()
    if device.type == "cuda":
        before = torch.cuda.memory_allocated(device)
        torch.cuda.reset_peak_memory_stats(device)
        yield peak
        peak.bytes = torch.cuda.max_memory_allocated(device) - before
        return
    process, done = psutil.Process(), threading.Event()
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


def table(costs: dict[str, Cost], against: str, layers: int) -> str:
    lines = [
        "| | Seconds | Host seconds | Passes | Tokens | Attention calls per layer and pass "
        f"| Transfers | Time ÷ {against} |",
        "|---|" + "--:|" * 7,
    ]
    for name, cost in costs.items():
        lines.append(
            f"| {name} | {cost.seconds:.2f} | {cost.host_seconds:.2f} | {cost.passes:,} "
            f"| {cost.tokens:,} | {cost.attention_calls / max(1, cost.passes * layers):.2f} "
            f"| {cost.transfers:,} | {cost.seconds / costs[against].seconds:.2f} |"
        )
    return "\n".join(lines)
