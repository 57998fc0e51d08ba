"""CSV files in which no cell becomes a formula."""

import csv
import io
from collections.abc import Iterable, Mapping

from template_lens.printable import printable
from template_lens.results.files import StrPath, write_atomically

_FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def safe_cell(value: object) -> object:
    """Text that a spreadsheet would evaluate gets an apostrophe first. Numbers stay numbers."""
    if not isinstance(value, str):
        return value
    cell = printable(value)
    # Some importers trim a cell before they look at it.
    is_live = cell.lstrip().startswith(_FORMULA_SIGNS) or cell.startswith("\t")
    return f"'{cell}" if is_live else cell


def to_csv(rows: Iterable[Mapping[str, object]]) -> str:
    """A header of the rows' keys, then the rows. None and a missing key are empty cells."""
    records = list(rows)
    columns = list(dict.fromkeys(key for record in records for key in record))
    buffer = io.StringIO()
    # Text is always quoted, so that an importer set to semicolons cannot split a formula off.
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(safe_cell, columns))
    writer.writerows([safe_cell(record.get(key)) for key in columns] for record in records)
    return buffer.getvalue()


def write_csv(path: StrPath, rows: Iterable[Mapping[str, object]]) -> None:
    content = to_csv(rows)
    # Excel reads UTF-8 only after a byte-order mark, which plain ASCII can do without.
    write_atomically(path, content if content.isascii() else "\ufeff" + content)
