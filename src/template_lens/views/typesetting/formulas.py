"""Finding the LaTeX in a text, and telling it from prices and code."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

_LONGEST = 4000
# Braces, up to five deep. With no bound, a model that repeats "\boxed{" would stall the search.
_BRACED = r"\{(?:[^{}\n]|" * 4 + r"\{[^{}\n]*+\}" + r")*+\}" * 4
_CANDIDATE = regex.compile(
    rf"""
      ```.*?(?:```|\Z) | `[^`\n]+` | \\[\\$]  # code, and an escaped sign
    | (?P<display>\[asy\] .{{0,{_LONGEST}}}? \[/asy\])  # a drawing, which is shown as typed
    | \$\$ (?P<display>(?:\\.|[^$\\]){{1,{_LONGEST}}}+) \$\$
    | \\\[ (?P<display>(?:\\[^][]|[^\\]){{1,{_LONGEST}}}+) \\\]
    | \\\( (?P<inline>(?:\\[^()]|[^\\]){{1,{_LONGEST}}}+) \\\)
    | (?P<display>\\begin\{{(?P<name>[a-zA-Z]+\*?)\}} .{{1,{_LONGEST}}}? \\end\{{(?P=name)\}})
    | (?<!\d) \$ (?P<dollars>(?:\\.|[^$\\\n]|\n(?!\n)){{1,{_LONGEST}}}+) \$ (?!\.?\d|<<)
    | (?P<inline>\\(?:boxed|[dt]?frac|sqrt|binom|text) (?:{_BRACED}){{1,2}}
               | \\(?:times|cdot|div|pi|approx|pm|[lgn]eq?)\b)
    """,
    regex.VERBOSE | regex.DOTALL,
)
_COMMAND = regex.compile(r"\\[a-zA-Z]+\s*(?:\{[^{}]*\})*")
# A word that no operator leads to, a script without case, or Markdown's bold.
_PROSE = regex.compile(r"[\w,.)] +\p{L}{2,}(?![^\s,.])|\p{Lo}|\*\*")
_AMOUNT = regex.compile(r"\s*[-.]?\d")
_UNFINISHED = tuple("+-−*×/=(<;:–")


class Formula(NamedTuple):
    start: int
    end: int
    # Where its LaTeX lies, without the delimiters.
    latex: tuple[int, int]
    is_display: bool


def formulas(text: str) -> Iterator[Formula]:
    at = 0
    while found := _CANDIDATE.search(text, at):
        at = found.end()
        kind = next((kind for kind in ("display", "inline", "dollars") if found[kind]), None)
        if kind == "dollars" and _lies_between_prices(found[kind]):
            at = found.start() + 1
        elif kind:
            yield Formula(found.start(), found.end(), found.span(kind), kind == "display")


def _lies_between_prices(between: str) -> bool:
    """Whether the two dollar signs around this text are money."""
    has_prose = bool(_PROSE.search(_COMMAND.sub("+", between)))
    if not _AMOUNT.match(between):
        return between.isspace() or (has_prose and not {"\\", "^", "="} & set(between))
    is_lopsided = between[-1].isspace() != between[0].isspace()
    is_unfinished = is_lopsided or "\n" in between or between.rstrip().endswith(_UNFINISHED)
    return has_prose or (is_unfinished and not _COMMAND.search(between))
