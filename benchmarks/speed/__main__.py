"""Time classify and trace against the floor and against slower loops, in one run."""

import argparse
import time
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import template_lens as tl
from benchmarks.speed import problems as chosen
from template_lens import progress

# Each part's default size. The long answer goes first, before other parts have grown the heap.
SIZES = {"long": 2000, "floor": 50, "prefix": 50, "loop": 5, "trace": 10, "minicons": 5}
CLOCKS = {"wall": time.perf_counter, "cpu": time.process_time}


def part(text: str) -> tuple[str, int]:
    name, _, size = text.partition("=")
    if name not in SIZES or (size and not (size.isdecimal() and int(size) > 0)):
        raise argparse.ArgumentTypeError(f"use NAME or NAME=SIZE, with one of: {', '.join(SIZES)}")
    return name, int(size or SIZES[name])


def parser() -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    flags.add_argument("--data", type=Path, required=True, help="JSON Lines: question, answer")
    flags.add_argument(
        "--parts",
        nargs="+",
        type=part,
        default=list(SIZES.items()),
        metavar="NAME[=SIZE]",
        help="a size counts problems, or words for long. Default: "
        + " ".join(f"{name}={size}" for name, size in SIZES.items()),
    )
    flags.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    flags.add_argument("--device")
    flags.add_argument("--variants", type=int, default=8)
    flags.add_argument("--clock", choices=CLOCKS, default="wall", help="cpu suits a busy machine")
    return flags


def run(options: argparse.Namespace) -> None:
    sizes = dict(options.parts)
    if "minicons" in sizes and not find_spec("minicons"):
        raise tl.TemplateLensError("Run `pip install minicons`, or leave that part out.")
    problems = chosen.read_problems(options.data)

    import torch

    from benchmarks.speed.parts import Bench

    model = tl.load_model(options.model, device=options.device)
    bench = Bench(model, options.variants, CLOCKS[options.clock])
    # Untimed: the first call imports modules and reads word lists.
    bench.floor(bench.classify(next(problems())))
    print(
        f"{model.info.name}, {model.info.dtype} on {model.info.device}, {torch.get_num_threads()} "
        f"threads, {options.variants} variants, {options.clock} time"
    )
    long = f"answers of {chosen.LONG_ANSWER} words or more"
    parts = {
        "long": ("one long answer", chosen.rambling, bench.long_answer),
        "floor": ("the first problems", chosen.first, bench.against_floor),
        "prefix": ("with an eight-shot prefix", chosen.with_exemplars, bench.against_floor),
        "loop": (long, chosen.with_long_answers, bench.against_loop),
        "trace": ("the first problems", chosen.first, bench.trace),
        "minicons": (long, chosen.with_long_answers, bench.against_minicons),
    }
    for name, (title, choose, compare) in parts.items():
        if name in sizes:
            taken = choose(problems(), sizes[name])
            report = compare(taken) if taken else "The data holds no such problem."
            print(f"\n### {name}: {title} ({len(taken)})\n\n{report}", flush=True)


def main(arguments: Sequence[str] | None = None) -> None:
    flags = parser()
    options = flags.parse_args(arguments)
    try:
        with progress.quiet():
            run(options)
    except tl.TemplateLensError as error:
        flags.error(str(error))


if __name__ == "__main__":
    main()
