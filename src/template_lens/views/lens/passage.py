"""The question and the answer as markup, with an element for each slot and for each word."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup, escape

from template_lens.printable import printable
from template_lens.results.kinds import AnswerResult, Trace
from template_lens.results.records import CarriedWord, TracedWord, leading_space
from template_lens.results.thinking import reply_start
from template_lens.text.thinking import is_mark
from template_lens.views.common import direction
from template_lens.views.common.direction import Piece
from template_lens.views.common.marks import has_errors, mark_of
from template_lens.views.common.prompt import prompt_pieces
from template_lens.views.lens.overview import sentence_starts, tally
from template_lens.views.trace import level_graph as levels

# A browser lays a paragraph out whole, so a longer one is broken at the end of a sentence.
_WORDS_IN_A_PARAGRAPH = 250


class Passage(NamedTuple):
    # The paragraphs of each part.
    thinking: list[Markup]
    reply: list[Markup]
    # What the thinking holds, for when it is folded.
    thinking_tally: str


def question(result: AnswerResult, variant: int) -> Markup:
    pieces: list[Piece] = []
    for text, slot in prompt_pieces(result, variant):
        if slot is None:
            pieces += direction.plain(text)
        else:
            style = slot_style(result, result.slots[slot].id)
            element = Markup('<span class="tl-slot {}" data-slot="{}" tabindex="0">{}</span>')
            pieces.append((printable(text), element.format(style, slot, printable(text))))
    return direction.joined(pieces)


def passage(result: AnswerResult) -> Passage:
    reply_at = reply_start(result)
    thought = sum(word.start < reply_at for word in result.words)
    return Passage(
        thinking=list(_paragraphs(result, range(thought))),
        reply=list(_paragraphs(result, range(thought, len(result.words)))),
        thinking_tally=tally(result.words[:thought]),
    )


def gap_before(word: CarriedWord) -> str:
    """The white space that stands outside the word's element: none, unless every fill has it."""
    space = leading_space(word.text)
    return space if all(fill.startswith(space) for fill in word.fills) else ""


def slot_style(result: AnswerResult, slot_id: str) -> str:
    if not isinstance(result, Trace):
        return "tl-content"
    level = levels.slot_level(result, slot_id)
    tint = "tl-content" if level is None else f"tl-hue-{levels.hue(level)}"
    return f"{tint} tl-unused" if slot_id in result.unused_slots else tint


def _paragraphs(result: AnswerResult, indices: Sequence[int]) -> Iterator[Markup]:
    """Their texts, joined, are the words verbatim."""
    opens_sentence = set(sentence_starts(result.words))
    pieces: list[Piece] = []
    for index in indices:
        gap = gap_before(result.words[index])
        if index == indices[0] and "\n" in gap:
            # The line breaks between the thinking and the reply would only open a hole.
            pieces, gap = [(gap, Markup("<span hidden>{}</span>").format(printable(gap)))], ""
        is_long = len(pieces) > 2 * _WORDS_IN_A_PARAGRAPH
        if is_long and index in opens_sentence:
            line_end = gap.rfind("\n") + 1 or len(gap)
            yield direction.joined([*pieces, *direction.plain(gap[:line_end])])
            pieces, gap = [], gap[line_end:]
        pieces += [*direction.plain(gap), _word(result, index)]
    if pieces:
        yield direction.joined(pieces)


def _word(result: AnswerResult, index: int) -> Piece:
    word = result.words[index]
    text = printable(word.text.removeprefix(gap_before(word)))
    stop = 0 if word.label == "content" or not index else -1
    # The script takes the title away, and shows more in its place.
    score = "" if word.score is None else f", score {word.score:.3f}"
    title = f' title="content{score}"' if word.label == "content" else ""
    style = " ".join(_styles(result, index))
    opening = f'<span class="tl-word {style}" data-word="{index}" tabindex="{stop}"{title}>'
    return text, Markup(f"{opening}{escape(text)}</span>")


def _styles(result: AnswerResult, index: int) -> Iterator[str]:
    word = result.words[index]
    if is_mark(word.text):
        yield "tl-markup"
        return
    yield f"tl-{word.label}"
    if isinstance(word, TracedWord) and word.level > 1:
        yield f"tl-hue-{levels.hue(word.level)}"
    if word.label == "content":
        yield f"tl-role-{word.role}"
    if mark := mark_of(word):
        yield f"tl-{mark.key}"
    if has_errors(word):
        yield "tl-slips"
    if isinstance(result, Trace) and index in result.false_arithmetic:
        yield "tl-false"
