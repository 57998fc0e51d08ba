"""What runs on a Dask worker. The scheduler imports this too, so torch is imported late."""

import threading
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from distributed import get_worker

from template_lens import progress
from template_lens.models.request import ModelRequest
from template_lens.runs.executing.job import (
    Done,
    Identity,
    Job,
    RunStoppedError,
    Step,
    Task,
)

if TYPE_CHECKING:
    from template_lens.models.model import Model


@dataclass(frozen=True)
class Setup:
    request: ModelRequest
    location: str
    # New for each run, since a worker may outlive the checkpoint that a folder held.
    token: str
    # Each worker's share of this machine. None on a cluster that the user started.
    threads: int | None = None


# A worker holds one model and does one step at a time, on all its threads.
_busy = threading.Lock()
_loaded: dict[Setup, tuple["Model", Identity]] = {}


def identify(setup: Setup) -> Identity:
    with _busy:
        return _model(setup)[1]


def perform(setup: Setup, expected: Identity, job: Job, step: Step) -> list[Task | Done]:
    from template_lens.runs.executing import steps

    with _busy:
        model, found = _model(setup)
        if _essentials(found) != _essentials(expected):
            raise RunStoppedError(
                f"The worker {get_worker().address} has {_essentials(found)}, but the run uses "
                f"{_essentials(expected)}. Give every worker the same model and version, and set "
                "--revision and --dtype."
            )
        return steps.perform(model, job, step)


def _model(setup: Setup) -> tuple["Model", Identity]:
    import torch

    from template_lens.runs.executing import steps

    worker = get_worker()
    torch.set_num_threads(setup.threads or worker.state.nthreads)
    if setup not in _loaded:
        _loaded.clear()
        device = setup.request.device
        if setup.threads is not None:
            device = device_for(device, int(worker.name), torch.cuda.device_count())
        model = load(setup, device)
        _loaded[setup] = model, steps.identify(model)
    return _loaded[setup]


def load(setup: Setup, device: str | None) -> "Model":
    from template_lens.models.loading import load_model

    request = setup.request
    with progress.quiet():
        model = load_model(
            setup.location,
            tokenizer=request.tokenizer,
            device=device,
            dtype=request.dtype,
            revision=request.revision,
            trust_remote_code=request.trust_remote_code,
        )
    # Results keep the name that the user typed.
    return replace(model, info=model.info.model_copy(update={"name": request.name}))


def device_for(asked: str | None, worker: int, gpus: int) -> str | None:
    """Local workers take the GPUs in turn, unless the user named one device for all."""
    return f"cuda:{worker % gpus}" if gpus and asked in (None, "cuda") else asked


def _essentials(identity: Identity) -> str:
    version = identity.info.versions.get("template-lens")
    return f"weights {identity.weights} in {identity.info.dtype} on template-lens {version}"
