"""`template-lens export`."""

import sys
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from template_lens import progress
from template_lens.cli import options
from template_lens.cli.output import check_outputs
from template_lens.results.files import write_atomically


def export(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            readable=False,
            help="A .jsonl file. The problems that are left out are listed beside it, in "
            "NAME.left-out.jsonl. Without it, the lines go to standard output.",
        ),
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Write a run's variants that have no word in doubt, as a new data set."""
    from template_lens.runs.reporting.export import Tally, export_lines
    from template_lens.runs.storing.folder import PROBLEMS, open_run

    with progress.quiet(quiet):
        folder = open_run(run)
        check_outputs([output] if output else [], (".jsonl",), inputs=[run / PROBLEMS])
        tally = Tally()
        lines = export_lines(folder, tally)
        first = next(lines, None)
        if first is None:
            progress.warn(f"{tally.report()}\nNo variant is vouched for, so there is no data set.")
        elif output is None:
            sys.stdout.writelines(chain([first], lines))
            progress.note(tally.report())
        else:
            write_atomically(output, "".join(chain([first], lines)))
            print(tally.report())
            progress.note(f"Wrote {output}")
        if output is not None:
            beside = output.with_suffix(".left-out.jsonl")
            write_atomically(beside, "".join(tally.problems_left_out))
            progress.note(f"Listed the problems that were left out in {beside}")
        if first is None:
            raise typer.Exit(1)
