"""`template-lens run`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from template_lens import progress
from template_lens.cli import options
from template_lens.errors import RunStoppedError
from template_lens.runs.storing.records import Analysis, AnswerSource


def _data(help: str, **details: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="Data", **details)


def _column(part: str) -> Any:
    return _data(f"The column of {part}.", metavar="PATH", show_default="guessed")


def _cluster(help: str, **details: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="Workers", **details)


Data = Annotated[
    str | None,
    typer.Argument(
        metavar="DATA",
        help="A .jsonl, .json, .eval, .csv, .tsv, .parquet or .txt file, or a Hub data set.",
        show_default="the problems that the folder holds",
    ),
]
Output = Annotated[
    Path,
    typer.Option("--output", "-o", metavar="FOLDER", help="The run folder to write or resume."),
]


@dataclass(frozen=True)
class RunFlags:
    analysis: Annotated[
        Analysis | None,
        typer.Option(
            help="vary needs no model, nor does answers with --answers given.",
            show_default="classify",
        ),
    ] = None
    answers: Annotated[
        AnswerSource | None,
        typer.Option(
            help="Take the data's answers, or have the model write them.",
            show_default="given, if there are any",
        ),
    ] = None
    reference: Annotated[
        Path | None,
        typer.Option(metavar="RUN", help="Score the model on this run's variants, not on DATA."),
    ] = None
    limit: Annotated[int | None, _data("Only the first N problems.", min=1, metavar="N")] = None
    config: Annotated[str | None, _data("A Hub data set's configuration.", metavar="NAME")] = None
    split: Annotated[
        str | None, _data("A Hub data set's split.", metavar="NAME", show_default="test")
    ] = None
    question_column: Annotated[
        list[str] | None, _column("the questions, such as doc.question. Repeat it to join columns")
    ] = None
    answer_column: Annotated[str | None, _column("the reasoning, such as resps.0.0")] = None
    solution_column: Annotated[str | None, _column("the right final values")] = None
    id_column: Annotated[str | None, _column("the ids")] = None
    workers: Annotated[
        int | None, _cluster("Start N workers on this machine.", min=1, metavar="N")
    ] = None
    scheduler: Annotated[str | None, _cluster("Join a Dask cluster.", metavar="ADDRESS")] = None


def run(
    output: Output,
    data: Data = None,
    *,
    flags: RunFlags,
    model: options.ModelFlags,
    drawing: options.DrawingFlags,
    words: options.WordFlags,
    scoring: options.ScoringFlags,
    writing: options.WritingFlags,
    chat: options.ChatFlags,
    quiet: options.Quiet = False,
) -> None:
    """Analyse a whole data set into a folder. The same command resumes it."""
    from template_lens.runs import running

    given = options.given(flags, drawing, words, scoring, writing, chat)
    try:
        made = running.run(model.request(), data, output=output, quiet=quiet, **given)
    except RunStoppedError as error:
        progress.warn(f"Stopped: {error}")
        raise typer.Exit(1) from None
    made.show()
    if not made.summary.finished:
        raise typer.Exit(1)
