"""The theory's results, for the terminal."""

from collections.abc import Iterator, Sequence
from itertools import product

from rich.console import Group, RenderableType

from template_lens.printable import counted, one_line
from template_lens.theory.experiments.claims import claims_of
from template_lens.theory.experiments.outcomes import (
    MODEL_TITLES,
    Compose,
    Convergence,
    OneShot,
    Outcome,
    Training,
    Trial,
    held,
    spread,
)
from template_lens.views.common.terminal import Prose, heading, table, text


def terminal(outcome: Outcome) -> RenderableType:
    parts: list[RenderableType] = []
    if isinstance(outcome, Convergence):
        parts += _convergence(outcome)
    elif isinstance(outcome, Training):
        parts += _training(outcome)
    for claim, finding in claims_of(outcome):
        parts.append(heading(f"{claim.source}: {finding.verdict}"))
        parts += [Prose(claim.statement), Prose(text(finding.evidence, "dim"))]
    return Group(*parts)


def _training(outcome: Training) -> Iterator[RenderableType]:
    settings = outcome.settings
    yield Prose(
        f"{counted(len(settings['seeds']), 'seed')}, {counted(settings['steps'], 'step')} each. "
        "Shares are means over the seeds, with their range. Templates and answers are for new "
        "questions.\n"
    )
    headers = ["Model", "Weights", "Samples", "Reproduces them", "Exact template", "Whole answer"]
    headers.append("Definitions 5, 7" if isinstance(outcome, Compose) else "Definition 5")
    rows = [_row(outcome.of(model, count)) for count in outcome.counts for model in outcome.models]
    yield table(headers, rows, right=" rr")
    if any(trial.reproduced < 1 for trial in outcome.trials):
        yield Prose("\nSome models do not reproduce their samples (Definition 4). Raise --steps.")
    if isinstance(outcome, OneShot):
        yield from _examples(outcome)
    if isinstance(outcome, Compose):
        yield from _consistency(outcome)


def _row(trials: Sequence[Trial]) -> list[str]:
    first = trials[0]
    well_trained = sum(trial.reproduced == 1 for trial in trials)
    reproduced = spread([trial.reproduced for trial in trials])
    return [
        MODEL_TITLES[first.model],
        f"{first.parameters:,}",
        str(first.samples),
        "yes" if well_trained == len(trials) else f"no: {reproduced}",
        spread([trial.exact_template for trial in trials]),
        spread([trial.whole_answer for trial in trials]),
        f"held in {held(trials)}",
    ]


def _examples(outcome: OneShot) -> Iterator[RenderableType]:
    for model in outcome.models:
        example = min(outcome.of(model), key=lambda trial: trial.exact_template).example
        yield heading(MODEL_TITLES[model], "a new question, with a wrong template if there is one")
        yield table(["", ""], [(name, one_line(value, 300)) for name, value in example])


def _consistency(outcome: Compose) -> Iterator[RenderableType]:
    rows = []
    for count, model in product(outcome.counts, outcome.models):
        new, consistent, right = outcome.combinations(model, samples=count)
        rows.append([MODEL_TITLES[model], str(count), f"{consistent} of {new}", str(right)])
    yield heading("Label consistency", "of the new combinations, over all the seeds")
    headers = ["Model", "Samples", "Meet Definitions 4 and 9", "Generated, of those"]
    yield table(headers, rows, right=" rrr")


def _convergence(outcome: Convergence) -> Iterator[RenderableType]:
    settings = outcome.settings
    yield Prose(
        f"The network for y_t = sin(3 x_t + y_(t-1)) on {settings['positions']} positions, at "
        f"{settings['inputs']} random inputs.\n"
    )
    yield table(
        ["δ", "Largest error", "Mean error", "Exact on the grid"],
        [
            (
                f"1/{row.grid}",
                f"{row.largest_error:.3f}",
                f"{row.mean_error:.3f}",
                "yes" if row.exact_on_grid else "no",
            )
            for row in outcome.grids
        ],
        right=" rr",
    )
    yield heading("Softmax for hardmax", f"on the whole grid of δ = 1/{settings['small_grid']}")
    yield table(
        ["Sharpness", "Largest error in a code", "Output within 1e-6"],
        [
            (f"{row.sharpness:g}", f"{row.code_error:.1e}", f"{row.same_output:.0%}")
            for row in outcome.softmax
        ],
        right="rrr",
    )
