"""The answer under test, and what its final value becomes when its words change."""

from collections.abc import Sequence
from functools import cached_property

from template_lens.text.answer import Answer
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.setup import Setup
from template_lens.text.grading.grade import Final, final_value, same_value
from template_lens.text.words import word_spans

_NOT_LOCATED = "its words could not be told from those around it"


def stated_value(answer: Answer, prompt: str, context: str) -> Final | None:
    """The final value. The number on which a cut-off answer happens to stop is none."""
    final = final_value(answer.text, prompt, context)
    if final and answer.cut_off and (not final.marked or final.end >= len(answer.text.rstrip())):
        return None
    return final


class Original:
    def __init__(
        self, setup: Setup, decisions: Sequence[Decision], answer: Answer, context: str
    ) -> None:
        """`context` is the text that the answer follows."""
        self.setup, self.decisions, self.context = setup, decisions, context
        self.words = [decision.fills[0] for decision in decisions]
        final = stated_value(answer, setup.problem.prompt, context)
        self.value = final.text if final else None
        # The words that spell the final value.
        self.final_words = [
            index
            for index, (start, end) in enumerate(word_spans(self.words))
            if final and start < final.end and final.start < end
        ]

    @cached_property
    def doubt(self) -> str | None:
        """Why the final value's fills cannot be vouched for."""
        if self.value is not None and not self.is_value(self._spelled(self.words)):
            return _NOT_LOCATED
        return next(filter(None, (self.decisions[at].doubt for at in self.final_words)), None)

    @cached_property
    def reached(self) -> int | None:
        """The word at which the answer first states its final value."""
        fills = [_bare(self.decisions[at]) for at in self.final_words]
        first_mentions = (
            next(at for at, decision in enumerate(self.decisions) if _bare(decision) == own)
            for own in fills
        )
        return max(first_mentions, default=None)

    def expected(self, words: Sequence[str]) -> str | None:
        """The final value among these words, which stand for the answer's. None if in doubt."""
        return None if self.value is None or self.doubt else self._spelled(words)

    def is_value(self, value: str | None) -> bool:
        return value is not None and self.value is not None and same_value(value, self.value)

    def _spelled(self, words: Sequence[str]) -> str:
        before, now = (
            "".join(own[at] for at in self.final_words).strip() for own in (self.words, words)
        )
        # The value may have a sign or a unit outside its words, or be written in LaTeX.
        if self.value and before in self.value:
            return self.value.replace(before, now, 1)
        final = final_value(f"\\boxed{{{now}}}")
        return final.text if final else now


def _bare(decision: Decision) -> tuple[str, ...]:
    return tuple(fill.strip().casefold() for fill in decision.fills)
