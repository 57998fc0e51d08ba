"""What a run folder holds beside its results."""

import hashlib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field

from template_lens.results.kinds import FORMAT
from template_lens.results.records import ModelInfo, Record

Analysis = Literal["classify", "trace", "vary", "stress", "answers"]
AnswerSource = Literal["given", "generate"]


class Fault(Record):
    """Why a problem has no result."""

    # A short, fixed phrase, by which the summary counts exclusions.
    reason: str
    message: str
    # The fault lay outside the problem, so a resumed run tries it again.
    retry: bool = False


class Entry(Record):
    """One problem of the data: a line of `problems.jsonl`."""

    # The stem of its files. It depends on the data alone, and no two problems of a run share it.
    name: str = Field(pattern=r"^[a-z0-9][a-z0-9-]*$")
    # As in the data, where it need not be unique.
    id: str | None = None
    # Where its row starts in the file. In Parquet or a Hub data set, the row's number, from 1.
    line: int
    prompt: str = ""
    prefix: str = ""
    system: str | None = None
    slots: dict[str, tuple[str, ...] | None] | None = None
    # The data's own reasoning, even in a run where the model writes the answers. A logged reply
    # may be empty.
    answer: str | None = None
    # The right final value.
    solution: str | None = None
    # Which of a log's answers to this problem it is, from 1: an epoch, a repeat or a choice.
    epoch: int = 1
    # The log says that the answer reached its limit of tokens.
    cut_off: bool = False
    # For an exported variant, the id of the problem that it varies.
    parent: str | None = None
    # Set where the row could not be read.
    fault: Fault | None = None


def problem_seed(run_seed: int, entry: Entry) -> int:
    """It depends on no other problem, nor on this one's place."""
    digest = hashlib.sha256(f"{run_seed} {entry.prompt}".encode()).digest()
    return int.from_bytes(digest[:4]) >> 1


class Failure(Record):
    """A file in `failures/`."""

    format: int = FORMAT
    kind: Literal["failure"] = "failure"
    name: str
    id: str | None
    line: int
    reason: str
    message: str
    retry: bool = False

    @classmethod
    def of(cls, entry: Entry, fault: Fault) -> Self:
        return cls(name=entry.name, id=entry.id, line=entry.line, **fault.model_dump())


class DataInfo(Record):
    # The file's name, or the Hub data set's.
    source: str
    # The column that each part of a problem was read from: {"question": "doc.question"}.
    columns: dict[str, str]
    problems: int
    # The `--limit` that left problems out, if it did.
    limit: int | None = None


class ReferenceInfo(Record):
    """The run whose frozen variants this one was scored on."""

    folder: str
    # Both are None where the reference is a run of `vary`.
    model: ModelInfo | None
    weights: str | None

    @classmethod
    def of(cls, folder: Path, made: "Manifest") -> Self:
        return cls(folder=str(folder), model=made.model, weights=made.weights)


class Manifest(Record):
    format: int = FORMAT
    kind: Literal["run"] = "run"
    analysis: Analysis
    answers: AnswerSource
    # None in a run that uses no model, and so is `weights`.
    model: ModelInfo | None
    # A digest of a sample of the weights: it tells apart two checkpoints under one name.
    weights: str | None
    # Every field of `Settings`. `seed` is the run's; each result holds its problem's own.
    settings: dict[str, Any]
    data: DataInfo
    reference: ReferenceInfo | None = None
    # Whether the finished variants of all its results were checked, which `export` relies on.
    checked: bool = False
