"""`template-lens compare`."""

from pathlib import Path
from typing import Annotated

import typer

from template_lens import progress
from template_lens.cli import options
from template_lens.cli.output import check_outputs, deliver


def compare(
    runs: Annotated[
        list[Path],
        typer.Argument(metavar="RUN RUN...", help="Run folders. The first is the baseline."),
    ],
    output: options.Outputs = None,
    quiet: options.Quiet = False,
) -> None:
    """Compare runs on the problems that they share. It needs no model."""
    from template_lens.runs.reporting.compare import compare_runs
    from template_lens.runs.reporting.comparison_site import save_comparison
    from template_lens.runs.storing.folder import MANIFEST, open_run
    from template_lens.views.common.terminal import open_console, print_view
    from template_lens.views.runs import comparison as views

    with progress.quiet(quiet):
        check_outputs(output, inputs=[run / MANIFEST for run in runs])
        folders = [open_run(run) for run in runs]
        comparison = compare_runs(folders)
        deliver(
            lambda: print_view(open_console(), views.terminal(comparison)),
            lambda path: save_comparison(comparison, folders, path),
            output,
            rescue=False,
        )
