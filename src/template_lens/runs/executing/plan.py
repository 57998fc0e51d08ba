"""What the user asked of a run, checked and completed before any model loads."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from template_lens import progress
from template_lens.analysis.vary import TEXT_SETTINGS
from template_lens.errors import TemplateLensError
from template_lens.results.settings import Settings
from template_lens.runs.data.problems import DataSet, GivenProblems
from template_lens.runs.executing.job import Job
from template_lens.runs.storing.folder import RunFolder
from template_lens.runs.storing.records import Analysis, AnswerSource, Entry, Manifest


@dataclass(frozen=True)
class Plan:
    job: Job
    entries: Callable[[], Iterator[Entry]]
    source: str
    columns: dict[str, str]
    # None takes the given answers if the data has any.
    answers: AnswerSource | None = None
    limit: int | None = None
    reference: RunFolder | None = None


def plan_for_data(
    data: DataSet | GivenProblems,
    *,
    analysis: Analysis | None = None,
    answers: AnswerSource | None = None,
    limit: int | None = None,
    **options: Any,
) -> Plan:
    if analysis == "vary":
        options, answers = _text_options(options, answers), "given"
    job = Job(analysis or "classify", Settings.of(**options))
    for note in data.notes():
        progress.note(note)
    if analysis == "answers":
        answers = answers or "generate"

    def entries() -> Iterator[Entry]:
        # A problem's seed comes from its question, so its epochs would get one and the same answer.
        return (entry for entry in data.entries() if answers != "generate" or entry.epoch == 1)

    return Plan(job, entries, data.name, data.columns(), answers, limit)


def plan_for_reference(
    reference: RunFolder,
    *,
    analysis: Analysis | None = None,
    answers: AnswerSource | None = None,
    limit: int | None = None,
    **options: Any,
) -> Plan:
    """Everything but the model is the reference's, so that both are scored on the same words."""
    made = reference.manifest
    if made.analysis == "answers":
        raise TemplateLensError(
            f"{reference.path} holds only answers, so it has no variants to reuse. Give a run "
            "that was made with --analysis vary, classify or trace."
        )
    job_analysis: Analysis = "stress" if analysis == "stress" else "classify"
    names = _frozen_settings(made, job_analysis)
    kept = Settings.among(made.settings).model_dump(include=names)
    given = {name: value for name, value in options.items() if value is not None}
    asked = Settings.of(**given).model_dump(include=names & given.keys())
    _refuse_changes(
        {"analysis": job_analysis, "answers": made.answers, **kept},
        {"analysis": analysis, "answers": answers, **asked},
    )
    no_chat = {"chat": False} if made.settings.get("chat") is False else {}
    job = Job(job_analysis, Settings.of(**no_chat | given | kept))
    data = made.data
    return Plan(job, reference.entries, data.source, data.columns, made.answers, limit, reference)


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
    given = {name: value for name, value in options.items() if value is not None}
    if unused := [flag(name) for name in given if name not in TEXT_SETTINGS]:
        progress.note(f"vary uses no model, so it ignores {', '.join(unused)}.")
    return {name: value for name, value in given.items() if name in TEXT_SETTINGS}


def flag(option: str) -> str:
    return "--chat-option" if option == "chat_options" else f"--{option.replace('_', '-')}"


def _refuse_changes(frozen: Mapping[str, Any], asked: Mapping[str, Any]) -> None:
    for name, value in asked.items():
        if value is not None and value != frozen.get(name):
            raise TemplateLensError(
                f"With --reference, {name} is {frozen.get(name)!r} and cannot be {value!r}, so "
                f"that both runs score the same words alike. Leave out {flag(name)}."
            )
