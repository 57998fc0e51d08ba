"""`template-lens export`."""

import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from template_lens import progress
from template_lens.cli import options
from template_lens.cli.output import check_outputs
from template_lens.printable import counted
from template_lens.results.files import write_atomically

if TYPE_CHECKING:
    from template_lens.runs.reporting.export import ExportCounts


def export(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            readable=False,
            help="A .jsonl file. Without it, the lines go to standard output.",
        ),
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Write a run's variants that have a checked solution, as a new data set."""
    from template_lens.runs.reporting.export import ExportCounts, export_lines
    from template_lens.runs.storing.folder import PROBLEMS, open_run

    with progress.quiet(quiet):
        folder = open_run(run)
        check_outputs([output] if output else [], (".jsonl",), inputs=[run / PROBLEMS])
        counts = ExportCounts()
        lines = export_lines(folder, counts)
        first = next(lines, None)
        if first is None:
            progress.warn("\n".join(_report(counts)))
            progress.warn("No variant has a checked solution, so nothing was written.")
            raise typer.Exit(1)
        if output is None:
            sys.stdout.writelines(chain([first], lines))
            progress.note("\n".join(_report(counts)))
            return
        write_atomically(output, "".join(chain([first], lines)))
        print("\n".join(_report(counts)))
        progress.note(f"Wrote {output}")


def _report(counts: "ExportCounts") -> Iterator[str]:
    total = counts.variants_exported + counts.variants_left_out.total()
    yield (
        f"Exported {counts.variants_exported:,} of {counted(total, 'variant')} "
        f"({counts.variants_exported / max(total, 1):.1%}), with the originals of "
        f"{counts.problems_exported:,} of {counted(counts.problems, 'problem')}."
    )
    for reason, count in counts.variants_left_out.most_common():
        yield f"{count:8,} left out: {reason}"
    if counts.problems_without_doubts:
        yield (
            f"Doubts were not checked for {counted(counts.problems_without_doubts, 'problem')}, "
            "which an earlier version saved, so some solutions may be wrong. Run the data again "
            "with --analysis vary to check them."
        )
