"""A result's variants as sequences of words with levels, which the definitions take."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from template_lens.results.kinds import AnswerResult
from template_lens.results.records import Level
from template_lens.text.english.spelling import respell
from template_lens.text.levels.grouping import Group, Levels, Wording, resolve_levels
from template_lens.text.levels.labelled import Labelled
from template_lens.text.question import Span
from template_lens.text.words import leading_space, split_words, word_spans


def groups_of(result: AnswerResult, levels: Levels | None) -> tuple[Group, ...]:
    return resolve_levels(levels, result.prompt, result.answer, result.slots)


class _Column(NamedTuple):
    """One word of the labelled sequences: its level, and its text in each variant."""

    level: int
    fills: tuple[str, ...]


def label_variants(
    result: AnswerResult,
    word_levels: Sequence[int],
    levels: Sequence[Level],
    groups: Sequence[Group],
) -> list[Labelled]:
    """Each variant as one labelled sequence, with the user's other wordings in place."""
    wordings = [
        (level, wording) for level, group in enumerate(groups, 2) for wording in group.wordings
    ]
    prompt = list(_prompt_columns(result, levels, wordings))
    columns = [*prompt, *_answer_columns(result, word_levels, wordings)]
    numbers = tuple(column.level for column in columns)
    variants = zip(*(column.fills for column in columns), strict=True)
    return [Labelled(words, numbers, len(prompt)) for words in variants]


def _prompt_columns(
    result: AnswerResult, levels: Sequence[Level], wordings: Sequence[tuple[int, Wording]]
) -> Iterator[_Column]:
    prompt, count = result.prompt, len(result.variants)
    varied: dict[Span, _Column] = {}
    for slot in result.slots:
        level = next(level.number for level in levels if slot.id in level.slots)
        for start, end in slot.spans:
            text = prompt[start:end]
            fills = (
                value if text == slot.text else respell(slot.text, text, value) or value
                for value in slot.values[1:]
            )
            varied[start, end] = _Column(level, (text, *fills))
    for level, wording in wordings:
        for start, end in wording.prompt_spans:
            varied[start, end] = _Column(level, wording.fills(prompt[start:end], count))
    words = split_words(prompt, keep=varied)
    for word, (start, end) in zip(words, word_spans(words), strict=True):
        space = leading_space(word)
        column = varied.get((start + len(space), end))
        yield _spaced(space, column) if column else _Column(1, (word,) * count)


def _answer_columns(
    result: AnswerResult, word_levels: Sequence[int], wordings: Sequence[tuple[int, Wording]]
) -> Iterator[_Column]:
    """The words of a wording become one, since its other wordings may be longer or shorter."""
    count, done = len(result.variants), 0
    opening = {start: (end, w) for _, w in wordings for start, end in w.answer_spans}
    for word, level in zip(result.words, word_levels, strict=True):
        space = leading_space(word.text)
        start = word.start + len(space)
        if word.text.strip() and start in opening:
            done, wording = opening[start]
            yield _spaced(space, _Column(level, wording.fills(result.answer[start:done], count)))
        elif word.end > done:
            # A word that no slot moves is the same in every sequence, as Definition 6 demands.
            yield _Column(level, word.fills if level > 1 else (word.text,) * count)


def _spaced(space: str, column: _Column) -> _Column:
    return _Column(column.level, tuple(space + fill for fill in column.fills))
