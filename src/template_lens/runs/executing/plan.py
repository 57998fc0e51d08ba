"""What the user asked of a run, checked and completed before any model loads."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.results.settings import Settings
from template_lens.runs.data.problems import DataSet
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
    data: DataSet,
    *,
    analysis: Analysis | None = None,
    answers: AnswerSource | None = None,
    limit: int | None = None,
    **options: Any,
) -> Plan:
    job = Job(analysis or "classify", Settings.of(**options))
    for note in data.notes():
        progress.note(note)
    if analysis == "answers":
        answers = answers or "generate"
    return Plan(job, data.entries, data.source.name, data.layout.paths(), answers, limit)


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
            "that was made with --analysis classify or trace."
        )
    # Chat markup belongs to the model: a base model has none to share with its instruct version.
    chat = options.pop("chat", None)
    if chat is None and made.settings.get("chat") is False:
        chat = False
    frozen = {"analysis": "classify", "answers": made.answers, **made.settings}
    _refuse_changes(frozen, {"analysis": analysis, "answers": answers, **options})
    job = Job("classify", Settings.among(made.settings | {"chat": chat}))
    data = made.data
    return Plan(job, reference.entries, data.source, data.columns, made.answers, limit, reference)


def _refuse_changes(frozen: Mapping[str, Any], asked: Mapping[str, Any]) -> None:
    for name, value in asked.items():
        if value is not None and value != frozen.get(name):
            raise TemplateLensError(
                f"With --reference, {name} is {frozen.get(name)!r} and cannot be {value!r}, so "
                f"that both runs score the same words alike. Leave out --{name.replace('_', '-')}."
            )
