"""Every experiment, for each model in turn, and then the report.

1. For each model, run the steps that the folder does not hold yet. Only one is ever in memory.
2. Run the theory's experiments, which need no pretrained model.
3. Judge every claim from the saved files, and write the report.
"""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import cast

from pydantic import ValidationError

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.models.backend import Backend, require
from template_lens.models.inspection import random_recipe
from template_lens.models.model import Model
from template_lens.paper.experiments import Step, steps
from template_lens.paper.folder import Folder
from template_lens.paper.report import Report, write_report
from template_lens.theory.experiments import catalogue as theory
from template_lens.theory.experiments.outcomes import Outcome

Loader = Callable[[str], Backend]


def reproduce(models: Sequence[str], folder: Folder, load: Loader) -> Report:
    failures: list[str] = []
    for name in models:
        with _contained(name, failures):
            run_model(name, steps(folder.plan), folder, load, failures)
        gc.collect()
    results = folder.results(models)
    if not any(model.steps for model in results):
        raise TemplateLensError("No model gave a result, for the reasons above.")
    return write_report(folder, results, list(run_theory(folder, failures)), failures)


def run_model(
    name: str, wanted: Sequence[Step], folder: Folder, load: Loader, failures: list[str]
) -> None:
    saved = set(folder.steps(name))
    waiting = [step for step in wanted if not saved.issuperset(step.names)]
    if not waiting:
        progress.note(f"{name}: already done.")
        return

    def run(model: Model, untrained: bool) -> None:
        for number, step in enumerate(waiting, start=1):
            if step.untrained == untrained:
                progress.note(f"{name}: {step.names[0]} ({number} of {len(waiting)})")
                with _contained(f"{name}, {step.names[0]}", failures):
                    for file, record in zip(step.names, step.run(model), strict=True):
                        folder.save(name, file, record)

    model = cast(Model, require(load(name), "inspect", "reproduce"))
    run(model, untrained=False)
    if any(step.untrained for step in waiting):
        build = random_recipe(model)
        del model
        gc.collect()
        run(build(folder.plan.seed), untrained=True)


def run_theory(folder: Folder, failures: list[str]) -> Iterator[Outcome]:
    for name in theory.NAMES:
        path, outcome = folder.subfolder("theory") / f"{name}.json", None
        with suppress(TemplateLensError, ValidationError):
            outcome = theory.load(path)
        if outcome is None:
            progress.note(f"theory: {name}")
            with _contained(f"theory, {name}", failures):
                outcome = theory.run(name, quick=folder.plan.quick, seed=folder.plan.seed)
                theory.save(outcome, path)
        if outcome is not None:
            yield outcome


@contextmanager
def _contained(what: str, failures: list[str]) -> Iterator[None]:
    """Let one failure cost only its own results. A full disk would cost them all, so it stops."""
    try:
        yield
    except Exception as error:
        expected = isinstance(error, TemplateLensError)
        if isinstance(error, TemplateLensError) and error.reason == "unwritable output":
            raise
        failures.append(f"{what}: {'' if expected else f'{type(error).__name__}: '}{error}")
        progress.warn(failures[-1])
