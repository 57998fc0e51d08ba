"""What a run folder holds beside its results."""

from typing import Any, Literal, Self

from pydantic import Field

from template_lens.results.kinds import FORMAT
from template_lens.results.records import ModelInfo, Record
from template_lens.text.problem import Problem

Analysis = Literal["classify", "trace", "vary", "answers"]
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
    # The data's own reasoning, even in a run where the model writes the answers.
    answer: str | None = None
    # The right final value.
    solution: str | None = None
    # For an exported variant, the id of the problem that it varies.
    parent: str | None = None
    # Set where the row could not be read.
    fault: Fault | None = None

    def problem(self, answer: str | None) -> Problem:
        return Problem(self.prompt, answer, self.slots, self.prefix, self.solution)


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


class Manifest(Record):
    format: int = FORMAT
    kind: Literal["run"] = "run"
    analysis: Analysis
    answers: AnswerSource
    # None in a run of `vary`, and so is `weights`.
    model: ModelInfo | None
    # A digest of a sample of the weights: it tells apart two checkpoints under one name.
    weights: str | None
    # Every field of `Settings`. `seed` is the run's; each result holds its problem's own.
    settings: dict[str, Any]
    data: DataInfo
    reference: ReferenceInfo | None = None
