"""Saving a comparison. Its page comes with a folder beside it, of a page for each problem."""

from collections.abc import Sequence
from pathlib import Path

from template_lens.results.contrast import contrast
from template_lens.results.files import StrPath, check_output, to_json, write_atomically
from template_lens.results.summary import Comparison
from template_lens.runs.reporting.compare import finished_entries, shared_problems
from template_lens.runs.reporting.site import (
    as_shown,
    link_to,
    make_folder,
    page_name,
    with_neighbours,
)
from template_lens.runs.reporting.summary import Summariser
from template_lens.runs.storing.folder import Outcome, RunFolder
from template_lens.views.common.figures import save_figure
from template_lens.views.common.spreadsheet import write_csv
from template_lens.views.dispatch import EXTENSIONS
from template_lens.views.runs import comparison as views
from template_lens.views.runs import problem
from template_lens.views.runs.comparison_figure import figure
from template_lens.views.runs.problem_table import SharedProblem
from template_lens.views.runs.summary import PAGES


def save_comparison(comparison: Comparison, folders: Sequence[RunFolder], path: StrPath) -> None:
    extension = check_output(path, EXTENSIONS)
    if extension == ".json":
        write_atomically(path, to_json(comparison.model_dump(mode="json")))
    elif extension == ".html":
        home = Path(path).expanduser().resolve()
        problems = _write_problems(comparison, folders, home)
        links = [link_to(folder.path / PAGES, home.parent) for folder in folders]
        write_atomically(path, views.html(comparison, problems, links))
    elif extension == ".csv":
        write_csv(path, views.rows(comparison))
    else:
        save_figure(figure(comparison), path)


def _write_problems(
    comparison: Comparison, folders: Sequence[RunFolder], home: Path
) -> list[SharedProblem]:
    pages = home.with_name(f"{home.stem}-problems")
    make_folder(pages)
    sides = [
        (label, folder, Summariser(folder), link_to(folder.path / PAGES, pages))
        for label, folder in zip(views.run_labels(comparison), folders, strict=True)
    ]
    listed = []
    shared = shared_problems(folders, finished_entries(folders), "Writing pages")
    for before, (entries, results), after in with_neighbours(shared):
        runs = []
        for side, entry, result in zip(sides, entries, results, strict=True):
            label, folder, summariser, link = side
            summariser.add(Outcome(entry, result))
            own_page = f"{link}/{page_name(entry.name)}"
            runs.append(problem.Run(label, summariser.rows[-1], as_shown(result, folder), own_page))
        neighbours = (page_name(each[0][0].name if each else None) for each in (before, after))
        place = problem.PlaceInRun("Comparison", link_to(home, pages), *neighbours)
        path, found = pages / page_name(entries[0].name), contrast(results)
        write_atomically(path, problem.html_together(runs, found, place))
        rows = [run.row for run in runs]
        listed.append(SharedProblem(rows, entries[0].prompt, link_to(path, home.parent), found))
    return listed
