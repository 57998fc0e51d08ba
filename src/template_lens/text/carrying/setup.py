"""One problem, carried through its answer: its slots, their values, and each word's fills."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from template_lens.text.arithmetic.notation import notation_of
from template_lens.text.arithmetic.passage import word_index
from template_lens.text.statements.lettered import SMALL
from template_lens.text.carrying import reasons
from template_lens.text.carrying.check import check, pass_on
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.filling import fill_words
from template_lens.text.carrying.outline import Outline, answer_words, outline_answer
from template_lens.text.carrying.redrawing import redraw
from template_lens.text.carrying.rereading import reread
from template_lens.text.carrying.variants import Values
from template_lens.text.english.word_lists import ORDINALS
from template_lens.text.problem import Problem
from template_lens.text.slots.holding import held_slots
from template_lens.text.slots.kinds import Kind
from template_lens.text.slots.posing import pose_variants, stem
from template_lens.text.slots.slot import Slot, fill_prompt, resolve_slots
from template_lens.text.slots.values import draw_values

_MOST_HOLDS = 2


@dataclass(frozen=True)
class Setup:
    problem: Problem
    text: str  # the answer, or its opening `max_words` words
    slots: list[Slot]
    outline: Outline
    values: list[tuple[str, ...]]  # each variant's value of each slot
    notes: tuple[str, ...]
    prompts: list[str] = field(default_factory=list)  # each variant's question
    decisions: list[Decision] = field(default_factory=list)  # each word's fills and doubt

    def prompt(self, values: Sequence[str]) -> str:
        if tuple(values) in self.values:
            return self.prompts[self.values.index(tuple(values))]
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
    """A found slot is held fixed where varying it would leave doubt. A named one never is."""
    slots = resolve_slots(problem, kinds)
    if max_words:
        words = answer_words(answer, slots, word_rule, notation_of(problem.prompt, answer))
        answer = "".join(words[:max_words])
    question = stem(problem.prompt)
    outline = outline_answer(question, slots, answer)
    if problem.slots is not None:
        return _read_again(_drawn(problem, outline, {}, variants, seed))

    def without(held: dict[Slot, str]) -> Outline:
        return outline_answer(question, [own for own in slots if own not in held], answer)

    held = held_slots(problem.prompt, outline)
    first = dict(held)
    best = setup = _drawn(problem, without(held) if held else outline, held, variants, seed)
    for _ in range(_MOST_HOLDS):
        more = _slots_in_doubt(setup)
        if not more or not any(own.kind == "number" for own in setup.slots if own not in more):
            break
        held |= more
        setup = _drawn(problem, without(held), held, variants, seed)
        best = max(best, setup, key=_soundness)
    numbers = {slots[word_index(name)]: value for name, value in outline.numbers.items()}
    free = sorted((own for own in numbers if own not in first), key=numbers.__getitem__)[::-1]
    large = [own for own in free if numbers[own] > SMALL]
    tried = [free, []]
    for kept in (large, *([own] for own in free[:5])):
        if kept not in tried and not all(_soundness(best)):
            tried.append(kept)
            held = {own: "alone" for own in free if own not in kept} | first
            best = max(best, _drawn(problem, without(held), held, variants, seed), key=_soundness)
    return _read_again(best)


def with_values(setup: Setup, values: Values) -> Setup:
    """The same problem, filled and checked under other values of its slots."""
    return _read_again(replace(_carried(setup.problem, setup.outline, values), notes=setup.notes))


def _drawn(
    problem: Problem, outline: Outline, held: dict[Slot, str], variants: int, seed: int
) -> Setup:
    values = draw_values(problem.prompt, outline.slots, outline, variants, seed)
    setup = _carried(problem, outline, values)
    if (redrawn := redraw(outline, values, setup.decisions, seed)) != values:
        setup = _carried(problem, outline, redrawn)
    notes = [
        f"{_called(slot)} was held fixed: {why}. Name the slot {slot.id} to vary it."
        for slot, why in held.items()
    ]
    notes += [
        f"{_called(slot)} was not varied: no other number of its shape was found that keeps the "
        "answer's steps true, whole and positive. Give it replacements of your own."
        for slot, column in zip(outline.slots, zip(*setup.values, strict=True), strict=True)
        if len(set(column)) == 1
    ]
    return replace(setup, notes=tuple(notes))


def _called(slot: Slot) -> str:
    """A slot for a reader: "The second 4" for "4#2"."""
    place = slot.id.removeprefix(f"{slot.text}#")
    is_numbered = place != slot.id and 0 < int(place) <= len(ORDINALS)
    return f"The {ORDINALS[int(place) - 1]} {slot.text}" if is_numbered else slot.id


def _carried(problem: Problem, outline: Outline, values: Values) -> Setup:
    decisions = fill_words(outline, values)
    fills = [decision.fills for decision in decisions]
    prompts, fault = pose_variants(problem.prompt, outline, values, fills)
    decisions = check(outline, values, decisions, fault)
    text, rows = "".join(outline.words), [*map(tuple, values)]
    return Setup(problem, text, outline.slots, outline, rows, (), prompts, decisions)


def _read_again(setup: Setup) -> Setup:
    return replace(
        setup, decisions=pass_on(setup.decisions, reread(setup.outline, setup.decisions))
    )


def _slots_in_doubt(setup: Setup) -> dict[Slot, str]:
    """The slots that cause a doubt by varying."""
    outline = setup.outline
    whys: dict[str, str] = {}
    for index, reading in outline.readings.items():
        decision = setup.decisions[index]
        if decision.doubt == reasons.UNUSED:
            whys |= dict.fromkeys(outline.unused, "the final value is not computed from it")
        elif decision.doubt == reasons.TWO_ORIGINS and decision.doubt_from is None:
            keys = (reading.key, *(rival.key for rival in reading.rivals if rival.tree is not None))
            why = "the text does not show which numbers of the answer follow from it"
            whys |= dict.fromkeys(outline.quantities.slots_of(*keys), why)
    return {slot: whys[f"s{at}"] for at, slot in enumerate(setup.slots) if f"s{at}" in whys}


def _soundness(setup: Setup) -> tuple[bool, bool]:
    """Whether the final value varies and is vouched for, and whether no word is in doubt."""
    final = [setup.decisions[at] for at in setup.outline.final]
    is_final = any(own.origin for own in final) and not any(own.doubt for own in final)
    return is_final, not any(own.doubt for own in setup.decisions)
