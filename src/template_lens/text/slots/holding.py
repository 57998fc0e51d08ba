"""The numbers that cannot vary, because the answer rests on them in a way that it does not show."""

import re
from collections.abc import Container, Iterator
from fractions import Fraction
from itertools import groupby, pairwise

from template_lens.text.arithmetic.numbers import SMALL
from template_lens.text.arithmetic.passage import word_index, word_name
from template_lens.text.carrying.outline import Outline
from template_lens.text.english.constants import implied_constants
from template_lens.text.english.listing import list_lengths
from template_lens.text.english.plausible import may_be_a_share, speaks_of_the_rest
from template_lens.text.question import Mention, read_question
from template_lens.text.slots.slot import Slot

SETS_THE_STEPS = "a slot sets the number of steps"
ALSO_THE_REST = "a slot of one half also stands for the other half"

_MOST_NUMBERS = 60
# What stands between two terms of one sum, product or list: a unit, and a sign.
_JOINT = re.compile(r"[^\d\n=+*×·,.]{0,12}?(\+|\*|×|·|\\cdot|\\times| x |,)[ \\$(]*(?:and )?")
_DIVIDES = re.compile(r"[ )}]*(?:/|÷|\\div|\{)[ {]*")


def held_slots(prompt: str, outline: Outline) -> dict[Slot, str]:
    """The found slots that are better left as they are, each with the reason. Never all."""
    slots, held = outline.slots, unfit_slots(prompt, outline)
    for name in outline.numbers.keys() - outline.used if outline.used else ():
        held.setdefault(name, "the answer computes nothing from it, and may rest on it unseen")
    why = "the wording implies the same number, and the answer may mean either"
    ambiguous = dict.fromkeys(_with_a_second_meaning(prompt, outline), why)
    if len(ambiguous | held) < len(slots):
        held = ambiguous | held
    by_slot = {slot: held[f"s{at}"] for at, slot in enumerate(slots) if f"s{at}" in held}
    return by_slot if len(by_slot) < len(slots) else {}


def groups_to_vary(outline: Outline, held: Container[Slot]) -> list[frozenset[Slot]]:
    """The number slots: all, the large ones, those that are asked about, and each alone."""
    names = sorted(outline.numbers, key=outline.numbers.__getitem__, reverse=True)
    free = {name: slot for name in names if (slot := outline.slots[word_index(name)]) not in held}
    groups = (
        free,
        [name for name in free if outline.numbers[name] > SMALL],
        [name for name in free if name in outline.arithmetic.asked_slots],
        *([name] for name in free),
    )
    return [frozenset(free[name] for name in group) for group in groups]


def unfit_slots(prompt: str, outline: Outline) -> dict[str, str]:
    """The slots under whose other values the answer would need other steps, with the reason."""
    counts, numbers = _step_counts(outline), list(outline.values.values())
    # "80 - 40 = 40" or "100 - 50 = 50" works out the rest.
    skips_the_rest = speaks_of_the_rest(prompt) and not any(
        whole == 2 * half == 2 * rest
        for whole, half, rest in zip(numbers, numbers[1:], numbers[2:], strict=False)
    )
    unfit = {}
    for name, value in outline.numbers.items():
        number = Mention.at(prompt, *outline.slots[int(name[1:])].spans[0], value)
        is_half = value == (50 if number.is_percent else 0.5) and may_be_a_share(number)
        if value in counts:
            unfit[name] = SETS_THE_STEPS
        elif is_half and skips_the_rest:
            unfit[name] = ALSO_THE_REST
    return unfit


def _step_counts(outline: Outline) -> set[int]:
    """How many terms the answer writes out, as in "5 * 5 * 5" and "(80 + 95 + 71) / 3"."""
    runs = _runs(outline) if _is_short(outline) else ()
    return {len(terms) for terms, divisor in runs if divisor == len(terms) or _is_regular(terms)}


def _runs(outline: Outline) -> Iterator[tuple[list[Fraction], Fraction | None]]:
    """The terms of each sum, product or list, and the number that then divides it."""
    numbers = [(int(name[1:]), value) for name, value in outline.values.items()]
    gaps = ["".join(outline.words[one + 1 : other]) for (one, _), (other, _) in pairwise(numbers)]
    signs = [joint and joint[1] for joint in map(_JOINT.fullmatch, gaps)]
    for sign, places in groupby(range(len(gaps)), key=signs.__getitem__):
        if sign:
            first, *others = places
            end = first + len(others) + 1
            is_divided = end < len(gaps) and _DIVIDES.fullmatch(gaps[end])
            terms = [value for _, value in numbers[first : end + 1]]
            yield terms, numbers[end + 1][1] if is_divided else None


def _is_regular(terms: list[Fraction]) -> bool:
    """As 5, 5, 5 and 7, 14, 21 are. The 3 of 3 + 4 + 5 is a term, and counts nothing."""
    is_even = len({later - term for term, later in pairwise(terms)}) == 1
    return len(terms) > 2 and is_even and len(terms) not in terms


def _with_a_second_meaning(prompt: str, outline: Outline) -> list[str]:
    """As the 2 of "2 dogs and twice as many fish", if the answer computes with 2 more than once."""
    question = read_question(prompt, outline.notation)
    slots, values = outline.slots, outline.numbers
    varied = {start for slot in slots for start, _ in slot.spans + slot.respelled}
    implied = implied_constants(prompt, english=question.english) | list_lengths(prompt)
    implied |= {number.value for number in question.numbers if number.start not in varied}
    implied.add(Fraction(sum(slot.kind == "name" for slot in slots)))
    implied |= {outline.values[word_name(at)] for at in outline.arithmetic.general}
    uses, powers = outline.uses, outline.arithmetic.new_exponents
    return [
        name
        for name, value in values.items()
        if (value in implied and uses[value] > 1) or value in powers
    ]


def _is_short(outline: Outline) -> bool:
    """A long answer checks its products by adding, and its small results often coincide."""
    return len(outline.values) <= _MOST_NUMBERS
