"""A run's pages: the report, and one for each problem, which links to it and to its neighbours."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.results import findings
from template_lens.results.files import write_atomically
from template_lens.results.kinds import AnswerResult
from template_lens.results.summary import ProblemRow, Summary
from template_lens.runs.storing.folder import Finished, RunFolder
from template_lens.views.common import finding, page
from template_lens.views.runs import problem
from template_lens.views.runs import summary as views
from template_lens.views.runs.columns import badness
from template_lens.views.runs.problem_table import RunProblem

REPORT = "report.html"

Item = TypeVar("Item")


def write_site(folder: RunFolder, summary: Summary, rows: Sequence[ProblemRow]) -> None:
    # Neighbours are as the report lists them.
    finished = [row.name for row in sorted(rows, key=badness, reverse=True) if row.reason is None]
    places = {
        name: problem.PlaceInRun("Report", f"../{REPORT}", page_name(before), page_name(after))
        for before, name, after in with_neighbours(finished)
    }
    problems = []
    with progress.bar("Writing pages", len(rows)) as advance:
        for entry, row in zip(folder.entries(), rows, strict=True):
            listed = RunProblem(row, entry.prompt)
            if row.name in places and (result := folder.outcome(entry).result) is not None:
                with _costing_one_page(row):
                    _write_page(folder, row, result, places[row.name])
                    link = f"{views.PAGES}/{page_name(row.name)}"
                    listed = listed._replace(link=link, first_miss=_first_miss(result))
            problems.append(listed)
            advance(1)
    write_atomically(folder.path / REPORT, views.html(summary, problems))


def as_shown(result: Finished, folder: RunFolder) -> Finished:
    """To a run with a reference the answers were given, whichever model once wrote them."""
    return result.model_copy(update={"answer_by": "user"}) if folder.manifest.reference else result


def page_name(name: str | None) -> str:
    return f"{name}.html" if name else ""


def with_neighbours(items: Iterable[Item]) -> Iterator[tuple[Item | None, Item, Item | None]]:
    """Each item between the one before and the one after. It reads only one item ahead."""
    before = current = None
    for after in items:
        if current is not None:
            yield before, current, after
        before, current = current, after
    if current is not None:
        yield before, current, None


def link_to(target: Path, folder: Path) -> str:
    """The link that leads to the target from a page in this folder."""
    try:
        relative = Path(os.path.relpath(target.resolve(), folder.resolve()))
    except ValueError:  # on another drive
        return target.resolve().as_uri()
    return "./" + quote(relative.as_posix(), errors="surrogateescape")


def make_folder(path: Path) -> None:
    try:
        path.mkdir(exist_ok=True)
    except OSError as error:
        raise TemplateLensError(
            f"Cannot make the folder {path}: {error.strerror}. The results are safe: mend that, "
            "and run the same command again.",
            "unwritable output",
        ) from None


@contextmanager
def _costing_one_page(row: ProblemRow) -> Iterator[None]:
    """A page that cannot be drawn is no reason to lose the report. A full disk still is."""
    try:
        yield
    except (OSError, TemplateLensError):
        raise
    except Exception as error:
        progress.warn(f"Line {row.line} has no page: {error!r}. Please report this.")


def _write_page(
    folder: RunFolder, row: ProblemRow, result: Finished, place: problem.PlaceInRun
) -> None:
    """A page is left alone unless its result, its neighbours or the pages' design have changed."""
    path = folder.path / views.PAGES / page_name(row.name)
    stamp = hashlib.blake2b(ascii((row, place, page.design())).encode(), digest_size=8).hexdigest()
    if not _is_current(path, stamp, folder.result_path(row.name)):
        make_folder(path.parent)
        write_atomically(path, problem.html(as_shown(result, folder), row, place, stamp))


def _is_current(path: Path, stamp: str, source: Path) -> bool:
    try:
        with path.open("rb") as file:
            has_stamp = stamp.encode() in file.readline(100)
        return has_stamp and path.stat().st_mtime >= source.stat().st_mtime
    except OSError:
        return False


def _first_miss(result: Finished) -> str:
    if isinstance(result, AnswerResult) and (first := findings.first_error(result.words)):
        return finding.miss(result, first)
    return ""
