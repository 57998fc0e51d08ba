"""What runs on a Dask worker. The scheduler imports this too, so torch is imported late."""

import threading
from dataclasses import dataclass, replace

from distributed import get_worker

from template_lens import progress
from template_lens.errors import RunStoppedError
from template_lens.models.backend import Backend
from template_lens.models.request import ModelRequest
from template_lens.runs.executing import work
from template_lens.runs.executing.work import Done, Identity, Job, Task


@dataclass(frozen=True)
class Setup:
    request: ModelRequest
    location: str
    # New for each run, since a worker may outlive the checkpoint that a folder held.
    token: str
    # Each worker's share of this machine. None on a cluster that the user started.
    threads: int | None = None


# A worker holds one model and does one batch at a time, on all its threads.
_busy = threading.Lock()
_loaded: dict[Setup, tuple[Backend, Identity]] = {}


def identify(setup: Setup) -> Identity:
    with _busy:
        return _model(setup)[1]


def perform(setup: Setup, expected: Identity, job: Job, batch: list[Task]) -> list[Task | Done]:
    """Each task comes back done, or with its answer written and ready to be analysed."""
    with _busy:
        model, found = _model(setup)
        if _essentials(found) != _essentials(expected):
            raise RunStoppedError(
                f"The worker {get_worker().address} has {_essentials(found)}, but the run uses "
                f"{_essentials(expected)}. Give every worker the same model and version, and set "
                "--revision and --dtype."
            )
        if batch[0].answer is None:
            return work.write_answers(model, job, batch)
        return [work.finish(model, job, task) for task in batch]


def _model(setup: Setup) -> tuple[Backend, Identity]:
    import torch

    worker = get_worker()
    torch.set_num_threads(setup.threads or worker.state.nthreads)
    if setup not in _loaded:
        _loaded.clear()
        device = setup.request.device
        if setup.threads is not None:
            device = device_for(device, int(worker.name), torch.cuda.device_count())
        model = load(setup, device)
        _loaded[setup] = model, work.identify(model)
    return _loaded[setup]


def load(setup: Setup, device: str | None) -> Backend:
    with progress.quiet():
        model = replace(setup.request, name=setup.location, device=device).open()
    # Results keep the name that the user typed.
    info = model.info.model_copy(update={"name": setup.request.name})
    return replace(model, info=info)  # type: ignore[type-var]


def device_for(asked: str | None, worker: int, gpus: int) -> str | None:
    """Local workers take the GPUs in turn, unless the user named one device for all."""
    return f"cuda:{worker % gpus}" if gpus and asked in (None, "cuda") else asked


def _essentials(identity: Identity) -> str:
    version = identity.model.versions.get("template-lens")
    return f"weights {identity.weights} in {identity.model.dtype} on template-lens {version}"
