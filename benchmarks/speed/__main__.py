"""Time the analyses against the floor and against slower ways, on any device."""

import argparse
import time
from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import template_lens as tl
from benchmarks.speed import problems as chosen
from benchmarks.speed.shapes import SHAPES, random_model
from template_lens import progress


class Part(NamedTuple):
    title: str
    size: int
    # The flag that names its data.
    source: str
    choose: Callable[[Iterable[tl.Problem], int], list[tl.Problem]]
    # The method of `Bench` that measures it.
    compare: str


# Memory goes first, before other parts have grown the heap.
PARTS = {
    "memory": Part("one long thought", 10_000, "thinking", chosen.one_long_thought, "memory"),
    "short": Part("short answers", 24, "data", chosen.first, "against_floor"),
    "thinking": Part("real thinking", 4, "thinking", chosen.with_thinking, "against_floor"),
    "run": Part("a run on given answers", 200, "data", chosen.first, "run"),
    "write": Part("writing answers", 256, "data", chosen.first, "writing"),
    "bfloat16": Part("against float32", 24, "data", chosen.first, "against_bfloat16"),
    "prefix": Part("after eight exemplars", 6, "data", chosen.with_exemplars, "against_floor"),
    "tree": Part("the public cache", 8, "data", chosen.first, "against_public_cache"),
    "long-tree": Part(
        "the same on thinking", 1, "thinking", chosen.with_thinking, "against_public_cache"
    ),
    "trace": Part("trace", 10, "data", chosen.first, "trace"),
    "minicons": Part("Algorithm 1", 2, "data", chosen.with_long_answers, "against_minicons"),
}
USUAL_PARTS = ("short", "thinking", "run", "write")
CLOCKS = {"wall": time.perf_counter, "cpu": time.process_time}


def part(text: str) -> tuple[str, int]:
    name, _, size = text.partition("=")
    if name not in PARTS or (size and not (size.isdecimal() and int(size) > 0)):
        raise argparse.ArgumentTypeError(f"use NAME or NAME=SIZE, with one of: {', '.join(PARTS)}")
    return name, int(size or PARTS[name].size)


def parser() -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    flags.add_argument("--data", type=Path, help="JSON Lines: question, answer")
    flags.add_argument("--thinking", type=Path, help="JSON Lines: question, response with <think>")
    flags.add_argument(
        "--parts",
        nargs="+",
        type=part,
        metavar="NAME[=SIZE]",
        help="a size counts problems, or words for memory: "
        + " ".join(f"{name}={own.size}" for name, own in PARTS.items())
        + f". Default: those of {', '.join(USUAL_PARTS)} that have their data",
    )
    network = flags.add_mutually_exclusive_group()
    network.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    network.add_argument("--shape", choices=SHAPES, help="random weights, with no download")
    flags.add_argument("--device")
    flags.add_argument("--dtype")
    flags.add_argument("--variants", type=int, default=8)
    flags.add_argument("--tokens", type=int, default=128, help="of each answer that is written")
    flags.add_argument("--seed", type=int, default=0, help="of the sample of problems")
    flags.add_argument("--clock", choices=CLOCKS, default="wall", help="cpu suits a busy machine")
    return flags


def run(options: argparse.Namespace) -> None:
    paths = {"data": options.data, "thinking": options.thinking}
    samples = {name: chosen.read_sample(path, options.seed) for name, path in paths.items() if path}
    usual = [part(name) for name in USUAL_PARTS if PARTS[name].source in samples]
    sizes = dict(options.parts or usual or [part("short")])
    for name in sizes:
        if PARTS[name].source not in samples:
            raise tl.TemplateLensError(f"The part {name} needs --{PARTS[name].source}.")
    if "minicons" in sizes and not find_spec("minicons"):
        raise tl.TemplateLensError("Run `pip install minicons`, or leave that part out.")

    import torch

    from benchmarks.speed.parts import Bench

    if options.shape:
        texts = (text for sample in samples.values() for pair in sample.pairs for text in pair)
        model = random_model(options.shape, texts, options.device, options.dtype)
    else:
        model = tl.load_model(options.model, device=options.device, dtype=options.dtype)
    bench = Bench(model, options.variants, CLOCKS[options.clock], options.tokens)
    # Untimed: the first call imports modules, reads word lists and loads kernels.
    bench.floor(bench.classify(tl.Problem("Hana has 14 pens and gets 23.", "14 + 23 = 37.")))
    print(
        f"{model.info.name}, {model.info.dtype} on {model.info.device}, {torch.get_num_threads()} "
        f"threads, passes of {model.open_reader().schedule.pass_tokens:,} tokens, "
        f"{options.variants} variants, {options.clock} time"
    )
    for name, (title, _, source, choose, compare) in PARTS.items():
        if name in sizes:
            taken = choose(samples[source], sizes[name])
            report = getattr(bench, compare)(taken) if taken else "The data holds no such problem."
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
