"""`run`: a whole data set, analysed into a folder."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from template_lens import progress
from template_lens.errors import RunStoppedError, TemplateLensError
from template_lens.models.backend import Backend
from template_lens.models.request import ModelRequest
from template_lens.printable import counted, one_line
from template_lens.results import settings as options
from template_lens.results.files import StrPath
from template_lens.results.settings import Settings
from template_lens.runs.data.layout import Columns
from template_lens.runs.data.problems import open_data
from template_lens.runs.executing import plan as plans
from template_lens.runs.executing import resume
from template_lens.runs.executing.plan import Asked, Plan
from template_lens.runs.executing.starting import starter_for
from template_lens.runs.executing.work import Task
from template_lens.runs.executing.workers import Workers
from template_lens.runs.reporting.site import REPORT
from template_lens.runs.reporting.summary import save_summary
from template_lens.runs.saved import Run
from template_lens.runs.storing.folder import FAILURES, RESULTS, open_run
from template_lens.runs.storing.records import (
    Analysis,
    AnswerSource,
    DataInfo,
    Entry,
    Fault,
    Manifest,
    ReferenceInfo,
)
from template_lens.runs.storing.writer import Writer, claim, writing
from template_lens.text.problem import Problem

_FAILURES_SHOWN = 10


def run(
    model: Backend | ModelRequest | StrPath | None,
    data: StrPath | Iterable[Problem] | None = None,
    *,
    output: StrPath,
    analysis: Analysis | None = None,
    answers: AnswerSource | None = None,
    reference: StrPath | Run | None = None,
    limit: int | None = None,
    config: str | None = None,
    split: str | None = None,
    question_column: str | Sequence[str] | None = None,
    answer_column: str | None = None,
    solution_column: str | None = None,
    id_column: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    variants: int | None = None,
    seed: int | None = None,
    kinds: Sequence[str] | None = None,
    method: options.Method | None = None,
    score: options.Score | None = None,
    threshold: float | None = None,
    filler: options.Filler | None = None,
    fillers: Sequence[str] | None = None,
    word_rule: options.WordRule | None = None,
    max_new_tokens: int | None = None,
    max_words: int | None = None,
    temperature: float | None = None,
    chat: bool | None = None,
    chat_options: Mapping[str, Any] | None = None,
    system: str | None = None,
    quiet: bool = False,
) -> Run:
    """Analyse every problem of a data set into a folder. The same call resumes it.

    Args:
        model: What `load_model` returns, or a name, folder or address for it to load. None for
            `analysis="vary"`, and for `analysis="answers"` with `answers="given"`.
        data: A file, a Hub data set's name, Problems, dictionaries or a DataFrame. None takes the
            reference's problems, or else those that `output` already holds.
        output: The run folder to write or resume.
        analysis: "classify" (the default), "trace", "vary", "stress" or "answers".
        answers: "given" takes the data's answers, and "generate" has the model write them.
        reference: Another run, on whose variants this model is scored.
        limit: Only the first so many problems.
        config: A Hub data set's configuration.
        split: A Hub data set's split.
        question_column: The column of the questions, or several to join. Columns are guessed.
        answer_column: The column of the reasoning.
        solution_column: The column of the right final values.
        id_column: The column of the ids.
        workers: How many workers to start on this machine. Each loads the model by its name.
        scheduler: The address of a running Dask cluster to join.
        variants: How many variants of each problem, the original included.
        seed: With each question, it seeds that problem's replacements and sampling.
        kinds: Vary only the found slots of these kinds.
        method: "guided", or "paper" for the paper's Algorithm 1.
        score: How the variants' predictions are compared: "jsd", "variance" or "cv".
        threshold: The score above which a template word moves.
        filler: How a word is read when it opens with a token such as a bare space.
        fillers: The fillers' texts, for "mask" and "skip".
        word_rule: How answers are split into words: "default" or "paper".
        max_new_tokens: The longest answer that the model may write.
        max_words: Analyse only each answer's first words.
        temperature: Sample the model's answers. 0 is greedy.
        chat: Whether to use the chat template. By default it is used if there is one.
        chat_options: Variables for the chat template.
        system: A system message, in place of any in the data.
        quiet: Show no progress and no notes.

    Returns:
        The run, with its `results` and its `summary`.
    """
    chosen = {k: v for k, v in locals().items() if k in Settings.model_fields and v is not None}
    asked = Asked(analysis, answers, limit, chosen)
    plans.check_arguments(asked, workers, output)
    joined = (question_column,) if isinstance(question_column, str) else question_column
    columns = Columns(tuple(joined or ()), answer_column, solution_column, id_column)
    path = Path(output).expanduser()

    with progress.quiet(quiet), _saying_how_to_resume(path):
        plan = _plan(data, (columns, config, split), reference, path, asked)
        starter = starter_for(model, plan, workers, scheduler)
        with claim(path) as writer:
            manifest = _read_problems(plan, writer)
            if writer.resuming:
                resume.check_request(writer.folder, manifest, starter.name, writer.staged())
            with starter.start() as hands:
                if hands.identity:
                    manifest = manifest.model_copy(update=hands.identity._asdict())
                if writer.resuming:
                    resume.check_model(writer.folder, manifest)
                writer.begin(manifest)
                _do_problems(plan, writer, hands)
            return _summarise(writer)


def _plan(
    data: object,
    reading: tuple[Columns, str | None, str | None],
    reference: StrPath | Run | None,
    output: Path,
    asked: Asked,
) -> Plan:
    has_data = data is not None and not (isinstance(data, str) and not data)
    if reference is None and has_data:
        return plans.plan_for_data(open_data(data, *reading), asked)
    if reference is None:
        return plans.plan_for_folder(output, asked)
    if has_data or reading != (Columns(), None, None):
        raise TemplateLensError(
            "--reference takes its problems from that run. Leave out the data and its flags."
        )
    made = open_run(reference.path if isinstance(reference, Run) else reference)
    if made.path.resolve() == output.resolve():
        raise TemplateLensError(f"{output} is the reference run. Choose another --output.")
    return plans.plan_for_reference(made, asked)


def _read_problems(plan: Plan, writer: Writer) -> Manifest:
    """Set the problems down in the folder, and describe the run but for its model."""
    entries = plan.entries()
    writer.stage(islice(entries, plan.limit))
    limit = plan.limit if next(entries, None) else plan.inherited_limit
    answered = Counter(None if entry.fault else bool(entry.answer) for entry in writer.staged())
    # Where no row can be read, their own faults say why.
    lacks_answers = answered[False] and not answered[True]
    if plan.answers == "given" and lacks_answers and plan.reference is None:
        raise TemplateLensError(
            f"{plan.source} has no reasoning to analyse. Name its column with --answer-column, "
            "or have a model write it with --analysis classify --answers generate."
        )
    if plan.answers is None and lacks_answers:
        progress.note("The data has no reasoning, so the model writes the answers.")
    reference = plan.reference
    sources = [reference, writer.folder if writer.resuming else None]
    return Manifest(
        analysis=plan.job.analysis,
        answers=plan.answers or ("generate" if lacks_answers else "given"),
        model=None,
        weights=None,
        settings=plan.job.settings.model_dump(mode="json"),
        data=DataInfo(
            source=plan.source, columns=plan.columns, problems=answered.total(), limit=limit
        ),
        reference=ReferenceInfo.of(reference.path, reference.manifest) if reference else None,
        checked=all(folder.manifest.checked for folder in sources if folder),
    )


def _do_problems(plan: Plan, writer: Writer, workers: Workers) -> None:
    """Do each problem that is not done, and save it as soon as it is."""
    folder = writer.folder
    total, left = folder.manifest.data.problems, sum(1 for _ in folder.pending())
    if writer.resuming:
        progress.note(f"Resuming: {total - left:,} of {counted(total, 'problem')} already done.")
    failed = 0

    def record(entry: Entry, outcome: str | Fault) -> None:
        nonlocal failed
        writer.record(entry, outcome)
        advance(1)
        if isinstance(outcome, Fault) and (failed := failed + 1) <= _FAILURES_SHOWN:
            progress.note(f"Line {entry.line}: {one_line(outcome.message, 300)}")

    def tasks() -> Iterator[Task]:
        for entry in folder.pending():
            task = plan.task(entry, folder.manifest.answers)
            if isinstance(task, Fault):
                record(entry, task)
            else:
                yield task

    # Closed at once on Ctrl-C, so that a notebook keeps no worker and no cache on its GPU.
    with progress.bar("Problems", left) as advance, closing(workers.do(tasks())) as outcomes:
        for done in outcomes:
            record(*done)


def _summarise(writer: Writer) -> Run:
    folder = writer.folder
    with writing(folder.path):
        made = Run(folder, save_summary(folder))
    progress.note(f"Wrote {folder.path / REPORT}")
    if to_retry := sum(1 for _ in folder.pending()):
        progress.warn(
            f"{counted(to_retry, 'problem')} failed through no fault of the data. The same "
            "command tries them again."
        )
    if not made.summary.finished:
        progress.warn(f"No problem succeeded. The reasons are in {folder.path / FAILURES}.")
    if progress.in_notebook() and not progress.is_quiet():
        made.show()
    return made


@contextmanager
def _saying_how_to_resume(path: Path) -> Iterator[None]:
    def advice() -> str:
        kept = counted(sum(1 for _ in (path / RESULTS).glob("*.json")), "finished result")
        return f"{path} keeps {kept}. Run the same command again to resume."

    try:
        yield
    except KeyboardInterrupt:
        progress.warn(f"Interrupted.\n{advice()}")
        raise
    except RunStoppedError as error:
        raise RunStoppedError(f"{error}\n{advice()}", error.reason) from None
