"""Which column holds which part of a problem: as the user says, or guessed from the first rows.

A name alone does not settle it. `answer` is reasoning in GSM8K and a bare number elsewhere, and
`solution` is the reverse in MATH, so the guess also looks at what each column holds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from template_lens.errors import TemplateLensError
from template_lens.runs.data import choices, columns, harness, solutions
from template_lens.runs.data.columns import last_name, plain_name
from template_lens.runs.data.rows import Source
from template_lens.runs.data.sampling import ColumnSample

# An evaluation's log. The value that its model ended on is a claim, never the solution.
Log = Literal["harness", "inspect"]

# Where a row is itself an API's response.
_API_REPLIES = ("choices", "candidates", "message")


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
    # The columns of `columns.OTHER_NAMES` that the data has, and that of the thinking.
    others: Mapping[str, str] = field(default_factory=dict)
    log: Log | None = None
    decimal_comma: bool = False
    mostly_numbers: bool = False
    # Where the solutions are indices of options, the index of the first.
    first_option: int | None = None
    notes: tuple[str, ...] = ()

    def paths(self) -> dict[str, str]:
        named = vars(self.columns) | {"question": " + ".join(self.columns.question)}
        return {part: path for part, path in named.items() if path} | dict(self.others)


def find_layout(source: Source, named: Columns) -> Layout:
    given = [path for path in (*named.question, named.answer, named.solution, named.id) if path]
    sample = ColumnSample(source, [*given, harness.REPLIES, *harness.PROMPTS])
    if not sample.kinds:
        cause = sample.first_fault or "Give data with at least one row."
        raise TemplateLensError(f"{source.name} holds no problem that can be read. {cause}")
    for path in given:
        if path not in sample.kinds:
            raise _no_column(source, sample, f"nothing in a column {path!r}", "Check the path.")
    is_harness = "resps" in sample.kinds and "doc" in sample.kinds
    log: Log | None = "inspect" if source.inspect else "harness" if is_harness else None
    question = named.question or _guess_question(source, sample)
    answer = named.answer or _guess_answer(sample, question, log)
    solution = named.solution or _guess_solution(sample, {answer, *question}, log)
    others = {
        part: found
        for part, names in columns.OTHER_NAMES.items()
        if (found := sample.find(names, lambda path: path not in given, int(part == "parent")))
    }
    # A parent names the id beside it, which is not the number that a log gives the row.
    own_id = "parent" in others and sample.beside(others["parent"], ["id"], sample.has_text)
    row_id = named.id or own_id or sample.find(columns.ID_NAMES, sample.has_text, 0)
    chosen = Columns(question, answer, solution, row_id)
    if answer and (thinking := _thinking_beside(sample, answer)) and thinking not in given:
        others["thinking"] = thinking
    short = sample.short[solution or ""]
    texts = [solutions.plain_digits(str(cell).strip()) for cell, _ in short]
    decimal_comma, notes = solutions.decimal_mark(texts, source.semicolons)
    first_option = None if log else choices.first_index(short)
    if first_option is not None:
        notes += (f"Reading each solution as the index of an option, from {first_option}.",)
    if is_harness:
        notes += ("This is an lm-evaluation-harness log: each reply is read once.",)
    mostly_numbers = 2 * sum(map(solutions.is_number, texts)) >= len(texts) > 0
    return Layout(chosen, others, log, decimal_comma, mostly_numbers, first_option, notes)


def _guess_question(source: Source, sample: ColumnSample) -> tuple[str, ...]:
    def fits(path: str) -> bool:
        return sample.has_text(path) or sample.has_chat(path)

    # A log's `text` or `prompt` is often its `messages` with some model's chat markup.
    question = (
        sample.find(columns.CHAT_NAMES, sample.has_chat)
        or sample.find(columns.QUESTION_NAMES, fits)
        or next(filter(fits, harness.PROMPTS), None)
    )
    if question is None:
        remedy = "Name the questions' column with --question-column."
        if empty := sample.find(columns.QUESTION_NAMES, bool):
            raise _no_column(source, sample, f"no text in its column {empty!r}", remedy)
        raise _no_column(source, sample, "no questions under a usual name", remedy)
    if sample.has_chat(question):
        return (question,)
    passage = sample.beside(question, columns.PASSAGE_NAMES, sample.has_text)
    is_instruction = plain_name(question).endswith("instruction")
    after = sample.beside(question, ["input"], sample.has_text) if is_instruction else None
    return tuple(filter(None, (passage, question, after)))


def _guess_answer(sample: ColumnSample, question: Sequence[str], log: Log | None) -> str | None:
    if log == "harness":
        # A task that scores choices logs likelihoods there, and no answer.
        return None if sample.count(harness.REPLIES, "other") else harness.REPLIES
    if log == "inspect":
        return "messages"
    if sample.count(question[0], "chat with reply"):
        return question[0]

    def fits(path: str) -> bool:
        # After its thinking, a model's reply may be a bare value.
        follows_thinking = last_name(path) in columns.REPLY_NAMES and _thinking_beside(sample, path)
        return bool(follows_thinking) or sample.has_reasoning(path)

    return sample.find(_API_REPLIES, lambda path: sample.count(path, "response"), 0) or sample.find(
        columns.ANSWER_NAMES, fits
    )


def _thinking_beside(sample: ColumnSample, answer: str) -> str | None:
    if last_name(answer) in (*columns.GOLD_NAMES, *columns.THINKING_NAMES, *columns.CHAT_NAMES):
        return None
    return sample.beside(answer, columns.THINKING_NAMES, sample.has_reasoning)


def _guess_solution(sample: ColumnSample, taken: set[str | None], log: Log | None) -> str | None:
    names = ["target"] if log == "inspect" else columns.SOLUTION_NAMES
    gold = [name for name in names if name in columns.GOLD_NAMES]
    return sample.find(
        names, lambda path: path not in taken and sample.has_solutions(path)
    ) or sample.find(gold, lambda path: path not in taken and sample.has_boxes(path))


def _no_column(source: Source, sample: ColumnSample, lacks: str, remedy: str) -> TemplateLensError:
    found = ", ".join(repr(path[:60]) for path in islice(sample.kinds, 30))
    return TemplateLensError(f"{source.name} has {lacks}. Its columns are {found}. {remedy}")
