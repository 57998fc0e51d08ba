"""The answer under test, and what its final value becomes when its words change."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from template_lens.text.answer import Answer
from template_lens.text.arithmetic.numbers import number_in, parse_number
from template_lens.text.carrying.setup import Setup
from template_lens.text.grading.grade import Final, final_value, same_value
from template_lens.text.thinking import thinking_length, without_marks
from template_lens.text.words import word_spans

# The words that make a model state its answer at once.
ANSWER_CUE = "The answer is"
_LAST_WORD = re.compile(r"\b([^\W\d_]+)\W*\Z")
_TAIL = 200
_NOT_LOCATED = "its words could not be told from those around it"


class Original:
    def __init__(self, setup: Setup, answer: Answer, context: str) -> None:
        """`context` is the text that the answer follows."""
        self.setup, self.decisions, self.context = setup, setup.decisions, context
        self.words = [decision.fills[0] for decision in self.decisions]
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
        final = _stated_value(answer, prompt, context)
        if self._is_a_word and not (final and final.marked):
            return _last_word(answer, context)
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
        final = _stated_value(answer, self.setup.problem.prompt, self.context)
        word = None if final and final.marked else _last_word(answer, self.context)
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


def _stated_value(answer: Answer, prompt: str, context: str) -> Final | None:
    """The grader's final value. The number at which an answer happens to be cut off is none."""
    final = final_value(answer.text, prompt, context)
    if final is None or not answer.cut_off:
        return final
    if final.marked and final.end < len(answer.text.rstrip()):
        return final
    # A base model's reply ends where it invents the next problem, and nothing later changes it.
    has_ended = final == final_value(f"{answer.text}\n\n{ANSWER_CUE} 0.", prompt, context)
    return final if has_ended else None


def _last_word(answer: Answer, context: str) -> Final | None:
    """The word on which a finished reply ends."""
    start = max(thinking_length(answer.text, context), len(answer.text) - _TAIL)
    found = None if answer.cut_off else _LAST_WORD.search(without_marks(answer.text), start)
    return Final(found[1], *found.span(1), number=None, marked=False) if found else None
