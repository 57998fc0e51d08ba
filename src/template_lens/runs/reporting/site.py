"""A run's pages: the report, and one for each problem."""

from collections.abc import Sequence
from pathlib import Path

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.results.files import write_atomically
from template_lens.results.summary import ProblemRow, Summary
from template_lens.runs.reporting.measures import Finished
from template_lens.runs.storing.folder import RunFolder
from template_lens.views.runs import summary as views


def write_site(folder: RunFolder, summary: Summary, rows: Sequence[ProblemRow]) -> None:
    finished = {row.name for row in rows if row.reason is None}
    with progress.bar("Writing pages", len(finished)) as advance:
        for entry in folder.entries():
            if entry.name in finished and (result := folder.outcome(entry).result) is not None:
                _write_page(folder, entry.name, result)
                advance(1)
    write_atomically(folder.path / "report.html", views.html(summary, rows))


def page_path(folder: Path, name: str) -> Path:
    return folder / views.PAGES / f"{name}.html"


def _write_page(folder: RunFolder, name: str, result: Finished) -> None:
    path = page_path(folder.path, name)
    try:
        if path.exists() and path.stat().st_mtime >= folder.result_path(name).stat().st_mtime:
            return
        path.parent.mkdir(exist_ok=True)
    except OSError as error:
        raise TemplateLensError(
            f"Cannot write {path}: {error.strerror}. The results are safe: mend that, and run "
            "the same command again.",
            "unwritable output",
        ) from None
    write_atomically(path, result.to_html())
