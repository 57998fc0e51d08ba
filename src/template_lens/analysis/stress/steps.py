"""The `step` test: the model goes on from a false result, and as a control, from the true one."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from template_lens.analysis.stress.original import Original
from template_lens.analysis.stress.plans import Plan, Plans
from template_lens.printable import counted
from template_lens.text.arithmetic.formula import names
from template_lens.text.arithmetic.notation import Notation
from template_lens.text.arithmetic.numbers import find_numbers, number_in
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.planting import replant
from template_lens.text.slots.number_pools import options_for, written_like

MOST_STEPS = 8
_PARTS_OF_A_FRACTION = ("numerator", "denominator")


def plan_steps(original: Original, seed: int) -> Plans:
    if original.value is None:
        return Plans()
    decisions = _with_restatements_as_copies(original)
    steps = _feeding_steps(original, decisions)
    random = Random(seed)
    tried = (_plant(original, decisions, step, random) for step in random.sample(steps, len(steps)))
    trials = sorted(islice(filter(None, tried), MOST_STEPS), key=lambda plan: plan.word or 0)
    controls = [
        Plan("step", plan.prompt, "".join(original.words[: (plan.word or 0) + 1]), word=plan.word)
        for plan in trials
    ]
    return Plans(trials, controls, list(_notes(len(trials), len(steps), seed)))


def _results(original: Original) -> list[int]:
    """The words that end a true equation, and that vary."""
    return sorted(
        equation.result
        for equation in original.setup.outline.equations
        if equation.true
        and original.decisions[equation.result].tree is not None
        and not (isinstance(equation.tree, tuple) and equation.tree[0] in _PARTS_OF_A_FRACTION)
    )


def _with_restatements_as_copies(original: Original) -> list[Decision]:
    """Thinking derives one quantity many times. An error is planted in the first, for them all."""
    results = set(_results(original))
    first: dict[object, int] = {}
    decisions = []
    for index, decision in enumerate(original.decisions):
        quantity = original.quantity(index)
        if quantity in first:
            decision = decision._replace(tree=f"w{first[quantity]}", role="copied")
        elif index in results:
            first[quantity] = index
        decisions.append(decision)
    return decisions


def _feeding_steps(original: Original, decisions: Sequence[Decision]) -> list[int]:
    """The results from which the final value is computed or copied."""
    feeding = set(original.final_words)
    for index in reversed(range(len(decisions))):
        if index in feeding and (tree := decisions[index].tree) is not None:
            feeding.update(int(name[1:]) for name in names(tree) if name[0] == "w")
    return [
        index
        for index in _results(original)
        if index in feeding
        and index < min(original.final_words, default=0)
        and decisions[index].role != "copied"
    ]


def _plant(
    original: Original, decisions: Sequence[Decision], step: int, random: Random
) -> Plan | None:
    """A false result that changes the final value, and leaves the later results sound."""
    setup, words, notation = original.setup, original.words, original.notation
    present = {n.value for n in find_numbers(f"{setup.problem.prompt}\n{setup.text}", notation)}
    plan = None
    for false in _of_the_same_shape(words[step].strip(), notation, random):
        working = replant(setup, decisions, step, false)
        changes = [(old, new) for old, new in zip(words, working, strict=True) if old != new]
        expected = original.expected(working)
        moves = any(working[at] != words[at] for at in original.final_words)
        is_sound = _are_sound(changes, notation) and _keeps_comparisons(original, working, step)
        if moves and is_sound and not original.is_value(expected):
            opening = "".join(working[: step + 1])
            plan = Plan("step", setup.problem.prompt, opening, expected, 0, step, working)
            # A new value that the text holds by chance could be copied, so it is a last resort.
            if present.isdisjoint(number_in(new, notation) for _, new in changes):
                break
    return plan


def _of_the_same_shape(result: str, notation: Notation, random: Random) -> Iterator[str]:
    """Other numbers with as many digits, and first those that are as round."""
    options = [own for own in options_for(result, notation, random) if not own.other_length]
    for option in sorted(options, key=lambda own: (own.zeros_lost, random.random())):
        yield written_like(option.exact, result, notation)


def _are_sound(changes: list[tuple[str, str]], notation: Notation) -> bool:
    """Whether each new value is positive, and whole if the old one was."""
    for old, new in changes:
        was, now = number_in(old, notation), number_in(new, notation)
        if was and now is not None and (now <= 0 or was.denominator == 1 < now.denominator):
            return False
    return True


def _keeps_comparisons(original: Original, working: Sequence[str], step: int) -> bool:
    """Once "125 > 96" turns false, the answer would go on another way than its formula says."""
    for relation in original.setup.outline.relations:
        if relation.sign != "=" and min(relation.words, default=0) > step:
            values = {f"w{at}": number_in(working[at], original.notation) for at in relation.words}
            if not relation.holds({name: own for name, own in values.items() if own is not None}):
                return False
    return True


def _notes(planted: int, steps: int, seed: int) -> Iterator[str]:
    if not steps:
        yield (
            "No error was planted: the final value is not computed or copied from the result of "
            "an earlier equation that varies."
        )
    elif planted == MOST_STEPS < steps:
        yield f"Errors were planted in a sample of {planted} of the {steps:,} steps (seed {seed})."
    elif planted < steps:
        yield (
            f"No error was planted in {steps - planted:,} of {counted(steps, 'step')}: no false "
            "result of the same shape keeps the later ones whole and positive."
        )
