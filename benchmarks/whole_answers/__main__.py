"""The share of varied answers that `vary` vouches for, and the share that are right."""

import argparse
from pathlib import Path

from benchmarks.cases import SPLITS
from benchmarks.whole_answers import scoring
from benchmarks.whole_answers.scoring import SETS, Shares, cases_of, judge


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.whole_answers", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("--set", nargs="+", choices=SETS, default=SETS, dest="sets")
    parser.add_argument("--split", choices=SPLITS, default="held-out")
    parser.add_argument("--errors", action="store_true", help="print each wrong or doubted case")
    parser.add_argument("--found", action="store_true", help="let vary find and draw the slots")
    arguments = parser.parse_args()
    vary = scoring.with_found_slots if arguments.found else scoring.with_named_slots
    print("| Set | Answers | Variants | Vouched for | Right, of those | Right, of all |")
    print("|---|---|---|---|---|---|")
    for name in arguments.sets:
        try:
            cases = cases_of(name, arguments.data, arguments.split)
        except OSError as error:
            parser.error(f"The {name} set cannot be read: {error}")
        outcomes = [judge(name, case, vary) for case in cases]
        for own in outcomes if arguments.errors else ():
            if own.doubts or own.faults:
                state = "wrong" if own.faults else "right"
                print(f"  {own.case.id} {state}: {own.faults[:1]} doubts {own.doubts[:2]}")
        variants, *shares = Shares.of(outcomes)
        cells = [name, sum(bool(own.right) for own in outcomes), variants]
        print("|", " | ".join([*map(str, cells), *(f"{share:.1%}" for share in shares)]), "|")


if __name__ == "__main__":
    main()
