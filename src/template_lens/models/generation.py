"""Writing answers, through the reader, so that no checkpoint's generation settings apply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

import torch

from template_lens import progress
from template_lens.models.model import Model
from template_lens.models.reader import Node, Reader
from template_lens.models.tokenizer import Context

# The most rows, and the most tokens in all their finished texts, that are written at once.
_ROWS = 32
_CACHED_TOKENS = 16_384


class Written(NamedTuple):
    text: str
    # The answer reached max_new_tokens or the end of the context before the model ended it.
    cut_off: bool


@dataclass
class _Draft:
    context: list[int]
    room: int
    random: Random
    written: list[int] = field(default_factory=list)
    ended: bool = False


def write_answers(
    model: Model,
    contexts: Sequence[Context],
    *,
    max_new_tokens: int,
    temperature: float = 0.0,
    seeds: Sequence[int] | None = None,
    openings: Sequence[str] | None = None,
) -> list[Written]:
    """An answer to each context: greedy at temperature 0, and otherwise sampled by its own seed.

    With `openings`, each answer is taken to begin so, and only its rest is returned.
    """
    drafts = []
    seeds, openings = seeds or [0] * len(contexts), openings or [""] * len(contexts)
    for context, seed, opening in zip(contexts, seeds, openings, strict=True):
        ids = model.tokenizer.encode(context, opening).ids
        model.check_length(len(ids) + 1)
        room = (model.context_length or len(ids) + max_new_tokens) - len(ids)
        drafts.append(_Draft(ids, min(max_new_tokens, room), Random(seed)))
    with progress.bar("Writing", sum(draft.room for draft in drafts)) as advance:
        if model.open_step_reader is None:
            _write(model, model.open_reader(), drafts, temperature, advance)
        else:
            for draft in drafts:
                _write(model, model.open_step_reader(), [draft], temperature, advance)
    return [_finish(model, draft) for draft in drafts]


def _write(
    model: Model,
    reader: Reader,
    drafts: list[_Draft],
    temperature: float,
    advance: Callable[[int], None],
) -> None:
    """Step all the rows together. A row that ends gives its place to one that waits."""
    waiting = drafts[::-1]
    rows: list[tuple[_Draft, Node]] = []
    while waiting or rows:
        while waiting and _has_place([draft for draft, _ in rows], waiting[-1]):
            draft = waiting.pop()
            rows.append((draft, reader.root.walk(draft.context)[-1]))
        tokens = _next_tokens(reader, rows, model.tokenizer.size, temperature)
        going = []
        for (draft, node), token in zip(rows, tokens, strict=True):
            draft.ended = token in model.tokenizer.stop_ids
            # One step past the limit shows whether the answer was complete.
            if draft.ended or len(draft.written) == draft.room:
                advance(draft.room - len(draft.written))
                continue
            draft.written.append(token)
            going.append((draft, node.child(token)))
            advance(1)
        if len(going) < len(rows):
            reader.keep([node for _, node in going])
        rows = going


def _has_place(batch: list[_Draft], draft: _Draft) -> bool:
    tokens = sum(len(row.context) + row.room for row in [*batch, draft])
    return not batch or (len(batch) < _ROWS and tokens <= _CACHED_TOKENS)


def _next_tokens(
    reader: Reader, rows: list[tuple[_Draft, Node]], known: int, temperature: float
) -> list[int]:
    after: dict[Node, torch.Tensor] = {}
    for nodes, log_probs in reader.read([node for _, node in rows]):
        # A vocabulary may be wider than its tokenizer.
        after.update(zip(nodes, log_probs[:, :known], strict=True))
    if temperature == 0:
        return torch.stack([after[node] for _, node in rows]).argmax(-1).tolist()
    return [_sample(after[node], temperature, draft.random) for draft, node in rows]


def _sample(log_probs: torch.Tensor, temperature: float, random: Random) -> int:
    log_probs = log_probs.cpu().double()
    cumulative = ((log_probs - log_probs.max()) / temperature).exp().cumsum(0)
    return int(torch.searchsorted(cumulative, random.random() * cumulative[-1], right=True))


def _finish(model: Model, draft: _Draft) -> Written:
    text = model.tokenizer.continuation(draft.written)
    # The limit may fall among the bytes of one character.
    return Written(text if draft.ended else text.rstrip("\ufffd"), cut_off=not draft.ended)
