"""The rates of the stress tests on a seeded sample of SingleEq.

python -m benchmarks.stress singleeq.json --output runs/stress --model NAME [--problems 30]

Every text that the model writes is kept in the output folder. So a second call resumes, and
after a change to the grader it judges the same texts again without running the model. The
control puts the same answers to a tiny network with random weights. With --served, the same
problems also go to that address, and the outcomes are compared trial by trial.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np

import template_lens as tl
from template_lens import progress
from template_lens.analysis.bootstrap import ratio_interval
from template_lens.models import generation
from template_lens.results.stress import stress_rates
from tests.support import tiny_model

SYSTEM = "Solve the problem briefly. Write each step as an equation, then state the answer."
OPTIONS = {"variants": 5, "max_new_tokens": 160, "system": SYSTEM}


def sample(path, count):
    """The first problems of one seeded order, so that a smaller sample lies inside a larger."""
    rows = json.loads(Path(path).read_text())
    Random(0).shuffle(rows)
    return {
        row["iIndex"]: tl.Problem(row["sQuestion"].strip(), solution=f"{row['lSolutions'][0]:g}")
        for row in rows[:count]
    }


def keeping_texts(path):
    """A patch under which the writer writes only the texts that this file does not hold."""
    lines = path.read_text().splitlines() if path.exists() else []
    kept = {tuple(key): generation.Written(*own) for key, own in map(json.loads, lines)}
    write_answers = generation.write_answers

    def write(model, contexts, *, max_new_tokens, openings, **_):
        keys = list(zip((own.text for own in contexts), openings, max_new_tokens, strict=True))
        if new := [at for at, key in enumerate(keys) if key not in kept]:
            written = write_answers(
                model,
                [contexts[at] for at in new],
                max_new_tokens=[max_new_tokens[at] for at in new],
                openings=[openings[at] for at in new],
            )
            with path.open("a") as file:
                for at, own in zip(new, written, strict=True):
                    kept[keys[at]] = own
                    file.write(json.dumps([keys[at], own]) + "\n")
        return [kept[key] for key in keys]

    return patch.object(generation, "write_answers", write)


def stress_all(model, problems, folder, deadline):
    results = {}
    folder.mkdir(parents=True, exist_ok=True)
    for name, problem in problems.items():
        if time.monotonic() > deadline:
            print(f"Out of time after {len(results)} problems. Call again to resume.")
            break
        try:
            results[name] = tl.stress(model, problem, seed=name, **OPTIONS)
        except tl.TemplateLensError as error:
            print(f"Problem {name} is left out: {error}")
        else:
            results[name].save(folder / f"{name}.json")
    return results


def report(title, results):
    print(f"\n{title}: {len(results)} problems, {sum(r.solved for r in results)} solved")
    unjudged = [r for r in results if r.trials and all(t.expected is None for t in r.trials)]
    print(f"  no expected value in {len(unjudged)}", end="")
    print(f", of which {sum(r.value is None for r in unjudged)} have no final value")
    rates = [stress_rates(result) for result in results]
    for name in rates[0]:
        counts = np.array([own[name] for own in rates if own[name].total]).reshape(-1, 2)
        hits, total = counts.sum(0)
        print(f"  {name}: {hits} of {total} in {len(counts)} problems{_interval(counts)}")
    for key in ("trials", "controls"):
        found = Counter((t.test, t.outcome) for r in results for t in getattr(r, key))
        print(f"  all {key}:", ", ".join(f"{t} {o} {n}" for (t, o), n in sorted(found.items())))


def _interval(counts):
    """95%, from resampling whole problems."""
    found = ratio_interval(counts[:, 0], counts[:, 1])
    return f", {found}" if found else ""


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
    parser.add_argument("--minutes", type=float, default=np.inf, help="start no problem after this")
    parser.add_argument("--served", metavar="ADDRESS", help="a server that has the same model")
    parser.add_argument("--control", action="store_true", help="also test random weights")
    asked = parser.parse_args()
    deadline = time.monotonic() + 60 * asked.minutes
    problems, folder = sample(asked.data, asked.problems), asked.output
    with progress.quiet():
        model = tl.load_model(asked.model)
        with keeping_texts(folder / "texts.jsonl"):
            results = stress_all(model, problems, folder / "local", deadline)
        report(asked.model, list(results.values()))
        if asked.control:
            answered = {
                name: tl.Problem(r.prompt, r.answer, solution=r.solution)
                for name, r in results.items()
            }
            control = stress_all(tiny_model(), answered, folder / "control", np.inf)
            report("The same answers, with random weights", list(control.values()))
        if asked.served:
            server = tl.load_model(asked.served, served_name=asked.model, tokenizer=asked.model)
            shared = {name: problems[name] for name in results}
            compare(results, stress_all(server, shared, folder / "served", deadline))


if __name__ == "__main__":
    main()
