"""Precision, recall and F1 against the labels, on the same words for every method."""

from bisect import bisect_right
from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple, Protocol

from benchmarks.cases import Case
from template_lens.analysis.bootstrap import Interval, ratio_interval
from template_lens.results.kinds import AnswerResult
from template_lens.results.records import Usage
from template_lens.text.arithmetic.formula import operands
from template_lens.text.words import leading_space, split_words, word_spans

_CONTEXT_CHARACTERS = 40


class LabelledWord(NamedTuple):
    """A word's visible span in the answer, and its slots: none if it is template."""

    start: int
    end: int
    slots: tuple[str, ...]


def labelled_words(case: Case) -> list[LabelledWord]:
    slots = {(word.start, word.end): word.slots for word in case.content}
    texts = split_words(case.answer, keep=slots)
    visible = [
        (start + len(leading_space(text)), end)
        for text, (start, end) in zip(texts, word_spans(texts), strict=True)
    ]
    return [LabelledWord(*span, slots.get(span, ())) for span in visible if span[0] < span[1]]


class HasText(Protocol):
    @property
    def text(self) -> str: ...


def word_places(case: Case, words: Sequence[HasText]) -> dict[LabelledWord, int]:
    """For each labelled word, which of a method's own words holds its first character."""
    ends = list(accumulate(len(word.text) for word in words))
    return {word: bisect_right(ends, word.start) for word in labelled_words(case)}


def implied_slots(result: AnswerResult) -> list[set[str]]:
    """For each word, the slots that its formula uses, directly or through earlier words."""
    slots: list[set[str]] = []
    for word in result.words:
        used = [(name[0], int(name[1:])) for name in operands(word.formula or "")]
        parts = ({result.slots[at].id} if kind == "s" else slots[at] for kind, at in used)
        slots.append(set().union(*parts))
    return slots


def count_links(
    case: Case, words: Sequence[HasText], slots: Sequence[Collection[str]], *, errors: bool = False
) -> "Counts":
    """`slots` has those that a method gives to each of its own `words`."""
    found = {word: slots[at] for word, at in word_places(case, words).items()}
    for word, own in found.items() if errors else ():
        if set(own) != set(word.slots):
            print(f"  {case.id} {in_context(case, word)} labelled {word.slots}, found {own}")
    return Counts.of(
        {(word, slot) for word, own in found.items() for slot in own},
        {(word, slot) for word in found for slot in word.slots},
    )


def in_context(case: Case, word: LabelledWord) -> str:
    before = case.answer[: word.start][-_CONTEXT_CHARACTERS:]
    after = case.answer[word.end :][: _CONTEXT_CHARACTERS // 2]
    return repr(f"{before}[[{case.answer[word.start : word.end]}]]{after}")


class Counts(NamedTuple):
    right: int
    found: int
    labelled: int

    @classmethod
    def of(cls, found: Set[object], labelled: Set[object]) -> "Counts":
        return cls(len(found & labelled), len(found), len(labelled))

    @property
    def precision(self) -> float:
        return self.right / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.labelled, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.found + self.labelled, 1)


@dataclass
class Tally:
    """One method's counts, case by case, and what they cost."""

    cases: list[Counts] = field(default_factory=list)
    usages: list[Usage] = field(default_factory=list)
    refused: int = 0

    @property
    def pooled(self) -> Counts:
        return Counts(*(sum(case[column] for case in self.cases) for column in range(3)))

    def refuse(self, labelled: int) -> None:
        """Leaving a refused case out would flatter the method, so all of it counts as missed."""
        self.refused += 1
        self.cases.append(Counts(0, 0, labelled))

    def interval(self) -> Interval | None:
        # Whole cases are resampled, because one answer's errors come together.
        return ratio_interval(
            [2 * case.right for case in self.cases],
            [case.found + case.labelled for case in self.cases],
        )


def table(tallies: dict[str, Tally]) -> str:
    """A Markdown table with one row for each method."""
    header = ["Method", "Cases", "Refused", "Labelled", "Precision", "Recall", "F1", "95% interval"]
    rows = [[*header, "Seconds", "Passes", "Tokens"]]
    rows += [[name, *_cells(tally)] for name, tally in tallies.items()]
    return markdown(rows)


def markdown(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def _cells(tally: Tally) -> list[str]:
    pooled, interval = tally.pooled, tally.interval()
    return [
        *map(str, (len(tally.cases), tally.refused, pooled.labelled)),
        *(f"{share:.3f}" for share in (pooled.precision, pooled.recall, pooled.f1)),
        f"{interval[0]:.3f} to {interval[1]:.3f}" if interval else "-",
        f"{sum(usage.seconds for usage in tally.usages):.1f}" if tally.usages else "-",
        f"{sum(usage.forward_passes for usage in tally.usages):,}",
        f"{sum(usage.tokens for usage in tally.usages):,}",
    ]
