"""`--file`: a problem in JSON or TOML."""

import difflib
import json
import re
import sys
import tomllib
from collections import Counter
from contextlib import nullcontext
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.printable import one_line
from template_lens.runs.data.values import as_typed, lost_backslash
from template_lens.text.encoding import decode
from template_lens.text.problem import MAX_CHARACTERS, Problem

_KEYS = tuple(field.name for field in fields(Problem))
# Room for a prompt, an answer and a prefix at their limit, with every character escaped.
_MAX_BYTES = 20 * MAX_CHARACTERS
# The code fence that comes with a copied file.
_FENCES = re.compile(r"\A\s*```\w*|```\s*\Z")
_SHAPE = '{"prompt": "...", "answer": "...", "slots": {"14": null, "Mary": ["Susan"]}}'


def read_problem(path: Path) -> Problem:
    """The problem in a file or, for "-", on standard input."""
    is_piped = str(path) == "-"
    name = "Standard input" if is_piped else str(path)
    text = decode(_content(None if is_piped else path, name), name)
    try:
        return _problem(_parse(as_typed(_FENCES.sub("", text)), path.suffix.lower()), name)
    except TemplateLensError as error:
        raise TemplateLensError(f"{name}: {error}", error.reason) from None


def _content(path: Path | None, name: str) -> bytes:
    try:
        with path.expanduser().open("rb") if path else nullcontext(sys.stdin.buffer) as stream:
            content = stream.read(_MAX_BYTES + 1)
    except IsADirectoryError:
        raise TemplateLensError(f"{name} is a folder. Give a file.", "unreadable file") from None
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise TemplateLensError(
            f"Cannot read {name}: {cause}. Check the path.", "unreadable file"
        ) from None
    if len(content) > _MAX_BYTES:
        raise TemplateLensError(
            f"{name} is over the limit of {_MAX_BYTES:,} bytes, and no text may have over "
            f"{MAX_CHARACTERS:,} characters. For many problems, use `template-lens run`.",
            "too long",
        )
    return content


def _parse(text: str, extension: str) -> Any:
    if not text.strip():
        raise _malformed(f"It is empty. Write a problem such as {_SHAPE}.")
    is_json = extension == ".json" or (extension != ".toml" and text.lstrip().startswith("{"))
    # Numbers keep their spelling, since 2.50 is another replacement than 2.5.
    try:
        if is_json:
            return json.loads(
                text, parse_float=str, parse_constant=_refuse, object_pairs_hook=_without_repeats
            )
        return tomllib.loads(re.sub(r"\r\n?", "\n", text), parse_float=str)
    except RecursionError:
        raise _malformed(f"It is nested too deeply. Write a problem such as {_SHAPE}.") from None
    except ValueError as error:
        if "int_max_str_digits" in str(error):
            raise _malformed("A number has too many digits. Shorten it.") from None
        remedy = "Correct it there"
        if str(error).startswith("Extra data"):
            remedy = "Give one problem, or use `template-lens run` for many"
        if re.search(r"escape|hex value", str(error), re.IGNORECASE):
            remedy = "Double each backslash, as in \\\\sqrt, or use single quotes in TOML"
        language = "JSON" if is_json else "TOML"
        raise _malformed(f"It is not valid {language} ({error}). {remedy}.") from None


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a number")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise _malformed(f"The key {key!r} is given {count} times. Keep one.")
    return dict(pairs)


def _problem(data: Any, name: str) -> Problem:
    if not isinstance(data, dict):
        raise _malformed(f"It should hold one problem, such as {_SHAPE}.")
    if "format" in data and "kind" in data:
        raise _malformed("It is a saved result, not a problem. Open it with `template-lens show`.")
    others = [key for key in data if key not in _KEYS]
    for key in others:
        missing = [known for known in _KEYS if known not in data]
        if meant := difflib.get_close_matches(key.strip().lower(), missing, 1, cutoff=0.75):
            raise _malformed(f"The key {key!r} is unknown. Did you mean {meant[0]!r}?")
    if data.get("prompt") is None:
        raise _malformed(f"It has no 'prompt'. Write a problem such as {_SHAPE}.")
    given = {key: data[key] for key in _KEYS if data.get(key) is not None}
    if "slots" in given:
        given["slots"] = _slots(given["slots"])
    problem = Problem(**given)
    for key, text in given.items():
        if isinstance(text, str) and (note := lost_backslash(text)):
            progress.note(f"{name}: in {key!r}, {note}")
    if others:
        progress.note(f"{name}: these keys are ignored: {one_line(', '.join(others), 200)}")
    return problem


def _slots(slots: Any) -> Any:
    """TOML has no null, so an empty list or `true` also asks for drawn replacements."""
    if isinstance(slots, list) and all(type(name) in (str, int) for name in slots):
        return dict.fromkeys(map(str, slots))
    if not isinstance(slots, dict):
        return slots
    for name, choices in slots.items():
        if isinstance(choices, dict):
            raise _malformed(
                f"The slot {name!r} is a table, not a list of replacements. Put a slot's text in "
                'quotes, as in "6.5" = ["2.5"]. A stencil is for `template-lens probe`.'
            )
    return {name: None if given is True or given == [] else given for name, given in slots.items()}


def _malformed(message: str) -> TemplateLensError:
    return TemplateLensError(message, "malformed file")
