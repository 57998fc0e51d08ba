"""A stencil's prompt or answer: plain text with holes, cut into words that every variant shares."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from template_lens.errors import TemplateLensError
from template_lens.text.stencils.expressions import Expression, to_text
from template_lens.text.words import split_words

_BRACES = re.compile(r"""\{\{|\}\}|\{((?:[^{}'"]|'[^'\n]*'|"[^"\n]*")*)\}|[{}]""")
_FORMAT = re.compile(r":(,|,?\.\d{1,2}f)\s*$")


@dataclass(frozen=True)
class Hole:
    expression: Expression
    spec: str

    def fill(self, values: Mapping[str, Any]) -> str:
        return str(self.expression.value(values, partial(to_text, spec=self.spec)))


Piece = str | Hole


def parse(text: str, slots: Collection[str], part: str) -> list[Piece]:
    """Plain texts and holes, in order. `part` says in errors whose text it is."""
    pieces: list[Piece] = []
    position = 0
    for match in _BRACES.finditer(text):
        pieces.append(text[position : match.start()])
        position = match.end()
        line = text.count("\n", 0, match.start()) + 1
        column = match.start() - text.rfind("\n", 0, match.start())
        place = f"{match[0]:.60} in {part}, line {line}, column {column}"
        if match[1] is not None:
            pieces.append(_hole(match[1], slots, place))
        elif len(match[0]) == 2:
            pieces.append(match[0][0])
        else:
            raise TemplateLensError(
                f"{place}: this brace has no partner. Close the hole and its quotes, or write "
                f"{match[0] * 2} for a plain brace."
            )
    return [piece for piece in (*pieces, text[position:]) if piece]


def _hole(source: str, slots: Collection[str], place: str) -> Hole:
    spec = _FORMAT.search(source)
    expression = Expression(source[: spec.start()] if spec else source, slots, place)
    if not expression.slots:
        # LaTeX such as \frac{1}{2} would otherwise lose its braces without a word.
        raise TemplateLensError(
            f"{place}: it uses no slot, so it cannot vary. Write {{{{ and }}}} for plain braces."
        )
    return Hole(expression, spec[1] if spec else "")


def group_words(pieces: list[Piece], rule: Literal["default", "paper"]) -> list[list[Piece]]:
    """The pieces of each word. A run of adjacent holes is never split, whatever fills it."""
    cells: list[list[Piece]] = []
    for piece in pieces:
        if isinstance(piece, str):
            cells.extend([character] for character in piece)
        elif cells and isinstance(cells[-1][0], Hole):
            cells[-1].append(piece)
        else:
            cells.append([piece])
    # One letter stands for each run, so the words' boundaries are the same in every variant.
    outline = "".join(cell[0] if isinstance(cell[0], str) else "x" for cell in cells)
    keep = [(at, at + 1) for at, cell in enumerate(cells) if isinstance(cell[0], Hole)]
    words, start = [], 0
    for word in split_words(outline, rule, keep):
        words.append([piece for cell in cells[start : start + len(word)] for piece in cell])
        start += len(word)
    return words
