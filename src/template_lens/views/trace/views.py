"""The views of a trace."""

import json
from collections.abc import Iterator

from markupsafe import Markup
from rich.console import Group, RenderableType
from rich.text import Text

from template_lens.printable import one_line
from template_lens.results.kinds import Trace
from template_lens.results.records import TracedWord
from template_lens.views.classification.rows import word_row
from template_lens.views.classification.terminal import answer_sections, varied_section
from template_lens.views.common import captions
from template_lens.views.common.direction import with_keys
from template_lens.views.common.terminal import LABEL_STYLES, Prose, heading, table, text
from template_lens.views.lens import page
from template_lens.views.trace import level_graph as levels
from template_lens.views.trace.figure import figure

__all__ = ["figure", "html", "rows", "terminal"]


def terminal(trace: Trace, colour: bool) -> Group:
    return Group(
        *answer_sections(trace, colour),
        *varied_section(trace),
        *_dependencies(trace),
        *_matrix(trace),
        *_nested_template(trace),
        *_accuracy(trace),
        *_checks(trace),
    )


def _dependencies(trace: Trace) -> Iterator[RenderableType]:
    content = [(index, word) for index, word in enumerate(trace.words) if word.label == "content"]
    remark = "what each formula implies, with strengths from 0 to 1, and what was measured"
    yield heading("Dependencies", remark if content else "no word is content")
    if content:
        headers = ("#", "word", "role", "level", "slots", "sources", "slots followed", "right")
        yield table(headers, (_dependency(trace, *entry) for entry in content), right="r")


def _dependency(trace: Trace, index: int, word: TracedWord) -> tuple[str | Text, ...]:
    return (
        str(index),
        text(one_line(word.text), "bold"),
        word.role,
        f"T{word.level}",
        captions.word_slots(word),
        captions.word_sources(trace, word),
        captions.slots_followed(word),
        _right(word),
    )


def _right(word: TracedWord) -> str:
    if word.doubt:
        return "in doubt"
    return f"{sum(word.right[1:])}/{len(word.right) - 1}" if word.right else ""


def _matrix(trace: Trace) -> Iterator[RenderableType]:
    yield heading("Levels", "1: the row depends on the column; 0: it does not; -: not measured")
    # Not a table, which would drop columns to fit the screen.
    tags = [f"T{level.number}" for level in trace.levels]
    width = len(tags[-1]) + 1
    marks = {1: ("1", "bold"), 0: ("0", "dim"), None: ("-", "dim")}
    yield Prose(text("".join(tag.ljust(width) for tag in ("", *tags)).rstrip(), "dim"), wrap=False)
    for k, (level, row) in enumerate(zip(trace.levels, trace.matrix.depends, strict=True)):
        cells = [text(mark.ljust(width), style) for mark, style in map(marks.__getitem__, row)]
        gap = " " * (width * (len(tags) - k - 1) + 1)
        name = levels.level_name(level)
        yield Prose(tags[k].ljust(width), *cells[: k + 1], gap, name, wrap=False)
    yield Prose(levels.sparsity(trace.matrix))


def _nested_template(trace: Trace) -> Iterator[RenderableType]:
    def line(nest: levels.Nest) -> Iterator[Text]:
        return (text(p.text, LABEL_STYLES["content"] if p.is_hole else "") for p in nest.parts)

    top = levels.nested_template(trace)
    yield heading("Template", captions.share(trace))
    yield Prose(*line(top))
    for depth, hole in top.below(1):
        yield Prose("  " * depth, hole.name, text(f" T{hole.level}: ", "dim"), *line(hole))


def _accuracy(trace: Trace) -> Iterator[RenderableType]:
    yield heading("Accuracy", "teacher-forced, on checked fills only")
    yield table(("", "other variants", "original"), captions.accuracy_rows(trace))
    for flag in captions.flags(trace):
        yield Prose(text(flag, "bold"))


def _checks(trace: Trace) -> Iterator[RenderableType]:
    if trace.checks:
        yield heading("Checks", "a check can refute a definition, never prove it")
        yield from (Prose(str(check)) for check in trace.checks)


def html(trace: Trace, standalone: bool) -> str:
    return page.render("trace.html", trace, standalone, levels=levels, nest_line=_nest_line)


def _nest_line(nest: levels.Nest) -> Markup:
    return with_keys(
        (part.text, f"tl-hue-{levels.hue(part.level)}" if part.is_hole else "")
        for part in nest.parts
    )


def rows(trace: Trace) -> list[dict[str, object]]:
    return [
        word_row(
            trace,
            index,
            word,
            level=word.level,
            slots=json.dumps(word.slots, ensure_ascii=False),
            slot_strengths=json.dumps([word.slot_strengths.get(slot) for slot in word.slots]),
            sources=json.dumps([source.word for source in word.sources]),
            source_strengths=json.dumps([source.strength for source in word.sources]),
            false_arithmetic=int(index in trace.false_arithmetic),
        )
        | _slots_followed(word)
        for index, word in enumerate(trace.words)
    ]


def _slots_followed(word: TracedWord) -> dict[str, object]:
    if not word.has("slots_followed"):
        return {}
    followed = word.slots_followed
    return {
        "slots_followed": None if followed is None else json.dumps(followed, ensure_ascii=False)
    }
