"""A labelled answer in the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from template_lens.printable import one_line
from template_lens.results.kinds import AnswerResult, Variation
from template_lens.results.records import hole_numbers, leading_space
from template_lens.views.common import captions, finding, tables
from template_lens.views.common.marks import MISS_MEANINGS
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
from template_lens.views.common.variants import variant_sections

_MOST_MISSES = 6
_MOST_REWORDINGS = 3
_MOST_WORDS_IN_DOUBT = 8


def terminal(result: AnswerResult, colour: bool) -> Group:
    return Group(
        *answer_sections(result, colour),
        heading("Template", captions.share(result)),
        Prose(_template(result)),
        *varied_section(result),
        *(variant_sections(result, colour) if isinstance(result, Variation) else ()),
    )


def answer_sections(result: AnswerResult, colour: bool) -> Iterator[RenderableType]:
    headline, *rest = finding.sentences(result)
    yield Prose(text(headline, "bold"), " ", " ".join(rest))
    yield heading(
        "Question", "the slots, which each variant replaces, are underlined" if colour else ""
    )
    pieces = prompt_pieces(result)
    yield Prose(*(text(p.text, "" if p.slot is None else "bold underline") for p in pieces))
    yield heading("Answer", captions.author(result))
    yield Prose(labelled(result.words, colour))
    yield Prose("")
    yield legend(result.words, colour)
    for remark in captions.remarks(result):
        yield Prose(text("Note: ", "bold"), remark)
    yield from _misses(result)
    yield from _doubts(result)


def varied_section(result: AnswerResult) -> Iterator[RenderableType]:
    yield heading("Varied", captions.setup(result))
    yield table(
        ("slot", "kind", "replaced by", ""),
        ((s.id, s.kind, captions.replacements(s), captions.places(s)) for s in result.slots),
    )


def _misses(result: AnswerResult) -> Iterator[RenderableType]:
    errors = tables.errors(result, _MOST_MISSES)
    rewordings = tables.rewordings(result, _MOST_REWORDINGS)
    for title, misses in (("Misses", errors), ("Rewordings", rewordings)):
        if not misses.total:
            continue
        kinds = sorted({row.at.kind for row in misses.rows})
        yield heading(title, "; ".join(f"{kind}: {MISS_MEANINGS[kind]}" for kind in kinds))
        rows = ((str(r.at.variant), r.step, r.wanted, r.wrote, r.at.kind) for r in misses.rows)
        yield table(("variant", "where", "wanted", "wrote", ""), rows, right="r")
        if more := misses.total - len(misses.rows):
            yield Prose(text(f"and {more:,} more, which the page and the files have", "dim"))


def _doubts(result: AnswerResult) -> Iterator[RenderableType]:
    if doubts := tables.doubts(result):
        yield heading("In doubt", "left out of every count of right and wrong")
        rows = (
            (f"{len(each):,}", why, _listed([one_line(result.words[at].text, 20) for at in each]))
            for why, each in doubts.items()
        )
        yield table(("words", "reason", ""), rows, right="r")


def _listed(words: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(words))
    more = ", ..." if len(distinct) > _MOST_WORDS_IN_DOUBT else ""
    return ", ".join(distinct[:_MOST_WORDS_IN_DOUBT]) + more


def _template(result: AnswerResult) -> Text:
    template = Text()
    for word, hole in zip(result.words, hole_numbers(result.words), strict=True):
        if hole is None:
            template.append(text(word.text))
        else:
            template.append(text(leading_space(word.text)))
            template.append(f"{{{hole}}}", LABEL_STYLES["content"])
    return template
