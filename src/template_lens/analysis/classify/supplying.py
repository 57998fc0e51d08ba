"""Words that only a model can supply: recalled ones, and all content under the paper's method.

Read ahead, find the first such word, let the model write it, and read on. A word is decided from
variants that hold every earlier decision, so the result is that of reading word by word.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

from template_lens import progress
from template_lens.analysis.classify.variants import Placed, Reading, Variants
from template_lens.analysis.reading.writing import write_words
from template_lens.models.backend import Needs
from template_lens.text.arithmetic.numbers import parse_number
from template_lens.text.carrying.decision import Decision

# What was read beyond a supplied word is wasted. So reads then start small, and double.
_WORDS_AFTER_A_CHANGE = 8

# From the words that the model has supplied, by index, to all the words.
Refill = Callable[[Mapping[int, Decision]], Sequence[Decision]]


class Supplier(Protocol):
    def needs(self, word: Placed) -> Needs:
        """What shows whether the model supplies this word."""

    def supply(self, variants: Variants, word: Placed) -> Decision | None:
        """The word with the model's fills, or None if it stays as it is."""


def supply_words(
    variants: Variants,
    supplier: Supplier,
    refill: Refill,
    also: Callable[[Placed], Needs] = lambda word: Needs(),
) -> Variants:
    """`also` is what will be wanted of each word afterwards, which is read in the same passes."""
    supplied: dict[int, Decision] = {}
    start, ahead = 0, len(variants.words)

    def read_ahead() -> list[Placed]:
        words = variants.words[start : start + ahead]
        variants.reading.measurements.fetch(*map(also, words), *map(supplier.needs, words))
        return words

    words = read_ahead()  # this one is long, and shows its own progress
    with progress.bar("Labelling words", len(words)) as advance:
        while words:
            ahead *= 2
            for word in words:
                start += 1
                advance(1)
                if decision := supplier.supply(variants, word):
                    supplied[word.number] = decision
                    variants, ahead = variants.filled_with(refill(supplied)), _WORDS_AFTER_A_CHANGE
                    variants.forget_others()
                    break
            words = read_ahead()
    return variants


def among_templates(
    words: Sequence[str], variants: int, supplied: Mapping[int, Decision]
) -> list[Decision]:
    """A `Refill` for words of which the text says nothing."""
    return [supplied.get(at) or Decision((word,) * variants) for at, word in enumerate(words)]


class PaperMethod:
    """Algorithm 1: a word above the threshold is content, and the model writes its fills."""

    def __init__(self, reading: Reading) -> None:
        self._reading, self._measurements = reading, reading.measurements

    def needs(self, word: Placed) -> Needs:
        starts = [place.start for place in word.places[1:]]
        return Needs(greedy=starts, scores=[self._measurements.column(word.places)])

    def supply(self, variants: Variants, word: Placed) -> Decision | None:
        reading, text = self._reading, word.decision.fills[0]
        score = self._measurements.score(self._measurements.column(word.places))
        if score is None or score <= reading.settings.threshold:
            return None
        # The word's first token may hold the end of the last word, so the text is cut before it.
        starts = []
        for variant, context in enumerate(variants.contexts[1:], start=1):
            answer = "".join(own.fills[variant] for own in variants.decisions[: word.number])
            ids = reading.model.tokenizer.encode(context, answer).ids
            starts.append((reading.reader.root.walk(ids)[-1], ()))
        rule = reading.settings.word_rule
        written = write_words(self._measurements, starts, rule, reading.notation)
        # A variant in which the model ends the text keeps the original word.
        fills = (text, *(fill or text for fill in written))
        is_number = parse_number(text, reading.notation) is not None
        return Decision(fills, "model", "computed" if is_number else "recalled")
