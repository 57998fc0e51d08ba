"""A run's steps on Dask. Problems and results travel over the network, so no disk is shared.

Dask itself would wait for ever for a worker, or for a scheduler that has gone silent. So every
wait here is short, and between waits the cluster must show that it is alive.
"""

import asyncio
import logging
import os
import secrets
import time
from collections.abc import Collection, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from dask.system import CPU_COUNT
from distributed import Client, KilledWorker, LocalCluster

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.models.request import ModelRequest
from template_lens.models.schedule import schedule_for
from template_lens.runs.executing import remote
from template_lens.runs.executing.interrupts import interrupts_held
from template_lens.runs.executing.job import (
    Done,
    Identity,
    Job,
    RunStoppedError,
    Step,
    Task,
)
from template_lens.runs.executing.workers import Backlog, locate
from template_lens.runs.storing.records import Fault

LOOPBACK = "127.0.0.1"
CONNECT_SECONDS = 15.0
# How long a run waits with no worker, or with no word from the scheduler.
PATIENCE_SECONDS = 60.0
_POLL_SECONDS = 2.0
_STEPS_PER_WORKER = 2

_WORKER_DIED = Fault(
    reason="worker died",
    message="Workers kept dying on this problem, most likely for want of memory. Resume with "
    "fewer workers or with more memory for each.",
    retry=True,
)


@contextmanager
def local_cluster(request: ModelRequest, workers: int) -> Iterator["Cluster"]:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    threads = max(1, (int(asked) if asked.isdigit() else CPU_COUNT) // workers)
    with _silenced():
        with interrupts_held():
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
            with joined(request, cluster.scheduler_address, threads) as joined_cluster:
                yield joined_cluster
        finally:
            with suppress(Exception):
                cluster.close(timeout=CONNECT_SECONDS)


@contextmanager
def joined(request: ModelRequest, address: str, threads: int | None = None) -> Iterator["Cluster"]:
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
            yield Cluster(client, address, setup)
        finally:
            with suppress(Exception):
                client.close(timeout=_POLL_SECONDS)


class Cluster:
    def __init__(self, client: Any, address: str, setup: remote.Setup) -> None:
        self._client = client
        self._address = address
        self._setup = setup
        self._identity: Identity | None = None
        self._workers = 0
        self._checked = self._healthy = time.monotonic()
        self._said_waiting = False
        self._loading: list[Future[Any]] = []

    def identify(self) -> Identity:
        if not self._loading:
            self._check_health()
            # The first reply is enough, but this way all the workers load at once.
            self._loading = [self._submit(remote.identify) for _ in range(max(1, self._workers))]
        try:
            while self._identity is None:
                if done := self._finished(self._loading):
                    self._identity = done[0].result()
        except KilledWorker:
            raise RunStoppedError(
                "Workers kept dying as they loaded the model, most likely for want of memory. "
                "Use fewer workers, or give each more memory."
            ) from None
        return self._identity

    def work(self, job: Job, tasks: Iterator[Task]) -> Generator[Done, None, None]:
        # Dask blames every step that a dying worker held, so each suspect gets a turn alone.
        suspects = yield from self._work(job, tasks)
        for task in suspects:
            if (yield from self._work(job, iter([task]))):
                yield Done(task.entry, _WORKER_DIED)

    def _work(self, job: Job, tasks: Iterator[Task]) -> Generator[Done, None, list[Task]]:
        """Yield what gets done, and return the tasks whose workers kept dying."""
        identity = self.identify()
        backlog = Backlog(tasks, schedule_for(identity.info.device))
        running: dict[Future[Any], Step] = {}
        suspects: list[Task] = []
        while True:
            workers = max(1, self._workers)
            while len(running) < _STEPS_PER_WORKER * workers and (step := backlog.take(workers)):
                running[self._submit(remote.perform, identity, job, step)] = step
            if not running:
                return suspects
            for future in self._finished(running):
                step = running.pop(future)
                if isinstance(future.exception(), KilledWorker):
                    suspects += step
                else:
                    yield from backlog.sort(future.result())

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
                f"The cluster could not run a step: {type(error).__name__}: {error}. Install the "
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
