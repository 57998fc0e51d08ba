"""`template-lens reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

from template_lens import progress
from template_lens.cli import options
from template_lens.models.request import ModelRequest
from template_lens.results.settings import Settings
from template_lens.views.common.figures import require_matplotlib
from template_lens.views.common.terminal import open_console

_VARIANTS = 100
_QUICK_VARIANTS = 12


def reproduce(
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="DIR", help="The folder to write. Give it again to resume."
        ),
    ],
    chat: options.ChatFlags,
    model: options.Models = None,
    device: options.Device = None,
    dtype: options.Dtype = None,
    revision: options.Revision = None,
    trust_remote_code: options.TrustRemoteCode = False,
    variants: Annotated[
        int | None,
        typer.Option(
            help="Variants of the two last-letter stencils. The comparisons use half as many.",
            show_default=f"{_VARIANTS}; quick: {_QUICK_VARIANTS}",
            rich_help_panel="Analysis",
        ),
    ] = None,
    seed: options.Seed = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Every experiment, at a size that takes minutes.")
    ] = False,
    quiet: options.Quiet = False,
) -> None:
    """Run every experiment of the paper on the models, and give each claim a verdict."""
    from template_lens.paper.folder import Folder
    from template_lens.paper.records import Plan

    default = _QUICK_VARIANTS if quick else _VARIANTS
    count = default if variants is None else variants
    settings = Settings.of(variants=count, seed=seed, **options.given(chat))
    require_matplotlib()
    plan = Plan(
        quick=quick,
        variants=settings.variants,
        seed=settings.seed,
        dtype=dtype,
        revision=revision,
        chat=settings.chat,
        chat_options=settings.chat_options,
        system=settings.system,
    )
    folder = Folder(output, plan)
    with progress.quiet(quiet):
        from template_lens.paper.reproduce import reproduce as run

        report = run(
            list(dict.fromkeys(model or [options.DEFAULT_MODEL])),
            folder,
            lambda name: ModelRequest(name, device, dtype, revision, trust_remote_code).open(),
        )
        open_console().print(report.terminal())
        progress.note(f"Wrote {folder.path / 'report.html'}")
    if report.failures:
        raise typer.Exit(1)
