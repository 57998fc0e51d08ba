"""An answer by sentence: where its content, its doubts and its misses lie."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from template_lens.printable import counted, one_line
from template_lens.results.kinds import AnswerResult
from template_lens.results.records import CarriedWord, leading_space
from template_lens.results.thinking import reply_start
from template_lens.text.thinking import is_mark
from template_lens.views.common.marks import DOUBT, has_errors

# A shorter answer is its own overview.
_FEWEST_SENTENCES = 4
_STOPS, _STOPS_WITHOUT_SPACE = tuple(".!?؟।"), tuple("。！？")


class Sentence(NamedTuple):
    # The word to jump to: its first missed one, or else its first in doubt, or of content.
    target: int
    is_thinking: bool
    has_content: bool
    signs: str
    description: str


def overview(result: AnswerResult) -> list[Sentence]:
    reply_at = reply_start(result)
    spans = pairwise([*_sentence_starts(result.words), len(result.words)])
    sentences = [
        _sentence(result.words[start:end], start, reply_at)
        for start, end in spans
        if not all(is_mark(word.text) or word.text.isspace() for word in result.words[start:end])
    ]
    return sentences if len(sentences) >= _FEWEST_SENTENCES else []


def _sentence_starts(words: Sequence[CarriedWord]) -> Iterator[int]:
    yield 0
    for index, (before, word) in enumerate(pairwise(words), 1):
        space = leading_space(word.text)
        stops = _STOPS if space else _STOPS_WITHOUT_SPACE
        if "\n" in space or before.text.endswith(stops) or is_mark(before.text):
            yield index


def tally(words: Sequence[CarriedWord]) -> str:
    counts = {
        "content": sum(word.label == "content" for word in words),
        DOUBT.name: sum(bool(word.doubt) for word in words),
        "missed": sum(map(has_errors, words)),
    }
    said = counted(sum(not is_mark(word.text) for word in words), "word")
    return ", ".join([said, *(f"{count:,} {name}" for name, count in counts.items() if count)])


def _sentence(words: Sequence[CarriedWord], start: int, reply_at: int) -> Sentence:
    missed = [at for at, word in enumerate(words) if has_errors(word)]
    doubted = [at for at, word in enumerate(words) if word.doubt]
    content = [at for at, word in enumerate(words) if word.label == "content"]
    signs = "✗" * bool(missed) + DOUBT.sign * bool(doubted)
    opening = one_line("".join(word.text for word in words[:20]), 60)
    return Sentence(
        target=start + [*missed, *doubted, *content, 0][0],
        is_thinking=words[0].start < reply_at,
        has_content=bool(content),
        signs=signs or "•" * bool(content),
        description=f"{opening} ({tally(words)})",
    )
