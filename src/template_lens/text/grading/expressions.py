"""The whole expressions in a plain text, so that the 6 of 6√3 is never taken for a value."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from template_lens.text.arithmetic.notation import FRACTION_SIGNS
from template_lens.text.arithmetic.scales import scale_between
from template_lens.text.english.conclusions import FUNCTIONS, UNITS
from template_lens.text.grading.plain import Span

_LETTER = r"[^\W\d_²³⁰¹⁴-⁹π½⅓⅔¼¾⅕-⅞]"
_TOKEN = re.compile(
    rf"(?P<number>\d+(?:(?:[.,:'’\u00a0\u2009\u202f]|\{{,\}})\d+)*(?:[eE][-+]?\d+)?(?:\.{{3}}|…)?"
    rf"|(?<![\w.])\.\d+|[{FRACTION_SIGNS}π∞])"
    rf"|(?P<command>\\(?:begin|end)\{{\w+\}}|\\[a-zA-Z]+|√|(?:{FUNCTIONS})\b)"
    r"|(?P<open>\\?[(\[{])|(?P<close>\\?[)\]}])"
    r"|(?P<sign>[-+*/^_×÷·⋅=<>≤≥±∪&]|\\\\)|(?P<suffix>[%!²³⁰¹⁴-⁹|])"
    rf"|(?P<area>(?<=[\d}}πi] )(?:m|(?![xyz]){_LETTER}{{2,12}})\^(?:[23]|\{{[23]\}}))"
    r"|(?P<short_word>[aAI](?= [a-z]{2})|[aApP](?=\.[mM]))"
    rf"|(?P<letter>(?<!['’])(?:[xyz]{{2,3}}|abc?|[ab]c|mn|pq|[a-zA-Zα-ω])(?!{_LETTER}|['’]\w))"
    rf"|(?P<word>[万萬亿億]|{_LETTER}+)|(?P<comma>[,;])|(?P<other>\S)"
)
# After a number and a space, these are a unit, and no variable.
_NO_VARIABLE = {*UNITS, *"ACFJKLNVW"}
_OPERANDS = ("number", "command", "letter", "open")


class _Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


def find_expressions(text: str, within: Span) -> list[Span]:
    """Each longest stretch of mathematics. An equation is one, but a list is several."""
    tokens = [_Token(t.lastgroup or "", t[0], *t.span()) for t in _TOKEN.finditer(text, *within)]
    found = (_trimmed(stretch, text) for stretch in _stretches(_paired(tokens)))
    return [
        Span(own[0].start, own[-1].end)
        for own in found
        if any(token.kind in ("number", "command") for token in own)
        or [token.kind for token in own].count("letter") > 1
    ]


def _paired(tokens: list[_Token]) -> list[_Token]:
    """Brackets around words are punctuation. Between other brackets, all belongs together."""
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token.kind in ("area", "short_word"):
            tokens[index] = token._replace(kind="word")
        elif token.kind == "word" and scale_between("", f" {token.text}") > 1:
            tokens[index] = token._replace(kind="scale")
        elif token.kind == "open":
            opened.append(index)
        elif token.kind == "close" and opened:
            opened.pop()
        elif token.kind == "close":
            tokens[index] = token._replace(kind="other")
        elif token.kind in ("word", "other"):
            _as_punctuation(tokens, opened)
    _as_punctuation(tokens, opened)
    return tokens


def _as_punctuation(tokens: list[_Token], opened: list[int]) -> None:
    while opened:
        index = opened.pop()
        tokens[index] = tokens[index]._replace(kind="other")


def _stretches(tokens: list[_Token]) -> Iterator[list[_Token]]:
    stretch: list[_Token] = []
    depth = 0
    for token in tokens:
        if stretch and not depth and not _goes_on(stretch[-1], token):
            yield stretch
            stretch = []
        if stretch or token.kind in (*_OPERANDS, "sign") or token.text == "|":
            stretch.append(token)
        depth += (token.kind == "open") - (token.kind == "close")
    if stretch:
        yield stretch


def _goes_on(last: _Token, token: _Token) -> bool:
    if token.kind in ("word", "other", "comma"):
        return False
    if token.kind == "scale":
        return last.kind in ("number", "scale", "close")
    if last.end == token.start or last.kind in ("sign", "command"):
        return True
    if last.kind == "letter" and last.text in ("a", "A", "I"):
        return token.kind == "sign"
    if token.kind == "letter":
        return token.text not in _NO_VARIABLE
    return token.kind != "open" and (token.kind != "number" or last.kind != "suffix")


def _trimmed(tokens: list[_Token], text: str) -> list[_Token]:
    """Without the signs that belong to the words around it: "total = 5", "top-5", "5/hour"."""
    first = tokens[0]
    is_hyphen = first.text == "-" and text[first.start - 1 : first.start].isalpha()
    if first.text in ("=", "_") or (is_hyphen and text[first.start - 1].isascii()):
        tokens = tokens[1:]
    if (
        tokens
        and tokens[-1].text in ("-", "/", "_")
        and text[(end := tokens[-1].end) : end + 2].strip()
    ):
        tokens = tokens[:-1]
    return tokens
