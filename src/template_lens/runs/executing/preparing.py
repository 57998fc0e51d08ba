"""The text's work on the next problems, done in other processes while the model works.

It is only a head start: a problem that comes without it, for whatever reason, has the same work
done in its turn, and any error is raised there. The helpers import this, so it imports no torch.
"""

import signal
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from template_lens.analysis.text_half import setup_of
from template_lens.errors import TemplateLensError
from template_lens.runs.executing.analyses import answer_of, problem_of
from template_lens.runs.executing.interrupts import interrupts_held
from template_lens.runs.executing.job import Job, Task
from template_lens.text.carrying.setup import Setup

_MOST_HELPERS = 4
_TASKS_AHEAD = 64
# A helper whose run was killed ends by itself after this long.
_IDLE_SECONDS = 120


class Preparer:
    def __init__(self, job: Job, helpers: int) -> None:
        self._job, self._helpers = job, helpers
        self._executor: Any = None
        self._is_warm = False
        self._ahead: deque[tuple[Task, Future[Setup | None] | None]] = deque()

    def prepared(self, tasks: Iterable[Task]) -> Iterator[Task]:
        """The same tasks in the same order, each with its setup if that was made in time."""
        ahead = self._ahead
        for task in tasks:
            ahead.append((task, self._submit(task)))
            if len(ahead) > (_TASKS_AHEAD if self._helpers else 0):
                yield self._take(*ahead.popleft())
        while ahead:
            yield self._take(*ahead.popleft())

    def close(self) -> None:
        """Wait only for the work that has begun. Killing helpers with a queue trips loky up."""
        for _, future in self._ahead:
            if future is not None:
                future.cancel()
        if self._executor is not None:
            self._executor.shutdown()

    def _submit(self, task: Task) -> Future[Setup | None] | None:
        if not self._helpers or task.frozen is not None:
            return None
        try:
            with interrupts_held():
                self._executor = self._executor or start_helpers(self._helpers)
                future: Future[Setup | None] = self._executor.submit(_set_up, self._job, task)
        except Exception:
            # A helper died, or this process may not have children.
            self._helpers = 0
            return None
        future.add_done_callback(self._note_warm)
        return future

    def _note_warm(self, future: Future[Setup | None]) -> None:
        self._is_warm |= not future.cancelled()

    def _take(self, task: Task, future: Future[Setup | None] | None) -> Task:
        if future is None:
            return task
        # The model does not wait for the helpers to start.
        if self._is_warm:
            with suppress(Exception):
                return replace(task, setup=future.result())
        future.cancel()
        return task


@contextmanager
def preparer(job: Job, device: str) -> Iterator[Preparer]:
    """It has helpers only where cores are idle: a model on the CPU uses them all."""
    helpers = 0
    if job.analysis in ("classify", "trace") and device.partition(":")[0] != "cpu":
        from joblib import cpu_count

        helpers = min(_MOST_HELPERS, cpu_count() - 1)
    own = Preparer(job, helpers)
    try:
        yield own
    finally:
        own.close()


def start_helpers(helpers: int) -> Any:
    # Unlike multiprocessing, loky neither forks CUDA's state nor runs the user's script again.
    from joblib.externals.loky import ProcessPoolExecutor

    return ProcessPoolExecutor(
        helpers,
        timeout=_IDLE_SECONDS,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )


def _set_up(job: Job, task: Task) -> Setup | None:
    with suppress(TemplateLensError):
        return setup_of(problem_of(task), answer_of(task), job.settings_for(task.entry))
    return None
