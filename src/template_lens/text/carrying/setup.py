"""One problem, carried through its answer: its slots, their values, and each word's fills."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from template_lens.text.arithmetic.notation import notation_of
from template_lens.text.arithmetic.passage import word_index, word_name
from template_lens.text.carrying import reasons
from template_lens.text.carrying.check import check, pass_on
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.filling import fill_words
from template_lens.text.carrying.outline import Outline, answer_words, outline_answer
from template_lens.text.carrying.redrawing import redraw
from template_lens.text.carrying.rereading import reread
from template_lens.text.carrying.unstated import coincidences, orders, ties
from template_lens.text.carrying.variants import Values
from template_lens.text.english.word_lists import ORDINALS
from template_lens.text.problem import Problem
from template_lens.text.slots.holding import groups_to_vary, held_slots
from template_lens.text.slots.kinds import Kind
from template_lens.text.slots.posing import pose_variants, stem
from template_lens.text.slots.slot import Slot, fill_prompt, resolve_slots
from template_lens.text.slots.values import draw_values

_MOST_TRIES = 7
# A longer answer is seldom vouched for whole, and is slow to read again.
_MOST_NUMBERS = 120
_MOST_TRIES_IF_LONG = 3
_LEFT_A_DOUBT = "fewer words could be vouched for while it varied"
# No choice of slots lifts these doubts.
_WHATEVER_VARIES = (
    *(reasons.GUESSED, reasons.UNKNOWN, reasons.UNREAD),
    *(reasons.FALSE_IN_ORIGINAL, reasons.MEANING, reasons.CODE),
)
# These doubts come from the draw, and not from the formula.
_FROM_THE_DRAW = (
    *(None, reasons.FALSE_IN_VARIANT, reasons.NOT_WHOLE),
    *(reasons.TWO_ORIGINS, reasons.ORDER),
)


@dataclass(frozen=True)
class Setup:
    problem: Problem
    outline: Outline
    values: list[tuple[str, ...]]  # each variant's value of each slot
    notes: tuple[str, ...] = ()
    prompts: list[str] = field(default_factory=list)  # each variant's question
    decisions: list[Decision] = field(default_factory=list)  # each word's fills and doubt

    @property
    def text(self) -> str:
        """The answer, or its opening `max_words` words."""
        return self.outline.text

    @property
    def slots(self) -> list[Slot]:
        return self.outline.slots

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
    outline = outline_answer(stem(problem.prompt), slots, answer)
    if problem.slots is not None:
        return _read_again(_drawn(problem, outline, {}, variants, seed))
    return _read_again(_soundest(problem, outline, variants, seed))


def _soundest(problem: Problem, outline: Outline, variants: int, seed: int) -> Setup:
    """Vary all the found numbers that may vary, and then ever fewer until no doubt is left."""
    unfit = held_slots(problem.prompt, outline)
    waiting = groups_to_vary(outline, unfit)
    free, tried = waiting[0], dict[frozenset[Slot], Setup]()
    most = _MOST_TRIES if len(outline.values) <= _MOST_NUMBERS else _MOST_TRIES_IF_LONG
    while waiting and len(tried) < most:
        group = waiting.pop(0)
        if group in tried or (tried and not group):
            continue
        held = unfit | {own: _LEFT_A_DOUBT for own in outline.slots if own in free - group}
        slots = [own for own in outline.slots if own not in held]
        own = outline_answer(outline.prompt, slots, outline.text) if held else outline
        tried[group] = _drawn(problem, own, held, variants, seed)
        if not _may_gain(max(tried.values(), key=_soundness)):
            break
        waiting.insert(0, group - _blamed(tried[group]))
    return max(tried.values(), key=_soundness)


def with_values(setup: Setup, values: Values) -> Setup:
    """The same problem, filled and checked under other values of its slots."""
    return _read_again(replace(_carried(setup.problem, setup.outline, values), notes=setup.notes))


def _drawn(
    problem: Problem, outline: Outline, held: dict[Slot, str], variants: int, seed: int
) -> Setup:
    # What may be chance does not hold back a slot that the user named.
    is_found = problem.slots is None
    outline.arithmetic.tests += ties(outline, also_by_chance=is_found)
    values = draw_values(problem.prompt, outline.slots, outline, variants, seed)
    setup = _carried(problem, outline, values)
    trusted = {at for at in outline.readings if setup.decisions[at].doubt in _FROM_THE_DRAW}
    unstated = [*orders(outline), *(coincidences(outline) if is_found else ())]
    if (redrawn := redraw(outline, values, trusted, unstated, seed)) != values:
        setup = _carried(problem, outline, redrawn)
    if not any(setup.decisions[at].origin for at in outline.final):
        # Coincidences, and side calculations as thinking makes them, may fit no other numbers.
        trusted = {at for at in trusted if word_name(at) in outline.behind_final}
        redrawn = redraw(outline, values, trusted, orders(outline), seed)
        if [*map(tuple, redrawn)] != setup.values:
            setup = max(setup, _carried(problem, outline, redrawn), key=_soundness)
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
    return Setup(problem, outline, [*map(tuple, values)], (), prompts, decisions)


def _read_again(setup: Setup) -> Setup:
    return replace(
        setup, decisions=pass_on(setup.decisions, reread(setup.outline, setup.decisions))
    )


def _blamed(setup: Setup) -> set[Slot]:
    """The slots that cause a doubt by varying."""
    outline, blamed = setup.outline, set[str]()
    for index, reading in outline.readings.items():
        decision = setup.decisions[index]
        if decision.doubt == reasons.UNUSED:
            blamed.update(outline.unused)
        elif decision.doubt == reasons.TWO_ORIGINS and decision.doubt_from is None:
            keys = (reading.key, *(rival.key for rival in reading.rivals if rival.tree is not None))
            blamed |= outline.quantities.slots_of(*keys)
    return {setup.slots[word_index(name)] for name in blamed}


def _may_gain(setup: Setup) -> bool:
    """Whether fewer slots could vouch for the final value or, once it is, for every word."""
    if _soundness(setup)[0] or not setup.outline.final:
        doubts = {own.doubt for own in setup.decisions if own.doubt}
        is_short = len(setup.outline.values) <= _MOST_NUMBERS
        return is_short and bool(doubts) and doubts.isdisjoint(_WHATEVER_VARIES)
    is_lost = any(setup.decisions[at].doubt in _WHATEVER_VARIES for at in setup.outline.final)
    return not is_lost or bool(setup.outline.arithmetic.asked_slots)


def _soundness(setup: Setup) -> tuple[bool, bool]:
    """Whether the final value varies and is vouched for, and whether all that varies is."""
    final = [setup.decisions[at] for at in setup.outline.final]
    is_final = any(own.origin for own in final) and not any(own.doubt for own in final)
    varies = any(setup.decisions[at].origin for at in setup.outline.readings)
    return is_final, varies and not any(own.doubt for own in setup.decisions)
