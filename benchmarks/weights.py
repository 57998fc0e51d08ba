"""What each weight is worth: the tuning half of the whole answers, with that weight set to zero."""

import argparse
import dataclasses
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks.whole_answers.scoring import SETS, Shares, cases_of, judge
from benchmarks.whole_answers.truth import Case
from template_lens.text.carrying.weights import WEIGHTS

# The first three set the scale of the others, and the rest concern letters, which these sets lack.
_NOT_MEASURED = ("certain", "likely", "stated", "letter_just_used", "later_spelling", "latest_slot")
NAMES = [field.name for field in dataclasses.fields(WEIGHTS) if field.name not in _NOT_MEASURED]


@contextmanager
def weight_of(name: str, value: float) -> Iterator[None]:
    usual = getattr(WEIGHTS, name)
    object.__setattr__(WEIGHTS, name, value)
    try:
        yield
    finally:
        object.__setattr__(WEIGHTS, name, usual)


def row(name: str, cases: Sequence[tuple[str, Case]]) -> str:
    _, *shares = Shares.of(judge(*case) for case in cases)
    return f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument(
        "--set",
        nargs="+",
        choices=SETS,
        default=("gsm8k", "mathgap", "chat"),
        dest="sets",
    )
    parser.add_argument("--weights", nargs="+", choices=NAMES, default=NAMES, metavar="NAME")
    arguments = parser.parse_args()
    try:
        cases = [
            (name, case)
            for name in arguments.sets
            for case in cases_of(name, arguments.data, "tuning")
        ]
    except OSError as error:
        parser.error(f"A set cannot be read: {error}")
    print("| Set to zero | Vouched for | Right, of those | Right, of all |\n|---|---|---|---|")
    print(row("none", cases), flush=True)
    for name in arguments.weights:
        with weight_of(name, 0.0):
            print(row(name, cases), flush=True)


if __name__ == "__main__":
    main()
