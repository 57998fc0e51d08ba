"""The answer under test, and what its final value becomes when its words change."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from template_lens.analysis.stress.values import last_word, stated_value
from template_lens.text.answer import Answer
from template_lens.text.arithmetic.numbers import number_in, parse_number
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.setup import Setup
from template_lens.text.grading.grade import Final, final_value, same_value
from template_lens.text.words import word_spans

_NOT_LOCATED = "its words could not be told from those around it"


class Original:
    def __init__(
        self, setup: Setup, decisions: Sequence[Decision], answer: Answer, context: str
    ) -> None:
        """`context` is the text that the answer follows."""
        self.setup, self.decisions, self.context = setup, decisions, context
        self.words = [decision.fills[0] for decision in decisions]
        self.notation = setup.outline.notation
        final = self._final(answer)
        self.value = final.text if final else None
        # The words that spell the final value.
        self.final_words = self._words_of(final)
        self._is_a_word = final is not None and final.number is None and final.text.isalpha()

    @cached_property
    def doubt(self) -> str | None:
        """Why the final value's fills cannot be vouched for."""
        if self.value is not None and not self.is_value(self._spelled(self.words)):
            return _NOT_LOCATED
        return next(filter(None, (self.decisions[at].doubt for at in self.final_words)), None)

    @cached_property
    def reached(self) -> int | None:
        """The word at which the answer first states its final value."""
        return max(map(self._first_mention, self.final_words), default=None)

    def quantity(self, index: int) -> tuple[Fraction | str, ...]:
        """What a word is in each variant, however it is spelled."""
        fills = self.decisions[index].fills
        return tuple(number_in(fill, self.notation) or fill.strip().casefold() for fill in fills)

    def expected(self, words: Sequence[str]) -> str | None:
        """The final value among these words, which stand for the answer's. None if in doubt."""
        return None if self.value is None or self.doubt else self._spelled(words)

    def is_value(self, value: str | None) -> bool:
        return self.agree(value, self.value)

    def agree(self, value: str | None, wanted: str | None) -> bool:
        if value is None or wanted is None:
            return False
        # The grader reads a solution in English notation, which this problem may not have.
        number = parse_number(value, self.notation)
        is_equal = number is not None and number == parse_number(wanted, self.notation)
        return is_equal or value == wanted or same_value(value, wanted)

    def value_of(self, answer: Answer, prompt: str, context: str) -> Final | None:
        """Another answer's final value. If this one's is a word, it need not be named."""
        final = stated_value(answer, prompt, context)
        if self._is_a_word and not (final and final.marked):
            return last_word(answer, context)
        return final

    def _first_mention(self, index: int) -> int:
        """An equal result or doubtful word counts too, since the model could copy it as well."""
        wanted = self.quantity(index)
        return next(
            at
            for at, decision in enumerate(self.decisions)
            if (own := self.quantity(at)) == wanted
            or (own[0] == wanted[0] and (decision.doubt or decision.role == "computed"))
        )

    def _final(self, answer: Answer) -> Final | None:
        """The grader's value, unless it is unnamed and the reply ends on a computed word."""
        final = stated_value(answer, self.setup.problem.prompt, self.context)
        word = None if final and final.marked else last_word(answer, self.context)
        is_computed = any(self.decisions[at].role == "computed" for at in self._words_of(word))
        return word if is_computed and parse_number(word.text if word else "") is None else final

    def _words_of(self, final: Final | None) -> list[int]:
        spans = enumerate(word_spans(self.words))
        return [
            at for at, (start, end) in spans if final and start < final.end and final.start < end
        ]

    def _spelled(self, words: Sequence[str]) -> str:
        before, now = (
            "".join(own[at] for at in self.final_words).strip() for own in (self.words, words)
        )
        # The value may have a sign or a unit outside its words, or be written in LaTeX.
        if self.value and before in self.value:
            return self.value.replace(before, now, 1)
        final = final_value(f"\\boxed{{{now}}}")
        return final.text if final else now
