"""The theory's claims, each with the rule that turns an experiment's numbers into a verdict."""

from collections.abc import Callable
from itertools import pairwise
from statistics import fmean
from typing import Any, Literal, NamedTuple

from template_lens.theory.experiments.outcomes import (
    Compose,
    Convergence,
    ModelName,
    OneShot,
    Outcome,
    Samples,
    held,
    points,
    spread,
)

Verdict = Literal["supported", "not supported", "inconclusive"]


class Finding(NamedTuple):
    verdict: Verdict
    # The numbers behind the verdict, in a sentence or two.
    evidence: str


class Claim(NamedTuple):
    # The kind of outcome that `judge` takes.
    experiment: str
    id: str
    source: str
    statement: str
    rule: str
    judge: Callable[[Any], Finding]


_CLAIMS: list[Claim] = []


def _claim(*parts: str) -> Callable[[Callable[[Any], Finding]], None]:
    """List a claim, with the function that judges it."""
    return lambda judge: _CLAIMS.append(Claim._make((*parts, judge)))


def claims_of(outcome: Outcome) -> list[tuple[Claim, Finding]]:
    return [(claim, claim.judge(outcome)) for claim in _CLAIMS if claim.experiment == outcome.kind]


def _finding(holds: bool | None, evidence: str) -> Finding:
    if holds is None:
        return Finding("inconclusive", evidence)
    return Finding("supported" if holds else "not supported", evidence)


@_claim(
    "approximation",
    "causal-approximation",
    "Theorem 1",
    "A causal Transformer can approximate any continuous causal function.",
    "For one smooth function, the built network is exact on the grid, its largest error falls "
    "at each halving of δ, and the sharpest softmax gives hardmax's output.",
)
def _approximation(outcome: Convergence) -> Finding:
    first, last, sharpest = outcome.grids[0], outcome.grids[-1], outcome.softmax[-1]
    return _finding(
        all(row.exact_on_grid for row in outcome.grids)
        and all(
            fine.largest_error < coarse.largest_error for coarse, fine in pairwise(outcome.grids)
        )
        and sharpest.same_output == 1,
        f"The largest error is {first.largest_error:.2f} at δ = 1/{first.grid} and "
        f"{last.largest_error:.2f} at 1/{last.grid}. At sharpness {sharpest.sharpness:g}, softmax "
        f"gives hardmax's output on {sharpest.same_output:.0%} of the grid.",
    )


@_claim(
    "approximation",
    "equation-3",
    "B.1, Equation 3",
    "Equation 3 gives the output of the stacked attention layers.",
    "It equals the layers' exact output for every prefix on a small grid.",
)
def _equation_3(outcome: Convergence) -> Finding:
    codes = outcome.codes
    return _finding(
        codes.equation_3 == codes.prefixes,
        f"It gives the layers' value for {codes.equation_3} of {codes.prefixes} prefixes.",
    )


@_claim(
    "approximation",
    "unique-values",
    "B.1",
    "The stacked layers give each prefix a value of its own.",
    "No two prefixes on a small grid share a value, whatever their lengths.",
)
def _unique_values(outcome: Convergence) -> Finding:
    codes = outcome.codes
    return _finding(
        codes.values == codes.prefixes,
        f"{codes.prefixes} prefixes have {codes.values} values, {codes.values_by_length} if each "
        f"length is counted apart, and {codes.codes} once the position offset is added.",
    )


@_claim(
    "compose",
    "tc-transformer",
    "4.3, B.3",
    "One Transformer can keep each level independent of those above it.",
    "Definitions 5 and 7 hold in every trained T-C Transformer, and its merged form gives the "
    "same logits within 0.001.",
)
def _existence(outcome: Compose) -> Finding:
    built, ordinary = [*outcome.of("sparse"), *outcome.of("full")], outcome.of("ordinary")
    error = max(trial.merge_error or 0 for trial in built)
    return _finding(
        all(trial.keeps_definitions for trial in built) and error < 1e-3,
        f"Definitions 5 and 7 held in {held(built)} T-C models and {held(ordinary)} ordinary ones. "
        f"The merged form's logits differ by at most {error:.0e}.",
    )


@_claim(
    "one-shot",
    "one-sample",
    "Proposition 1",
    "A T-C Transformer that reproduces one sample writes its template for any question.",
    "Every T-C model that reproduces its samples writes the exact template for all the new "
    "questions. Inconclusive if none reproduces them.",
)
def _one_sample(outcome: OneShot) -> Finding:
    trained = [trial for trial in outcome.of("tc") if trial.reproduced == 1]
    tc, ordinary = (spread(outcome.exact_template[model]) for model in ("tc", "ordinary"))
    return _finding(
        all(trial.exact_template == 1 for trial in trained) if trained else None,
        f"Exact template on new questions: {tc} for T-C and {ordinary} for the ordinary model. "
        f"{len(trained)} of {len(outcome.of('tc'))} T-C models reproduce their samples.",
    )


@_claim(
    "samples",
    "fewer-samples",
    "4.1, 4.4",
    "Keeping template and content apart lets a model solve a task from fewer samples.",
    "Averaged over the sample counts, T-C leads on whole answers by over 5 points in every "
    "seed. Not supported if it does not lead on average. Otherwise inconclusive, as also when "
    "neither model reaches 50% at the largest count.",
)
def _fewer_samples(outcome: Samples) -> Finding:
    def mean(model: ModelName, count: int) -> float:
        return fmean(outcome.shares("whole_answer", model, count))

    gaps: dict[int, list[float]] = {}
    for tc, ordinary in zip(outcome.of("tc"), outcome.of("ordinary"), strict=True):
        gaps.setdefault(tc.seed, []).append(tc.whole_answer - ordinary.whole_answer)
    leads = [fmean(seed) for seed in gaps.values()]
    learned = max(mean(model, outcome.counts[-1]) for model in outcome.models) >= 0.5
    decided = learned and (min(leads) > 0.05 or fmean(leads) <= 0)
    pairs = (
        f"{points(mean('tc', count))}% and {points(mean('ordinary', count))}% at {count}"
        for count in outcome.counts
    )
    return _finding(
        min(leads) > 0.05 if decided else None,
        f"Whole answers right for T-C and ordinary, by samples per template: {'; '.join(pairs)}.",
    )


@_claim(
    "compose",
    "combination",
    "Propositions 2 to 4",
    "A T-C Transformer combines the levels of label-consistent samples.",
    "Each new combination whose samples meet Definitions 4 and 9 is generated. Inconclusive if "
    "none meets them.",
)
def _combination(outcome: Compose) -> Finding:
    new, consistent, right = outcome.combinations("sparse", "full")
    return _finding(
        right == consistent if consistent else None,
        f"{consistent} of the T-C models' {new} new combinations met the premises, and the models "
        f"generated {right} of those.",
    )


@_claim(
    "compose",
    "sparse-dependency",
    "5.1, A.2",
    "Sparse dependency lets a model write combinations that it never saw.",
    "After the fewest combinations, the sparse matrix leads both the full one and the ordinary "
    "model by 25 points. Inconclusive unless every model reproduces its samples.",
)
def _sparsity(outcome: Compose) -> Finding:
    fewest = outcome.counts[0]
    trained = all(trial.reproduced == 1 for trial in outcome.trials if trial.samples == fewest)
    sparse, full, ordinary = (
        fmean(outcome.shares("whole_answer", model, fewest))
        for model in ("sparse", "full", "ordinary")
    )
    return _finding(
        sparse - max(full, ordinary) >= 0.25 if trained else None,
        f"After {fewest} of {outcome.settings['combinations']} combinations, the others are right "
        f"in {points(sparse)}% with the sparse matrix, {points(full)}% with the full one and "
        f"{points(ordinary)}% for the ordinary model.",
    )
