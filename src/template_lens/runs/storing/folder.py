"""A run folder, read one problem at a time. Nothing here imports torch.

manifest.json         the model, the settings and the data
problems.jsonl        every problem, in the data's order
results/<name>.json   one for each finished problem, never rewritten
failures/<name>.json  one for each problem that failed
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.results.files import load_result, read_json
from template_lens.results.kinds import AnswerResult, Answers
from template_lens.results.mending import with_checked_doubts
from template_lens.results.settings import Settings
from template_lens.runs.storing.records import Entry, Failure, Fault, Manifest, problem_seed

MANIFEST = "manifest.json"
PROBLEMS = "problems.jsonl"
RESULTS = "results"
FAILURES = "failures"

Finished = AnswerResult | Answers
Saved = TypeVar("Saved", Manifest, Failure)


@dataclass(frozen=True)
class Outcome:
    """A problem with its result or its failure. With neither, it has not been run yet."""

    entry: Entry
    result: Finished | None = None
    failure: Failure | None = None


class DamagedFileError(TemplateLensError):
    """A problem's file cannot be trusted. The rest of the run can."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path} {cause}.", "damaged result")
        self.path = path


class RunFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self._named: set[Path] = set()

    @cached_property
    def manifest(self) -> Manifest:
        if not (self.path / MANIFEST).is_file():
            raise TemplateLensError(
                f"{self.path} is not a run folder: it has no {MANIFEST}. Give the folder that "
                "`template-lens run --output` wrote."
            )
        return _mended(_read(Manifest, self.path / MANIFEST))

    def entries(self) -> Iterator[Entry]:
        """Every problem, in the data's order."""
        count = 0
        for entry in read_entries(self.path / PROBLEMS):
            count += 1
            yield entry
        if count < self.manifest.data.problems:
            raise _damaged(self.path / PROBLEMS)

    def outcomes(self) -> Iterator[Outcome]:
        """Every problem with what became of it. Only one result is in memory at a time."""
        return map(self.outcome, self.entries())

    def checked_outcomes(self) -> Iterator[Outcome]:
        """The same, with all the doubts that this version has, whichever one saved them."""
        for outcome in self.outcomes():
            if self.manifest.checked or not isinstance(outcome.result, AnswerResult):
                yield outcome
            else:
                yield replace(outcome, result=with_checked_doubts(outcome.result))

    def pending(self) -> Iterator[Entry]:
        """The problems that a run would do next: those not yet tried, and those to try again."""
        for entry in self.entries():
            if not self.result_path(entry.name).exists():
                failure = self.failure(entry.name)
                if failure is None or failure.retry:
                    yield entry

    def finished(self) -> Iterator[tuple[Entry, Finished]]:
        return ((o.entry, o.result) for o in self.outcomes() if o.result is not None)

    def outcome(self, entry: Entry) -> Outcome:
        """A damaged file is named to the user, once, and counts as its problem's failure."""
        try:
            return self.read(entry)
        except DamagedFileError as damage:
            message = f"{damage} Resume the run to do its problem again."
            if damage.path not in self._named:
                self._named.add(damage.path)
                progress.warn(message)
            fault = Fault(reason=damage.reason, message=message, retry=True)
            return Outcome(entry, failure=Failure.of(entry, fault))

    def read(self, entry: Entry) -> Outcome:
        """Like `outcome`, but a damaged file is an error."""
        if not self.result_path(entry.name).exists():
            return Outcome(entry, failure=self.failure(entry.name))
        result = self.result(entry.name)
        if part := _foreign_part(result, entry, self.manifest):
            cause = f"is not this problem's result: it has another {part}"
            raise DamagedFileError(self.result_path(entry.name), cause)
        return Outcome(entry, result)

    def result(self, name: str) -> Finished:
        path = self.result_path(name)
        with _damage_named(path):
            result = load_result(path)
        if not isinstance(result, Finished):
            raise DamagedFileError(path, f"is a {result.kind}, not a result of this run")
        return result

    def failure(self, name: str) -> Failure | None:
        path = self.failure_path(name)
        with _damage_named(path):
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


def _mended(made: Manifest) -> Manifest:
    """An earlier release lacks some settings, and names a model for answers that it only graded."""
    update: dict[str, object] = {"settings": Settings.of().model_dump(mode="json") | made.settings}
    if (made.analysis, made.answers) == ("answers", "given"):
        update |= {"model": None, "weights": None}
    return made.model_copy(update=update)


def _foreign_part(result: Finished, entry: Entry, made: Manifest) -> str | None:
    """What shows that the result is another problem's or another run's, if anything does."""
    is_given = result.answer_by == "user"
    whole = result.answer + (result.unanalysed if isinstance(result, AnswerResult) else "")
    # A model's name and device may change when its run is resumed.
    sizes = {model and (model.parameters, model.dtype) for model in (result.model, made.model)}
    seed, system = made.settings["seed"], made.settings["system"]
    agrees = {
        "question": result.prompt == entry.prompt,
        "prefix": result.prefix == entry.prefix,
        "answer": not is_given or entry.answer in (None, whole),
        "solution": result.solution in (None, entry.solution),
        "seed": result.settings.get("seed") in (None, seed, problem_seed(seed, entry)),
        "model": len(sizes) == 1 or (is_given and isinstance(result, Answers)),
        "system message": result.settings.get("system") in (None, entry.system, system),
    }
    return next((part for part, same in agrees.items() if not same), None)


def _read(record: type[Saved], path: Path) -> Saved:
    try:
        return record.model_validate(read_json(path, [record.model_fields["kind"].default]))
    except ValidationError:
        raise _damaged(path) from None
    except TemplateLensError as error:
        raise _damaged(path) if error.reason == "malformed file" else error from None


@contextmanager
def _damage_named(path: Path) -> Iterator[None]:
    """A file of a newer format, or one that may not be read, is not damaged and must be kept."""
    try:
        yield
    except TemplateLensError as error:
        if error.reason != "malformed file":
            raise
        cause = "is cut off or damaged" if path.stat().st_size else "is empty"
        raise DamagedFileError(path, cause) from None


def _damaged(path: Path) -> TemplateLensError:
    return TemplateLensError(
        f"{path} is damaged, or template-lens did not write it. Restore it, or run again into a "
        "new folder.",
        "malformed file",
    )
