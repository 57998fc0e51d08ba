"""A path's effects as two grids, which have a column for the embeddings and one for each layer."""

import math
from typing import NamedTuple

from template_lens.results.location import Path
from template_lens.views.location import wording

EMBEDDINGS = "e"


class Cell(NamedTuple):
    effect: float
    # A head that was patched exactly, among the estimated ones.
    is_marked: bool
    description: str

    @property
    def shade(self) -> float:
        return shade(self.effect)


class Grid(NamedTuple):
    title: str
    # Each row's name and cells. None is where there is no head.
    rows: list[tuple[str, list[Cell | None]]]

    @property
    def columns(self) -> list[str]:
        """The columns' names, of which about eight are shown."""
        layers = len(self.rows[0][1]) - 1
        step = 2 if layers <= 16 else 5 * math.ceil(layers / 50)
        return [EMBEDDINGS, *("" if layer % step else str(layer) for layer in range(layers))]


def shade(effect: float) -> float:
    """From -1 to 1. The root lets a head's small share show on the same scale as a place's."""
    return math.copysign(math.sqrt(min(abs(effect), 1)), effect)


def grids(path: Path) -> list[Grid]:
    if not path.places:
        return []
    return [_places(path), _heads(path)] if path.heads else [_places(path)]


def _places(path: Path) -> Grid:
    def cell(name: str, column: int, effect: float) -> Cell:
        where = f"after layer {column - 1}" if column else "in the embeddings"
        return Cell(effect, False, f"{name}, {where}: {effect:+.2f}")

    named = zip(wording.place_names(path), path.places, strict=True)
    return Grid(
        "Places",
        [(name, [cell(name, *own) for own in enumerate(place.effects)]) for name, place in named],
    )


def _heads(path: Path) -> Grid:
    cells = {
        (head.head, head.layer + 1): Cell(
            head.best_known,
            head.effect is not None,
            f"Head {head.name}: {head.best_known:+.2f}, "
            f"{'estimated' if head.effect is None else 'patched exactly'}",
        )
        for head in path.heads
    }
    columns = range(len(path.places[0].effects))
    return Grid(
        "Heads",
        [
            (f"head {head}", [cells.get((head, column)) for column in columns])
            for head in range(max(own.head for own in path.heads) + 1)
        ],
    )
