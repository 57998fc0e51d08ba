"""Where inside the network the variants part: the spread of the hidden state, layer by layer."""

from collections.abc import Sequence

import torch

from template_lens import progress
from template_lens.analysis.probe.reading import Text
from template_lens.analysis.reading.rows import place_words
from template_lens.models.inspection import hidden_states
from template_lens.models.model import Model
from template_lens.models.reader import Node
from template_lens.results.settings import Filler


def layer_spreads(model: Model, texts: Sequence[Text], filler: Filler) -> list[list[float]]:
    """For each layer and word, the variance of the state at which the word is predicted.

    States are scaled to length 1, since their size grows with depth and with no bearing on the
    prediction. The variance has the divisor N - 1 and is summed over the state's dimensions.
    """
    positions = [_positions(model, text, filler) for text in texts]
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


def _positions(model: Model, text: Text, filler: Filler) -> list[int]:
    _, places = place_words(model.tokenizer, Node(), text.context, text.words)
    nodes = (place.visible if filler == "condition" else place.start for place in places)
    return [max(node.depth - 1, 0) for node in nodes]
