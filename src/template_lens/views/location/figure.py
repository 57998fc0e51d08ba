"""A location's figure: for each slot, its places above its heads."""

from __future__ import annotations

import math
import textwrap
from typing import TYPE_CHECKING

from template_lens.results.location import Location
from template_lens.views.common.figures import INK, PAGE, PALETTE, new_figure
from template_lens.views.location import wording
from template_lens.views.location.grids import Grid, grids, shade

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.image import AxesImage

# In inches.
_ROW = 0.15
_AROUND_A_GRID = 0.25
_SENTENCE = 0.6
_SCALE_TICKS = (-1, -0.25, 0, 0.25, 1)


def figure(result: Location) -> Figure:
    drawn = [grids(path) for path in result.paths]
    heights = [_SENTENCE + sum(_AROUND_A_GRID + _ROW * len(g.rows) for g in own) for own in drawn]
    with new_figure(PAGE, sum(heights) + 0.3) as whole:
        whole.suptitle(f"{wording.title(result)}, in {result.model.name}", fontsize=9)
        parts = whole.subfigures(len(drawn), height_ratios=heights, squeeze=False)[:, 0]
        for part, path, own in zip(parts, result.paths, drawn, strict=True):
            sentence = textwrap.fill(wording.sentence(path), 110)
            part.suptitle(sentence, x=0.01, ha="left", fontsize=8)
            if not own:
                continue
            rows = [len(grid.rows) for grid in own]
            panels = part.subplots(len(own), height_ratios=rows, sharex=True, squeeze=False)[:, 0]
            images = [_draw(axes, grid) for axes, grid in zip(panels, own, strict=True)]
            key = ". A dot marks a head that was patched exactly." if path.heads else ""
            panels[-1].set_xlabel(f"Layer, after the embeddings (e){key}")
            scale = part.colorbar(images[0], ax=list(panels), label="Effect", fraction=0.02)
            scale.set_ticks([*map(shade, _SCALE_TICKS)], labels=[f"{t:g}" for t in _SCALE_TICKS])
    return whole


def _draw(axes: Axes, grid: Grid) -> AxesImage:
    from matplotlib.colors import LinearSegmentedColormap

    colours = LinearSegmentedColormap.from_list("effect", [PALETTE[5], "white", PALETTE[0]])
    shades = [[cell.shade if cell else math.nan for cell in cells] for _, cells in grid.rows]
    image = axes.imshow(shades, colours, vmin=-1, vmax=1, aspect="auto", interpolation="nearest")
    for row, (_, cells) in enumerate(grid.rows):
        marked = [column for column, cell in enumerate(cells) if cell and cell.is_marked]
        axes.plot(marked, [row] * len(marked), ".", color=INK, markersize=2.5)
    axes.set_xticks(range(len(grid.columns)), grid.columns, fontsize=7)
    axes.set_yticks(range(len(grid.rows)), [name for name, _ in grid.rows], fontsize=7)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return image
