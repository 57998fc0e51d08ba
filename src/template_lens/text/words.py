"""Cutting a text into words that, joined, are the text verbatim."""

from collections.abc import Iterable
from functools import cache
from itertools import accumulate, pairwise

import regex

from template_lens.text.arithmetic.notation import ENGLISH, Notation, digits_pattern
from template_lens.text.thinking import MARK

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー]"
_LETTERS = rf"(?:[\p{{L}}--{_UNSPACED}]\p{{M}}*)+"
_PAPER_WORD = regex.compile(rf"\s*+(?:{MARK}|\S(?:(?!{MARK})[^\s.,:;])*)|\s+")


@cache
def _default_word(notation: Notation) -> regex.Pattern[str]:
    digits = digits_pattern(notation)
    return regex.compile(rf"\s*+(?:{MARK}|{_LETTERS}|{digits}|\X)|\s+", regex.V1)


def split_words(
    text: str,
    rule: str = "default",
    keep: Iterable[tuple[int, int]] = (),
    notation: Notation = ENGLISH,
) -> list[str]:
    """The words of a text, each with its leading white space.

    No span of `keep` is cut. By the default rule each is also a word of its own.
    """
    pattern = _PAPER_WORD if rule == "paper" else _default_word(notation)
    cuts = {0, *(word.end() for word in pattern.finditer(text))}
    spans = [(start, end) for start, end in keep if start < end]
    if rule == "default":
        for start, end in spans:
            lead = len(text[:start].rstrip()) if text[start - 1 : start].isspace() else start
            cuts.update((lead, end))
    for start, end in spans:
        cuts.difference_update(range(start + 1, end))
    return [text[start:end] for start, end in pairwise(sorted(cuts))]


def word_spans(words: Iterable[str]) -> list[tuple[int, int]]:
    """Where each word starts and ends in the joined text."""
    return list(pairwise(accumulate(map(len, words), initial=0)))


def leading_space(word: str) -> str:
    return word[: len(word) - len(word.lstrip())]
