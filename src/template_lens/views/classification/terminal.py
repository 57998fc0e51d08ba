"""A labelled answer in the terminal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from template_lens.printable import one_line
from template_lens.results import findings
from template_lens.results.kinds import AnswerResult, Variation
from template_lens.results.records import hole_numbers, leading_space
from template_lens.views.common import captions, finding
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
    yield heading("Question")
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
    misses = list(findings.misses(result.words))
    if errors := [at for at in misses if at.kind in findings.ERRORS]:
        kinds = sorted({at.kind for at in errors})
        yield heading("Misses", "; ".join(f"{kind}: {MISS_MEANINGS[kind]}" for kind in kinds))
        yield from _miss_table(result, errors, _MOST_MISSES)
    if rewordings := [at for at in misses if at.kind not in findings.ERRORS]:
        yield heading("Rewordings", MISS_MEANINGS["reworded"])
        yield from _miss_table(result, rewordings, _MOST_REWORDINGS)


def _miss_table(
    result: AnswerResult, misses: Sequence[findings.MissAt], limit: int
) -> Iterator[RenderableType]:
    rows = (
        (
            str(at.variant),
            captions.step(result, at.word, at.variant),
            *captions.wanted_and_written(result.words[at.word], at.variant),
            at.kind,
        )
        for at in misses[:limit]
    )
    yield table(("variant", "where", "wanted", "wrote", ""), rows, right="r")
    if len(misses) > limit:
        yield Prose(
            text(f"and {len(misses) - limit:,} more, which the page and the files have", "dim")
        )


def _doubts(result: AnswerResult) -> Iterator[RenderableType]:
    words: defaultdict[str, list[str]] = defaultdict(list)
    for word in result.words:
        if word.doubt:
            words[word.doubt].append(one_line(word.text, 20))
    if words:
        yield heading("In doubt", "left out of every count of right and wrong")
        rows = ((f"{len(each):,}", why, _listed(each)) for why, each in words.items())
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
