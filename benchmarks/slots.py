"""The slot finder against truth from outside it. Even lines tune, and odd lines are held out."""

import argparse
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.cases import SPLITS
from benchmarks.cases.scoring import markdown
from template_lens import Problem, TemplateLensError
from template_lens.text.slots.kinds import Kind
from template_lens.text.slots.slot import resolve_slots

SHAPE_CASES = Path(__file__).parent / "cases" / "shape.txt"
MATHGAP_KINDS: dict[str, Kind] = {"QUANTITY": "number", "AGENT": "name", "ENTITY": "noun"}
# Plain digits, read without the product.
_DIGITS = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?|\.\d+")

Span = tuple[int, int]


class Truth(NamedTuple):
    """Of the `judged` places of a prompt (None for all), those that a slot should cover."""

    row: str
    prompt: str
    kind: Kind
    spans: set[Span]
    judged: set[Span] | None = None


def found_spans(prompt: str, kind: Kind) -> set[Span]:
    try:
        slots = resolve_slots(Problem(prompt), [kind])
    except TemplateLensError:
        return set()
    return {span for slot in slots for span in slot.spans + slot.respelled}


def from_shape_case(line: str) -> Iterator[Truth]:
    """The slots stand in ⟨brackets⟩."""
    marks = enumerate(re.finditer("⟨.*?⟩", line))
    spans = {(mark.start() - 2 * n, mark.end() - 2 * n - 2) for n, mark in marks}
    yield Truth("Shape cases: numbers", re.sub("[⟨⟩]", "", line), "number", spans)


def from_mathgap(row: dict[str, Any]) -> Iterator[Truth]:
    for origin, kind in MATHGAP_KINDS.items():
        spans = {(a, b) for a, b, own in row["question_spans"] if own.startswith(origin)}
        yield Truth(f"MathGAP: {kind}s", row["question"], kind, spans)


def from_gsm8k(row: dict[str, Any]) -> Iterator[Truth]:
    steps = " ".join(re.findall(r"<<(.*?)=", row["answer"]))
    yield _used_in("GSM8K: numbers in digits", row["question"], steps)


def from_singleeq(row: dict[str, Any]) -> Iterator[Truth]:
    yield _used_in("SingleEq: numbers in digits", row["sQuestion"], " ".join(row["lEquations"]))


def _used_in(name: str, question: str, working: str) -> Truth:
    """A number should be a slot if the authors' working uses it, perhaps as a percentage."""
    used = {_value(text) for text in _DIGITS.findall(working)}
    numbers = {match.span(): _value(match[0]) for match in _DIGITS.finditer(question)}
    spans = {span for span, value in numbers.items() if used & {value, value / 100}}
    return Truth(name, question, "number", spans, set(numbers))


def _value(text: str) -> Fraction:
    return Fraction(text.replace(",", ""))


def truths(data: Path | None, split: str) -> Iterator[Truth]:
    half = slice(split == "held-out", None, 2)
    for line in SHAPE_CASES.read_text(encoding="utf-8").splitlines()[half]:
        yield from from_shape_case(line)
    if data is None:
        return
    for name, read in (("mathgap-50.jsonl", from_mathgap), ("gsm8k-train-300.jsonl", from_gsm8k)):
        for line in (data / name).read_text(encoding="utf-8").splitlines()[half]:
            yield from read(json.loads(line))
    for row in json.loads((data / "singleeq.json").read_text(encoding="utf-8"))[half]:
        yield from from_singleeq(row)


def count(truth: Truth, *, errors: bool = False) -> Counter[str]:
    """A place is found if a slot overlaps it: "trees" for "walnut trees", "3/4" for its 3."""
    found = found_spans(truth.prompt, truth.kind)
    if truth.judged is not None:
        found = {span for span in truth.judged if _overlaps(span, found)}
    missed = {span for span in truth.spans if not _overlaps(span, found)}
    extra = {span for span in found if not _overlaps(span, truth.spans)}
    if errors and (missed or extra):
        texts = [[truth.prompt[a:b] for a, b in sorted(spans)] for spans in (missed, extra)]
        print(f"{truth.row}: missed {texts[0]}, extra {texts[1]} in {truth.prompt!r}")
    return Counter(
        prompts=1, true=len(truth.spans), found=len(found), missed=len(missed), extra=len(extra)
    )


def _overlaps(span: Span, others: set[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data",
        type=Path,
        help="a folder with mathgap-50.jsonl, gsm8k-train-300.jsonl and singleeq.json",
    )
    parser.add_argument("--split", choices=SPLITS, default="held-out")
    parser.add_argument("--errors", action="store_true", help="print each wrong place")
    options = parser.parse_args(arguments)
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    try:
        for truth in truths(options.data, options.split):
            totals[truth.row] += count(truth, errors=options.errors)
    except OSError as error:
        parser.error(f"Cannot read {error.filename}: {error.strerror}.")
    rows = [["Truth", "Prompts", "Places", "Precision", "Recall"]]
    for name, total in totals.items():
        precision = 1 - total["extra"] / max(total["found"], 1)
        recall = 1 - total["missed"] / max(total["true"], 1)
        rows.append(
            [
                name,
                *map(str, (total["prompts"], total["true"])),
                f"{precision:.3f}",
                f"{recall:.3f}",
            ]
        )
    print(markdown(rows))


if __name__ == "__main__":
    main()
