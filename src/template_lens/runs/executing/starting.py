"""Where a run's model is loaded: in this process, or on Dask's workers."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.models.request import ModelRequest, refuse_served
from template_lens.models.served.model import ServedModel
from template_lens.runs.executing.analyses import WRITING_ANALYSES
from template_lens.runs.executing.served import Served
from template_lens.runs.executing.text_only import TextOnly
from template_lens.runs.executing.workers import InProcess, Workers
from template_lens.runs.storing.records import Analysis

if TYPE_CHECKING:
    from template_lens.models.model import Model


class Starter(NamedTuple):
    """A model that is not loaded until the data and the folder have been checked."""

    # None without a model, and for a served one, whose name the server may still have to give.
    name: str | None
    start: Callable[[], AbstractContextManager[Workers | TextOnly]]


def starter_for(
    model: object, analysis: Analysis, workers: int | None, scheduler: str | None
) -> Starter:
    in_process = workers is None and scheduler is None
    if analysis == "vary":
        if model is not None or scheduler is not None:
            progress.note("vary reads the text alone, so it uses no model and no cluster.")
        return Starter(None, lambda: nullcontext(TextOnly(workers or 1)))
    if isinstance(model, str | os.PathLike):
        model = ModelRequest(os.fspath(model))
    if analysis not in WRITING_ANALYSES:
        refuse_served(model, f"--analysis {analysis}")
    if isinstance(model, ServedModel) or (isinstance(model, ModelRequest) and model.is_served):
        if not in_process:
            progress.note("A server does this model's work, so no workers are started.")
        return Starter(None, partial(_here, model))
    if not isinstance(model, ModelRequest):
        return _loaded(model, analysis, in_process)
    if in_process:
        return Starter(model.name, partial(_here, model))
    return _on_cluster(model, workers, scheduler)


def _here(model: "ModelRequest | Model | ServedModel") -> AbstractContextManager[Workers]:
    opened = model.open() if isinstance(model, ModelRequest) else model
    return nullcontext(Served(opened) if isinstance(opened, ServedModel) else InProcess(opened))


def _loaded(model: object, analysis: Analysis, in_process: bool) -> Starter:
    if model is None:
        raise TemplateLensError(
            f"{analysis} needs a model. Pass what load_model(...) returns, or use "
            'analysis="vary", which needs none.'
        )
    from template_lens.models.model import Model

    if not isinstance(model, Model):
        raise TemplateLensError(
            f"The model is a {type(model).__name__}. Pass what load_model(...) returns."
        )
    if not in_process:
        raise TemplateLensError(
            "Each worker loads the model itself, so a loaded one cannot be used. Pass its name or "
            "its folder."
        )
    return Starter(model.info.name, partial(_here, model))


def _on_cluster(request: ModelRequest, workers: int | None, scheduler: str | None) -> Starter:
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
        return Starter(request.name, partial(cluster.joined, request, scheduler))
    return Starter(request.name, partial(cluster.local_cluster, request, workers or 1))
