"""The rates of the stress tests on a seeded sample of SingleEq.

python -m benchmarks.stress singleeq.json --output runs/stress --model NAME [--problems 30]

Every text that the model writes is kept in the output folder. So a second call resumes, and
after a change to the grader it judges the same texts again without running the model. The
control puts the same answers to a tiny network with random weights. With --served, the same
problems also go to `transformers serve` on 127.0.0.1, and the trials are compared one by one.
"""

import argparse
import json
import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np

import template_lens as tl
from template_lens import progress
from template_lens.analysis.bootstrap import ratio_interval
from template_lens.results.records import Usage
from template_lens.results.stress import outcomes, stress_rates, why_not_counted
from template_lens.text.answer import Answer
from tests.models.real_server import transformers_serve
from tests.support import tiny_model

# Two worked examples keep the answers short enough for a CPU.
PREFIX = """Answer the last question in the style of the examples.

Question: Mia had 52 stamps and bought 19 more. How many stamps does she have?
Answer: She has 52 + 19 = 71 stamps. The answer is 71.

Question: Raj has 4 boxes of 16 pens and gives away 23 pens. How many are left?
Answer: He had 4 * 16 = 64 pens. Then 64 - 23 = 41 are left. The answer is 41.

Question: """
OPTIONS = {"variants": 5, "max_new_tokens": 80}
ROWS_AT_ONCE = 64


def sample(path, count):
    """The first problems of one seeded order, so that a smaller sample lies inside a larger."""
    rows = json.loads(Path(path).read_text())
    Random(0).shuffle(rows)
    return {
        row["iIndex"]: tl.Problem(
            row["sQuestion"].strip(), prefix=PREFIX, solution=f"{row['lSolutions'][0]:.10g}"
        )
        for row in rows[:count]
    }


class NotWrittenError(Exception):
    pass


class Texts:
    """Stands in for the writer. It notes what is not in its file, to write all that in batches."""

    def __init__(self, path):
        self.path, self.wanted = path, {}
        lines = path.read_text().splitlines() if path.exists() else []
        self.kept = {tuple(key): Answer(*own) for key, own in map(json.loads, lines)}

    def __call__(self, starts, temperature):
        keys = [(own.context.text, own.opening, own.max_new_tokens) for own in starts]
        new = {key: own for key, own in zip(keys, starts, strict=True) if key not in self.kept}
        if new:
            self.wanted |= new
            raise NotWrittenError
        return [self.kept[key] for key in keys], Usage(seconds=0, forward_passes=0, tokens=0)

    def write_wanted(self, model, deadline):
        while self.wanted and time.monotonic() < deadline:
            keys = list(self.wanted)[:ROWS_AT_ONCE]
            written, _ = model.write([self.wanted.pop(key) for key in keys], 0.0)
            self.kept |= zip(keys, written, strict=True)
            with self.path.open("a") as file:
                file.writelines(json.dumps(pair) + "\n" for pair in zip(keys, written, strict=True))


def stress_all(model, problems, folder):
    folder.mkdir(parents=True, exist_ok=True)
    results = {}
    for name, problem in problems.items():
        with suppress(NotWrittenError):
            results[name] = tl.stress(model, problem, seed=name, **OPTIONS)
            results[name].save(folder / f"{name}.json")
    return results


def stress_keeping_texts(model, problems, folder, deadline):
    """The first round asks for the answers, the second for the trials, and the third has all."""
    texts = Texts(folder / "texts.jsonl")
    while True:
        with patch.object(type(model), "write", texts):
            results = stress_all(model, problems, folder / "local")
        if not texts.wanted:
            return results
        if time.monotonic() > deadline:
            sys.exit(f"{len(texts.wanted)} texts are still to be written. Call again to resume.")
        texts.write_wanted(model, deadline)


def report(title, results):
    print(f"\n{title}: {len(results)} problems, {sum(r.solved for r in results)} solved")
    unjudged = [r for r in results if r.trials and all(t.expected is None for t in r.trials)]
    print(f"  no expected value in {len(unjudged)}", end="")
    print(f", of which {sum(r.value is None for r in unjudged)} have no final value")
    rates = [stress_rates(result) for result in results]
    for name in rates[0]:
        counts = np.array([own[name] for own in rates if own[name].total], int).reshape(-1, 2)
        hits, total = counts.sum(0)
        print(f"  {name}: {hits} of {total} in {len(counts)} problems{_interval(counts)}")
    solved = sum((outcomes(r, "variant") for r in results if r.solved), Counter())
    print(f"  consistent, where solved: {solved['follows']} of {solved.total()}")
    uncounted = Counter((t.test, why_not_counted(r, t)) for r in results for t in r.trials)
    print(
        "  not counted:", "; ".join(f"{n} {t}, {why}" for (t, why), n in uncounted.items() if why)
    )
    for key in ("trials", "controls"):
        found = Counter((t.test, t.outcome) for r in results for t in getattr(r, key))
        print(f"  all {key}:", ", ".join(f"{t} {o} {n}" for (t, o), n in sorted(found.items())))


def _interval(counts):
    """95%, from resampling whole problems."""
    found = ratio_interval(counts[:, 0], counts[:, 1])
    return f" ({found[0]:.0%} to {found[1]:.0%})" if found else ""


def compare(local, served):
    """Trials are paired where both runs have the same answer, and so the same trials."""
    alike = [name for name in served if served[name].answer == local[name].answer]
    pairs = [
        pair
        for name in alike
        for key in ("trials", "controls")
        for pair in zip(getattr(local[name], key), getattr(served[name], key), strict=True)
    ]
    print(f"\nServed: the same answer in {len(alike)} of {len(served)} problems")
    for key in ("written", "outcome"):
        same = sum(getattr(one, key) == getattr(other, key) for one, other in pairs)
        print(f"  the same {key} in {same} of {len(pairs)} trials and controls")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--problems", type=int, default=30)
    parser.add_argument("--minutes", type=float, default=np.inf, help="start no batch after this")
    parser.add_argument("--served", action="store_true", help="also ask transformers serve")
    parser.add_argument("--control", action="store_true", help="also test random weights")
    asked = parser.parse_args()
    deadline = time.monotonic() + 60 * asked.minutes
    problems, folder = sample(asked.data, asked.problems), asked.output
    with progress.quiet():
        model = tl.load_model(asked.model)
        results = stress_keeping_texts(model, problems, folder, deadline)
        report(asked.model, list(results.values()))
        if asked.control:
            answered = {
                name: replace(problems[name], answer=r.answer) for name, r in results.items()
            }
            control = stress_all(tiny_model(), answered, folder / "control")
            report("The same answers, with random weights", list(control.values()))
        if asked.served:
            with transformers_serve(asked.model) as (address, _):
                server = tl.load_model(address, served_name=asked.model, tokenizer=asked.model)
                compare(results, stress_all(server, problems, folder / "served"))


if __name__ == "__main__":
    main()
