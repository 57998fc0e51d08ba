"""Proposition 1: train on a few samples of each template, then answer new questions."""

import time
from collections.abc import Sequence
from typing import Any

from template_lens.errors import TemplateLensError
from template_lens.text.levels.labelled import Labelled
from template_lens.text.stencils.stencil import Stencil
from template_lens.theory.experiments.outcomes import OneShot, Samples
from template_lens.theory.experiments.trials import Split, run_trials
from template_lens.theory.networks.samples import draw_samples, template_of
from template_lens.theory.networks.tc_transformer import TWO_LEVELS

NEW_QUESTIONS = 50


def one_shot(seeds: Sequence[int], steps: int, stencils: Sequence[Stencil]) -> OneShot:
    return OneShot(**_run(stencils, [1], seeds, steps))


def samples(
    seeds: Sequence[int], steps: int, counts: Sequence[int], stencils: Sequence[Stencil]
) -> Samples:
    return Samples(**_run(stencils, sorted(set(counts)), seeds, steps))


def _run(
    stencils: Sequence[Stencil], counts: Sequence[int], seeds: Sequence[int], steps: int
) -> dict[str, Any]:
    started = time.process_time()
    splits = [split for seed in seeds for split in _splits(stencils, counts, seed)]
    trials = [trial for trial, _, _ in run_trials(splits, {"tc": TWO_LEVELS}, steps)]
    settings = {
        "stencils": [stencil.name for stencil in stencils],
        "seeds": list(seeds),
        "steps": steps,
        "new_questions": sum(map(len, splits[0].new)),
    }
    return {"settings": settings, "trials": trials, "cpu_seconds": time.process_time() - started}


def _splits(stencils: Sequence[Stencil], counts: Sequence[int], seed: int) -> list[Split]:
    """One split for each count. They share their new questions, which no training set holds."""
    most = max(counts)
    # Each stencil has its own seed, or those with the same slots would get the same numbers.
    pools = [
        _distinct_questions(stencil, most, seed * len(stencils) + index)
        for index, stencil in enumerate(stencils)
    ]
    _require_distinct_prompts(stencils, [pool[0] for pool in pools])
    new = [pool[most:] for pool in pools]
    return [Split([pool[:count] for pool in pools], new, seed) for count in counts]


def _distinct_questions(stencil: Stencil, training: int, seed: int) -> list[Labelled]:
    wanted = training + NEW_QUESTIONS
    drawn = draw_samples(stencil, 2 * wanted, seed=seed)
    pool = list({sample.prompt: sample for sample in drawn}.values())[:wanted]
    if len(pool) <= training:
        raise TemplateLensError(
            f"The stencil {stencil.name} gave only {len(pool)} different questions, which leaves "
            f"no new one after {training} for training. Give its slots more values, or train on "
            "fewer samples."
        )
    return pool


def _require_distinct_prompts(stencils: Sequence[Stencil], firsts: Sequence[Labelled]) -> None:
    owners: dict[tuple[str | None, ...], Stencil] = {}
    for stencil, sample in zip(stencils, firsts, strict=True):
        prompt = template_of(sample)[: sample.prompt_length]
        if prompt in owners:
            raise TemplateLensError(
                f"The stencils {owners[prompt].name} and {stencil.name} have the same prompt "
                "outside their holes, so no model could tell which template to write. "
                "Reword one, or leave it out."
            )
        owners[prompt] = stencil
