"""The spread of accuracy over the sets of variants, drawn beside the originals' accuracy."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rich.console import RenderableType

from template_lens.printable import counted
from template_lens.results.summary import Summary
from template_lens.views.common.terminal import Prose, heading, text

# Sets that lie within one step of the axis are stacked.
_STEPS = 50
_LEAST_MARGIN = 3


class Spread(NamedTuple):
    """Each place is a step of the axis, from 0 to `steps`."""

    # The percentages that the axis marks, at equal distances.
    ticks: range
    originals: int
    # How many sets lie at each place.
    sets: Counter[int]
    # What the two rows say.
    of_originals: str
    of_sets: str
    steps: int = _STEPS
    meaning: str = (
        "a set has one variant of each original, so it is the same test with other values"
    )


def spread(summary: Summary) -> Spread | None:
    if summary.pairing is None or not summary.pairing.sets:
        return None
    sets = [100 * accuracy for accuracy in summary.pairing.sets]
    originals = 100 * summary.measures["originals"].value
    ticks = _ticks(min(originals, *sets), max(originals, *sets))

    def place(percent: float) -> int:
        return round(_STEPS * (percent - ticks[0]) / (ticks[-1] - ticks[0]))

    span = f"{min(sets):.1f}% to {max(sets):.1f}%" if min(sets) < max(sets) else f"{sets[0]:.1f}%"
    return Spread(
        ticks,
        place(originals),
        Counter(map(place, sets)),
        f"Originals: {originals:.1f}%",
        f"{counted(len(sets), 'set')} of variants: {span}",
    )


def in_the_terminal(summary: Summary) -> Iterator[RenderableType]:
    def row(counts: Counter[int], label: str) -> Prose:
        signs = {place: "o" if n == 1 else str(n) if n < 10 else "#" for place, n in counts.items()}
        line = (text(signs[at], "bold") if at in signs else text(".", "dim") for at in places)
        return Prose(*line, f"  {label}", wrap=False)

    if (drawn := spread(summary)) is None:
        return
    places = range(_STEPS + 1)
    yield heading("Final answers right", drawn.meaning)
    yield row(Counter([drawn.originals]), drawn.of_originals)
    yield row(drawn.sets, drawn.of_sets)
    low, high = f"{drawn.ticks[0]}%", f"{drawn.ticks[-1]}%"
    yield Prose(text(low + high.rjust(len(places) - len(low)), "dim"), wrap=False)


def _ticks(lowest: float, highest: float) -> range:
    step = 5 if highest - lowest <= 20 else 10 if highest - lowest <= 50 else 20
    first = max(0, step * math.floor((lowest - _LEAST_MARGIN) / step))
    last = min(100, step * math.ceil((highest + _LEAST_MARGIN) / step))
    return range(first, last + 1, step)
