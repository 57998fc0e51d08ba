"""Labels, links and verdicts on labelled answers: with a model, and with its controls."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import template_lens as tl
from benchmarks.cases import SETS, Case
from benchmarks.cases.options import case_parser, chosen_cases, random_copy, report
from benchmarks.cases.scoring import (
    Counts,
    Tally,
    count_links,
    implied_slots,
    in_context,
    labelled_words,
    markdown,
    table,
    word_places,
)
from template_lens.results.kinds import AnswerResult
from template_lens.results.records import CarriedWord
from template_lens.runs.reporting.estimates import Collector, Series
from template_lens.runs.reporting.measures import measure_verdicts
from template_lens.text.words import split_words

if TYPE_CHECKING:
    from template_lens.models.model import Model

METHODS = ("guided", "random", "vary", "strings", "paper")
SHARES = ("followed", "copied_followed", "computed_followed", "template_moves")
LEADS = ("copied_lead", "computed_lead")


class Guess(NamedTuple):
    text: str
    content: bool
    evidence: str = ""


@dataclass
class Scores:
    labels: Tally = field(default_factory=Tally)
    links: Tally = field(default_factory=Tally)
    verdicts: Collector = field(default_factory=Collector)
    content: Counter[str] = field(default_factory=Counter)


def match_strings(case: Case) -> list[Guess]:
    """Call a word content if it spells a slot, in any letter case."""
    slots = {slot.partition("#")[0].casefold() for slot in case.problem.slots or ()}
    words = split_words(case.answer, keep=[(word.start, word.end) for word in case.content])
    return [Guess(word, word.strip().casefold() in slots) for word in words]


def analyse(method: str, model: "Model | None", case: Case) -> AnswerResult:
    if model is None:
        return tl.vary(case.problem)
    return tl.classify(model, case.problem, method="paper" if method == "paper" else "guided")


def _guess(word: CarriedWord) -> Guess:
    fills = [fill.strip() for fill in word.fills]
    evidence = f"from {word.formula or word.origin}, fills {fills}" if word.origin else ""
    return Guess(word.text, word.label == "content", evidence)


def count(case: Case, guesses: Sequence[Guess], *, errors: bool = False) -> Counts:
    guessed = {word: guesses[at] for word, at in word_places(case, guesses).items()}
    found = {word for word in guessed if guessed[word].content}
    labelled = {word for word in labelled_words(case) if word.slots}
    if errors:
        for word in sorted(found ^ labelled):
            fault = "missed" if word in labelled else "extra "
            print(f"  {case.id} {fault} {in_context(case, word)} {guessed[word].evidence}")
    return Counts.of(found, labelled)


def measure(method: str, model: "Model | None", cases: Sequence[Case], *, errors: bool) -> Scores:
    scores = Scores()
    for number, case in enumerate(cases, 1):
        if method == "strings":
            scores.labels.cases.append(count(case, match_strings(case), errors=errors))
            continue
        try:
            result = analyse(method, model, case)
        except tl.TemplateLensError as error:
            report(f"{method} refused {case.id}: {error}")
            scores.labels.refuse(len(case.content))
            scores.links.refuse(sum(len(word.slots) for word in case.content))
            continue
        scores.labels.cases.append(count(case, [*map(_guess, result.words)], errors=errors))
        scores.labels.usages.append(result.usage)
        if method != "paper":
            scores.links.cases.append(count_links(case, result.words, implied_slots(result)))
        if model is not None:
            _add_verdicts(scores, result)
            report(f"{method} {number}/{len(cases)}: F1 so far {scores.labels.pooled.f1:.3f}")
    return scores


def _add_verdicts(scores: Scores, result: AnswerResult) -> None:
    content = [word for word in result.words if word.label == "content"]
    scores.content.update("in doubt" if word.doubt else word.verdict or "" for word in content)
    scores.verdicts.add(measure_verdicts(result.words))


def verdict_table(scores: dict[str, Scores]) -> str:
    rows = [["Method", *SHARES, *LEADS, "Content words"]]
    for method, own in scores.items():
        series = own.verdicts.series()
        cells = [_cell(series.get(key), key in SHARES) for key in (*SHARES, *LEADS)]
        rows.append([method, *cells, ", ".join(f"{n} {name}" for name, n in own.content.items())])
    return markdown(rows)


def _cell(series: Series | None, is_share: bool) -> str:
    if series is None:
        return "-"
    estimate, style = series.estimate(), ".1%" if is_share else "z.2f"
    low, high = estimate.interval or (estimate.value,) * 2
    return f"{estimate.value:{style}} ({low:{style}} to {high:{style}})"


def main() -> None:
    parser = case_parser(__doc__, SETS)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    arguments = parser.parse_args()
    sets = chosen_cases(parser, arguments)
    models = {}
    if {"guided", "random", "paper"} & set(arguments.methods):
        models = dict.fromkeys(("guided", "paper"), tl.load_model(arguments.model))
    if "random" in arguments.methods:
        models["random"] = random_copy(models["guided"])
    for name, cases in sets.items():
        print(f"\n{name}, {arguments.split}" + (f", {arguments.model}" if models else ""))
        scores = {}
        for method in arguments.methods:
            if arguments.errors:
                print(f"Errors of {method}:")
            scores[method] = measure(method, models.get(method), cases, errors=arguments.errors)
        print("\nLabels", table({method: own.labels for method, own in scores.items()}), sep="\n")
        if links := {method: own.links for method, own in scores.items() if own.links.cases}:
            print("\nLinks that the formulas imply", table(links), sep="\n")
        if measured := {method: own for method, own in scores.items() if own.content}:
            print("\nVerdicts", verdict_table(measured), sep="\n", flush=True)


if __name__ == "__main__":
    main()
