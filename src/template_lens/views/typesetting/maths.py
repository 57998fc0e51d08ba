"""LaTeX as MathML, which a browser draws with no script.

Each token is given a number through `\\class`, by which its element finds its span again. Words
and whatever varies are left as holes for HTML. Of the converter's tree only what is listed here
reaches the page, so that no formula can link, style or hide anything.
"""

import json
from collections.abc import Iterator, Mapping
from html import escape, unescape
from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

import regex
from latex2mathml.commands import CONVERSION_MAP, FUNCTIONS
from latex2mathml.converter import convert_to_element
from latex2mathml.symbols_parser import convert_symbol

from template_lens.printable import printable
from template_lens.views.typesetting.direction import joined
from template_lens.views.typesetting.spans import Span, Spanned, element

_SEPARATOR = regex.compile(r"\{,\}|,\\!")
_NUMBER = r"\d+(?:(?:,|\{,\}|,\\!)\d{3}(?!\d))*(?:\.\d+)?"
# Where TeX takes one character for a whole argument, as in \frac12 and \log_28.
_AT_BARE_ARGUMENT = r"(?<=(?:\\log_|\\sqrt|\\[dt]?frac\s*\d?)\s*)"
_TOKEN = regex.compile(
    rf"""
      \\(?:text(?:rm|bf|it|normal)?|mbox) \s* \{{ (?P<words>[^{{}}$]*) \}}
    | (?P<structure>
          \\(?:begin\s*\{{array\}}|begin|end|hspace|color|textcolor|tag) \s* \{{[^{{}}]*\}}
        | \\(?:left|right|middle|[bB]igg?[lr]?) (?![a-zA-Z]) \s* (?:\\[a-zA-Z]+|\\?.)
        | \\\\ | [{{}}^_&'] | \[(?<=\\sqrt\s*\[) | \](?<=\\sqrt\s*\[[^]]{{0,40}}\]) )
    | (?P<number> {_AT_BARE_ARGUMENT}\d | {_NUMBER})
    | (?P<symbol> \\operatorname\{{[a-zA-Z]+\}} | \\math(?:bb|bf|cal)\{{[a-zA-Z]\}} | [^\\\s] )
    | (?P<command> \\[a-zA-Z]+ | \\. )
    """,
    regex.VERBOSE | regex.DOTALL,
)
_IS_BARE_ARGUMENT = regex.compile(_AT_BARE_ARGUMENT)
_PLAIN_FILL = regex.compile(rf"-?{_NUMBER}|\p{{L}}*")
# These would drop or hide some of the text, or define macros that may never end.
_REFUSED = regex.compile(
    r"\\(?:href|style|class|unicode|verb|[hv]?phantom|[lrc]lap|smash|rule|f?colorbox|mathchoice"
    r"|def|let|(?:re)?newcommand|newenvironment|DeclareMathOperator)(?![a-zA-Z])|\[asy\]"
)
_DRAWN_COMMANDS = {*FUNCTIONS, r"\frac", r"\dfrac", r"\sqrt", r"\boxed", r"\lim", r"\gcd"}
_ENVIRONMENTS = regex.compile(r"(\\(?:begin|end)\s*\{)(?:align(?:ed)?|eqnarray|gather(?:ed)?)\*?\}")
_NO_EFFECT = regex.compile(r"\\(?:begin|end)\{equation\*?\}")

# By tag, how many children an element must have.
_ARITY: dict[str, int | None] = {
    **dict.fromkeys(["mi", "mn", "mo", "mtext", "mspace"], 0),
    **dict.fromkeys(["mfrac", "mroot", "msub", "msup", "mover", "munder"], 2),
    **dict.fromkeys(["msubsup", "munderover"], 3),
    **dict.fromkeys(["mrow", "msqrt", "mstyle", "mpadded", "menclose", "mtable", "mtr", "mtd"]),
}
_ATTRIBUTES = {
    "accent", "columnalign", "data-function", "displaystyle", "fence", "form", "largeop",
    "linethickness", "lspace", "mathvariant", "maxsize", "minsize", "movablelimits", "notation",
    "rspace", "stretchy", "width",
}  # fmt: skip
_MODEST_VALUE = regex.compile(r"[a-z-]+|[0-2](?:\.\d+)?(?:em)?")
_RELATIONS, _SUMS = set("=<>≈≤≥≠≡⇒⟹→"), set("+−×·⋅,")
_TERMS_IN_A_LINE = 10


class _NotTypesetError(Exception):
    pass


class _Token(NamedTuple):
    attributes: Mapping[str, object]
    # For a hole: the tag, and the HTML that fills it.
    hole: tuple[str, str] | None = None


def mathml(text: Spanned, start: int, end: int, is_display: bool = False) -> str | None:
    """This part of the text as `<math>` elements, between which a line may break.

    None if it cannot be typeset whole.
    """
    if _REFUSED.search(text.text, start, end):
        return None
    try:
        tokens: dict[str, _Token] = {}
        latex = "".join(_numbered(text, start, end, tokens))
        row = _convert(latex, is_display)
        _mark_for_spacing(row)
        style = {"displaystyle": "true"} if is_display else {}
        lines = ["".join(_written(node, tokens) for node in line) for line in _lines(row)]
    except (_NotTypesetError, RecursionError):
        return None
    # A token that is left over was dropped by the converter.
    return None if tokens else "".join(element("math", style, line) for line in lines)


def _numbered(text: Spanned, start: int, end: int, tokens: dict[str, _Token]) -> Iterator[str]:
    """The LaTeX with a number on each token that is drawn, which `tokens` then has."""

    def numbered(latex: str, token: _Token) -> str:
        tokens[number := str(len(tokens))] = token
        return rf"\class{{{number}}}{latex} "

    depth = 0
    while found := _TOKEN.search(text.text, start, end):
        start, latex = found.end(), found[0]
        span, _, span_end = text.at(found.start())
        if span.fills and _stands_alone(text, found):
            start = span_end
            tag = "mi" if span.text.strip().isalpha() else "mn"
            yield numbered("0", _Token({}, (tag, _varying(span))))
        elif found["words"] is not None:
            yield numbered("0", _Token({}, ("mtext", _words(text, *found.span("words")))))
        elif any(text.at(at)[0].fills for at in range(*found.span())):
            raise _NotTypesetError
        elif found["number"]:
            yield numbered("0", _Token(span.attributes, ("mn", _SEPARATOR.sub(",", latex))))
        elif found["symbol"] or (found["command"] and _is_drawn(latex)):
            # A command is two words, of which the name is the one that is seen.
            named = text.at(found.start() + len(latex.rstrip("}")) - 1)[0]
            yield numbered(r"\%" if latex == "%" else latex, _Token(named.attributes))
        else:
            depth += (latex == "{") - (latex == "}")
            if depth < 0:
                raise _NotTypesetError
            yield f"{latex} "
    if depth:
        raise _NotTypesetError


def _stands_alone(text: Spanned, found: regex.Match) -> bool:
    """Whether the span that this token opens can be replaced, and leave the rest as it reads."""
    _, start, end = text.at(found.start())
    is_cut = end > found.end() and _IS_BARE_ARGUMENT.match(text.text, found.start())
    return not is_cut and end <= found.endpos and not text.text[start : found.start()].strip()


def _is_drawn(command: str) -> bool:
    is_symbol = convert_symbol(command) is not None and command not in CONVERSION_MAP
    return is_symbol or command in _DRAWN_COMMANDS


def _words(text: Spanned, start: int, end: int) -> str:
    """The content of `\\text`, without the backslash before a sign such as `\\$`."""
    escapes = [found.start() for found in regex.finditer(r"\\", text.text, pos=start, endpos=end)]
    if any(text.text[at + 1].isalpha() for at in escapes):
        raise _NotTypesetError
    parts = zip([start, *(at + 1 for at in escapes)], [*escapes, end], strict=True)
    return element("bdi", {}, joined([piece for part in parts for piece in text.pieces(*part)]))


def _varying(span: Span) -> str:
    """One element, which holds the markup of each of its fills for the page's script."""
    fills = [_fill(fill) for fill in span.fills]
    for_script = {"data-fills": json.dumps(fills)} if len(fills) > 1 else {}
    return element("span", {**span.attributes, **for_script}, _fill(span.text))


def _fill(latex: str) -> str:
    fill = Spanned(latex.strip())
    if _PLAIN_FILL.fullmatch(fill.text):
        return str(_SEPARATOR.sub(",", fill.text)).replace("-", "−")
    return mathml(fill, 0, len(fill.text)) or escape(fill.text)


def _convert(latex: str, is_display: bool) -> Element:
    latex = _ENVIRONMENTS.sub(r"\1align*}", _NO_EFFECT.sub("", latex))
    try:
        return convert_to_element(latex, display="block" if is_display else "inline")[0]
    except Exception as error:  # Its errors have no common class, and some are Python's own.
        raise _NotTypesetError from error


def _mark_for_spacing(row: Element) -> None:
    """A browser would space -3 as a subtraction and 1/2 as a division, and run sin into x."""
    for parent in row.iter():
        for before, node in pairwise(parent):
            follows_sign = before.tag == "mo" and unescape(before.text or "") not in ")]}|!"
            if follows_sign and unescape(node.text or "") in ("−", "+", "±"):
                node.set("form", "prefix")
        if parent.tag == "mo" and unescape(parent.text or "") == "/":
            parent.attrib |= {"lspace": "0", "rspace": "0"}
        elif parent.tag == "mi" and f"\\{parent.text}" in FUNCTIONS:
            parent.set("data-function", "true")


def _lines(row: Element) -> Iterator[list[Element]]:
    """A browser never breaks a formula, so it is cut before each relation and in a long sum."""
    line: list[Element] = []
    depth = 0
    for node in row:
        sign = unescape(node.text or "")
        depth += (sign in ("(", "[")) - (sign in (")", "]"))
        is_long = len(line) >= _TERMS_IN_A_LINE and depth <= 0
        if line and (sign in _RELATIONS or (is_long and sign in _SUMS)):
            yield line
            node.set("form", node.get("form", "infix"))
            line = []
        line.append(node)
    yield line


def _written(node: Element, tokens: dict[str, _Token]) -> str:
    text = printable(unescape(node.text or ""))
    is_unknown_command = text.startswith("\\") and len(text) > 1
    if is_unknown_command or node.tag not in _ARITY or _ARITY[node.tag] not in (None, len(node)):
        raise _NotTypesetError
    token = tokens.pop(node.get("class", ""), _Token({}))
    kept = {
        name: value
        for name, value in node.items()
        if name in _ATTRIBUTES and _MODEST_VALUE.fullmatch(value)
    }
    children = "".join(_written(child, tokens) for child in node)
    tag, content = token.hole or (node.tag, escape(text) + children)
    return element(tag, {**kept, **token.attributes}, content)
