"""The work of a run that has no model. Nothing here imports torch."""

from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from itertools import islice

from template_lens.analysis.vary import vary_answer
from template_lens.results.files import to_json
from template_lens.runs.executing.analyses import answer_of, problem_of
from template_lens.runs.executing.faults import fault_of
from template_lens.runs.executing.interrupts import interrupts_held
from template_lens.runs.executing.job import Done, Job, RunStoppedError, Task
from template_lens.runs.executing.preparing import start_helpers

_TASKS_PER_WORKER = 2


class TextOnly:
    def __init__(self, workers: int = 1) -> None:
        self._workers = workers

    def identify(self) -> None:
        """There is no model."""

    def work(self, job: Job, tasks: Iterator[Task]) -> Generator[Done, None, None]:
        if self._workers == 1:
            return (_vary(job, task) for task in tasks)
        return self._in_helpers(job, tasks)

    def _in_helpers(self, job: Job, tasks: Iterator[Task]) -> Generator[Done, None, None]:
        helpers = start_helpers(self._workers)
        running: set[Future[Done]] = set()
        try:
            while True:
                for task in islice(tasks, _TASKS_PER_WORKER * self._workers - len(running)):
                    with interrupts_held():
                        running.add(helpers.submit(_vary, job, task))
                if not running:
                    return
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        except BrokenExecutor:
            raise RunStoppedError(
                "A worker died, most likely for want of memory. Use fewer workers."
            ) from None
        finally:
            # Killing them while tasks are queued makes loky print a traceback.
            helpers.shutdown()


def _vary(job: Job, task: Task) -> Done:
    try:
        result = vary_answer(problem_of(task), answer_of(task), job.settings_for(task.entry))
        return Done(task.entry, to_json(result.to_dict()))
    except Exception as error:
        return Done(task.entry, fault_of(error))
