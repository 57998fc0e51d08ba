"""Whether a run may continue what a folder holds."""

from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path

from template_lens.errors import TemplateLensError
from template_lens.printable import one_line
from template_lens.runs.executing.plan import flag
from template_lens.runs.storing.folder import RunFolder
from template_lens.runs.storing.records import DataInfo, Entry, Manifest, ReferenceInfo

# What a result depends on, and what the user calls it.
_PARTS = {
    "prompt": "question",
    "id": "id",
    "answer": "answer",
    "solution": "solution",
    "prefix": "prefix",
    "system": "system message",
    "slots": "slots",
    "name": "copy of a problem",
}


def check_request(
    folder: RunFolder, now: Manifest, model_name: str | None, entries: Iterable[Entry]
) -> None:
    """Refuse every difference that shows before the model loads."""
    made = folder.manifest
    name = made.model and made.model.name
    same_place = model_name is None or locate(name or "") == locate(model_name)
    changes = _changed(
        ("the model", name, name if same_place else model_name),
        ("--analysis", made.analysis, now.analysis),
        ("--answers", made.answers, now.answers),
        ("--reference", _run_of(made.reference), _run_of(now.reference)),
        *((flag(key), made.settings.get(key), value) for key, value in now.settings.items()),
    )
    remedy = ""
    if change := _changed_data(folder, now.data, entries):
        changes.append(change)
        remedy = "" if now.reference else " To finish the problems that it holds, give no data."
    _refuse(folder, changes, remedy)


def check_model(folder: RunFolder, now: Manifest) -> None:
    """Refuse other weights, also under the same name."""
    before, after = folder.manifest.model, now.model
    if before is None or after is None:
        return
    changes = _changed(
        ("--dtype", before.dtype, after.dtype),
        ("top_logprobs", before.top_logprobs, after.top_logprobs),
    )
    if folder.manifest.weights != now.weights and locate(before.name) != locate(after.name):
        changes = _changed(("the model", *(f"{m.name} ({m.dtype})" for m in (before, after))))
    elif folder.manifest.weights != now.weights:
        changes += _changed(("--revision", before.revision, after.revision))
        changes = changes or [f"the weights of the model {after.name}, or --tokenizer, differ"]
    _refuse(folder, changes)


def locate(name: str) -> str:
    """A model's name in the one form that means the same from any working directory."""
    try:
        folder = Path(name).expanduser()
        return str(folder.resolve()) if name and folder.is_dir() else name
    except (OSError, RuntimeError):
        return name


def _changed(*settings: tuple[object, ...]) -> list[str]:
    return [
        f"{what} was {_shown(before)}, and is now {_shown(now)}"
        for what, before, now in settings
        if before != now
    ]


def _changed_data(folder: RunFolder, data: DataInfo, entries: Iterable[Entry]) -> str | None:
    """The first problem that differs. A run that `--limit` cut short may be extended."""
    made = folder.manifest.data
    for count, (before, now) in enumerate(zip_longest(folder.entries(), entries)):
        if now is None:
            cause = "--limit leaves" if count == data.limit else "the data now has"
            return f"it holds {made.problems:,} problems, and {cause} {count:,}"
        if before is None:
            grown = f"the data had {count:,} problems, and now has more, from line {now.line}"
            return grown if made.limit is None else None
        # A row that could not be read has no result, so it may be mended.
        for key, part in _PARTS.items() if before.fault is None else ():
            if (getattr(before, key) or None) != (getattr(now, key) or None):
                return f"the data differs: line {now.line} of {data.source} has another {part}"
    return None


def _refuse(folder: RunFolder, changes: list[str], remedy: str = "") -> None:
    if changes:
        raise TemplateLensError(
            f"{folder.path} holds a different run: {'; '.join(changes)}. Repeat the first "
            f"command to resume it, or choose another --output.{remedy}"
        )


def _run_of(made: ReferenceInfo | None) -> str | None:
    if made is None:
        return None
    return f"a run of {made.model.name} (weights {made.weights})" if made.model else "a run of vary"


def _shown(value: object) -> str:
    return "not set" if value is None else one_line(str(value), 200)
