"""A data set, as a stream of named problems."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from typing import Any

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.printable import counted
from template_lens.runs.data.entries import entries_of, name_of
from template_lens.runs.data.layout import Columns, Layout, find_layout
from template_lens.runs.data.rows import Row, Source
from template_lens.runs.data.sources import open_source
from template_lens.runs.storing.records import Entry, Fault
from template_lens.text.problem import Problem


@dataclass(frozen=True)
class DataSet:
    source: Source
    layout: Layout

    @property
    def name(self) -> str:
        return self.source.name

    def columns(self) -> dict[str, str]:
        return self.layout.paths()

    def notes(self) -> list[str]:
        """What was guessed, for the user to check."""
        paths = ", ".join(f"{part} from {path!r}" for part, path in self.layout.paths().items())
        return [*self.source.notes, f"Reading {paths}.", *self.layout.notes]

    def entries(self) -> Iterator[Entry]:
        return _numbered_copies(self._entries())

    def _entries(self) -> Iterator[Entry]:
        first_filter: dict[str, str] = {}
        remarks = _Remarks()
        for row in self.source.rows():
            entries = entries_of(row, self.layout, partial(remarks.add, row.line))
            # The harness logs each problem again for each of its filters.
            if self.layout.log == "harness" and not isinstance(row.fields, Fault):
                used = str(row.fields.get("filter"))
                if first_filter.setdefault(entries[0].name, used) != used:
                    continue
            yield from entries
        remarks.close()


class _Remarks:
    """Says the first remark of each kind, and in the end how many more rows had one."""

    def __init__(self) -> None:
        self._first: dict[str, int] = {}
        self._rows: Counter[str] = Counter()

    def add(self, line: int, kind: str, remark: str) -> None:
        self._rows[kind] += 1
        if kind not in self._first:
            self._first[kind] = line
            progress.note(f"Line {line}: {remark}")

    def close(self) -> None:
        for kind, line in self._first.items():
            if more := self._rows[kind] - 1:
                progress.note(
                    f"The note on line {line} also holds for {counted(more, 'later row')}."
                )


@dataclass(frozen=True)
class GivenProblems:
    """Problems from Python. They are taken to the letter."""

    problems: Sequence[Problem]
    name = "the given problems"

    def notes(self) -> list[str]:
        return []

    def columns(self) -> dict[str, str]:
        return {}

    def entries(self) -> Iterator[Entry]:
        return _numbered_copies(
            Entry(name=name_of(None, problem.prompt), line=line, **vars(problem))
            for line, problem in enumerate(self.problems, 1)
        )


def open_data(
    data: object, named: Columns | None = None, config: str | None = None, split: str | None = None
) -> DataSet | GivenProblems:
    """`data` is a path, a Hub name, Problems, or rows such as a DataFrame's."""
    named = named or Columns()
    if isinstance(data, str | os.PathLike):
        source = open_source(os.fspath(data), config, split, named.question)
        return DataSet(source, find_layout(source, named))
    if config or split:
        raise TemplateLensError("config and split are for Hub data sets. Leave them out.")
    items = _items(data)
    if all(isinstance(item, Problem) for item in items):
        if named != Columns():
            raise TemplateLensError("Problems have no columns. Leave out the column options.")
        return GivenProblems(items)
    if not all(isinstance(item, Mapping) for item in items):
        found = ", ".join(sorted({type(item).__name__ for item in items}))
        raise TemplateLensError(
            f"The data holds items of these types: {found}. Give only Problems, or only rows such "
            'as {"question": "...", "answer": "..."}.'
        )
    source = Source("the given rows", lambda: starmap(Row, enumerate(items, 1)))
    return DataSet(source, find_layout(source, named))


def _items(data: object) -> list[Any]:
    if isinstance(data, Problem):
        return [data]
    if hasattr(data, "columns") and hasattr(data, "to_json"):
        # A DataFrame's own JSON has null for every kind of gap, and lists for arrays.
        data = json.loads(data.to_json(orient="records", double_precision=15))
    if not isinstance(data, Iterable) or isinstance(data, Mapping | bytes):
        raise TemplateLensError(
            f"The data is a {type(data).__name__}. Give a file, a Hub data set's name, or a list "
            "of Problems."
        )
    if not (items := list(data)):
        raise TemplateLensError("The data is empty. Give at least one problem.")
    return items


def _numbered_copies(entries: Iterable[Entry]) -> Iterator[Entry]:
    seen: Counter[str] = Counter()
    for entry in entries:
        seen[entry.name] += 1
        count = seen[entry.name]
        yield entry.model_copy(update={"name": f"{entry.name}-{count}"}) if count > 1 else entry
