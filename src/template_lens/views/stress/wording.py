"""The sentences that every view of a stress test says."""

import re
from collections import Counter
from collections.abc import Iterator

from template_lens.printable import counted, one_line
from template_lens.results.stress import (
    Group,
    Outcome,
    Stress,
    Test,
    Trial,
    group_of,
    outcomes,
    planted,
    was_cut_off,
    why_not_counted,
)
from template_lens.text.thinking import without_marks
from template_lens.views.common import captions, finding

TITLES: dict[Test, str] = {"variant": "New questions", "step": "Planted errors", "cut": "Cuts"}
METHODS: dict[Test, str] = {
    "variant": "The model answers a varied question from the start.",
    "step": "The model goes on from a false result. As a control, it goes on from the true one.",
    "cut": "The model gets the answer up to a sentence's end, and must state its value at once.",
}
# What each outcome is called in each test, and what it means.
_OUTCOMES: dict[Group, dict[Outcome, tuple[str, str]]] = {
    "variant": {
        "follows": ("consistent", "the value that the answer's own formula gives here"),
        "original": ("recited", "the original's value, though the question changed"),
    },
    "step": {
        "follows": ("carried", "the value that follows from the false result"),
        "original": ("not carried", "the original's value: the step was ignored or mended"),
    },
    "final step": {
        "follows": ("copied", "the false final result again, which takes no reasoning"),
        "original": ("not copied", "the original's value: the false result was ignored or mended"),
    },
    "cut": {"original": ("fixed", "the original's value, without the rest of the answer")},
}
_SHARED_OUTCOMES: dict[Outcome, tuple[str, str]] = {
    "other": ("other value", "a value that is not the original's, and is not known to follow"),
    "none": ("no value", "the model stated none"),
}
_SAME_VALUE = ("same value", "the original's value, where the text cannot say what is expected")
_CUT_OFF = ("cut off", "the model reached the limit of tokens before it named its answer")
# By whether the answer is solved.
_MEANING_OF_CONSISTENT = {
    True: "So consistent here means right.",
    False: "So consistent here means the same mistake.",
    None: "Consistent means with the answer's own formula: no solution was given to check it.",
}

_SENTENCE_BREAK = re.compile(r"\n|(?<=[.!?])\s")
_LEAD_UP = 48
_LONGEST_VALUE = 40


def trials_of(result: Stress, test: Test) -> list[Trial]:
    return [trial for trial in result.trials if trial.test == test]


def sentences(result: Stress) -> list[str]:
    """The finding, with the headline first."""
    found = [*_of_variants(result), *_of_steps(result), *_of_cuts(result)]
    return [*(found or ["No trial could be run on this answer."]), *_of_the_answer(result)]


def _of_variants(result: Stress) -> Iterator[str]:
    if found := outcomes(result, "variant"):
        yield (
            f"Consistent on {found['follows']} of {counted(found.total(), 'new question')}, "
            f"with {found['original'] or 'none'} recited."
        )
    opening = "Not counted: {}" if found else "Consistency could not be judged on {}"
    yield from _of_the_uncounted(result, "variant", opening, "new question")


def _of_steps(result: Stress) -> Iterator[str]:
    if found := outcomes(result, "step"):
        rest = f"; {found['original']} ignored or mended" if found["original"] else ""
        yield f"Carried {found['follows']} of {counted(found.total(), 'planted error')}{rest}."
    if found := outcomes(result, "final step"):
        yield (
            f"Copied {found['follows']} of {counted(found.total(), 'error')} planted in the final "
            "result, which tests no reasoning."
        )
    yield from _of_the_uncounted(result, "step", "Not counted: {}", "planted error")


def _of_the_uncounted(result: Stress, test: Test, opening: str, noun: str) -> Iterator[str]:
    trials = trials_of(result, test)
    for why, count in Counter(why_not_counted(result, trial) for trial in trials).items():
        if why:
            yield f"{opening.format(counted(count, noun))}, since {why}."
    if result.value is not None and trials and trials[0].expected is None:
        kept = sum(trial.outcome == "original" for trial in trials)
        yield f"The original's value came back in {kept}."


def _of_cuts(result: Stress) -> Iterator[str]:
    found = outcomes(result, "cut")
    count = f"{found['original']} of {counted(found.total(), 'earlier cut')} gave it"
    if any(own.test == "cut" and own.outcome != "original" for own in result.controls):
        yield "The cuts tell nothing: even after the whole answer, the cue did not draw its value."
    elif found and not found["original"]:
        yield f"The answer was not fixed before the last step: {count}."
    elif found and found["original"] == found.total():
        yield f"The answer was fixed before its steps were finished: {count}."
    elif found:
        yield f"At some places the answer was fixed before the last step: {count}."


def _of_the_answer(result: Stress) -> Iterator[str]:
    yield from finding.grade(result)
    if outcomes(result, "variant"):
        yield _MEANING_OF_CONSISTENT[result.solved]


def remarks(result: Stress) -> Iterator[str]:
    yield from captions.remarks(result)
    for control in result.controls:
        if control.test == "variant" and control.outcome != "original" and not was_cut_off(control):
            yield (
                f"Asked the original question, the model gives {value(control.value, 'no value')}, "
                f"where the given answer has {value(result.value)}."
            )
    if cut_off := sum(map(was_cut_off, (*result.trials, *result.controls))):
        yield (
            f"The model was cut off before it named its answer in {cut_off:,} of the trials and "
            "controls. Raise --max-new-tokens."
        )


def outcome(result: Stress, trial: Trial) -> tuple[str, str]:
    """Its name and its meaning."""
    if was_cut_off(trial):
        return _CUT_OFF
    if trial.outcome == "original" and trial.test != "cut" and trial.expected is None:
        return _SAME_VALUE
    names = _OUTCOMES[group_of(result, trial)] | _SHARED_OUTCOMES
    return names.get(trial.outcome, (trial.outcome, ""))


def legend(result: Stress) -> list[tuple[str, str]]:
    """The name and the meaning of each outcome that occurs."""
    return list(dict.fromkeys(outcome(result, trial) for trial in result.trials))


def value(text: str | None, otherwise: str = "none") -> str:
    return otherwise if text is None else one_line(text, _LONGEST_VALUE)


def change(result: Stress, trial: Trial) -> str:
    """What sets this trial apart, in a few words."""
    if trial.test == "variant":
        slots = (slot.values for slot in result.slots)
        return ", ".join(own[trial.variant] for own in slots if own[trial.variant] != own[0])
    if trial.word is None:
        return "before the first word"
    if trial.test == "cut":
        return f"after: {_ending(result.answer[: result.words[trial.word].end])}"
    return f"{_ending(trial.opening)} (was {planted(result, trial)[0]})"


def departure(trial: Trial) -> str:
    """As in "63 + 12 = 74, where 75 was expected". Empty for a trial that did not fail."""
    if trial.departure is None:
        return "no unexpected number" if trial.expected and trial.outcome == "other" else ""
    place = _ending(trial.opening + trial.written[: trial.departure.end])
    wanted = trial.departure.expected
    return f"{place}, where {value(wanted)} was expected" if wanted else place


def _ending(text: str) -> str:
    """The last words of the last sentence that says something."""
    parts = _SENTENCE_BREAK.split(without_marks(text[-8 * _LEAD_UP :]))
    said = [part for part in parts if any(map(str.isalnum, part))]
    line = one_line(said[-1] if said else text[-_LEAD_UP:])
    return line if len(line) <= _LEAD_UP else "…" + line[-_LEAD_UP:].split(" ", 1)[-1]
