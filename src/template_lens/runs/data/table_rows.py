"""Rows from CSV and TSV."""

import csv
from collections import deque
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from template_lens.errors import TemplateLensError
from template_lens.runs.data import rows
from template_lens.runs.data.columns import KNOWN_NAMES, plain_name
from template_lens.runs.data.rows import Row, TextFile, broken, is_blank
from template_lens.runs.storing.records import Fault

_SEPARATORS = ",;\t|"
# A table of one column has no separator, so its commas are text.
_NO_SEPARATOR = "\x1f"
_HEADER_SEARCH_LINES = 100
_LONGEST_HEADER = 100_000


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def find_header(file: TextFile, question_names: Collection[str]) -> Header | None:
    """The line that names a question column, below any title. Of several, the likeliest."""
    candidates = [
        header
        for header in _possible_headers(file)
        if any(plain_name(name) in question_names for name in header.names)
    ]
    if not candidates:
        return None
    header = max(candidates, key=lambda header: (_known(header), len(header.names), -header.line))
    _refuse_repeats(file, header, {*KNOWN_NAMES, *question_names})
    return header


def no_header(file: TextFile, wanted: str) -> TemplateLensError:
    widest = max(islice(_possible_headers(file), 20), key=_rank, default=None)
    if widest is None:
        return TemplateLensError(f"{file.path} is empty. Give a file with at least one problem.")
    names = ", ".join(repr(name[:40]) for name in widest.names[:20])
    return TemplateLensError(
        f"{file.path} has no header that names {wanted}. Line {widest.line} has {names}. Add a "
        "header with a column called question, or name the column with --question-column."
    )


def table_rows(file: TextFile, header: Header) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), rows.MAX_ROW_CHARACTERS))
    lines = _Lines(islice(file.lines(), header.line, None))
    while (cells := _next_cells(lines, header)) is not None:
        line = lines.taken[0][0]
        if isinstance(cells, Fault):
            # A quote that is never closed must not swallow the rows after it.
            lines.give_back_all_but_one()
            yield Row(line, cells)
        elif not is_blank("".join(cells)) and _trimmed(cells) != header.names:
            yield Row(line, _fields(cells, header))


class _RowTooLargeError(Exception):
    pass


class _Lines:
    """Feeds a CSV reader, and remembers the lines of the row that it is reading."""

    def __init__(self, lines: Iterator[tuple[int, str]]) -> None:
        self._lines = lines
        self._returned: deque[tuple[int, str]] = deque()
        self.taken: list[tuple[int, str]] = []

    def row(self) -> Iterator[str]:
        self.taken, size = [], 0
        while line := self._returned.popleft() if self._returned else next(self._lines, None):
            self.taken.append(line)
            size += len(line[1])
            if size > rows.MAX_ROW_CHARACTERS:
                raise _RowTooLargeError
            yield line[1]

    def give_back_all_but_one(self) -> None:
        self._returned.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]


def _next_cells(lines: _Lines, header: Header) -> list[str] | Fault | None:
    reader = csv.reader(lines.row(), delimiter=header.separator, skipinitialspace=True, strict=True)
    try:
        return next(reader, None)
    except _RowTooLargeError:
        return rows.TOO_LARGE
    except csv.Error:
        # Tab-separated files are often written with no quoting, and their quotes are text.
        cells = lines.taken[0][1].split(header.separator)
        if header.separator in ("\t", _NO_SEPARATOR) and len(cells) == len(header.names):
            lines.give_back_all_but_one()
            return cells
        return broken(
            "A quoted cell is not closed, or has a bare quote in it. Close the cell, and double "
            'each quote inside it ("").'
        )


def _fields(cells: list[str], header: Header) -> dict[str, str] | Fault:
    if len(_trimmed(cells)) <= len(header.names) <= len(cells):
        return dict(zip(header.names, cells, strict=False))
    return broken(
        f"The row has {len(cells)} cells and the header has {len(header.names)}. Give every row "
        f"all its cells, and put quotes around a cell that holds {header.separator!r} or a line "
        "break."
    )


def _possible_headers(file: TextFile) -> Iterator[Header]:
    for number, line in islice(file.filled_lines(), _HEADER_SEARCH_LINES):
        for separator in [mark for mark in _SEPARATORS if mark in line] or [_NO_SEPARATOR]:
            start = [line[:_LONGEST_HEADER]]
            cells = next(csv.reader(start, delimiter=separator, skipinitialspace=True))
            yield Header(number, separator, _trimmed(cells))


def _trimmed(cells: list[str]) -> list[str]:
    """The cells with no space around them, and without the empty ones at the end."""
    trimmed = [cell.strip() for cell in cells]
    while trimmed and not trimmed[-1]:
        trimmed.pop()
    return trimmed


def _known(header: Header) -> int:
    return sum(plain_name(name) in KNOWN_NAMES for name in header.names)


def _rank(header: Header) -> tuple[int, bool, int]:
    return _known(header), len(header.names) > 1, -header.line


def _refuse_repeats(file: TextFile, header: Header, read: set[str]) -> None:
    names = [plain_name(name) for name in header.names]
    for name, spelled in zip(names, header.names, strict=True):
        if name in read and names.count(name) > 1:
            raise TemplateLensError(
                f"{file.path}, line {header.line}, has more than one column called {spelled!r}. "
                "Rename or remove all but one."
            )
