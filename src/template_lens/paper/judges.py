"""The numbers and verdicts for section 6 and appendix D. The rules stand in `claims`."""

from statistics import fmean
from typing import Any

import numpy as np
from scipy.stats import binomtest

from template_lens.analysis.bootstrap import interval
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
from template_lens.paper.folder import ModelResults, Models
from template_lens.paper.labels import EXAMPLES, METHODS
from template_lens.paper.records import Estimate, Finding, ModelRow
from template_lens.paper.stencils import FILLERS, LAST_LETTER
from template_lens.paper.verdicts import (
    above,
    across_models,
    all_of,
    rises_with,
    span,
    tally,
)
from template_lens.results.settings import Method
from template_lens.theory.experiments.claims import Verdict
from template_lens.views.probe.figures import CONTROL_NAMES

SECTIONS = dict(zip(LAST_LETTER, ("D.1", "D.2"), strict=True))
AGREEMENT = 0.8


def varies_more(models: Models) -> Finding:
    rows = []
    for model in models:
        estimates = {
            f"{score}, {section}": auc_of(
                separate(model.steps[f"{name}-scores"].scores[score], content_of(model.steps[name]))
            )
            for score in ("jsd", "variance", "cv")
            for name, section in SECTIONS.items()
        }
        verdicts = (above(auc, CHANCE) for name, auc in estimates.items() if "cv" not in name)
        rows.append(ModelRow(model=model.title, estimates=estimates, verdict=all_of(*verdicts)))
    jsd, variance = (span(rows, f"{name}, D.1", f"{name}, D.2") for name in ("jsd", "variance"))
    return across_models(rows, f"AUC is {jsd} by jsd, and {variance} by the paper's variance.")


def beats_controls(models: Models) -> Finding:
    rows = []
    for model in models:
        scores, content = pooled(model)
        controls = {
            CONTROL_NAMES[name]: [
                score for each in LAST_LETTER for score in model.steps[each].controls[name].scores
            ]
            for name in ("entropy", "surprisal", "frequency")
        } | {CONTROL_NAMES["random_weights"]: pooled(model, "-random")[0]}
        verdicts = {
            name: above(gain_of(scores, each, content), 0) for name, each in controls.items()
        }
        unbeaten = [name for name, verdict in verdicts.items() if verdict != "supported"]
        columns = {"jsd": scores, **controls}
        rows.append(
            ModelRow(
                model=model.title,
                estimates={name: auc_of(separate(each, content)) for name, each in columns.items()},
                verdict=all_of(*verdicts.values()),
                remark=f"No clear lead over {', '.join(unbeaten)}." if unbeaten else "",
            )
        )
    spans = "; ".join(f"{name} {span(rows, name)}" for name in rows[0].estimates)
    return across_models(rows, f"AUC: {spans}.")


def goes_with_size(models: Models) -> Finding:
    sizes = [model.steps["last-letter"].model.parameters for model in models]
    rows = [
        ModelRow(
            model=model.title, estimates={"AUC": pooled_auc(model)}, remark=f"{size:,} parameters"
        )
        for model, size in zip(models, sizes, strict=True)
    ]
    verdict, evidence = rises_with([row.estimates["AUC"].value for row in rows], sizes, "size")
    return Finding(verdict=verdict, evidence=evidence, rows=rows)


def goes_with_accuracy(models: Models) -> Finding:
    rows = []
    for model in models:
        right = [attempt.right for attempt in model.steps["sums-answers"].attempts]
        # A bootstrap would give no width to a count of zero.
        bounds = binomtest(sum(right), len(right)).proportion_ci()
        greedy = model.steps["sums-scores"].greedy
        words = zip(greedy, content_of(model.steps["sums"]), strict=True)
        estimates = {
            "AUC": auc_of(model.steps["sums"]),
            "AUC, random weights": auc_of(model.steps["sums-random"]),
            "own answer right": Estimate(value=fmean(right), interval=tuple(bounds)),
            "content words right, teacher-forced": mean_of(
                [share for share, hole in words if hole]
            ),
        }
        remark = f"{sum(right)} of {len(right)} questions"
        rows.append(ModelRow(model=model.title, estimates=estimates, remark=remark))
    aucs, accuracies = (
        [row.estimates[name].value for row in rows] for name in ("AUC", "own answer right")
    )
    verdict, evidence = rises_with(aucs, accuracies, "accuracy")
    evidence = f"Accuracy is {span(rows, 'own answer right', style='.0%')}. {evidence}"
    return Finding(verdict=verdict, evidence=evidence, rows=rows)


def classifier_agrees(models: Models) -> Finding:
    rows = []
    for model in models:
        estimates = {f"F1, {method}": _f1(model, method) for method in METHODS}
        verdict = above(estimates["F1, paper"], AGREEMENT)
        remark = (
            f"The guided method, by the same rule: {above(estimates['F1, guided'], AGREEMENT)}."
        )
        rows.append(
            ModelRow(model=model.title, estimates=estimates, verdict=verdict, remark=remark)
        )
    paper, guided = (span(rows, f"F1, {method}") for method in METHODS)
    return across_models(rows, f"F1 is {paper} by the paper's method, and {guided} by the guided.")


def fillers_matter(models: Models) -> Finding:
    rows = []
    for model in models:
        probes = {mode: model.steps[f"filler-{mode}"] for mode in FILLERS}
        gain = gain_of(
            scores_of(probes["skip"]), scores_of(probes["none"]), content_of(probes["none"])
        )
        estimates = {mode: auc_of(probe) for mode, probe in probes.items()} | {"skip − none": gain}
        rows.append(ModelRow(model=model.title, estimates=estimates, verdict=above(gain, 0)))
    # The paper says "in some cases": it depends on the tokenizer, so one model is enough.
    verdicts = {row.verdict for row in rows}
    verdict: Verdict = "not supported" if verdicts == {"not supported"} else "inconclusive"
    spans = "; ".join(f"{mode} {span(rows, mode)}" for mode in FILLERS)
    return Finding(
        verdict="supported" if "supported" in verdicts else verdict,
        evidence=f"{tally(rows)} AUC: {spans}.",
        rows=rows,
    )


def shows_inside(models: Models) -> Finding:
    rows = []
    for model in models:
        layers = [auc_of(layer) for layer in model.steps["last-letter"].layers]
        if len(layers) < 3:
            rows.append(
                ModelRow(model=model.title, estimates={}, remark="No inner layer was read.")
            )
            continue
        unclear = [at for at, auc in enumerate(layers) if above(auc, CHANCE) != "supported"]
        first, last = max(unclear, default=-1) + 1, len(layers) - 1
        picked = {"embedding": 0, "middle": last // 2, "last but one": last - 1, "last": last}
        rows.append(
            ModelRow(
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
