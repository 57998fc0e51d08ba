"""What the user asked of a run, checked and completed before any model loads."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, get_args

from template_lens import progress
from template_lens.analysis.vary import TEXT_SETTINGS
from template_lens.errors import TemplateLensError
from template_lens.results.kinds import AnswerResult
from template_lens.results.settings import Settings
from template_lens.results.thinking import answer_in
from template_lens.runs.data.problems import DataSet, GivenProblems
from template_lens.runs.executing.work import Job, Task
from template_lens.runs.storing.folder import MANIFEST, RunFolder, open_run
from template_lens.runs.storing.records import Analysis, AnswerSource, Entry, Fault, Manifest
from template_lens.text.answer import Answer

_NO_ANSWER = Fault(
    reason="no answer",
    message="The row has no reasoning to analyse, though others have. Add it, or have a model "
    "write every answer with --answers generate.",
)


class Asked(NamedTuple):
    """What the user chose. None, or an absent option, leaves the choice open."""

    analysis: Analysis | None
    answers: AnswerSource | None
    limit: int | None
    options: dict[str, Any]


@dataclass(frozen=True)
class Plan:
    job: Job
    entries: Callable[[], Iterator[Entry]]
    source: str
    columns: dict[str, str]
    # None takes the given answers if the data has any.
    answers: AnswerSource | None
    limit: int | None = None
    # The limit that cut the problems short before they came to this run.
    inherited_limit: int | None = None
    reference: RunFolder | None = None

    @property
    def needs_model(self) -> bool:
        return self.job.analysis not in ("vary", "answers") or self.answers != "given"

    def task(self, entry: Entry, answers: AnswerSource) -> Task | Fault:
        """The problem's work, or why it cannot start."""
        if entry.fault is not None:
            return entry.fault
        if self.reference:
            return self._task_from(self.reference, entry)
        if answers == "generate":
            return Task(entry)
        # An empty reply has nothing to analyse, but it is a wrong answer, and is graded as one.
        if entry.answer is None or (not entry.answer and self.job.analysis != "answers"):
            return _NO_ANSWER
        return Task(entry, Answer(entry.answer, "user", entry.cut_off))

    def _task_from(self, reference: RunFolder, entry: Entry) -> Task | Fault:
        outcome = reference.outcome(entry)
        result, failure = outcome.result, outcome.failure
        if isinstance(result, AnswerResult):
            # For a stress test, the same answer and the same seed give the same trials.
            answer = answer_in(result)
            return Task(entry, Answer(answer.text, "user", answer.cut_off), frozen=result)
        cause = failure.message if failure else "Finish that run, and resume this one."
        return Fault(
            reason="not in the reference",
            message=f"The reference run has no result for it. {cause}",
            retry=failure is None or failure.retry,
        )


def check_arguments(asked: Asked, workers: int | None, output: object) -> None:
    if not isinstance(output, str | os.PathLike) or not os.fspath(output):
        raise TemplateLensError(f"output cannot be {output!r}. Give the folder to write.")
    for name, allowed in (("analysis", get_args(Analysis)), ("answers", get_args(AnswerSource))):
        if (given := getattr(asked, name)) not in (None, *allowed):
            raise TemplateLensError(
                f"{name} cannot be {given!r}. Use one of: {', '.join(allowed)}."
            )
    for name, count in (("limit", asked.limit), ("workers", workers)):
        if count is not None and (type(count) is not int or count < 1):
            raise TemplateLensError(f"{name} cannot be {count!r}. Give a whole number from 1.")


def plan_for_data(data: DataSet | GivenProblems, asked: Asked) -> Plan:
    analysis, answers, limit, options = asked
    if analysis == "vary":
        options, answers = _text_options(options, answers), "given"
    if analysis == "answers":
        answers = answers or "generate"
    job = Job(analysis or "classify", Settings.of(**options))
    for note in data.notes():
        progress.note(note)

    def entries() -> Iterator[Entry]:
        # A problem's seed comes from its question, so its epochs would get one and the same answer.
        return (entry for entry in data.entries() if answers != "generate" or entry.epoch == 1)

    return Plan(job, entries, data.name, data.columns(), answers, limit)


def plan_for_folder(output: Path, asked: Asked) -> Plan:
    """Go on with the problems and the settings that the folder holds."""
    if not (output / MANIFEST).exists() or (folder := open_run(output)).manifest.reference:
        raise TemplateLensError("Nothing to run. Give a data file, or --reference RUN.")
    made = folder.manifest
    job = Job(
        asked.analysis or made.analysis, Settings.among(_open_limit(made.settings) | asked.options)
    )
    data, answers = made.data, asked.answers or made.answers
    return Plan(job, folder.entries, data.source, data.columns, answers, asked.limit, data.limit)


def plan_for_reference(reference: RunFolder, asked: Asked) -> Plan:
    """Everything but the model is the reference's, so that both are scored on the same words."""
    made = reference.manifest
    if made.analysis == "answers":
        raise TemplateLensError(
            f"{reference.path} holds only answers, so it has no variants to reuse. Give a run "
            "that was made with --analysis vary, classify or trace."
        )
    analysis: Analysis = "stress" if asked.analysis == "stress" else "classify"
    names = _frozen_settings(made, analysis)
    kept = Settings.among(made.settings).model_dump(include=names)
    wanted = Settings.of(**asked.options).model_dump(include=names & asked.options.keys())
    _refuse_changes(
        {"analysis": analysis, "answers": made.answers, **kept},
        {"analysis": asked.analysis, "answers": asked.answers, **wanted},
    )
    no_chat = {"chat": False} if made.settings.get("chat") is False else {}
    job = Job(analysis, Settings.of(**no_chat | asked.options | _open_limit(kept)))
    data = made.data
    return Plan(
        job,
        reference.entries,
        data.source,
        data.columns,
        made.answers,
        asked.limit,
        data.limit,
        reference,
    )


def flag(option: str) -> str:
    return "--chat-option" if option == "chat_options" else f"--{option.replace('_', '-')}"


def _open_limit(saved: Mapping[str, Any]) -> dict[str, Any]:
    """A limit that was left open stays so, since stress raises that for a model that thinks."""
    usual = ("max_new_tokens", Settings.of().max_new_tokens)
    return dict(item for item in saved.items() if item != usual)


def _frozen_settings(reference: Manifest, analysis: Analysis) -> set[str]:
    """The settings that shaped what this run shares with its reference."""
    if reference.model is None:
        return {*TEXT_SETTINGS, "method"}
    if (reference.analysis == "stress") != (analysis == "stress"):
        return {*TEXT_SETTINGS, "method", "system"}
    # Chat markup belongs to the model: a base model has none to share with its instruct version.
    return Settings.model_fields.keys() - {"chat", "chat_options"}


def _text_options(options: Mapping[str, Any], answers: AnswerSource | None) -> dict[str, Any]:
    if answers == "generate":
        raise TemplateLensError(
            "vary has no model to write answers. Leave out --answers generate, or use --analysis "
            "classify."
        )
    if unused := [flag(name) for name in options if name not in TEXT_SETTINGS]:
        progress.note(f"vary uses no model, so it ignores {', '.join(unused)}.")
    return {name: value for name, value in options.items() if name in TEXT_SETTINGS}


def _refuse_changes(frozen: Mapping[str, Any], asked: Mapping[str, Any]) -> None:
    for name, value in asked.items():
        if value is not None and value != frozen.get(name):
            raise TemplateLensError(
                f"With --reference, {name} is {frozen.get(name)!r} and cannot be {value!r}, so "
                f"that both runs score the same words alike. Leave out {flag(name)}."
            )
