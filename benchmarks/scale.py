"""How a run's time and memory grow with the number of problems.

python -m benchmarks.scale [--problems 500 5000]

Each size is one `template-lens run` in a new process, on a tiny random model, so that the run's
own costs show. Time counts from the first result to the end of the process, so it includes the
summary and the pages. Memory is the process's peak resident size.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from typing import NamedTuple

import psutil

from tests.support import save_tiny_model

MAX_TIME_GROWTH_PER_TENFOLD = 11
MAX_MEMORY_GROWTH_MB = 50
NAMES = ("Hana", "Omar", "Lena", "Ravi")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def write_problems(path: Path, count: int) -> None:
    random = Random(0)
    with path.open("w") as file:
        for number in range(count):
            name, a, b = random.choice(NAMES), random.randint(11, 49), random.randint(50, 99)
            row = {
                "id": number,
                "question": f"{name} has {a} and gets {b}.",
                "answer": f"{a} + {b} = {a + b}",
                "solution": a + b,
            }
            file.write(json.dumps(row) + "\n")


def measure(model: str, folder: Path, count: int) -> Cost:
    data, output = folder / f"{count}.jsonl", folder / f"run-{count}"
    write_problems(data, count)
    command = [sys.executable, "-c", "from template_lens.cli.main import main; main()", "run"]
    command += [str(data), "--model", model, "--variants", "2", "--output", str(output), "--quiet"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    # The first result also pays for loading the word lists.
    while process.poll() is None and not any(output.glob("results/*.json")):
        time.sleep(0.01)
    started, start_up = time.perf_counter(), sum(psutil.Process(process.pid).cpu_times()[:2])
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status or len(list(output.glob("results/*.json"))) != count:
        sys.exit(f"The run of {count} problems did not finish them all.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(seconds, usage.ru_utime + usage.ru_stime - start_up, peak / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, nargs=2, default=[500, 5000])
    sizes = parser.parse_args().problems
    with tempfile.TemporaryDirectory() as scratch:
        model = save_tiny_model(Path(scratch) / "model", num_hidden_layers=1)
        small, large = (measure(model, Path(scratch), count) for count in sizes)
    print("problems  seconds  CPU seconds  peak MB")
    for count, cost in zip(sizes, (small, large), strict=True):
        print(f"{count:8}  {cost.seconds:7.1f}  {cost.cpu_seconds:11.1f}  {cost.megabytes:7.0f}")
    allowed = MAX_TIME_GROWTH_PER_TENFOLD * sizes[1] / sizes[0] / 10
    print(
        f"Time grew {large.seconds / small.seconds:.1f} times, and CPU time "
        f"{large.cpu_seconds / small.cpu_seconds:.1f} times (target: at most {allowed:g}). "
        f"Memory grew by {large.megabytes - small.megabytes:.0f} MB "
        f"(target: under {MAX_MEMORY_GROWTH_MB})."
    )


if __name__ == "__main__":
    main()
