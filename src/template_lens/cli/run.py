"""`template-lens run`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from template_lens import progress
from template_lens.cli import options
from template_lens.errors import RunStoppedError
from template_lens.runs.storing.records import Analysis, AnswerSource


def _data(help: str, *names: str, **details: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Data", **details)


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
AnalysisFlag = Annotated[
    Analysis | None,
    typer.Option(
        help="vary needs no model, nor does answers with --answers given.",
        show_default="classify",
    ),
]
AnswersFlag = Annotated[
    AnswerSource | None,
    typer.Option(
        help="Take the data's answers, or have the model write them.",
        show_default="given, if there are any",
    ),
]
Reference = Annotated[
    Path | None,
    typer.Option(metavar="RUN", help="Score the model on this run's variants, in place of DATA."),
]
Limit = Annotated[int | None, _data("Only the first N problems.", min=1, metavar="N")]
Config = Annotated[str | None, _data("A Hub data set's configuration.", metavar="NAME")]
Split = Annotated[str | None, _data("A Hub data set's split.", metavar="NAME", show_default="test")]
QuestionColumn = Annotated[
    list[str] | None, _column("the questions, such as doc.question. Repeat it to join columns")
]
AnswerColumn = Annotated[str | None, _column("the reasoning, such as resps.0.0")]
SolutionColumn = Annotated[str | None, _column("the right final values")]
IdColumn = Annotated[str | None, _column("the ids")]
WorkerCount = Annotated[
    int | None, _cluster("Start N workers on this machine.", min=1, metavar="N")
]
Scheduler = Annotated[str | None, _cluster("Join a running Dask cluster.", metavar="ADDRESS")]


def run(
    output: Output,
    data: Data = None,
    analysis: AnalysisFlag = None,
    answers: AnswersFlag = None,
    reference: Reference = None,
    limit: Limit = None,
    config: Config = None,
    split: Split = None,
    question_column: QuestionColumn = None,
    answer_column: AnswerColumn = None,
    solution_column: SolutionColumn = None,
    id_column: IdColumn = None,
    workers: WorkerCount = None,
    scheduler: Scheduler = None,
    *,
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

    reads_text = analysis == "vary" or (analysis, answers) == ("answers", "given")
    try:
        made = running.run(
            None if reads_text and model == options.ModelFlags() else model.request(),
            data,
            output=output,
            analysis=analysis,
            answers=answers,
            reference=reference,
            limit=limit,
            config=config,
            split=split,
            question_column=question_column,
            answer_column=answer_column,
            solution_column=solution_column,
            id_column=id_column,
            workers=workers,
            scheduler=scheduler,
            quiet=quiet,
            **options.given(drawing, words, scoring, writing, chat),
        )
    except RunStoppedError as error:
        progress.warn(f"Stopped: {error}")
        raise typer.Exit(1) from None
    made.show()
    if not made.summary.finished:
        raise typer.Exit(1)
