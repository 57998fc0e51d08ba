"""The values that each slot takes in the variants."""

import random
from collections.abc import Sequence
from itertools import cycle, islice

from template_lens.text.arithmetic.numbers import number_in
from template_lens.text.carrying.outline import Outline
from template_lens.text.carrying.surroundings import Surroundings
from template_lens.text.english.constants import rate_limit
from template_lens.text.slots.number_draws import NumberSearch, number_pool
from template_lens.text.slots.replacements import draw_words
from template_lens.text.slots.slot import Slot


def draw_values(
    prompt: str, slots: Sequence[Slot], outline: Outline, variants: int, seed: int
) -> list[tuple[str, ...]]:
    """For each variant, the value of each slot. Variant 0 is the original."""
    rng = random.Random(seed)
    count = variants - 1
    columns = {
        index: list(islice(cycle(slot.choices), count))
        for index, slot in enumerate(slots)
        if slot.choices is not None
    }
    text = prompt + "\n" + "".join(outline.words)
    for index, slot in enumerate(slots):
        if index not in columns and number_in(slot.text) is None:
            taken = {value.casefold() for column in columns.values() for value in column}
            columns[index] = draw_words(slot, text, count, rng, taken)
    columns |= _draw_numbers(prompt, slots, outline, columns, count, rng)
    drawn = zip(*(columns[index] for index in range(len(slots))), strict=True)
    return [tuple(slot.text for slot in slots), *drawn]


def _draw_numbers(
    prompt: str,
    slots: Sequence[Slot],
    outline: Outline,
    given: dict[int, list[str]],
    count: int,
    rng: random.Random,
) -> dict[int, list[str]]:
    numbers = {index: slot for index, slot in enumerate(slots) if number_in(slot.text) is not None}
    pools = {
        # A slot keeps its own value only where no other lets the arithmetic come out.
        index: [*_pool(prompt, slot, rng), slot.text]
        for index, slot in numbers.items()
        if index not in given
    }
    if not pools:
        return {}
    search = NumberSearch({f"s{index}": slot.text for index, slot in numbers.items()}, outline)
    columns: dict[int, list[str]] = {index: [] for index in pools}
    for variant in range(count):
        choices = {f"s{i}": pools[i] if i in pools else [given[i][variant]] for i in numbers}
        drawn = search.draw(choices, rng)
        for index, column in columns.items():
            column.append(drawn[f"s{index}"])
    return columns


def _pool(prompt: str, slot: Slot, rng: random.Random) -> list[str]:
    percent = any(Surroundings.of_span(prompt, *span).percent for span in slot.spans)
    pool = number_pool(slot.text, percent, rng)
    limit = min(rate_limit(prompt, end) for _, end in slot.spans)
    return [text for text in pool if (number_in(text) or 0) <= limit] or pool
