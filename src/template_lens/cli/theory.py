"""`template-lens theory`: the paper's constructions, and experiments on them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from template_lens import progress
from template_lens.cli import options
from template_lens.cli.output import check_outputs, deliver
from template_lens.errors import TemplateLensError
from template_lens.results.files import write_json
from template_lens.text.stencils.stencil import Stencil
from template_lens.theory.experiments import catalogue as experiments
from template_lens.theory.experiments.terminal import terminal
from template_lens.theory.theorem.prefix_coder import PrefixCoder, exact_rows
from template_lens.views.common.figures import FIGURE_EXTENSIONS
from template_lens.views.common.terminal import open_console, table

app = typer.Typer(
    help="Run the paper's constructions on small models of their own.", no_args_is_help=True
)

MAX_COUNT = 10_000

Outputs = Annotated[
    list[Path] | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        readable=False,
        help="Also write a file, by extension: .json, .png, .svg or .pdf. May be repeated.",
    ),
]
Seed = Annotated[int, typer.Option(min=0, help="The first seed.")]
Seeds = Annotated[int, typer.Option(min=1, max=1000, help="How many seeds to train with.")]
Steps = Annotated[int, typer.Option(min=1, help="Training steps for each model.")]
Stencils = Annotated[
    list[str] | None,
    typer.Option(
        "--stencil",
        metavar="STENCIL",
        help="A template to train on: a stencil's file, or a built-in's name. May be repeated.",
        show_default="four short pointing tasks",
    ),
]


@app.command("prefix-code")
def prefix_code(
    grid: Annotated[int, typer.Option(help="1/δ: how many cells divide [0, 1).")],
    inputs: Annotated[
        str,
        typer.Option(
            "--input", metavar="X,X,...", help="One value in [0, 1) for each position, as in 0,1/4."
        ),
    ],
    output: Annotated[
        list[Path] | None,
        typer.Option(
            "--output", "-o", metavar="FILE", readable=False, help="Also write a .json file."
        ),
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Print the exact value that Theorem 1's attention layers give each prefix."""
    check_outputs(output, (".json",))
    rows = exact_rows(inputs.split(","), 1, "The input")
    coder = PrefixCoder(len(rows), 1, grid)
    cells = coder.quantize(coder.embed(rows))
    states = coder.attend(cells)
    data = {
        "input": [str(value) for (value,) in rows],
        "on_grid": [str(value) for value in coder.values(cells)],
        "codes": [str(code) for code in coder.codes(states)],
        "values": [str(value) for value in coder.values(states)],
    }
    positions = [str(position) for position in range(1, len(rows) + 1)]
    headers = ["Position", "Input", "On the grid", "Code (value + offset)", "Value"]
    shown = table(headers, zip(positions, *data.values(), strict=True), right="rrrrr")
    with progress.quiet(quiet):
        deliver(
            lambda: open_console().print(shown),
            lambda path: write_json(path, "prefix-code", {"grid": grid, **data}),
            output,
        )


@app.command()
def approximation(seed: Seed = 0, output: Outputs = None, quiet: options.Quiet = False) -> None:
    """Theorem 1: the error as δ shrinks, and softmax approaching hardmax."""
    _run("approximation", output, quiet, seed)


@app.command("one-shot")
def one_shot(
    stencil: Stencils = None,
    seeds: Seeds = experiments.SEEDS,
    seed: Seed = 0,
    steps: Steps = experiments.STEPS["one-shot"],
    output: Outputs = None,
    quiet: options.Quiet = False,
) -> None:
    """Proposition 1: train on one sample for each template, then answer new questions."""
    _run("one-shot", output, quiet, seed, seeds, steps, stencils=_stencils(stencil))


@app.command()
def samples(
    counts: Annotated[
        str, typer.Option(metavar="N,N,...", help="How many samples to give each template.")
    ] = ",".join(map(str, experiments.COUNTS)),
    stencil: Stencils = None,
    seeds: Seeds = experiments.SEEDS,
    seed: Seed = 0,
    steps: Steps = experiments.STEPS["samples"],
    output: Outputs = None,
    quiet: options.Quiet = False,
) -> None:
    """Template accuracy and whole-answer accuracy, as the samples for each template grow."""
    data = {"counts": _counts(counts), "stencils": _stencils(stencil)}
    _run("samples", output, quiet, seed, seeds, steps, **data)


@app.command()
def compose(
    seeds: Seeds = experiments.SEEDS,
    seed: Seed = 0,
    steps: Steps = experiments.STEPS["compose"],
    output: Outputs = None,
    quiet: options.Quiet = False,
) -> None:
    """Propositions 2 to 4: train on some combinations of levels, and test on the rest."""
    _run("compose", output, quiet, seed, seeds, steps)


def _run(
    name: experiments.Name, paths: Sequence[Path] | None, quiet: bool, *sizes: int, **data: Any
) -> None:
    check_outputs(paths, (".json", *FIGURE_EXTENSIONS))
    with progress.quiet(quiet):
        outcome = experiments.run(name, *sizes, **data)
        deliver(
            lambda: open_console().print(terminal(outcome)),
            partial(experiments.save, outcome),
            paths,
        )


def _stencils(sources: Sequence[str] | None) -> list[Stencil]:
    return [Stencil.load(source) for source in sources or ()]


def _counts(text: str) -> list[int]:
    try:
        counts = [int(part) for part in text.split(",")]
    except ValueError:
        counts = []
    if not counts or not all(1 <= count <= MAX_COUNT for count in counts):
        raise TemplateLensError(
            f"--counts cannot be {text!r:.60}. Give whole numbers from 1 to {MAX_COUNT:,}, "
            "as in 1,4,16."
        )
    return counts
