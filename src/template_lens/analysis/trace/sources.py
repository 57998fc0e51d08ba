"""The earlier words that are each content word's direct sources.

One earlier word is changed and all the rest are held. A source's strength is how far that moves
the model's prediction of the word, at whichever of the word's tokens it moves most. The operands
of a word's formula are its sources at any strength.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from template_lens.analysis.classify.study import Study
from template_lens.analysis.reading.needs import Needs
from template_lens.analysis.reading.rows import Place, VariantRow
from template_lens.analysis.trace.shifts import open_shifts
from template_lens.analysis.trace.slot_links import Link, Links
from template_lens.models.reader import Node
from template_lens.text.arithmetic.formula import names
from template_lens.text.carrying.decision import Decision

# A word is tried as a source of those that follow within this many words. The words of a formula
# are tried at any distance.
REACH = 100
_LEAST_STRENGTH = 0.1


class _Trial(NamedTuple):
    source: int
    word: int
    nodes: list[tuple[Node, Node]]  # before each of the word's tokens: changed, and original


def link_sources(
    study: Study, decisions: Sequence[Decision], slots: Links, advance: Callable[[int], None]
) -> Links:
    """For each word, the strength of each earlier word (by index) that is a source of it."""
    operands = [_operands(decision, decisions) for decision in decisions]
    sources: Links = [dict.fromkeys(own, Link(0.0)) for own in operands]
    shifts = open_shifts(study)
    for batch in _batches(_trials(study, decisions, slots, operands), shifts.most_columns(2)):
        shifts.fetch(Needs([pair for trial in batch for pair in trial.nodes]))
        for source, word, nodes in batch:
            strength = max(map(shifts.score, nodes))
            if source in operands[word] or strength > _LEAST_STRENGTH:
                sources[word][source] = Link(strength)
        study.forget_branches()
    advance(1)
    return sources


def _operands(decision: Decision, decisions: Sequence[Decision]) -> set[int]:
    """The content words in a word's formula."""
    used = [] if decision.tree is None else names(decision.tree)
    words = (int(name[1:]) for name in used if name[0] == "w")
    return {word for word in words if decisions[word].origin is not None}


def _trials(
    study: Study, decisions: Sequence[Decision], slots: Links, operands: Sequence[set[int]]
) -> Iterator[_Trial]:
    rows = study.start_rows(study.setup.values[:1])
    for decision in decisions:
        rows.append(rows[-1].then(decision.fills[0]))
    content = [index for index, own in enumerate(slots) if own]
    for source in content:
        # Whatever moves a source moves the word too, so it has no slot that the word lacks.
        words = {
            word
            for word in content
            if source in operands[word]
            or (source < word <= source + REACH and slots[source].keys() <= slots[word].keys())
        }
        row: VariantRow = rows[source].then(_other_fill(decisions[source]))
        for word in range(source + 1, max(words, default=0) + 1):
            row = row.then(decisions[word].fills[0])
            nodes = list(zip(_visible(row.place), _visible(rows[word + 1].place), strict=False))
            limit = study.model.context_length
            if word in words and nodes and (limit is None or row.place.end.depth <= limit):
                yield _Trial(source, word, nodes)


def _other_fill(decision: Decision) -> str:
    """A fill that differs from the word as early as any does."""
    word = decision.fills[0]
    return min(
        decision.fills, key=lambda fill: (fill == word, fill.strip()[:1] == word.strip()[:1])
    )


def _visible(place: Place) -> list[Node]:
    return [node for node in place.nodes()[:-1] if node.depth >= place.visible.depth]


def _batches(trials: Iterator[_Trial], most_pairs: int) -> Iterator[list[_Trial]]:
    batch: list[_Trial] = []
    pairs = 0
    for trial in trials:
        if batch and pairs + len(trial.nodes) > most_pairs:
            yield batch
            batch, pairs = [], 0
        batch.append(trial)
        pairs += len(trial.nodes)
    yield batch
