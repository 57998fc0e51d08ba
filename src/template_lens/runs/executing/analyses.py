"""What each analysis makes of one problem of a run."""

from template_lens.analysis.classify.classify import classify_answer
from template_lens.analysis.classify.recording import rescore, resolved
from template_lens.analysis.reading.contexts import context_of
from template_lens.analysis.trace.trace import trace_answer
from template_lens.models.model import Model
from template_lens.results.answers import Answers
from template_lens.results.kinds import Result
from template_lens.runs.executing.job import Job, Task
from template_lens.text.answer import Answer
from template_lens.text.grading.grade import is_solved
from template_lens.text.problem import Problem
from template_lens.text.slots.slot import resolve_slots
from template_lens.text.slots.tracing_limit import traceable_slots

# An answer is not worth writing for a problem that the analysis will refuse.
_FIND_SLOTS = {"classify": resolve_slots, "trace": traceable_slots}


def check_problem(job: Job, task: Task) -> None:
    """Raise for a problem that the analysis would refuse, whatever its answer."""
    if job.analysis in _FIND_SLOTS:
        _FIND_SLOTS[job.analysis](problem_of(task), job.settings.kinds)


def analyse(model: Model, job: Job, task: Task) -> Result:
    settings = job.settings_for(task.entry)
    if task.frozen is not None:
        return rescore(model, task.frozen, settings)
    answer = Answer(task.answer or "", "model" if task.by_model else "user", task.cut_off)
    if job.analysis == "answers":
        context = context_of(model, task.entry.prompt, task.entry.prefix, settings)
        return Answers(
            model=model.info,
            settings=resolved(settings, context),
            prefix=task.entry.prefix,
            prompt=task.entry.prompt,
            answer=answer.text,
            solution=task.entry.solution,
            solved=is_solved(answer.text, task.entry.solution, task.entry.prompt, context.text),
            answer_by=answer.by,
            cut_off=answer.cut_off,
        )
    if job.analysis == "trace":
        return trace_answer(model, problem_of(task), answer, settings)
    return classify_answer(model, problem_of(task), answer, settings)


def problem_of(task: Task) -> Problem:
    return task.entry.problem(None if task.by_model else task.answer)
