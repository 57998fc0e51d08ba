"""Content that no candidate explains, such as "Paris" after "France". The model writes its fills.

One bad fill would spoil every later context, so the fills must pass three tests: the word's own
probability fell, each variant prefers its fill to the word, and the variants agree after it.
"""

from collections.abc import Sequence
from statistics import fmean

from template_lens.analysis.evidence import find_forks, weigh
from template_lens.analysis.loop import Decision
from template_lens.analysis.reading import Readings
from template_lens.analysis.rows import Place, Row
from template_lens.analysis.writing import write_words
from template_lens.results.settings import Settings
from template_lens.text.numbers import parse_number
from template_lens.text.words import leading_space

_TOP_TOKENS = 20
# A word that the model did not expect in variant 0 says nothing about the others.
_LEAST_PROBABILITY = 0.1
_LEAST_SUPPORT = 2.0
_MOST_DIVERGENCE_AFTER = 0.25


def recall(
    readings: Readings, rows: Sequence[Row], word: str, following: str, settings: Settings
) -> Decision | None:
    """The word as content with the model's fills, or None if it is template."""
    places = [row.then(word).place for row in rows]
    if readings.score(places, settings.score) <= settings.threshold:
        return None
    if word.strip().lower() in ("", "a", "an") or not _has_fallen(readings, places, word):
        return None
    fills = _write_fills(readings, places, word)
    evidence = weigh(readings, find_forks(rows, fills, following))
    if evidence.support < _LEAST_SUPPORT:
        return None
    after = [row.then(fill).then(following).place for row, fill in zip(rows, fills, strict=True)]
    agree = readings.score(after, "jsd") <= _MOST_DIVERGENCE_AFTER
    if not (agree or _expects_its_kind(readings, following, after)):
        return None
    return Decision(fills, "model", "computed" if _kind(word) == "number" else "recalled")


def _expects_its_kind(readings: Readings, following: str, after: Sequence[Place]) -> bool:
    """A next word that is itself content differs, but every variant expects one of its kind."""
    tokenizer = readings.model.tokenizer
    expected = readings.greedy([place.visible for place in after])
    kind = _kind(following)
    return kind != "other" and all(_kind(tokenizer.continuation([t])) == kind for t in expected)


def _has_fallen(readings: Readings, places: Sequence[Place], word: str) -> bool:
    first, *others = (_probability(readings, place) for place in places)
    expected = first > _LEAST_PROBABILITY or _kind(word) == "number"
    return expected and fmean(others) < first * (1 - 0.5 * _changed_share(first, others))


def _changed_share(first: float, others: Sequence[float]) -> float:
    """A word with two values, as "odd" and "even", stays as it is in about half the variants."""
    return 0.5 if min(others) < first / 10 else 1.0


def _probability(readings: Readings, place: Place) -> float:
    """Of the token that holds the word's first visible character."""
    nodes = place.nodes()
    after = [node for node in nodes if node.parent is place.visible]
    return readings.log_probs(place.visible)[after[0].token].exp().item() if after else 0.0


def _write_fills(readings: Readings, places: Sequence[Place], word: str) -> tuple[str, ...]:
    """Each variant's likeliest word of the same kind: a number for a number, a name for a name."""
    openings = {row: _opening(readings, place, word) for row, place in enumerate(places) if row}
    rows = [row for row, opening in openings.items() if opening]
    nodes = [places[row].visible for row in rows]
    written = write_words(readings, nodes, openings=[openings[row] for row in rows])
    fills = [word] * len(places)
    for row, text in zip(rows, written, strict=True):
        if text is not None and _kind(text) == _kind(word):
            fills[row] = leading_space(word) + text.strip()
    return tuple(fills)


def _opening(readings: Readings, place: Place, word: str) -> list[int]:
    log_probs = readings.log_probs(place.visible)
    for token in log_probs.topk(min(_TOP_TOKENS, len(log_probs))).indices.tolist():
        text = readings.model.tokenizer.continuation([token])
        joins_last_word = word[0].isspace() and place.start is place.visible and text[:1].strip()
        if text.strip() and not joins_last_word and _kind(text) == _kind(word):
            return [] if token in readings.model.tokenizer.stop_ids else [token]
    return []


def _kind(word: str) -> str:
    text = word.strip()
    if text[:1].isdigit() or (text[:1] == "." and parse_number(text) is not None):
        return "number"
    if text[:1].isalpha():
        return "capitalised" if text[0].isupper() else "lower case"
    return "other"
