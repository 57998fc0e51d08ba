"""`run`: a whole data set, analysed into a folder."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.models.request import ModelRequest
from template_lens.printable import counted
from template_lens.results import settings as options
from template_lens.results.files import StrPath
from template_lens.results.settings import Settings
from template_lens.runs.data.layout import Columns
from template_lens.runs.data.problems import open_data
from template_lens.runs.executing.job import RunStoppedError
from template_lens.runs.executing.plan import Plan, plan_for_data, plan_for_reference
from template_lens.runs.executing.run import execute
from template_lens.runs.executing.starting import starter_for
from template_lens.runs.saved import Run
from template_lens.runs.storing.folder import RESULTS, RunFolder, open_run
from template_lens.runs.storing.records import Analysis, AnswerSource
from template_lens.text.problem import Problem

if TYPE_CHECKING:
    from template_lens.models.model import Model


def run(
    model: "Model | ModelRequest | StrPath | None",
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
    """Analyse every problem of the data into the folder `output`. The same call resumes it.

    `model` is what `load_model` returns, a name for it to load, or None for `analysis="vary"`.
    `data` is a file, a Hub data set's name, or Problems. `reference` scores the model on another
    run's variants instead. The options from `variants` to `system` are those of `classify`.
    """
    asked = {name: value for name, value in locals().items() if name in Settings.model_fields}
    _check_choices(analysis=(analysis, Analysis), answers=(answers, AnswerSource))
    _check_counts(limit=limit, workers=workers)
    asked |= {"analysis": analysis, "answers": answers, "limit": limit}
    joined = (question_column,) if isinstance(question_column, str) else question_column
    columns = Columns(tuple(joined or ()), answer_column, solution_column, id_column)
    folder = _folder(output)
    with progress.quiet(quiet):
        try:
            starter = starter_for(model, analysis or "classify", workers, scheduler)
            plan = _plan(data, reference, columns, config, split, asked)
            finished = execute(plan, starter, folder)
        except KeyboardInterrupt:
            progress.warn(f"Interrupted.\n{_how_to_resume(folder)}")
            raise
        except RunStoppedError as error:
            raise RunStoppedError(f"{error}\n{_how_to_resume(folder)}", error.reason) from None
        _report(folder, finished.summary.finished, finished.to_retry)
        made = Run(RunFolder(folder), finished.summary)
        if progress.in_notebook() and not progress.is_quiet():
            made.show()
    return made


def _check_choices(**choices: tuple[object, Any]) -> None:
    for name, (given, allowed) in choices.items():
        if given is not None and given not in get_args(allowed):
            raise TemplateLensError(
                f"{name} cannot be {given!r}. Use one of: {', '.join(get_args(allowed))}."
            )


def _check_counts(**counts: object) -> None:
    for name, count in counts.items():
        if count is not None and (type(count) is not int or count < 1):
            raise TemplateLensError(f"{name} cannot be {count!r}. Give a whole number from 1.")


def _folder(output: object) -> Path:
    if not isinstance(output, str | os.PathLike) or not os.fspath(output):
        raise TemplateLensError(f"output cannot be {output!r}. Give the folder to write.")
    return Path(output).expanduser()


def _plan(
    data: object,
    reference: StrPath | Run | None,
    columns: Columns,
    config: str | None,
    split: str | None,
    asked: dict[str, Any],
) -> Plan:
    has_data = data is not None and not (isinstance(data, str) and not data)
    if reference is None:
        if not has_data:
            raise TemplateLensError("Nothing to run. Give a data file, or --reference RUN.")
        return plan_for_data(open_data(data, columns, config, split), **asked)
    if has_data or config or split or columns != Columns():
        raise TemplateLensError(
            "--reference takes its problems from that run. Leave out the data and its flags."
        )
    made = open_run(reference.path if isinstance(reference, Run) else reference)
    return plan_for_reference(made, **asked)


def _report(folder: Path, results: int, to_retry: int) -> None:
    progress.note(f"Wrote {folder / 'report.html'}")
    if to_retry:
        progress.warn(
            f"{counted(to_retry, 'problem')} failed through no fault of the data. The same "
            "command tries them again."
        )
    if not results:
        progress.warn(f"No problem succeeded. The reasons are in {folder / 'failures'}.")


def _how_to_resume(folder: Path) -> str:
    kept = counted(sum(1 for _ in (folder / RESULTS).glob("*.json")), "finished result")
    return f"{folder} keeps {kept}. Run the same command again to resume."
