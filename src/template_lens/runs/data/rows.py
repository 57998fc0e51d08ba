"""What every reader yields, the limits that all of them keep, and text files a line at a time."""

import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from template_lens.errors import TemplateLensError
from template_lens.runs.storing.records import Fault
from template_lens.text.encoding import encoding_of, undecodable

MAX_ROW_CHARACTERS = 16_000_000
MAX_DOCUMENT_BYTES = 500_000_000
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
_CHUNK = 1 << 20
_CODE_FENCE = re.compile(r"```\w*\s*")


class Row(NamedTuple):
    line: int
    fields: Mapping[str, Any] | Fault


@dataclass(frozen=True)
class Source:
    name: str
    # Each call starts again from the first row.
    rows: Callable[[], Iterator[Row]]
    # What parts a table's cells. With semicolons, a spreadsheet may write 7.5 as 7,5.
    separator: str = ""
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


class TextFile:
    """Data sets may be larger than memory, so `lines` holds no more than a row's worth."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.size = self._unpacked_size()
        with self._bytes() as stream:
            self.encoding = encoding_of(stream, str(path))

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number. One that is over the limit on rows is cut just past it."""
        with self._text() as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_CHARACTERS + 1), "")):
                # Files that were joined with `cat` have a byte-order mark at each join.
                yield number + 1, line if len(line) > MAX_ROW_CHARACTERS else line.lstrip("\ufeff")
                while line and not line.endswith("\n"):
                    line = text.readline(_CHUNK)

    def filled_lines(self) -> Iterator[tuple[int, str]]:
        return ((number, line) for number, line in self.lines() if not is_blank(line))

    def read(self, characters: int = -1) -> str:
        with self._text() as text:
            return text.read(characters)

    @contextmanager
    def _text(self) -> Iterator[IO[str]]:
        # Stray bytes are kept as surrogates, so that they spoil only their own row.
        errors = "surrogateescape" if self.encoding.startswith("utf-8") else "strict"
        with self._bytes() as stream:
            try:
                yield io.TextIOWrapper(stream, self.encoding, errors)
            except UnicodeError:
                raise undecodable(str(self.path)) from None

    @contextmanager
    def _bytes(self) -> Iterator[IO[bytes]]:
        try:
            with self.path.open("rb") as stream:
                packed = stream.peek(2).startswith(b"\x1f\x8b")
                yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if packed else stream
        except EOFError:
            raise TemplateLensError(
                f"Cannot read {self.path}: it is cut off. Copy or download it again."
            ) from None
        except (OSError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise TemplateLensError(f"Cannot read {self.path}: {cause}. Check the file.") from None

    def _unpacked_size(self) -> int:
        with self._bytes() as stream:
            if not isinstance(stream, gzip.GzipFile):
                return self.path.stat().st_size
            while stream.read(_CHUNK):
                check_unpacked(self.path, stream.tell(), cast(IO[bytes], stream.fileobj).tell())
            return stream.tell()


def is_blank(line: str) -> bool:
    """Whether a line is empty, or is the code fence that came with a copied file."""
    return not line.strip() or bool(_CODE_FENCE.fullmatch(line))
