"""`template-lens show`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from template_lens import progress
from template_lens.cli import options
from template_lens.cli.output import check_outputs, deliver
from template_lens.results.files import load_result

ShowVariants = Annotated[
    bool, typer.Option("--show-variants", help="Also print each varied question and answer.")
]


def show(
    result: Annotated[
        Path, typer.Argument(metavar="RESULT", readable=False, help="A result saved as JSON.")
    ],
    show_variants: ShowVariants = False,
    matrix: options.Matrix = False,
    output: options.Outputs = None,
    quiet: options.Quiet = False,
) -> None:
    """Redraw a saved result, or convert it. This needs no model."""
    check_outputs(output, inputs=[result])
    saved = load_result(result)
    with progress.quiet(quiet):
        draw = partial(saved.show, variants=show_variants, matrix=matrix)
        deliver(draw, saved.save, output, rescue=False)
