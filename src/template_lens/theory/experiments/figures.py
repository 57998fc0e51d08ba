"""A figure for each of the theory's experiments."""

from __future__ import annotations

from statistics import fmean
from typing import TYPE_CHECKING

from template_lens.theory.experiments.outcomes import (
    MODEL_TITLES,
    Compose,
    Convergence,
    ModelName,
    OneShot,
    Outcome,
    Samples,
    Training,
    points,
)
from template_lens.views.common.figures import INK, MUTED, PAGE, PALETTE, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLOURS: dict[ModelName, str] = {
    "tc": PALETTE[0],
    "sparse": PALETTE[0],
    "full": PALETTE[4],
    "ordinary": PALETTE[1],
}
_MEASURES = {
    "reproduced": "Training samples reproduced",
    "exact_template": "New questions: exact template",
    "whole_answer": "New questions: whole answer",
}


def figure(outcome: Outcome) -> Figure:
    with new_figure(PAGE, 2.5) as drawn:
        if isinstance(outcome, Convergence):
            by_grid, by_sharpness = drawn.subplots(1, 2)
            _grid_errors(by_grid, outcome)
            _softmax_errors(by_sharpness, outcome)
        elif isinstance(outcome, Training):
            _shares(drawn, outcome)
        return drawn


def _shares(drawn: Figure, outcome: Training) -> None:
    panels = drawn.subplots(1, len(_MEASURES), sharey=True)
    for axes, (measure, title) in zip(panels, _MEASURES.items(), strict=True):
        draw = _lines if isinstance(outcome, Samples) and len(outcome.counts) > 1 else _bars
        draw(axes, outcome, measure)
        axes.set(title=title, ylim=(-0.04, 1.12))
    ticks = [0, 0.25, 0.5, 0.75, 1]
    panels[0].set_yticks(ticks, [f"{tick:.0%}" for tick in ticks])
    panels[0].set_ylabel("Mean, with a dot for each seed")
    if not isinstance(outcome, OneShot):
        unit = "Combinations trained on" if isinstance(outcome, Compose) else "Samples per template"
        panels[1].set_xlabel(unit)
    handles = panels[0].get_legend_handles_labels()
    drawn.legend(*handles, loc="outside upper center", ncols=len(outcome.models))


def _bars(axes: Axes, outcome: Training, measure: str) -> None:
    width = 0.84 / len(outcome.models)
    for group, count in enumerate(outcome.counts):
        for index, model in enumerate(outcome.models):
            shares = outcome.shares(measure, model, count)
            centre = group - 0.42 + width * (index + 0.5)
            title = MODEL_TITLES[model] if group == 0 else None
            axes.bar(centre, fmean(shares), 0.9 * width, color=_COLOURS[model], label=title)
            spread = [(seed + 0.5) / len(shares) - 0.5 for seed in range(len(shares))]
            axes.plot([centre + 0.6 * width * x for x in spread], shares, ".", color=INK, ms=3)
            axes.text(centre, max(shares) + 0.03, str(points(fmean(shares))), ha="center", size=7)
    if isinstance(outcome, OneShot):
        axes.set_xticks([])
    else:
        total = f" of {outcome.settings['combinations']}" if isinstance(outcome, Compose) else ""
        axes.set_xticks(range(len(outcome.counts)), [f"{count}{total}" for count in outcome.counts])


def _lines(axes: Axes, outcome: Training, measure: str) -> None:
    for model, dashes in zip(outcome.models, ("-", "--"), strict=True):
        means = [fmean(outcome.shares(measure, model, count)) for count in outcome.counts]
        axes.plot(outcome.counts, means, dashes, color=_COLOURS[model], label=MODEL_TITLES[model])
        counts = [trial.samples for trial in outcome.of(model)]
        axes.plot(counts, outcome.shares(measure, model), ".", color=_COLOURS[model], alpha=0.7)
    axes.set_xscale("log")
    axes.set_xticks(outcome.counts, map(str, outcome.counts))
    axes.minorticks_off()


def _grid_errors(axes: Axes, outcome: Convergence) -> None:
    grids = [row.grid for row in outcome.grids]
    axes.loglog(grids, [row.largest_error for row in outcome.grids], "o-", label="Largest")
    axes.loglog(grids, [row.mean_error for row in outcome.grids], "s--", label="Mean")
    axes.set_xticks(grids, [f"1/{grid}" for grid in grids])
    axes.minorticks_off()
    axes.set(title="The network against the function", xlabel="δ", ylabel="Absolute error")
    axes.legend()


def _softmax_errors(axes: Axes, outcome: Convergence) -> None:
    rows = outcome.softmax
    axes.semilogy([row.sharpness for row in rows], [row.code_error for row in rows], "o-")
    half_window = 1 / (2 * outcome.settings["small_grid"] * outcome.settings["positions"])
    axes.axhline(half_window, color=MUTED, ls=":", label="Below this, the right unit fires")
    axes.set(title="Softmax against hardmax", xlabel="Sharpness", ylabel="Largest error in a code")
    axes.legend(loc="lower left")
