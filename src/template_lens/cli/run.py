"""`template-lens run`."""

from contextlib import nullcontext
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from template_lens import progress
from template_lens.cli import options
from template_lens.errors import TemplateLensError
from template_lens.printable import counted
from template_lens.runs.executing.job import RunStoppedError
from template_lens.runs.executing.workers import InProcess
from template_lens.runs.storing.records import Analysis, AnswerSource

if TYPE_CHECKING:
    from template_lens.runs.data.layout import Columns
    from template_lens.runs.executing.plan import Plan
    from template_lens.runs.executing.run import Finished, Start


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
        help="A .jsonl, .json, .csv, .tsv, .parquet or .txt file, or a data set on the Hub.",
        show_default=False,
    ),
]
Output = Annotated[
    Path,
    typer.Option("--output", "-o", metavar="FOLDER", help="The run folder to write or resume."),
]
AnalysisFlag = Annotated[
    Analysis | None,
    typer.Option(help="answers only writes and grades answers.", show_default="classify"),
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
    from template_lens.runs.data.layout import Columns
    from template_lens.runs.executing import run as runner

    columns = Columns(tuple(question_column or ()), answer_column, solution_column, id_column)
    asked = options.given(drawing, words, scoring, writing, chat)
    asked |= {"analysis": analysis, "answers": answers, "limit": limit}
    request = model.request()
    output = output.expanduser()
    with progress.quiet(quiet):
        try:
            start = _start(workers, scheduler)
            plan = _plan(data, reference, columns, config, split, asked)
            finished = runner.run(plan, request, output, start)
        except KeyboardInterrupt:
            _stop("Interrupted.", output, 130)
        except RunStoppedError as error:
            _stop(f"Stopped: {error}", output, 1)
        _report(finished, output)


def _plan(
    data: str | None,
    reference: Path | None,
    columns: "Columns",
    config: str | None,
    split: str | None,
    asked: dict[str, Any],
) -> "Plan":
    from template_lens.runs.data.layout import Columns
    from template_lens.runs.data.problems import open_data
    from template_lens.runs.executing.plan import plan_for_data, plan_for_reference
    from template_lens.runs.storing.folder import open_run

    if reference is None:
        if not data:
            raise TemplateLensError("Nothing to run. Give a data file, or --reference RUN.")
        return plan_for_data(open_data(data, columns, config, split), **asked)
    if data or config or split or columns != Columns():
        raise TemplateLensError(
            "--reference takes its problems from that run. Leave out the data and its flags."
        )
    return plan_for_reference(open_run(reference.expanduser()), **asked)


def _start(workers: int | None, scheduler: str | None) -> "Start":
    if workers is None and scheduler is None:
        return lambda request: nullcontext(InProcess(options.open_model(request)))
    if workers is not None and scheduler is not None:
        raise TemplateLensError(
            "--workers starts a cluster, and --scheduler joins one. Give only one of them."
        )
    if scheduler is not None and not scheduler.strip():
        raise TemplateLensError("--scheduler is empty. Give an address, like tcp://127.0.0.1:8786.")
    if find_spec("distributed") is None:
        raise TemplateLensError(
            "Workers need the cluster extra: pip install 'template-lens[cluster]'."
        )
    from template_lens.runs.executing import cluster

    if scheduler is not None:
        return partial(cluster.joined, address=scheduler)
    return partial(cluster.local_cluster, workers=workers or 1)


def _report(finished: "Finished", output: Path) -> None:
    from template_lens.views.common.terminal import open_console

    if finished.summary is not None:
        open_console().print(finished.summary)
    progress.note(f"Wrote {output / 'report.html'}")
    if finished.to_retry:
        progress.warn(
            f"{counted(finished.to_retry, 'problem')} failed through no fault of the data. The "
            "same command tries them again."
        )
    if not finished.results:
        progress.warn(f"No problem succeeded. The reasons are in {output / 'failures'}.")
        raise typer.Exit(1)


def _stop(message: str, output: Path, code: int) -> NoReturn:
    kept = sum(1 for _ in (output / "results").glob("*.json"))
    progress.warn(
        f"{message}\n{output} keeps {counted(kept, 'finished result')}. Run the same command "
        "again to resume."
    )
    raise typer.Exit(code)
