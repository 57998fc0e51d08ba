"""What is saved of the finished variants: their tokens, scores and greedy checks."""

from collections.abc import Sequence
from typing import NamedTuple

from template_lens.analysis.reading.readings import Readings
from template_lens.analysis.reading.rows import Place, place_words
from template_lens.analysis.reading.writing import word_has_ended
from template_lens.models.reader import Node
from template_lens.models.tokenizer import Context
from template_lens.results.settings import Score
from template_lens.text.words import split_words

_LOOK_AHEAD = 5


class Finished(NamedTuple):
    token_ids: list[list[int]]  # of each variant
    scores: list[float]
    right: list[tuple[bool, ...] | None]


def measure_finished(
    readings: Readings,
    contexts: Sequence[Context],
    fills: Sequence[Sequence[str]],
    checked: Sequence[bool],
    score: Score,
) -> Finished:
    """Tokenize each variant whole, and read whatever the loop has not read at those tokens."""
    rows = [
        place_words(readings.model.tokenizer, readings.reader.root, context, words)
        for context, words in zip(contexts, zip(*fills, strict=True), strict=True)
    ]
    readings.model.check_length(max(len(ids) for ids, _ in rows))
    columns = list(zip(*(places for _, places in rows), strict=True))
    size = readings.window(len(contexts))
    scores: list[float] = []
    for start in range(0, len(columns), size):
        chunk = columns[start : start + size]
        readings.fetch(
            (p for column in chunk if not readings.is_scored(column, score) for p in column),
            readings.not_greedy_yet(
                node
                for column, is_checked in zip(chunk, checked[start:], strict=False)
                for place in column * is_checked
                for node in place.nodes()
            ),
        )
        scores += [readings.score(column, score) for column in chunk]
        for column, is_checked in zip(chunk, checked[start:], strict=False):
            readings.note_greedy(node for place in column * is_checked for node in place.nodes())
        if start + size < len(columns):
            readings.clear()
    return Finished([ids for ids, _ in rows], scores, _check(readings, columns, fills, checked))


def _check(
    readings: Readings,
    columns: Sequence[Sequence[Place]],
    fills: Sequence[Sequence[str]],
    checked: Sequence[bool],
) -> list[tuple[bool, ...] | None]:
    """Whether greedy decoding gives all of each checked fill, and then ends the word."""
    given = {
        (place.end, fill): None
        for column, texts, is_checked in zip(columns, fills, checked, strict=True)
        for place, fill in zip(column, texts, strict=True)
        if is_checked and _is_greedy(readings, place)
    }
    ended = _ended(readings, list(given))
    return [
        tuple((place.end, fill) in ended for place, fill in zip(column, texts, strict=True))
        if is_checked
        else None
        for column, texts, is_checked in zip(columns, fills, checked, strict=True)
    ]


def _is_greedy(readings: Readings, place: Place) -> bool:
    nodes = place.nodes()
    return readings.greedy(nodes[:-1]) == [node.token for node in nodes[1:]]


def _ended(readings: Readings, ends: list[tuple[Node, str]]) -> set[tuple[Node, str]]:
    """Those fills that the model does not run on: "37" then "." is ended, unless "5" follows."""
    tokenizer, limit = readings.model.tokenizer, readings.model.context_length
    ended = set()
    open_ends: dict[tuple[Node, str], list[Node]] = {end: [end[0]] for end in ends}
    for _ in range(_LOOK_AHEAD):
        tokens = readings.greedy([nodes[-1] for nodes in open_ends.values()])
        for (end, nodes), token in zip(list(open_ends.items()), tokens, strict=True):
            stops = token in tokenizer.stop_ids or nodes[-1].depth == limit
            nodes += [] if stops else [nodes[-1].child(token)]
            last = split_words(end[1])[-1]
            text = last + tokenizer.continuation([node.token for node in nodes[1:]])
            if stops or word_has_ended(text) or split_words(text.rstrip("\ufffd"))[0] != last:
                del open_ends[end]
                if split_words(text)[0] == last:
                    ended.add(end)
    return ended
