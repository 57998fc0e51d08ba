"""The sentences with which a run's summary, and a comparison, open."""

from collections.abc import Iterator

from template_lens.printable import counted, one_line
from template_lens.results.contrast import Contrast
from template_lens.results.summary import MEASURES, Comparison, Estimate, Summary
from template_lens.views.common.finding import NEXT_TO_NOTHING
from template_lens.views.runs.estimates import amount

# By measure: the sentence, and the noun for what it counts.
_CLAUSES = {
    "consistent": ("The model answers {} consistently.", "new question"),
    "carried": ("The model carries through {}.", "planted error"),
    "final_answer": ("The model is right on {}.", "final answer"),
    "solved": ("The solution is reached by {}.", "given answer"),
    "vouched": ("Vouched for: {}.", "varying word"),
}
# The measures that a comparison's finding may name, the most telling first.
_HEADLINES = (
    "final_answer", "consistent", "carried", "computed_errors", "followed", "copied_errors",
    "computed_lead", "template_moves", "computed", "copied",
)  # fmt: skip
_MOST_NAMED = 3


def of_a_run(summary: Summary) -> list[str]:
    """The headline first. Empty if nothing was finished."""
    if not summary.finished:
        return []
    rest = [
        clause.format(_share_of(summary.measures[key], noun))
        for key, (clause, noun) in _CLAUSES.items()
        if key in summary.measures
    ]
    if summary.analysis != "answers" and summary.doubts is None:
        rest.append("Doubts were not measured.")
    if summary.model is None:
        return ["No model was run: this is what the text alone says.", *rest]
    if summary.analysis in ("answers", "stress"):
        return rest
    return [*_verdicts(summary), *_misses(summary), *rest]


def of_a_comparison(comparison: Comparison, differing: int | None = None) -> list[str]:
    """`differing` counts the shared problems on which the runs differ, where that is known."""
    sentences = _differences(comparison, differing)
    if any(run.model is None for run in comparison.runs):
        return ["Not every run has a model, so only the texts are compared.", *sentences]
    return sentences


def _differences(comparison: Comparison, differing: int | None) -> list[str]:
    measures = comparison.measures
    problems = counted(comparison.shared, "shared problem")
    if not differing and not any(d.value for each in measures.values() for d in each.differences):
        what = "No measure" if differing is None else "Nothing"
        return [f"{what} differs between these runs on their {problems}."]
    clear = list(_clear_differences(comparison))[:_MOST_NAMED]
    clear = clear or ["No main measure differs by more than its 95% interval."]
    if differing is None:
        return clear
    if not differing:
        return [f"No word or verdict differs on the {problems}, but some numbers do.", *clear]
    return [f"The runs differ on {differing:,} of {problems}.", *clear]


def what_differs(contrast: Contrast) -> str:
    """On one problem."""
    if contrast.texts:
        return f"The {contrast.texts[0]} differ."
    if contrast.words:
        return f"The models differ at {counted(len(contrast.words), 'word')}."
    if contrast.lacks_a_model:
        return "The texts are the same, and not every run has a model."
    return "Nothing differs but the scores." if contrast.scores else "Nothing differs."


def _share_of(estimate: Estimate, noun: str) -> str:
    """Rounding never makes a share that falls short read as 100%."""
    percent = min(round(100 * estimate.value), 100 if estimate.value == 1 else 99)
    return f"{percent}% of {counted(estimate.count, noun)}"


def _verdicts(summary: Summary) -> Iterator[str]:
    measures = summary.measures
    moves, followed = measures.get("template_moves"), measures.get("followed")
    steady = f", and {_share_of(_rest_of(moves), 'template word')} hold steady" if moves else ""
    tested = [measures[key] for key in ("copied_followed", "computed_followed") if key in measures]
    if followed is not None:
        is_blind = all(share.value <= NEXT_TO_NOTHING for share in tested)
        verb = "follows next to nothing:" if is_blind else "follows"
        yield f"The model {verb} {_share_of(followed, 'content word')}{steady}."
    elif moves or summary.misses:
        yield f"No content word could be tested (that takes 5 variants or more){steady}."
    else:
        yield "Whether the model follows the slots was not measured."


def _rest_of(share: Estimate) -> Estimate:
    return share.model_copy(update={"value": 1 - share.value})


def _misses(summary: Summary) -> Iterator[str]:
    if summary.misses:
        errors = summary.misses["stale"] + summary.misses["wrong"]
        fills = counted(summary.measures["wrong"].count, "checked fill")
        rewordings = summary.misses["reworded"]
        apart = f", apart from {counted(rewordings, 'rewording')}" if rewordings else ""
        yield f"It misses {errors:,} of {fills}{apart}."


def _clear_differences(comparison: Comparison) -> Iterator[str]:
    first, *others = (one_line(run.label) for run in comparison.runs)
    for key in (key for key in _HEADLINES if key in comparison.measures):
        baseline, *values = comparison.measures[key].values
        differences = comparison.measures[key].differences
        for label, value, difference in zip(others, values, differences, strict=True):
            if _excludes_zero(difference):
                yield (
                    f"{MEASURES[key].title}: {amount(baseline.value, key)} for {first}, and "
                    f"{amount(value.value, key)} for {label}."
                )


def _excludes_zero(estimate: Estimate) -> bool:
    return estimate.interval is not None and estimate.interval[0] * estimate.interval[1] > 0
