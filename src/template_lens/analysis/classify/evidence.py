"""How strongly the model's probabilities support a candidate's fills."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from template_lens.analysis.reading.measurements import Measurements
from template_lens.analysis.reading.needs import Needs
from template_lens.analysis.reading.rows import VariantRow
from template_lens.models.reader import Node


class Fork(NamedTuple):
    """The first token at which a fill differs from the original word, and the word's own."""

    node: Node
    original: int
    fill: int


# A fill's fork in its own variant, and in variant 0.
ForkPair = tuple[Fork, Fork]


class Evidence(NamedTuple):
    """Of one variant's fill, in nats."""

    preference: float  # log p_i(fill) - log p_i(word)
    support: float  # the same, less what variant 0 makes of that fill


def find_forks(rows: Sequence[VariantRow], fills: Sequence[str], following: str) -> list[ForkPair]:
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


def _fork(row: VariantRow, word: str, fill: str, following: str) -> Fork | None:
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


def needs_of(forks: Iterable[ForkPair]) -> Needs:
    each = (fork for pair in forks for fork in pair)
    return Needs(steps=[(own.node, token) for own in each for token in (own.fill, own.original)])


def weigh(measurements: Measurements, forks: Iterable[ForkPair]) -> list[Evidence]:
    def odds(fork: Fork) -> float:
        log_prob = measurements.log_prob
        return log_prob(fork.node, fork.fill) - log_prob(fork.node, fork.original)

    return [Evidence(odds(own), odds(own) - odds(first)) for own, first in forks]
