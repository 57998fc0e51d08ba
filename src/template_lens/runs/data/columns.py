"""The usual names of columns, and dotted paths into a row."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeGuard

from template_lens.runs.data.rows import too_deep

# Each list is in order of preference, and spelled as `plain_name` leaves it.
QUESTION_NAMES = (
    "question", "squestion", "problem", "questiontext", "problemtext", "questions", "problems",
    "query", "prompt", "prompts", "instruction", "input", "inputs", "text",
)  # fmt: skip
CHAT_NAMES = ("messages", "conversations", "conversation", "chat")
# What a question cannot be read without, as in SVAMP.
PASSAGE_NAMES = ("body", "passage", "context")
OPTION_NAMES = ("choices", "options", "endings", "answerchoices")
# What a model wrote, as opposed to what the data set's authors did.
REPLY_NAMES = (
    "response", "completion", "generation", "modelanswer", "modeloutput", "prediction",
    "responses", "completions", "generations",
)  # fmt: skip
THINKING_NAMES = ("reasoningcontent", "thinking", "reasoning", "reasoningtrace", "thoughts")
STEP_NAMES = (
    *THINKING_NAMES, "rationale", "chainofthought", "cot", "answer", "solution", "explanation",
    "steps",
)  # fmt: skip
ANSWER_NAMES = (
    *REPLY_NAMES, "reasoning", "rationale", "chainofthought", "cot", "output", "answer", "answers",
    "solution", "solutions", "explanation", "target", "targets", "outputs", *THINKING_NAMES,
)  # fmt: skip
SOLUTION_NAMES = (
    "solution", "solutions", "lsolutions", "finalanswer", "finalans", "groundtruth", "gold",
    "goldanswer", "expectedanswer", "correctanswer", "target", "targets", "answer", "answers",
    "result", "label", "output", "answerkey",
)  # fmt: skip
# A worked answer under one of these names is right, so its box holds the solution.
GOLD_NAMES = frozenset(SOLUTION_NAMES) - {"output", "result"}
ID_NAMES = (
    "id", "docid", "iindex", "uid", "uniqueid", "problemid", "questionid", "taskid", "qid", "idx",
    "index",
)  # fmt: skip
OTHER_NAMES = {
    "prefix": ("prefix",),
    "system": ("system", "systemprompt"),
    "slots": ("slots",),
    "parent": ("parent",),
}
KNOWN_NAMES = frozenset(
    QUESTION_NAMES + CHAT_NAMES + PASSAGE_NAMES + ANSWER_NAMES + SOLUTION_NAMES + ID_NAMES
).union(*OTHER_NAMES.values())


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """A column's name without case, spaces, hyphens or underscores."""
    return re.sub(r"[\s_-]", "", name).casefold()


def look_up(value: Any, path: str) -> Any:
    """The value at a dotted path such as `doc.question` or `resps.0.0`, or None."""
    value = unpacked(value)
    step, _, rest = path.partition(".")
    if isinstance(value, list) and re.fullmatch(r"-?\d{1,9}", step):
        child = value[int(step)] if -len(value) <= int(step) < len(value) else None
    elif isinstance(value, Mapping):
        # A flattened table has the dots in its column names.
        if rest and (whole := _member(value, path)) is not None:
            return whole
        child = _member(value, step)
    else:
        return None
    return look_up(child, rest) if rest else child


def unpacked(cell: Any) -> Any:
    """A table keeps lists and objects as JSON text."""
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            held = json.loads(cell)
            return cell if too_deep(held) else held
    return cell


def chat_in(cell: Any) -> list[dict[str, Any]] | None:
    """The cell's conversation. lm-evaluation-harness keeps one as JSON text in a list of one."""
    turns = unpacked(cell)
    if isinstance(turns, list) and len(turns) == 1 and isinstance(turns[0], str):
        turns = unpacked(turns[0])
    return turns if is_chat(turns) else None


def last_name(path: str) -> str:
    return plain_name(path.rpartition(".")[2])


def is_chat(value: object) -> TypeGuard[list[dict[str, Any]]]:
    return (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(turn, dict) and ("role" in turn or "from" in turn) for turn in value)
    )


def _member(fields: Mapping[str, Any], name: str) -> Any:
    if name in fields:
        return fields[name]
    return next((cell for key, cell in fields.items() if plain_name(key) == plain_name(name)), None)
