"""The output folder. Each finished step is one file, so a stopped run resumes where it was."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.paper.records import Plan, Saved
from template_lens.results.files import (
    check_output,
    read_json,
    result_from_dict,
    to_json,
    write_atomically,
    write_json,
)
from template_lens.results.kinds import Result

_MANIFEST = "reproduce.json"
_RECORDS: dict[str, type[Saved]] = {
    record.model_fields["kind"].default: record for record in Saved.__subclasses__()
}


@dataclass(frozen=True)
class ModelResults:
    """The finished steps of one model, by name."""

    name: str
    title: str
    steps: dict[str, Any]

    @property
    def stem(self) -> str:
        return file_stem(self.name)


Models = Sequence[ModelResults]


def file_stem(model: str) -> str:
    """Readable, safe in a path, and different for every model."""
    digest = hashlib.sha256(model.encode("utf-8", "backslashreplace")).hexdigest()[:6]
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', Path(model).name)[:60].strip('-') or 'model'}-{digest}"


class Folder:
    def __init__(self, path: Path, plan: Plan) -> None:
        self.path, self.plan = path.expanduser(), plan
        self.subfolder()
        manifest = self.path / _MANIFEST
        if manifest.exists():
            self._check_plan(read_json(manifest, ["reproduce"]))
        elif any(not entry.name.startswith(".") for entry in self.path.iterdir()):
            raise TemplateLensError(
                f"{path} holds other files, which could be overwritten. Give a new or empty folder."
            )
        check_output(manifest, [".json"])
        write_json(manifest, "reproduce", plan.model_dump())

    def subfolder(self, *parts: str) -> Path:
        path = self.path.joinpath(*parts)
        try:
            path.mkdir(parents=True, exist_ok=True)
        except (OSError, ValueError) as error:
            raise TemplateLensError(
                f"Cannot make the folder {path}: {getattr(error, 'strerror', error)}. "
                "Choose another path.",
                "unwritable output",
            ) from None
        return path

    def save(self, model: str, step: str, record: Result | Saved) -> None:
        path = self.subfolder("models", file_stem(model)) / f"{step}.json"
        write_atomically(path, to_json(record.model_dump(mode="json")))

    def steps(self, model: str) -> dict[str, Any]:
        """What has been saved for a model. A damaged file counts as not yet done."""
        steps = {}
        for path in sorted((self.path / "models" / file_stem(model)).glob("*.json")):
            try:
                data = read_json(path, ["probe", "classification", *_RECORDS])
                record = _RECORDS.get(data["kind"])
                steps[path.stem] = (
                    record.model_validate(data) if record else result_from_dict(data, str(path))
                )
            except (TemplateLensError, ValidationError):
                progress.note(f"{path} cannot be read, so it is left out.")
        return steps

    def results(self, models: Sequence[str]) -> list[ModelResults]:
        short = Counter(Path(model).name for model in models)
        titles = [Path(name).name if short[Path(name).name] == 1 else name for name in models]
        return [
            ModelResults(name, title or name, self.steps(name))
            for name, title in zip(models, titles, strict=True)
        ]

    def _check_plan(self, saved: dict[str, Any]) -> None:
        changed = [key for key, value in self.plan if saved.get(key) != value]
        has_results = any(self.path.glob("models/*/*.json")) or any(self.path.glob("theory/*.json"))
        if changed and has_results:
            was = ", ".join(f"{key} = {saved.get(key)!r}" for key in changed)
            raise TemplateLensError(
                f"{self.path} holds results made with {was}. Use the same settings to resume, "
                "or give another folder."
            )
