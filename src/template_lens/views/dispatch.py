"""From a result to the views of its kind. A new kind needs a module of `Views`, and a case here."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from rich.console import Group, RenderableType

from template_lens.errors import TemplateLensError
from template_lens.progress import in_notebook
from template_lens.results.answers import Answers
from template_lens.results.files import StrPath, check_output, to_json, write_atomically
from template_lens.results.kinds import Classification, Result, Trace, Variation
from template_lens.results.probe import Probe
from template_lens.results.stress import Stress
from template_lens.views.answers import views as answers
from template_lens.views.classification import views as classification
from template_lens.views.common.figures import FIGURE_EXTENSIONS, save_figure
from template_lens.views.common.spreadsheet import write_csv
from template_lens.views.common.terminal import has_colour, open_console, print_view
from template_lens.views.common.variants import variant_sections
from template_lens.views.probe import views as probe
from template_lens.views.stress import views as stress
from template_lens.views.trace import views as trace

if TYPE_CHECKING:
    from matplotlib.figure import Figure

EXTENSIONS = (".json", ".html", ".csv", *FIGURE_EXTENSIONS)

Row = Mapping[str, object]
Kind = TypeVar("Kind", bound=Result, contravariant=True)


class Views(Protocol[Kind]):
    """What the module `views.<kind>.views` defines."""

    def terminal(self, result: Kind, colour: bool, /) -> RenderableType: ...
    def html(self, result: Kind, standalone: bool, /) -> str: ...
    def rows(self, result: Kind, /) -> Iterable[Row]: ...
    def figure(self, result: Kind, /) -> Figure: ...


class _Bound(NamedTuple):
    terminal: Callable[[bool], RenderableType]
    html: Callable[[bool], str]
    rows: Callable[[], Iterable[Row]]
    figure: Callable[[], Figure]


def show(result: Result, *, variants: bool = False) -> None:
    """With `variants`, the terminal also gets each varied question and answer."""
    if in_notebook():
        from IPython.display import display

        display(result)
        return
    console = open_console()
    colour = has_colour(console)
    # A variation's own view has them.
    wanted = variants and not isinstance(result, Variation)
    more = variant_sections(result, colour) if wanted else ()
    print_view(console, Group(_views(result).terminal(colour), *more))


def to_html(result: Result, *, standalone: bool) -> str:
    return _views(result).html(standalone)


def rows(result: Result) -> Iterable[Row]:
    """What the CSV file holds."""
    return _views(result).rows()


def save(result: Result, path: StrPath) -> None:
    extension = check_output(path, EXTENSIONS)
    if extension == ".json":
        write_atomically(path, to_json(result.to_dict()))
    elif extension == ".html":
        write_atomically(path, result.to_html())
    elif extension == ".csv":
        write_csv(path, rows(result))
    else:
        save_figure(_views(result).figure(), path)


def _views(result: Result) -> _Bound:
    match result:
        case Variation() | Classification():
            return _bind(classification, result)
        case Trace():
            return _bind(trace, result)
        case Probe():
            return _bind(probe, result)
        case Stress():
            return _bind(stress, result)
        case Answers():
            return _bind(answers, result)
    raise TemplateLensError(f'A result of the kind "{result.kind}" has no views.')


def _bind(views: Views[Kind], result: Kind) -> _Bound:
    return _Bound(
        partial(views.terminal, result),
        partial(views.html, result),
        partial(views.rows, result),
        partial(views.figure, result),
    )
