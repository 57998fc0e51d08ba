"""The samples that lm-evaluation-harness writes with `--log_samples`.

`doc` is the data set's row, `arguments` holds each request's prompt, `resps` each request's
replies, and `target` is the solution, as the text of a Python value.
"""

import ast
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from warnings import catch_warnings

from template_lens.runs.data import choices
from template_lens.runs.data.columns import chat_in, look_up
from template_lens.runs.data.values import unwrapped

REPLIES = "resps.0"
PROMPTS = ("arguments.gen_args_0.arg_0", "arguments.0.0")
_LONGEST_LIST = 100_000
_NOT_A_LITERAL = (ValueError, TypeError, SyntaxError, RecursionError, MemoryError)


def with_shown_options(question: str, fields: Mapping[str, Any]) -> str:
    """The question with the options that followed it in the prompt, as the model saw them."""
    _, found, after = _prompt(fields).rpartition(question)
    if found:
        options = list(choices.options_of(fields.get("doc")).values())
        return question + after[: choices.listed_in(after, options)]
    if _has_written_replies(fields):
        return question + choices.missing_options(question, fields.get("doc"))
    return question


def solution_cell(cell: object, fields: Mapping[str, Any]) -> object:
    """What a target stands for: a choice for its index, and a list for that list's text."""
    doc = fields.get("doc")
    held = list(doc.values()) if isinstance(doc, Mapping) else []
    # A target that a template spells in brackets is made a list, though it be the interval [2,5].
    if isinstance(listed := as_list(cell), list):
        texts = [value for value in held if isinstance(value, str)]
        own = next((text for text in texts if as_list(text) == listed), None)
        is_quoted = any(str(cell).replace(" ", "") in text.replace(" ", "") for text in texts)
        cell = own or (cell if is_quoted else listed)
    options = _scored_choices(fields)
    # Where the choices are small numbers, the type that the data set gave its answer decides.
    indices = [str(value) for value in held if type(value) is int]
    if not options or (cell in options and cell in held and cell not in indices):
        return cell
    members = cell if isinstance(cell, list) else [cell]
    return [choices.by_index(member, options) or member for member in members]


def as_list(cell: object) -> object:
    """The list that a cell spells as Python does, or else the cell."""
    if isinstance(cell, str) and cell.startswith("[") and len(cell) < _LONGEST_LIST:
        with suppress(*_NOT_A_LITERAL), catch_warnings(action="ignore"):
            return ast.literal_eval(cell)
    return cell


def _has_written_replies(fields: Mapping[str, Any]) -> bool:
    """A task that scores choices logs likelihoods there."""
    replies = look_up(fields, REPLIES)
    return isinstance(replies, list) and all(isinstance(reply, str) for reply in replies)


def _scored_choices(fields: Mapping[str, Any]) -> list[str]:
    """Each request's continuation, or else the options of the data set's row."""
    if _has_written_replies(fields):
        return []
    requests = fields.get("arguments")
    if isinstance(requests, Mapping):
        requests = [requests.get(f"gen_args_{number}") for number in range(len(requests))]
    endings = [
        look_up(request, "arg_1") or look_up(request, "1")
        for request in (requests if isinstance(requests, list) else [])
    ]
    texts = [ending.strip() for ending in endings if isinstance(ending, str)]
    return texts if len(set(texts)) > 1 else list(choices.options_of(fields.get("doc")).values())


def _prompt(fields: Mapping[str, Any]) -> str:
    cell = next(filter(None, (look_up(fields, path) for path in PROMPTS)), "")
    if turns := chat_in(cell):
        return "\n".join(str(turn.get("content")) for turn in turns)
    return str(unwrapped(cell))
