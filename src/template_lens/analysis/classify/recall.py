"""Content that no candidate explains, such as "Paris" after "France". The model writes its fills.

One bad fill would spoil every later context, so there are three tests: the word's own probability
fell, the variants prefer their fills to the word, and the sentence can go on after each fill.
"""

from collections.abc import Sequence
from statistics import fmean

from template_lens.analysis.classify.evidence import find_forks, weigh
from template_lens.analysis.reading.readings import Readings
from template_lens.analysis.reading.rows import Place, Row
from template_lens.analysis.reading.writing import write_words
from template_lens.results.settings import Settings
from template_lens.text.carrying.decision import Decision
from template_lens.text.english.word_lists import FEMALE_PRONOUNS, FUNCTION_WORDS, MALE_PRONOUNS
from template_lens.text.words import leading_space

# A model that wants another word here has left the sentence, not changed a fact in it.
_GRAMMAR = FUNCTION_WORDS - FEMALE_PRONOUNS - MALE_PRONOUNS - {"yes", "no", "more", "less", "fewer"}
_TOP_TOKENS = 20
# In nats: how far the word's log-probability must fall, on average over the variants.
_LEAST_FALL = 2.5
# A number that is no known constant is seldom template, so for it a fall by half is enough.
_LEAST_NUMBER_FALL = 0.7
# In nats: how far the next word's log-probability may fall after a fill.
_MOST_FALL_AFTER = 3.0
_LEAST_SHARE_KEPT = 0.25


def recall(
    readings: Readings,
    rows: Sequence[Row],
    word: str,
    following: str,
    settings: Settings,
    *,
    unexplained: bool,
) -> Decision | None:
    """The word as content with the model's fills, or None if it is template.

    `unexplained` says that the text gives no reason for the word, not even as a constant.
    """
    if _kind(word) == "other" or word.strip().lower() in _GRAMMAR:
        return None
    places = [row.then(word).place for row in rows]
    if readings.score(places, settings.score) <= settings.threshold:
        return None
    least = _LEAST_NUMBER_FALL if unexplained and _kind(word) == "number" else _LEAST_FALL
    if fmean(_falls(readings, places)) < least:
        return None
    written = _write_fills(readings, places, word)
    if weigh(readings, find_forks(rows, written, following)).support < least:
        return None
    fills = _keep_coherent(readings, rows, written, following)
    if sum(fill != word for fill in fills) < _LEAST_SHARE_KEPT * (len(rows) - 1):
        return None
    return Decision(fills, "model", "computed" if _kind(word) == "number" else "recalled")


def _falls(readings: Readings, places: Sequence[Place]) -> list[float]:
    """How much less likely the word's first visible token is in each variant than in variant 0."""
    readings.fetch(nodes=[place.visible for place in places])
    first, *others = (_log_prob(readings, place) for place in places)
    return [first - other for other in others]


def _log_prob(readings: Readings, place: Place) -> float:
    after = [node for node in place.nodes() if node.parent is place.visible]
    return max(readings.log_probs(place.visible)[after[0].token].item(), -100) if after else 0.0


def _write_fills(readings: Readings, places: Sequence[Place], word: str) -> list[str]:
    """Each variant's likeliest word of the same kind: a number for a number, a name for a name."""
    openings = {row: _opening(readings, place, word) for row, place in enumerate(places) if row}
    rows = [row for row, opening in openings.items() if opening]
    nodes = [places[row].visible for row in rows]
    written = write_words(readings, nodes, openings=[openings[row] for row in rows])
    fills = [word] * len(places)
    for row, text in zip(rows, written, strict=True):
        if text is not None and _kind(text) == _kind(word):
            fills[row] = leading_space(word) + text.strip()
    return fills


def _opening(readings: Readings, place: Place, word: str) -> list[int]:
    log_probs, tokenizer = readings.log_probs(place.visible), readings.model.tokenizer
    needs_space = word[0].isspace() and place.start is place.visible
    for token in log_probs.topk(min(_TOP_TOKENS, len(log_probs))).indices.tolist():
        text = tokenizer.continuation([token])
        fits = _kind(text) == _kind(word) and (text[:1].isspace() or not needs_space)
        is_grammar = text.strip().lower() in _GRAMMAR and len(word.strip()) > 1
        if fits and not is_grammar and token not in tokenizer.stop_ids:
            return [token]
    return []


def _keep_coherent(
    readings: Readings, rows: Sequence[Row], fills: list[str], following: str
) -> tuple[str, ...]:
    """A fill after which the next word does not fit goes back to the original word."""
    broken = _broken(readings, rows, fills, following)
    # "South" may only be unfinished.
    names = [row for row in broken if _kind(fills[row]) == "capitalised"]
    ends = [rows[row].then(fills[row]).place.end for row in names]
    for row, rest in zip(names, write_words(readings, ends), strict=True):
        if rest is not None and rest[0] == " " and _kind(rest) == "capitalised":
            fills[row] += rest
    broken = _broken(readings, rows, fills, following) if names else broken
    return tuple(fills[0] if row in broken else fill for row, fill in enumerate(fills))


def _broken(
    readings: Readings, rows: Sequence[Row], fills: Sequence[str], following: str
) -> list[int]:
    after = [row.then(fill).then(following).place for row, fill in zip(rows, fills, strict=True)]
    falls = _falls(readings, after)
    expected = readings.greedy([place.visible for place in after])
    # A next word that is itself content is not expected, but another of its kind is.
    kinds = [_kind(readings.model.tokenizer.continuation([token])) for token in expected]
    return [
        row
        for row, fall in enumerate(falls, 1)
        if fall > _MOST_FALL_AFTER and not kinds[row] == kinds[0] == _kind(following) != "other"
    ]


def _kind(word: str) -> str:
    text = word.strip()
    if text.removeprefix(".")[:1].isdigit():
        return "number"
    if text[:1].isalpha():
        return "capitalised" if text[0].isupper() else "lower case"
    return "other"
