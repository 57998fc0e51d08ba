"""Varying each case with its drawn replacements, and counting the variants that are right."""

import codecs
import dataclasses
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import NamedTuple

import template_lens as tl
from benchmarks.whole_answers import truth
from benchmarks.whole_answers.truth import Case
from template_lens.results.records import CarriedWord
from template_lens.text.arithmetic.numbers import number_in
from template_lens.text.slots.slot import resolve_slots

VARIANTS = 3
# The words, and each variant's value of the case's slots.
Varied = tuple[Sequence[CarriedWord], list[dict[str, Fraction]]]


def without_english(data: Path) -> Iterator[Case]:
    """GSM8K in a cipher, as a stand-in for a language that no word list covers."""

    def hidden(text: str) -> str:
        return re.sub("[A-Za-z]{2,}", lambda word: codecs.encode(word[0], "rot13"), text)

    for case in truth.gsm8k(data):
        if not any(name[0].isalpha() for name in case.slots.values()):
            yield dataclasses.replace(case, prompt=hidden(case.prompt), answer=hidden(case.answer))


SETS: dict[str, Callable[[Path], Iterator[Case]]] = {
    "gsm8k": truth.gsm8k,
    "gsm8k-notes": partial(truth.gsm8k, notes=True),
    "cipher": without_english,
    "mgsm": truth.mgsm,
    "mathgap": truth.mathgap,
    "chat": partial(truth.model_answers, thinking=False),
    "thinking": partial(truth.model_answers, thinking=True),
}
_FINAL_ONLY = ("chat", "thinking")


class Outcome(NamedTuple):
    """One case: whether it is vouched for, and whether each of its variants is right."""

    case: Case
    doubts: list[str]
    right: list[bool]
    faults: list[str]


def with_named_slots(case: Case) -> Varied:
    if not (drawn := truth.draw(case, VARIANTS)):
        return [], []
    problem = tl.Problem(case.prompt, case.answer, truth.replacements(case, drawn))
    return tl.vary(problem, variants=len(drawn) + 1).words, drawn


def with_found_slots(case: Case) -> Varied:
    """As by default. A case is left out if a number varies that its true formulas lack."""
    try:
        result = tl.vary(
            tl.Problem(case.prompt, case.answer), kinds=["number"], variants=VARIANTS + 1
        )
    except tl.TemplateLensError:
        return [], []
    named = resolve_slots(tl.Problem(case.prompt, slots=dict.fromkeys(case.slots.values())), None)
    starts = {slot.id: slot.spans[0][0] for slot in named}
    drawn = [case.originals for _ in range(VARIANTS)]
    for slot in result.slots:
        letters = [
            letter
            for letter, name in case.slots.items()
            if any(start <= starts[name] < end for start, end in slot.spans)
        ]
        if not letters:
            return [], []
        for own, text in zip(drawn, slot.values[1:], strict=True):
            own |= dict.fromkeys(letters, number_in(text))
    return result.words, drawn


def judge(name: str, case: Case, vary: Callable[[Case], Varied] = with_named_slots) -> Outcome:
    words, drawn = vary(case)
    at = {
        span: [w for w in words if w.start < span[1] and span[0] < w.end] for span in case.numbers
    }
    right, faults = [], []
    for variant, slots in enumerate(drawn, 1):
        values, wrong = case.solve(slots), []
        for (start, end), formula in case.numbers.items():
            fill = "".join(word.fills[variant] for word in at[start, end])
            if number_in(fill) != (true := truth.evaluate(formula, values)):
                before = case.answer[max(start - 30, 0) : start]
                wrong.append(f"{before!r} {case.answer[start:end]}:{fill}, not {true}")
        right.append(not wrong)
        faults = faults or wrong
    judged = [word for own in at.values() for word in own] if name in _FINAL_ONLY else words
    doubts = [f"{word.text.strip()}: {word.doubt}" for word in judged if word.doubt]
    if all(case.final(slots) == case.final(case.originals) for slots in drawn):
        doubts.append("the final value does not vary")
    return Outcome(case, doubts, right, faults)


class Shares(NamedTuple):
    variants: int
    vouched: float
    right_of_vouched: float
    right: float

    @classmethod
    def of(cls, outcomes: Iterable[Outcome]) -> "Shares":
        pairs = [(not own.doubts, right) for own in outcomes for right in own.right]
        vouched = [right for sure, right in pairs if sure]
        return cls(
            len(pairs),
            len(vouched) / max(len(pairs), 1),
            sum(vouched) / max(len(vouched), 1),
            sum(right for _, right in pairs) / max(len(pairs), 1),
        )


def cases_of(name: str, data: Path, split: str) -> list[Case]:
    return [case for case in SETS[name](data) if case.row % 2 == (split == "held-out")]
