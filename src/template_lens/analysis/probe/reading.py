"""Reading a stencil's variants a few at a time, so that memory does not grow with their number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple, get_args

import torch

from template_lens import progress
from template_lens.analysis.reading.readings import Readings
from template_lens.analysis.reading.rows import Place, place_words
from template_lens.analysis.reading.scores import Spread, entropy
from template_lens.errors import TemplateLensError
from template_lens.models.model import Model
from template_lens.models.reader import Node
from template_lens.models.tokenizer import Context
from template_lens.results.settings import Score, Settings

# The distributions held at once: 50 MB at a vocabulary of 50,000. One variant is never split.
_POSITIONS_AT_ONCE = 256


class Text(NamedTuple):
    """One variant: its context, its answer's words, and the tokens of both."""

    context: Context
    words: tuple[str, ...]
    token_ids: tuple[int, ...]


@dataclass(frozen=True)
class Measures:
    """One number for each word. All but the scores are means over the variants."""

    scores: dict[Score, list[float]]
    entropy: list[float]
    surprisal: list[float]
    # The share of variants in which every token of the word is the likeliest.
    greedy: list[float]
    forward_passes: int
    tokens: int


def measure(model: Model, texts: Sequence[Text], settings: Settings, title: str) -> Measures:
    """Read every word of every variant once. `title` stands beside the progress bar."""
    reader = model.open_reader()
    reader.finished_length = len(texts[0].token_ids)
    spread = Spread()
    sums = torch.zeros(3, len(texts[0].words), dtype=torch.float64)
    shared = reader.root.walk(_shared_opening(texts))[-1]
    with progress.bar(title, len(texts)) as advance:
        for batch in _batches(model, reader.root, texts):
            readings = Readings(model, reader, settings.filler, settings.fillers)
            places = [place for variant in batch for place in variant]
            readings.fetch(places, (node for place in places for node in place.nodes()[:-1]))
            for variant in batch:
                sums += _take_in(spread, readings, variant)
            reader.keep([shared])
            shared.children.clear()
            advance(len(batch))
    scores = {name: spread.score(name).tolist() for name in get_args(Score)}
    if not (sums.isfinite().all() and torch.tensor(scores["cv"]).isfinite().all()):
        raise TemplateLensError(
            f"{model.info.name} gave probabilities that are not numbers. Try the dtype float32."
        )
    entropies, surprisals, greedy = (sums / len(texts)).tolist()
    return Measures(scores, entropies, surprisals, greedy, reader.forward_passes, reader.tokens)


def _shared_opening(texts: Sequence[Text]) -> tuple[int, ...]:
    """The tokens that every variant starts with, which the reader need compute only once."""
    first, last = min(text.token_ids for text in texts), max(text.token_ids for text in texts)
    differing = (at for at, pair in enumerate(zip(first, last, strict=False)) if len(set(pair)) > 1)
    return first[: next(differing, len(first))]


def _batches(model: Model, root: Node, texts: Sequence[Text]) -> Iterator[list[list[Place]]]:
    size = max(1, _POSITIONS_AT_ONCE // len(texts[0].words))
    remaining = iter(texts)
    while batch := list(islice(remaining, size)):
        yield [place_words(model.tokenizer, root, text.context, text.words)[1] for text in batch]


def _take_in(spread: Spread, readings: Readings, places: list[Place]) -> torch.Tensor:
    """Add one variant to the spread. Gives its entropy, surprisal and greedy check by word."""
    log_probs = torch.stack([readings.distribution(place) for place in places])
    spread.add(log_probs)
    surprisals, greedy = [], []
    for place in places:
        steps = [(readings.log_probs(node), after.token) for node, after in pairwise(place.nodes())]
        # A token that the model rules out would make the mean infinite.
        surprisals.append(-sum(max(float(row[token]), -1e4) for row, token in steps))
        greedy.append(all(int(row.argmax()) == token for row, token in steps))
    return torch.tensor([entropy(log_probs).tolist(), surprisals, greedy], dtype=torch.float64)
