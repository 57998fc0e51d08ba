"""Writing answers, through the reader, so that no checkpoint's generation settings apply.

All the rows step together, and rows that open alike share those tokens. A row's tokens depend on
its own context and seed alone, so it may start late, or be set aside when memory is short.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

import torch

from template_lens import progress
from template_lens.models.backend import Backend, Node, Start
from template_lens.models.devices import argmax
from template_lens.models.memory import out_of_memory
from template_lens.models.reader import LocalReader
from template_lens.models.tokenizer import Tokenizer
from template_lens.text.answer import Answer

# A row starts only if the cache has room for this many more tokens of each row.
_HEADROOM = 256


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


def generate(
    model: Backend, reader: LocalReader, starts: Sequence[Start], temperature: float
) -> list[Answer]:
    """The rest of each answer: greedy at temperature 0, and otherwise sampled by its own seed."""
    drafts = []
    for context, opening, limit, seed in starts:
        ids = model.tokenizer.encode(context, opening).ids
        model.require_room(len(ids) + 1)
        room = (model.context_length or len(ids) + limit) - len(ids)
        drafts.append(_Draft(ids, min(limit, room), Random(seed)))
    with progress.bar("Writing", sum(draft.room for draft in drafts)) as advance:
        _write(model.tokenizer, reader, drafts, temperature, advance)
    return [_finish(model.tokenizer, draft) for draft in drafts]


def _write(
    tokenizer: Tokenizer,
    reader: LocalReader,
    drafts: list[_Draft],
    temperature: float,
    advance: Callable[[int], None],
) -> None:
    """Step all the rows together. A row that ends gives its place to one that waits."""
    waiting, cache_tokens = drafts[::-1], reader.schedule.cache_tokens
    rows: list[_Row] = []
    while waiting or rows:
        if sum(node.depth for _, node in rows) > cache_tokens:
            _set_aside(reader, rows, waiting, cache_tokens)
        elif waiting:
            _start(reader, rows, waiting, cache_tokens)
        try:
            tokens = _next_tokens(reader, rows, tokenizer.size, temperature)
        except Exception as error:
            if len(rows) == 1 or not out_of_memory(error):
                raise
            cache_tokens = sum(node.depth for _, node in rows) // 2
            continue
        going, steps = [], 0
        for (draft, node), token in zip(rows, tokens, strict=True):
            draft.ended = token in tokenizer.stop_ids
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


def _set_aside(reader: LocalReader, rows: list[_Row], waiting: list[_Draft], room: int) -> None:
    """Make the newest rows wait, until the cache has room for the rest."""
    used = sum(node.depth for _, node in rows)
    while used > room and len(rows) > 1:
        draft, node = rows.pop()
        waiting.append(draft)
        used -= node.depth
    reader.keep([node for _, node in rows])


def _start(reader: LocalReader, rows: list[_Row], waiting: list[_Draft], room: int) -> None:
    """Start as many rows as there is room for. A network's own cache starts all in one pass."""
    in_waves = reader.starts_in_waves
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


def _next_tokens(
    reader: LocalReader, rows: list[_Row], known: int, temperature: float
) -> list[int]:
    rows_at: dict[Node, list[int]] = {}
    for number, (_, node) in enumerate(rows):
        rows_at.setdefault(node, []).append(number)
    found: dict[int, int] = {}
    for nodes, log_probs in reader.distributions(list(rows_at)):
        numbers = [number for node in nodes for number in rows_at[node]]
        places = [place for place, node in enumerate(nodes) for _ in rows_at[node]]
        # A vocabulary may be wider than its tokenizer.
        log_probs = log_probs[places, :known]
        draws = [rows[number][0].draw for number in numbers]
        tokens = _sample(log_probs, temperature, draws) if temperature else argmax(log_probs)
        found.update(zip(numbers, tokens.tolist(), strict=True))
    return [found[number] for number in range(len(rows))]


def _sample(log_probs: torch.Tensor, temperature: float, draws: list[float]) -> torch.Tensor:
    # Apple's GPUs have no float64.
    precise = (log_probs.cpu() if log_probs.device.type == "mps" else log_probs).double()
    cumulative = (precise - precise.amax(-1, keepdim=True)).div_(temperature).exp_().cumsum_(-1)
    shares = precise.new_tensor(draws)
    tokens = torch.searchsorted(cumulative, (shares * cumulative[:, -1])[:, None], right=True)
    return tokens[:, 0].clamp_max(log_probs.shape[-1] - 1)


def _finish(tokenizer: Tokenizer, draft: _Draft) -> Answer:
    text = tokenizer.continuation(draft.written)
    # The limit may fall among the bytes of one character.
    return Answer(text if draft.ended else text.rstrip("\ufffd"), "model", not draft.ended)
