"""Who does a run's problems: this process, more processes for the text alone, or Dask's workers."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from itertools import islice
from multiprocessing import resource_tracker
from types import ModuleType
from typing import NamedTuple

from pebble.concurrent import thread

from template_lens.errors import RunStoppedError
from template_lens.models.backend import Backend
from template_lens.runs.executing import work
from template_lens.runs.executing.work import Done, Identity, Job, Task

Outcomes = Generator[Done, None, None]


class Workers(NamedTuple):
    # None without a model.
    identity: Identity | None
    # Each problem as soon as it is done, in any order. Tasks are taken only when needed.
    do: Callable[[Iterator[Task]], Outcomes]


def with_model(model: Backend, job: Job) -> Workers:
    """A network has this process to itself. Any other model gets as many problems as it takes."""

    def in_turn(tasks: Iterator[Task]) -> Outcomes:
        for first in tasks:
            batch = [first, *islice(tasks, work.batch_size(first, model.info) - 1)]
            for task in batch if first.answer else work.write_answers(model, job, batch):
                yield work.finish(model, job, task)

    # These threads are daemons, so Ctrl-C does not wait for a slow reply.
    start = partial(thread(work.finish), model, job)
    at_once = partial(_in_flight, start, model.at_once)
    return Workers(work.identify(model), in_turn if model.can("inspect") else at_once)


def without_model(job: Job, processes: int) -> Workers:
    def in_turn(tasks: Iterator[Task]) -> Outcomes:
        return (work.finish(None, job, task) for task in tasks)

    def in_processes(tasks: Iterator[Task]) -> Outcomes:
        spawn = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(processes, spawn, _watch_the_run) as pool:

            def start(task: Task) -> Future[Done]:
                with detached():
                    return pool.submit(work.finish, None, job, task)

            try:
                yield from _in_flight(start, 2 * processes, tasks)
            except BrokenExecutor:
                raise RunStoppedError(
                    "A worker died, most likely for want of memory. Use fewer workers."
                ) from None

    return Workers(None, in_turn if processes == 1 else in_processes)


def _in_flight(start: Callable[[Task], Future[Done]], most: int, tasks: Iterator[Task]) -> Outcomes:
    """After a fault that stops the run, the problems that are under way are still awaited."""
    running: set[Future[Done]] = set()
    stop: BaseException | None = None
    while running := running | {*map(start, islice(tasks, 0 if stop else most - len(running)))}:
        done, running = wait(running, return_when=FIRST_COMPLETED)
        for future in done:
            if future.exception():
                stop = stop or future.exception()
            else:
                yield future.result()
    if stop:
        raise stop


def _watch_the_run() -> None:
    thread(_end_with_the_run)()


def _end_with_the_run() -> None:
    """A worker whose run was killed would wait for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@contextmanager
def detached() -> Iterator[None]:
    """A process that is started here neither runs the user's script again nor sees Ctrl-C."""
    has_signals = hasattr(signal, "pthread_sigmask")
    if has_signals:
        # Starting the tracker unblocks the signal, so it must start first.
        resource_tracker.ensure_running()
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script
        if has_signals:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
