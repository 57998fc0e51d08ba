"""The guided method under the paper's word rule.

Candidates need "8*2=16" as five words. So it is decided as five, which are then joined into one.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby

from template_lens.text.carrying.decision import Decision, Origin, Role
from template_lens.text.words import split_words, word_spans

# A joined word takes the last of these that any of its parts has.
_ORIGINS: tuple[Origin, ...] = ("slot", "arithmetic", "model")
_ROLES: tuple[Role, ...] = ("template", "copied", "computed", "recalled")


def paper_word_of(decisions: Sequence[Decision]) -> list[int]:
    """For each decided word, the index of the paper's word that holds it."""
    words = [decision.fills[0] for decision in decisions]
    spans = word_spans(words)
    # A number with a point in it stays whole, since its fills may not have one.
    ends = [end for _, end in word_spans(split_words("".join(words), "paper", keep=spans))]
    return [bisect_right(ends, start) for start, _ in spans]


def merge(decisions: Sequence[Decision], joined: Sequence[int]) -> list[Decision]:
    groups = groupby(zip(joined, decisions, strict=True), key=lambda pair: pair[0])
    merged = [_join([decision for _, decision in group]) for _, group in groups]
    starts = (None if own.doubt_from is None else joined[own.doubt_from] for own in merged)
    return [
        own._replace(doubt_from=None if start == at else start)
        for at, (own, start) in enumerate(zip(merged, starts, strict=True))
    ]


def _join(parts: Sequence[Decision]) -> Decision:
    fills = tuple(map("".join, zip(*(part.fills for part in parts), strict=True)))
    origins = [part.origin for part in parts if part.origin is not None]
    unsure = next((part for part in parts if part.doubt), parts[0])
    joined = Decision(
        fills, doubt=unsure.doubt, doubt_from=unsure.doubt_from, statement=unsure.statement
    )
    if not origins:
        return joined
    return joined._replace(
        origin=max(origins, key=_ORIGINS.index),
        role=max((part.role for part in parts), key=_ROLES.index),
        derived=all(part.derived for part in parts if part.origin is not None),
    )
