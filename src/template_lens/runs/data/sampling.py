"""What the first rows of a data set hold, column by column."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from template_lens.errors import TemplateLensError
from template_lens.runs.data import choices, harness, solutions, values
from template_lens.runs.data.columns import SOLUTION_NAMES, chat_in, last_name, look_up, unpacked
from template_lens.runs.data.replies import ends_with_reply, is_response, replies_at
from template_lens.runs.data.rows import Source
from template_lens.runs.storing.records import Fault

_SAMPLE_ROWS, _KEPT_ROWS = 1000, 20
_LONGEST_VALUE = 40


class ColumnSample:
    """How often each path holds each kind of cell.

    A "value" is a bare result, and "prose" is longer text. "worked" is prose with a `####` line,
    and "boxed" prose with a `\\boxed{}`. "values" and "texts" are lists of the first two.
    """

    def __init__(self, source: Source, extra_paths: Sequence[str]) -> None:
        self.kinds: dict[str, Counter[str]] = {}
        # The short cells of each column that may hold solutions, beside their rows' options.
        self.short: defaultdict[str, list[tuple[Any, list[str]]]] = defaultdict(list)
        self.first_fault: str | None = None
        self.first_rows: list[Mapping[str, Any]] = []
        for line, fields in islice(source.rows(), _SAMPLE_ROWS):
            if isinstance(fields, Fault):
                self.first_fault = self.first_fault or f"Line {line}: {fields.message}"
                continue
            if len(self.first_rows) < _KEPT_ROWS:
                self.first_rows.append(fields)
            extra = {path: look_up(fields, path) for path in extra_paths}
            found = {path: cell for path, cell in extra.items() if cell is not None}
            options = list(choices.options_of(fields).values())
            for path, cell in (dict(_cells(fields)) | found).items():
                self.kinds.setdefault(path, Counter())[_kind(cell)] += 1
                is_short = type(cell) in (str, int, float) and 0 < len(str(cell)) < _LONGEST_VALUE
                if is_short and (path in found or last_name(path) in SOLUTION_NAMES):
                    self.short[path].append((cell, options))

    def find(
        self, names: Sequence[str], fits: Callable[[str], object], depth: int = 1
    ) -> str | None:
        """The first name's path that fits, with top-level columns before nested ones."""
        paths = (
            path
            for level in range(depth + 1)
            for name in names
            for path in self.kinds
            if path.count(".") == level and last_name(path) == name
        )
        return next(filter(fits, paths), None)

    def beside(self, path: str, names: Sequence[str], fits: Callable[[str], object]) -> str | None:
        parent = path.rpartition(".")[0]
        return self.find(
            names,
            lambda other: other != path and other.rpartition(".")[0] == parent and fits(other),
        )

    def texts(self, path: str) -> list[str]:
        """The first text that the column holds in each of the first rows."""
        texts = []
        for fields in self.first_rows:
            with suppress(TemplateLensError):
                texts += [reply.text.strip() for reply in replies_at(fields, path)[:1]]
        return texts

    def count(self, path: str, *kinds: str) -> int:
        return sum(self.kinds.get(path, Counter())[kind] for kind in kinds)

    def has_text(self, path: str) -> bool:
        return self.count(path, "value", "prose", "worked", "boxed") > 0

    def has_chat(self, path: str) -> bool:
        return self.count(path, "chat", "chat with reply") > 0

    def has_reasoning(self, path: str) -> bool:
        kinds = ("prose", "worked", "boxed", "texts", "response", "chat with reply")
        return self.count(path, *kinds) >= max(1, self.count(path, "value", "values"))

    def has_solutions(self, path: str) -> bool:
        return self.count(path, "value", "values", "worked") > self.count(path, "prose", "boxed")

    def has_boxes(self, path: str) -> bool:
        return self.count(path, "boxed") > self.count(path, "prose")


def _cells(fields: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, cell in fields.items():
        yield name, cell
        if isinstance(cell, dict):
            yield from ((f"{name}.{key}", member) for key, member in cell.items())


def _kind(cell: object) -> str:
    if turns := chat_in(cell):
        return "chat with reply" if ends_with_reply(turns) else "chat"
    if is_response(unpacked(cell)):
        return "response"
    if listed := solutions.alternatives(harness.as_list(cell), in_log=True):
        bare = sum(map(values.is_final_value, listed))
        return "values" if 2 * bare > len(listed) else "texts"
    try:
        text = values.as_text(cell, "")
    except TemplateLensError:
        return "prose" if isinstance(cell, str) else "other"
    if text is None:
        return "empty"
    reasoning, final = values.split_final_line(text)
    if final is not None:
        return "worked" if reasoning else "value"
    if values.is_final_value(text):
        return "value"
    return "boxed" if solutions.boxed(text) else "prose"
