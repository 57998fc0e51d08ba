"""A labelled answer as in the paper's Figure 5, with each word's score under it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from template_lens.results.kinds import AnswerResult
from template_lens.results.records import CarriedWord
from template_lens.views.common import captions, finding
from template_lens.views.common.figures import COLUMN, LABEL_TINTS, new_figure
from template_lens.views.common.marks import DOUBT, IGNORED, MARKS, MOVES, Mark, mark_of
from template_lens.views.common.prompt import prompt_pieces
from template_lens.views.common.sheet import Chip, Sheet

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OUTLINES = {IGNORED: "solid", MOVES: "dotted", DOUBT: "dashed"}
_TINT_IN_DOUBT = "#E4E7EC"


def figure(result: AnswerResult) -> Figure:
    scores = [word.score for word in result.words]
    highest = max(1.0, *(score or 0 for score in scores))
    bars = [Chip("", bar=None if score is None else score / highest) for score in scores]
    sheet = answer_sheet(result, COLUMN, bars)
    if any(score is not None for score in scores):
        sheet.caption(f"Bars: how far the model's prediction varies, from 0 to {highest:.2g}.")
    sheet.caption(f"Template: {captions.share(result)}.")
    for caption in (captions.setup(result), *captions.endings(result)):
        sheet.caption(caption)
    with new_figure(COLUMN, sheet.height) as drawing:
        drawing.set_layout_engine("none")
        sheet.draw(drawing.add_axes((0, 0, 1, 1)))
    return drawing


def answer_sheet(
    result: AnswerResult, width: float, under: Sequence[Chip], slot_tags: Sequence[str] = ()
) -> Sheet:
    """The finding, the texts and their legend. `under` has each word's bar or tag."""
    sheet = Sheet(width)
    sheet.finding(finding.sentences(result))
    sheet.title("Question")
    sheet.flow(
        Chip(text)
        if at is None
        else Chip(text, LABEL_TINTS["content"], tag=slot_tags[at] if slot_tags else "")
        for text, at in prompt_pieces(result)
    )
    sheet.title(f"Answer, {captions.author(result)}")
    sheet.flow(map(_word, result.words, under))
    sheet.title("Legend")
    sheet.flow(Chip(f" {label}", tint, label == "content") for label, tint in LABEL_TINTS.items())
    used = set(map(mark_of, result.words))
    for mark in (mark for mark in MARKS if mark in used):
        sheet.flow([_with_mark(Chip("word"), mark), Chip(f" {mark.name}: {mark.meaning}")])
    return sheet


def _word(word: CarriedWord, under: Chip) -> Chip:
    chip = Chip(word.text, LABEL_TINTS[word.label], word.label == "content", under.bar, under.tag)
    mark = mark_of(word)
    return _with_mark(chip, mark) if mark else chip


def _with_mark(chip: Chip, mark: Mark) -> Chip:
    tint = _TINT_IN_DOUBT if mark == DOUBT else chip.tint
    return chip._replace(tint=tint, outline=_OUTLINES[mark])
