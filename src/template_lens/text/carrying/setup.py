"""One problem, ready to be carried: its slots, their values, and its answer's candidates."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from template_lens.text.arithmetic.notation import notation_of
from template_lens.text.carrying.outline import Outline, answer_words, outline_answer
from template_lens.text.problem import Problem
from template_lens.text.slots.kinds import Kind
from template_lens.text.slots.slot import Slot, fill_prompt, resolve_slots
from template_lens.text.slots.values import draw_values


@dataclass(frozen=True)
class Setup:
    problem: Problem
    text: str  # the answer, or its opening `max_words` words
    slots: list[Slot]
    outline: Outline
    values: list[tuple[str, ...]]  # each variant's value of each slot
    notes: tuple[str, ...]

    def prompt(self, values: Sequence[str]) -> str:
        return fill_prompt(self.problem.prompt, self.slots, values)


def set_up(
    problem: Problem,
    answer: str,
    *,
    variants: int,
    seed: int,
    kinds: Collection[Kind] | None = None,
    word_rule: str = "default",
    max_words: int | None = None,
) -> Setup:
    slots = resolve_slots(problem, kinds)
    notation = notation_of(problem.prompt, answer)
    text = "".join(answer_words(answer, slots, word_rule, notation)[:max_words]) if max_words else answer
    outline = outline_answer(problem.prompt, slots, text)
    values = draw_values(problem.prompt, slots, outline, variants, seed)
    return Setup(problem, text, slots, outline, values, tuple(_unvaried_notes(slots, values)))


def _unvaried_notes(slots: Sequence[Slot], drawn: Sequence[Sequence[str]]) -> list[str]:
    return [
        f"{slot.id} was not varied: no other number of its shape was found that keeps the "
        "answer's arithmetic whole and positive. Give it replacements of your own."
        for slot, values in zip(slots, zip(*drawn, strict=True), strict=True)
        if len(set(values)) == 1
    ]
