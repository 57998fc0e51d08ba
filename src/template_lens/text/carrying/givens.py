"""The numbers that a question gives: its slots, its other numbers, and words such as "half"."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from template_lens.text.arithmetic.notation import Notation
from template_lens.text.arithmetic.numbers import find_numbers, number_in
from template_lens.text.arithmetic.passage import Passage
from template_lens.text.arithmetic.units import unit_of
from template_lens.text.carrying.surroundings import Surroundings
from template_lens.text.english.constants import worded_numbers
from template_lens.text.english.tasks import DRAWING
from template_lens.text.question import Mention
from template_lens.text.slots.slot import Slot
from template_lens.text.words import split_words, word_spans

_CAPTION = re.compile(r'"[^"\n]*"')
# A small exponent or index gives no quantity.
_SCRIPT = re.compile(r"[A-Za-z)][_^]\{?$")


class Given(NamedTuple):
    """One place of the question."""

    name: str | None  # the slot, or None if it is not varied
    values: list[Fraction]  # each value that it may be written as
    seen: Surroundings
    scale: int
    unit: str | None
    word: int
    is_in_formula: bool


def read_givens(
    prompt: str, slots: Sequence[Slot], notation: Notation
) -> tuple[Passage, list[Given]]:
    prompt = _without_drawings(prompt, slots)
    numbers = find_numbers(prompt, notation)
    scales = {number.end: number.scale for number in numbers}
    places: dict[tuple[int, int], tuple[str | None, list[Fraction]]] = {
        span: (f"s{index}", [value])
        for index, slot in enumerate(slots)
        if (value := number_in(slot.text, notation)) is not None
        for span in slot.spans + slot.respelled
    }
    taken = bytearray(len(prompt))
    for start, end in (span for slot in slots for span in slot.spans + slot.respelled):
        taken[start:end] = b"\1" * (end - start)
    worded = worded_numbers(prompt, english=notation.english)
    for start, end, values in (*worded, *((own.start, own.end, [own.value]) for own in numbers)):
        is_script = values[0] <= 3 and _SCRIPT.search(prompt, max(start - 3, 0), start)
        if not any(taken[start:end]) and not is_script:
            taken[start:end] = b"\1" * (end - start)
            places[start, end] = None, values
    passage = Passage(split_words(prompt, keep=places, notation=notation), notation)
    ends = [end for _, end in word_spans(passage.words)]
    givens = []
    for (start, end), (name, values) in sorted(places.items()):
        at = bisect_right(ends, start)
        seen, unit = Surroundings(passage, at), unit_of(passage, at)
        is_in_formula = Mention.at(prompt, start, end, values[0]).is_in_formula
        givens.append(Given(name, values, seen, scales.get(end, 1), unit, at, is_in_formula))
    return passage, givens


def _without_drawings(prompt: str, slots: Sequence[Slot]) -> str:
    """The prompt with blanks for its drawings, but for their captions and any slot in them."""
    letters = list(DRAWING.sub(lambda drawing: " " * len(drawing[0]), prompt))
    drawings = (own.span() for own in DRAWING.finditer(prompt))
    shown = [own.span() for span in drawings for own in _CAPTION.finditer(prompt, *span)]
    for start, end in (*shown, *(span for slot in slots for span in slot.spans + slot.respelled)):
        letters[start:end] = prompt[start:end]
    return "".join(letters)
