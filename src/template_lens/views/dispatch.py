"""From a result to the views of its kind, which are the module `views.<kind>.views`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

from rich.console import Group, RenderableType

from template_lens.progress import in_notebook
from template_lens.results.files import StrPath, check_output, to_json, write_atomically
from template_lens.results.kinds import Result, Trace, Variation
from template_lens.views import frames
from template_lens.views.common.figures import FIGURE_EXTENSIONS, save_figure
from template_lens.views.common.spreadsheet import write_csv
from template_lens.views.common.terminal import has_colour, open_console, print_view
from template_lens.views.common.variants import variant_sections
from template_lens.views.trace.views import paper_sections

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

EXTENSIONS = (".json", ".html", ".csv", *FIGURE_EXTENSIONS)


class Views(Protocol):
    """What the views of each kind define."""

    def terminal(self, result: Result, colour: bool, /) -> RenderableType: ...
    def html(self, result: Result, standalone: bool, /) -> str: ...
    def rows(self, result: Result, /) -> Iterable[Mapping[str, object]]: ...
    def figure(self, result: Result, /) -> Figure: ...


def show(result: Result, *, variants: bool = False, matrix: bool = False) -> None:
    """The options add to the terminal's view. A page always has those parts."""
    if in_notebook():
        from IPython.display import display

        display(result)
        return
    console = open_console()
    colour = has_colour(console)
    parts = [_views(result).terminal(result, colour)]
    if matrix and isinstance(result, Trace):
        parts += paper_sections(result)
    # A variation's own view has them.
    if variants and not isinstance(result, Variation):
        parts += variant_sections(result, colour)
    print_view(console, Group(*parts))


def to_html(result: Result, *, standalone: bool) -> str:
    return _views(result).html(result, standalone)


def to_frame(result: Result) -> DataFrame:
    return frames.frame(frames.rows_of(result))


def save(result: Result, path: StrPath) -> None:
    extension = check_output(path, EXTENSIONS)
    if extension == ".json":
        write_atomically(path, to_json(result.to_dict()))
    elif extension == ".html":
        write_atomically(path, to_html(result, standalone=True))
    elif extension == ".csv":
        write_csv(path, _views(result).rows(result))
    else:
        save_figure(_views(result).figure(result), path)


def _views(result: Result) -> Views:
    kind = "classification" if isinstance(result, Variation) else result.kind
    return cast(Views, import_module(f"template_lens.views.{kind}.views"))
