"""The theory's experiments by name, with their default sizes. Only running one needs torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, get_args

from template_lens.results.files import StrPath, read_json, write_json
from template_lens.text.stencils.stencil import Stencil
from template_lens.theory.experiments.figures import figure
from template_lens.theory.experiments.outcomes import (
    Compose,
    Convergence,
    OneShot,
    Outcome,
    Samples,
)
from template_lens.theory.experiments.tasks import POINTING
from template_lens.theory.theorem.convergence import GRIDS, convergence
from template_lens.views.common.figures import save_figure

Name = Literal["approximation", "one-shot", "samples", "compose"]
NAMES: tuple[Name, ...] = get_args(Name)

SEEDS = 3
STEPS = {"one-shot": 300, "samples": 600, "compose": 300}
COUNTS = (1, 4, 16, 64)

_QUICK_STEPS = {"one-shot": 80, "samples": 150, "compose": 80}
_QUICK_COUNTS = (16,)
_OUTCOMES: dict[str, type[Outcome]] = dict(
    zip(NAMES, (Convergence, OneShot, Samples, Compose), strict=True)
)


def run(
    name: Name,
    seed: int = 0,
    seeds: int = SEEDS,
    steps: int | None = None,
    *,
    stencils: Sequence[Stencil] = (),
    counts: Sequence[int] = COUNTS,
    quick: bool = False,
) -> Outcome:
    """Run an experiment with so many seeds from the first on. A quick one takes seconds."""
    if name == "approximation":
        return convergence(seed, GRIDS[:-1] if quick else GRIDS)
    from template_lens.theory.experiments.composition import compose
    from template_lens.theory.experiments.sample_counts import one_shot, samples

    each, steps = range(seed, seed + seeds), steps or (_QUICK_STEPS if quick else STEPS)[name]
    if name == "one-shot":
        return one_shot(each, steps, stencils or POINTING)
    if name == "samples":
        return samples(each, steps, _QUICK_COUNTS if quick else counts, stencils or POINTING)
    return compose(each, steps, [1] if quick else [1, 2])


def save(outcome: Outcome, path: StrPath) -> None:
    """Write the numbers as JSON, or the figure, by the path's extension."""
    if Path(path).suffix.lower() == ".json":
        write_json(path, outcome.kind, outcome.model_dump(mode="json"))
    else:
        save_figure(figure(outcome), path)


def load(path: StrPath) -> Outcome:
    data = read_json(path, NAMES)
    return _OUTCOMES[data["kind"]].model_validate(data)
