"""What is done with each problem, here or on a worker. What goes wrong stays with its problem.

torch is imported only for a model that has a network.
"""

import hashlib
import re
import sys
import traceback
from dataclasses import dataclass, replace
from typing import NamedTuple

from template_lens import progress
from template_lens.analysis.reading.contexts import context_of, resolved, write
from template_lens.analysis.vary import vary_answer
from template_lens.errors import RunStoppedError, TemplateLensError
from template_lens.models.backend import Ability, Backend, require
from template_lens.models.schedule import schedule_for
from template_lens.results.files import to_json
from template_lens.results.kinds import AnswerResult, Answers, Result
from template_lens.results.records import ModelInfo
from template_lens.results.settings import Settings
from template_lens.runs.storing.records import Analysis, Entry, Fault, problem_seed
from template_lens.text.answer import Answer
from template_lens.text.grading.grade import is_solved
from template_lens.text.problem import Problem
from template_lens.text.slots.slot import resolve_slots, traceable_slots

_SAMPLED_WEIGHTS = 256
# These are not the data's fault, so a resumed run tries them again.
_PASSING_REASONS = ("out of memory", "failed at the server")
# This remedy is for a single problem: `run` has no such flag.
_SLOT_FLAG = re.compile(r"Name [^.]* with --slot\b[^.]*\.")


@dataclass(frozen=True)
class Job:
    """What to do with every problem."""

    analysis: Analysis
    settings: Settings

    def settings_for(self, entry: Entry) -> Settings:
        """The problem's own settings. Its seed depends on no other problem, nor on its place."""
        seed = problem_seed(self.settings.seed, entry)
        system = entry.system if self.settings.system is None else self.settings.system
        return self.settings.model_copy(update={"seed": seed, "system": system})

    def prepare(self, model: object) -> Backend:
        """The model, ready for this job. One that cannot do it is refused."""
        ability: Ability | None = None
        if self.analysis in ("classify", "trace"):
            ability = "score" if self.settings.method == "paper" else "read"
        return require(model, ability, f"--analysis {self.analysis}")


@dataclass(frozen=True)
class Task:
    """One problem on its way to a result."""

    entry: Entry
    # None until the model has written it.
    answer: Answer | None = None
    # The reference run's result, whose variants are to be scored.
    frozen: AnswerResult | None = None

    @property
    def problem(self) -> Problem:
        entry = self.entry
        given = self.answer.text if self.answer and self.answer.by == "user" else None
        return Problem(entry.prompt, given or None, entry.slots, entry.prefix, entry.solution)


class Done(NamedTuple):
    entry: Entry
    # The result's JSON, or why there is none.
    outcome: str | Fault


class Identity(NamedTuple):
    """Which model a request turned out to be."""

    model: ModelInfo
    weights: str


def identify(model: Backend) -> Identity:
    """Where the weights cannot be seen, the name and the way of asking stand in for them."""
    digest = hashlib.sha256()
    if not model.can("inspect"):
        digest.update(f"{model.info.name} {model.can('continue')}".encode())
        return Identity(model.info, digest.hexdigest()[:16])
    for weight in model.network.parameters():  # type: ignore[attr-defined]
        if not weight.is_meta:  # offloaded to disk
            flat = weight.detach().flatten()
            # An odd stride does not keep to one column of a matrix.
            sample = flat[:: len(flat) // _SAMPLED_WEIGHTS | 1]
            digest.update(sample.cpu().float().numpy().tobytes())
    return Identity(model.info, digest.hexdigest()[:16])


def batch_size(first: Task, model: ModelInfo) -> int:
    """A network writes many answers at once. They are analysed one at a time."""
    return 1 if first.answer else schedule_for(model.device).rows


def write_answers(model: Backend, job: Job, batch: list[Task]) -> list[Task | Done]:
    """Each task with its answer, or with the fault that it alone has."""
    refused: list[Task | Done] = []
    fit = []
    for task in batch:
        try:
            _check_slots(job, task.problem)
            fit.append(task)
        except Exception as error:
            refused.append(Done(task.entry, _fault_of(error)))
    return refused + _write(model, job, fit) if fit else refused


def _write(model: Backend, job: Job, batch: list[Task]) -> list[Task | Done]:
    settings = [job.settings_for(task.entry) for task in batch]
    try:
        with progress.quiet():
            answers = write(model, [task.problem for task in batch], settings)
        return [replace(task, answer=own) for task, own in zip(batch, answers, strict=True)]
    except Exception as error:
        if len(batch) == 1:
            return [Done(batch[0].entry, _fault_of(error))]
    # Outside the handler, whose traceback would hold on to the batch's memory.
    half = len(batch) // 2
    return _write(model, job, batch[:half]) + _write(model, job, batch[half:])


def finish(model: Backend | None, job: Job, task: Task | Done) -> Done:
    """Write the problem's answer, if it has none yet, and analyse it."""
    if model and isinstance(task, Task) and task.answer is None:
        [task] = write_answers(model, job, [task])
    if isinstance(task, Done):
        return task
    try:
        with progress.quiet():
            return Done(task.entry, to_json(analyse(model, job, task).to_dict()))
    except Exception as error:
        return Done(task.entry, _fault_of(error))


def analyse(model: Backend | None, job: Job, task: Task) -> Result:
    assert task.answer is not None
    problem, answer, settings = task.problem, task.answer, job.settings_for(task.entry)
    if job.analysis == "answers":
        return _graded(model, problem, answer, settings)
    if model is None:
        return vary_answer(problem, answer, settings)
    if job.analysis == "stress":
        from template_lens.analysis.stress.stress import stress_answer

        return stress_answer(model, problem, answer, settings)
    from template_lens.analysis.classify.classify import classify_answer, rescore
    from template_lens.analysis.trace.trace import trace_answer

    if task.frozen is not None:
        return rescore(model, task.frozen, settings)
    scored = trace_answer if job.analysis == "trace" else classify_answer
    return scored(model, problem, answer, settings)


def _graded(model: Backend | None, problem: Problem, answer: Answer, settings: Settings) -> Answers:
    context = model and context_of(model, problem.prompt, problem.prefix, settings, answer)
    before = context.text if context else ""
    return Answers(
        model=model.info if model else None,
        settings=resolved(settings, context) if context else {},
        prefix=problem.prefix,
        prompt=problem.prompt,
        context=before,
        answer=answer.text,
        solution=problem.solution,
        solved=is_solved(answer.text, problem.solution, problem.prompt, before or problem.prompt),
        answer_by=answer.by,
        cut_off=answer.cut_off,
        notes=model.notes if model else (),
    )


def _check_slots(job: Job, problem: Problem) -> None:
    """An answer is not worth writing for a problem that the analysis will refuse."""
    if job.analysis != "answers":
        find = traceable_slots if job.analysis == "trace" else resolve_slots
        find(problem, job.settings.kinds)


def _fault_of(error: Exception) -> Fault:
    """Why a problem has no result. A server's fault would strike all alike, so it stops the run."""
    if isinstance(error, TemplateLensError):
        if error.reason == "server":
            raise RunStoppedError(str(error), "server") from None
        message = _SLOT_FLAG.sub('Name what to vary in a "slots" column.', str(error))
        return Fault(reason=error.reason, message=message, retry=error.reason in _PASSING_REASONS)
    summary = traceback.format_exception_only(error)[0].strip()
    if _is_out_of_memory(error):
        return Fault(reason="out of memory", message=summary, retry=True)
    place = traceback.extract_tb(error.__traceback__)[-1]
    message = f"{summary} (in {place.name}, line {place.lineno}). Please report this."
    return Fault(reason="internal error", message=message, retry=True)


def _is_out_of_memory(error: Exception) -> bool:
    if "torch" not in sys.modules:
        return isinstance(error, MemoryError)
    from template_lens.models.memory import out_of_memory

    return out_of_memory(error)
