"""What the model does at each word of the finished variants."""

from typing import Any

from template_lens.analysis.classify import misses
from template_lens.analysis.classify.matching import Match, match, needs_of_match, steps_to_match
from template_lens.analysis.classify.variants import Placed, Reading, Variants
from template_lens.models.backend import Needs
from template_lens.results.records import Verdict
from template_lens.text.thinking import is_mark


def needs_of_word(reading: Reading, word: Placed) -> Needs:
    """A word's score. For a derived word, also its matching test and how the model opens it."""
    scores = [reading.measurements.column(word.places)]
    if not word.decision.derived:
        return Needs(scores=scores)
    greedy = [node for place in word.places for node in place.nodes()]
    if word.following in (".", ","):
        # "37" and then "." has ended only if no digit comes next.
        greedy += [place.end for place in word.next_places]
    steps = needs_of_match(steps_to_match(word, reading.model.tokenizer.stop_ids)).steps
    return Needs(steps, [node for node in greedy if reading.model.fits(node.depth)], scores=scores)


def judge_words(variants: Variants) -> list[dict[str, Any]]:
    """The fields of each saved word that need a model."""
    reading, words = variants.reading, variants.words
    variants.require_room()
    reading.measurements.fetch(*(needs_of_word(reading, word) for word in words))
    derived = [word for word in words if word.decision.derived]
    written = misses.write_at(reading.measurements, derived, reading.notation)
    return [
        _verdict_fields(reading, word) | _miss_fields(reading, word, written.get(word.number))
        for word in words
    ]


def _verdict_fields(reading: Reading, word: Placed) -> dict[str, Any]:
    measurements = reading.measurements
    score = measurements.score(measurements.column(word.places))
    found = match(measurements, steps_to_match(word, reading.model.tokenizer.stop_ids))
    p, lead = found or (None, None)
    verdict = _verdict(word, found, score, reading.settings.threshold)
    return {"score": score, "verdict": verdict, "p": p, "lead": lead}


def _verdict(word: Placed, found: Match | None, score: float | None, threshold: float) -> Verdict:
    if found is not None:
        return "followed" if found.followed else "ignored"
    decision, is_varied = word.decision, len(set(word.places)) > 1
    is_template = decision.origin is None and not is_mark(decision.fills[0])
    if score is None or decision.doubt or not is_template or not is_varied:
        return "untested"
    return "moves" if score > threshold else "steady"


def _miss_fields(reading: Reading, word: Placed, written: tuple[str, ...] | None) -> dict[str, Any]:
    if written is None:
        return {"right": None, "written": None, "misses": None}
    found = misses.misses_of(written, word.decision.fills, reading.notation)
    return {"right": tuple(miss is None for miss in found), "written": written, "misses": found}
