"""The work of a run that has no model. Nothing here imports torch."""

from collections.abc import Generator, Iterator

from template_lens.analysis.vary import vary_answer
from template_lens.results.files import to_json
from template_lens.runs.executing.analyses import answer_of, problem_of
from template_lens.runs.executing.faults import fault_of
from template_lens.runs.executing.job import Done, Job, Task


def vary_each(job: Job, tasks: Iterator[Task]) -> Generator[Done, None, None]:
    return (_vary(job, task) for task in tasks)


def _vary(job: Job, task: Task) -> Done:
    try:
        result = vary_answer(problem_of(task), answer_of(task), job.settings_for(task.entry))
        return Done(task.entry, to_json(result.to_dict()))
    except Exception as error:
        return Done(task.entry, fault_of(error))
