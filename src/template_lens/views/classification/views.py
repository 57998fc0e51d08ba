"""The views of a classification. Those of a trace build on them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.text import Text

from template_lens.results.kinds import AnswerResult, Classification
from template_lens.results.records import CarriedWord, hole_numbers, leading_space
from template_lens.views.common import captions, lens
from template_lens.views.common.figures import COLUMN, LABEL_TINTS, new_figure
from template_lens.views.common.prompt import prompt_pieces
from template_lens.views.common.terminal import (
    LABEL_STYLES,
    Prose,
    heading,
    labelled,
    legend,
    table,
    text,
)
from template_lens.views.common.typeset import Chip, Sheet

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def terminal(result: Classification, colour: bool) -> Group:
    return Group(
        *answer_sections(result, colour),
        heading("Template", captions.share(result)),
        Prose(_template(result)),
        *varied_section(result),
    )


def answer_sections(result: AnswerResult, colour: bool) -> Iterator[RenderableType]:
    yield Prose(text("Question", "bold"))
    pieces = prompt_pieces(result)
    yield Prose(*(text(p.text, "" if p.slot is None else "bold underline") for p in pieces))
    yield heading("Answer", captions.author(result))
    yield Prose(labelled(result.words, colour))
    yield Prose("")
    yield legend(colour)
    for remark in captions.remarks(result):
        yield Prose(text("Note: ", "bold"), remark)


def varied_section(result: AnswerResult) -> Iterator[RenderableType]:
    yield heading("Varied", captions.setup(result))
    yield table(
        ("slot", "kind", "replaced by", ""),
        ((s.id, s.kind, captions.replacements(s), captions.places(s)) for s in result.slots),
    )


def _template(result: AnswerResult) -> Text:
    template = Text()
    for word, hole in zip(result.words, hole_numbers(result.words), strict=True):
        if hole is None:
            template.append(text(word.text))
        else:
            template.append(text(leading_space(word.text)))
            template.append(f"{{{hole}}}", LABEL_STYLES["content"])
    return template


def html(result: Classification, standalone: bool) -> str:
    return lens.render("classification.html", result, standalone, holes=hole_numbers(result.words))


def rows(result: Classification) -> list[dict[str, object]]:
    return [word_row(result, index, word) for index, word in enumerate(result.words)]


def word_row(
    result: AnswerResult, index: int, word: CarriedWord, **more: object
) -> dict[str, object]:
    fields = {"text", "start", "end", "label", "score", "origin", "role", "formula"}
    is_last = index == len(result.words) - 1
    return {
        "index": index,
        **word.model_dump(include=fields),
        **more,
        "right_original": int(word.right[0]) if word.right else None,
        "right_varied": sum(word.right[1:]) / len(word.right[1:]) if word.right else None,
        "note": " ".join(captions.endings(result)) if is_last else None,
        **{f"fill_{variant}": fill for variant, fill in enumerate(word.fills)},
    }


def figure(result: Classification) -> Figure:
    """The labelled answer, as in the paper's Figure 5, with each word's score under it."""
    highest = max(1.0, *(word.score or 0 for word in result.words))
    sheet = Sheet(COLUMN)
    sheet.title("Question")
    sheet.flow(
        Chip(piece.text, None if piece.slot is None else LABEL_TINTS["content"])
        for piece in prompt_pieces(result)
    )
    sheet.title(f"Answer, {captions.author(result)}")
    sheet.flow(
        Chip(
            word.text, LABEL_TINTS[word.label], word.label == "content", (word.score or 0) / highest
        )
        for word in result.words
    )
    sheet.title("Legend")
    sheet.flow(Chip(f" {label}", tint, label == "content") for label, tint in LABEL_TINTS.items())
    sheet.caption(f"Bars: each word's score, from 0 to {highest:.2g}.")
    sheet.caption(f"Template: {captions.share(result)}.")
    for caption in (captions.setup(result), *captions.endings(result)):
        sheet.caption(caption)
    with new_figure(COLUMN, sheet.height) as drawing:
        drawing.set_layout_engine("none")
        sheet.draw(drawing.add_axes((0, 0, 1, 1)))
    return drawing
