"""What every reader yields, and the limits that all of them keep."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from template_lens.errors import TemplateLensError
from template_lens.runs.storing.records import Fault

MAX_ROW_CHARACTERS = 16_000_000
MAX_DOCUMENT_CHARACTERS = 500_000_000
MAX_DEPTH = 64
FREELY_UNPACKED_BYTES = 64_000_000
MAX_UNPACKING_RATIO = 200

TOO_LARGE = Fault(
    reason="row too large",
    message=f"The row is over the limit of {MAX_ROW_CHARACTERS:,} characters. Remove the "
    "columns that the run does not need.",
)
TOO_DEEP = Fault(
    reason="nested too deeply",
    message=f"The row is nested deeper than the limit of {MAX_DEPTH} levels. Flatten it.",
)


class Row(NamedTuple):
    line: int
    fields: Mapping[str, Any] | Fault


@dataclass(frozen=True)
class Source:
    name: str
    # Each call starts again from the first row.
    rows: Callable[[], Iterator[Row]]
    # A table with semicolons may come from a spreadsheet that writes 7.5 as 7,5.
    semicolons: bool = False
    notes: tuple[str, ...] = ()
    # Its rows are the samples of one of Inspect's logs.
    inspect: bool = False


def check_unpacked(path: Path, unpacked: int, packed: int) -> None:
    """Refuse an archive that grows far more than any text does."""
    if unpacked > max(FREELY_UNPACKED_BYTES, MAX_UNPACKING_RATIO * packed):
        raise TemplateLensError(
            f"{path} unpacks to a huge size: {packed / 1e6:,.2f} MB of it give "
            f"{unpacked / 1e6:,.0f} MB, which is over {MAX_UNPACKING_RATIO} times as much. Check "
            "where it came from. If it is sound, save it as plain JSON."
        )


def broken(message: str) -> Fault:
    return Fault(reason="broken line", message=message)


def too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [child for parent in level for child in _children(parent)]
        if not level:
            return False
    return any(isinstance(child, dict | list) for child in level)


def _children(value: object) -> list[object]:
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []
