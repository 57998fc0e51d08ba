"""A trial's texts for the page, with what was changed and what went wrong marked."""

import re

from template_lens.results.stress import Stress, Trial
from template_lens.views.common.prompt import prompt_pieces
from template_lens.views.typesetting.spans import Span

# Of the answer's own words in an opening. The page has the whole answer above the trials.
_LONGEST_GIVEN = 600


def question(result: Stress, variant: int) -> list[Span]:
    pieces = prompt_pieces(result, variant)
    return [_span(piece.text, "tl-changed", piece.slot is not None) for piece in pieces]


def answer(result: Stress, trial: Trial) -> list[Span]:
    return [*_opening(result, trial), *_written(trial)]


def _opening(result: Stress, trial: Trial) -> list[Span]:
    word = None if trial.word is None else result.words[trial.word]
    kept = 0 if word is None else word.end
    is_planted = trial.test == "step" and trial.opening != result.answer[:kept]
    if word is not None and is_planted:
        kept = word.end - len(word.text.lstrip())
    given, added = trial.opening[:kept], trial.opening[kept:]
    if len(given) > _LONGEST_GIVEN:
        given = "…" + given[-_LONGEST_GIVEN:]
    lines = re.split(r"(\S(?:.*\S)?)", added)
    planted = (_span(line, "tl-planted", bool(line.strip())) for line in lines)
    return [_span(given, "tl-given"), *planted]


def _written(trial: Trial) -> list[Span]:
    text, left = trial.written, trial.departure
    if left is None:
        return [Span(text)]
    departure = _span(text[left.start : left.end], "tl-left")
    return [Span(text[: left.start]), departure, Span(text[left.end :])]


def _span(text: str, mark: str, is_marked: bool = True) -> Span:
    return Span(text, {"class": mark} if is_marked else {})
