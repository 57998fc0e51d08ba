"""Writing answers, through the reader, so that no checkpoint's generation settings apply.

All the rows step together, and rows that open alike share those tokens. A row's tokens depend on
its own context and seed alone, so it may start late, or be set aside when memory is short.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

import torch

from template_lens import progress
from template_lens.models.collector import rarely_collecting
from template_lens.models.devices import argmax, host_tensor, send
from template_lens.models.memory import no_logits, out_of_memory
from template_lens.models.model import Model
from template_lens.models.reader import Node, Reader
from template_lens.models.tokenizer import Context

# A row starts only if the cache has room for this many more tokens of each row.
_HEADROOM = 256
_NO_TOKEN = -1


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
    # From 0 to 1: which token is sampled next. A step that is repeated samples the same.
    draw: float = field(init=False)

    def __post_init__(self) -> None:
        self.draw = self.random.random()

    def append(self, token: int) -> None:
        self.written.append(token)
        self.draw = self.random.random()

    @property
    def tokens_soon(self) -> int:
        return len(self.context) + min(self.room, len(self.written) + _HEADROOM)


_Row = tuple[_Draft, Node]


@rarely_collecting()
def write_answers(
    model: Model,
    contexts: Sequence[Context],
    *,
    max_new_tokens: int | Sequence[int],
    temperature: float = 0.0,
    seeds: Sequence[int] | None = None,
    openings: Sequence[str] | None = None,
) -> list[Written]:
    """An answer to each context: greedy at temperature 0, and otherwise sampled by its own seed.

    With `openings`, each answer is taken to begin so, and only its rest is returned. There may
    be one `max_new_tokens` for each answer.
    """
    drafts = []
    seeds, openings = seeds or [0] * len(contexts), openings or [""] * len(contexts)
    limits = [max_new_tokens] * len(contexts) if isinstance(max_new_tokens, int) else max_new_tokens
    for context, seed, opening, limit in zip(contexts, seeds, openings, limits, strict=True):
        ids = model.tokenizer.encode(context, opening).ids
        model.check_length(len(ids) + 1)
        room = (model.context_length or len(ids) + limit) - len(ids)
        drafts.append(_Draft(ids, min(limit, room), Random(seed)))
    with progress.bar("Writing", sum(draft.room for draft in drafts)) as advance:
        _write(model, drafts, temperature, advance)
    return [_finish(model, draft) for draft in drafts]


def _write(
    model: Model,
    drafts: list[_Draft],
    temperature: float,
    advance: Callable[[int], None],
) -> None:
    """Step all the rows together. A row that ends gives its place to one that waits."""
    reader = (model.open_step_reader or model.open_reader)()
    waiting, cache_tokens = drafts[::-1], reader.schedule.cache_tokens
    rows: list[_Row] = []
    while waiting or rows:
        if sum(node.depth for _, node in rows) > cache_tokens:
            _set_aside(reader, rows, waiting, cache_tokens)
        elif waiting:
            _start(reader, rows, waiting, cache_tokens, in_waves=model.open_step_reader is not None)
        try:
            tokens = _next_tokens(reader, rows, model.tokenizer.size, temperature)
        except Exception as error:
            if len(rows) == 1 or not out_of_memory(error):
                raise
            cache_tokens = sum(node.depth for _, node in rows) // 2
            continue
        going, steps = [], 0
        for (draft, node), token in zip(rows, tokens, strict=True):
            draft.ended = token in model.tokenizer.stop_ids
            # One step past the limit shows whether the answer was complete.
            if draft.ended or len(draft.written) == draft.room:
                steps += draft.room - len(draft.written)
            else:
                draft.append(token)
                going.append((draft, node.child(token)))
        advance(steps + len(going))
        if len(going) < len(rows):
            reader.keep([node for _, node in going])
        rows = going


def _set_aside(reader: Reader, rows: list[_Row], waiting: list[_Draft], room: int) -> None:
    """Make the newest rows wait, until the cache has room for the rest."""
    used = sum(node.depth for _, node in rows)
    while used > room and len(rows) > 1:
        draft, node = rows.pop()
        waiting.append(draft)
        used -= node.depth
    reader.keep([node for _, node in rows])


def _start(
    reader: Reader, rows: list[_Row], waiting: list[_Draft], room: int, *, in_waves: bool
) -> None:
    """Start as many rows as there is room for. A network's own cache starts all in one pass."""
    if in_waves and rows:
        return
    used, width = sum(draft.tokens_soon for draft, _ in rows), 0
    while waiting and len(rows) < reader.schedule.rows:
        tokens = waiting[-1].context + waiting[-1].written
        used, width = used + waiting[-1].tokens_soon, max(width, len(tokens))
        overfills_pass = in_waves and (len(rows) + 1) * width > reader.schedule.pass_tokens
        if rows and (used > room or overfills_pass):
            return
        rows.append((waiting.pop(), reader.root.walk(tokens)[-1]))


def _next_tokens(reader: Reader, rows: list[_Row], known: int, temperature: float) -> list[int]:
    """Each row's token. They are chosen on the device, and come to the host together."""
    rows_at: dict[Node, list[int]] = {}
    for number, (_, node) in enumerate(rows):
        rows_at.setdefault(node, []).append(number)
    numbers: list[int] = []
    chosen = []
    for nodes, log_probs in reader.read(list(rows_at)):
        # A vocabulary may be wider than its tokenizer.
        log_probs = log_probs[:, :known]
        own = [number for node in nodes for number in rows_at[node]]
        if len(own) > len(nodes):
            places = [place for place, node in enumerate(nodes) for _ in rows_at[node]]
            log_probs = log_probs[send(host_tensor(places), log_probs.device)]
        if temperature == 0:
            tokens = argmax(log_probs)
        else:
            tokens = _sample(log_probs, temperature, [rows[number][0].draw for number in own])
        chosen.append(tokens.masked_fill(log_probs[:, 0].isnan(), _NO_TOKEN))
        numbers += own
    found = dict(zip(numbers, torch.cat(chosen).tolist(), strict=True))
    if _NO_TOKEN in found.values():
        raise no_logits()
    return [found[number] for number in range(len(rows))]


def _sample(log_probs: torch.Tensor, temperature: float, draws: list[float]) -> torch.Tensor:
    # Apple's GPUs have no float64.
    precise = (log_probs.cpu() if log_probs.device.type == "mps" else log_probs).double()
    cumulative = (precise - precise.amax(-1, keepdim=True)).div_(temperature).exp_().cumsum_(-1)
    shares = send(torch.tensor(draws, dtype=torch.float64, device="cpu"), precise.device)
    tokens = torch.searchsorted(cumulative, (shares * cumulative[:, -1])[:, None], right=True)
    return tokens[:, 0].clamp_max(log_probs.shape[-1] - 1).to(log_probs.device)


def _finish(model: Model, draft: _Draft) -> Written:
    text = model.tokenizer.continuation(draft.written)
    # The limit may fall among the bytes of one character.
    return Written(text if draft.ended else text.rstrip("\ufffd"), cut_off=not draft.ended)
