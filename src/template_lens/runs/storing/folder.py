"""A run folder, read one problem at a time. Nothing here imports torch.

manifest.json         the model, the settings and the data
problems.jsonl        every problem, in the data's order
results/<name>.json   one for each finished problem, never rewritten
failures/<name>.json  one for each problem that failed
"""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from template_lens.errors import TemplateLensError
from template_lens.results.answers import Answers
from template_lens.results.files import load_result
from template_lens.results.kinds import FORMAT, AnswerResult
from template_lens.runs.storing.records import Entry, Failure, Manifest

MANIFEST = "manifest.json"
PROBLEMS = "problems.jsonl"
RESULTS = "results"
FAILURES = "failures"

Saved = TypeVar("Saved", Manifest, Failure)


@dataclass(frozen=True)
class Outcome:
    """A problem with its result or its failure. With neither, it has not been run yet."""

    entry: Entry
    result: AnswerResult | Answers | None = None
    failure: Failure | None = None


class RunFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)

    @cached_property
    def manifest(self) -> Manifest:
        if not (self.path / MANIFEST).is_file():
            raise TemplateLensError(
                f"{self.path} is not a run folder: it has no {MANIFEST}. Give the folder that "
                "`template-lens run --output` wrote."
            )
        return _read(Manifest, self.path / MANIFEST)

    def entries(self) -> Iterator[Entry]:
        """Every problem, in the data's order."""
        return read_entries(self.path / PROBLEMS)

    def outcomes(self) -> Iterator[Outcome]:
        """Every problem with what became of it. Only one result is in memory at a time."""
        return map(self.outcome, self.entries())

    def outcome(self, entry: Entry) -> Outcome:
        result = self.result(entry.name)
        return Outcome(entry, result, self.failure(entry.name) if result is None else None)

    def result(self, name: str) -> AnswerResult | Answers | None:
        path = self.result_path(name)
        if not path.exists():
            return None
        result: object = load_result(path)
        if not isinstance(result, AnswerResult | Answers):
            raise TemplateLensError(f"{path} is not a result of this run. Remove it and resume.")
        return result

    def failure(self, name: str) -> Failure | None:
        path = self.failure_path(name)
        return _read(Failure, path) if path.exists() else None

    def result_path(self, name: str) -> Path:
        return self.path / RESULTS / f"{name}.json"

    def failure_path(self, name: str) -> Path:
        return self.path / FAILURES / f"{name}.json"


def open_run(path: str | os.PathLike[str]) -> RunFolder:
    """Open a run folder, finished or not. Anything else is refused at once."""
    folder = RunFolder(path)
    _ = folder.manifest
    return folder


def read_entries(path: Path) -> Iterator[Entry]:
    try:
        with path.open("rb") as lines:
            yield from map(Entry.model_validate_json, lines)
    except OSError as error:
        raise TemplateLensError(f"Cannot read {path}: {error.strerror}.") from None
    except ValidationError:
        raise _damaged(path) from None


def _read(record: type[Saved], path: Path) -> Saved:
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] > FORMAT:
            raise TemplateLensError(
                f"{path} is in format {fields['format']}, and this version reads up to {FORMAT}. "
                "Upgrade template-lens."
            )
        return record.model_validate(fields)
    except OSError as error:
        raise TemplateLensError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise _damaged(path) from None


def _damaged(path: Path) -> TemplateLensError:
    return TemplateLensError(
        f"{path} is damaged, or template-lens did not write it. Restore it, or run again into a "
        "new folder."
    )
