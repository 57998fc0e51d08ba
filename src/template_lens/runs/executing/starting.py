"""Which workers a run gets. No model loads until the data and the folder have been checked."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.models.names import DEFAULT_MODEL
from template_lens.models.request import ModelRequest
from template_lens.runs.executing.plan import Plan
from template_lens.runs.executing.work import Job
from template_lens.runs.executing.workers import Workers, with_model, without_model


class Starter(NamedTuple):
    # The model's name, where it is known before the model loads.
    name: str | None
    start: Callable[[], AbstractContextManager[Workers]]


def starter_for(model: object, plan: Plan, workers: int | None, scheduler: str | None) -> Starter:
    job = plan.job
    if not plan.needs_model:
        if model not in (None, ModelRequest(DEFAULT_MODEL)) or scheduler is not None:
            progress.note("This run reads the text alone, so it uses no model and no cluster.")
        return Starter(None, lambda: nullcontext(without_model(job, workers or 1)))
    if model is None:
        raise TemplateLensError(
            f"{job.analysis} needs a model. Pass what load_model(...) returns, or use "
            'analysis="vary", which needs none.'
        )
    wants_cluster = workers is not None or scheduler is not None
    request = ModelRequest(os.fspath(model)) if isinstance(model, str | os.PathLike) else model
    if not isinstance(request, ModelRequest) or request.is_served:
        return Starter(None, partial(_here, request, job, wants_cluster))
    if wants_cluster:
        return Starter(request.name, _on_cluster(request, job, workers, scheduler))
    return Starter(request.name, partial(_here, request, job, wants_cluster))


def _here(given: object, job: Job, wants_cluster: bool) -> AbstractContextManager[Workers]:
    model = job.prepare(given.open() if isinstance(given, ModelRequest) else given)
    if wants_cluster and model.can("inspect"):
        raise TemplateLensError(
            "Each worker loads the model itself, so a loaded one cannot be used. Pass its name or "
            "its folder."
        )
    if wants_cluster:
        progress.note("A server does this model's work, so no workers are started.")
    return nullcontext(with_model(model, job))


def _on_cluster(
    request: ModelRequest, job: Job, workers: int | None, scheduler: str | None
) -> Callable[[], AbstractContextManager[Workers]]:
    if workers is not None and scheduler is not None:
        raise TemplateLensError(
            "--workers starts a cluster, and --scheduler joins one. Give only one of them."
        )
    if scheduler is not None and not scheduler.strip():
        raise TemplateLensError("--scheduler is empty. Give an address, like tcp://127.0.0.1:8786.")
    if find_spec("distributed") is None:
        raise TemplateLensError(
            "Workers need the cluster extra: pip install 'template-lens[cluster]'."
        )
    from template_lens.runs.executing import cluster

    if scheduler is not None:
        return partial(cluster.joined, request, job, scheduler)
    return partial(cluster.local_cluster, request, job, workers or 1)
