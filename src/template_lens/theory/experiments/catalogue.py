"""The theory's experiments by name, with their default sizes. Only running one needs torch."""

from pathlib import Path
from typing import Literal, get_args

from template_lens.results.files import StrPath, read_json, write_json
from template_lens.theory.experiments.figures import figure
from template_lens.theory.experiments.outcomes import (
    Compose,
    Convergence,
    OneShot,
    Outcome,
    Samples,
)
from template_lens.theory.theorem.convergence import GRIDS, convergence
from template_lens.views.common.figures import save_figure

Name = Literal["approximation", "one-shot", "samples", "compose"]
NAMES: tuple[Name, ...] = get_args(Name)

SEEDS = 3
ONE_SHOT_STEPS = 300
SAMPLES_STEPS = 600
COMPOSE_STEPS = 300
COUNTS = (1, 4, 16, 64)

_QUICK_STEPS = 80
_QUICK_SAMPLES_STEPS = 150
_QUICK_COUNTS = (16,)
_OUTCOMES: dict[str, type[Outcome]] = dict(
    zip(NAMES, (Convergence, OneShot, Samples, Compose), strict=True)
)


def run(name: Name, *, quick: bool = False, seed: int = 0) -> Outcome:
    """Run an experiment at its command's defaults, or at a size that takes seconds."""
    if name == "approximation":
        return convergence(seed, GRIDS[:-1] if quick else GRIDS)
    from template_lens.theory.experiments.composition import compose
    from template_lens.theory.experiments.sample_counts import one_shot, samples

    seeds = range(seed, seed + SEEDS)
    if name == "one-shot":
        return one_shot(seeds, _QUICK_STEPS if quick else ONE_SHOT_STEPS)
    if name == "compose":
        return compose(seeds, _QUICK_STEPS, [1]) if quick else compose(seeds, COMPOSE_STEPS)
    if quick:
        return samples(seeds, _QUICK_SAMPLES_STEPS, _QUICK_COUNTS)
    return samples(seeds, SAMPLES_STEPS, COUNTS)


def save(outcome: Outcome, path: StrPath) -> None:
    """Write the numbers as JSON, or the figure, by the path's extension."""
    if Path(path).suffix.lower() == ".json":
        write_json(path, outcome.kind, outcome.model_dump(mode="json"))
    else:
        save_figure(figure(outcome), path)


def load(path: StrPath) -> Outcome:
    data = read_json(path, NAMES)
    return _OUTCOMES[data["kind"]].model_validate(data)
