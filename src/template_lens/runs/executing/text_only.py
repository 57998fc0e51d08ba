"""The work of a run that has no model. Nothing here imports torch."""

from collections.abc import Iterator

from template_lens.analysis.vary import vary_answer
from template_lens.results.files import to_json
from template_lens.runs.executing.faults import fault_of
from template_lens.runs.executing.job import Done, Job, Task
from template_lens.text.answer import Answer


def vary_each(job: Job, tasks: Iterator[Task]) -> Iterator[Done]:
    return (_vary(job, task) for task in tasks)


def _vary(job: Job, task: Task) -> Done:
    try:
        problem, answer = task.entry.problem(task.answer), Answer(task.answer or "", "user")
        result = vary_answer(problem, answer, job.settings_for(task.entry))
        return Done(task.entry, to_json(result.to_dict()))
    except Exception as error:
        return Done(task.entry, fault_of(error))
