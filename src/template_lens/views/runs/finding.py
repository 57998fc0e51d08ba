"""The sentences with which a run's summary, and a comparison, open."""

from collections.abc import Iterator

from template_lens.printable import counted, one_line
from template_lens.results.contrast import Contrast
from template_lens.results.summary import MEASURES, Comparison, Estimate, Summary
from template_lens.views.common.captions import NOT_MEASURED
from template_lens.views.common.finding import NEXT_TO_NOTHING
from template_lens.views.runs.estimates import amount, bounds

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
    "final_answer", "gap", "consistent", "carried", "computed", "followed", "copied",
    "computed_errors", "copied_errors", "computed_lead", "template_moves",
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
    if summary.analysis in ("answers", "stress"):
        return [*_gap(summary), *rest]
    if summary.model is None:
        return [*_gap(summary), "No model was run: this is what the text alone says.", *rest]
    return [*_gap(summary), *_verdicts(summary), *_misses(summary), *rest]


def of_a_comparison(comparison: Comparison, differing: int | None = None) -> list[str]:
    """`differing` counts the shared problems on which the runs differ, where that is known."""
    sentences = _differences(comparison, differing)
    if any(run.model is None for run in comparison.runs) and "words" in comparison.measures:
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


def _percent(share: float) -> str:
    """Rounding never makes a share read as none or as all."""
    return f"{min(max(round(100 * share), int(share > 0)), 99 + (share == 1))}%"


def _share_of(estimate: Estimate, noun: str) -> str:
    return f"{_percent(estimate.value)} of {counted(estimate.count, noun)}"


def _gap(summary: Summary) -> Iterator[str]:
    pairing, measures = summary.pairing, summary.measures
    if pairing is None:
        return
    if gap := measures.get("gap"):
        originals, variants = (
            amount(measures[key].value, key) for key in ("originals", "variants")
        )
        interval = f" (95% interval: {bounds(gap, 'gap')})" if gap.interval else ""
        yield (
            f"The answers are right on {originals} of {counted(pairing.originals, 'original')} and "
            f"{variants} of their {counted(pairing.variants, 'variant')}: a gap of "
            f"{amount(gap.value, 'gap')}{interval}."
        )
        if gap.interval and not _excludes_zero(gap):
            yield "The interval holds zero, so the gap may be chance."
    else:
        yield "There is no gap to give: no original was graded together with a variant of it."
    if summary.analysis != "stress" and (recited := measures.get("recited")):
        yield f"Answered with the original's solution: {_share_of(recited, 'variant')}."
    if pairing.originals_alone or pairing.variants_alone:
        yield (
            f"Left out of the gap: {counted(pairing.originals_alone, 'original')} with no graded "
            f"variant, and {counted(pairing.variants_alone, 'variant')} with no graded original."
        )


def _verdicts(summary: Summary) -> Iterator[str]:
    measures = summary.measures
    moves = measures.get("template_moves")
    tested = [measures[key] for key in ("copied_followed", "computed_followed") if key in measures]
    if followed := measures.get("followed"):
        is_blind = all(share.value <= NEXT_TO_NOTHING for share in tested)
        verb = "follows next to nothing:" if is_blind else "follows"
        following = f"The model {verb} {_share_of(followed, 'content word')}"
    elif moves or summary.misses:
        following = "No content word could be tested (that takes --variants 5 or more)"
    else:
        following = f"Whether the model follows the slots was {NOT_MEASURED}"
    yield f"{following}{_rightness(summary)}."
    if moves:
        yield f"{_percent(1 - moves.value)} of {counted(moves.count, 'template word')} hold steady."
    elif "template_moves" in summary.not_measured:
        yield f"Whether the template holds steady was {NOT_MEASURED}."


def _rightness(summary: Summary) -> str:
    right, computed = (summary.measures.get(key) for key in ("right", "computed"))
    if right is None:
        return ""
    said = f"; it writes the right word {_percent(right.value)} of the time"
    if computed and computed.count < right.count:
        return f"{said}, and {_percent(computed.value)} where it must compute"
    return said


def _misses(summary: Summary) -> Iterator[str]:
    if summary.misses:
        errors = summary.misses["stale"] + summary.misses["wrong"]
        rewordings = summary.misses["reworded"]
        apart = f", and rewords {rewordings:,} more" if rewordings else ""
        yield f"In the variants it misses {counted(errors, 'word')}{apart}."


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
