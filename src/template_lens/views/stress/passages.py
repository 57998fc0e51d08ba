"""A trial's texts as markup for the page, with what was changed and what went wrong marked."""

import re
from collections.abc import Sequence
from itertools import pairwise

from markupsafe import Markup

from template_lens.printable import printable
from template_lens.results.stress import Stress, Trial
from template_lens.views.common.direction import isolates, joined
from template_lens.views.common.prompt import prompt_pieces

# Of the answer's own words in an opening. The page has the whole answer above the trials.
_LONGEST_GIVEN = 600

# A text, and the class that marks it.
_Piece = tuple[str, str]


def question(result: Stress, variant: int) -> Markup:
    pieces = prompt_pieces(result, variant)
    return _drawn([(piece.text, "" if piece.slot is None else "tl-changed") for piece in pieces])


def answer(result: Stress, trial: Trial) -> Markup:
    return _drawn([*_opening(result, trial), *_written(trial)])


def _opening(result: Stress, trial: Trial) -> list[_Piece]:
    word = None if trial.word is None else result.words[trial.word]
    kept = 0 if word is None else word.end
    is_planted = trial.test == "step" and trial.opening != result.answer[:kept]
    if word is not None and is_planted:
        kept = word.end - len(word.text.lstrip())
    given, added = trial.opening[:kept], trial.opening[kept:]
    if len(given) > _LONGEST_GIVEN:
        given = "…" + given[-_LONGEST_GIVEN:]
    lines = re.split(r"(\S(?:.*\S)?)", added)
    return [(given, "tl-given"), *((line, "tl-planted" if line.strip() else "") for line in lines)]


def _written(trial: Trial) -> list[_Piece]:
    text, left = trial.written, trial.departure
    if left is None:
        return [(text, "")]
    return [
        (text[: left.start], ""),
        (text[left.start : left.end], "tl-left"),
        (text[left.end :], ""),
    ]


def _drawn(pieces: Sequence[_Piece]) -> Markup:
    pieces = [(printable(text), mark) for text, mark in pieces if text]
    whole = "".join(text for text, _ in pieces)
    # An isolate takes in whole pieces, so they are cut where one begins or ends.
    edges = {edge for isolate in isolates(whole) for edge in (isolate.start, isolate.end)}
    texts, drawn, offset = [], [], 0
    for text, mark in pieces:
        inside = (edge for edge in edges if offset < edge < offset + len(text))
        for start, end in pairwise(sorted({offset, *inside, offset + len(text)})):
            texts.append(whole[start:end])
            drawn.append(_marked(whole[start:end], mark))
        offset += len(text)
    return joined(list(zip(texts, drawn, strict=True)))


def _marked(text: str, mark: str) -> Markup:
    if not mark:
        return Markup.escape(text)
    tag = "span" if mark == "tl-given" else "mark"
    return Markup('<{0} class="{1}">{2}</{0}>').format(tag, mark, text)
