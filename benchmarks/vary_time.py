"""The time of `vary`: by the number of variants, on its first call, and beside `classify`."""

import argparse
import json
import re
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import template_lens as tl
from benchmarks.cases import load_cases
from benchmarks.cases.scoring import markdown

VARIANTS = (8, 20, 40, 80)
LONG_ANSWER = 200


def problems_of(data: Path | None, limit: int) -> list[tl.Problem]:
    if data is None:
        return [case.problem for case in load_cases("hard", "held-out", None)][:limit]
    rows = map(json.loads, data.read_text(encoding="utf-8").splitlines()[1::2][:limit])
    return [tl.Problem(row["question"], re.sub("<<.*?>>", "", row["answer"])) for row in rows]


def long_problem() -> tl.Problem:
    """Ten numbers, and an answer of about `LONG_ANSWER` words that works through them."""
    amounts = [340, 27, 58, 16, 73, 45, 92, 31, 64, 19]
    prompt, answer, total = f"Hana has {amounts[0]} beads.", "", amounts[0]
    for step, amount in enumerate(amounts[1:]):
        verb, sign, after = (
            ("loses", "-", total - amount) if step % 2 else ("buys", "+", total + amount)
        )
        prompt += f" She {verb} {amount}."
        answer += (
            f"Hana has {total} beads and then she {verb} {amount} beads, so now she has "
            f"{total} {sign} {amount} = {after} beads.\n"
        )
        total = after
    return tl.Problem(prompt + " How many are left?", answer + f"The answer is {total}.")


def milliseconds(analyse: Callable[[tl.Problem], object], problem: tl.Problem) -> float:
    started = time.perf_counter()
    analyse(problem)
    return 1000 * (time.perf_counter() - started)


def row(name: str, times: Sequence[float]) -> list[str]:
    figures = (statistics.median(times), statistics.mean(times), max(times))
    return [name, *(f"{figure:,.0f}" for figure in figures)]


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="GSM8K's train.jsonl; else the built-in cases")
    parser.add_argument("--limit", type=int, default=30, help="how many problems")
    parser.add_argument("--model", help="also time classify with this model")
    options = parser.parse_args(arguments)
    try:
        problems = problems_of(options.data, max(options.limit, 1))
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"Cannot read {options.data} as GSM8K's lines: {error}")
    vary = tl.vary  # its imports are not timed
    rows = [["Milliseconds for one answer", "Median", "Mean", "Longest"]]
    rows.append(
        row("`vary`, first call, which loads the word lists", [milliseconds(vary, problems[0])])
    )
    times = {n: [milliseconds(partial(vary, variants=n), p) for p in problems] for n in VARIANTS}
    rows += [row(f"`vary`, {n} variants", own) for n, own in times.items()]
    for n in (VARIANTS[0], VARIANTS[-1]):
        own = [
            milliseconds(partial(vary, variants=n, seed=seed), long_problem()) for seed in range(3)
        ]
        rows.append(row(f"`vary`, {n} variants of {LONG_ANSWER} words", own))
    if options.model:
        classify = partial(tl.classify, tl.load_model(options.model))
        classify(problems[0])
        with_model = [milliseconds(classify, problem) for problem in problems]
        rows.append(row("`classify`, 8 variants", with_model))
        print(f"vary takes {sum(times[8]) / sum(with_model):.1%} of classify's time.\n")
    print(markdown(rows))


if __name__ == "__main__":
    main()
