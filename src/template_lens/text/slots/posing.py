"""Each variant's finished question, and whether it still asks what the answer answers."""

import math
from collections.abc import Sequence
from fractions import Fraction

from template_lens.text.arithmetic.notation import Notation, notation_of
from template_lens.text.arithmetic.numbers import SMALL, decimal_places, number_in
from template_lens.text.carrying.outline import Outline
from template_lens.text.english import instructions
from template_lens.text.grading.grade import grade
from template_lens.text.question import Mention, Question, read_question
from template_lens.text.slots.conditions import Conditions
from template_lens.text.slots.holding import unfit_slots
from template_lens.text.slots.number_pools import written_like
from template_lens.text.slots.slot import Slot, fill_prompt
from template_lens.text.slots.steps import is_whole

OUT_OF_BOUNDS = "the result is outside the question's bounds"
NOT_ROUNDED = "the result is not rounded as the question asks"
NO_OPTION = "no option of the question follows the result"

# For each variant the text of each slot, or for each word its text in each variant.
Table = Sequence[Sequence[str]]


def stem(prompt: str) -> str:
    """The question, with blanks for the numbers of its options. They are no givens."""
    letters = list(prompt)
    for number in read_question(prompt, notation_of(prompt)).offered:
        letters[number.start : number.end] = " " * len(number.text)
    return "".join(letters)


def pose_variants(
    prompt: str, outline: Outline, values: Table, fills: Table
) -> tuple[list[str], str | None]:
    """Each variant's question, and a doubt if any of them may be ill-posed."""
    slots, notation = outline.slots, outline.notation
    question = read_question(prompt, notation)
    columns = [_numbers(column, notation) for column in zip(*values, strict=True)]
    varied = {f"s{at}" for at, column in enumerate(columns) if len(set(column)) > 1}
    prompts = [fill_prompt(prompt, slots, row) for row in values]
    if not varied:
        return prompts, None
    result = _last_result(outline, fills, columns)
    faults = [*map(Conditions(prompt, slots, notation).fault, values), _misfit(prompt, result)]
    unfit = unfit_slots(prompt, outline)
    faults += [reason for name, reason in unfit.items() if name in varied]
    if offered := question.offered:
        if result and _is_chosen(question, slots, "".join(outline.words), result[0]):
            options = [Slot(own.text, own.text, "number", (own.span,)) for own in offered]
            prompts = [
                fill_prompt(
                    prompt, [*slots, *options], [*row, *_moved(offered, result[0], own, notation)]
                )
                for row, own in zip(values, result, strict=True)
            ]
        else:
            faults.append(NO_OPTION)
    elif result and _offers(question, slots, result[0]):
        faults.append(NO_OPTION)
    return prompts, next(filter(None, faults), None)


def _numbers(texts: Sequence[str], notation: Notation) -> list[Fraction]:
    """The values of these texts, or none unless all are numbers."""
    values = [number_in(text, notation) for text in texts]
    return [] if None in values else [value for value in values if value is not None]


def _last_result(outline: Outline, fills: Table, slots: list[list[Fraction]]) -> list[Fraction]:
    """In each variant, the last number of the answer that varies and is no slot."""
    for name in reversed(outline.values):
        column = _numbers(fills[int(name[1:])], outline.notation)
        if len(set(column)) > 1 and column not in slots:
            return column
    return []


def _misfit(prompt: str, result: list[Fraction]) -> str | None:
    """An instruction that the original obeys, and a variant does not."""
    for low, high in instructions.asked_ranges(prompt):
        is_within = [low <= value <= high for value in result]
        if is_within[:1] == [True] and not all(is_within):
            return OUT_OF_BOUNDS
    units = ((value, instructions.asked_unit(prompt, float(value))) for value in result)
    is_rounded = [is_whole(value / unit) for value, unit in units if unit]
    return NOT_ROUNDED if is_rounded[:1] == [True] and not all(is_rounded) else None


def _offers(question: Question, slots: Sequence[Slot], result: Fraction) -> bool:
    """Whether the result is among options that have no letters: "Is it 120, 150 or 43?"."""
    varied = {start for slot in slots for start, _ in slot.spans + slot.respelled}
    return any(
        (own.value > SMALL or own.start > question.text.rfind("?") > 0)
        for own in question.numbers
        if own.value == result and own.start not in varied
    )


def _is_chosen(question: Question, slots: Sequence[Slot], answer: str, result: Fraction) -> bool:
    """Whether each option is one number of its own, and the answer chooses that of its result."""
    varied = {start for slot in slots for start, _ in slot.spans}
    options = question.options
    if any(len(own) > 1 or own[0].start in varied for own in options.values() if own):
        return False
    letters = (letter for letter, own in options.items() if own and own[0].value == abs(result))
    return any(grade(answer, letter, question.text).right for letter in letters)


def _moved(offered: list[Mention], old: Fraction, new: Fraction, notation: Notation) -> list[str]:
    """The options when the right one goes from `old` to `new`.

    The others move in proportion and keep their order, so that nothing gives the right one away.
    """
    old, new = abs(old), abs(new)
    unit = Fraction(1, 10 ** max(decimal_places(own.text, notation) for own in offered))
    unit /= math.lcm(*((own.value / unit).denominator for own in offered))
    moved = {old: new}
    for value in sorted({own.value for own in offered} - {old}, key=lambda own: abs(own - old)):
        near = round((value * new / old if old else value + new) / unit) * unit
        step = unit if value > old else -unit
        while near in moved.values() or near < min(unit, value):
            # Past the smallest number there is, only larger ones are left.
            step = unit if near < unit else step
            near += step
        moved[value] = near
    return [written_like(moved[own.value], own.text, notation) for own in offered]
