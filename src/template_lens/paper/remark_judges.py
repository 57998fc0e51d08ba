"""The numbers and verdicts for the remarks of appendix C. The rules stand in `claims`."""

from collections.abc import Sequence

import numpy as np

from template_lens.analysis.bootstrap import ratio_interval
from template_lens.analysis.probe.separation import separate
from template_lens.paper.estimates import (
    CHANCE,
    auc_of,
    content_of,
    gain_of,
    mean_of,
    pooled,
    pooled_auc,
    scores_of,
)
from template_lens.paper.folder import Models
from template_lens.paper.records import Estimate, Finding, ModelRow, SampledWord
from template_lens.paper.verdicts import (
    above,
    across_models,
    all_of,
    below,
    span,
    tuned_pairs,
)
from template_lens.theory.experiments.claims import Verdict

EXEMPLAR_SHARE = 0.25
UNCHANGED = 0.95
RIGHT_ANGLE_REACH = 10
NEAR_RIGHT_ANGLE = 0.95
FEWEST_REPEATS = 5


def tuning_sharpens(models: Models) -> Finding:
    by_name, rows = {model.name: model for model in models}, []
    for names in tuned_pairs(list(by_name)):
        base, tuned = (by_name[name] for name in names)
        gain = gain_of(pooled(tuned)[0], *pooled(base))
        estimates = {"base": pooled_auc(base), "instruct": pooled_auc(tuned), "gain": gain}
        remark = f"Against {base.title}."
        rows.append(
            ModelRow(model=tuned.title, estimates=estimates, verdict=above(gain, 0), remark=remark)
        )
    if not rows:
        evidence = "No pair was given: add a base model and its instruct version."
        return Finding(verdict="inconclusive", evidence=evidence)
    numbers = f"AUC is {span(rows, 'base')} before tuning, and {span(rows, 'instruct')} after."
    return across_models(rows, numbers, "pair")


def exemplars_supply_template(models: Models) -> Finding:
    rows = []
    for model in models:
        zero, few, other = (
            model.steps[name] for name in ("zero-shot", "few-shot", "other-exemplars")
        )
        content = np.array(content_of(zero))
        before, after = (np.array(each.controls["surprisal"].scores) for each in (zero, few))
        by_exemplars, by_question = (np.array(scores_of(each))[content] for each in (other, few))
        saved = mean_of((before - after)[~content].tolist())
        estimates = {
            "AUC, zero-shot": auc_of(zero),
            "AUC, few-shot": auc_of(few),
            "nats saved on a template word": saved,
            "content score, question varied": mean_of(by_question.tolist()),
            "content score, exemplars varied": mean_of(by_exemplars.tolist()),
        }
        ignored: Verdict = "inconclusive"
        if by_question.any():
            estimates["ratio"] = Estimate(
                value=by_exemplars.sum() / by_question.sum(),
                interval=ratio_interval(by_exemplars, by_question),
            )
            ignored = below(estimates["ratio"], EXEMPLAR_SHARE)
        verdict = all_of(above(saved, 0), ignored)
        rows.append(ModelRow(model=model.title, estimates=estimates, verdict=verdict))
    return across_models(
        rows,
        f"Exemplars save {span(rows, 'nats saved on a template word')} nats on a template word. "
        f"Their content moves content words {span(rows, 'ratio')} times as much as the question's.",
    )


def offsets_are_harmless(models: Models) -> Finding:
    rows = []
    for model in models:
        offsets = model.steps["offsets"]
        same = mean_of(offsets.same_top_token)
        estimates = {"same likeliest token": same, "mean jsd": mean_of(offsets.mean_jsd)}
        rows.append(
            ModelRow(model=model.title, estimates=estimates, verdict=above(same, UNCHANGED))
        )
    share = span(rows, "same likeliest token", style=".0%")
    return across_models(rows, f"The likeliest token stays the same at {share} of the words.")


def position_is_apart(models: Models) -> Finding:
    def near(counts: Sequence[int]) -> Estimate:
        within = counts[90 - RIGHT_ANGLE_REACH : 90 + RIGHT_ANGLE_REACH]
        return Estimate(value=sum(within) / sum(counts))

    rows = []
    for model in models:
        angles = model.steps["angles"]
        if not angles.counts:
            rows.append(ModelRow(model=model.title, estimates={}, remark="No position embeddings."))
            continue
        estimates = {"tokens": near(angles.counts), "random directions": near(angles.random_counts)}
        holds = estimates["tokens"].value >= NEAR_RIGHT_ANGLE
        verdict: Verdict = "supported" if holds else "not supported"
        rows.append(ModelRow(model=model.title, estimates=estimates, verdict=verdict))
    numbers = (
        f"{span(rows, 'tokens', style='.1%')} of the pairs are near a right angle, but so are "
        f"{span(rows, 'random directions', style='.1%')} with random directions in place of tokens."
    )
    return across_models(rows, numbers if any(row.verdict for row in rows) else "")


def survives_sampling(models: Models) -> Finding:
    rows = []
    for model in models:
        answers = model.steps["sampling"].answers
        cold = [word for answer in answers if not answer.temperature for word in answer.words]
        warm = [word for answer in answers if answer.temperature for word in answer.words]
        estimates = _structure(cold, "greedy") | _structure(warm, "sampled")
        repeats = sum(word.repeats_slot is True for word in warm)
        verdict: Verdict = "inconclusive"
        if repeats >= FEWEST_REPEATS and "AUC, sampled" in estimates:
            columns = ("AUC, sampled", "template share, sampled")
            verdict = all_of(*(above(estimates[name], CHANCE) for name in columns))
        remark = f"Sampled words that repeat a slot: {repeats}."
        rows.append(
            ModelRow(model=model.title, estimates=estimates, verdict=verdict, remark=remark)
        )
    sampled, greedy = (span(rows, f"AUC, {name}") for name in ("sampled", "greedy"))
    return across_models(rows, f"AUC is {sampled} on sampled answers, and {greedy} on greedy ones.")


def _structure(words: Sequence[SampledWord], name: str) -> dict[str, Estimate]:
    known = [word for word in words if word.repeats_slot is not None]
    split = separate([word.score for word in known], [bool(word.repeats_slot) for word in known])
    if split.auc is None:
        return {}
    share = mean_of([word.label == "template" for word in words])
    return {f"AUC, {name}": auc_of(split), f"template share, {name}": share}
