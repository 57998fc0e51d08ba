"""The views of a location."""

from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.text import Text

from template_lens.results.location import Location, Path
from template_lens.results.records import leading_space
from template_lens.views.common import captions, page
from template_lens.views.common.terminal import LABEL_STYLES, Prose, heading, text
from template_lens.views.location import wording
from template_lens.views.location.figure import figure
from template_lens.views.location.grids import Cell, grids
from template_lens.views.typesetting.spans import Span

__all__ = ["figure", "html", "rows", "terminal"]

_KEY = "A cell is an effect in tenths: . is none, # is all, and - is against."
# Entries of the 256-colour palette, from faint to full.
_TOWARDS = (195, 153, 117, 75, 39)
_AGAINST = (224, 223, 216, 215, 208)


def terminal(result: Location, colour: bool) -> Group:
    before, word, after = _around(result)
    shown = text(word, LABEL_STYLES["content"]) if colour else f"[{word}]"
    return Group(
        Prose(text(wording.title(result), "bold"), text(f"  {wording.setup(result)}", "dim")),
        *(Prose(wording.sentence(path)) for path in result.paths),
        heading("Question"),
        Prose(result.prompt),
        heading("Answer", captions.author(result)),
        Prose(before, shown, after),
        *(part for path in result.paths if path.places for part in _path(path, colour)),
        Prose(text(f"\n{wording.EFFECT} {_KEY}", "dim")),
        *(Prose(f"Note: {remark}") for remark in captions.remarks(result)),
    )


def _path(path: Path, colour: bool) -> Iterator[RenderableType]:
    yield heading(f"Slot {path.slot}", wording.measured(path))
    own = grids(path)
    width = max(cell_len(name) for grid in own for name, _ in grid.rows) + 1
    layers = "".join(name.rjust(2) for name in own[0].columns)
    for grid in own:
        yield Prose(text(f"{grid.title}, by layer".ljust(width + 4) + layers, "dim"), wrap=False)
        for name, cells in grid.rows:
            gap = " " * (width + 2 - cell_len(name))
            yield Prose(f"  {name}{gap}", *(_cell(cell, colour) for cell in cells), wrap=False)
    if path.heads:
        yield Prose(f"Strongest heads: {wording.strongest(path)}. Most others are estimated.")


def _cell(cell: Cell | None, colour: bool) -> Text:
    if cell is None:
        return Text("  ")
    tenths = min(10, round(10 * abs(cell.effect)))
    if not tenths:
        return Text(" .", "dim")
    sign, tints = ("-", _AGAINST) if cell.effect < 0 else (" ", _TOWARDS)
    style = f"color(16) on color({tints[(tenths - 1) // 2]})" if colour else ""
    return Text(sign + ("#" if tenths == 10 else str(tenths)), style)


def html(result: Location, standalone: bool) -> str:
    before, word, after = _around(result)
    return page.render(
        "location.html",
        title=wording.title(result),
        standalone=standalone,
        result=result,
        answer=[Span(before), Span(word, {"class": "tl-key tl-content"}), Span(after)],
        captions=captions,
        wording=wording,
        grids=grids,
    )


def _around(result: Location) -> tuple[str, str, str]:
    """The answer before the located word, that word, and the rest."""
    word = result.words[result.word]
    start = word.start + len(leading_space(word.text))
    return result.answer[:start], result.answer[start : word.end], result.answer[word.end :]


def rows(result: Location) -> Iterator[dict[str, object]]:
    """A row for each place and layer, and for each head. The embeddings are layer -1."""
    empty = dict.fromkeys(("slot", "place", "position", "layer", "head", "estimate", "effect"))
    for path in result.paths:
        slot = empty | {"slot": path.slot}
        if not path.places:
            yield slot
        for place in path.places:
            where = slot | {"place": place.text, "position": place.positions[0]}
            for layer, effect in enumerate(place.effects, start=-1):
                yield where | {"layer": layer, "effect": effect}
        yield from (slot | head.model_dump() for head in path.heads)
