"""A run's work on Dask. Problems and results travel over the network, so no disk is shared.

Dask itself would wait for ever for a worker, or for a scheduler that has gone silent. So every
wait here is short, and between waits the cluster must show that it is alive.
"""

import asyncio
import logging
import os
import secrets
import time
from collections import deque
from collections.abc import Collection, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any

from dask.system import CPU_COUNT
from distributed import Client, KilledWorker, LocalCluster

from template_lens import progress
from template_lens.errors import RunStoppedError, TemplateLensError
from template_lens.models.request import ModelRequest
from template_lens.runs.executing import remote
from template_lens.runs.executing.resume import locate
from template_lens.runs.executing.work import Done, Identity, Job, Task, batch_size
from template_lens.runs.executing.workers import Outcomes, Workers, detached
from template_lens.runs.storing.records import Fault

LOOPBACK = "127.0.0.1"
CONNECT_SECONDS = 15.0
# How long a run waits with no worker, or with no word from the scheduler.
PATIENCE_SECONDS = 60.0
_POLL_SECONDS = 2.0
_BATCHES_PER_WORKER = 2

_WORKER_DIED = Fault(
    reason="worker died",
    message="Workers kept dying on this problem, most likely for want of memory. Resume with "
    "fewer workers or with more memory for each.",
    retry=True,
)


@contextmanager
def local_cluster(request: ModelRequest, job: Job, workers: int) -> Iterator[Workers]:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    threads = max(1, (int(asked) if asked.isdigit() else CPU_COUNT) // workers)
    with _silenced(), _environment_kept():
        with detached():
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                processes=True,
                host=LOOPBACK,
                # The scheduler serves HTTP even with no dashboard, by default on every interface.
                dashboard_address=f"{LOOPBACK}:0",
                scheduler_kwargs={"dashboard": False},
                # Dask would take the model for a leak, and pause its worker for good.
                memory_limit=0,
                silence_logs=logging.CRITICAL,
            )
        try:
            with joined(request, job, cluster.scheduler_address, threads) as hands:
                yield hands
        finally:
            with suppress(Exception):
                cluster.close(timeout=CONNECT_SECONDS)


@contextmanager
def joined(
    request: ModelRequest, job: Job, address: str, threads: int | None = None
) -> Iterator[Workers]:
    with _silenced():
        try:
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise TemplateLensError(
                f"Cannot reach a Dask scheduler at {address}: {error}. Start one with "
                "`dask scheduler`, and give the address that it prints."
            ) from None
        setup = remote.Setup(request, locate(request.name), secrets.token_hex(8), threads)
        try:
            cluster = _Cluster(client, address, setup)
            identity = cluster.identify()
            yield Workers(identity, partial(cluster.do, identity, job))
        finally:
            with suppress(Exception):
                client.close(timeout=_POLL_SECONDS)


def deal(tasks: Iterator[Task], identity: Identity, workers: int) -> list[list[Task]]:
    """The next batch for each worker. They are even, so that a small run keeps all busy too."""
    dealt = list(islice(tasks, 1))
    if dealt:
        dealt += islice(tasks, batch_size(dealt[0], identity.model) * workers - 1)
    return [dealt[hand::workers] for hand in range(min(workers, len(dealt)))]


class _Cluster:
    def __init__(self, client: Any, address: str, setup: remote.Setup) -> None:
        self._client = client
        self._address = address
        self._setup = setup
        self._workers = 0
        self._checked = self._healthy = time.monotonic()
        self._said_waiting = False

    def identify(self) -> Identity:
        self._check_health()
        # The first reply is enough, but this way all the workers load at once.
        loading = [self._submit(remote.identify) for _ in range(max(1, self._workers))]
        while not (done := self._finished(loading)):
            pass
        if isinstance(done[0].exception(), KilledWorker):
            raise RunStoppedError(
                "Workers kept dying as they loaded the model, most likely for want of memory. "
                "Use fewer workers, or give each more memory."
            )
        identity: Identity = done[0].result()
        return identity

    def do(self, identity: Identity, job: Job, tasks: Iterator[Task]) -> Outcomes:
        # Dask blames every batch that a dying worker held, so each suspect gets a turn alone.
        suspects = yield from self._do(identity, job, tasks)
        for task in suspects:
            if (yield from self._do(identity, job, iter([task]))):
                yield Done(task.entry, _WORKER_DIED)

    def _do(
        self, identity: Identity, job: Job, tasks: Iterator[Task]
    ) -> Generator[Done, None, list[Task]]:
        """Yield what gets done, and return the tasks whose workers kept dying."""
        waiting: deque[list[Task]] = deque()
        running: dict[Future[Any], list[Task]] = {}
        suspects: list[Task] = []
        while True:
            workers = max(1, self._workers)
            while len(running) < _BATCHES_PER_WORKER * workers:
                waiting += [] if waiting else deal(tasks, identity, workers)
                if not waiting:
                    break
                batch = waiting.popleft()
                running[self._submit(remote.perform, identity, job, batch)] = batch
            if not running:
                return suspects
            for future in self._finished(running):
                batch = running.pop(future)
                if isinstance(future.exception(), KilledWorker):
                    suspects += batch
                    continue
                yield from (done for done in future.result() if isinstance(done, Done))
                # Answers that are written get analysed before more are written.
                waiting.extendleft([task] for task in future.result() if isinstance(task, Task))

    def _submit(self, function: Any, *arguments: Any) -> Future[Any]:
        """The call's value, once it has arrived here. Dask redoes one that a worker took down."""
        if self._client.status != "running":
            raise self._lost()
        # Dask would look inside lists and dataclasses for tasks of its own, and rebuild them.
        call = partial(function, self._setup, *arguments)
        sent = self._client.submit(call, key=f"{function.__name__}-{secrets.token_hex(16)}")
        return asyncio.run_coroutine_threadsafe(self._value(sent), self._client.loop.asyncio_loop)

    async def _value(self, sent: Any) -> Any:
        try:
            return await sent
        except (TemplateLensError, KilledWorker):
            raise
        except (Exception, asyncio.CancelledError) as error:
            if sent.status != "error":
                raise self._lost() from None
            raise RunStoppedError(
                f"The cluster could not do its work: {type(error).__name__}: {error}. Install the "
                "same template-lens[cluster] on the scheduler and on every worker."
            ) from None
        finally:
            sent.release()

    def _finished(self, futures: Collection[Future[Any]]) -> list[Future[Any]]:
        """Those that are done after a short wait. Successes come first, so that none is lost."""
        overdue = time.monotonic() - self._checked > _POLL_SECONDS
        if overdue and not any(future.done() for future in futures):
            self._check_health()
        done = wait(futures, _POLL_SECONDS, FIRST_COMPLETED).done
        return sorted(done, key=lambda future: future.exception() is not None)

    def _check_health(self) -> None:
        """Count the workers that take work, and stop if there have been none for too long."""
        if self._client.status != "running":
            raise self._lost()
        try:
            workers = self._client.sync(self._running_workers, callback_timeout=PATIENCE_SECONDS)
        except (OSError, AttributeError):  # a client that loses its scheduler sets it to None
            raise self._lost() from None
        self._workers, self._checked = workers, time.monotonic()
        if workers:
            self._healthy, self._said_waiting = self._checked, False
        elif self._checked - self._healthy > PATIENCE_SECONDS:
            raise RunStoppedError(
                f"The scheduler at {self._address} has had no working worker for "
                f"{PATIENCE_SECONDS:.0f} s. Start some with `dask worker {self._address} "
                "--memory-limit 0`."
            )
        elif not self._said_waiting:
            self._said_waiting = True
            progress.note(f"Waiting up to {PATIENCE_SECONDS:.0f} s for a worker.")

    async def _running_workers(self) -> int:
        return len(await self._client.scheduler.ncores_running())

    def _lost(self) -> RunStoppedError:
        return RunStoppedError(f"Lost the scheduler at {self._address}. Start it again.")


@contextmanager
def _environment_kept() -> Iterator[None]:
    """Dask sets its workers' variables, such as OMP_NUM_THREADS=1, in this process too."""
    before = dict(os.environ)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


@contextmanager
def _silenced() -> Iterator[None]:
    """Dask logs a traceback for each lost connection. The run says what matters instead."""
    loggers = [logging.getLogger(name) for name in ("distributed", "tornado")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)
