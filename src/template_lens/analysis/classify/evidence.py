"""How strongly the model's probabilities support a candidate's fills."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import torch

from template_lens.analysis.reading.readings import Readings
from template_lens.analysis.reading.rows import Row
from template_lens.analysis.reading.scores import score
from template_lens.models.reader import Node


class Fork(NamedTuple):
    """The first token at which a fill differs from the original word, and the word's own."""

    node: Node
    original: int
    fill: int


class Evidence(NamedTuple):
    # Means over the variants, in nats.
    preference: float  # log p_i(fill) - log p_i(word)
    support: float  # the same, less what variant 0 makes of that fill


def find_forks(
    rows: Sequence[Row], fills: Sequence[str], following: str
) -> list[tuple[Fork, Fork]]:
    """For each fill that differs: where it leaves the word in its own variant, and in variant 0.

    1400 and 1750 open alike, so the comparison goes into the word until they part. `following` is
    the next word, which parts 14 from 140.
    """
    pairs = [
        (_fork(row, fills[0], fill, following), _fork(rows[0], fills[0], fill, following))
        for row, fill in zip(rows, fills, strict=True)
        if fill != fills[0]
    ]
    return [(own, first) for own, first in pairs if own and first]


def _fork(row: Row, word: str, fill: str, following: str) -> Fork | None:
    original, other = row.then(word), row.then(fill)
    return _parting(original.place.end, other.place.end) or _parting(
        original.then(following).place.end, other.then(following).place.end
    )


def _parting(original: Node, other: Node) -> Fork | None:
    while original.parent is not None and other.parent is not None and original is not other:
        if original.parent is other.parent:
            return Fork(original.parent, original.token, other.token)
        if original.depth >= other.depth:
            original = original.parent
        else:
            other = other.parent
    return None


def weigh(readings: Readings, forks: Sequence[tuple[Fork, Fork]]) -> Evidence:
    if not forks:
        return Evidence(0.0, 0.0)
    readings.fetch(nodes=[fork.node for pair in forks for fork in pair])

    def odds(fork: Fork) -> float:
        log_probs = readings.log_probs(fork.node)[[fork.fill, fork.original]]
        fill, original = log_probs.clamp_min(-100).tolist()
        return float(fill - original)

    preference = fmean(odds(own) for own, _ in forks)
    return Evidence(preference, preference - fmean(odds(first) for _, first in forks))


def shift(readings: Readings, one: Node, other: Node) -> float:
    """The Jensen-Shannon divergence of two predictions, in bits: from 0 to 1."""
    if one is other:
        return 0.0
    return score(torch.stack([readings.log_probs(one), readings.log_probs(other)]), "jsd").item()
