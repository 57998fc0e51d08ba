"""The slots that each content word depends on, and which of them the model follows.

1. Vary one slot at a time, and carry the change through the answer. Were the answer held fixed,
   the model would copy from it, and the dependency would not show.
2. A word with a formula has the slots that the formula implies, whatever the model does. Each of
   them gets the matching test on those variants.
3. A word that the model wrote has the slots that made the model rewrite it.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import NamedTuple

from template_lens.analysis.classify.matching import forks, match, needs_of_match, steps_to_match
from template_lens.analysis.classify.recall import Recall
from template_lens.analysis.classify.supplying import among_templates, supply_words
from template_lens.analysis.classify.variants import Placed, Variants
from template_lens.analysis.trace.lone_variants import (
    VARIANTS_PER_SLOT,
    Values,
    lone_variants,
    spoilt_words,
    with_value,
)
from template_lens.models.backend import Column, Needs, Scoring
from template_lens.text.arithmetic.formula import names
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.filling import refill
from template_lens.text.carrying.setup import Setup

# A pair of nodes then scores its Jensen-Shannon divergence, in bits.
SHIFT = Scoring("jsd", "none")
# A link that no formula shows must move the model by more than this.
LEAST_SHIFT = 0.1


class Link(NamedTuple):
    # None where the model gives no scores, or the slot has no other value.
    strength: float | None
    # Whether the word passes the matching test when this alone is varied. None if untested.
    followed: bool | None = None


# For each word, its link to each slot or earlier word that it depends on, by index.
Links = list[dict[int, Link]]


class _Response(NamedTuple):
    changed: bool
    link: Link


class SlotTracer:
    def __init__(self, setup: Setup, variants: Variants) -> None:
        self._setup, self._variants, self._reading = setup, variants, variants.reading
        self._decisions = variants.decisions
        self._written = [
            at for at, own in enumerate(self._decisions) if own.origin and not own.tree
        ]

    def links(self, advance: Callable[[int], None]) -> Links:
        setup, slots = self._setup, range(len(self._setup.slots))
        possible = self._implied(dict.fromkeys(self._written, slots))
        responses = []
        for slot in slots:
            asked = [index for index, own in enumerate(possible) if slot in own]
            values = lone_variants(setup, self._reading, slot) if asked else []
            responses.append(self._carry(values, asked))
            advance(1)

        measured = {index: _measured(responses, index) for index in self._written}
        hidden = [index for index in self._written if not measured[index]]
        if hidden and len(slots) > 1:
            measured |= self._redundant(hidden)
        return [
            measured.get(index) or {slot: responses[slot][index].link for slot in own}
            for index, own in enumerate(self._implied(measured))
        ]

    def _implied(self, written: Mapping[int, Collection[int]]) -> list[set[int]]:
        """The varied slots of each word, by its formula. `written` has those of words with none."""
        columns = enumerate(zip(*self._setup.values, strict=True))
        found = {f"s{slot}": {slot} for slot, values in columns if len(set(values)) > 1}
        for index, decision in enumerate(self._decisions):
            parts = (
                [] if decision.tree is None else [found.get(n, ()) for n in names(decision.tree)]
            )
            found[f"w{index}"] = set(written.get(index, ())).union(*parts)
        return [found[f"w{index}"] for index in range(len(self._decisions))]

    def _redundant(self, hidden: Sequence[int]) -> dict[int, dict[int, Link]]:
        """Redundant slots hide each other: the word stays while any one of them does."""
        original, *others = values = self._setup.values[: VARIANTS_PER_SLOT + 1]
        together = self._carry(values, hidden)
        asked = [index for index in hidden if together[index].changed]
        links: dict[int, dict[int, Link]] = {index: {} for index in asked}
        for slot, value in enumerate(original):
            held = [original, *(with_value(own, slot, value) for own in others)]
            for index, (changed, _) in self._carry(held, asked).items():
                if not changed:
                    links[index][slot] = together[index].link
        return links

    def _fill(self, values: Sequence[Values], written: Mapping[int, Decision]) -> list[Decision]:
        """Each word by the formula that it has. One that the model wrote may be written again."""
        if self._reading.settings.method == "paper":
            return among_templates([own.fills[0] for own in self._decisions], len(values), written)
        return refill(self._setup.outline, self._decisions, values, written)

    def _carry(self, values: Sequence[Values], asked: Sequence[int]) -> dict[int, _Response]:
        """Carry these variants through the answer, and see how each word asked about responds."""
        reading, values = self._reading, list(dict.fromkeys(values))
        shifts, stops = reading.measurements.scored_by(SHIFT), reading.model.tokenizer.stop_ids
        if len(values) < 2 or not asked:
            return dict.fromkeys(asked, _Response(False, Link(None)))
        fill = partial(self._fill, values)
        variants = Variants(reading, [*map(self._setup.prompt, values)], fill({}))
        variants = supply_words(variants, Recall(reading, self._written), fill)

        words = [variants.words[index] for index in asked]
        pairs = [_shifted_pairs(word, stops) for word in words]
        doubted = {at for at, own in enumerate(self._decisions) if own.doubt or not own.derived}
        doubted |= spoilt_words(self._setup, values)
        tests = [None if word.number in doubted else steps_to_match(word, stops) for word in words]
        shifts.fetch(*(Needs(scores=own) for own in pairs), *map(needs_of_match, tests))
        self._variants.forget_others()
        responses = {}
        for word, own, steps in zip(words, pairs, tests, strict=True):
            scores = [score for pair in own if (score := shifts.score(pair)) is not None]
            found = match(shifts, steps)
            link = Link(fmean(scores) if scores else None, found.followed if found else None)
            responses[word.number] = _Response(word.decision.origin is not None, link)
        return responses


def _shifted_pairs(word: Placed, stop_ids: Collection[int]) -> list[Column]:
    """Each variant beside the original: where their fills part, or else where the word opens."""
    first, *others = word.places
    parted: list[Column] = [(own[0], original[0]) for original, own in forks(word, stop_ids)]
    return parted or [(place.visible, first.visible) for place in others]


def _measured(responses: Sequence[dict[int, _Response]], index: int) -> dict[int, Link]:
    own = {slot: response[index] for slot, response in enumerate(responses)}
    rewriting = {slot: link for slot, (changed, link) in own.items() if changed}
    shifting = {slot: link for slot, (_, link) in own.items() if (link.strength or 0) > LEAST_SHIFT}
    return rewriting or shifting
