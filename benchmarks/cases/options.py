"""The flags that choose cases, shared by the benchmarks that score them."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.cases import SETS, SPLITS, Case, load_cases
from template_lens.errors import TemplateLensError

if TYPE_CHECKING:
    from template_lens.models.model import Model

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def case_parser(description: str | None, default_sets: tuple[str, ...]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, help="GSM8K's train.jsonl, for the gsm8k set")
    parser.add_argument("--set", nargs="+", choices=SETS, default=default_sets, dest="sets")
    parser.add_argument("--split", choices=SPLITS, default="held-out")
    parser.add_argument("--ids", nargs="+", metavar="ID", help="only the cases with these ids")
    parser.add_argument("--limit", type=_count, help="only the first cases of each set")
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--errors", action="store_true", help="print each wrong word")
    return parser


def chosen_cases(
    parser: argparse.ArgumentParser, arguments: argparse.Namespace
) -> dict[str, list[Case]]:
    """The cases that the flags choose, by set. Bad flags end the program with exit code 2."""
    try:
        sets = {name: load_cases(name, arguments.split, arguments.data) for name in arguments.sets}
    except TemplateLensError as error:
        parser.error(str(error))
    known = {case.id for cases in sets.values() for case in cases}
    wanted = set(arguments.ids or known)
    if unknown := sorted(wanted - known):
        parser.error(f"No {arguments.split} case in these sets is named {', '.join(unknown)}.")
    chosen = {
        name: [case for case in cases if case.id in wanted][: arguments.limit]
        for name, cases in sets.items()
    }
    return {name: cases for name, cases in chosen.items() if cases}


def random_copy(model: "Model") -> "Model":
    """The control: the same architecture and tokenizer, with seeded random weights."""
    from template_lens.models.inspection import random_recipe  # imports torch

    return random_recipe(model)(0)


def report(message: str) -> None:
    """Progress goes to standard error, so that the tables can be piped."""
    print(message, file=sys.stderr, flush=True)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number, 1 or more")
    return int(text)
