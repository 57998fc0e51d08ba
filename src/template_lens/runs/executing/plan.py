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
from template_lens.runs.storing.records import Analysis, AnswerSource, Entry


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
    return Plan(job, data.entries, data.name, data.columns(), answers, limit)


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
    # Chat markup belongs to the model: a base model has none to share with its instruct version.
    own = {name: options.pop(name, None) for name in ("chat", "chat_options")}
    if own["chat"] is None and made.settings.get("chat") is False:
        own["chat"] = False
    kept = Settings.among(made.settings).model_dump()
    if made.model is None:
        # No model has read these words yet, so how one reads them is still open.
        kept = {name: kept[name] for name in (*TEXT_SETTINGS, "method")}
        own |= {name: options.pop(name) for name in options.keys() - kept.keys()}
    checked = Settings.of(**options).model_dump(include=set(options))
    asked = {name: checked[name] for name, value in options.items() if value is not None}
    _refuse_changes(
        {"analysis": "classify", "answers": made.answers, **kept},
        {"analysis": analysis, "answers": answers, **asked},
    )
    job = Job("classify", Settings.of(**kept | own))
    data = made.data
    return Plan(job, reference.entries, data.source, data.columns, made.answers, limit, reference)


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
