"""The one process that may write a run folder."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from template_lens import progress
from template_lens.errors import RunStoppedError, TemplateLensError
from template_lens.results.files import to_json, write_atomically
from template_lens.runs.storing.folder import (
    FAILURES,
    MANIFEST,
    PROBLEMS,
    RESULTS,
    DamagedFileError,
    RunFolder,
    read_entries,
)
from template_lens.runs.storing.records import Entry, Failure, Fault, Manifest

_LOCK = ".lock"
_STAGED = ".problems.tmp"
_SUMMARIES = ("pages", "problems.csv", "summary.json", "summary.csv", "report.html")
_OURS = (PROBLEMS, RESULTS, FAILURES, *_SUMMARIES)
_SCRATCH = re.compile(r"\.[0-9a-f]{16}\.tmp")
_REMEDY = "Free some space, or check the folder's permissions."


class Writer:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.folder = RunFolder(path)
        # A folder with no result holds nothing that a different run could spoil.
        self.resuming = any((path / RESULTS).glob("*.json"))

    def stage(self, entries: Iterable[Entry]) -> None:
        """Set the problems down beside the folder's own, which stay until `begin`."""
        with writing(self.path), (self.path / _STAGED).open("wb") as file:
            for entry in entries:
                file.write(entry.model_dump_json(exclude_defaults=True).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())

    def staged(self) -> Iterator[Entry]:
        return read_entries(self.path / _STAGED)

    def begin(self, manifest: Manifest) -> None:
        with writing(self.path):
            if not self.resuming:
                shutil.rmtree(self.path / FAILURES, ignore_errors=True)
                _write(self.path / MANIFEST, manifest)
            else:
                self._forget_unread_rows()
            (self.path / _STAGED).replace(self.path / PROBLEMS)
            if self.resuming:
                _write(self.path / MANIFEST, manifest)
            for name in (RESULTS, FAILURES):
                (self.path / name).mkdir(exist_ok=True)
        self.folder = RunFolder(self.path)
        if self.resuming:
            self._discard_damaged()

    def record(self, entry: Entry, outcome: str | Fault) -> None:
        """Save a result's JSON, or why there is none."""
        failure_path = self.folder.failure_path(entry.name)
        with writing(self.path):
            if isinstance(outcome, Fault):
                _write(failure_path, Failure.of(entry, outcome))
            else:
                write_atomically(self.folder.result_path(entry.name), outcome)
                failure_path.unlink(missing_ok=True)

    def _discard_damaged(self) -> None:
        """Remove each result or failure that cannot be trusted, so that its problem is redone."""
        for entry in self.folder.entries():
            try:
                self.folder.read(entry)
            except DamagedFileError as damage:
                progress.note(f"{damage} Its problem is done again.")
                with writing(self.path):
                    damage.path.unlink()
                    self.folder.failure_path(entry.name).unlink(missing_ok=True)

    def _forget_unread_rows(self) -> None:
        """They may have been mended. Those that have not are recorded again at no cost."""
        for entry in self.folder.entries():
            if entry.fault is not None:
                self.folder.failure_path(entry.name).unlink(missing_ok=True)


@contextmanager
def claim(path: Path) -> Iterator[Writer]:
    """Lock the folder. The system frees the lock when this process ends, however it ends."""
    lock = FileLock(path / _LOCK, timeout=0)
    try:
        is_new = not path.exists()
        _refuse_foreign(path)
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise TemplateLensError(
            f"Another run is writing {path}. Wait for it, stop it, or choose another --output."
        ) from None
    except OSError as error:
        raise TemplateLensError(
            f"Cannot write the folder {path}: {error.strerror}. Choose another --output."
        ) from None
    try:
        _remove_scratch(path)
        yield Writer(path)
    finally:
        with suppress(OSError):
            (path / _STAGED).unlink(missing_ok=True)
            if is_new and not (path / MANIFEST).exists():
                (path / _LOCK).unlink(missing_ok=True)
                path.rmdir()
        lock.release()


def _refuse_foreign(path: Path) -> None:
    if path.is_file():
        raise TemplateLensError(f"{path} is a file. Give a folder as --output.")
    taken = [name for name in _OURS if (path / name).exists()]
    if (path / MANIFEST).exists():
        _ = RunFolder(path).manifest
    elif taken:
        raise TemplateLensError(
            f"{path} is not a run folder, and a run would overwrite its {taken[0]}. Choose "
            "another --output."
        )


def _remove_scratch(path: Path) -> None:
    """A killed run may leave a half-written temporary file."""
    for folder in (path, path / RESULTS, path / FAILURES, path / "pages"):
        for file in folder.glob(".*.tmp"):
            if _SCRATCH.fullmatch(file.name):
                file.unlink(missing_ok=True)


def _write(path: Path, record: Manifest | Failure) -> None:
    write_atomically(path, to_json(record.model_dump(mode="json")))


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """A full disk is not bad input: the run stops, and can be resumed."""
    try:
        yield
    except OSError as error:
        raise RunStoppedError(f"Cannot write to {path}: {error.strerror}. {_REMEDY}") from None
    except TemplateLensError as error:
        if error.reason != "unwritable output":
            raise
        cause = str(error).removesuffix("Choose another path.")
        raise RunStoppedError(f"{cause}{_REMEDY}") from None
