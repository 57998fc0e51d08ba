"""The values that each slot takes in the variants."""

import random
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import cycle, islice

from template_lens.text.arithmetic.formula import Tree, compute, names
from template_lens.text.arithmetic.notation import Notation
from template_lens.text.arithmetic.numbers import number_in
from template_lens.text.carrying.outline import Outline
from template_lens.text.english.plausible import fits_article, follows_article
from template_lens.text.slots.conditions import Conditions, Limit
from template_lens.text.slots.number_draws import (
    ALONE_WEIGHTS,
    DRAW_WEIGHTS,
    DrawWeights,
    NumberSearch,
)
from template_lens.text.slots.number_pools import Option, options_for, written_like
from template_lens.text.slots.replacements import draw_words
from template_lens.text.slots.slot import Slot
from template_lens.text.slots.steps import Steps

# With fewer first digits than this among a slot's values, the matching test has too many ties.
_ENOUGH_OPENINGS = 4


def draw_values(
    prompt: str,
    slots: Sequence[Slot],
    outline: Outline,
    variants: int,
    seed: int,
    weights: DrawWeights = DRAW_WEIGHTS,
) -> list[tuple[str, ...]]:
    """For each variant, the value of each slot. Variant 0 is the original."""
    rng = random.Random(seed)
    count = variants - 1
    answer = "".join(outline.words)
    notation = outline.notation
    columns = {
        index: list(islice(cycle(slot.choices), count))
        for index, slot in enumerate(slots)
        if slot.choices is not None
    }
    taken = {value.casefold() for column in columns.values() for value in column}
    for index, slot in enumerate(slots):
        if index not in columns and number_in(slot.text, notation) is None:
            columns[index] = draw_words(slot, f"{prompt}\n{answer}", count, rng, taken)
            taken.update(value.casefold() for value in columns[index])
    if len(columns) < len(slots):
        columns |= _draw_numbers(prompt, slots, outline, columns, count, rng, weights)
    drawn = zip(*(columns[index] for index in range(len(slots))), strict=True)
    return [tuple(slot.text for slot in slots), *drawn]


def draw_alone(
    prompt: str, slots: Sequence[Slot], outline: Outline, index: int, count: int, seed: int
) -> list[str]:
    """Up to `count` distinct replacements for one slot, that suit the others' originals."""
    held = [s if at == index else replace(s, choices=(s.text,)) for at, s in enumerate(slots)]
    rows = draw_values(prompt, held, outline, count + 1, seed, ALONE_WEIGHTS)
    return list(dict.fromkeys(row[index] for row in rows))[1:]


def _draw_numbers(
    prompt: str,
    slots: Sequence[Slot],
    outline: Outline,
    given: dict[int, list[str]],
    count: int,
    rng: random.Random,
    weights: DrawWeights,
) -> dict[int, list[str]]:
    notation = outline.notation
    values = {index: number_in(slot.text, notation) for index, slot in enumerate(slots)}
    originals = {index: _option(value) for index, value in values.items() if value is not None}
    limits = []
    if weights.keeps_limits:
        conditions = Conditions(prompt, slots, notation)
        limits = [*conditions.limits, *conditions.on_results(outline.words, outline.values)]
    totals = _totals(limits, {f"s{index}" for index in originals.keys() - given.keys()})
    originals = {index: own for index, own in originals.items() if f"s{index}" not in totals}
    pools = {}
    for index in sorted(originals.keys() - given.keys()):
        own = [limit for limit in limits if limit.tree == f"s{index}"]
        # A slot keeps its own value only where no other lets the arithmetic come out.
        pools[index] = [*_pool(prompt, slots[index], own, notation, rng), originals[index]]
    steps = Steps({f"s{i}": own.value for i, own in originals.items()}, totals, outline, limits)
    if steps.final and weights.keeps_limits:
        steps.final.obey(prompt)
    search = NumberSearch(steps, len(originals), weights, rng)
    columns: dict[int, list[str]] = {index: [] for index in values if index not in given}
    for variant in range(count):
        for index in originals.keys() & given.keys():
            value = number_in(given[index][variant], notation)
            pools[index] = [originals[index] if value is None else _option(value)]
        options = zip(originals, search.draw([pools[index] for index in originals]), strict=True)
        drawn = {f"s{index}": option.exact for index, option in options}
        drawn |= {name: compute(tree, drawn) for name, tree in totals.items()}
        for index, column in columns.items():
            column.append(written_like(drawn[f"s{index}"], slots[index].text, notation))
    return columns


def _totals(limits: list[Limit], free: set[str]) -> dict[str, Tree]:
    """The slots that are the sum of others. Changing one slot at a time would seldom keep that."""
    totals: dict[str, Tree] = {}
    for limit in limits:
        match limit.tree:
            case ("-", str(total), parts) if limit.high < 1 and total in free:
                if names(parts) and not {total, *totals} & set(names(parts)):
                    totals[total] = parts
                    free = free - {total, *names(parts)}
    return totals


def _option(value: Fraction) -> Option:
    return Option(float(value), value)


def _pool(
    prompt: str, slot: Slot, limits: list[Limit], notation: Notation, rng: random.Random
) -> list[Option]:
    pool = options_for(slot.text, notation, rng)
    for limit in limits:
        pool = [option for option in pool if limit.low <= option.value <= limit.high] or pool
    for before in (prompt[max(start - 6, 0) : start] for start, _ in slot.spans):
        if notation.english and follows_article(before):
            pool = [
                option
                for option in pool
                if fits_article(before, written_like(option.exact, slot.text, notation))
            ] or pool
    openings = {f"{abs(option.value):e}"[0] for option in pool if not option.other_length}
    if len(openings) < _ENOUGH_OPENINGS and limits:
        return [option._replace(other_length=False) for option in pool]
    return pool
