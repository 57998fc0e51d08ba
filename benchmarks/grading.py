"""How many real answers are graded right, how many wrong solutions pass, and how fast.

python -m benchmarks.grading FILE.jsonl ...

Each line has a `question`, a `solution`, and a `response` or an `answer`. As wrong solutions it
takes the answer's other numbers, which are the ones that a careless grader would pick.

It also grades `odd_wordings.jsonl`: denials, hedges and bare right statements, model-written and
model-labelled. The grader was mended after each batch but the last.
"""

import argparse
import json
import time
from collections import defaultdict
from pathlib import Path

from template_lens.text.arithmetic.notation import notation_of
from template_lens.text.arithmetic.numbers import find_numbers
from template_lens.text.grading.grade import grade, read_solution
from template_lens.text.thinking import reply_of


def decoys(answer: str, question: str, solution: str) -> set[str]:
    numbers = find_numbers(reply_of(answer), notation_of(question, answer))
    whole = {n.value for n in numbers if n.value.denominator == 1}
    return {str(value) for value in whole - {read_solution(solution).number}}


def measure(path: Path, *, show: bool) -> str:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    right = tried = passed = 0
    seconds = 0.0
    for row in rows:
        answer, question = row.get("response") or row["answer"], row["question"]
        started = time.process_time()
        own = grade(answer, row["solution"], question)
        seconds += time.process_time() - started
        right += own.right
        if own.right:
            wrong = decoys(answer, question, row["solution"])
            tried += len(wrong)
            passed += sum(grade(answer, decoy, question).right for decoy in wrong)
        elif show:
            print(f"{row['solution']!r} against {own.final!r} in {answer[-120:]!r}")
    each = 1000 * seconds / len(rows)
    return f"| {path.name} | {right} of {len(rows)} | {passed} of {tried} | {each:.1f} ms |"


def odd_wordings() -> dict[tuple[int, bool], list[bool]]:
    """Whether each reply is graded right, by its batch and by whether it is right."""
    grades = defaultdict(list)
    text = Path(__file__).with_name("odd_wordings.jsonl").read_text(encoding="utf-8")
    for row in map(json.loads, text.splitlines()):
        own = grade(row["reply"], row["solution"], row["prompt"])
        grades[row["batch"], row["right"]].append(own.right)
    return grades


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="print the answers not graded right")
    options = parser.parse_args()
    print("| File | Graded right | Wrong solutions passed | Time each |\n|---|---|---|---|")
    for path in options.files:
        print(measure(path, show=options.show))
    for (batch, right), grades in odd_wordings().items():
        kind = "right statements" if right else "denials and hedges"
        print(f"Batch {batch}: {sum(grades)} of {len(grades)} {kind} are graded right")
    for lines in (20_000, 200_000):
        started = time.process_time()
        grade("\n" * lines + "It is 37.", "37")
        print(f"{lines:,} line breaks: {time.process_time() - started:.3f} s")


if __name__ == "__main__":
    main()
