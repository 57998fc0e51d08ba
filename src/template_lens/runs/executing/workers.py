"""Who does a run's steps. This process does, unless the user asks for a cluster."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from template_lens.runs.executing.job import Done, Identity, Job, Step, Task

if TYPE_CHECKING:
    from template_lens.models.model import Model

# Writing is bound by reading the weights, so a batch of answers costs little more than one.
ANSWERS_AT_ONCE = 16


class Workers(Protocol):
    def identify(self) -> Identity:
        """Load the model, and say which it is."""

    def work(self, job: Job, tasks: Iterator[Task]) -> Iterator[Done]:
        """Each problem as soon as it is done, in any order. Tasks are taken only when needed."""


class InProcess:
    def __init__(self, model: "Model") -> None:
        self.model = model

    def identify(self) -> Identity:
        from template_lens.runs.executing.steps import identify

        return identify(self.model)

    def work(self, job: Job, tasks: Iterator[Task]) -> Iterator[Done]:
        from template_lens.runs.executing.steps import perform

        backlog = Backlog(tasks)
        while step := backlog.take():
            yield from backlog.sort(perform(self.model, job, step))


class Backlog:
    """The steps still to do. Answers that are written get analysed before more are written."""

    def __init__(self, tasks: Iterator[Task]) -> None:
        self._steps = _in_steps(tasks)
        self._written: deque[Task] = deque()

    def take(self) -> Step | None:
        return [self._written.popleft()] if self._written else next(self._steps, None)

    def sort(self, returned: list[Task | Done]) -> list[Done]:
        """Keep the tasks that need another step, and give back those that are done."""
        self._written.extend(task for task in returned if isinstance(task, Task))
        return [done for done in returned if isinstance(done, Done)]


def _in_steps(tasks: Iterator[Task]) -> Iterator[Step]:
    unwritten: Step = []
    for task in tasks:
        if task.needs_answer:
            unwritten.append(task)
        else:
            yield [task]
        if len(unwritten) == ANSWERS_AT_ONCE:
            yield unwritten
            unwritten = []
    if unwritten:
        yield unwritten


def locate(name: str) -> str:
    """A model's name in the one form that means the same from any working directory."""
    try:
        folder = Path(name).expanduser()
        return str(folder.resolve()) if name and folder.is_dir() else name
    except (OSError, RuntimeError):
        return name
