"""Whether a run may continue what a folder holds."""

from collections.abc import Iterable, Iterator
from itertools import groupby, zip_longest
from typing import Any

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.printable import counted, one_line
from template_lens.runs.executing.job import Identity
from template_lens.runs.executing.plan import Plan, flag
from template_lens.runs.executing.workers import locate
from template_lens.runs.storing.folder import RunFolder
from template_lens.runs.storing.records import READING, AnswerSource, Entry, Manifest, ReferenceInfo

_PARTS = {
    "prompt": "question",
    "id": "id",
    "answer": "answer",
    "solution": "solution",
    "prefix": "prefix",
    "system": "system message",
    "slots": "slots",
    "parent": "parent",
}


def check_request(
    folder: RunFolder,
    plan: Plan,
    model_name: str | None,
    answers: AnswerSource,
    entries: Iterable[Entry],
) -> None:
    """Refuse every difference that shows before the model loads."""
    made = folder.manifest
    settings = plan.job.settings.model_dump(mode="json")
    reference = plan.reference.manifest if plan.reference else None
    made_name = made.model and made.model.name
    same_place = model_name is None or locate(made_name or "") == locate(model_name)
    pairs = [
        ("the model", made_name, made_name if same_place else model_name),
        ("--analysis", made.analysis, plan.job.analysis),
        ("--answers", made.answers, answers),
        ("--reference", _run_of(made.reference), _run_of(reference)),
        *((flag(name), made.settings.get(name), value) for name, value in settings.items()),
    ]
    _refuse(folder, [*_changed(pairs), *_changed_data(folder, plan, entries)])


def check_model(folder: RunFolder, identity: Identity) -> None:
    """Refuse other weights under the same name."""
    made, info = folder.manifest.model, identity.info
    if made is None or (folder.manifest.weights, made.dtype) == (identity.weights, info.dtype):
        return
    if "served" in (made.dtype, info.dtype):
        before, now = (
            f"{m.name} (served)" if m.dtype == "served" else m.name for m in (made, info)
        )
        _refuse(folder, [*_changed([("the model", before, now)])] or ["--tokenizer differs"])
    causes = [("--dtype", made.dtype, info.dtype)]
    causes += [("--revision", made.revision or "", info.revision or "")]
    _refuse(folder, [*_changed(causes)] or [f"the weights of the model {info.name} differ"])


def keeps_first_reading(folder: RunFolder, plan: Plan) -> bool:
    """Whether an earlier release read these same rows otherwise. Its run then goes on as begun."""
    if folder.manifest.data.reading == READING or plan.reference is not None:
        return False
    rows = groupby(plan.entries(), lambda entry: entry.line)
    differing = []
    for before in folder.entries():
        now = next((list(row) for line, row in rows if line >= before.line), [])
        if before.fault is not None:
            continue
        if not now or not _is_same_row(before, now[0]):
            return False
        if len(now) > 1 or _changed_part(before, now[0]):
            differing.append(before.line)
    if differing:
        progress.warn(
            f"{folder.path} was begun by an earlier version, and {counted(len(differing), 'row')} "
            f"of {plan.source} would now be read otherwise, from line {differing[0]}. It goes on "
            "with its problems as they were. For the new reading, choose another --output."
        )
    return bool(differing)


def _is_same_row(before: Entry, now: Entry) -> bool:
    """Corrections add to a text, such as options or thinking, and take nothing from it."""
    answer = now.answer or ""
    return before.id == now.id and before.prompt in now.prompt and (before.answer or "") in answer


def _changed(pairs: Iterable[tuple[str, Any, Any]]) -> Iterator[str]:
    for what, before, now in pairs:
        if before != now:
            yield f"{what} was {_shown(before)}, and is now {_shown(now)}"


def _changed_data(folder: RunFolder, plan: Plan, entries: Iterable[Entry]) -> list[str]:
    """The first problem that differs. A run that `--limit` cut short may be extended."""
    made = folder.manifest.data
    for count, (before, now) in enumerate(zip_longest(folder.entries(), entries)):
        if now is None:
            cause = "--limit leaves" if count == plan.limit else "the data now has"
            return [f"it holds {made.problems:,} problems, and {cause} {count:,}"]
        if before is None:
            grown = f"the data had {count:,} problems, and now has more, from line {now.line}"
            return [] if made.limit is not None else [grown]
        # A row that could not be read has no result, so it may be mended.
        if before.fault is None and (part := _changed_part(before, now)):
            return [f"the data differs: line {now.line} of {plan.source} has another {part}"]
    return []


def _changed_part(before: Entry, now: Entry) -> str | None:
    changed = (part for key, part in _PARTS.items() if getattr(before, key) != getattr(now, key))
    return next(changed, None) or (None if before.name == now.name else "copy of a problem")


def _refuse(folder: RunFolder, differences: list[str]) -> None:
    if differences:
        raise TemplateLensError(
            f"{folder.path} holds a different run: {'; '.join(differences)}. Repeat the first "
            "command to resume it, or choose another --output."
        )


def _run_of(made: Manifest | ReferenceInfo | None) -> str | None:
    if made is None:
        return None
    return f"a run of {made.model.name} (weights {made.weights})" if made.model else "a run of vary"


def _shown(value: object) -> str:
    return "not set" if value is None else one_line(str(value), 200)
