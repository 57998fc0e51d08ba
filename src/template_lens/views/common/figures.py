"""One style for every figure. matplotlib is imported on use, and its global state is left alone."""

from __future__ import annotations

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.results.files import StrPath, check_output, write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURE_EXTENSIONS = (".png", ".svg", ".pdf")

# Widths in inches: one column of a two-column paper, and the full text block.
COLUMN = 3.4
PAGE = 7.0

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
# For bars and lines, and the lighter tints that stand behind text.
LABEL_COLOURS = {"template": "#E69F00", "content": "#0072B2"}
LABEL_TINTS = {"template": "#FDF0B8", "content": "#A9D6F5"}
INK = "#1F2430"
MUTED = "#667085"

# Tried, where installed, for the characters that DejaVu lacks.
_FALLBACK_FONTS = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "PingFang SC", "Microsoft YaHei",
    "Arial Unicode MS",
)  # fmt: skip
_DPI = 300
_LONGEST_SIDE_IN_PIXELS = 16_000
# With no date in it, the same figure is the same file.
_METADATA: dict[str, dict[str, None]] = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


def can_draw() -> bool:
    return find_spec("matplotlib") is not None


def require_matplotlib() -> None:
    if not can_draw():
        raise TemplateLensError(
            "Figures need the extra 'plot'. Install it: pip install 'template-lens[plot]'",
            "missing extra",
        )


@contextmanager
def new_figure(width: float = COLUMN, height: float = 2.4) -> Iterator[Figure]:
    """An empty figure. Draw inside the block, where the style holds and `$` is plain text."""
    with _style():
        from matplotlib.figure import Figure

        yield Figure(figsize=(width, height), layout="constrained")


def figure_bytes(figure: Figure, extension: str) -> bytes:
    buffer = io.BytesIO()
    dpi = min(_DPI, _LONGEST_SIDE_IN_PIXELS / max(figure.get_size_inches()))
    with _style():
        _plain_log_ticks(figure)
        figure.savefig(buffer, format=extension[1:], dpi=dpi, metadata=_METADATA.get(extension))
    return buffer.getvalue()


def save_figure(figure: Figure, path: StrPath) -> None:
    """Write a PNG, SVG or PDF file, by the path's extension."""
    write_atomically(path, figure_bytes(figure, check_output(path, FIGURE_EXTENSIONS)))
    if _lacks_glyphs(figure):
        progress.note(f"{path} shows boxes for characters that no installed font has.")


def inline_figure(figure: Figure, description: str) -> Markup:
    """An image for a page, with the figure inside it."""
    data = base64.b64encode(figure_bytes(figure, ".svg")).decode()
    width = round(figure.get_figwidth() * 135)
    image = '<img class="tl-figure" width="{}" alt="{}" src="data:image/svg+xml;base64,{}">'
    return Markup(image).format(width, description, data)


def font_families(first: str = "DejaVu Sans") -> list[str]:
    from matplotlib.font_manager import fontManager

    installed = set(fontManager.get_font_names())
    return [first, *(name for name in _FALLBACK_FONTS if name in installed)]


@contextmanager
def _style() -> Iterator[None]:
    require_matplotlib()
    import matplotlib.style
    from cycler import cycler

    style: dict[str, Any] = {
        "text.parse_math": False,
        "font.family": font_families(),
        "font.size": 8,
        "axes.titlesize": 9,
        "axes.titlelocation": "left",
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        "lines.linewidth": 1.3,
        "lines.markersize": 4,
        "legend.frameon": False,
        "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
        "svg.hashsalt": "template-lens",
    }
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def _plain_log_ticks(figure: Figure) -> None:
    """A log axis writes its ticks as mathtext, which the style turns off."""
    from matplotlib import ticker

    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if isinstance(axis.get_major_formatter(), ticker.LogFormatterMathtext):
                axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
            if isinstance(axis.get_minor_formatter(), ticker.LogFormatterMathtext):
                axis.set_minor_formatter(ticker.LogFormatter())


def _lacks_glyphs(figure: Figure) -> bool:
    from matplotlib.font_manager import FontProperties, findfont, get_font
    from matplotlib.text import Text

    texts = "".join(artist.get_text() for artist in figure.findobj(Text))
    missing = {ord(character) for character in texts if not character.isascii()}
    for family in font_families():
        font = get_font(findfont(FontProperties(family=[family])))
        missing.difference_update(font.get_charmap())
    return bool(missing)
