"""What a worker does with the model. Whatever goes wrong with a problem stays with that problem.

A served model needs no torch, so whatever imports it is imported late.
"""

from __future__ import annotations

import hashlib
import traceback
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from template_lens import progress
from template_lens.analysis.reading.answers import write
from template_lens.models.served.model import ServedModel
from template_lens.results.files import to_json
from template_lens.runs.executing.analyses import analyse, check_problem, problem_of
from template_lens.runs.executing.faults import fault_of, stops_the_run
from template_lens.runs.executing.job import Done, Identity, Job, Step, Task
from template_lens.runs.storing.records import Fault

if TYPE_CHECKING:
    from template_lens.models.model import Model

_SAMPLED_WEIGHTS = 256
# On the low side, since the branches that are read beside the variants take tokens too.
_CHARACTERS_PER_TOKEN = 3


def identify(model: Model | ServedModel) -> Identity:
    digest = hashlib.sha256()
    if isinstance(model, ServedModel):
        digest.update(model.info.name.encode())
    elif model.network is not None:
        for weight in model.network.parameters():
            if not weight.is_meta:  # offloaded to disk
                flat = weight.detach().flatten()
                # An odd stride does not keep to one column of a matrix.
                sample = flat[:: len(flat) // _SAMPLED_WEIGHTS | 1]
                digest.update(sample.cpu().float().numpy().tobytes())
    return Identity(model.info, digest.hexdigest()[:16])


def perform(model: Model | ServedModel, job: Job, step: Step) -> list[Task | Done]:
    """Each task comes back done, or with its answer written and ready to be analysed."""
    if step[0].needs_answer:
        return write_answers(model, job, step)
    return list(analyse_each(model, job, step))


def write_answers(model: Model | ServedModel, job: Job, step: Step) -> list[Task | Done]:
    refused: list[Task | Done] = []
    fit = []
    with progress.quiet():
        for task in step:
            try:
                check_problem(job, task)
                fit.append(task)
            except Exception as error:
                refused.append(Done(task.entry, _fault(model, error)))
        return refused + _write_batch(model, job, fit)


def _write_batch(model: Model | ServedModel, job: Job, batch: Step) -> list[Task | Done]:
    if not batch:
        return []
    try:
        settings = [job.settings_for(task.entry) for task in batch]
        answers = write(model, [problem_of(task) for task in batch], settings)
    except Exception as error:
        if len(batch) == 1 or stops_the_run(error):
            return [Done(batch[0].entry, _fault(model, error))]
    else:
        return [
            replace(task, answer=answer.text, by_model=True, cut_off=answer.cut_off)
            for task, answer in zip(batch, answers, strict=True)
        ]
    half = len(batch) // 2
    return _write_batch(model, job, batch[:half]) + _write_batch(model, job, batch[half:])


def analyse_each(model: Model | ServedModel, job: Job, tasks: Iterable[Task]) -> Iterator[Done]:
    """Each problem as soon as it is done. As many share passes as the device's schedule says."""
    if isinstance(model, ServedModel):
        for task in tasks:
            try:
                outcome: str | Fault = to_json(_analysed(job, model, task))
            except Exception as error:
                outcome = fault_of(error)
            yield Done(task.entry, outcome)
        return
    from template_lens.models.sharing import share_passes

    shared = share_passes(model, tasks, partial(_analysed, job), partial(_tokens, job))
    for task, result, seconds in shared:
        yield Done(task.entry, _outcome(model, result, seconds))


def _analysed(job: Job, model: Any, task: Task) -> dict[str, Any]:
    with progress.quiet():
        return analyse(model, job, task).to_dict()


def _outcome(model: Model, result: dict[str, Any] | Exception, seconds: float) -> str | Fault:
    if isinstance(result, Exception):
        return _fault(model, result)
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


def _fault(model: Model | ServedModel, error: Exception) -> Fault:
    fault = fault_of(error)
    if fault.reason == "internal error" and not isinstance(model, ServedModel):
        from template_lens.models.memory import out_of_memory

        if out_of_memory(error):
            summary = traceback.format_exception_only(error)[0].strip()
            return Fault(reason="out of memory", message=summary, retry=True)
    return fault
