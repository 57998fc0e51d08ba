"""Letting the model write, by greedy decoding (D.3.4)."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from template_lens.analysis.reading.measurements import Measurements
from template_lens.analysis.reading.needs import Inquiry, Needs, joined
from template_lens.models.reader import Node
from template_lens.results.settings import WordRule
from template_lens.text.arithmetic.notation import ENGLISH, Notation
from template_lens.text.words import split_words

MAX_WORD_TOKENS = 12
# What may come after digits while a number is still being written, as in 1,250 or 2 1/2.
_UNFINISHED = re.compile(r"(?:[,.'’ \u00a0\u202f]|\{,\}|\\,)\d{0,2}| \d\d?/\d?|\{,?|\\")
_T = TypeVar("_T")


def write_until(
    measurements: Measurements,
    node: Node,
    has_ended: Callable[[str], bool],
    opening: Sequence[int] = (),
) -> Inquiry[str]:
    """The text of `opening` and of the greedy tokens after it, which are at most a word's."""
    tokenizer, limit = measurements.model.tokenizer, measurements.model.context_length
    tokens, node = list(opening), node.walk(opening)[-1]
    text = tokenizer.continuation(tokens) if tokens else ""
    for _ in range(MAX_WORD_TOKENS):
        if has_ended(text) or (limit is not None and node.depth >= limit):
            break
        yield Needs(greedy=[node])
        if (token := measurements.greedy(node)) in tokenizer.stop_ids:
            break
        tokens.append(token)
        node, text = node.child(token), tokenizer.continuation(tokens)
    return text


def write_word(
    measurements: Measurements,
    node: Node,
    rule: WordRule = "default",
    opening: Sequence[int] = (),
    notation: Notation = ENGLISH,
) -> Inquiry[str | None]:
    """The word that follows a node and begins with `opening`, or None if the text ends first."""
    text = yield from write_until(
        measurements, node, lambda text: word_has_ended(text, rule, notation), opening
    )
    words = split_words(text, rule, notation=notation)
    return words[0] if words and words[0].strip() and "\ufffd" not in words[0] else None


def word_has_ended(text: str, rule: WordRule = "default", notation: Notation = ENGLISH) -> bool:
    """Whether no further text could change the first word. "1," may yet become "1,250"."""
    words = split_words(text.rstrip("\ufffd"), rule, notation=notation)
    if len(words) < 2:
        return False
    is_number = rule == "default" and words[0][-1].isdigit()
    return not (is_number and _UNFINISHED.fullmatch("".join(words[1:])))


def guessing_digits(measurements: Measurements, inquiry: Inquiry[_T]) -> Inquiry[_T]:
    """The inquiry, reading one token further after each digit, which halves a number's passes.

    A point is always tried next, and so is every digit while that costs less than half a pass.
    """
    tokenizer, limit = measurements.model.tokenizer, measurements.model.context_length
    point, *digits = (tokenizer.encode_text(text).ids[-1] for text in ".0123456789")
    while True:
        try:
            needs = next(inquiry)
        except StopIteration as stop:
            result: _T = stop.value
            return result
        ends = [n for n in dict.fromkeys(needs.greedy) if n.token in digits and n.depth != limit]
        is_cheap = len(ends) * len(digits) <= measurements.reader.schedule.pass_cost // 2
        tokens = [point, *digits] if is_cheap else [point]
        yield joined([needs, Needs(greedy=[end.child(token) for end in ends for token in tokens])])
