"""Reading a stencil's variants a few at a time, so that memory does not grow with their number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

import torch

from template_lens import progress
from template_lens.analysis.reading.measurements import scoring_of
from template_lens.analysis.reading.rows import Place, place_words
from template_lens.models.backend import Node
from template_lens.models.context import Context
from template_lens.models.inspection import hidden_states
from template_lens.models.model import Model
from template_lens.models.scores import Spread, entropy
from template_lens.results.settings import Filler, Score, Settings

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
    reader, scoring, spread = model.open_reader(), scoring_of(model, settings), Spread()
    reader.finished_length = len(texts[0].token_ids)
    sums = torch.zeros(3, len(texts[0].words), dtype=torch.float64)
    shared = reader.root.walk(_shared_opening(texts))[-1]
    size = max(1, _POSITIONS_AT_ONCE // len(texts[0].words))
    with progress.bar(title, len(texts)) as advance:
        for start in range(0, len(texts), size):
            batch = [_places(model, reader.root, text) for text in texts[start : start + size]]
            nodes = [node for places in batch for place in places for node, _ in place.steps()]
            nodes += [place.scored_at(settings.filler) for places in batch for place in places]
            chunks = reader.distributions(nodes)
            rows = {node: row for chunk in chunks for node, row in zip(*chunk, strict=True)}
            for places in batch:
                read = [place.scored_at(settings.filler) for place in places]
                log_probs = reader.without_fillers(
                    read, torch.stack([*map(rows.__getitem__, read)]), scoring
                )
                spread.add(log_probs)
                sums += torch.tensor([entropy(log_probs).tolist(), *_own_tokens(rows, places)])
            reader.keep([shared])
            shared.children.clear()
            advance(len(batch))
    scores = {name: spread.score(name).tolist() for name in get_args(Score)}
    entropies, surprisals, greedy = (sums / len(texts)).tolist()
    return Measures(scores, entropies, surprisals, greedy, reader.forward_passes, reader.tokens)


def _shared_opening(texts: Sequence[Text]) -> tuple[int, ...]:
    """The tokens that every variant starts with, which the reader need compute only once."""
    first, last = min(text.token_ids for text in texts), max(text.token_ids for text in texts)
    differing = (at for at, pair in enumerate(zip(first, last, strict=False)) if len(set(pair)) > 1)
    return first[: next(differing, len(first))]


def _places(model: Model, root: Node, text: Text) -> list[Place]:
    return place_words(model.tokenizer, root, text.context, text.words)[1]


def _own_tokens(
    rows: Mapping[Node, torch.Tensor], places: Sequence[Place]
) -> tuple[list[float], list[bool]]:
    """Each word's surprisal, and whether every token of it is the likeliest."""
    words = [[(rows[node], token) for node, token in place.steps()] for place in places]
    # A token that the model rules out would make the mean infinite.
    surprisals = [-sum(max(float(row[token]), -1e4) for row, token in own) for own in words]
    return surprisals, [all(int(row.argmax()) == token for row, token in own) for own in words]


def layer_spreads(model: Model, texts: Sequence[Text], filler: Filler) -> list[list[float]]:
    """For each layer and word, the variance of the state at which the word is predicted.

    States are scaled to length 1, since their size grows with depth and with no bearing on the
    prediction. The variance has the divisor N - 1 and is summed over the state's dimensions.
    """
    positions = [
        [max(place.scored_at(filler).depth - 1, 0) for place in _places(model, Node(), text)]
        for text in texts
    ]
    rows = [text.token_ids for text in texts]
    mean = squares = torch.zeros((), dtype=torch.float64)
    with progress.bar("Reading the layers", len(texts)) as advance:
        for count, states in enumerate(hidden_states(model, rows, positions), start=1):
            directions = torch.nn.functional.normalize(states.double(), dim=-1)
            offset = directions - mean
            mean = mean + offset / count
            squares = squares + (offset * (directions - mean)).sum(-1)
            advance(1)
    spreads: list[list[float]] = (squares / (len(texts) - 1)).tolist()
    return spreads
