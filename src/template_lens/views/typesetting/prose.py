"""The three ways in which a page draws users' text. Templates have each as a filter.

The Markdown library only says where the blocks and the emphasis lie. Every character on the page is
taken from the text itself and escaped, so that HTML, links and images stay as they were typed.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

import regex
from markupsafe import Markup

from template_lens.printable import one_line
from template_lens.views.typesetting.direction import Piece, joined, phrases
from template_lens.views.typesetting.formulas import Formula, formulas
from template_lens.views.typesetting.maths import mathml
from template_lens.views.typesetting.spans import Spanned, Text, element

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# What Markdown would take for its own, though in a worked answer it is not.
_NOT_MARKDOWN = regex.compile(
    r"""
    (?=[-+*>\#_\\]) (?:
      (?<=[0-9A-Za-z)\]}]) \*++ (?=[0-9A-Za-z(\[\\$]|[-.]\d)    # 2*3*4
    | (?<=[0-9)]\ ?) \* (?=\ ?[0-9($])                          # 2 *3 and 4* 5
    | (?<=^\ *) (?:\+ | >(?=[ =]*\d))                           # a sign that opens a line
    | ^\#{4} (?=\ *[-$]?[\d,.]+\ *$)                            # GSM8K's "#### 72"
    | (?<=^[ \d.,$]*\d\ *\n\ *) [-*] (?=\ *\d)                  # a sum written in a column
    | _{3,} | \\(?![$%*_\#&]) )                                 # a blank to fill; unread LaTeX
    """,
    regex.VERBOSE | regex.MULTILINE,
)
_SYNTAX = regex.compile(r"[\s*_#>|`~:\\-]*")
# To the rules of direction, a formula is one equation.
_AN_EQUATION = "0=0"


def typeset(text: Text) -> Markup:
    """Blocks of Markdown with their maths, for a question or an answer."""
    drawn = _Drawing(text)
    try:
        blocks = "".join(_Markdown(drawn).blocks())
    except _LostTextError:
        blocks = element("p", {}, drawn.whole())
    return Markup(element("div", {"class": "tl-prose"}, blocks))


def inline(text: Text) -> Markup:
    """A line with its maths, for a sentence or a table's cell."""
    return _Drawing(text).whole()


def as_typed(text: Text) -> Markup:
    """Nothing is typeset. Equations still keep their order inside right-to-left text."""
    return _Drawing(text, has_maths=False).whole()


def opening(text: str, limit: int) -> str:
    """The start of a text on one line, cut where no formula is."""
    line = one_line(text)
    cut = next((each.end for each in formulas(line) if each.start < limit <= each.end), limit - 1)
    return line if len(line) <= cut + 1 else line[:cut] + "…"


class _Drawing(Spanned):
    def __init__(self, text: Text, has_maths: bool = True) -> None:
        super().__init__(text)
        self.formulas = list(formulas(self.text)) if "$" in self.text or "\\" in self.text else []
        self._has_maths = has_maths

    def whole(self) -> Markup:
        return joined(list(self.with_formulas(0, len(self.text))))

    def with_formulas(self, start: int, end: int) -> Iterator[Piece]:
        first = bisect_right(self.formulas, start, key=lambda formula: formula.end)
        last = bisect_right(self.formulas, end, key=lambda formula: formula.end)
        for formula in self.formulas[first:last]:
            yield from self.pieces(start, formula.start)
            yield _AN_EQUATION, self._formula(formula)
            start = formula.end
        yield from self.pieces(start, end)

    def _formula(self, formula: Formula) -> str:
        shape = " tl-display" * formula.is_display
        if self._has_maths and (markup := mathml(self, *formula.latex, formula.is_display)):
            return element("span", {"class": f"tl-maths{shape}", "dir": "ltr"}, markup)
        typed = joined(list(self.pieces(formula.start, formula.end)), phrases)
        code = element("code", {"class": f"tl-latex{shape}", "dir": "ltr"}, typed)
        return code if self._has_maths else typed


class _LostTextError(Exception):
    """The parser left out more than Markdown's own signs, as it does with a table's extra cells."""


class _Markdown:
    """Goes through the parser's tokens and the text together."""

    def __init__(self, drawn: _Drawing) -> None:
        self._drawn = drawn
        self._source = _masked(drawn)
        self._at = 0

    def blocks(self) -> Iterator[str]:
        for token in _parser().parse(self._source):
            if token.type == "inline":
                yield joined(list(self._inline(token.children or ())))
            elif token.type == "fence":
                label = self._typed(token.info.strip())
                code = self._typed(token.content.rstrip())
                yield element("pre", {}, (label and element("small", {}, label)) + code)
            elif token.type == "list_item_open" and token.info:
                # An item's number may be a result, so it is the text's own and not the browser's.
                number = self._typed(token.info + token.markup)
                yield "<li>" + element("span", {"class": "tl-item"}, number)
            else:
                yield _tag(token)
        if not _SYNTAX.fullmatch(self._source, self._at):
            raise _LostTextError

    def _inline(self, tokens: Sequence["Token"]) -> Iterator[Piece]:
        """Emphasis is put on each piece, so that an isolate can reach across it."""
        emphasis: list[str] = []
        for token in tokens:
            if token.nesting:
                emphasis = [*emphasis, token.tag] if token.nesting > 0 else emphasis[:-1]
            elif token.type in ("softbreak", "hardbreak"):
                yield "\n", "\n"
            elif token.type == "code_inline":
                yield _AN_EQUATION, element("code", {}, self._typed(token.content))
            else:
                for text, markup in self._drawn.with_formulas(*self._take(token.content)):
                    for tag in emphasis:
                        markup = element(tag, {}, markup)
                    yield text, markup

    def _typed(self, content: str) -> str:
        return str(joined(list(self._drawn.pieces(*self._take(content)))))

    def _take(self, content: str) -> tuple[int, int]:
        start = self._source.find(content, self._at)
        if start < 0 or not _SYNTAX.fullmatch(self._source, self._at, start):
            raise _LostTextError
        self._at = start + len(content)
        return start, self._at


def _masked(drawn: _Drawing) -> str:
    """The text with a letter for each character that Markdown must leave alone."""
    kept = [found.span() for found in _NOT_MARKDOWN.finditer(drawn.text)]
    kept += [(formula.start, formula.end) for formula in drawn.formulas]
    at = 0
    for span in drawn.spans:
        if span.fills and not span.text.strip().isalnum():
            kept.append((at, at + len(span.text)))
        at += len(span.text)
    characters = list(drawn.text)
    for start, end in kept:
        characters[start:end] = "x" * (end - start)
    return "".join(characters)


def _tag(token: "Token") -> str:
    # The page has its own headings, which a heading in an answer must not outrank.
    tag = "h5" if token.type.startswith("heading") else token.tag
    if tag == "table":
        return (
            '<div class="tl-scroll"><table dir="auto">' if token.nesting > 0 else "</table></div>"
        )
    if token.nesting < 0:
        return f"</{tag}>"
    return f'<{tag} dir="auto">' if tag in ("ul", "ol", "blockquote") else f"<{tag}>"


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    blocks = ["blockquote", "fence", "heading", "hr", "list", "table"]
    inlines = ["backticks", "emphasis", "escape", "newline"]
    return MarkdownIt("zero").enable([*blocks, *inlines]).disable("text_join")
