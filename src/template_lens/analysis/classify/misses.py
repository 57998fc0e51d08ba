"""What greedy decoding writes where a fill stands, and how that misses the fill."""

from collections.abc import Sequence
from itertools import accumulate, takewhile

from template_lens.analysis.classify.variants import Placed
from template_lens.analysis.reading.measurements import Measurements
from template_lens.analysis.reading.rows import Place
from template_lens.analysis.reading.writing import Draft, finish, word_has_ended
from template_lens.results.records import Miss
from template_lens.text.arithmetic.notation import Notation
from template_lens.text.english.written_words import same_kind, same_value
from template_lens.text.words import split_words


def write_at(
    measurements: Measurements, words: Sequence[Placed], notation: Notation
) -> dict[int, tuple[str, ...]]:
    """What the model writes for each of these words in each variant, by the word's index.

    How each one opens has been read, so only those that miss take passes, which they share.
    """
    attempts = {
        word.number: [
            _Attempt(measurements, place, fill, word.decision.fills[0], notation)
            for place, fill in zip(word.places, word.decision.fills, strict=True)
        ]
        for word in words
    }
    finish(measurements, [attempt.draft for own in attempts.values() for attempt in own])
    return {index: tuple(attempt.written for attempt in own) for index, own in attempts.items()}


class _Attempt:
    """The model's word, or its words for as long as they follow a fill such as "New York"."""

    def __init__(
        self, measurements: Measurements, place: Place, fill: str, original: str, notation: Notation
    ) -> None:
        self._fill, self._notation = fill, notation
        steps = place.steps()
        self._spelled = measurements.model.tokenizer.continuation([token for _, token in steps])
        whole, old = _unspaced(fill, notation), _unspaced(original, notation)
        self._unfinished = {own[:cut] for own in (whole, old) for cut in range(1, len(own))} - {
            whole
        }
        agreed = takewhile(lambda step: measurements.greedy(step[0]) == step[1], steps)
        self.draft = Draft(place.start, [token for _, token in agreed], self._has_ended)

    @property
    def written(self) -> str:
        return self._cut(self.draft.text)[0]

    def _has_ended(self, text: str) -> bool:
        return word_has_ended(self._cut(text)[1], notation=self._notation)

    def _cut(self, text: str) -> tuple[str, str]:
        """The words that count, and the text from the last of them on."""
        text, done = self._own_part(text), ""
        for longer in accumulate(split_words(text, notation=self._notation)):
            if _unspaced(longer, self._notation) not in self._unfinished:
                return longer, text[len(done) :]
            done = longer
        return done, ""

    def _own_part(self, text: str) -> str:
        """A word may begin inside a token, and a tokenizer may normalize it."""
        fill, spelled = self._fill, self._spelled
        if fill in spelled:
            return text.removeprefix(spelled.partition(fill)[0])
        return fill + text.removeprefix(spelled) if text.startswith(spelled) else text


def _unspaced(text: str, notation: Notation) -> tuple[str, ...]:
    return tuple(word.strip() for word in split_words(text, notation=notation))


def misses_of(
    written: Sequence[str], fills: Sequence[str], notation: Notation
) -> tuple[Miss | None, ...]:
    pairs = zip(written, fills, strict=True)
    return tuple(_miss(text, fill, fills, notation) for text, fill in pairs)


def _miss(text: str, fill: str, fills: Sequence[str], notation: Notation) -> Miss | None:
    if _unspaced(text, notation) == _unspaced(fill, notation):
        return None
    if text.strip() != fills[0].strip() and same_value(text, fill, notation):
        return "reworded"
    if same_value(text, fills[0], notation):
        return "stale"
    return "wrong" if text in fills or same_kind(text, fill, notation) else "reworded"
