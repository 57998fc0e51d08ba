"""What greedy decoding writes where a fill stands, and how that misses the fill."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from template_lens.analysis.reading.measurements import Measurements
from template_lens.analysis.reading.needs import Inquiry
from template_lens.analysis.reading.rows import Place
from template_lens.analysis.reading.writing import guessing_digits, word_has_ended, write_until
from template_lens.results.records import Miss
from template_lens.text.arithmetic.notation import Notation
from template_lens.text.english.written_words import same_kind, same_value
from template_lens.text.words import split_words


class Checked(NamedTuple):
    """A checked word in each variant."""

    places: Sequence[Place]
    fills: Sequence[str]


def write_checked(
    measurements: Measurements, words: Sequence[Checked], notation: Notation
) -> list[tuple[str, ...]]:
    """What the model writes for each word in each variant.

    The loop has read how each one opens, so only those that miss take passes, which they share.
    """
    inquiries = (
        _write(measurements, place, fill, fills[0], notation)
        for places, fills in words
        for place, fill in zip(places, fills, strict=True)
    )
    together = guessing_digits(measurements, measurements.together(inquiries))
    written = iter(measurements.run(together))
    return [tuple(next(written) for _ in word.fills) for word in words]


def _write(
    measurements: Measurements, place: Place, fill: str, original: str, notation: Notation
) -> Inquiry[str]:
    """The model's word, or its words for as long as they follow a fill such as "New York"."""
    nodes = place.nodes()
    spelled = measurements.model.tokenizer.continuation([node.token for node in nodes[1:]])
    unfinished = (_openings(fill, notation) | _openings(original, notation)) - {fill}

    def own_part(text: str) -> str:
        # A word may begin inside a token, and a tokenizer may normalize it.
        if fill in spelled:
            return text.removeprefix(spelled.partition(fill)[0])
        return fill + text.removeprefix(spelled) if text.startswith(spelled) else text

    def cut(text: str) -> tuple[str, str]:
        """The words that count, and the text from the last of them on."""
        text, done = own_part(text), ""
        for word in split_words(text, notation=notation):
            if done + word not in unfinished:
                return done + word, text[len(done) :]
            done += word
        return done, ""

    agreed = []
    for node, following in pairwise(nodes):
        if measurements.greedy(node) != following.token:
            break
        agreed.append(following.token)
    text = yield from write_until(
        measurements,
        place.start,
        lambda text: word_has_ended(cut(text)[1], notation=notation),
        agreed,
    )
    return cut(text)[0]


def _openings(fill: str, notation: Notation) -> set[str]:
    return set(accumulate(split_words(fill, notation=notation)[:-1]))


def misses_of(
    written: Sequence[str], fills: Sequence[str], notation: Notation
) -> tuple[Miss | None, ...]:
    return tuple(
        None if text == fill else _miss(text, fill, fills, notation)
        for text, fill in zip(written, fills, strict=True)
    )


def _miss(text: str, fill: str, fills: Sequence[str], notation: Notation) -> Miss:
    if text != fills[0] and same_value(text, fill, notation):
        return "reworded"
    if same_value(text, fills[0], notation):
        return "stale"
    return "wrong" if text in fills or same_kind(text, fill, notation) else "reworded"
