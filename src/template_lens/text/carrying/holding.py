"""Which found slots are better held fixed, since varying them would make the variants unsound."""

from collections.abc import Sequence

from template_lens.text.arithmetic.numbers import number_in
from template_lens.text.carrying.outline import Outline
from template_lens.text.slots.slot import Slot

_LARGEST_COUNT_OF_STEPS = 6


def shaping_slots(slots: Sequence[Slot], outline: Outline) -> list[Slot]:
    """Small counts that enter no result, as where "3 more days" are worked out one by one."""
    results = (
        own.key
        for own in outline.readings.values()
        if own.basis in ("written", "implied", "guessed")
    )
    used = outline.quantities.slots_of(*results)
    counts = range(2, _LARGEST_COUNT_OF_STEPS + 1)
    return [
        slot
        for index, slot in enumerate(slots)
        if used and f"s{index}" not in used and number_in(slot.text, outline.notation) in counts
    ]


def confusable_slots(slots: Sequence[Slot], outline: Outline) -> list[Slot]:
    """The slots behind each number that has more than one origin."""
    keys = [
        key
        for reading in outline.readings.values()
        for rival in reading.rivals
        if rival.is_local
        for key in (reading.key, rival.key)
    ]
    behind = outline.quantities.slots_of(*keys)
    return [slot for index, slot in enumerate(slots) if f"s{index}" in behind]
