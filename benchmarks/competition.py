"""How much of competition maths `vary` vouches for, and how much of that is right.

A third of the problems are held out, by a hash of the question. No model runs.
"""

import argparse
import hashlib
import json
import random
import re
import statistics
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import regex

import template_lens as tl
from template_lens.results.kinds import Variation
from template_lens.results.records import CarriedWord
from template_lens.text.carrying import reasons
from template_lens.text.grading.grade import is_solved

SPLITS = ("held-out", "tuning", "all")
SETS = ("pairs", "math", "gsm8k", "olympiadbench", "thinking")
# Where an answer gives its final value, in order of preference.
_FINALS = (
    regex.compile(r"\\boxed(\{(?:[^{}]|(?1))*\})"),
    regex.compile(r"answer is:?(.*)"),
    regex.compile(r"(\d+)"),
)


class Outcome(NamedTuple):
    """One solution. One that is refused, as for having no slot, counts as not vouched for."""

    result: Variation | None
    seconds: float
    wanted: str | None  # the first variant's solution, where the data has it

    @property
    def final(self) -> list[CarriedWord]:
        if self.result is None:
            return []
        found = (list(own.finditer(self.result.answer)) for own in _FINALS)
        start, end = next((own[-1].span(1) for own in found if own), (0, 0))
        return [word for word in self.result.words if start < word.end and word.start < end]

    @property
    def is_vouched(self) -> bool:
        return bool(self.final) and not any(word.doubt for word in self.final)

    @property
    def varies(self) -> bool:
        return any(len(set(word.fills)) > 1 and re.search(r"\d", word.text) for word in self.final)

    @property
    def doubts(self) -> list[str]:
        return [word.doubt for word in self.result.words if word.doubt] if self.result else []

    @property
    def is_right(self) -> bool:
        value = "".join(word.fills[1] for word in self.final).strip(" .")
        return bool(is_solved(f"The answer is {value}", self.wanted, ""))


def is_held_out(question: str) -> bool:
    return int(hashlib.sha256("".join(question.split()).encode()).hexdigest(), 16) % 3 == 0


def rows_of(name: str, data: Path, split: str) -> Iterator[dict[str, Any]]:
    """Of ProcessBench, only the right solutions."""
    file = {"pairs": "math-pairs", "thinking": "math-thinking"}.get(name, "processbench")
    for line in (data / f"{file}.jsonl").read_text("utf-8").splitlines():
        row = json.loads(line)
        if "steps" in row and (
            not row["id"].startswith(name) or row["first_wrong_step"] is not None
        ):
            continue
        if split == "all" or is_held_out(row["question"]) == (split == "held-out"):
            yield row


def spliced(rows: Sequence[dict[str, Any]], count: int) -> Iterator[dict[str, Any]]:
    """Questions with answers that are cut from several solutions, to try the readers on."""
    rng = random.Random(0)
    for row in rng.choices(rows, k=count):
        texts = [answer_of(rng.choice((row, rng.choice(rows)))) for _ in range(rng.randint(1, 8))]
        cuts = (text[(at := rng.randrange(len(text))) : at + rng.randint(1, 120)] for text in texts)
        yield {"question": row["question"], "answer": "".join(cuts)}


def answer_of(row: dict[str, Any]) -> str:
    return str(row.get("answer") or row.get("response") or "\n\n".join(row["steps"]))


def judge(row: dict[str, Any]) -> Outcome:
    started = time.perf_counter()
    try:
        problem = tl.Problem(row["question"], answer_of(row), row.get("slots"))
        result = tl.vary(problem, variants=2 if "slots" in row else 8)
    except tl.TemplateLensError:
        result = None
    return Outcome(result, time.perf_counter() - started, row.get("varied_solution"))


def figures(outcomes: Sequence[Outcome]) -> list[str]:
    def share(marks: Iterable[bool]) -> str:
        own = list(marks)
        return f"{sum(own)}/{len(own)} = {sum(own) / len(own):.1%}" if own else ""

    return [
        share(own.is_vouched and (own.varies or own.wanted is not None) for own in outcomes),
        share(own.is_right for own in outcomes if own.wanted and own.is_vouched),
        share(own.varies and not own.doubts for own in outcomes),
        share(reasons.FALSE_IN_ORIGINAL in own.doubts for own in outcomes),
        f"{statistics.median(own.seconds for own in outcomes):.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.competition", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("--set", nargs="+", choices=SETS, default=SETS, dest="sets")
    parser.add_argument("--split", choices=SPLITS, default="held-out")
    parser.add_argument("--show", action="store_true", help="print each wholly vouched variant")
    parser.add_argument("--fuzz", type=int, metavar="N", help="vary N spliced answers instead")
    arguments = parser.parse_args()
    print(
        "| Set | Final value varies and is vouched for | Right, of those "
        "| Wholly vouched for, and varies | Called false | Median seconds |\n" + "|---" * 6 + "|"
    )
    for name in arguments.sets:
        try:
            rows = list(rows_of(name, arguments.data, arguments.split))
        except OSError as error:
            parser.error(f"The {name} set cannot be read: {error}")
        outcomes = list(map(judge, spliced(rows, arguments.fuzz) if arguments.fuzz else rows))
        for own in outcomes if arguments.show else ():
            if own.result and own.varies and not own.doubts:
                print(f"{own.result.variants[1].prompt}\n{own.result.variants[1].answer}\n")
        print("|", " | ".join([name, *figures(outcomes)]), "|")


if __name__ == "__main__":
    main()
