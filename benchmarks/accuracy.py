"""Content F1 on labelled answers: both methods at default settings, and two baselines."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import template_lens as tl
from benchmarks.cases import SETS, Case
from benchmarks.cases.options import case_parser, chosen_cases, report
from benchmarks.cases.scoring import Counts, Tally, align, in_context, labelled_words, table
from template_lens.results.records import ClassifiedWord, Usage
from template_lens.text.words import split_words

if TYPE_CHECKING:
    from template_lens.models.model import Model

WITH_MODEL = ("guided", "paper")
METHODS = (*WITH_MODEL, "strings", "candidates")


class Guess(NamedTuple):
    text: str
    content: bool
    evidence: str = ""


def match_strings(case: Case) -> list[Guess]:
    """Call a word content if it spells a slot, in any letter case."""
    slots = {slot.partition("#")[0].casefold() for slot in case.problem.slots or ()}
    words = split_words(case.answer, keep=[(word.start, word.end) for word in case.content])
    return [Guess(word, word.strip().casefold() in slots) for word in words]


def guess(method: str, model: "Model | None", case: Case) -> tuple[list[Guess], Usage | None]:
    if method == "strings":
        return match_strings(case), None
    if method == "candidates":
        return [
            Guess(word.text, word.label == "content") for word in tl.vary(case.problem).words
        ], None
    assert model is not None
    result = tl.classify(model, case.problem, method=method)
    guesses = [Guess(word.text, word.label == "content", _evidence(word)) for word in result.words]
    return guesses, result.usage


def _evidence(word: ClassifiedWord) -> str:
    if word.label == "template":
        return f"score {word.score:.3f}"
    fills = [fill.strip() for fill in word.fills]
    return f"score {word.score:.3f}, from {word.formula or word.origin}, fills {fills}"


def count(case: Case, guesses: Sequence[Guess], *, errors: bool = False) -> Counts:
    words = labelled_words(case)
    places = align(words, [guess.text for guess in guesses])
    guessed = {word: guesses[place] for word, place in zip(words, places, strict=True)}
    found = {word for word in words if guessed[word].content}
    labelled = {word for word in words if word.slots}
    if errors:
        for word in sorted(found ^ labelled):
            fault = "missed" if word in labelled else "extra "
            print(f"  {case.id} {fault} {in_context(case, word)} {guessed[word].evidence}")
    return Counts.of(found, labelled)


def measure(method: str, model: "Model | None", cases: Sequence[Case], *, errors: bool) -> Tally:
    tally = Tally()
    for number, case in enumerate(cases, 1):
        try:
            guesses, usage = guess(method, model, case)
        except tl.TemplateLensError as error:
            # Leaving the case out would flatter the method, so all its content counts as missed.
            report(f"{method} refused {case.id}: {error}")
            tally.refused += 1
            tally.cases.append(Counts(0, 0, len(case.content)))
            continue
        tally.cases.append(count(case, guesses, errors=errors))
        if usage:
            tally.usages.append(usage)
            report(f"{method} {number}/{len(cases)}: F1 so far {tally.pooled.f1:.3f}")
    return tally


def main() -> None:
    parser = case_parser(__doc__, SETS)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    arguments = parser.parse_args()
    sets = chosen_cases(parser, arguments)
    model = tl.load_model(arguments.model) if set(arguments.methods) & set(WITH_MODEL) else None
    for name, cases in sets.items():
        print(f"\n{name}, {arguments.split}" + (f", {arguments.model}" if model else ""))
        tallies = {}
        for method in arguments.methods:
            if arguments.errors:
                print(f"Errors of {method}:")
            tallies[method] = measure(method, model, cases, errors=arguments.errors)
        print(table(tallies), flush=True)


if __name__ == "__main__":
    main()
