"""A labelled answer in the terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType

from template_lens.results.kinds import AnswerResult, Variation
from template_lens.results.records import hole_numbers, leading_space
from template_lens.views.common import captions, finding, tables
from template_lens.views.common.marks import HOLE
from template_lens.views.common.prompt import prompt_pieces
from template_lens.views.common.terminal import (
    Prose,
    heading,
    labelled,
    legend,
    sections,
    text,
    with_holes,
)
from template_lens.views.common.variants import variant_sections
from template_lens.views.typesetting.spans import Span

_MOST_MISSES = 6
_MOST_REWORDINGS = 3
_MOST_DOUBTS = 6
# The template repeats the answer, so that of a longer one is left to the page.
_MOST_WORDS_TO_REPEAT = 300


def terminal(result: AnswerResult, colour: bool) -> Group:
    spans = template_spans(result) if len(result.words) <= _MOST_WORDS_TO_REPEAT else ()
    return Group(
        *answer_sections(result, colour),
        heading("Template", captions.share(result)),
        Prose(*with_holes(spans)),
        *sections(tables.varied(result)),
        *(variant_sections(result, colour) if isinstance(result, Variation) else ()),
    )


def answer_sections(result: AnswerResult, colour: bool) -> Iterator[RenderableType]:
    headline, *rest = finding.sentences(result)
    yield Prose(text(headline, "bold"))
    yield heading(
        "Question", "the slots, which each variant replaces, are underlined" if colour else ""
    )
    pieces = prompt_pieces(result)
    yield Prose(*(text(p.text, "" if p.slot is None else "bold underline") for p in pieces))
    yield heading("Answer", captions.author(result))
    yield Prose(labelled(result.words, colour), "\n")
    yield legend(result.words, colour)
    yield Prose("\n", " ".join(rest))
    for remark in captions.remarks(result):
        yield Prose(text("Note: ", "bold"), remark)
    yield from sections(
        tables.misses(result).first(_MOST_MISSES),
        tables.rewordings(result).first(_MOST_REWORDINGS),
        tables.doubts(result).first(_MOST_DOUBTS),
    )


def template_spans(result: AnswerResult) -> Iterator[Span]:
    for word, hole in zip(result.words, hole_numbers(result.words), strict=True):
        if hole is None:
            yield Span(word.text)
        else:
            yield from (Span(leading_space(word.text)), Span(f"{{{hole}}}", HOLE))
