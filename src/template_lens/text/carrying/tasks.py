"""Doubts that come from the kind of task: one that turns on order or meaning, or is code."""

from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING

from template_lens.text.arithmetic.numbers import number_in
from template_lens.text.carrying import reasons
from template_lens.text.carrying.decision import Decision
from template_lens.text.english import tasks as english
from template_lens.text.english.word_lists import ANATOMY, FUNCTION_WORDS
from template_lens.text.words import split_words

if TYPE_CHECKING:
    from template_lens.text.carrying.setup import Setup

_MOST_COMPARED = 8


def task_doubts(setup: "Setup", decisions: Sequence[Decision]) -> dict[int, str]:
    prompt, outline = setup.problem.prompt, setup.outline
    columns = zip(setup.slots, zip(*setup.values, strict=True), strict=True)
    kinds = {slot.kind for slot, values in columns if len(set(values)) > 1}
    content = [index for index, decision in enumerate(decisions) if decision.origin is not None]
    numbers = [at for at, reading in outline.readings.items() if reading.basis != "constant"]
    if not kinds:
        return {}
    if english.CODE.search(prompt):
        return dict.fromkeys([*content, *numbers, *_new_words(setup, decisions)], reasons.CODE)
    if english.ABOUT_ORDER.search(prompt):
        return dict.fromkeys([*content, *numbers], reasons.ORDER)
    if "number" in kinds and english.ABOUT_DIVISORS.search(prompt):
        return dict.fromkeys([*numbers, *_new_words(setup, decisions)], reasons.MEANING)
    is_worked = any(decision.role == "computed" for decision in decisions)
    if not is_worked and kinds != {"name"}:
        # Nothing shows how the answer follows, so whatever it adds may depend on the slots.
        last = content[-1:] if english.ABOUT_A_CHOICE.search(prompt) else []
        return dict.fromkeys([*_new_words(setup, decisions), *last], reasons.MEANING)
    if "noun" in kinds and ANATOMY.intersection(map(str.strip, split_words(prompt.lower()))):
        constants = (
            at for at, own in outline.readings.items() if own.basis in ("constant", "unknown")
        )
        return {at: reasons.MEANING for at in constants if outline.readings[at].is_operand}
    if english.ABOUT_A_CHOICE.search(_question(prompt)) and _is_reordered(setup, decisions):
        last_result = max((equation.result for equation in outline.equations), default=0)
        after = [at for at in (*content, *numbers) if at > last_result]
        return dict.fromkeys(after or numbers[-1:], reasons.ORDER)
    return {}


def _question(prompt: str) -> str:
    """The last sentence."""
    return prompt.strip()[:-1].rpartition(". ")[2].strip()


def _new_words(setup: "Setup", decisions: Sequence[Decision]) -> list[int]:
    """The template words that say something which the question does not."""
    known = {*map(str.strip, split_words(setup.problem.prompt.lower())), *english.ANSWERING}
    texts = (
        (index, own.fills[0].strip().lower())
        for index, own in enumerate(decisions)
        if own.origin is None
    )
    return [
        index
        for index, text in texts
        if text.isalpha()
        and (text in english.VERDICTS or not (text in known or text in FUNCTION_WORDS))
    ]


def _is_reordered(setup: "Setup", decisions: Sequence[Decision]) -> bool:
    """Whether any two of the last quantities change places in a variant."""
    outline = setup.outline
    columns = dict.fromkeys(
        tuple(number_in(fill, outline.notation) or 0 for fill in decisions[index].fills)
        for index in reversed(outline.readings)
        if decisions[index].origin is not None
    )
    return any(
        len({(a > b) - (a < b) for a, b in zip(one, other, strict=True)}) > 1
        for one, other in combinations([*columns][:_MOST_COMPARED], 2)
    )
