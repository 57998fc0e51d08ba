"""Which column holds which part of a problem: as the user says, or guessed from the first rows.

A name alone does not settle it. `answer` is reasoning in GSM8K and a bare number elsewhere, and
`solution` is the reverse in MATH, so the guess also looks at what each column holds.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from template_lens.errors import TemplateLensError
from template_lens.runs.data import choices, columns, harness, solutions
from template_lens.runs.data.columns import last_name, names_a_reply, plain_name
from template_lens.runs.data.rows import Source
from template_lens.runs.data.sampling import ColumnSample
from template_lens.text.grading.grade import final_value, same_value

# An evaluation's log. The value that its model ended on is a claim, never the solution.
Log = Literal["harness", "inspect", "opencompass"]

# A column that holds only these says whether a reply was right.
_VERDICTS = {"true", "false", "0", "1", "0.0", "1.0", "yes", "no", "correct", "incorrect", "wrong"}
_SENTENCE = re.compile(r"[^\W\d_] [^\W\d_]{2}|\\boxed")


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
    # Whether the answers are a model's replies, and not the data's own.
    is_reply: bool = False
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
    log = _log_of(source, sample)
    question = named.question or _guess_question(source, sample)
    replies = _reply_columns(sample, question, log)
    answer = named.answer or _guess_answer(source, sample, replies, {*question, *given}, log)
    is_reply = answer in replies or bool(log and last_name(answer or "") not in columns.GOLD_NAMES)
    solution = named.solution or _guess_solution(sample, {answer, *question, *replies}, log)
    if is_reply and solution and not named.solution:
        _check_solution(source, sample, solution)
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
    # A program's log has no decimal commas, unless a spreadsheet has saved it.
    by_program = (is_reply or log) and not source.separator
    decimal_comma, notes = solutions.decimal_mark([] if by_program else texts, source.separator)
    first_option = None if log else choices.first_index(short)
    if first_option is not None:
        notes += (f"Reading each solution as the index of an option, from {first_option}.",)
    if log == "harness":
        notes += ("This is an lm-evaluation-harness log: each reply is read once.",)
    mostly_numbers = 2 * sum(map(solutions.is_number, texts)) >= len(texts) > 0
    return Layout(chosen, others, log, is_reply, decimal_comma, mostly_numbers, first_option, notes)


def _log_of(source: Source, sample: ColumnSample) -> Log | None:
    if source.inspect:
        return "inspect"
    if {"resps", "doc"} <= sample.kinds.keys():
        return "harness"
    return "opencompass" if {"origin_prompt", "origin_prediction"} & sample.kinds.keys() else None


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


def _reply_columns(sample: ColumnSample, question: Sequence[str], log: Log | None) -> list[str]:
    """The columns that hold what a model wrote, by their names or by their form."""
    if log == "harness":
        # A task that scores choices logs likelihoods there, and no answer.
        return [] if sample.count(harness.REPLIES, "other") else [harness.REPLIES]
    if log == "inspect":
        return ["messages"]

    def holds_replies(path: str) -> bool:
        if names_a_reply(path):
            return sample.count(path, "other") < sample.kinds[path].total() / 2
        if path == "code":
            # Qwen's evaluation keeps each whole reply there, and its final value in `pred`.
            return "pred" in sample.kinds
        # OpenCompass's prompt may end on the cue that opens the reply.
        may_hold = (path in question and not log) or last_name(path) in columns.RESPONSE_NAMES
        return may_hold and sample.count(path, "response", "chat with reply") > 0

    found = list(filter(holds_replies, sample.kinds))
    return [path for path in found if "." not in path or path.partition(".")[0] not in found]


def _guess_answer(
    source: Source, sample: ColumnSample, replies: list[str], taken: set[str], log: Log | None
) -> str | None:
    if log in ("harness", "inspect"):
        return next(iter(replies), None)
    # A bare value is what was taken from a reply, where the whole reply is there too.
    whole = [p for p in replies if sample.has_reasoning(p) or _thinking_beside(sample, p)]
    own = sample.find(columns.ANSWER_NAMES, sample.has_reasoning)
    is_gold = own is not None and last_name(own) in columns.GOLD_NAMES
    found = whole or (replies if is_gold or not own else [])
    if own and not found:
        # Else a reply under a name that is not known would lose to the data's own answer.
        found = [own, *(p for p in sample.kinds if p not in taken and _is_rival(sample, p, own))]
    if any(sample.texts(path) != sample.texts(found[0]) for path in found[1:]):
        raise _ambiguous(source, "the answer", found, "--answer-column")
    return next(iter(found), None)


def _is_rival(sample: ColumnSample, path: str, own: str) -> bool:
    """Whether another column too gives final values, and so may be a reply."""
    name = last_name(path)
    if path == own or columns.NO_REPLY.match(name):
        return False
    if not sample.has_reasoning(path):
        return name not in columns.KNOWN_NAMES and _is_partly_right(sample, path, own)
    finals = [_final_of(text) for text in sample.texts(path)]
    if name in (*columns.GOLD_NAMES, *columns.STEP_NAMES):
        # A data set may word its answer twice, but not with two values.
        pairs = zip(finals, map(_final_of, sample.texts(own)), strict=False)
        return 4 * sum(all(pair) and not same_value(*pair) for pair in pairs) > len(finals)
    return 2 * sum(map(bool, finals)) > len(finals)


def _is_partly_right(sample: ColumnSample, path: str, own: str) -> bool:
    """A model's bare values often meet the data's own answers. A copy always does."""
    pairs = zip(sample.texts(path), map(final_value, sample.texts(own)), strict=False)
    right = [same_value(_final_of(text) or text, final.text) for text, final in pairs if final]
    return len(right) / 5 <= sum(right) < len(right)


def _final_of(text: str) -> str:
    final = _SENTENCE.search(text) and final_value(text)
    return final.text if final else ""


def _thinking_beside(sample: ColumnSample, answer: str) -> str | None:
    if last_name(answer) in (*columns.GOLD_NAMES, *columns.THINKING_NAMES, *columns.CHAT_NAMES):
        return None
    return sample.beside(answer, columns.THINKING_NAMES, sample.has_reasoning)


def _guess_solution(sample: ColumnSample, taken: set[str | None], log: Log | None) -> str | None:
    names = ["target"] if log == "inspect" else columns.SOLUTION_NAMES
    gold = [name for name in names if name in columns.GOLD_NAMES]

    def has_values(path: str) -> bool:
        is_verdict = last_name(path) in ("correct", "result")
        is_verdict = is_verdict and {text.lower() for text in sample.texts(path)} <= _VERDICTS
        return path not in taken and sample.has_solutions(path) and not is_verdict

    return sample.find(names, has_values) or sample.find(
        gold, lambda path: path not in taken and sample.has_boxes(path)
    )


def _check_solution(source: Source, sample: ColumnSample, solution: str) -> None:
    """Beside a reply, a `final_answer` may be the model's own, and would always be right."""
    if last_name(solution).startswith("finalans"):
        other = sample.beside(solution, ("target", "answer", "reference"), sample.has_solutions)
        if other and not all(map(same_value, sample.texts(other), sample.texts(solution))):
            raise _ambiguous(source, "the solution", [solution, other], "--solution-column")


def _ambiguous(source: Source, part: str, paths: Sequence[str], flag: str) -> TemplateLensError:
    listed = " or ".join(repr(path[:60]) for path in paths)
    return TemplateLensError(f"In {source.name}, {part} could be {listed}. Name one with {flag}.")


def _no_column(source: Source, sample: ColumnSample, lacks: str, remedy: str) -> TemplateLensError:
    found = ", ".join(repr(path[:60]) for path in islice(sample.kinds, 30))
    return TemplateLensError(f"{source.name} has {lacks}. Its columns are {found}. {remedy}")
