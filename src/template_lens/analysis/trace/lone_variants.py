"""Variants that differ from the original in one slot only.

A small slot may leave a large result's first digit as it is in most variants, and the matching test
then has too many ties. So the values are chosen from a larger draw, by the text alone.
"""

import math
from collections import Counter
from collections.abc import Sequence

from template_lens.analysis.classify.matching import LEVEL, least_p
from template_lens.analysis.classify.variants import Reading
from template_lens.text.carrying.filling import refill
from template_lens.text.carrying.setup import Setup, with_values
from template_lens.text.slots.values import draw_alone

# Beside the original. The matching test needs four, and more where fills open alike.
VARIANTS_PER_SLOT = 7
_LEAST_VARIANTS, _MOST_VARIANTS = 4, 11
_DRAWN = 28

# Each slot's value in one variant.
Values = tuple[str, ...]
# A word's tokens in each variant, and how often it stands in the answer.
_Word = tuple[list[list[int]], int]


def lone_variants(setup: Setup, reading: Reading, slot: int) -> list[Values]:
    """The original, and then the variants under which most of the slot's words can be tested."""
    original, seed = setup.values[0], reading.settings.seed
    drawn = draw_alone(setup.problem.prompt, setup.slots, setup.outline, slot, _DRAWN, seed)
    values = [original, *(with_value(original, slot, own) for own in drawn)]
    if spoilt_words(setup, values):
        # One coefficient seldom changes alone and leaves the roots whole.
        sound = [own for own in values[1:] if not spoilt_words(setup, [original, own])]
        values = [original, *sound] if len(sound) >= _LEAST_VARIANTS else values
    if len(values) <= VARIANTS_PER_SLOT + 1:
        return values
    decisions = refill(setup.outline, setup.decisions, values)
    counts = Counter(own.fills for own in decisions if own.derived)
    # The line break stands for the next word, which parts 14 from 140.
    encode = reading.model.tokenizer.encode_text
    words = [([encode(f"{text}\n").ids for text in fills], n) for fills, n in counts.items()]
    return [values[at] for at in _choose(words, len(values))]


def spoilt_words(setup: Setup, values: Sequence[Values]) -> set[int]:
    """The words that were free of doubt, and that these values put in doubt."""
    pairs = enumerate(zip(setup.decisions, with_values(setup, values).decisions, strict=True))
    return {index for index, (old, new) in pairs if new.doubt and not old.doubt}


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
