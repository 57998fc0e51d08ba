"""The usual names of columns, and dotted paths into a row."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeGuard

from template_lens.runs.data.rows import too_deep
from template_lens.text.english.word_lists import words

# Each list is in order of preference, and spelled as `plain_name` leaves it.
QUESTION_NAMES = words(
    """question squestion problem questiontext problemtext questions problems query originprompt
    prompt prompts instruction input inputs text"""
)
CHAT_NAMES = words("messages conversations conversation chat")
# What a question cannot be read without, as in SVAMP.
PASSAGE_NAMES = words("body passage context")
OPTION_NAMES = words("choices options endings answerchoices")
THINKING_NAMES = words("reasoningcontent thinking reasoning reasoningtrace thoughts")
STEP_NAMES = THINKING_NAMES + words(
    "rationale chainofthought cot answer solution explanation steps"
)
ANSWER_NAMES = (
    words("reasoning rationale chainofthought cot output outputs answer answers solution")
    + words("solutions explanation target targets")
    + THINKING_NAMES
)
# Under these names, an API's response or a conversation holds the reply.
RESPONSE_NAMES = (*ANSWER_NAMES, *CHAT_NAMES, "choices", "candidates", "message", "result")
SOLUTION_NAMES = words(
    """groundtruth groundtruths gold goldanswer gt gts gtanswer expectedanswer correctanswer
    referenceanswer solution solutions lsolutions finalanswer finalans target targets answer answers
    reference references expected result label output answerkey correct"""
)
# A worked answer under one of these names is right, so its box holds the solution.
GOLD_NAMES = frozenset(SOLUTION_NAMES) - {"output", "result"}
ID_NAMES = words("id docid iindex uid uniqueid problemid questionid taskid qid idx index")
OTHER_NAMES = {
    "prefix": ("prefix",),
    "system": ("system", "systemprompt"),
    "slots": ("slots",),
    "parent": ("parent",),
}
# The name of what a model wrote, such as `response` or `gpt4_completion`.
_REPLY = re.compile(
    r"(.*(response|completion|generation|prediction|repl(y|ie))|pred|predict|generatedtext"
    r"|(model|llm|generated|predicted)(answer|output|solution))s?[a-d\d]?"
)
# The name of what the data's authors wrote, such as `gt_cot`.
_AUTHORS = r"gt|gold|ground|ref|expected|correct|true|target|worked|socratic|hint"
NO_REPLY = re.compile(
    rf"{_AUTHORS}|.*(question|problem|prompt|query|instruction|input|prefix|system|shot|example)"
    rf"|{'|'.join(PASSAGE_NAMES + OPTION_NAMES)}"
)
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


def names_a_reply(path: str) -> bool:
    return bool(_REPLY.fullmatch(last_name(path))) and not re.match(_AUTHORS, last_name(path))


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
