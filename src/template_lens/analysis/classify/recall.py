"""Content that the text does not explain, such as "Paris" after "France". The model writes it.

One bad fill would spoil every later context, so there are four tests: the word's own probability
fell, the model is sure of other words, the variants prefer those to the word, and the sentence can
go on after each.
"""

import math
from collections.abc import Collection, Sequence
from statistics import fmean

from template_lens.analysis.classify.matching import forks
from template_lens.analysis.classify.variants import Placed, Reading, Variants
from template_lens.analysis.reading.rows import Place
from template_lens.analysis.reading.writing import write_words
from template_lens.models.backend import Needs, Step
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.setup import Setup
from template_lens.text.english.written_words import is_grammar, is_place_or_date, shape
from template_lens.text.words import leading_space

# In nats: how far a word's log-probability must fall, on average, for it to be recalled.
_LEAST_FALL = 2.5
# The mean probability with which the model must open its fills. Among ten digits, a guess is far
# likelier than among words.
_LEAST_CONFIDENCE, _LEAST_NUMBER_CONFIDENCE = 0.1, 0.5
# In nats: how far the next word's log-probability may fall after a recalled fill.
_MOST_FALL_AFTER = 3.0
# The share of the variants that must keep their recalled fill.
_LEAST_SHARE_KEPT = 0.25


def recallable_words(setup: Setup) -> list[int]:
    """The template words that may be facts about a slot.

    What follows from a number is the text's to work out, so that every model is judged on the
    same arithmetic. Beside arithmetic, only a place or a date can call up a name.
    """
    columns = zip(setup.slots, zip(*setup.values, strict=True), strict=True)
    varied = [slot for slot, values in columns if len(set(values)) > 1]
    numbers = [own for own in setup.decisions if shape(own.fills[0]) == "number"]
    has_equation = bool(numbers) and "=" in setup.text
    has_results = any(slot.kind == "number" for slot in varied) and any(
        own.origin != "slot" for own in numbers
    )
    shapes = {"capitalised", "lower case", "number"}
    if has_equation or has_results or any(own.origin == "arithmetic" for own in setup.decisions):
        shapes = {"capitalised"} if any(is_place_or_date(slot.text) for slot in varied) else set()
    words = enumerate(own.fills[0] for own in setup.decisions)
    return [index for index, word in words if shape(word) in shapes and not is_grammar(word)]


class Recall:
    def __init__(self, reading: Reading, words: Collection[int]) -> None:
        """Only these words are tried, and only while they are template."""
        self._reading, self._measurements, self._words = reading, reading.measurements, set(words)
        self._spell = reading.model.tokenizer.continuation

    def needs(self, word: Placed) -> Needs:
        if not self._is_tried(word):
            return Needs()
        return Needs(_first_steps(word.places), scores=[self._measurements.column(word.places)])

    def supply(self, variants: Variants, word: Placed) -> Decision | None:
        text = word.decision.fills[0]
        if not self._is_tried(word) or not self._has_fallen(word):
            return None
        fills = self._write(word)
        if fills is None or not self._are_preferred(_trial(variants, word, fills)):
            return None
        fills = self._coherent(variants, word, fills)
        if sum(fill != text for fill in fills) < _LEAST_SHARE_KEPT * (len(fills) - 1):
            return None
        return Decision(
            tuple(fills), "model", "computed" if shape(text) == "number" else "recalled"
        )

    def _is_tried(self, word: Placed) -> bool:
        return word.number in self._words and word.decision.origin is None

    def _has_fallen(self, word: Placed) -> bool:
        score = self._measurements.score(self._measurements.column(word.places))
        moves = score is None or score > self._reading.settings.threshold
        return moves and fmean(self._falls(word.places)) >= _LEAST_FALL

    def _falls(self, places: Sequence[Place]) -> list[float]:
        """How much less likely the first visible token is in each variant than in variant 0."""
        steps = (place.visible_steps()[:1] for place in places)
        first, *others = (sum(map(self._measurements.log_prob, own)) for own in steps)
        return [first - other for other in others]

    def _write(self, word: Placed) -> list[str] | None:
        """Each variant's fill, if the model is sure enough. One without a fill keeps the word."""
        text, places = word.decision.fills[0], word.places[1:]
        self._measurements.fetch(Needs(tops=[place.visible for place in places]))
        openings = {place: own for place in places if (own := self._opening(place, text))}
        confidence = sum(openings[place][1] for place in places if place in openings) / len(places)
        if confidence < (
            _LEAST_NUMBER_CONFIDENCE if shape(text) == "number" else _LEAST_CONFIDENCE
        ):
            return None
        starts = [(place.visible, [token]) for place, (token, _) in openings.items()]
        written = write_words(self._measurements, starts, notation=self._reading.notation)
        fills = {
            place: leading_space(text) + own.strip()
            for place, own in zip(openings, written, strict=True)
            if shape(own) == shape(text)
        }
        return [text, *(fills.get(place, text) for place in places)]

    def _opening(self, place: Place, word: str) -> tuple[int, float] | None:
        """The likeliest token of the word's own shape, and its probability."""
        needs_space = word[0].isspace() and place.start is place.visible
        for token, log_prob in self._measurements.tops(place.visible).items():
            text = self._spell([token])
            fits = shape(text) == shape(word) and (text[:1].isspace() or not needs_space)
            leaves_the_sentence = is_grammar(text) and len(word.strip()) > 1
            stops = token in self._reading.model.tokenizer.stop_ids
            if fits and not leaves_the_sentence and not stops:
                return token, math.exp(log_prob)
        return None

    def _are_preferred(self, trial: Placed) -> bool:
        """Whether each variant prefers its fill to the word, by more than variant 0 does."""
        pairs = forks(trial, self._reading.model.tokenizer.stop_ids)
        crossed = [((first[0], own[1]), (own[0], first[1])) for first, own in pairs]
        self._measurements.fetch(*map(Needs, pairs), *map(Needs, crossed))
        log_prob = self._measurements.log_prob
        supports = [
            sum(map(log_prob, pair)) - sum(map(log_prob, swapped))
            for pair, swapped in zip(pairs, crossed, strict=True)
        ]
        return bool(supports) and fmean(supports) >= _LEAST_FALL

    def _coherent(self, variants: Variants, word: Placed, fills: list[str]) -> list[str]:
        """A fill after which the next word does not fit goes back to the original word."""
        trial, fills = _trial(variants, word, fills), list(fills)
        # "South" may only be unfinished.
        names = [at for at in self._broken(trial) if shape(fills[at]) == "capitalised"]
        rests = write_words(self._measurements, [(trial.places[at].end, ()) for at in names])
        for at, rest in zip(names, rests, strict=True):
            if rest[:1] == " " and shape(rest) == "capitalised":
                fills[at] += rest
        broken = self._broken(_trial(variants, word, fills))
        return [fills[0] if at in broken else fill for at, fill in enumerate(fills)]

    def _broken(self, trial: Placed) -> list[int]:
        after = trial.next_places
        self._measurements.fetch(Needs(_first_steps(after), [place.visible for place in after]))
        # A next word that is itself content is not expected, but another of its shape is.
        shapes = [shape(self._spell([self._measurements.greedy(own.visible)])) for own in after]
        return [
            at
            for at, fall in enumerate(self._falls(after), 1)
            if fall > _MOST_FALL_AFTER
            and not shapes[at] == shapes[0] == shape(trial.following) != "other"
        ]


def _trial(variants: Variants, word: Placed, fills: Sequence[str]) -> Placed:
    """The word with these fills, before the original's next word or else a line break."""
    following = Decision((word.following or "\n",) * len(fills))
    decisions = [*variants.decisions[: word.number], Decision(tuple(fills)), following]
    return variants.filled_with(decisions).words[word.number]


def _first_steps(places: Sequence[Place]) -> list[Step]:
    return [step for place in places for step in place.visible_steps()[:1]]
