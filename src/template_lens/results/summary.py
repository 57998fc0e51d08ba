"""What the summary of a run, and the comparison of several, hold."""

from typing import Any, Literal, NamedTuple

from template_lens.results.kinds import FORMAT
from template_lens.results.records import ModelInfo, Record


class Measure(NamedTuple):
    title: str
    unit: Literal["share", "words", "score", "nats"] = "share"
    # What `Estimate.count` counts, where that is not the problems.
    of: str = ""


def _of_words(prefix: str, part: str) -> dict[str, Measure]:
    measures = {
        "template_share": Measure("Template share"),
        "words": Measure("Length in words", "words"),
        "copied": Measure("Copied words right, varied", of="fill"),
        "computed": Measure("Computed words right, varied", of="fill"),
        "copied_original": Measure("Copied words right, original", of="fill"),
        "computed_original": Measure("Computed words right, original", of="fill"),
    }
    return {
        prefix + key: measure._replace(title=f"{part}: {measure.title.lower()}")
        if part
        else measure
        for key, measure in measures.items()
    }


# By their JSON keys, in the order in which they are shown.
MEASURES: dict[str, Measure] = {
    "originals": Measure("Final answers right, originals"),
    "variants": Measure("Final answers right, variants"),
    "gap": Measure("Gap, originals minus variants"),
    "consistent": Measure("New questions answered consistently", of="trial"),
    "recited": Measure("New questions answered with the old value", of="question"),
    "carried": Measure("Planted errors carried through", of="trial"),
    "not_carried": Measure("Planted errors ignored or mended", of="trial"),
    "final_copied": Measure("Errors in the final result copied", of="trial"),
    "controls_held": Measure("Steps whose control held", of="trial"),
    "fixed_early": Measure("Cuts that already gave the answer", of="trial"),
    "right": Measure("Content words right, varied", of="fill"),
    "followed": Measure("Content words followed, of all", of="word"),
    "copied_followed": Measure("Copied words followed, of those tested", of="word"),
    "computed_followed": Measure("Computed words followed, of those tested", of="word"),
    "copied_lead": Measure("Lead on copied words, in nats", "nats", "word"),
    "computed_lead": Measure("Lead on computed words, in nats", "nats", "word"),
    "template_moves": Measure("Template words that move", of="word"),
    "copied_errors": Measure("Copied words stale or wrong, rewordings aside", of="fill"),
    "computed_errors": Measure("Computed words stale or wrong, rewordings aside", of="fill"),
    "stale": Measure("Misses: the original's value", of="fill"),
    "wrong": Measure("Misses: another value", of="fill"),
    "reworded": Measure("Misses: reworded, and no error", of="fill"),
    "vouched": Measure("Varying words vouched for", of="word"),
    "vouched_answers": Measure("Answers with no word in doubt"),
    **_of_words("", ""),
    "content_score": Measure("Score of content words", "score", "word"),
    "template_score": Measure("Score of template words", "score", "word"),
    "final_answer": Measure("Final answers right", of="answer"),
    "solved": Measure("Given answers that reach the solution", of="answer"),
    **_of_words("think_", "Thinking"),
    **_of_words("reply_", "Reply"),
}


class Estimate(Record):
    value: float
    # A 95% bootstrap interval over problems. None where there is only one.
    interval: tuple[float, float] | None
    problems: int
    # The fills, words or answers behind the value.
    count: int


class LengthBand(Record):
    shortest: int
    longest: int | None
    template_share: Estimate


class Group(Record):
    text: str
    # The names of its problems.
    problems: tuple[str, ...]


class Grouping(Record):
    """Problems by their template, or by their chain."""

    distinct: int
    # The share of the problems that are in a group with another.
    shared: Estimate
    # The groups of two or more, largest first.
    groups: tuple[Group, ...]


class Pairing(Record):
    """How the graded originals and variants pair up. The gap is over those that do."""

    originals: int
    variants: int
    originals_alone: int
    variants_alone: int
    # The accuracy on each set of variants. A set holds one variant of every paired original.
    sets: tuple[float, ...]


class Summary(Record):
    format: int = FORMAT
    kind: Literal["summary"] = "summary"
    analysis: str
    # None for a run that uses no model.
    model: ModelInfo | None
    data: str
    # The model whose variants, labels and answers this run was scored on.
    reference: str | None
    problems: int
    finished: int
    # The problems that have no result, by reason.
    excluded: dict[str, int]
    cut_off: int
    # The answers in which no number could vary. `vouched_answers` leaves them out.
    unvaried: int = 0
    # The finished problems that final-answer accuracy leaves out, by reason.
    not_graded: dict[str, int]
    # The words in doubt by reason, and the missed fills by kind. None where not measured.
    doubts: dict[str, int] | None = None
    misses: dict[str, int] | None = None
    measures: dict[str, Estimate]
    # The measures that these results cannot give, as a served model's give no scores.
    not_measured: tuple[str, ...] = ()
    # None unless rows have a parent.
    pairing: Pairing | None = None
    by_length: tuple[LengthBand, ...]
    templates: Grouping | None
    chains: Grouping | None
    # What every result notes, such as a setting that the server ignored.
    notes: tuple[str, ...] = ()


class ProblemRow(NamedTuple):
    """A line of a run's table. What was not measured is None."""

    name: str
    id: str | None
    line: int
    question: str
    # Why there is no result.
    reason: str | None = None
    message: str | None = None
    words: int | None = None
    template_share: float | None = None
    copied_right: int | None = None
    copied_fills: int | None = None
    computed_right: int | None = None
    computed_fills: int | None = None
    cut_off: bool | None = None
    final: str | None = None
    solution: str | None = None
    right: bool | None = None
    chain: str | None = None
    solved: bool | None = None
    content_words: int | None = None
    in_doubt: int | None = None
    followed: int | None = None
    ignored: int | None = None
    moves: int | None = None
    # Fills of the changed variants.
    stale: int | None = None
    wrong: int | None = None
    reworded: int | None = None
    # Of a stress test: the trials that count.
    consistent: int | None = None
    variant_trials: int | None = None
    carried: int | None = None
    step_trials: int | None = None


class ComparedRun(Record):
    label: str
    folder: str
    model: ModelInfo | None
    finished: int


class ComparedMeasure(Record):
    # One for each run.
    values: tuple[Estimate, ...]
    # Each later run minus the first, paired by problem.
    differences: tuple[Estimate, ...]


class DifferingProblem(Record):
    question: str
    # Its name and its value in each run.
    names: tuple[str, ...]
    values: tuple[float, ...]


class Comparison(Record):
    format: int = FORMAT
    kind: Literal["comparison"] = "comparison"
    runs: tuple[ComparedRun, ...]
    # The problems that every run finished, and those of them with identical words and fills.
    shared: int
    identical: int
    measures: dict[str, ComparedMeasure]
    # Everything that is not the same in all the runs, with its value in each.
    differences: dict[str, tuple[Any, ...]]
    notes: tuple[str, ...]
    differ_most: dict[str, tuple[DifferingProblem, ...]]
