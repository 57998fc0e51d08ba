"""From a result to the views of its kind.

The module `views.<kind>.views` defines `terminal(result, colour)`, `html(result, standalone)`,
`rows(result)` and `figure(result)`.
"""

from importlib import import_module
from types import ModuleType

from template_lens.progress import in_notebook
from template_lens.results.files import StrPath, check_output, to_json, write_atomically
from template_lens.results.kinds import Result
from template_lens.views.common.figures import FIGURE_EXTENSIONS, save_figure
from template_lens.views.common.spreadsheet import write_csv
from template_lens.views.common.terminal import has_colour, open_console, print_view

EXTENSIONS = (".json", ".html", ".csv", *FIGURE_EXTENSIONS)


def show(result: Result) -> None:
    if in_notebook():
        from IPython.display import display

        display(result)
        return
    console = open_console()
    print_view(console, _views(result).terminal(result, has_colour(console)))


def to_html(result: Result, *, standalone: bool) -> str:
    return str(_views(result).html(result, standalone))


def save(result: Result, path: StrPath) -> None:
    extension = check_output(path, EXTENSIONS)
    if extension == ".json":
        write_atomically(path, to_json(result.to_dict()))
    elif extension == ".html":
        write_atomically(path, result.to_html())
    elif extension == ".csv":
        write_csv(path, _views(result).rows(result))
    else:
        save_figure(_views(result).figure(result), path)


def _views(result: Result) -> ModuleType:
    kind = "classification" if result.kind == "variation" else result.kind
    return import_module(f"{__package__}.{kind}.views")
