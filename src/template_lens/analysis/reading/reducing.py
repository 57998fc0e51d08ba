"""One read of the model, reduced on its device to the few numbers that are needed."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import torch

from template_lens.analysis.reading.fillers import FillerMode
from template_lens.analysis.reading.needs import Column, Needs, TokenStep
from template_lens.analysis.reading.scores import Spread
from template_lens.models.devices import argmax
from template_lens.models.memory import no_logits
from template_lens.models.reader import Chunk, Node, Reader
from template_lens.results.settings import Score

TOP_TOKENS = 20
# A token that the model rules out would make every sum infinite.
LOWEST_LOG_PROB = -100.0


class Tops(NamedTuple):
    """The likeliest tokens after a node, likeliest first."""

    tokens: Sequence[int]
    log_probs: Sequence[float]


class Numbers(NamedTuple):
    """What meets `Needs`, field by field."""

    scores: dict[Column, float]
    steps: dict[TokenStep, float]
    greedy: dict[Node, int]
    tops: dict[Node, Tops]


def read_numbers(reader: Reader, needs: Needs, filler: FillerMode, score: Score) -> Numbers:
    """Meet needs that have no repeats. No chunk is kept, and the numbers reach the host at once."""
    picks, columns = _Picks(needs), _Scoring(needs.scores, score)

    def scored_chunks() -> Iterator[Chunk]:
        for nodes, log_probs in reader.read([*columns.of, *picks.nodes]):
            picks.take(nodes, log_probs)
            if filler.name == "skip":
                rows = [row for row, node in enumerate(nodes) if node in columns.of]
                nodes, log_probs = [nodes[row] for row in rows], log_probs[rows]
            yield nodes, log_probs

    for chunk in filler.apply(reader, scored_chunks()):
        columns.take(*chunk)
    on_host = torch.cat([*columns.scores(), *picks.found]).tolist()
    if math.isnan(sum(on_host)):
        raise no_logits()
    values = iter(on_host)

    def next_tops() -> Tops:
        tokens = array("i", map(int, islice(values, picks.width)))
        return Tops(tokens, array("f", islice(values, picks.width)))

    return Numbers(
        {column: next(values) for column in needs.scores},
        {step: max(next(values), LOWEST_LOG_PROB) for step in picks.steps},
        {node: int(next(values)) for node in picks.greedy},
        {node: next_tops() for node in picks.tops},
    )


class _Picks:
    """Takes single log-probabilities and likeliest tokens from chunks, in the order they come."""

    def __init__(self, needs: Needs) -> None:
        self._tokens: defaultdict[Node, list[int]] = defaultdict(list)
        for node, token in needs.steps:
            self._tokens[node].append(token)
        self._wants_greedy, self._wants_tops = set(needs.greedy), set(needs.tops)
        self.nodes = [*self._tokens, *needs.greedy, *needs.tops]
        self.width = 0
        self.steps: list[TokenStep] = []
        self.greedy: list[Node] = []
        self.tops: list[Node] = []
        # The log-probabilities, greedy tokens, top rows and a spot check, made once: small tensors
        # that outlived each chunk would keep the heap from using the chunks' memory again.
        self.found: Sequence[torch.Tensor] = ()
        self._counts = len(needs.steps), len(needs.greedy), len(needs.tops)

    def take(self, nodes: list[Node], log_probs: torch.Tensor) -> None:
        cells = [(row, t) for row, node in enumerate(nodes) for t in self._tokens.get(node, ())]
        greedy = [row for row, node in enumerate(nodes) if node in self._wants_greedy]
        tops = [row for row, node in enumerate(nodes) if node in self._wants_tops]
        if not self.found:
            self.width = min(TOP_TOKENS, log_probs.shape[-1])
            sizes = *self._counts[:2], self._counts[2] * 2 * self.width, 1
            self.found = [log_probs.new_zeros(size) for size in sizes]
        rows, tokens, greedy_rows, top_rows = _on_device(
            [[row for row, _ in cells], [token for _, token in cells], greedy, tops], log_probs
        )
        picked, greedy_tokens, top_values, spot_check = self.found
        top = log_probs.index_select(0, top_rows).topk(self.width)
        # Token ids are exact in float32.
        _put(picked, len(self.steps), log_probs[rows, tokens])
        _put(greedy_tokens, len(self.greedy), argmax(log_probs.index_select(0, greedy_rows)))
        top_row = torch.cat([top.indices.float(), top.values], -1)
        _put(top_values.view(-1, 2 * self.width), len(self.tops), top_row)
        # One logit that is not a number makes all its row's log-probabilities so.
        spot_check += log_probs[:, 0].sum()
        self.steps += [(nodes[row], token) for row, token in cells]
        self.greedy += [nodes[row] for row in greedy]
        self.tops += [nodes[row] for row in tops]


def _put(found: torch.Tensor, start: int, new: torch.Tensor) -> None:
    found[start : start + len(new)] = new


class _Scoring:
    """Adds each row of a chunk to the columns that are read there."""

    def __init__(self, columns: Sequence[Column], score: Score) -> None:
        self._spread, self._score = Spread(len(columns), [score]), score
        self.of: dict[Node, list[int]] = {}
        for index, column in enumerate(columns):
            for node in column:
                self.of.setdefault(node, []).append(index)

    def take(self, nodes: list[Node], log_probs: torch.Tensor) -> None:
        # A column takes one row in each turn. Even lists hold rows, and odd ones their columns.
        turns: list[list[int]] = []
        taken = Counter[int]()
        for row, node in enumerate(nodes):
            for column in self.of.get(node, ()):
                if len(turns) == 2 * taken[column]:
                    turns += [[], []]
                turns[2 * taken[column]].append(row)
                turns[2 * taken[column] + 1].append(column)
                taken[column] += 1
        indices = _on_device(turns, log_probs)
        for rows, columns in zip(indices[::2], indices[1::2], strict=True):
            self._spread.add(log_probs.index_select(0, rows), columns)

    def scores(self) -> list[torch.Tensor]:
        return [self._spread.score(self._score)] if self.of else []


def _on_device(lists: Sequence[Sequence[int]], like: torch.Tensor) -> Sequence[torch.Tensor]:
    """Lists of indices, sent in one transfer that does not wait for the device."""
    flat = torch.tensor([index for own in lists for index in own], dtype=torch.long)
    parts: Sequence[torch.Tensor] = torch.split(
        flat.to(like.device, non_blocking=like.is_cuda), [len(own) for own in lists]
    )
    return parts
