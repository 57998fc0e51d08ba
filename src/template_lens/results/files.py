"""Reading and writing files: whole or not at all, and with errors that a user can act on."""

import json
import os
import secrets
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from template_lens.errors import TemplateLensError
from template_lens.printable import one_line
from template_lens.results.consistency import inconsistencies
from template_lens.results.kinds import FORMAT, Answers, Classification, Result, Trace, Variation
from template_lens.results.location import Location
from template_lens.results.mending import mended
from template_lens.results.probe import Probe
from template_lens.results.stress import Stress
from template_lens.text.encoding import decode

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

StrPath = str | os.PathLike[str]

_RESULT_CLASSES: dict[str, type[Result]] = {
    "variation": Variation,
    "classification": Classification,
    "trace": Trace,
    "probe": Probe,
    "answers": Answers,
    "stress": Stress,
    "location": Location,
}


def load_result(path: StrPath) -> Result:
    """Open a result that was saved as JSON, by this version or an earlier one.

    Args:
        path: The JSON file that `save` or a command wrote.

    Returns:
        The result, of the kind that was saved. It needs no model.
    """
    return result_from_dict(read_json(path, _RESULT_CLASSES), str(path))


def result_from_dict(data: Any, name: str) -> Result:
    """The inverse of `Result.to_dict`. Errors call the data `name`."""
    data = _current(data, name, _RESULT_CLASSES)
    try:
        result = _RESULT_CLASSES[data["kind"]].model_validate(data)
    except ValidationError as error:
        raise _damaged(name, _describe(error.errors()[0])) from None
    if fault := next(inconsistencies(result), None):
        raise _damaged(name, fault)
    return mended(result)


def read_json(path: StrPath, kinds: Collection[str]) -> dict[str, Any]:
    """A JSON file of ours that is of one of these kinds."""
    try:
        data = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise TemplateLensError(
            f"{path} is not valid JSON ({error}). Give a .json file that template-lens wrote.",
            "malformed file",
        ) from None
    return _current(data, str(path), kinds)


def _current(data: Any, name: str, kinds: Collection[str]) -> dict[str, Any]:
    if not isinstance(data, dict) or "format" not in data:
        raise TemplateLensError(
            f'{name} is not a saved result: it has no "format". '
            "Give a .json file that template-lens wrote.",
            "malformed file",
        )
    version = data["format"]
    if type(version) is not int or version < 1:
        raise _damaged(name, f'"format" is {one_line(repr(version), 40)}, not a format number')
    if version > FORMAT:
        raise TemplateLensError(
            f"{name} has format {version}, which is newer than this version reads ({FORMAT}). "
            "Upgrade template-lens.",
            "newer format",
        )
    kind = data.get("kind")
    if not isinstance(kind, str):
        raise _damaged(name, 'it has no "kind"')
    if kind not in kinds:
        raise TemplateLensError(
            f'{name} is of the kind "{one_line(kind, 40)}". '
            f"Give a file of one of these kinds: {', '.join(kinds)}.",
            "malformed file",
        )
    return dict(data)


def _describe(error: "ErrorDetails") -> str:
    place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in error["loc"])
    if error["type"] == "missing":
        return f"{place[1:]} is missing"
    return f"{place[1:]}: {error['msg']}" if place else error["msg"]


def _damaged(name: str, fault: str) -> TemplateLensError:
    return TemplateLensError(
        f"{name} is damaged: {fault}. Restore the file, or run the analysis again.",
        "malformed file",
    )


def read_text(path: StrPath) -> str:
    """A user's text file, with its line ends as they are."""
    try:
        content = Path(path).expanduser().read_bytes()
    except IsADirectoryError:
        raise TemplateLensError(f"{path} is a folder. Give a file.", "unreadable file") from None
    except (OSError, ValueError, RuntimeError) as error:
        raise TemplateLensError(
            f"Cannot read {path}: {_cause(error)}. Check the path.", "unreadable file"
        ) from None
    return decode(content, str(path))


def to_json(data: Mapping[str, Any]) -> str:
    """JSON with one line for each key and for each record of a list, so that it diffs well."""

    def dump(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    def entry(value: Any) -> str:
        if isinstance(value, list | tuple) and value and isinstance(value[0], dict):
            return "[\n" + ",\n".join(f"    {dump(item)}" for item in value) + "\n  ]"
        return dump(value)

    lines = (f"  {dump(key)}: {entry(value)}" for key, value in data.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def write_json(path: StrPath, kind: str, data: Mapping[str, Any]) -> None:
    """Write a JSON file that opens with `format` and `kind`."""
    write_atomically(path, to_json({"format": FORMAT, "kind": kind, **data}))


def check_output(path: StrPath, extensions: Collection[str]) -> str:
    """Raise unless this file can be written. Return its extension, as in ".json"."""
    extension = Path(path).suffix.lower()
    if extension not in extensions:
        raise _unwritable(path, f"its extension should be one of {', '.join(extensions)}")
    try:
        scratch = _scratch_beside(_target(path))
        scratch.touch(exist_ok=False)
        scratch.unlink()
    except (OSError, ValueError, RuntimeError) as error:
        raise _unwritable(path, _cause(error)) from None
    return extension


def write_atomically(path: StrPath, content: str | bytes) -> None:
    """Write the whole file, or leave what was there. Text is written as UTF-8."""
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    try:
        _replace(_target(path), data)
    except (OSError, ValueError, RuntimeError) as error:
        raise _unwritable(path, _cause(error)) from None


def _replace(target: Path, data: bytes) -> None:
    scratch = _scratch_beside(target)
    try:
        with scratch.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def _target(path: StrPath) -> Path:
    """The file that the path leads to, so that a link stays a link."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise _unwritable(path, f"the folder {Path(path).parent} does not exist")
    if target.exists() and not target.is_file():
        raise _unwritable(path, "it is a folder" if target.is_dir() else "it is not a plain file")
    if target.exists() and not os.access(target, os.W_OK):
        raise _unwritable(path, "it is read-only")
    return target


def _scratch_beside(target: Path) -> Path:
    return target.with_name(f".{secrets.token_hex(8)}.tmp")


def _unwritable(path: StrPath, cause: str) -> TemplateLensError:
    return TemplateLensError(
        f"Cannot write {path}: {cause}. Choose another path.", "unwritable output"
    )


def _cause(error: Exception) -> str:
    message = getattr(error, "strerror", None) or str(error)
    return message[:1].lower() + message[1:]
