"""What a worker does with the model. Whatever goes wrong with a problem stays with that problem."""

import hashlib
import traceback
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from template_lens import progress
from template_lens.analysis.reading.answers import write
from template_lens.errors import TemplateLensError
from template_lens.models.memory import out_of_memory
from template_lens.models.model import Model
from template_lens.models.sharing import share_passes
from template_lens.results.files import to_json
from template_lens.runs.executing.analyses import analyse, check_problem, problem_of
from template_lens.runs.executing.faults import fault_of
from template_lens.runs.executing.job import Done, Identity, Job, Step, Task
from template_lens.runs.storing.records import Fault

_SAMPLED_WEIGHTS = 256
# On the low side, since the branches that are read beside the variants take tokens too.
_CHARACTERS_PER_TOKEN = 3


def identify(model: Model) -> Identity:
    digest = hashlib.sha256()
    for weight in model.network.parameters() if model.network is not None else ():
        if not weight.is_meta:  # offloaded to disk
            flat = weight.detach().flatten()
            # An odd stride does not keep to one column of a matrix.
            sample = flat[:: len(flat) // _SAMPLED_WEIGHTS | 1]
            digest.update(sample.cpu().float().numpy().tobytes())
    return Identity(model.info, digest.hexdigest()[:16])


def perform(model: Model, job: Job, step: Step) -> list[Task | Done]:
    """Each task comes back done, or with its answer written and ready to be analysed."""
    if step[0].needs_answer:
        return write_answers(model, job, step)
    return list(analyse_each(model, job, step))


def write_answers(model: Model, job: Job, step: Step) -> list[Task | Done]:
    refused: list[Task | Done] = []
    fit = []
    with progress.quiet():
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


def analyse_each(model: Model, job: Job, tasks: Iterable[Task]) -> Iterator[Done]:
    """Each problem as soon as it is done. As many share passes as the device's schedule says."""
    shared = share_passes(model, tasks, partial(_analysed, job), partial(_tokens, job))
    for task, result, seconds in shared:
        yield Done(task.entry, _outcome(result, seconds))


def _analysed(job: Job, model: Model, task: Task) -> dict[str, Any]:
    with progress.quiet():
        return analyse(model, job, task).to_dict()


def _outcome(result: dict[str, Any] | Exception, seconds: float) -> str | Fault:
    if isinstance(result, Exception):
        return _fault(result)
    if "usage" in result:
        # Its own clock also ran during the other problems' turns.
        result["usage"]["seconds"] = seconds
    try:
        return to_json(result)
    except Exception as error:
        return fault_of(error)


def _tokens(job: Job, task: Task) -> int:
    """About how many tokens the analysis of this problem keeps in the cache."""
    answer = task.frozen.answer if task.frozen else task.answer or ""
    varied = job.settings.variants * (len(task.entry.prompt) + len(answer))
    return (len(task.entry.prefix) + varied) // _CHARACTERS_PER_TOKEN


def _fault(error: Exception) -> Fault:
    if out_of_memory(error) and not isinstance(error, TemplateLensError):
        summary = traceback.format_exception_only(error)[0].strip()
        return Fault(reason="out of memory", message=summary, retry=True)
    return fault_of(error)
