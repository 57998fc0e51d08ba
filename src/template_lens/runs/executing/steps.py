"""What a worker does with the model. Whatever goes wrong with a problem stays with that problem."""

import hashlib
import re
import traceback
from dataclasses import replace

import torch

from template_lens import progress
from template_lens.analysis.reading.answers import write
from template_lens.errors import TemplateLensError
from template_lens.models.memory import out_of_memory
from template_lens.models.model import Model
from template_lens.results.files import to_json
from template_lens.runs.executing.analyses import analyse, check_problem, problem_of
from template_lens.runs.executing.job import Done, Identity, Job, Step, Task
from template_lens.runs.storing.records import Fault

_SAMPLED_WEIGHTS = 256
# This remedy is for a single problem: `run` has no such flag.
_SLOT_FLAG = re.compile(r"Name [^.]* with --slot\b[^.]*\.")


def identify(model: Model) -> Identity:
    digest = hashlib.sha256()
    for weight in model.network.parameters() if model.network is not None else ():
        if not weight.is_meta:  # offloaded to disk
            flat = weight.detach().flatten()
            # An odd stride does not keep to one column of a matrix.
            sample = flat[:: len(flat) // _SAMPLED_WEIGHTS | 1]
            digest.update(sample.to("cpu", torch.float32).numpy().tobytes())
    return Identity(model.info, digest.hexdigest()[:16])


def perform(model: Model, job: Job, step: Step) -> list[Task | Done]:
    """Each task comes back done, or with its answer written and ready to be analysed."""
    with progress.quiet():
        if step[0].needs_answer:
            return _write_answers(model, job, step)
        return [_finish(model, job, task) for task in step]


def _write_answers(model: Model, job: Job, step: Step) -> list[Task | Done]:
    refused: list[Task | Done] = []
    fit = []
    for task in step:
        try:
            check_problem(job, task)
            fit.append(task)
        except Exception as error:
            refused.append(Done(task.entry, _fault(error)))
    return refused + _write_batch(model, job, fit)


def _write_batch(model: Model, job: Job, batch: Step) -> list[Task | Done]:
    if not batch:
        return []
    try:
        settings = [job.settings_for(task.entry) for task in batch]
        answers = write(model, [problem_of(task) for task in batch], settings)
    except Exception as error:
        if len(batch) == 1:
            return [Done(batch[0].entry, _fault(error))]
    else:
        return [
            replace(task, answer=answer.text, by_model=True, cut_off=answer.cut_off)
            for task, answer in zip(batch, answers, strict=True)
        ]
    half = len(batch) // 2
    return _write_batch(model, job, batch[:half]) + _write_batch(model, job, batch[half:])


def _finish(model: Model, job: Job, task: Task) -> Done:
    try:
        return Done(task.entry, to_json(analyse(model, job, task).to_dict()))
    except Exception as error:
        return Done(task.entry, _fault(error))


def _fault(error: Exception) -> Fault:
    if isinstance(error, TemplateLensError):
        message = _SLOT_FLAG.sub('Name what to vary in a "slots" column.', str(error))
        return Fault(reason=error.reason, message=message, retry=error.reason == "out of memory")
    summary = traceback.format_exception_only(error)[0].strip()
    if out_of_memory(error):
        return Fault(reason="out of memory", message=summary, retry=True)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return Fault(
        reason="internal error",
        message=f"{summary} (in {place.name}, line {place.lineno}). Please report this.",
        retry=True,
    )
