"""Who does a run's steps. This process does, unless the user asks for a cluster."""

from __future__ import annotations

from collections import deque
from collections.abc import Generator, Iterator
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from template_lens.models.schedule import Schedule
from template_lens.runs.executing.job import Done, Identity, Job, Step, Task
from template_lens.runs.executing.preparing import preparer

if TYPE_CHECKING:
    from template_lens.models.model import Model


class Workers(Protocol):
    def identify(self) -> Identity:
        """Load the model, and say which it is."""

    def work(self, job: Job, tasks: Iterator[Task]) -> Generator[Done, None, None]:
        """Each problem as soon as it is done, in any order. Tasks are taken only when needed."""


class InProcess:
    def __init__(self, model: Model) -> None:
        self.model = model

    def identify(self) -> Identity:
        from template_lens.runs.executing.steps import identify

        return identify(self.model)

    def work(self, job: Job, tasks: Iterator[Task]) -> Generator[Done, None, None]:
        from template_lens.runs.executing.steps import analyse_each, write_answers

        model = self.model
        rows = model.open_reader().schedule.rows
        with preparer(job, model.info.device) as ahead:
            for needs_answer, alike in groupby(tasks, attrgetter("needs_answer")):
                if not needs_answer:
                    yield from analyse_each(model, job, ahead.prepared(alike))
                while step := list(islice(alike, rows)):
                    returned = write_answers(model, job, step)
                    yield from (done for done in returned if isinstance(done, Done))
                    written = (task for task in returned if isinstance(task, Task))
                    yield from analyse_each(model, job, ahead.prepared(written))


class Backlog:
    """A cluster's steps. Answers that are written get analysed before more are written."""

    def __init__(self, tasks: Iterator[Task], schedule: Schedule) -> None:
        self._tasks, self._schedule = tasks, schedule
        self._steps: deque[Step] = deque()

    def take(self, workers: int) -> Step | None:
        if not self._steps and (first := next(self._tasks, None)):
            size = self._schedule.rows if first.needs_answer else self._schedule.problems
            tasks = [first, *islice(self._tasks, size * workers - 1)]
            # Dealt out evenly, so that a small run keeps every worker busy too.
            for _, group in groupby(tasks, attrgetter("needs_answer")):
                alike = list(group)
                self._steps += filter(None, (alike[hand::workers] for hand in range(workers)))
        return self._steps.popleft() if self._steps else None

    def sort(self, returned: list[Task | Done]) -> list[Done]:
        """Keep the tasks that need another step, and give back those that are done."""
        written, size = [t for t in returned if isinstance(t, Task)], self._schedule.problems
        starts = reversed(range(0, len(written), size))
        self._steps.extendleft(written[start : start + size] for start in starts)
        return [done for done in returned if isinstance(done, Done)]


def locate(name: str) -> str:
    """A model's name in the one form that means the same from any working directory."""
    try:
        folder = Path(name).expanduser()
        return str(folder.resolve()) if name and folder.is_dir() else name
    except (OSError, RuntimeError):
        return name
