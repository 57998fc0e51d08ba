"""F1 over (word, slot) links: `trace` against captum's feature ablation."""

from collections.abc import Sequence
from importlib.util import find_spec
from itertools import cycle, islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

import template_lens as tl
from benchmarks.cases import Case
from benchmarks.cases.options import case_parser, chosen_cases, random_copy, report
from benchmarks.cases.scoring import Counts, Tally, count_links, labelled_words, table
from template_lens.results.kinds import Trace
from template_lens.results.records import SlotValues, Usage

if TYPE_CHECKING:
    from benchmarks.attribution_captum import Ablation, Subject
    from template_lens.models.model import Model

TOLERANCE = 1e-3


class Ablated(NamedTuple):
    """captum's attributions as [replacement, word, slot], and the labels as [word, slot]."""

    falls: NDArray[np.float32]
    labelled: NDArray[np.bool_]
    usage: Usage


def trace_cases(
    model: "Model", cases: Sequence[Case], *, errors: bool
) -> tuple[dict[str, Tally], list[tuple[Case, Trace]]]:
    """The links that the text implies, and those that the model was measured to follow."""
    implied, followed, traced = Tally(), Tally(), []
    for number, case in enumerate(cases, 1):
        try:
            result = tl.trace(model, case.problem)
        except tl.TemplateLensError as error:
            report(f"trace refused {case.id}: {error}")
            for tally in (implied, followed):
                tally.refuse(sum(len(word.slots) for word in case.content))
            continue
        traced.append((case, result))
        words = result.words
        implied.cases.append(count_links(case, words, [w.slots for w in words], errors=errors))
        followed.cases.append(count_links(case, words, [w.slots_followed or () for w in words]))
        followed.usages.append(result.usage)
        report(f"trace {number}/{len(cases)}: F1 so far {implied.pooled.f1:.3f}")
    return {"slots": implied, "slots_followed": followed}, traced


def as_traced(slot: SlotValues) -> SlotValues:
    """The slot with only the replacements that `trace` tries, so that the costs compare."""
    from template_lens.analysis.trace.lone_variants import VARIANTS_PER_SLOT  # imports torch

    original, *others = dict.fromkeys(slot.values)
    replacements = islice(cycle(others or [original]), VARIANTS_PER_SLOT)
    return slot.model_copy(update={"values": (original, *replacements)})


def ablate(ablation: "Ablation", case: Case, subject: "Subject") -> Ablated:
    words = labelled_words(case)
    falls, usage = ablation.attribute(subject, [(word.start, word.end) for word in words])
    labelled = np.array([[slot.id in word.slots for slot in subject.slots] for word in words])
    return Ablated(falls, labelled, usage)


def best_threshold(scores: NDArray[np.float32], labelled: NDArray[np.bool_]) -> float:
    """The lowest score that counts as a link, chosen with the labels to give the highest F1."""
    thresholds = np.unique(scores)
    links = scores >= thresholds[:, None]
    f1 = 2 * (links & labelled).sum(1) / (links.sum(1) + labelled.sum())
    return float(thresholds[f1.argmax()])


def captum_tallies(ablated: Sequence[Ablated]) -> dict[str, Tally]:
    """captum at its best threshold, for both ways of pooling its replacements."""
    labels = [case.labelled.ravel() for case in ablated]
    tallies = {}
    for name, sign in (("mean", np.positive), ("mean size", np.abs)):
        scores = [sign(case.falls).mean(0).ravel() for case in ablated]
        threshold = best_threshold(np.concatenate(scores), np.concatenate(labels))
        counts = [
            Counts.of(set(np.flatnonzero(score >= threshold)), set(np.flatnonzero(labelled)))
            for score, labelled in zip(scores, labels, strict=True)
        ]
        usages = [case.usage for case in ablated]
        tallies[f"captum, {name} >= {threshold:.3f}"] = Tally(counts, usages)
    return tallies


def check_captum(ablation: "Ablation", subject: "Subject") -> None:
    differences = ablation.check(subject)
    for mode, difference in differences.items():
        print(f"captum with {mode} differs from a plain pass by {difference:.1e}")
    used = [differences[mode] for mode in differences if mode.endswith("False")]
    if not all(difference <= TOLERANCE for difference in used):
        raise SystemExit("captum does not match a plain pass, so its figures would be wrong.")


def run_captum(model: "Model", name: str, traced: Sequence[tuple[Case, Trace]]) -> dict[str, Tally]:
    from transformers import AutoTokenizer

    from benchmarks.attribution_captum import Ablation, Subject

    ablation = Ablation(model.network, AutoTokenizer.from_pretrained(name))
    ablated = []
    for number, (case, result) in enumerate(traced, 1):
        slots = [*map(as_traced, result.slots)]
        subject = Subject(result.variants[0].context, result.prompt, result.answer, slots)
        if number == 1:
            check_captum(ablation, subject)
        ablated.append(ablate(ablation, case, subject))
        report(f"captum {number}/{len(traced)}")
    return captum_tallies(ablated)


def main() -> None:
    parser = case_parser(__doc__, ("gsm8k",))
    parser.add_argument("--no-captum", action="store_true", help="measure trace alone")
    arguments = parser.parse_args()
    sets = chosen_cases(parser, arguments)
    if not arguments.no_captum and not find_spec("captum"):
        parser.error('captum is not installed. Run: pip install --no-deps "captum>=0.9"')
    model = tl.load_model(arguments.model)
    for name, cases in sets.items():
        print(f"\n{name}, {arguments.split}, {arguments.model}")
        tallies, traced = trace_cases(model, cases, errors=arguments.errors)
        control, _ = trace_cases(random_copy(model), cases, errors=False)
        tallies |= {f"{key}, random weights": tally for key, tally in control.items()}
        if traced and not arguments.no_captum:
            tallies |= run_captum(model, arguments.model, traced)
        print(table(tallies), flush=True)


if __name__ == "__main__":
    main()
