"""A text cut into words, with its numbers and sentences."""

from collections.abc import Sequence
from fractions import Fraction

from template_lens.text.arithmetic.formula import is_close
from template_lens.text.arithmetic.notation import ENGLISH, Notation
from template_lens.text.arithmetic.numbers import matches, number_in
from template_lens.text.thinking import is_mark

_SENTENCE_ENDS = tuple(".!?।؟")


def word_name(index: int) -> str:
    return f"w{index}"


def word_index(name: str) -> int:
    return int(name[1:])


def opens_sentence(words: Sequence[str], index: int) -> bool:
    if index == 0 or "\n" in words[index] or is_mark(words[index - 1]):
        return True
    last = words[index - 1].strip()
    is_end = last in _SENTENCE_ENDS and words[index][0].isspace()
    return last == "。" or (is_end and not ends_abbreviation(words, index - 1))


def ends_abbreviation(words: Sequence[str], index: int) -> bool:
    """Whether a word is the point of "3 lbs. of tea" or "20 kr. * 4"."""
    if words[index] != "." or not 0 < index < len(words) - 1 or "\n" in words[index + 1]:
        return False
    before, after = words[index - 1].strip(), words[index + 1].strip()
    return (
        before.isalpha() and len(before) <= 4 and (after.islower() or after in tuple("+-–−*×·/=)"))
    )


class Passage:
    def __init__(self, words: Sequence[str], notation: Notation = ENGLISH) -> None:
        self.words, self.notation = words, notation
        self._texts = [word.strip().lower() for word in words]
        numbers = ((word_name(at), number_in(word, notation)) for at, word in enumerate(words))
        # Of the words that are numbers, as "w3".
        self.values = {name: value for name, value in numbers if value is not None}
        self.sentence_of: list[int] = []
        self._sentences: list[range] = []
        for index in range(len(words)):
            if opens_sentence(words, index):
                self._sentences.append(range(index, index))
            self._sentences[-1] = range(self._sentences[-1].start, index + 1)
            self.sentence_of.append(len(self._sentences) - 1)

    def text(self, index: int) -> str:
        """A word in lower case and without its space. Past either end it is empty."""
        return self._texts[index] if 0 <= index < len(self._texts) else ""

    def value(self, index: int) -> Fraction | None:
        return self.values.get(word_name(index))

    def is_spaced(self, index: int) -> bool:
        return not 0 < index < len(self.words) or self.words[index][0].isspace()

    def before(self, index: int, count: int) -> str:
        """The text that leads up to a word's first visible character."""
        lead = "".join(self.words[max(index - count, 0) : index + 1])
        return lead.removesuffix(self.words[index].lstrip())

    def after(self, index: int, count: int) -> str:
        return "".join(self.words[index + 1 : index + 1 + count])

    def sentence(self, index: int, reach: int = 60) -> range:
        """The words of this word's sentence, up to `reach` on each side."""
        whole = self._sentences[self.sentence_of[index]]
        return range(max(whole.start, index - reach), min(whole.stop, index + reach + 1))

    def reads(self, index: int, value: Fraction | None) -> bool:
        """Whether a number word is this value, exactly or to its decimal places."""
        written = self.values[word_name(index)]
        return matches(value, self.words[index], written, self.notation) or is_close(value, written)
