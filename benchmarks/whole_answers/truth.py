"""Problems with the formula of each number, and replacements that keep those formulas sensible.

The text files here are model-labelled, and were written from the problems and their worked
steps alone. A line is `row | slots | steps | ties`. The slots are a, b, c and so on, and the steps
p, q, r; the last step is the final value. A number of the answer is the slot or step that has its
value, or else a constant. Where a value has several meanings, `ties` gives them in the answer's
order, with `_` for a constant.
"""

import json
import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any

from template_lens.text.arithmetic.numbers import number_in, spell_like

_SLOTS, _STEPS = "abcdefghijklmno", "pqrstuvwxyz"
_DIGITS = r"(?<![\d.])(?:\d+(?:,\d{3})*(?:\.\d+)?|\.\d+)"
_NOTE = re.compile(r"<<.*?>>")
_ENDING = 100  # characters
_DRAWS = 3000

Span = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Case:
    id: str
    row: int  # even rows are for tuning, and odd ones are held out
    prompt: str
    answer: str
    slots: dict[str, str]  # each slot's name, by its letter
    steps: dict[str, str]  # each step's formula, by its letter
    numbers: dict[Span, str]  # the formula of each number of the answer that is judged

    @property
    def originals(self) -> dict[str, Fraction]:
        return {letter: _value(name.partition("#")[0]) for letter, name in self.slots.items()}

    def solve(self, slots: Mapping[str, Fraction]) -> dict[str, Fraction]:
        values = dict(slots)
        for letter, formula in self.steps.items():
            values[letter] = evaluate(formula, values)
        return values

    def final(self, slots: Mapping[str, Fraction]) -> Fraction:
        return [*self.solve(slots).values()][-1]


def evaluate(formula: str, values: Mapping[str, Fraction]) -> Fraction:
    exact = re.sub(r"(?<![\w.])[\d.]+", lambda number: f"Fraction('{number[0]}')", formula)
    return eval(exact, {"Fraction": Fraction}, dict(values))


@cache
def draw(case: Case, count: int) -> list[dict[str, Fraction]]:
    """Slot values under which each step stays positive and as exact, and the final value moves."""
    rng, original = random.Random(case.row), case.solve(case.originals)
    drawn: list[dict[str, Fraction]] = []
    for _ in range(_DRAWS):
        slots = {letter: _near(value, rng) for letter, value in case.originals.items()}
        try:
            values = case.solve(slots)
        except ZeroDivisionError:
            continue
        sensible = all(_is_like(values[step], original[step]) for step in case.steps)
        if sensible and case.final(slots) != case.final(case.originals) and slots not in drawn:
            drawn.append(slots)
        if len(drawn) == count:
            break
    return drawn


def replacements(case: Case, drawn: list[dict[str, Fraction]]) -> dict[str, list[str]]:
    return {
        name: [spell_like(slots[letter], name.partition("#")[0]) for slots in drawn]
        for letter, name in case.slots.items()
    }


def _near(value: Fraction, rng: random.Random) -> Fraction:
    if 0 < value < 1:
        others = [Fraction(a, b) for b in (2, 4, 5, 10) for a in range(1, b)]
    else:
        unit = next(u for u in (1000, 100, 5, 1, Fraction(1, 10)) if value % u == 0 or u < 1)
        others = [unit * n for n in range(int(value / unit / 2) + 1, int(2 * value / unit) + 6)]
    return Fraction(rng.choice([other for other in others if other not in (value, 1)]))


def _is_like(value: Fraction, original: Fraction) -> bool:
    return value > 0 and (1 if original.denominator == 1 else 100) % value.denominator == 0


def _value(text: str) -> Fraction:
    value = number_in(text)
    assert value is not None, text
    return value


def gsm8k(data: Path, *, notes: bool = False) -> Iterator[Case]:
    """Every number of GSM8K's own solutions. With `notes`, their <<...>> steps are left in."""
    rows = _rows(data / "gsm8k-train-300.jsonl")
    for row, slots, steps, ties in _lines("gsm8k.txt"):
        answer = rows[row]["answer"]
        answer = answer if notes else _NOTE.sub("", answer).partition("\n####")[0]
        yield every_number(f"gsm8k-{row}", row, rows[row], answer, slots, steps, ties)


def mgsm(data: Path) -> Iterator[Case]:
    rows = _rows(data / "mgsm-exemplars.jsonl")
    for language in ("de", "es", "fr", "ru"):
        own = [row for row in rows if row["language"] == language]
        for row, slots, steps, ties in _lines("mgsm.txt"):
            name = f"mgsm-{language}-{row}"
            yield every_number(name, row, own[row], own[row]["answer"], slots, steps, ties)


def mathgap(data: Path) -> Iterator[Case]:
    """Every number, by the generator's own formulas."""
    for row, problem in enumerate(_rows(data / "mathgap-50.jsonl")):
        prompt, answer = problem["question"], problem["answer"]
        slots = {}
        for (start, end), quantity in _quantities(problem["question_spans"]):
            place = len(re.findall(rf"\b{prompt[start:end]}\b", prompt[:end]))
            slots[quantity] = f"{prompt[start:end]}#{place}"
        spans = dict(_quantities(problem["answer_spans"]))
        numbers = {span: f for span, f in spans.items() if answer[slice(*span)].isdigit()}
        steps = {f"step{at}": formula for at, formula in enumerate(numbers.values())}
        yield Case(f"mathgap-{row}", row, prompt, answer, slots, steps, numbers)


def model_answers(data: Path, *, thinking: bool) -> Iterator[Case]:
    """The last mention of the final value, in large models' answers that reach the solution."""
    truths = {line[0]: line for line in _lines("model-answers.txt")}
    for problem in _rows(data / "gsm8k-model-answers.jsonl"):
        row, slots, steps, _ = truths[int(problem["id"].partition("-")[0])]
        answer = problem["response"]
        case = Case(problem["id"], row, problem["question"], answer, slots, steps, {})
        final = case.final(case.originals)
        spans = [span for span, value in _numbers(answer, False).items() if value == final]
        if (
            spans
            and spans[-1][0] > len(answer) - _ENDING
            and answer.startswith("<think>") == thinking
        ):
            case.numbers[spans[-1]] = [*steps][-1]
            yield case


def every_number(
    name: str,
    row: int,
    problem: Mapping[str, Any],
    answer: str,
    slots: dict[str, str],
    steps: dict[str, str],
    ties: str,
) -> Case:
    case = Case(name, row, problem["question"], answer, slots, steps, {})
    values = case.solve(case.originals)
    tied = {_value(tie.split(":")[0]): list(tie.split(":")[1]) for tie in ties.split()}
    worked, mark, _ = answer.partition("\n####")
    has_fractions = any("/" in slot for slot in slots.values())
    for span, value in _numbers(answer, has_fractions).items():
        if mark and span[0] > len(worked):
            meanings = [[*steps][-1]] if value == case.final(case.originals) else []
        elif value in tied:
            meanings = [tied[value].pop(0).strip("_")] if tied[value] else ["?", "?"]
        else:
            meanings = [letter for letter, own in values.items() if own == value]
        if len(meanings) > 1:
            raise ValueError(f"{name}: {value} at {span} needs a tie.")
        case.numbers[span] = "".join(meanings) or str(value)
    if any(tied.values()):
        raise ValueError(f"{name}: the answer has fewer numbers than the ties {ties}.")
    return case


def _numbers(answer: str, fractions: bool) -> dict[Span, Fraction]:
    """The numbers in digits, outside the <<...>> notes."""
    text = _NOTE.sub(lambda note: " " * len(note[0]), answer)
    pattern = rf"(?<![\d.])\d/\d+|{_DIGITS}" if fractions else _DIGITS
    return {found.span(): _value(found[0]) for found in re.finditer(pattern, text)}


def _quantities(spans: list[list[Any]]) -> Iterator[tuple[Span, str]]:
    for start, end, origin in spans:
        if origin.startswith("QUANTITY:"):
            yield (start, end), origin.removeprefix("QUANTITY:")


def _lines(name: str) -> Iterator[tuple[int, dict[str, str], dict[str, str], str]]:
    for line in Path(__file__).with_name(name).read_text().splitlines():
        row, slots, steps, ties, *_ = [*map(str.strip, line.split("|")), ""]
        lettered = dict(zip(_SLOTS, slots.split(), strict=False))
        yield int(row), lettered, dict(zip(_STEPS, steps.split(), strict=False)), ties


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
