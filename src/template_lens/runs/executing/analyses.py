"""What each analysis makes of one problem of a run. Only those that score import torch."""

from typing import TYPE_CHECKING

from template_lens.analysis.reading.contexts import context_of, resolved
from template_lens.analysis.stress.stress import stress_answer
from template_lens.results.answers import Answers
from template_lens.results.kinds import Result
from template_lens.results.settings import Settings
from template_lens.runs.executing.job import Job, Task
from template_lens.text.answer import Answer
from template_lens.text.grading.grade import is_solved
from template_lens.text.problem import Problem
from template_lens.text.slots.slot import resolve_slots
from template_lens.text.slots.tracing_limit import traceable_slots

if TYPE_CHECKING:
    from template_lens.models.model import Model
    from template_lens.models.served.model import ServedModel

# The analyses for which a model need only write, as a served one does.
WRITING_ANALYSES = ("answers", "stress")

# An answer is not worth writing for a problem that the analysis will refuse.
_FIND_SLOTS = {"classify": resolve_slots, "stress": resolve_slots, "trace": traceable_slots}


def check_problem(job: Job, task: Task) -> None:
    """Raise for a problem that the analysis would refuse, whatever its answer."""
    if job.analysis in _FIND_SLOTS:
        _FIND_SLOTS[job.analysis](problem_of(task), job.settings.kinds)


def analyse(model: "Model", job: Job, task: Task) -> Result:
    from template_lens.analysis.classify.classify import classify_answer
    from template_lens.analysis.classify.recording import rescore
    from template_lens.analysis.trace.trace import trace_answer

    if job.analysis in WRITING_ANALYSES:
        return analyse_writing(model, job, task)
    settings = job.settings_for(task.entry)
    if task.frozen is not None:
        return rescore(model, task.frozen, settings)
    scored = trace_answer if job.analysis == "trace" else classify_answer
    return scored(model, problem_of(task), answer_of(task), settings, setup=task.setup)


def analyse_writing(model: "Model | ServedModel", job: Job, task: Task) -> Result:
    written = stress_answer if job.analysis == "stress" else _answers
    return written(model, problem_of(task), answer_of(task), job.settings_for(task.entry))


def problem_of(task: Task) -> Problem:
    entry = task.entry
    answer = None if task.by_model else task.answer
    return Problem(entry.prompt, answer, entry.slots, entry.prefix, entry.solution)


def answer_of(task: Task) -> Answer:
    return Answer(task.answer or "", "model" if task.by_model else "user", task.cut_off)


def _answers(
    model: "Model | ServedModel", problem: Problem, answer: Answer, settings: Settings
) -> Answers:
    context = context_of(model, problem.prompt, problem.prefix, settings, answer)
    return Answers(
        model=model.info,
        settings=resolved(settings, context),
        prefix=problem.prefix,
        prompt=problem.prompt,
        context=context.text,
        answer=answer.text,
        solution=problem.solution,
        solved=is_solved(answer.text, problem.solution, problem.prompt, context.text),
        answer_by=answer.by,
        cut_off=answer.cut_off,
        notes=model.notes,
    )
