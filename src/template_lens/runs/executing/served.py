"""A run's steps with a served model. Nothing here imports torch.

Each problem is a request of its own, so a server's fault costs no answer that has arrived.
"""

import hashlib
import threading
from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from multiprocessing.pool import ThreadPool

from template_lens import progress
from template_lens.analysis.reading.answers import write
from template_lens.models.served.model import REQUESTS_AT_ONCE, ServedModel
from template_lens.results.files import to_json
from template_lens.runs.executing.analyses import analyse_writing, check_problem, problem_of
from template_lens.runs.executing.faults import fault_of
from template_lens.runs.executing.job import Done, Identity, Job, RunStoppedError, Task

_TASKS_AT_ONCE = 8 * REQUESTS_AT_ONCE


class Served:
    def __init__(self, model: ServedModel) -> None:
        self._model = model

    def identify(self) -> Identity:
        """The weights cannot be seen. The name, and the way in which it is asked, stand in."""
        known = f"{self._model.info.name} {self._model.continues}"
        return Identity(self._model.info, hashlib.sha256(known.encode()).hexdigest()[:16])

    def work(self, job: Job, tasks: Iterator[Task]) -> Generator[Done, None, None]:
        stopping = threading.Event()
        stop: RunStoppedError | None = None
        # One stress test already makes as many requests at once as the server should get.
        with ThreadPool(REQUESTS_AT_ONCE if job.analysis == "answers" else 1) as pool:
            try:
                while not stop and (batch := list(islice(tasks, _TASKS_AT_ONCE))):
                    for outcome in pool.imap_unordered(partial(self._do, job, stopping), batch):
                        if isinstance(outcome, Done):
                            yield outcome
                        else:
                            stop = stop or outcome
            finally:
                stopping.set()
        if stop:
            raise stop

    def _do(self, job: Job, stopping: threading.Event, task: Task) -> Done | RunStoppedError | None:
        if stopping.is_set():
            return None
        try:
            with progress.quiet():
                return self._finish(job, task)
        except RunStoppedError as stop:
            stopping.set()
            return stop

    def _finish(self, job: Job, task: Task) -> Done:
        try:
            if task.needs_answer:
                check_problem(job, task)
                [answer] = write(self._model, [problem_of(task)], [job.settings_for(task.entry)])
                task = replace(task, answer=answer.text, by_model=True, cut_off=answer.cut_off)
            return Done(task.entry, to_json(analyse_writing(self._model, job, task).to_dict()))
        except Exception as error:
            return Done(task.entry, fault_of(error))
