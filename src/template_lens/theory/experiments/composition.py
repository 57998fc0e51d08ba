"""Propositions 2 to 4: train on some combinations of two levels, and test on the rest."""

import time
from collections.abc import Sequence

from template_lens.analysis.check.definitions import check_combination, check_consistency
from template_lens.theory.experiments.outcomes import Compose, ComposeTrial
from template_lens.theory.experiments.tasks import FACT_CHOICES, FACT_LEVELS, FACTS, FULL, SPARSE
from template_lens.theory.experiments.trials import Split, run_trials
from template_lens.theory.networks.level_model import LevelModel
from template_lens.theory.networks.samples import draw_samples

COMBINATIONS = FACT_CHOICES**2


def compose(seeds: Sequence[int], steps: int, diagonals: Sequence[int]) -> Compose:
    started = time.process_time()
    splits = [split(count, seed) for seed in seeds for count in diagonals]
    trials = []
    for trial, model, each in run_trials(splits, {"sparse": SPARSE, "full": FULL}, steps):
        right = _consistent_combinations(model, each)
        counts = {"consistent": len(right), "consistent_and_right": sum(right)}
        trials.append(ComposeTrial.model_validate(dict(trial) | counts))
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
