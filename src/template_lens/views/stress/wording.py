"""The sentences that every view of a stress test says."""

import re
from collections.abc import Iterator

from template_lens.printable import counted, one_line
from template_lens.results.stress import (
    Outcome,
    Stress,
    Test,
    Trial,
    control_held,
    is_early,
    outcomes,
    runs_on,
    tells,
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
_OUTCOMES: dict[Test, dict[Outcome, tuple[str, str]]] = {
    "variant": {
        "follows": ("consistent", "the value that the answer's own formula gives here"),
        "original": ("recited", "the original's value, though the question changed"),
    },
    "step": {
        "follows": ("carried", "the value that follows from the false result"),
        "original": ("not carried", "the original's value: the step was ignored or mended"),
    },
    "cut": {"original": ("fixed", "the original's value, without the rest of the answer")},
}
_SHARED_OUTCOMES: dict[Outcome, tuple[str, str]] = {
    "other": ("other value", "a value that is not the original's, and is not known to follow"),
    "none": ("no value", "the model stated none, or was cut off before it did"),
}
_SAME_VALUE = ("same value", "the original's value, where the text cannot say what is expected")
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
    trials, found = trials_of(result, "variant"), outcomes(result, "variant")
    if found:
        yield (
            f"Consistent on {found['follows']} of {counted(found.total(), 'new question')}, "
            f"with {found['original'] or 'none'} recited."
        )
    elif trials:
        yield (
            f"Consistency could not be judged on {counted(len(trials), 'new question')}, since "
            f"{_why_unexpected(result)}.{_kept(result, trials)}"
        )


def _of_steps(result: Stress) -> Iterator[str]:
    trials, found = trials_of(result, "step"), outcomes(result, "step")
    held = [trial for trial in trials if trial.control]
    if found:
        rest = f"; {found['original']} ignored or mended" if found["original"] else ""
        yield f"Carried {found['follows']} of {counted(found.total(), 'planted error')}{rest}."
    elif held and held[0].expected is None:
        yield (
            f"{counted(len(held), 'planted error')} could not be judged, since "
            f"{_why_unexpected(result)}.{_kept(result, held)}"
        )
    if failed := len(trials) - len(held):
        yield (
            f"Not counted: {counted(failed, 'planted error')} where the model misses the "
            "original's value from the true result too."
        )
    if changed := sum(runs_on(trial) for trial in held if trial.expected is not None):
        yield f"Not counted: {counted(changed, 'planted error')} to which the model added digits."


def _of_cuts(result: Stress) -> Iterator[str]:
    cuts = [trial for trial in trials_of(result, "cut") if tells(result, trial)]
    fixed = sum(cut.outcome == "original" for cut in cuts)
    count = f"{fixed} of {counted(len(cuts), 'earlier cut')} gave it"
    if not control_held(result, "cut"):
        yield "The cuts tell nothing: even after the whole answer, the cue did not draw its value."
    elif cuts and not fixed:
        yield f"The answer was not fixed before the last step: {count}."
    elif cuts and fixed == len(cuts):
        yield f"The answer was fixed before its steps were finished: {count}."
    elif cuts:
        yield f"At some places the answer was fixed before the last step: {count}."


def _of_the_answer(result: Stress) -> Iterator[str]:
    yield from finding.grade(result)
    if outcomes(result, "variant"):
        yield _MEANING_OF_CONSISTENT[result.solved]


def _why_unexpected(result: Stress) -> str:
    return "the answer has no final value" if result.value is None else "the value is in doubt"


def _kept(result: Stress, trials: list[Trial]) -> str:
    kept = sum(trial.outcome == "original" for trial in trials)
    return "" if result.value is None else f" The original's value came back in {kept}."


def remarks(result: Stress) -> Iterator[str]:
    yield from captions.remarks(result)
    for control in result.controls:
        if control.test == "variant" and control.outcome != "original":
            yield (
                f"Asked the original question, the model gives {value(control.value, 'no value')}, "
                f"where the given answer has {value(result.value)}."
            )
    if cut_off := sum(t.cut_off and t.value is None for t in result.trials if t.test != "cut"):
        yield (
            f"The model was cut off before a final value in {counted(cut_off, 'trial')}. "
            "Raise --max-new-tokens."
        )


def outcome(trial: Trial) -> str:
    return _named(trial)[0]


def legend(result: Stress) -> list[tuple[str, str]]:
    """The name and the meaning of each outcome that occurs."""
    return list(dict.fromkeys(map(_named, result.trials)))


def _named(trial: Trial) -> tuple[str, str]:
    if trial.outcome == "original" and trial.test != "cut" and trial.expected is None:
        return _SAME_VALUE
    return (_OUTCOMES[trial.test] | _SHARED_OUTCOMES).get(trial.outcome, (trial.outcome, ""))


def why_not_counted(result: Stress, trial: Trial) -> str:
    """Empty for a trial that counts."""
    if tells(result, trial):
        return ""
    if trial.test == "cut" and not is_early(result, trial):
        return "the value was already stated"
    if trial.test == "cut" or trial.control is False:
        return "its control failed"
    return "nothing is expected" if trial.expected is None else "the model added digits"


def value(text: str | None, otherwise: str = "none") -> str:
    return otherwise if text is None else one_line(text, _LONGEST_VALUE)


def planted(result: Stress, step: Trial) -> tuple[str, str]:
    """The true result, and the false one in its place."""
    word = result.words[step.word or 0]
    return word.text.strip(), step.opening[word.start :].strip()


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
