"""From the saved steps to each claim's numbers and verdict. The rules stand in `claims`."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
from scipy.stats import binomtest

from template_lens.analysis.bootstrap import interval, mean_interval, ratio_interval
from template_lens.analysis.separation import auc_gain, separate
from template_lens.paper.folder import ModelResults
from template_lens.paper.labels import EXAMPLES, METHODS
from template_lens.paper.records import Estimate, Finding, Row, SampledWord
from template_lens.paper.stencils import FILLERS, LAST_LETTER
from template_lens.paper.verdicts import (
    above,
    across_models,
    all_of,
    below,
    rises_with,
    span,
    tally,
    tuned_pairs,
)
from template_lens.results.probe import Probe, Separation
from template_lens.results.settings import Method
from template_lens.theory.claims import Verdict
from template_lens.views.probe_figures import CONTROL_NAMES

Models = Sequence[ModelResults]

SECTIONS = dict(zip(LAST_LETTER, ("D.1", "D.2"), strict=True))
CHANCE = 0.5
AGREEMENT = 0.8
EXEMPLAR_SHARE = 0.25
UNCHANGED = 0.95
RIGHT_ANGLE_REACH = 10
NEAR_RIGHT_ANGLE = 0.95
FEWEST_REPEATS = 5


def varies_more(models: Models) -> Finding:
    rows = []
    for model in models:
        estimates = {
            f"{score}, {section}": _auc(
                separate(model.steps[f"{name}-scores"].scores[score], _content(model.steps[name]))
            )
            for score in ("jsd", "variance", "cv")
            for name, section in SECTIONS.items()
        }
        verdicts = (above(auc, CHANCE) for name, auc in estimates.items() if "cv" not in name)
        rows.append(Row(model=model.title, estimates=estimates, verdict=all_of(*verdicts)))
    jsd, variance = (span(rows, f"{name}, D.1", f"{name}, D.2") for name in ("jsd", "variance"))
    return across_models(rows, f"AUC is {jsd} by jsd, and {variance} by the paper's variance.")


def beats_controls(models: Models) -> Finding:
    rows = []
    for model in models:
        scores, content = _pooled(model)
        controls = {
            CONTROL_NAMES[name]: [
                score for each in LAST_LETTER for score in model.steps[each].controls[name].scores
            ]
            for name in ("entropy", "surprisal", "frequency")
        } | {CONTROL_NAMES["random_weights"]: _pooled(model, "-random")[0]}
        verdicts = {name: above(_gain(scores, each, content), 0) for name, each in controls.items()}
        unbeaten = [name for name, verdict in verdicts.items() if verdict != "supported"]
        columns = {"jsd": scores, **controls}
        rows.append(
            Row(
                model=model.title,
                estimates={name: _auc(separate(each, content)) for name, each in columns.items()},
                verdict=all_of(*verdicts.values()),
                remark=f"No clear lead over {', '.join(unbeaten)}." if unbeaten else "",
            )
        )
    spans = "; ".join(f"{name} {span(rows, name)}" for name in rows[0].estimates)
    return across_models(rows, f"AUC: {spans}.")


def goes_with_size(models: Models) -> Finding:
    sizes = [model.steps["last-letter"].model.parameters for model in models]
    rows = [
        Row(model=model.title, estimates={"AUC": _pooled_auc(model)}, remark=f"{size:,} parameters")
        for model, size in zip(models, sizes, strict=True)
    ]
    verdict, evidence = rises_with([row.estimates["AUC"].value for row in rows], sizes, "size")
    return Finding(verdict=verdict, evidence=evidence, rows=rows)


def goes_with_accuracy(models: Models) -> Finding:
    rows = []
    for model in models:
        right = [attempt.right for attempt in model.steps["accuracy"].attempts]
        # A bootstrap would give no width to a count of zero.
        bounds = binomtest(sum(right), len(right)).proportion_ci()
        greedy = model.steps["last-letter-scores"].greedy
        words = zip(greedy, _content(model.steps["last-letter"]), strict=True)
        estimates = {
            "AUC": _pooled_auc(model),
            "own answer right": Estimate(value=fmean(right), interval=tuple(bounds)),
            "content words right, teacher-forced": _mean([share for share, hole in words if hole]),
        }
        remark = f"{sum(right)} of {len(right)} questions"
        rows.append(Row(model=model.title, estimates=estimates, remark=remark))
    aucs, accuracies = (
        [row.estimates[name].value for row in rows] for name in ("AUC", "own answer right")
    )
    verdict, evidence = rises_with(aucs, accuracies, "accuracy")
    evidence = f"Accuracy is {span(rows, 'own answer right')}. {evidence}"
    return Finding(verdict=verdict, evidence=evidence, rows=rows)


def classifier_agrees(models: Models) -> Finding:
    rows = []
    for model in models:
        estimates = {f"F1, {method}": _f1(model, method) for method in METHODS}
        verdict = above(estimates["F1, paper"], AGREEMENT)
        remark = (
            f"The guided method, by the same rule: {above(estimates['F1, guided'], AGREEMENT)}."
        )
        rows.append(Row(model=model.title, estimates=estimates, verdict=verdict, remark=remark))
    paper, guided = (span(rows, f"F1, {method}") for method in METHODS)
    return across_models(rows, f"F1 is {paper} by the paper's method, and {guided} by the guided.")


def fillers_matter(models: Models) -> Finding:
    rows = []
    for model in models:
        probes = {mode: model.steps[f"filler-{mode}"] for mode in FILLERS}
        gain = _gain(_scores(probes["skip"]), _scores(probes["none"]), _content(probes["none"]))
        estimates = {mode: _auc(probe) for mode, probe in probes.items()} | {"skip − none": gain}
        rows.append(Row(model=model.title, estimates=estimates, verdict=above(gain, 0)))
    # The paper says "in some cases": it depends on the tokenizer, so one model is enough.
    verdicts = {row.verdict for row in rows}
    verdict: Verdict = "not supported" if verdicts == {"not supported"} else "inconclusive"
    spans = "; ".join(f"{mode} {span(rows, mode)}" for mode in FILLERS)
    return Finding(
        verdict="supported" if "supported" in verdicts else verdict,
        evidence=f"{tally(rows)} AUC: {spans}.",
        rows=rows,
    )


def tuning_sharpens(models: Models) -> Finding:
    by_name, rows = {model.name: model for model in models}, []
    for names in tuned_pairs(list(by_name)):
        base, tuned = (by_name[name] for name in names)
        gain = _gain(_pooled(tuned)[0], *_pooled(base))
        estimates = {"base": _pooled_auc(base), "instruct": _pooled_auc(tuned), "gain": gain}
        remark = f"Against {base.title}."
        rows.append(
            Row(model=tuned.title, estimates=estimates, verdict=above(gain, 0), remark=remark)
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
        content = np.array(_content(zero))
        before, after = (np.array(each.controls["surprisal"].scores) for each in (zero, few))
        by_exemplars, by_question = (np.array(_scores(each))[content] for each in (other, few))
        saved = _mean((before - after)[~content].tolist())
        estimates = {
            "AUC, zero-shot": _auc(zero),
            "AUC, few-shot": _auc(few),
            "nats saved on a template word": saved,
            "content score, question varied": _mean(by_question.tolist()),
            "content score, exemplars varied": _mean(by_exemplars.tolist()),
        }
        ignored: Verdict = "inconclusive"
        if by_question.any():
            estimates["ratio"] = Estimate(
                value=by_exemplars.sum() / by_question.sum(),
                interval=ratio_interval(by_exemplars, by_question),
            )
            ignored = below(estimates["ratio"], EXEMPLAR_SHARE)
        verdict = all_of(above(saved, 0), ignored)
        rows.append(Row(model=model.title, estimates=estimates, verdict=verdict))
    return across_models(
        rows,
        f"Exemplars save {span(rows, 'nats saved on a template word')} nats on a template word. "
        f"Their content moves content words {span(rows, 'ratio')} times as much as the question's.",
    )


def offsets_are_harmless(models: Models) -> Finding:
    rows = []
    for model in models:
        offsets = model.steps["offsets"]
        same = _mean(offsets.same_top_token)
        estimates = {"same likeliest token": same, "mean jsd": _mean(offsets.mean_jsd)}
        rows.append(Row(model=model.title, estimates=estimates, verdict=above(same, UNCHANGED)))
    share = span(rows, "same likeliest token")
    return across_models(rows, f"The likeliest token stays the same at {share} of the words.")


def position_is_apart(models: Models) -> Finding:
    def near(counts: Sequence[int]) -> Estimate:
        within = counts[90 - RIGHT_ANGLE_REACH : 90 + RIGHT_ANGLE_REACH]
        return Estimate(value=sum(within) / sum(counts))

    rows = []
    for model in models:
        angles = model.steps["angles"]
        if not angles.counts:
            rows.append(Row(model=model.title, estimates={}, remark="No position embeddings."))
            continue
        estimates = {"tokens": near(angles.counts), "random directions": near(angles.random_counts)}
        holds = estimates["tokens"].value >= NEAR_RIGHT_ANGLE
        verdict: Verdict = "supported" if holds else "not supported"
        rows.append(Row(model=model.title, estimates=estimates, verdict=verdict))
    numbers = (
        f"{span(rows, 'tokens')} of the pairs are near a right angle, but so are "
        f"{span(rows, 'random directions')} with random directions in place of tokens."
    )
    return across_models(rows, numbers if any(row.verdict for row in rows) else "")


def survives_sampling(models: Models) -> Finding:
    rows = []
    for model in models:
        estimates, repeats = {}, 0
        for name in ("greedy", "sampled"):
            answers = model.steps["sampling"].answers
            chosen = [each for each in answers if bool(each.temperature) == (name == "sampled")]
            words = [word for answer in chosen for word in answer.words]
            estimates |= _structure(words, name)
            repeats = sum(word.repeats_slot is True for word in words)
        verdict: Verdict = "inconclusive"
        if repeats >= FEWEST_REPEATS and "AUC, sampled" in estimates:
            columns = ("AUC, sampled", "template share, sampled")
            verdict = all_of(*(above(estimates[name], CHANCE) for name in columns))
        remark = f"Sampled words that repeat a slot: {repeats}."
        rows.append(Row(model=model.title, estimates=estimates, verdict=verdict, remark=remark))
    sampled, greedy = (span(rows, f"AUC, {name}") for name in ("sampled", "greedy"))
    return across_models(rows, f"AUC is {sampled} on sampled answers, and {greedy} on greedy ones.")


def shows_inside(models: Models) -> Finding:
    rows = []
    for model in models:
        layers = [_auc(layer) for layer in model.steps["last-letter"].layers]
        if len(layers) < 3:
            rows.append(Row(model=model.title, estimates={}, remark="No inner layer was read."))
            continue
        unclear = [at for at, auc in enumerate(layers) if above(auc, CHANCE) != "supported"]
        first, last = max(unclear, default=-1) + 1, len(layers) - 1
        picked = {"embedding": 0, "middle": last // 2, "last but one": last - 1, "last": last}
        rows.append(
            Row(
                model=model.title,
                estimates={name: layers[at] for name, at in picked.items()},
                verdict=above(layers[-2], CHANCE),
                remark=f"Above chance from layer {first} of {last} on." if first <= last else "",
            )
        )
    middle, late = span(rows, "middle"), span(rows, "last but one")
    return across_models(
        rows, f"AUC is {middle} at the middle layer, and {late} at the last but one."
    )


def _content(probe: Probe) -> list[bool]:
    return [word.label == "content" for word in probe.words]


def _scores(probe: Probe) -> list[float]:
    return [word.score for word in probe.words]


def _pooled(model: ModelResults, suffix: str = "") -> tuple[list[float], list[bool]]:
    """The scores and labels of both last-letter stencils' words."""
    first, second = (model.steps[name + suffix] for name in LAST_LETTER)
    return _scores(first) + _scores(second), _content(first) + _content(second)


def _pooled_auc(model: ModelResults) -> Estimate:
    return _auc(separate(*_pooled(model)))


def _auc(result: Probe | Separation) -> Estimate:
    return Estimate(value=result.auc, interval=result.auc_interval)


def _gain(scores: Sequence[float], baseline: Sequence[float], content: Sequence[bool]) -> Estimate:
    gain, bounds = auc_gain(scores, baseline, content)
    return Estimate(value=gain, interval=bounds)


def _mean(values: Sequence[float]) -> Estimate:
    return Estimate(value=fmean(values), interval=mean_interval(values))


def _f1(model: ModelResults, method: Method) -> Estimate:
    """The F1 of content over the words of all three figures."""
    found, wanted = [], []
    for example in EXAMPLES:
        result = model.steps[example.step(method)]
        found += [word.label == "content" for word in result.words]
        wanted += [label == "content" for label in example.labels(result)]

    def f1(found: Any, wanted: Any) -> Any:
        return 2 * (found * wanted).sum(-1) / (found.sum(-1) + wanted.sum(-1))

    value = f1(np.array(found), np.array(wanted))
    return Estimate(value=value, interval=interval(f1, found, wanted, paired=True))


def _structure(words: Sequence[SampledWord], name: str) -> dict[str, Estimate]:
    known = [word for word in words if word.repeats_slot is not None]
    split = separate([word.score for word in known], [bool(word.repeats_slot) for word in known])
    if split.auc is None:
        return {}
    share = _mean([word.label == "template" for word in words])
    return {f"AUC, {name}": _auc(split), f"template share, {name}": share}
