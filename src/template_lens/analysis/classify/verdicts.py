"""What the model does at each word of the finished variants."""

from collections.abc import Sequence
from typing import Any

from template_lens.analysis.classify import misses
from template_lens.analysis.classify.finished import Placed, needs_of_word, steps_to_match
from template_lens.analysis.classify.matching import Match, match
from template_lens.analysis.reading.measurements import Measurements
from template_lens.results.records import Verdict
from template_lens.text.arithmetic.notation import Notation
from template_lens.text.thinking import is_mark


def judge_words(
    measurements: Measurements, words: Sequence[Placed], threshold: float, notation: Notation
) -> list[dict[str, Any]]:
    """The fields of each saved word that need a model."""
    measurements.fetch_each(needs_of_word(measurements, word) for word in words)
    checked = [misses.Checked(w.places, w.decision.fills) for w in words if w.decision.checked]
    written = iter(misses.write_checked(measurements, checked, notation))
    return [
        _verdict_fields(measurements, word, threshold)
        | _miss_fields(word, next(written) if word.decision.checked else None, notation)
        for word in words
    ]


def _verdict_fields(measurements: Measurements, word: Placed, threshold: float) -> dict[str, Any]:
    score = measurements.score(measurements.column(word.places))
    steps = steps_to_match(measurements, word)
    found = None if steps is None else match(measurements, steps)
    p, lead = found or (None, None)
    verdict = _verdict(word, found, moves=score > threshold)
    return {"score": score, "verdict": verdict, "p": p, "lead": lead}


def _verdict(word: Placed, found: Match | None, *, moves: bool) -> Verdict:
    if found is not None:
        return "followed" if found.followed else "ignored"
    is_unvaried = len(set(word.places)) == 1
    decision = word.decision
    if decision.origin is not None or decision.doubt or is_unvaried or is_mark(decision.fills[0]):
        return "untested"
    return "moves" if moves else "steady"


def _miss_fields(
    word: Placed, written: tuple[str, ...] | None, notation: Notation
) -> dict[str, Any]:
    if written is None:
        return {"right": None, "written": None, "misses": None}
    found = misses.misses_of(written, word.decision.fills, notation)
    return {"right": tuple(miss is None for miss in found), "written": written, "misses": found}
