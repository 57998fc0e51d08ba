"""Content that no candidate explains, such as "Paris" after "France". The model writes its fills.

One bad fill would spoil every later context, so there are four tests: the word's own probability
fell, the model is sure of other words, the variants prefer those to the word, and the sentence can
go on after each.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from template_lens.analysis.classify.evidence import find_forks, needs_of, weigh
from template_lens.analysis.classify.weights import WEIGHTS
from template_lens.analysis.reading.measurements import Measurements
from template_lens.analysis.reading.needs import Inquiry, Needs, TokenStep, along_with, joined
from template_lens.analysis.reading.rows import Place, VariantRow
from template_lens.analysis.reading.writing import write_word
from template_lens.models.reader import Node
from template_lens.text.arithmetic.notation import Notation
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.proposals import Proposals
from template_lens.text.english.written_words import is_grammar, shape
from template_lens.text.words import leading_space


class _Opening(NamedTuple):
    node: Node
    tokens: list[int]  # one, or none
    probability: float


class Recall:
    def __init__(
        self, measurements: Measurements, proposals: Proposals, threshold: float, notation: Notation
    ) -> None:
        self._measurements, self._proposals = measurements, proposals
        self._threshold, self._notation = threshold, notation
        self._spell = measurements.model.tokenizer.continuation
        # What was written for each word in an earlier draft. It only says what to read ahead.
        self._last_written: dict[int, Sequence[str]] = {}

    def needs(self, rows: Sequence[VariantRow], index: int) -> Needs:
        """What the first test reads, and what the others will if the same fills come again."""
        word = self._proposals.words[index]
        if not _can_be_recalled(word):
            return Needs()
        places = [row.then(word).place for row in rows]
        column = self._measurements.column(places)
        needs = Needs([column], _first_steps(places), tops=[place.visible for place in places[1:]])
        written = self._last_written.get(index)
        return joined([needs, self._needs_of_fills(rows, index, written)]) if written else needs

    def decide(self, rows: Sequence[VariantRow], index: int) -> Inquiry[Decision | None]:
        """The word as content with the model's fills, or None if it is template."""
        word, following = self._proposals.words[index], self._proposals.following(index)
        if not _can_be_recalled(word):
            return None
        yield self.needs(rows, index)
        measurements, places = self._measurements, [row.then(word).place for row in rows]
        moves = measurements.score(measurements.column(places)) > self._threshold
        if not moves or fmean(self._falls(places)) < WEIGHTS.least_fall:
            return None
        openings = [self._opening(place, word) for place in places[1:]]
        is_number = shape(word) == "number"
        least = WEIGHTS.least_number_confidence if is_number else WEIGHTS.least_confidence
        if fmean(opening.probability for opening in openings) < least:
            return None

        written = self._last_written[index] = yield from self._write(rows, index, openings)
        yield self._needs_of_fills(rows, index, written)
        evidence = weigh(measurements, find_forks(rows, written, following))
        if not evidence or fmean(own.support for own in evidence) < WEIGHTS.least_fall:
            return None
        fills = yield from self._keep_coherent(rows, list(written), following)
        if sum(fill != word for fill in fills) < WEIGHTS.least_share_kept * (len(rows) - 1):
            return None
        return Decision(fills, "model", "computed" if is_number else "recalled")

    def _needs_of_fills(
        self, rows: Sequence[VariantRow], index: int, fills: Sequence[str]
    ) -> Needs:
        """All that is read in writing these fills and in testing them."""
        following = self._proposals.following(index)
        places = [row.then(fill).place for row, fill in zip(rows, fills, strict=True)]
        after = _places_after(rows, fills, following)
        greedy = [node for place in places[1:] for node in place.nodes()[1:]]
        greedy += [place.visible for place in after]
        greedy += [place.end for place in after[1:] if following in (".", ",")]
        forks = find_forks(rows, fills, following)
        limit = self._measurements.model.context_length
        if limit is not None and any(place.end.depth > limit for place in after):
            return Needs()
        return joined([needs_of(forks), Needs(steps=_first_steps(after), greedy=greedy)])

    def _falls(self, places: Sequence[Place]) -> list[float]:
        """How much less likely the first visible token is in each variant than in variant 0."""
        steps = map(_first_step, places)
        first, *others = (self._measurements.log_prob(*step) if step else 0.0 for step in steps)
        return [first - other for other in others]

    def _opening(self, place: Place, word: str) -> _Opening:
        """The likeliest token of the word's own shape: a digit for a number, and so on."""
        needs_space = word[0].isspace() and place.start is place.visible
        for token, log_prob in zip(*self._measurements.tops(place.visible), strict=True):
            text = self._spell([token])
            fits = shape(text) == shape(word) and (text[:1].isspace() or not needs_space)
            leaves_the_sentence = is_grammar(text) and len(word.strip()) > 1
            stops = token in self._measurements.model.tokenizer.stop_ids
            if fits and not leaves_the_sentence and not stops:
                return _Opening(place.visible, [token], math.exp(log_prob))
        return _Opening(place.visible, [], 0.0)

    def _write(
        self, rows: Sequence[VariantRow], index: int, openings: Sequence[_Opening]
    ) -> Inquiry[list[str]]:
        """Each variant's fill. One that has no opening keeps the word."""
        word, measurements = self._proposals.words[index], self._measurements

        def as_fills(texts: Iterable[str | None]) -> list[str]:
            own = (text if text and shape(text) == shape(word) else word for text in texts)
            return [word, *(leading_space(word) + text.strip() for text in own)]

        def write(opening: _Opening) -> Inquiry[str | None]:
            if not opening.tokens:
                return None
            node, tokens, _ = opening
            return (yield from write_word(measurements, node, "default", tokens, self._notation))

        # Most words are one token, so their tests are read while they are written.
        likely = self._last_written.get(index) or as_fills(self._spell(o.tokens) for o in openings)
        ahead = self._needs_of_fills(rows, index, likely)
        return as_fills((yield from along_with(ahead, measurements.together(map(write, openings)))))

    def _keep_coherent(
        self, rows: Sequence[VariantRow], fills: list[str], following: str
    ) -> Inquiry[tuple[str, ...]]:
        """A fill after which the next word does not fit goes back to the original word."""
        broken = yield from self._broken(rows, fills, following)
        # "South" may only be unfinished.
        names = [at for at in broken if shape(fills[at]) == "capitalised"]
        rests = yield from self._measurements.together(
            write_word(self._measurements, rows[at].then(fills[at]).place.end) for at in names
        )
        for at, rest in zip(names, rests, strict=True):
            if rest is not None and rest[0] == " " and shape(rest) == "capitalised":
                fills[at] += rest
        broken = yield from self._broken(rows, fills, following)
        return tuple(fills[0] if at in broken else fill for at, fill in enumerate(fills))

    def _broken(
        self, rows: Sequence[VariantRow], fills: Sequence[str], following: str
    ) -> Inquiry[list[int]]:
        after = _places_after(rows, fills, following)
        yield Needs(steps=_first_steps(after), greedy=[place.visible for place in after])
        # A next word that is itself content is not expected, but another of its shape is.
        shapes = [shape(self._spell([self._measurements.greedy(own.visible)])) for own in after]
        return [
            at
            for at, fall in enumerate(self._falls(after), 1)
            if fall > WEIGHTS.most_fall_after
            and not shapes[at] == shapes[0] == shape(following) != "other"
        ]


def _can_be_recalled(word: str) -> bool:
    return shape(word) != "other" and not is_grammar(word)


def _places_after(rows: Sequence[VariantRow], fills: Sequence[str], following: str) -> list[Place]:
    return [row.then(fill).then(following).place for row, fill in zip(rows, fills, strict=True)]


def _first_step(place: Place) -> TokenStep | None:
    """The token that holds a word's first visible character."""
    steps = pairwise(place.nodes())
    return next(((node, after.token) for node, after in steps if node is place.visible), None)


def _first_steps(places: Sequence[Place]) -> list[TokenStep]:
    return [step for step in map(_first_step, places) if step]
