"""A zip file's members, read within a limit on their size."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import zstandard

from template_lens.errors import TemplateLensError
from template_lens.runs.data import rows

# `zipfile` reads this method only from Python 3.14, and then only a member's first frame.
_ZSTANDARD = 93
# Other methods can grow a few bytes without bound before any size is checked.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, _ZSTANDARD)
# A member's own header ends with the lengths of its name and of its extra field.
_LOCAL_HEADER = struct.Struct("<26xHH")
_DAMAGE = (zipfile.BadZipFile, zlib.error, zstandard.ZstdError, struct.error, EOFError)


class DamagedMemberError(Exception):
    pass


class Archive:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._zip = zipfile.ZipFile(stream)
        # A member that was written again replaces the earlier one of its name.
        self.members = {member.filename: member for member in self._zip.infolist()}

    def read(self, name: str) -> bytes:
        """No more is unpacked than the size that the member claims."""
        member = self.members[name]
        try:
            if member.compress_type != _ZSTANDARD:
                with self._zip.open(member) as content:
                    return content.read(member.file_size + 1)
            self._stream.seek(member.header_offset)
            self._stream.seek(sum(_LOCAL_HEADER.unpack(self._stream.read(_LOCAL_HEADER.size))), 1)
            packed = self._stream.read(min(member.compress_size, 2 * member.file_size + 1024))
            frames = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
            unpacked = frames.read(member.file_size + 1)
        except (*_DAMAGE, OSError, ValueError, RuntimeError):
            raise DamagedMemberError from None
        if len(unpacked) != member.file_size or zlib.crc32(unpacked) != member.CRC:
            raise DamagedMemberError
        return unpacked


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise TemplateLensError(f"Cannot read {path}: {error.strerror}. Check the file.") from None
    with stream:
        opens_as_zip = b"PK".startswith(stream.read(2))
        try:
            archive = Archive(stream)
        except (*_DAMAGE, OSError, ValueError, NotImplementedError):
            cause = "is cut off or damaged" if opens_as_zip else "is not a zip archive"
            raise TemplateLensError(
                f"{path} {cause}. Copy it again, or wait until it has been written."
            ) from None
        _check(path, list(archive.members.values()))
        yield archive


def _check(path: Path, members: list[zipfile.ZipInfo]) -> None:
    rows.check_unpacked(path, sum(member.file_size for member in members), path.stat().st_size)
    for member in members:
        if member.compress_type not in _METHODS or member.flag_bits & 1:
            raise TemplateLensError(
                f"{path} is encrypted, or its compression is neither Deflate nor Zstandard. Give "
                "the log as it was written."
            )
