"""One problem, ready to be carried: its slots, their values, and its answer's candidates."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from template_lens.text.arithmetic.notation import notation_of
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.doubt import with_doubts
from template_lens.text.carrying.filling import Values, fill_words
from template_lens.text.carrying.holding import confusable_slots, shaping_slots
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
    decisions: list[Decision] = field(default_factory=list)  # each word's fills and doubt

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
    """Found slots are held fixed where that leaves no word in doubt. Named ones never are."""
    slots = resolve_slots(problem, kinds)
    words = (
        answer_words(answer, slots, word_rule, notation_of(problem.prompt, answer))
        if max_words
        else [answer]
    )
    text = "".join(words[:max_words])

    def drawn(slots: list[Slot], outline: Outline, notes: Sequence[str]) -> Setup:
        values = draw_values(problem.prompt, slots, outline, variants, seed)
        notes = (*notes, *_unvaried_notes(slots, values))
        return with_values(Setup(problem, text, slots, outline, [], notes), values)

    outline = outline_answer(problem.prompt, slots, text)
    held = _slots_to_hold(slots, outline) if problem.slots is None else {}
    rest = [slot for slot in slots if slot not in held]
    if held and any(slot.kind == "number" for slot in rest):
        notes = [
            f"{slot.id} was held fixed: {why}. Name it as a slot to vary it."
            for slot, why in held.items()
        ]
        setup = drawn(rest, outline_answer(problem.prompt, rest, text), notes)
        if not any(decision.doubt for decision in setup.decisions):
            return setup
    return drawn(slots, outline, ())


def with_values(setup: Setup, values: Values) -> Setup:
    """The same problem, filled and checked under other values of its slots."""
    setup = replace(setup, values=[*map(tuple, values)])
    return replace(setup, decisions=with_doubts(setup, fill_words(setup.outline, values)))


def _slots_to_hold(slots: Sequence[Slot], outline: Outline) -> dict[Slot, str]:
    shaping = "the answer computes nothing from it, so it may set the answer's steps"
    confusable = "the text does not show which numbers of the answer follow from it"
    return dict.fromkeys(shaping_slots(slots, outline), shaping) | dict.fromkeys(
        confusable_slots(slots, outline), confusable
    )


def _unvaried_notes(slots: Sequence[Slot], drawn: Sequence[Sequence[str]]) -> list[str]:
    return [
        f"{slot.id} was not varied: no other number of its shape was found that keeps the "
        "answer's arithmetic whole and positive. Give it replacements of your own."
        for slot, values in zip(slots, zip(*drawn, strict=True), strict=True)
        if len(set(values)) == 1
    ]
