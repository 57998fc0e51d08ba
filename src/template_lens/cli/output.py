"""`--output`: checked before the work, and written so that one failure loses nothing."""

import os
import tempfile
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.results.files import check_output
from template_lens.views.common.figures import FIGURE_EXTENSIONS, require_matplotlib
from template_lens.views.dispatch import EXTENSIONS


def check_outputs(
    paths: Sequence[Path] | None,
    extensions: Collection[str] = EXTENSIONS,
    inputs: Sequence[Path] = (),
) -> None:
    """Raise unless every file can be written, and none of them is one of the `inputs`."""
    for path in paths or ():
        if check_output(path, extensions) in FIGURE_EXTENSIONS:
            require_matplotlib()
        if any(_same_file(path, source) for source in inputs):
            raise TemplateLensError(
                f"The output {path} is also the input, which would be lost. Choose another name."
            )


def deliver(
    show: Callable[[], None],
    save: Callable[[Path], None],
    paths: Sequence[Path] | None,
    *,
    rescue: bool = True,
) -> None:
    """Write every file that can be written, show the result, and then raise for the others.

    The files come first, since the reader of standard output may have gone. With `rescue`, a
    result that no JSON file holds after a failure is saved as JSON in the temporary folder.
    """
    failures: list[Exception] = []
    written: list[Path] = []
    # JSON first: it is quick, and all else can be drawn from it.
    for path in sorted(dict.fromkeys(paths or ()), key=lambda path: not _is_json(path)):
        try:
            save(path)
            written.append(path)
        except Exception as error:
            failures.append(error)
    is_safe = any(map(_is_json, written))
    rescued = _rescue(save) if failures and rescue and not is_safe else None
    try:
        show()
    finally:
        for path in written:
            progress.note(f"Wrote {path}")
        if rescued:
            progress.warn(f"The result is kept in {rescued}")
        _raise_for(failures)


def _is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _rescue(save: Callable[[Path], None]) -> Path | None:
    with suppress(OSError, TemplateLensError):
        handle, name = tempfile.mkstemp(prefix="template-lens-", suffix=".json")
        os.close(handle)
        save(Path(name))
        return Path(name)
    return None


def _raise_for(failures: Sequence[Exception]) -> None:
    for failure in failures:
        if not isinstance(failure, TemplateLensError):
            raise failure
    if failures:
        raise TemplateLensError("\n".join(map(str, failures)), "unwritable output")


def _same_file(first: Path, second: Path) -> bool:
    try:
        return first.expanduser().samefile(second.expanduser())
    except OSError:
        return False
