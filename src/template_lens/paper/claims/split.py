"""Section 6 and appendix D: the split between template and content in real models."""

from statistics import fmean
from typing import Any

import numpy as np
from scipy.stats import binomtest

from template_lens.analysis.bootstrap import interval
from template_lens.analysis.probe.separation import separate
from template_lens.paper import figures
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
from template_lens.paper.records import Estimate, Finding, ModelRow
from template_lens.paper.texts import (
    EXAMPLES,
    EXEMPLARS,
    FILLERS,
    LAST_LETTER,
    METHODS,
    SECTIONS,
)
from template_lens.paper.verdicts import (
    TREND_RULE,
    above,
    across_models,
    all_of,
    claim,
    rises_with,
    span,
    tally,
)
from template_lens.results.settings import Method
from template_lens.theory.experiments.claims import Verdict
from template_lens.views.probe.figures import CONTROL_NAMES

AGREEMENT = 0.8


@claim(
    "content-varies",
    "6.1, D.2",
    "Content varies more than template.",
    experiment="Probe last-letter (D.1) and last-letter-list (D.2), by all three scores.",
    rule=f"The AUC's interval is above {CHANCE} on both stencils, by jsd and by variance.",
    needs=(*LAST_LETTER, *(f"{name}-scores" for name in LAST_LETTER)),
    figures=[figures.bars_and_curves],
)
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


@claim(
    "size",
    "6.1",
    "A clearer split goes with size.",
    experiment="The AUC of jsd over the words of both stencils, against the number of parameters.",
    rule=TREND_RULE,
    needs=LAST_LETTER,
    figures=[figures.by_size],
)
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


@claim(
    "accuracy",
    "6.1",
    "A clearer split goes with better reasoning.",
    experiment="A two-step problem with two-digit numbers, as plain text. The AUC of jsd on its "
    "stencil, against the share of its questions that the model answers by itself, greedily, "
    f"after {EXEMPLARS} exemplars and the answer's first two words.",
    rule=TREND_RULE,
    needs=("sums", "sums-scores", "sums-answers", "sums-random"),
    figures=[figures.by_accuracy],
)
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


@claim(
    "classifier",
    "6.2, D.3.5",
    "The classifier agrees with the labels.",
    experiment="Classify the answers of Figures 10 to 12 by both methods, with the variance "
    f"score and the paper's thresholds ({', '.join(str(each.threshold) for each in EXAMPLES)}).",
    rule=f"By the paper's method, the interval of the F1 of content is above {AGREEMENT}.",
    needs=tuple(each.step(method) for each in EXAMPLES for method in METHODS),
    figures=[
        figures.dots("F1 of the content words", ("F1, paper", "F1, guided"), AGREEMENT),
        figures.conflicts,
    ],
)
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


@claim(
    "fillers",
    "D.3.3",
    "Fillers matter.",
    experiment="Probe the arithmetic stencil bales in the four filler modes.",
    rule="The interval of the AUC that skip gains over none is above 0. It depends on the "
    "tokenizer, so one model is enough to support it, and it takes all of them to reject it.",
    needs=tuple(f"filler-{mode}" for mode in FILLERS),
    figures=[figures.dots("AUC on bales", FILLERS)],
)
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


@claim(
    "controls",
    "Not in the paper",
    "The score separates better than simpler signals.",
    experiment="On the words of both stencils: entropy, surprisal, word frequency, and the same "
    "architecture with random weights.",
    rule="The interval of the AUC that jsd gains over each of the four is above 0.",
    needs=(*LAST_LETTER, *(f"{name}-random" for name in LAST_LETTER)),
    figures=[figures.dots("AUC on both stencils", ("jsd", *CONTROL_NAMES.values()))],
)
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
