"""What `stress` returns, and the counts of its findings."""

import re
from collections import Counter
from typing import Literal, NamedTuple

from template_lens.printable import counted, one_line
from template_lens.results.kinds import AnswerResult
from template_lens.results.records import ModelInfo, Record

Test = Literal["variant", "step", "cut"]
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


# Each finding is the share of one outcome among the trials of one test that tell something.
FINDINGS: dict[str, tuple[Test, Outcome]] = {
    "consistent": ("variant", "follows"),
    "recited": ("variant", "original"),
    "carried": ("step", "follows"),
    "not_carried": ("step", "original"),
    "fixed_early": ("cut", "original"),
}


def tells(result: Stress, trial: Trial) -> bool:
    """Whether a trial counts.

    A variant and a step need an expected value, and a step and a cut a control that held. A cut
    must also fall before the answer has stated its value, which could otherwise be copied.
    """
    if trial.test == "cut":
        return is_early(result, trial) and control_held(result, "cut")
    return trial.expected is not None and trial.control is not False and not runs_on(trial)


def runs_on(trial: Trial) -> bool:
    """Whether the model added digits to a planted result, so that "8" became "8.5"."""
    return trial.test == "step" and _MORE_DIGITS.match(trial.written) is not None


def is_early(result: Stress, cut: Trial) -> bool:
    return cut.word is None or cut.word < (result.reached or 0)


def control_held(result: Stress, test: Test) -> bool:
    """Whether every control of this test gave the original's value."""
    return all(own.outcome == "original" for own in result.controls if own.test == test)


def outcomes(result: Stress, test: Test) -> Counter[Outcome]:
    """The outcomes of those trials of a test that count."""
    return Counter(t.outcome for t in result.trials if t.test == test and tells(result, t))


def stress_rates(result: Stress) -> dict[str, Rate]:
    """Each of `FINDINGS`, and `controls_held`: the steps whose control held, of all steps."""
    rates = {}
    for name, (test, outcome) in FINDINGS.items():
        found = outcomes(result, test)
        rates[name] = Rate(found[outcome], found.total())
    held = [bool(trial.control) for trial in result.trials if trial.test == "step"]
    return rates | {"controls_held": Rate(sum(held), len(held))}
