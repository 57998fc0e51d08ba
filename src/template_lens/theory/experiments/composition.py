"""Propositions 2 to 4: train on some combinations of two levels, and test on the rest."""

import time
from collections.abc import Sequence

from template_lens import progress
from template_lens.analysis.check.definitions import check_combination, check_consistency
from template_lens.theory.experiments.outcomes import Compose, ComposeTrial, ModelName
from template_lens.theory.experiments.tasks import FACT_CHOICES, FACT_LEVELS, FACTS, FULL, SPARSE
from template_lens.theory.experiments.trials import Split, one_thread, run_trial
from template_lens.theory.networks.level_model import LevelModel
from template_lens.theory.networks.ordinary import OrdinaryTransformer
from template_lens.theory.networks.samples import draw_samples

COMBINATIONS = FACT_CHOICES**2


def compose(seeds: Sequence[int], steps: int, diagonals: Sequence[int] = (1, 2)) -> Compose:
    started = time.process_time()
    splits = [split(count, seed) for seed in seeds for count in diagonals]
    trials = []
    with one_thread(), progress.bar("Training", 3 * len(splits) * steps) as advance:
        for each in splits:
            for name, model in _models(each).items():
                trial = run_trial(name, model, each, steps, advance)
                right = _consistent_combinations(model, each)
                trials.append(
                    ComposeTrial(
                        **dict(trial), consistent=len(right), consistent_and_right=sum(right)
                    )
                )
    settings = {"seeds": list(seeds), "steps": steps, "combinations": COMBINATIONS}
    return Compose(
        settings=settings, trials=tuple(trials), cpu_seconds=time.process_time() - started
    )


def split(diagonals: int, seed: int) -> Split:
    """Train on diagonals of the table of combinations, so each choice is seen equally often."""
    drawn = dict.fromkeys(draw_samples(FACTS, 10 * COMBINATIONS, levels=FACT_LEVELS, seed=seed))
    rows = list(dict.fromkeys(sample.words_of(2) for sample in drawn))
    columns = list(dict.fromkeys(sample.words_of(3) for sample in drawn))
    training = [
        sample
        for sample in drawn
        if (columns.index(sample.words_of(3)) - rows.index(sample.words_of(2))) % FACT_CHOICES
        < diagonals
    ]
    return Split([training], [[sample for sample in drawn if sample not in training]], seed)


def _models(split: Split) -> dict[ModelName, LevelModel]:
    sparse = split.model(SPARSE)
    ordinary = OrdinaryTransformer.like(sparse, seed=split.seed)
    return {"sparse": sparse, "full": split.model(FULL), "ordinary": ordinary}


def _consistent_combinations(model: LevelModel, split: Split) -> list[bool]:
    """For each new combination that meets Proposition 4's premises: whether it is generated."""
    (training,), (new,) = split.training, split.new
    right = []
    for target in new:
        sources = [
            next(sample for sample in training if sample.words_of(level) == target.words_of(level))
            for level in range(1, model.levels + 1)
        ]
        *trained, combined = check_combination(model, sources)
        consistency = check_consistency(model, sources, training)[-1]
        if consistency.holds and all(check.holds for check in trained):
            right.append(bool(combined.holds))
    return right
