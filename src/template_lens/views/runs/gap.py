"""The spread of accuracy over the sets of variants, drawn beside the originals' accuracy."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from rich.console import RenderableType

from template_lens.printable import counted
from template_lens.results.summary import Summary
from template_lens.views.common.terminal import Prose, heading, text

# Sets that lie within one step of the axis are stacked.
_STEPS = 50
_LEAST_MARGIN = 3
_MEANING = "a set has one variant of each original, so it is the same test with other values"


class Spread(NamedTuple):
    """A place is a share of the axis's length."""

    # The percentages that the axis marks, at equal distances.
    ticks: range
    originals: float
    # The places of the sets, by step.
    stacks: dict[int, list[float]]
    # What the two rows say.
    of_originals: str
    of_sets: str
    meaning: str = _MEANING


def spread(summary: Summary) -> Spread | None:
    if summary.pairing is None or not summary.pairing.sets:
        return None
    sets = sorted(100 * accuracy for accuracy in summary.pairing.sets)
    originals = 100 * summary.measures["originals"].value
    ticks = _ticks(min(originals, sets[0]), max(originals, sets[-1]))

    def place(percent: float) -> float:
        return (percent - ticks[0]) / (ticks[-1] - ticks[0])

    stacks = {step: list(each) for step, each in groupby(map(place, sets), _step)}
    span = " to ".join(dict.fromkeys(f"{end:.1f}%" for end in (sets[0], sets[-1])))
    of_sets = f"{counted(len(sets), 'set')} of variants: {span}"
    return Spread(ticks, place(originals), stacks, f"Originals: {originals:.1f}%", of_sets)


def in_the_terminal(summary: Summary) -> Iterator[RenderableType]:
    if (drawn := spread(summary)) is None:
        return
    yield heading("Final answers right", drawn.meaning)
    yield _row({_step(drawn.originals): 1}, drawn.of_originals)
    yield _row({step: len(stack) for step, stack in drawn.stacks.items()}, drawn.of_sets)
    low, high = f"{drawn.ticks[0]}%", f"{drawn.ticks[-1]}%"
    yield Prose(text(low + high.rjust(_STEPS + 1 - len(low)), "dim"), wrap=False)


def _row(counts: dict[int, int], label: str) -> Prose:
    signs = {step: "o" if n == 1 else str(n) if n < 10 else "#" for step, n in counts.items()}
    line = (
        text(signs[at], "bold") if at in signs else text(".", "dim") for at in range(_STEPS + 1)
    )
    return Prose(*line, f"  {label}", wrap=False)


def _step(place: float) -> int:
    return round(_STEPS * place)


def _ticks(lowest: float, highest: float) -> range:
    step = 5 if highest - lowest <= 20 else 10 if highest - lowest <= 50 else 20
    first = max(0, step * math.floor((lowest - _LEAST_MARGIN) / step))
    last = min(100, step * math.ceil((highest + _LEAST_MARGIN) / step))
    return range(first, last + 1, step)
