"""The experiment on pointing: how much of a word its strongest heads carry together."""

import math
from collections.abc import Sequence
from random import Random
from statistics import fmean

from template_lens import progress
from template_lens.analysis.locate.locate import LEAST_SHIFT, open_aligner
from template_lens.models.anatomy import Anatomy
from template_lens.models.model import Model
from template_lens.models.patching import Patcher
from template_lens.paper.records import Plan, PointedWord, Pointing
from template_lens.paper.texts import COMPUTED, COPIED
from template_lens.results.location import Pair
from template_lens.results.settings import Settings
from template_lens.text.answer import Answer
from template_lens.text.problem import Problem

FEW_HEADS = 0.05
_PAIRS = 8
_RANDOM_DRAWS = 3


def patch_heads(model: Model, plan: Plan, *, control: bool = False) -> Pointing:
    """The `control` is for random weights, and measures only what the rule compares."""
    anatomy = Anatomy(model.network)
    heads = sum(anatomy.heads.values())
    few = math.ceil(FEW_HEADS * heads)
    doublings = () if control else (2**n for n in range(heads.bit_length() - 1))
    counts, rng = sorted({few, *doublings}), Random(plan.seed)

    def measure(problems: Sequence[Problem]) -> tuple[PointedWord, ...]:
        words = []
        chosen = problems[: len(problems) // 2] if plan.quick else problems
        with progress.bar("Patching heads", len(chosen)) as advance:
            for problem in chosen if heads else ():
                if len(pairs := _pairs(model, problem, plan.seed)) > 1:
                    words.append(_patch_word(anatomy, pairs, counts, few, rng))
                advance(1)
        return tuple(words)

    return Pointing(
        heads=heads, few=few, copied=measure(COPIED), computed=() if control else measure(COMPUTED)
    )


def _pairs(model: Model, problem: Problem, seed: int) -> list[Pair]:
    answer, settings = Answer(problem.answer or "", "user"), Settings.of(chat=False, seed=seed)
    return open_aligner(model, problem, answer, settings, -1).align(0, _PAIRS, seed).pairs


def _patch_word(
    anatomy: Anatomy, pairs: Sequence[Pair], counts: Sequence[int], few: int, rng: Random
) -> PointedWord:
    """Heads are ranked on some pairs and patched on the others, so that noise cannot help."""
    ranking, held_out = Patcher(anatomy, pairs[::2]), Patcher(anatomy, pairs[1::2])
    if min(abs(ranking.shift), abs(held_out.shift)) < LEAST_SHIFT:
        return PointedWord(shift=held_out.shift, shares=dict.fromkeys(counts, 0), random_share=0)
    estimates = ranking.head_estimates()
    ranked = sorted(estimates, key=lambda head: -estimates[head])
    groups = [ranked[:count] for count in counts]
    groups += [rng.sample(sorted(ranked), few) for _ in range(_RANDOM_DRAWS)]
    shares = [min(1, max(0, effect)) for effect in held_out.head_effects(groups)]
    return PointedWord(
        shift=held_out.shift,
        shares=dict(zip(counts, shares, strict=False)),
        random_share=fmean(shares[len(counts) :]),
    )
