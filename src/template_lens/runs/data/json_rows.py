"""Rows from JSON Lines and from JSON. The content says which a file is, not its extension."""

import json
import re
from collections.abc import Generator, Iterator
from typing import Any

from template_lens.errors import TemplateLensError
from template_lens.runs.data import inspect_logs, rows
from template_lens.runs.data.columns import QUESTION_NAMES, is_chat, plain_name
from template_lens.runs.data.rows import Row, Source, TextFile, broken
from template_lens.runs.storing.records import Fault

# Not strict, so that a tab typed inside a string is read as a tab.
_DECODER = json.JSONDecoder(strict=False)
# What may stand between values: white space, commas, comment lines and code fences.
_GAP = re.compile(r"(?:[\s,]++|//[^\n]*+|```\w*+)*+")
# What is left of a number, a constant or an escape at which a text breaks off.
_LAST_WORD = re.compile(r"[-+.\w\\]{0,12}\s*")


def json_source(file: TextFile) -> Source:
    if _has_a_value_a_line(file):
        return Source(
            file.path.name, lambda: (Row(at, _parse_line(line)) for at, line in _value_lines(file))
        )
    whole = {} if file.read(4096).lstrip().startswith("[") else _Document(file).only_object()
    if inspect_logs.is_log(whole):
        return inspect_logs.document_source(file.path, whole)
    if {"results", "configs"} <= whole.keys():
        raise TemplateLensError(
            f"{file.path} holds the scores of lm-evaluation-harness, and no answers. Give the "
            "samples_*.jsonl file that its --log_samples writes."
        )
    return Source(file.path.name, lambda: _Document(file).rows())


def _value_lines(file: TextFile) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in file.filled_lines() if not _GAP.fullmatch(line))


def _has_a_value_a_line(file: TextFile) -> bool:
    lines = (line for _, line in _value_lines(file))
    first = next(lines, "")
    if len(first) > rows.MAX_ROW_CHARACTERS:
        return ".json" not in file.path.suffixes and first.startswith("{")
    if not (second := next(lines, "")):
        return False
    if not isinstance(_parse_line(first), Fault):
        return True
    # Either the first line is broken, or it opens a document.
    opens = first.rstrip().endswith(("[", "{")) or re.match(r"\s*\[\s*[{\"]", first)
    return not opens and (second.startswith("{") or not first.lstrip().startswith("{"))


def _parse_line(line: str) -> dict[str, Any] | Fault:
    if len(line) > rows.MAX_ROW_CHARACTERS:
        return rows.TOO_LARGE
    try:
        return _fields(_DECODER.decode(line.rstrip().removesuffix(",")))
    except RecursionError:
        return rows.TOO_DEEP
    except ValueError as error:
        cause = _explain(error) + (", as if it was cut off" if _ends_too_soon(error) else "")
        return broken(f"The line is not valid JSON: {cause}. Mend or remove it.")


def _fields(value: object) -> dict[str, Any] | Fault:
    if rows.too_deep(value):
        return rows.TOO_DEEP
    if isinstance(value, dict):
        return value
    if isinstance(value, str):
        return {"question": value}
    if is_chat(value):
        return {"messages": value}
    return broken('The row is not a JSON object. Write it as {"question": "..."}.')


def _explain(error: ValueError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at').lower()} at column {error.colno}"
    return "a number has too many digits"


def _ends_too_soon(error: ValueError) -> bool:
    if not isinstance(error, json.JSONDecodeError):
        return False
    is_in_text = error.msg.startswith("Unterminated string")
    return is_in_text or bool(_LAST_WORD.fullmatch(error.doc, error.pos))


class _Document:
    """A list of rows, an object that holds such a list, or objects one after another."""

    def __init__(self, file: TextFile) -> None:
        self.path = file.path
        if file.size > rows.MAX_DOCUMENT_BYTES:
            raise TemplateLensError(
                f"{self.path} is over the limit of {rows.MAX_DOCUMENT_BYTES:,} bytes for one JSON "
                "document. Save it as JSON Lines, which has no such limit."
            )
        self.text = file.read()
        self._counted, self._line = 0, 1

    def rows(self) -> Iterator[Row]:
        at = self._skip(0)
        while at < len(self.text):
            if self.text[at] == "[":
                end = yield from self._list(at)
            else:
                value, end = self._value(at)
                held = self._held_rows(value)
                yield from (Row(number, _fields(row)) for number, row in enumerate(held, 1))
                if not held:
                    yield self._row(value, at, end)
            at = self._skip(end)

    def only_object(self) -> dict[str, Any]:
        """The file's content if that is one object, and else an empty one."""
        at = self._skip(0)
        value, end = self._value(at) if self.text.startswith("{", at) else ({}, at)
        return value if self._skip(end) == len(self.text) else {}

    def _list(self, start: int) -> Generator[Row, None, int]:
        at = self._skip(start + 1)
        while not self.text.startswith("]", at):
            value, end = self._value(at)
            yield self._row(value, at, end)
            at = self._skip(end)
        return at + 1

    def _held_rows(self, value: object) -> list[Any]:
        """The rows that an object holds: by column, by id, or under one key. Empty if it is one."""
        if not isinstance(value, dict) or _is_row(value):
            return []
        if by_column := _by_column(value):
            return by_column
        objects = {key: member for key, member in value.items() if isinstance(member, dict)}
        is_by_id = all(map(_is_row, value.values())) or all(map(str.isdigit, objects))
        if objects and is_by_id:
            return [{"id": key, **row} for key, row in objects.items()]
        lists = [key for key, member in value.items() if _is_list_of_rows(member)]
        if len(lists) > 1:
            raise TemplateLensError(
                f"{self.path} holds several lists of problems: {', '.join(lists)}. "
                "Save the one to run in a file of its own."
            )
        # OpenCompass keeps its rows under `details`, beside the scores.
        return value[lists[0]] if lists else self._held_rows(value.get("details"))

    def _row(self, value: object, start: int, end: int) -> Row:
        too_large = end - start > rows.MAX_ROW_CHARACTERS
        return Row(self._line_at(start), rows.TOO_LARGE if too_large else _fields(value))

    def _value(self, at: int) -> tuple[Any, int]:
        try:
            return _DECODER.raw_decode(self.text, at)
        except RecursionError:
            raise TemplateLensError(
                f"{self.path}, line {self._line_at(at)}: {rows.TOO_DEEP.message}"
            ) from None
        except ValueError as error:
            line = getattr(error, "lineno", None) or self._line_at(at)
            if _ends_too_soon(error):
                raise TemplateLensError(
                    f"{self.path} is cut off: its JSON breaks off at line {line}, so it is not "
                    "valid JSON. Copy it again, or wait until it has been written."
                ) from None
            raise TemplateLensError(
                f"{self.path}, line {line}, is not valid JSON: {_explain(error)}. Mend it, or "
                "save the file as JSON Lines, where a broken line spoils only its own problem."
            ) from None

    def _skip(self, at: int) -> int:
        gap = _GAP.match(self.text, at)
        return gap.end() if gap else at

    def _line_at(self, at: int) -> int:
        self._line += self.text.count("\n", self._counted, at)
        self._counted = at
        return self._line


def _is_row(value: object) -> bool:
    return isinstance(value, dict) and any(
        (isinstance(member, str) and plain_name(key) in QUESTION_NAMES) or is_chat(member)
        for key, member in value.items()
    )


def _is_list_of_rows(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _by_column(table: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of {"question": [...]}, or of {"question": {"0": ...}} as pandas writes it."""
    columns = {
        name: dict(enumerate(cells)) if isinstance(cells, list) else cells
        for name, cells in table.items()
        if isinstance(cells, list | dict)
    }
    for name, cells in columns.items():
        numbered = all(str(key).isdigit() for key in cells)
        texts = not any(isinstance(cell, dict) for cell in cells.values())
        if plain_name(name) in QUESTION_NAMES and numbered and texts:
            return [{key: column.get(at) for key, column in columns.items()} for at in cells]
    return []
