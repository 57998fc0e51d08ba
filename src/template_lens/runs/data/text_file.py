"""A text file in any usual encoding, read a line at a time.

Data sets may be larger than memory, so nothing here holds more than one row's worth of text.
"""

import codecs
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

_CHUNK = 1 << 20
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Bytes that are not UTF-8, as the "surrogateescape" handler leaves them.
_STRAY = re.compile("[\udc80-\udcff]")
# Western text has few accented letters in a row, and five bytes are not in Windows-1252.
_NOT_WESTERN = re.compile(rb"[\x80-\x84\x86-\x90\x98-\x9f\xa1-\xff]{4}|[\x81\x8d\x8f\x90\x9d]")
_CODE_FENCE = re.compile(r"```\w*\s*")


class TextFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._check_size()
        self.encoding = self._find_encoding()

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
                raise self._unknown_encoding() from None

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

    def _find_encoding(self) -> str:
        with self._bytes() as stream:
            start = stream.read(4096)
        for mark, encoding in _MARKS.items():
            if start.startswith(mark):
                return encoding
        even, odd = start[::2].count(0), start[1::2].count(0)
        if max(even, odd) > len(start) / 16 and min(even, odd) < max(even, odd) / 4:
            return "utf-16-le" if odd > even else "utf-16-be"
        if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) or even + odd > len(start) / 4:
            raise TemplateLensError(
                f"{self.path} is not text. If it is a spreadsheet, save it as CSV."
            )
        return self._utf8_or_windows()

    def _utf8_or_windows(self) -> str:
        decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        stray = sound = 0
        western = True
        with self._bytes() as stream:
            for chunk in iter(lambda: stream.read(_CHUNK), b""):
                text = decoder.decode(chunk)
                if not text.isascii():
                    found = len(_STRAY.findall(text))
                    stray += found
                    sound += len(text) - len(text.encode("ascii", "ignore")) - found
                    western = western and not _NOT_WESTERN.search(chunk)
        if stray <= sound:
            return "utf-8"
        if not western:
            raise self._unknown_encoding()
        return "cp1252"

    def _unknown_encoding(self) -> TemplateLensError:
        return TemplateLensError(
            f"{self.path} is damaged, or its encoding is not UTF-8, UTF-16 or Windows-1252. "
            "Save it as UTF-8."
        )


def is_blank(line: str) -> bool:
    """Whether a line is empty, or is the code fence that came with a copied file."""
    return not line.strip() or bool(_CODE_FENCE.fullmatch(line))
