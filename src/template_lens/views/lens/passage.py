"""The question and the answer as markup, with an element for each slot and for each word."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup

from template_lens.results.kinds import AnswerResult, Trace
from template_lens.results.records import CarriedWord, SlotValues, leading_space
from template_lens.text.thinking import is_mark
from template_lens.views.common.captions import is_varied
from template_lens.views.common.marks import has_errors, mark_of
from template_lens.views.common.prompt import prompt_pieces
from template_lens.views.typesetting.prose import as_typed, typeset
from template_lens.views.typesetting.spans import Span


class Passage(NamedTuple):
    """The thinking, or the reply."""

    typeset: Markup
    # Only where typesetting leaves some words unseen, as it does the braces of a fraction.
    as_typed: Markup | None


def question(result: AnswerResult, variant: int) -> Markup:
    def span(text: str, slot: int | None) -> Span:
        if slot is None:
            return Span(text)
        style = " ".join(["tl-slot", *slot_styles(result, result.slots[slot])])
        return Span(text, {"class": style, "data-slot": slot, "tabindex": 0}, (text,))

    return typeset(span(*piece) for piece in prompt_pieces(result, variant))


def passage(result: AnswerResult, indices: range) -> Passage:
    spans = [span for index in indices for span in _word(result, index)]
    markup = typeset(spans)
    seen = set(re.findall(r' data-word="(\d+)"', markup))
    is_whole = all(str(at) in seen or result.words[at].text.isspace() for at in indices)
    return Passage(markup, None if is_whole else as_typed(spans))


def bodies(word: CarriedWord) -> tuple[str, ...]:
    """Its fills without the white space that they all open with, or only one if all are alike."""
    space = leading_space(word.text)
    gap = space if all(fill.startswith(space) for fill in word.fills) else ""
    fills = tuple(fill.removeprefix(gap) for fill in word.fills)
    return fills if len(set(fills)) > 1 else fills[:1]


def word_styles(result: AnswerResult, index: int) -> Iterator[str]:
    word = result.words[index]
    if is_mark(word.text):
        yield "tl-markup"
        return
    if word.label == "content":
        yield from ("tl-content", f"tl-{word.role}")
    if mark := mark_of(word):
        yield f"tl-{mark.key}"
    if has_errors(word):
        yield "tl-slips"
    if isinstance(result, Trace) and index in result.false_arithmetic:
        yield "tl-false"


def slot_styles(result: AnswerResult, slot: SlotValues) -> list[str]:
    if not is_varied(slot):
        return []
    is_unused = isinstance(result, Trace) and slot.id in result.unused_slots
    return ["tl-content", "tl-unused"] if is_unused else ["tl-content"]


def _word(result: AnswerResult, index: int) -> tuple[Span, Span]:
    word = result.words[index]
    fills, styles = bodies(word), list(word_styles(result, index))
    attributes = {"class": " ".join(["tl-word", *styles]), "data-word": index}
    if word.label == "content" or not index:
        attributes["tabindex"] = 0
    gap = word.text.removesuffix(fills[0])
    is_kept_whole = len(fills) > 1 or word.label == "content"
    return Span(gap), Span(fills[0], attributes, fills if is_kept_whole else ())
