"""Variants that differ from the original in one slot only.

A small slot may leave a large result's first digit as it is in most variants, and the matching test
then has too many ties. So the values are chosen from a larger draw, by the text alone.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from template_lens.analysis.classify.matching import LEVEL, least_p
from template_lens.analysis.classify.variants import Reading
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.setup import Setup
from template_lens.text.slots.values import draw_alone

# Beside the original. The matching test needs four, and more where fills open alike.
VARIANTS_PER_SLOT = 7
_MOST_VARIANTS = 11
_DRAWN = 28

# Each slot's value in one variant.
Values = tuple[str, ...]
# The answer's words under some variants' values, given those words that a model wrote.
Fill = Callable[[Sequence[Values], Mapping[int, Decision]], Sequence[Decision]]
# A word's tokens in each variant, and how often it stands in the answer.
_Word = tuple[list[list[int]], int]


def lone_variants(setup: Setup, reading: Reading, fill: Fill, slot: int) -> list[Values]:
    """The original, and then the variants under which most of the slot's words can be tested."""
    seed = reading.settings.seed
    drawn = draw_alone(setup.problem.prompt, setup.slots, setup.outline, slot, _DRAWN, seed)
    values = [setup.values[0], *(with_value(setup.values[0], slot, own) for own in drawn)]
    if len(drawn) <= VARIANTS_PER_SLOT:
        return values
    counts = Counter(own.fills for own in fill(values, {}) if own.checked)
    # The line break stands for the next word, which parts 14 from 140.
    encode = reading.model.tokenizer.encode_text
    words = [([encode(f"{text}\n").ids for text in fills], n) for fills, n in counts.items()]
    return [values[at] for at in _choose(words, len(values))]


def _choose(words: Sequence[_Word], count: int) -> list[int]:
    """The first variants, or else those that are found by adding the most useful one at a time."""

    def shortfalls(chosen: list[int]) -> list[tuple[float, int]]:
        """For each word that cannot be tested: how far it is from that, and its repeats."""
        least = ((least_p([tokens[at] for at in chosen]), repeats) for tokens, repeats in words)
        return [(math.log(p / LEVEL), repeats) for p, repeats in least if p >= LEVEL]

    def untested(chosen: list[int]) -> int:
        return sum(repeats for _, repeats in shortfalls(chosen))

    def distance(chosen: list[int]) -> float:
        return sum(gap * repeats for gap, repeats in shortfalls(chosen))

    best, grown = list(range(VARIANTS_PER_SLOT + 1)), [0]
    while untested(best) and len(grown) < min(count, _MOST_VARIANTS + 1):
        grown = min(([*grown, at] for at in range(count) if at not in grown), key=distance)
        if len(grown) > VARIANTS_PER_SLOT:
            best = min(best, grown, key=untested)
    return best


def with_value(values: Values, slot: int, value: str) -> Values:
    return (*values[:slot], value, *values[slot + 1 :])
