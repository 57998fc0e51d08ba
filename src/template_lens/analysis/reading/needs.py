"""What a computation needs to know of the model before it can go on."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from typing import NamedTuple, TypeVar

from template_lens.models.reader import Node

# Where one word is read in each variant.
Column = tuple[Node, ...]
# A token after a node.
TokenStep = tuple[Node, int]


class Needs(NamedTuple):
    scores: Sequence[Column] = ()
    steps: Sequence[TokenStep] = ()  # their log-probabilities
    greedy: Sequence[Node] = ()  # the likeliest token after each
    tops: Sequence[Node] = ()  # the likeliest few

    @property
    def is_empty(self) -> bool:
        return not any(self)


def joined(parts: Iterable[Needs]) -> Needs:
    scores: list[Column] = []
    steps: list[TokenStep] = []
    greedy: list[Node] = []
    tops: list[Node] = []
    for part in parts:
        scores += part.scores
        steps += part.steps
        greedy += part.greedy
        tops += part.tops
    return Needs(scores, steps, greedy, tops)


_T = TypeVar("_T")
# A computation that yields its needs, and is resumed once they are met. So many of them, each
# written as plain steps, can share the same forward passes.
Inquiry = Generator[Needs, None, _T]


def along_with(needs: Needs, inquiry: Inquiry[_T]) -> Inquiry[_T]:
    """The inquiry, with these needs added to its first read."""
    try:
        first = next(inquiry)
    except StopIteration as stop:
        yield needs
        result: _T = stop.value
        return result
    yield joined([needs, first])
    return (yield from inquiry)
