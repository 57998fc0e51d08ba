"""Which column holds which part of a problem: as the user says, or guessed from the first rows.

A name alone does not settle it. `answer` is reasoning in GSM8K and a bare number elsewhere, and
`solution` is the reverse in MATH, so the guess also looks at what each column holds.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from template_lens.errors import TemplateLensError
from template_lens.runs.data import columns, values
from template_lens.runs.data.chat import ends_with_reply
from template_lens.runs.data.columns import is_chat, look_up, plain_name, unpacked
from template_lens.runs.data.rows import Source
from template_lens.runs.storing.records import Fault

_SAMPLE_ROWS = 1000
_HARNESS_ANSWER = "resps.0.0"
_HARNESS_PROMPTS = ("arguments.gen_args_0.arg_0", "arguments.0.0")
_API_ANSWERS = ("choices.0.message.content", "response.choices.0.message.content")
# Numbers such as 7,5 and 0,125 can only have a decimal comma; 1,250 may have either kind.
_DECIMAL_COMMA = re.compile(r"-?(0,\d+|[\d. ]+,(\d\d?|\d{4,})|\d+[. ]\d{3},\d+)")
_EITHER_WAY = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Columns:
    """Dotted paths into a row. Several question columns are joined."""

    question: tuple[str, ...] = ()
    answer: str | None = None
    solution: str | None = None
    id: str | None = None


@dataclass(frozen=True)
class Layout:
    columns: Columns
    # The columns of `columns.OTHER_NAMES` that the data has.
    others: Mapping[str, str] = field(default_factory=dict)
    # An lm-evaluation-harness log, which repeats each problem for each filter.
    harness: bool = False
    decimal_comma: bool = False
    notes: tuple[str, ...] = ()

    def paths(self) -> dict[str, str]:
        named = vars(self.columns) | {"question": " + ".join(self.columns.question)}
        return {part: path for part, path in named.items() if path} | dict(self.others)


class _Sample:
    """How often each path holds each kind of cell, in the first rows.

    A "value" is a bare result, "prose" is longer text, and "worked" is prose with a `####` line.
    """

    def __init__(self, source: Source, extra_paths: Sequence[str]) -> None:
        self.kinds: dict[str, Counter[str]] = {}
        self.numbers: dict[str, set[str]] = {}
        self.first_fault: str | None = None
        for line, fields in islice(source.rows(), _SAMPLE_ROWS):
            if isinstance(fields, Fault):
                self.first_fault = self.first_fault or f"Line {line}: {fields.message}"
                continue
            extra = {path: look_up(fields, path) for path in extra_paths}
            found = {path: cell for path, cell in extra.items() if cell is not None}
            for path, cell in (dict(_cells(fields)) | found).items():
                self.kinds.setdefault(path, Counter())[_kind(cell)] += 1
                if source.semicolons and isinstance(cell, str) and len(cell) < 40:
                    self.numbers.setdefault(path, set()).add(values.plain_digits(cell.strip()))

    def find(
        self, names: Sequence[str], fits: Callable[[str], object], depth: int = 1
    ) -> str | None:
        """The first name's path that fits, with top-level columns before nested ones."""
        paths = (
            path
            for level in range(depth + 1)
            for name in names
            for path in self.kinds
            if path.count(".") == level and plain_name(path.rpartition(".")[2]) == name
        )
        return next(filter(fits, paths), None)

    def count(self, path: str, *kinds: str) -> int:
        return sum(self.kinds.get(path, Counter())[kind] for kind in kinds)

    def has_text(self, path: str) -> bool:
        return self.count(path, "value", "prose", "worked") > 0

    def has_reasoning(self, path: str) -> bool:
        reasoned = self.count(path, "prose", "worked", "chat with reply")
        return reasoned >= max(1, self.count(path, "value"))

    def has_solutions(self, path: str) -> bool:
        return self.count(path, "value", "worked") > self.count(path, "prose")


def find_layout(source: Source, named: Columns) -> Layout:
    given = [path for path in (*named.question, named.answer, named.solution, named.id) if path]
    sample = _Sample(source, [*given, _HARNESS_ANSWER, *_HARNESS_PROMPTS, *_API_ANSWERS])
    if not sample.kinds:
        cause = sample.first_fault or "Give data with at least one row."
        raise TemplateLensError(f"{source.name} holds no problem that can be read. {cause}")
    for path in given:
        if path not in sample.kinds:
            raise _no_column(source, sample, f"nothing in a column {path!r}", "Check the path.")
    harness = "resps" in sample.kinds and "doc" in sample.kinds
    question = named.question or _guess_question(source, sample)
    answer = named.answer or _guess_answer(sample, question, harness)
    solution = named.solution or _guess_solution(sample, {answer, *question})
    chosen = Columns(
        question, answer, solution, named.id or sample.find(columns.ID_NAMES, sample.has_text, 0)
    )
    others = {
        part: found
        for part, names in columns.OTHER_NAMES.items()
        if (found := sample.find(names, lambda path: path not in given, 0))
    }
    decimal_comma, notes = _decimal_mark(sample.numbers.get(solution or "", set()))
    return Layout(chosen, others, harness, decimal_comma, notes)


def _guess_question(source: Source, sample: _Sample) -> tuple[str, ...]:
    def is_chat_column(path: str) -> bool:
        return sample.count(path, "chat", "chat with reply") > 0

    def fits(path: str) -> bool:
        return sample.has_text(path) or is_chat_column(path)

    # A log's `text` or `prompt` is often its `messages` with some model's chat markup.
    question = (
        sample.find(columns.CHAT_NAMES, is_chat_column)
        or sample.find(columns.QUESTION_NAMES, fits)
        or next(filter(sample.has_text, _HARNESS_PROMPTS), None)
    )
    if question is None:
        remedy = "Name the questions' column with --question-column."
        if empty := sample.find(columns.QUESTION_NAMES, bool):
            raise _no_column(source, sample, f"no text in its column {empty!r}", remedy)
        raise _no_column(source, sample, "no questions under a usual name", remedy)
    if is_chat_column(question):
        return (question,)

    def beside(names: Sequence[str]) -> str | None:
        parent = question.rpartition(".")[0]
        return sample.find(
            names, lambda path: path.rpartition(".")[0] == parent and sample.has_text(path)
        )

    is_instruction = plain_name(question).endswith("instruction")
    parts = beside(columns.PASSAGE_NAMES), question, beside(["input"]) if is_instruction else None
    return tuple(filter(None, parts))


def _guess_answer(sample: _Sample, question: Sequence[str], harness: bool) -> str | None:
    if harness:
        # A multiple-choice task logs likelihoods there, and no answer.
        is_written = sample.has_text(_HARNESS_ANSWER) and not sample.count(_HARNESS_ANSWER, "other")
        return _HARNESS_ANSWER if is_written else None
    if sample.count(question[0], "chat with reply"):
        return question[0]
    return next(filter(sample.has_text, _API_ANSWERS), None) or sample.find(
        columns.ANSWER_NAMES, sample.has_reasoning
    )


def _guess_solution(sample: _Sample, taken: set[str | None]) -> str | None:
    return sample.find(
        columns.SOLUTION_NAMES, lambda path: path not in taken and sample.has_solutions(path)
    )


def _decimal_mark(numbers: set[str]) -> tuple[bool, tuple[str, ...]]:
    if telling := min(filter(_DECIMAL_COMMA.fullmatch, numbers), default=None):
        return True, (f"Reading the solutions with a decimal comma, because one is {telling}.",)
    if unsure := min(filter(_EITHER_WAY.fullmatch, numbers), default=None):
        return False, (
            f"The solution {unsure} is ambiguous in a table with semicolons, and is read as "
            f"{values.as_solution(unsure, False)}. If that is wrong, write the solutions with a "
            "decimal point and no thousands mark.",
        )
    return False, ()


def _cells(fields: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, cell in fields.items():
        yield name, cell
        if isinstance(cell, dict):
            yield from ((f"{name}.{key}", member) for key, member in cell.items())


def _kind(cell: object) -> str:
    if is_chat(turns := unpacked(cell)):
        return "chat with reply" if ends_with_reply(turns) else "chat"
    try:
        text = values.as_text(cell, "")
    except TemplateLensError:
        return "prose" if isinstance(cell, str) else "other"
    if text is None:
        return "empty"
    reasoning, final = values.split_final_line(text)
    if final is not None:
        return "worked" if reasoning else "value"
    return "value" if values.is_final_value(text) else "prose"


def _no_column(source: Source, sample: _Sample, lacks: str, remedy: str) -> TemplateLensError:
    found = ", ".join(repr(path[:60]) for path in islice(sample.kinds, 30))
    return TemplateLensError(f"{source.name} has {lacks}. Its columns are {found}. {remedy}")
