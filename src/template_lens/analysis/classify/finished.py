"""The finished variants, each tokenized as one text, and what is read at their words."""

from collections.abc import Sequence
from typing import NamedTuple

from template_lens.analysis.classify.matching import needs_of_match, parting_steps
from template_lens.analysis.reading.measurements import Measurements
from template_lens.analysis.reading.needs import Needs, TokenStep
from template_lens.analysis.reading.rows import Place, VariantRow, place_words
from template_lens.models.tokenizer import Context
from template_lens.text.carrying.decision import Decision


class Placed(NamedTuple):
    """One word in each variant."""

    decision: Decision
    places: Sequence[Place]
    next_places: Sequence[Place]  # of the next word; of the last word, its own
    following: str  # the next word in variant 0


def place_finished(
    measurements: Measurements, contexts: Sequence[Context], decisions: Sequence[Decision]
) -> tuple[list[list[int]], list[Placed]]:
    """Each variant's tokens, and where each word stands among them."""
    model, variants = measurements.model, zip(*(own.fills for own in decisions), strict=True)
    rows = [
        place_words(model.tokenizer, measurements.reader.root, context, words)
        for context, words in zip(contexts, variants, strict=True)
    ]
    model.check_length(max(len(ids) for ids, _ in rows))
    columns = list(zip(*(places for _, places in rows), strict=True))
    following = [*(own.fills[0] for own in decisions[1:]), ""]
    placed = map(Placed, decisions, columns, [*columns[1:], columns[-1]], following)
    return [ids for ids, _ in rows], list(placed)


def place_drafted(
    words: Sequence[str], index: int, decision: Decision, rows: Sequence[VariantRow]
) -> Placed:
    """Where a word will most likely stand, given the rows that end with it."""
    places = [row.place for row in rows]
    if not decision.checked or index + 1 == len(words):
        return Placed(decision, places, places, "")
    following = words[index + 1]
    return Placed(decision, places, [row.then(following).place for row in rows], following)


def steps_to_match(measurements: Measurements, word: Placed) -> list[TokenStep] | None:
    """Where the matching test reads a word, if it can be tested."""
    if not word.decision.checked or word.decision.doubt:
        return None
    further = [place.end for place in word.next_places]
    return parting_steps(word.places, further, measurements.model.tokenizer.stop_ids)


def needs_of_word(measurements: Measurements, word: Placed) -> Needs:
    """A word's score. For a checked word, also its matching test and how the model opens it."""
    scores = [measurements.column(word.places)]
    if not word.decision.checked:
        return Needs(scores)
    greedy = [node for place in word.places for node in place.nodes()]
    if word.following in (".", ","):
        # "37" and then "." has ended only if no digit comes next.
        greedy += [place.end for place in word.next_places]
    limit = measurements.model.context_length
    greedy = [node for node in greedy if limit is None or node.depth <= limit]
    return Needs(scores, needs_of_match(steps_to_match(measurements, word)).steps, greedy)
