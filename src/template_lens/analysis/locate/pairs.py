"""Pairs of texts that differ in one slot, and line up token by token. Nothing here needs torch."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

import regex

from template_lens.models.tokenizer import Context, Tokenizer
from template_lens.results.location import Pair
from template_lens.text.carrying.filling import refill
from template_lens.text.carrying.setup import Setup, with_values
from template_lens.text.slots.values import draw_alone
from template_lens.text.words import leading_space, split_words, word_spans

# Most replacements have another number of tokens, or leave the word's first token as it is.
_DRAWN_FOR_EACH_PAIR = 12


class Aligned(NamedTuple):
    pairs: list[Pair]
    # The text and the positions of each word in which a pair differs, then of the read position.
    places: list[tuple[str, range]]


class _Text(NamedTuple):
    """A variant, as far as the word after the located one."""

    values: tuple[str, ...]
    ids: list[int]
    # The words before the located one, those of the context included, and each one's tokens.
    words: list[str]
    positions: list[range]
    # The located word's first token.
    start: int


class Aligner(NamedTuple):
    setup: Setup
    word: int
    tokenizer: Tokenizer
    # From a prompt to the text that its answer follows.
    context_of: Callable[[str], Context]

    def align(self, slot: int, count: int, seed: int) -> Aligned:
        """Up to `count` pairs for a slot. They part from the original at the same token."""
        original, *variants = self._lone_variants(slot, count * _DRAWN_FOR_EACH_PAIR, seed)
        by_parting: dict[int, list[_Text]] = defaultdict(list)
        for variant in variants:
            if parting := _parting(original, variant):
                by_parting[parting].append(variant)
        # The earliest token that gives enough pairs, or else the one that gives most.
        for parting in sorted(by_parting, key=lambda at: (-min(count, len(by_parting[at])), at)):
            if chosen := list(islice(filter(self._is_sound, by_parting[parting]), count)):
                pairs = [_pair(original, variant, parting) for variant in chosen]
                return Aligned(pairs, _places(original, chosen, parting - 1))
        return Aligned([], [])

    def _lone_variants(self, slot: int, count: int, seed: int) -> list[_Text]:
        setup, first = self.setup, self.setup.values[0]
        drawn = draw_alone(setup.problem.prompt, setup.slots, setup.outline, slot, count, seed)
        values = [first, *((*first[:slot], own, *first[slot + 1 :]) for own in drawn)]
        # The next word parts 14 from 140.
        filled = refill(setup.outline, setup.decisions[: self.word + 2], values)
        return [
            self._text(own, own[slot], [decision.fills[at] for decision in filled])
            for at, own in enumerate(values)
        ]

    def _text(self, values: tuple[str, ...], value: str, fills: Sequence[str]) -> _Text:
        context, notation = self.context_of(self.setup.prompt(values)), self.setup.outline.notation
        ids, ends = self.tokenizer.encode(context, "".join(fills))
        ends = [end + len(context.text) for end in ends]
        # A value such as "t-shirt" counts as one word.
        is_compound = len(split_words(value, notation=notation)) > 1
        mentions = regex.finditer(regex.escape(value), context.text) if is_compound else ()
        words = split_words(context.text, keep=[own.span() for own in mentions], notation=notation)
        words += fills[: self.word]
        positions = [
            range(
                bisect_right(ends, start + len(leading_space(word))),
                max(bisect_right(ends, end), bisect_right(ends, end - 1) + 1),
            )
            for word, (start, end) in zip(words, word_spans(words), strict=True)
        ]
        return _Text(values, ids, words, positions, bisect_right(ends, sum(map(len, words))))

    def _is_sound(self, variant: _Text) -> bool:
        checked = with_values(self.setup, [self.setup.values[0], variant.values])
        return checked.decisions[self.word].doubt is None


def _parting(original: _Text, variant: _Text) -> int | None:
    """The located word's first token that differs, if the two line up as far as that."""
    if (original.start, original.positions) != (variant.start, variant.positions):
        return None
    tokens = enumerate(zip(original.ids, variant.ids, strict=False))
    differing = [at for at, (own, other) in tokens if own != other]
    before = {at for at in differing if at < original.start}
    changed = {at for word in _changed(original, [variant]) for at in original.positions[word]}
    is_aligned = before and before <= changed
    return next((at for at in differing if at >= original.start), None) if is_aligned else None


def _changed(original: _Text, variants: Sequence[_Text]) -> list[int]:
    columns = zip(original.words, *(variant.words for variant in variants), strict=True)
    return [index for index, column in enumerate(columns) if len(set(column)) > 1]


def _pair(original: _Text, variant: _Text, parting: int) -> Pair:
    return Pair(
        original=tuple(original.ids[:parting]),
        varied=tuple(variant.ids[:parting]),
        read=parting - 1,
        tokens=(original.ids[parting], variant.ids[parting]),
    )


def _places(original: _Text, variants: Sequence[_Text], read: int) -> list[tuple[str, range]]:
    """The read position is named by the last word before it."""
    words, positions = [word.strip() for word in original.words], original.positions
    changed = [
        (words[at], range(positions[at].start, min(positions[at].stop, read + 1)))
        for at in _changed(original, variants)
    ]
    last = next(word for word in reversed(words) if word), range(read, read + 1)
    return [*(place for place in changed if place[1] and place[1] != last[1]), last]
