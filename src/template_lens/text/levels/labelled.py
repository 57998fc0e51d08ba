"""Sequences of words with their levels, and what can be said of them without a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from template_lens.errors import TemplateLensError
from template_lens.text.arithmetic.numbers import parse_number


@dataclass(frozen=True)
class Labelled:
    """A prompt and its answer as one sequence (5.1). Level 1 is the template.

    A phrase whose wordings differ in length stands as one word, so that sequences stay aligned.
    """

    words: tuple[str, ...]
    levels: tuple[int, ...]
    # How many of the words are the prompt's.
    prompt_length: int

    def __post_init__(self) -> None:
        if len(self.words) != len(self.levels):
            raise ValueError("Each word needs one level.")

    @property
    def prompt(self) -> str:
        return "".join(self.words[: self.prompt_length])

    def answer(self, end: int | None = None) -> str:
        """The answer's text, up to the word at `end`."""
        return "".join(self.words[self.prompt_length : end])

    def answer_positions(self, level: int | None = None) -> list[int]:
        """Where the answer's words are: all of them, or those of one level."""
        positions = range(self.prompt_length, len(self.words))
        return [at for at in positions if level in (None, self.levels[at])]

    def words_of(self, level: int) -> tuple[str, ...]:
        return tuple(w for w, own in zip(self.words, self.levels, strict=True) if own == level)


def first_unaligned(first: Labelled, second: Labelled, level: int) -> int | None:
    """The first position at which two sequences break Definition 6."""
    pairs = zip(first.words, first.levels, second.words, second.levels, strict=False)
    for at, (word, own, other_word, other) in enumerate(pairs):
        if not _same_part(first, second, at):
            return at
        if (word, own) != (other_word, other) and min(own, other) <= level:
            return at
    if len(first.words) != len(second.words):
        return min(len(first.words), len(second.words))
    return None


def aligned(first: Labelled, second: Labelled, level: int) -> bool:
    """Definition 6: at each position, the same word and level, or both above `level`."""
    return first_unaligned(first, second, level) is None


def require_aligned(first: Labelled, second: Labelled, level: int) -> None:
    at = first_unaligned(first, second, level)
    if at is not None:
        raise TemplateLensError(
            f"The samples are not aligned at level {level}: one has {_describe(first, at)} where "
            f"the other has {_describe(second, at)}. Keep the words up to level {level} the same.",
            "samples not aligned",
        )


def require_same_levels(samples: Sequence[Labelled]) -> None:
    """Equation 16a: at each position, every sample has a word of the same level."""
    first = samples[0]
    for number, other in enumerate(samples[1:], start=2):
        for at in range(max(len(first.words), len(other.words))):
            same_level = first.levels[at : at + 1] == other.levels[at : at + 1]
            if not (same_level and _same_part(first, other, at)):
                raise TemplateLensError(
                    f"The samples are not aligned: sample {number} has {_describe(other, at)} "
                    f"where sample 1 has {_describe(first, at)}. Give every sample the same "
                    "levels in the same order.",
                    "samples not aligned",
                )


def splice(sample: Labelled, donors: Mapping[int, Labelled]) -> Labelled:
    """The sample, with the words of some levels taken from other samples."""
    words = (donors.get(level, sample).words[at] for at, level in enumerate(sample.levels))
    return replace(sample, words=tuple(words))


def resample_above(sample: Labelled, donor: Labelled, level: int) -> Labelled:
    """The sample, with the donor's words on every level above `level`."""
    require_same_levels([sample, donor])
    return splice(sample, {above: donor for above in set(sample.levels) if above > level})


def combine(samples: Sequence[Labelled]) -> Labelled:
    """The combined sequence of Definition 9, which takes level k from the k-th sample."""
    levels = max((level for sample in samples for level in sample.levels), default=1)
    if len(samples) != levels:
        raise TemplateLensError(
            f"The number of samples ({len(samples)}) is not the number of levels ({levels}). "
            "Give one sample for each level, in order; a sample may be repeated."
        )
    require_same_levels(samples)
    return splice(samples[0], dict(enumerate(samples, start=1)))


def class_of(word: str, sample: Labelled, position: int) -> int:
    """The level of a word that a model writes at a position, for models with no class head.

    The labels of the sample are extended to it by the first rule that applies:
    1. The sample's own word, or a number where the sample has a number: that position's level.
    2. A word that the sample has elsewhere: the level of the nearest one, earlier ones first.
    3. A new number: the highest level that holds a number.
    4. A new word of the same shape as the sample's own: that position's level.
    5. Anything else, such as the end of text: the template.
    """
    text, own = word.strip().casefold(), sample.words[position]
    shape = _shape(word)
    if text == own.strip().casefold() or shape == _shape(own) == "number":
        return sample.levels[position]
    for at in (*reversed(range(position)), *range(position + 1, len(sample.words))):
        if text and text == sample.words[at].strip().casefold():
            return sample.levels[at]
    if shape == "number":
        pairs = zip(sample.words, sample.levels, strict=True)
        return max((level for other, level in pairs if _shape(other) == "number"), default=1)
    return sample.levels[position] if shape == _shape(own) else 1


def _shape(word: str) -> str:
    first = word.strip()[:1]
    if first.isdigit() or parse_number(word) is not None:
        return "number"
    if first.isalpha():
        return "capitalised" if first.isupper() else "word"
    return "sign" if first else "nothing"


def _same_part(first: Labelled, second: Labelled, at: int) -> bool:
    return (at < first.prompt_length) == (at < second.prompt_length)


def _describe(sample: Labelled, at: int) -> str:
    if at >= len(sample.words):
        return "nothing more"
    part = "prompt" if at < sample.prompt_length else "answer"
    word = sample.words[at].strip() or sample.words[at]
    return f"{word!r} (level {sample.levels[at]}, in the {part})"
