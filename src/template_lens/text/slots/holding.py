"""The numbers that cannot vary, because the answer rests on them in a way that it does not show."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from itertools import groupby, pairwise

from template_lens.text.arithmetic.formula import substitute, subtrees
from template_lens.text.arithmetic.numbers import number_in
from template_lens.text.carrying.outline import Outline
from template_lens.text.english.constants import implied_constants
from template_lens.text.english.listing import list_lengths
from template_lens.text.english.word_lists import ORDINALS
from template_lens.text.question import read_question
from template_lens.text.slots.conditions import Conditions
from template_lens.text.slots.slot import Slot

SETS_THE_STEPS = "a varied number sets the number of steps"

_MOST_STEPS = 30
# What stands between two terms of one sum, product or list: a unit, and a sign.
_JOINT = re.compile(r"[^\d\n=+*×·,.]{0,12}?(\+|\*|×|·|\\cdot|\\times| x |,)[ \\$(]*(?:and )?")
_DIVIDES = re.compile(r"[ )}]*(?:/|÷|\\div|\{)[ {]*")
_NUMBERED = re.compile(r"(?i)\b(?!step)([a-z]{3,}) (\d\d?)\b(?![.,]\d)")
_ORDINAL = re.compile(rf"(?i)\b(?:({'|'.join(ORDINALS)})|(\d\d?)(?:st|nd|rd|th)) ([a-z]+)")


def slots_to_hold(
    prompt: str, slots: Sequence[Slot], outline: Outline, used: Collection[str]
) -> dict[Slot, str]:
    """The found slots that are better left as they are, each with the reason.

    `used` names the slots from which the answer computes a result.
    """
    values = _values(slots, outline)
    held = dict.fromkeys(step_counts(slots, outline, used), "it sets the number of steps")
    unused = [name for name in values if used and name not in used]
    for name in unused:
        held.setdefault(name, "the answer computes nothing from it, and may rest on it unseen")
    tied = Conditions(prompt, slots, outline.notation).tied_to(unused) if unused else ()
    optional = dict.fromkeys(tied, "it is tied to a number that the answer does not use")
    for name in _with_a_second_meaning(prompt, slots, outline):
        optional[name] = "the wording implies the same number, and the answer may mean either"
    if len(optional | held) < len(slots):
        held = optional | held
    by_slot = {slot: held[f"s{at}"] for at, slot in enumerate(slots) if f"s{at}" in held}
    return by_slot if len(by_slot) < len(slots) else {}


def step_counts(slots: Sequence[Slot], outline: Outline, used: Collection[str]) -> list[str]:
    """The slots that say how many terms, factors or rounds the answer writes out."""
    values = _values(slots, outline).items()
    counts = {name: value for name, value in values if value in range(2, _MOST_STEPS + 1)}
    if not counts:
        return []
    runs = list(_runs(outline))
    rounds = _rounds("".join(outline.words))

    def sets_the_steps(name: str, count: Fraction) -> bool:
        own = [(terms, divisor) for terms, divisor in runs if len(terms) == count]
        if name in used:
            return any(divisor == count or _is_regular(terms) for terms, divisor in own)
        return count in rounds or any(count > 2 or terms[0] == terms[1] for terms, _ in own)

    return [name for name, count in counts.items() if sets_the_steps(name, count)]


def _values(slots: Sequence[Slot], outline: Outline) -> dict[str, Fraction]:
    values = (number_in(slot.text, outline.notation) for slot in slots)
    return {f"s{index}": value for index, value in enumerate(values) if value is not None}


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


def _rounds(answer: str) -> set[int]:
    """The last number of each series such as "Day 1, Day 2" or "first hour, second hour"."""
    places = {(thing.lower(), int(at)) for thing, at in _NUMBERED.findall(answer)}
    for word, digits, thing in _ORDINAL.findall(answer):
        places.add((thing.lower(), int(digits) if digits else ORDINALS.index(word.lower()) + 1))
    return {
        at for thing, at in places if (thing, at - 1) in places and (thing, at + 1) not in places
    }


def _with_a_second_meaning(prompt: str, slots: Sequence[Slot], outline: Outline) -> list[str]:
    """As the 2 of "2 dogs and twice as many fish", if the answer computes with 2 more than once."""
    question, values = read_question(prompt, outline.notation), _values(slots, outline)
    varied = {start for slot in slots for start, _ in slot.spans + slot.respelled}
    implied = implied_constants(prompt, english=question.english) | list_lengths(prompt)
    implied |= {number.value for number in question.numbers if number.start not in varied}
    implied.add(Fraction(sum(slot.kind == "name" for slot in slots)))
    known = values | outline.values
    trees = (outline.candidates[int(name[1:])][0].tree for name in outline.values)
    steps = {
        step
        for tree in trees
        if isinstance(tree, tuple)
        for step in subtrees(substitute(tree, lambda name: known.get(name, name)))
        if isinstance(step, tuple)
    }
    uses = Counter(operand for step in steps for operand in step[1:])
    return [name for name, value in values.items() if value in implied and uses[value] > 1]
