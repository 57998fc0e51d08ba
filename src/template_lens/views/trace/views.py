"""The views of a trace."""

import json
from collections.abc import Iterator

from rich.console import Group, RenderableType

from template_lens.results.kinds import Trace
from template_lens.views.classification.rows import word_row
from template_lens.views.classification.terminal import answer_sections
from template_lens.views.common import captions, levels
from template_lens.views.common.tables import varied
from template_lens.views.common.terminal import (
    Prose,
    heading,
    sections,
    text,
    with_holes,
)
from template_lens.views.lens import page
from template_lens.views.trace import tables
from template_lens.views.trace.figure import figure

__all__ = ["figure", "html", "rows", "terminal"]


def terminal(trace: Trace, colour: bool) -> Group:
    """The paper's parts are shown only to those who named levels of their own."""
    hint = Prose(text("\n--matrix adds the paper's levels, dependency matrix and checks.", "dim"))
    return Group(
        *answer_sections(trace, colour),
        *sections(tables.dependencies(trace), tables.accuracy_by_role(trace)),
        *(Prose(text(flag, "bold")) for flag in tables.flags(trace)),
        *sections(varied(trace)),
        *(_paper_sections(trace) if trace.settings.get("levels") else [hint]),
    )


def paper_sections(trace: Trace) -> Iterator[RenderableType]:
    """What `terminal` leaves out."""
    if not trace.settings.get("levels"):
        yield from _paper_sections(trace)


def _paper_sections(trace: Trace) -> Iterator[RenderableType]:
    yield from _matrix(trace)
    yield from _nested_template(trace)
    if trace.checks:
        yield heading("Checks", "a check can refute a definition, never prove it")
        yield from (Prose(str(check)) for check in trace.checks)


def _matrix(trace: Trace) -> Iterator[RenderableType]:
    yield heading("Levels")
    yield Prose(text(levels.MATRIX_MEANING, "dim"))
    # Not a table, which would drop columns to fit the screen.
    tags = [f"T{level.number}" for level in trace.levels]
    width = len(tags[-1]) + 1
    marks = {1: ("1", "bold"), 0: ("0", "dim"), None: ("-", "dim")}
    yield Prose(text("".join(tag.ljust(width) for tag in ("", *tags)).rstrip(), "dim"), wrap=False)
    for k, (level, row) in enumerate(zip(trace.levels, trace.matrix.depends, strict=True)):
        cells = [text(mark.ljust(width), style) for mark, style in map(marks.__getitem__, row)]
        gap = " " * (width * (len(tags) - k - 1) + 1)
        name = levels.level_name(trace, level)
        yield Prose(tags[k].ljust(width), *cells[: k + 1], gap, name, wrap=False)
    yield Prose(levels.sparsity(trace.matrix))


def _nested_template(trace: Trace) -> Iterator[RenderableType]:
    top = levels.nested_template(trace)
    yield heading("Template", captions.share(trace))
    yield Prose(*with_holes(top.parts))
    for depth, hole in top.below(1):
        level = text(f" T{hole.level}: ", "dim")
        yield Prose("  " * depth, hole.name, level, *with_holes(hole.parts))


def html(trace: Trace, standalone: bool) -> str:
    return page.render("trace.html", trace, standalone, levels=levels, traced=tables)


def rows(trace: Trace) -> list[dict[str, object]]:
    return [
        word_row(
            trace,
            index,
            word,
            level=word.level,
            slots=_as_json(word.slots),
            slot_strengths=json.dumps([word.slot_strengths.get(slot) for slot in word.slots]),
            sources=json.dumps([source.word for source in word.sources]),
            source_strengths=json.dumps([source.strength for source in word.sources]),
            false_arithmetic=int(index in trace.false_arithmetic),
        )
        | {"slots_followed": _as_json(word.slots_followed)}
        for index, word in enumerate(trace.words)
    ]


def _as_json(slots: tuple[str, ...] | None) -> str | None:
    return None if slots is None else json.dumps(slots, ensure_ascii=False)
