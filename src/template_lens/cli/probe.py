"""`template-lens probe`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from template_lens import progress
from template_lens.cli import options
from template_lens.cli.output import check_outputs, deliver
from template_lens.results import settings
from template_lens.text.stencils.stencil import built_in_names

if TYPE_CHECKING:
    from template_lens.models.model import Model


def probe(
    stencil: Annotated[
        str,
        typer.Argument(
            metavar="STENCIL", help=f"A TOML file, or one of {', '.join(built_in_names())}."
        ),
    ],
    model: options.ModelFlags,
    chat: options.ChatFlags,
    variants: Annotated[
        int, typer.Option(help="How many variants to draw.", rich_help_panel="Analysis")
    ] = 100,
    seed: options.Seed = None,
    score: Annotated[
        settings.Score,
        typer.Option(help="How the predictions are compared.", rich_help_panel="Analysis"),
    ] = "jsd",
    filler: options.Filler = None,
    fillers: options.Fillers = None,
    word_rule: options.WordRule = None,
    layers: Annotated[
        bool, typer.Option("--layers", help="Also measure the separation at each layer.")
    ] = False,
    random_weights: Annotated[
        bool,
        typer.Option(
            "--random-weights",
            help="Also probe an untrained copy of the model, as a control. Doubles the memory.",
        ),
    ] = False,
    output: options.Outputs = None,
    quiet: options.Quiet = False,
) -> None:
    """Score each word of a stencil, whose labels are known, and give the AUC."""
    from template_lens.analysis.probe.plan import plan_probe

    plan = plan_probe(
        stencil,
        variants=variants,
        seed=seed,
        score=score,
        filler=filler,
        fillers=fillers or None,
        word_rule=word_rule,
        **options.given(chat),
    )
    check_outputs(output, inputs=[Path(stencil)])
    with progress.quiet(quiet):
        loaded = options.open_model(model.request())
        from template_lens.analysis.probe.probe import run_probe

        result, _ = run_probe(
            cast("Model", loaded), plan, layers=layers, random_weights=random_weights
        )
        deliver(result.show, result.save, output)
