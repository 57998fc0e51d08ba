"""Several analyses at once on one model, with their reads joined into shared passes.

Each analysis is ordinary code that calls `Reader.read`. It runs in a greenlet, and that call
switches away until the pass is made. Greenlets take turns on one thread, so the same work always
makes the same passes, and Ctrl-C and time limits work as usual.

1. Start analyses while there is room. Each runs until it asks for a read.
2. Read what they all ask for together, and hand each its own chunks.
3. If that fails, read for each alone, so that the failure stays with its cause.
"""

import math
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Generic, NamedTuple, TypeVar

from greenlet import getcurrent, greenlet

from template_lens.errors import TemplateLensError
from template_lens.models.memory import out_of_memory
from template_lens.models.model import Model
from template_lens.models.reader import Chunk, Node, Reader

Item = TypeVar("Item")
Value = TypeVar("Value")

# More work than fills this many passes would only hold memory.
_PASSES_IN_FLIGHT = 4


class Outcome(NamedTuple, Generic[Item, Value]):
    item: Item
    value: Value | Exception
    # Its own time, and its share of the passes.
    seconds: float


def share_passes(
    model: Model,
    items: Iterable[Item],
    work: Callable[[Model, Item], Value],
    tokens: Callable[[Item], int],
) -> Iterator[Outcome[Item, Value]]:
    """What `work` gives or raises for each item, as soon as it is done.

    `tokens` estimates what an item's work will cache. Work whose failure may be another's doing
    is done again at the end, alone.
    """
    suspects = yield from _Pool(model, work, tokens).finish(iter(items))
    for item in suspects:
        yield from _Pool(model, work, tokens).finish(iter([item]))


class _Member(Reader):
    """One analysis' reader. Its tree is its own, and the pool reads it."""

    def __init__(self, job: "_Job", engine: Reader) -> None:
        super().__init__()
        self.schedule, self.rope_switch = engine.schedule, engine.rope_switch
        self._job = job
        self.kept: list[Node] | None = None
        job.readers.append(self)

    def read(self, nodes: Sequence[Node]) -> Iterator[Chunk]:
        request = _Request(self, dict.fromkeys(nodes))
        while request.unread:
            self._job.request = request
            yield self._job.pool.switch()

    def keep(self, nodes: Iterable[Node]) -> None:
        self.kept = list(nodes)


class _Request(NamedTuple):
    reader: _Member
    unread: dict[Node, None]


@dataclass(eq=False)
class _Job:
    """One analysis under way."""

    tokens: int
    turn: greenlet
    pool: greenlet = field(default_factory=getcurrent)
    readers: list[_Member] = field(default_factory=list)
    request: _Request | None = None
    seconds: float = 0.0
    had_company: bool = False

    def resume(self, given: Chunk | Model | Exception) -> None:
        """Run until it next waits for a chunk, or ends."""
        self.request, started = None, time.perf_counter()
        if isinstance(given, Exception):
            self.turn.throw(given)
        else:
            self.turn.switch(given)
        self.seconds += time.perf_counter() - started


class _Pool(Generic[Item, Value]):
    def __init__(
        self, model: Model, work: Callable[[Model, Item], Value], tokens: Callable[[Item], int]
    ) -> None:
        self._model, self._work, self._tokens = model, work, tokens
        self._engine = model.open_reader()
        self._jobs: dict[_Job, Item] = {}
        self._values: dict[_Job, Value | Exception] = {}

    def finish(self, items: Iterator[Item]) -> Generator[Outcome[Item, Value], None, list[Item]]:
        """Yield what gets done, and return the items that deserve a turn alone."""
        suspects: list[Item] = []
        try:
            for item in items:
                tokens = self._tokens(item)
                while not self._has_room(tokens):
                    self._read_together()
                    yield from self._collect(suspects)
                self._start(item, tokens)
                yield from self._collect(suspects)
            while self._jobs:
                self._read_together()
                yield from self._collect(suspects)
        finally:
            for job in self._jobs:
                job.turn.throw()
            # The jobs refer to this pool in a cycle, which must not hold the cache.
            del self._engine
        return suspects

    def _has_room(self, tokens: int) -> bool:
        schedule = self._engine.schedule
        room = min(schedule.cache_tokens, _PASSES_IN_FLIGHT * schedule.pass_tokens)
        tokens += sum(job.tokens for job in self._jobs)
        return not self._jobs or (len(self._jobs) < schedule.problems and tokens <= room)

    def _start(self, item: Item, tokens: int) -> None:
        def run(model: Model) -> None:
            try:
                self._values[job] = self._work(model, item)
            except Exception as error:
                self._values[job] = error

        job = _Job(tokens, greenlet(run))
        job.turn.gr_context = copy_context()
        self._jobs[job] = item
        if len(self._jobs) > 1:
            for other in self._jobs:
                other.had_company = True
        job.resume(replace(self._model, open_reader=lambda: _Member(job, self._engine)))

    def _collect(self, suspects: list[Item]) -> Iterator[Outcome[Item, Value]]:
        while self._values:
            job = next(iter(self._values))
            item, value = self._jobs.pop(job), self._values.pop(job)
            for reader in job.readers:
                self._engine.keep_under(reader.root, [])
            if job.had_company and _may_be_from_company(value):
                suspects.append(item)
            else:
                yield Outcome(item, value, job.seconds)

    def _read_together(self) -> None:
        for reader in (reader for job in self._jobs for reader in job.readers):
            if reader.kept is not None:
                self._engine.keep_under(reader.root, reader.kept)
                reader.kept = None
        # Under LongRoPE, texts on either side of the switch cannot share a pass.
        switch = self._engine.rope_switch or math.inf
        sides: dict[bool, dict[_Job, _Request]] = {}
        for job in self._jobs:
            if job.request:
                is_long = job.request.reader.finished_length > switch
                sides.setdefault(is_long, {})[job] = job.request
        for requests in sides.values():
            self._read_or_blame(requests)

    def _read_or_blame(self, requests: dict[_Job, _Request]) -> None:
        try:
            self._read(requests)
            return
        except Exception as error:
            if len(requests) == 1:
                ((job, request),) = requests.items()
                if job.request is request:
                    job.resume(error)
                return
        for job, request in requests.items():
            if job.request is request:
                self._read_or_blame({job: request})

    def _read(self, requests: dict[_Job, _Request]) -> None:
        """Each is charged every pass, and a share of the tokens and the time by what it asked."""
        engine = self._engine
        engine.finished_length = max(own.reader.finished_length for own in requests.values())
        owner = {node: job for job, request in requests.items() for node in request.unread}
        shares = {job: len(request.unread) / len(owner) for job, request in requests.items()}
        passes, tokens, started = engine.forward_passes, engine.tokens, time.perf_counter()
        for nodes, log_probs in engine.read(list(owner)):
            seconds = time.perf_counter() - started
            for job, request in requests.items():
                request.reader.forward_passes += engine.forward_passes - passes
                request.reader.tokens += round(shares[job] * (engine.tokens - tokens))
                job.seconds += shares[job] * seconds
            passes, tokens, start = engine.forward_passes, engine.tokens, 0
            for job, run in groupby(nodes, owner.__getitem__):
                own, request = list(run), requests[job]
                # It may have given up this read, or begun another inside it.
                if job.request is request:
                    for node in own:
                        del request.unread[node]
                    job.resume((own, log_probs[start : start + len(own)]))
                start += len(own)
            started = time.perf_counter()


def _may_be_from_company(value: object) -> bool:
    """Memory is shared, and so is a NaN: no mask keeps it from the rest of its block."""
    if isinstance(value, TemplateLensError) and value.reason == "no logits":
        return True
    return isinstance(value, Exception) and out_of_memory(value)
