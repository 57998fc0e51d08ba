"""The remarks of appendix C."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from template_lens.analysis.bootstrap import ratio_interval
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
from template_lens.paper.folder import Models
from template_lens.paper.records import Estimate, Finding, ModelRow, SampledWord
from template_lens.paper.texts import (
    EXEMPLARS,
    LAST_LETTER,
    TEMPERATURE,
)
from template_lens.paper.verdicts import (
    above,
    across_models,
    all_of,
    below,
    claim,
    span,
    tuned_pairs,
)
from template_lens.theory.experiments.claims import Verdict

EXEMPLAR_SHARE = 0.25
UNCHANGED = 0.95
CLEARLY_NEARER = 0.8
FEWEST_REPEATS = 5


@claim(
    "instruction-tuning",
    "Remark 1",
    "Instruction tuning sharpens the split.",
    experiment="A base model against its instruct version on both stencils, each in its own "
    "format. Pairs are found by their names.",
    rule="The interval of the AUC that the instruct version gains is above 0.",
    needs=LAST_LETTER,
    figures=[figures.dots("AUC on both stencils", ("base", "instruct"))],
)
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


@claim(
    "exemplars",
    "Remark 2",
    "Exemplars supply the template and not the content.",
    experiment=f"Probe last-letter with no exemplars and with {EXEMPLARS}. Then fix the "
    "question, and change only the exemplars' words.",
    rule="The interval of the surprisal that exemplars save on template words is above 0. That of "
    "the ratio of the content words' scores, with the exemplars varied against the question "
    f"varied, is below {EXEMPLAR_SHARE}.",
    needs=("zero-shot", "few-shot", "other-exemplars"),
    figures=[
        figures.dots(
            "Mean jsd", ("content score, question varied", "content score, exemplars varied"), None
        )
    ],
)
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


@claim(
    "offsets",
    "Remark 3",
    "Harmless offsets change nothing.",
    experiment="Double the space after each of the three commas in the last-letter prompt, "
    "and read the same answer again.",
    rule="The interval of the share of words that keep their likeliest token is above "
    f"{UNCHANGED}.",
    needs=("offsets",),
    figures=[
        figures.dots("Share of words, with extra spaces", ("same likeliest token",), UNCHANGED)
    ],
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


@claim(
    "position",
    "Remark 3",
    "Position is disentangled from meaning.",
    experiment="The angles between up to 2,000 token embeddings and the position embeddings, where "
    "a model has both. In a wide space nearly any two directions are at about a right angle, so "
    "random directions take the tokens' place as a control.",
    rule=f"On average the tokens are at most {CLEARLY_NEARER} times as far from a right angle as "
    f"random directions. Not supported if they are at least {1 / CLEARLY_NEARER} times as far, and "
    "inconclusive in between.",
    needs=("angles",),
    figures=[figures.angles],
)
def position_is_apart(models: Models) -> Finding:
    def distance(counts: Sequence[int]) -> float:
        return fmean([abs(degree + 0.5 - 90) for degree in range(len(counts))], counts)

    rows = []
    for model in models:
        angles = model.steps["angles"]
        if not angles.counts:
            rows.append(ModelRow(model=model.title, estimates={}, remark="No position embeddings."))
            continue
        tokens, random = distance(angles.counts), distance(angles.random_counts)
        values = {"degrees, tokens": tokens, "degrees, random": random, "ratio": tokens / random}
        estimates = {name: Estimate(value=value) for name, value in values.items()}
        verdict: Verdict = "inconclusive"
        if min(tokens, random) <= CLEARLY_NEARER * max(tokens, random):
            verdict = "supported" if tokens < random else "not supported"
        rows.append(ModelRow(model=model.title, estimates=estimates, verdict=verdict))
    numbers = (
        f"On average, tokens are {span(rows, 'degrees, tokens')}° from a right angle to the "
        f"positions, and random directions {span(rows, 'degrees, random')}°."
    )
    return across_models(rows, numbers if any(row.verdict for row in rows) else "")


@claim(
    "sampling",
    "Remark 4",
    "The structure survives sampling.",
    experiment=f"Classify the model's own answers to three problems, greedy and at temperature "
    f"{TEMPERATURE}. They have no labels, so the AUC sets the words that repeat a slot against "
    "the rest, leaving out other numbers.",
    rule=f"In the sampled answers, the intervals of the AUC and of the template share are above "
    f"{CHANCE}. Inconclusive if under {FEWEST_REPEATS} words repeat a slot.",
    needs=("sampling",),
    figures=[figures.dots("AUC of the words that repeat a slot", ("AUC, greedy", "AUC, sampled"))],
)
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
