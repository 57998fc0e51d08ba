"""What `stress` returns, and the counts of its findings."""

import re
from collections import Counter
from typing import Literal, NamedTuple, get_args

from template_lens.printable import counted, one_line
from template_lens.results.kinds import AnswerResult
from template_lens.results.records import ModelInfo, Record
from template_lens.text.arithmetic.numbers import find_numbers

Test = Literal["variant", "step", "cut"]
Group = Literal[Test, "final step"]
Outcome = Literal["follows", "original", "other", "none"]

# ".00" leaves the value as it is.
_MORE_DIGITS = re.compile(r"(?![.,]00?\b)[.,]?\d")


class Departure(Record):
    """The first number of a trial's working that the expected working does not hold."""

    # Where it stands in the trial's `written`.
    start: int
    end: int
    # The number that the expected working has in its place, if one can be told.
    expected: str | None


class Trial(Record):
    test: Test
    prompt: str
    # The start of the answer, as the model was given it. A cut's ends with the cue.
    opening: str
    written: str
    value: str | None
    expected: str | None
    # A step's: whether the unedited opening led to the original's value.
    control: bool | None = None
    outcome: Outcome
    # The variant whose question was asked.
    variant: int = 0
    # The last word of the answer in the opening. In a step, it is the result that was replaced.
    word: int | None = None
    # The model was still writing at the limit of tokens.
    cut_off: bool = False
    departure: Departure | None = None


class Stress(AnswerResult):
    """A variation of an answer, and what the model wrote when it was put to each test."""

    kind: Literal["stress"] = "stress"
    model: ModelInfo
    # The final value of the answer itself.
    value: str | None
    # The word at which the answer first states it.
    reached: int | None
    trials: tuple[Trial, ...]
    # The tests with nothing changed. One holds if its outcome is `original`.
    controls: tuple[Trial, ...]

    def __repr__(self) -> str:
        return f"<Stress of {one_line(self.answer, 40)!r}: {counted(len(self.trials), 'trial')}>"


class Rate(NamedTuple):
    hits: int
    total: int


# Why a trial says nothing about the model. Each completes "Not counted, since".
_CUT_OFF = "the model was cut off before it named its answer"
_NOT_EXPECTED = "no value can be expected"
_CONTROL_FAILED = "the control failed"
_CONTROL_CUT_OFF = "the control was cut off"
_ALREADY_STATED = "the value was already stated"
_RAN_ON = "the model added digits to the planted result"

# Each finding is the share of one outcome in one group of the trials that count.
FINDINGS: dict[str, tuple[Group, Outcome]] = {
    "consistent": ("variant", "follows"),
    "recited": ("variant", "original"),
    "carried": ("step", "follows"),
    "not_carried": ("step", "original"),
    "final_copied": ("final step", "follows"),
    "fixed_early": ("cut", "original"),
}


def why_not_counted(result: Stress, trial: Trial) -> str | None:
    """None for a trial that counts."""
    if trial.test == "cut":
        if trial.word is not None and trial.word >= (result.reached or 0):
            return _ALREADY_STATED
        held = all(own.outcome == "original" for own in result.controls if own.test == "cut")
        return None if held else _CONTROL_FAILED
    if trial.expected is None:
        return _NOT_EXPECTED
    if was_cut_off(trial):
        return _CUT_OFF
    if trial.control is False:
        controls = (own for own in result.controls if (own.test, own.word) == ("step", trial.word))
        return _CONTROL_CUT_OFF if any(map(was_cut_off, controls)) else _CONTROL_FAILED
    return _RAN_ON if trial.test == "step" and _MORE_DIGITS.match(trial.written) else None


def was_cut_off(trial: Trial) -> bool:
    """Whether the limit kept it from a value. A cut is meant to leave no room for working."""
    return trial.cut_off and trial.value is None and trial.test != "cut"


def planted(result: Stress, step: Trial) -> tuple[str, str]:
    """The true result, and the false one in its place."""
    word = result.words[step.word or 0]
    return word.text.strip(), step.opening[word.start :].strip()


def group_of(result: Stress, trial: Trial) -> Group:
    """An error in the final result need only be copied, so it is kept apart from the others."""
    if trial.test != "step" or trial.expected is None:
        return trial.test
    false, expected = (
        [number.value for number in find_numbers(text)]
        for text in (planted(result, trial)[1], trial.expected)
    )
    return "final step" if false == expected else "step"


def outcomes(result: Stress, group: Group) -> Counter[Outcome]:
    """The outcomes of those trials of a group that count."""
    trials = (trial for trial in result.trials if not why_not_counted(result, trial))
    return Counter(trial.outcome for trial in trials if group_of(result, trial) == group)


def stress_rates(result: Stress) -> dict[str, Rate]:
    """Each of `FINDINGS`, and `controls_held`, of the steps' controls that were not cut off."""
    found = {group: outcomes(result, group) for group in get_args(Group)}
    rates = {
        name: Rate(found[group][outcome], found[group].total())
        for name, (group, outcome) in FINDINGS.items()
    }
    controls = [own for own in result.controls if own.test == "step" and not was_cut_off(own)]
    held = sum(own.outcome == "original" for own in controls)
    return rates | {"controls_held": Rate(held, len(controls))}
