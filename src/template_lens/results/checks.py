"""What checking the paper's definitions gives."""

from typing import Literal

from template_lens.results.records import Matrix, ModelInfo, Record

Statement = Literal[
    "Definition 4", "Definition 5", "Definition 7", "Definition 8", "Definition 9", "Proposition 4"
]

_CLAIMS: dict[Statement, str] = {
    "Definition 4": "the model generates sample {level}",
    "Definition 5": "the template stays put when the content changes",
    "Definition 7": "the levels up to {level} stay put when those above change",
    "Definition 8": "level {level} accepts the other samples' lower levels",
    "Definition 9": "the samples are label-consistent",
    "Proposition 4": "the model generates the combined sequence",
}


class Continuation(Record):
    """A prompt, the opening of an answer, and the word that comes next."""

    prompt: str
    answer: str
    # Empty at the end of text.
    word: str
    level: int

    def __str__(self) -> str:
        word = repr(self.word) if self.word else "the end of text"
        return f"{self.prompt!r} + {self.answer!r} -> {word} (level {self.level})"


class CounterExample(Record):
    """Two continuations that should have agreed."""

    differs: Literal["class", "word", "matrix row"]
    expected: Continuation
    found: Continuation


class Check(Record):
    """One statement, tried on some sequences. A check can refute it, never prove it."""

    statement: Statement
    level: int | None
    # None where there was nothing to compare.
    holds: bool | None
    compared: int
    failed: int
    # The first failure.
    counter_example: CounterExample | None

    @property
    def claim(self) -> str:
        return _CLAIMS[self.statement].format(level=self.level)

    @property
    def verdict(self) -> str:
        if self.holds is None:
            return "not measured"
        if self.holds:
            return f"held in {self.compared} of {self.compared} comparisons"
        # These two ask only whether the model writes a text, which refutes nothing.
        verb = "failed" if self.statement in ("Definition 4", "Proposition 4") else "refuted"
        return f"{verb} in {self.failed} of {self.compared} comparisons"

    def __str__(self) -> str:
        lines = [f"{self.statement}, {self.claim}: {self.verdict}"]
        if example := self.counter_example:
            lines.append(f"  the {example.differs} differs")
            lines += [f"  expected {example.expected}", f"  found    {example.found}"]
        return "\n".join(lines)


class CheckReport(Record):
    """What `check` returns. The text is a trace's original, or the samples' combined sequence."""

    model: ModelInfo
    prompt: str
    answer: str
    checks: tuple[Check, ...]
    matrix: Matrix

    def __str__(self) -> str:
        rows = (
            f"  level {level}: " + " ".join("-" if entry is None else str(entry) for entry in row)
            for level, row in enumerate(self.matrix.depends, start=1)
        )
        text = [f"Prompt: {self.prompt!r}", f"Answer: {self.answer!r}"]
        return "\n".join([*text, *map(str, self.checks), "Dependency matrix", *rows])
