"""The earlier words that are each content word's direct sources.

One earlier word is changed and all the rest are held. A source's strength is how far that moves
the model's prediction of the word, at whichever of the word's tokens it moves most. The operands
of a word's formula are its sources at any strength.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from template_lens.analysis.classify.variants import Variants
from template_lens.analysis.reading.rows import place_words
from template_lens.analysis.trace.slot_links import LEAST_SHIFT, SHIFT, Link, Links
from template_lens.models.backend import Column, Needs
from template_lens.text.arithmetic.formula import names
from template_lens.text.carrying.decision import Decision

# A word is tried as a source of those that follow within this many words. The words of a formula
# are tried at any distance.
REACH = 100
# Between these many, the changed texts are cleared from the cache.
_TRIALS_AT_ONCE = 512


class _Trial(NamedTuple):
    source: int
    word: int
    pairs: list[Column]  # before each of the word's tokens: changed, and original


def link_sources(variants: Variants, slots: Links) -> Links:
    """For each word, the strength of each earlier word (by index) that is a source of it."""
    shifts = variants.reading.measurements.scored_by(SHIFT)
    operands = [_operands(decision, variants.decisions) for decision in variants.decisions]
    if not shifts.has_scores:
        return [dict.fromkeys(own, Link(None)) for own in operands]
    sources: Links = [dict.fromkeys(own, Link(0.0)) for own in operands]
    trials = _trials(variants, slots, operands)
    while batch := list(islice(trials, _TRIALS_AT_ONCE)):
        shifts.fetch(*(Needs(scores=trial.pairs) for trial in batch))
        for source, word, pairs in batch:
            strength = max(shifts.score(pair) or 0.0 for pair in pairs)
            if source in operands[word] or strength > LEAST_SHIFT:
                sources[word][source] = Link(strength)
        variants.forget_others()
    return sources


def _operands(decision: Decision, decisions: Sequence[Decision]) -> set[int]:
    """The content words in a word's formula."""
    used = [] if decision.tree is None else names(decision.tree)
    words = (int(name[1:]) for name in used if name[0] == "w")
    return {word for word in words if decisions[word].origin is not None}


def _trials(variants: Variants, slots: Links, operands: Sequence[set[int]]) -> Iterator[_Trial]:
    model, root = variants.reading.model, variants.reading.reader.root
    original = [decision.fills[0] for decision in variants.decisions]
    content = [index for index, own in enumerate(slots) if own]
    for source in content:
        # Whatever moves a source moves the word too, so it has no slot that the word lacks.
        words = [
            word
            for word in content
            if source in operands[word]
            or (source < word <= source + REACH and slots[source].keys() <= slots[word].keys())
        ]
        changed = original[: max(words, default=source) + 1]
        changed[source] = _other_fill(variants.decisions[source])
        _, places = place_words(model.tokenizer, root, variants.contexts[0], changed)
        for word in words:
            steps = places[word].visible_steps(), variants.words[word].places[0].visible_steps()
            pairs: list[Column] = [(new, old) for (new, _), (old, _) in zip(*steps, strict=False)]
            if pairs and model.fits(places[word].end.depth):
                yield _Trial(source, word, pairs)


def _other_fill(decision: Decision) -> str:
    """A fill that differs from the word as early as any does."""
    word = decision.fills[0]
    return min(
        decision.fills, key=lambda fill: (fill == word, fill.strip()[:1] == word.strip()[:1])
    )
