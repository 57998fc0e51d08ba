"""A text file in any usual encoding, read a line at a time.

Data sets may be larger than memory, so nothing here holds more than one row's worth of text.
"""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from template_lens.errors import TemplateLensError
from template_lens.runs.data.rows import MAX_ROW_CHARACTERS, check_unpacked
from template_lens.text.encoding import encoding_of, undecodable

_CHUNK = 1 << 20
_CODE_FENCE = re.compile(r"```\w*\s*")


class TextFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._check_size()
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

    def read(self, characters: int) -> str:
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

    def _check_size(self) -> None:
        with self._bytes() as stream:
            if isinstance(stream, gzip.GzipFile):
                packed = cast(IO[bytes], stream.fileobj)
                while stream.read(_CHUNK):
                    check_unpacked(self.path, stream.tell(), packed.tell())


def is_blank(line: str) -> bool:
    """Whether a line is empty, or is the code fence that came with a copied file."""
    return not line.strip() or bool(_CODE_FENCE.fullmatch(line))
