"""A reply without its Markdown and its LaTeX wrapping, and with signs in place of their words."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from template_lens.text.arithmetic.notation import CURRENCY_SIGNS, Notation
from template_lens.text.english.conclusions import SIGNS_IN_WORDS, STEP
from template_lens.text.english.number_words import SPELLED, parse_spelled
from template_lens.text.thinking import without_marks


class Span(NamedTuple):
    start: int
    end: int


class Plain(NamedTuple):
    text: str
    # Where each character came from in the reply.
    starts: list[int]
    ends: list[int]
    # What stands in \boxed{} or between <answer> tags. One that is never closed is empty.
    boxes: list[Span]
    bold: list[Span]

    def of(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def in_reply(self, span: Span) -> Span:
        return Span(self.starts[span.start], self.ends[span.end - 1])


_Edit = tuple[int, int, str]

_BRACE = re.compile(
    r"\\(?:(?P<box>boxed|fbox)|(?P<text>text(?:bf|it|rm|normal)?|math(?:rm|bf|it)|mbox|boldsymbol))"
    r" ?\{|\\.|[{}]"
)
_TAG = re.compile(r"<(/?)answer>", re.IGNORECASE)
_BOLD = re.compile(r"\*\*(?=\S)[^*\n]{1,200}\*\*")
_NUMBERING = re.compile(
    rf"(?m)^[ \t#*>-]{{0,12}}(?:{STEP}(\d{{1,2}})\b|\(?(\d{{1,2}})[.)](?=[ \t*]|\Z))"
)
_BULLET = re.compile(r"(?m)^([ \t]{0,12})[-*•+>](?=[ \t])")
_EXCLAMATION = re.compile(r"!(?=[\s*<]|\Z)(?! ?[-=/+×\\}])")
_MONEY = rf"[{CURRENCY_SIGNS}]"
_SPELLINGS = {
    rf"(?<={_MONEY})(\d[\d.,]{{0,20}})[kK](?![\w$])": r"\1 thousand",
    rf"(?<={_MONEY})(\d[\d.,]{{0,20}})M(?![\w$])": r"\1 million",
    r"(?<=[\w)])\*\*(?=\d{1,3}(?![\w*.,])(?![^*\n]{0,80}\*\*))": "^",
    r"\\(?:begin|end)\{(?:align|aligned|equation|gather)\*?\}|\\\\(?=[ \t]{0,8}\n)": " ",
    rf"\\?{_MONEY}|(?<!\\)\\[()\[\]!]|\*\*|__|`|&(?==)|\\(?:left|right|displaystyle|boxed)\b"
    r"|(?<![\w)])\*(?=\w)|(?<=[\w.])\*(?![\w(\\-]| ?[\d(])|(?<=\d)\\[, ;](?=\d{3}(?!\d))": "",
    r"(?<!\\)\\[,;: ]|\\q?quad\b|[~\t\r]": " ",
    r"\\[dtc]frac": r"\\frac",
    r"\\%|％": "%",
    r"\\[lc]?dots\b": "...",
    r"[−–‐‑－]|(?<= )—(?=\d)": "-",
    r"(?<=\d) : (?=\d)": ":",
    r"\\(?:(?:black)?square|checkmark|qed)\b": " ",
    r"\^\{?\\circ\}?|\\degree\b|°[CF]?": "",
    r"\\approx\b|[≈＝]": "=",
    r"\\(?:implies|Rightarrow|rightarrow|therefore)\b|[⇒→∴]|[=-]>": " so ",
    r" {2,}": " ",
}
_IN_SIGNS = [(re.compile(pattern), new) for pattern, new in _SPELLINGS.items()]
_IN_WORDS = [(re.compile(pattern, re.IGNORECASE), new) for pattern, new in SIGNS_IN_WORDS.items()]
_SPELLED = re.compile(SPELLED)


def plain_of(reply: str, notation: Notation) -> Plain:
    # None of these moves a character.
    text = _without_numbering(without_marks(reply))
    text = _EXCLAMATION.sub(".", _BULLET.sub(r"\1 ", text))
    bold = [Span(*found.span()) for found in _BOLD.finditer(text)]
    boxes, unwrapping = _wrappers(text)

    plain = Plain(text, list(range(len(text))), list(range(1, len(text) + 1)), [], [])
    plain = _edited(plain, unwrapping)
    plain = _replaced(plain, _IN_SIGNS)
    if notation.english:
        spelled = _SPELLED.finditer(plain.text)
        plain = _edited(plain, ((*word.span(), str(parse_spelled(word[0]))) for word in spelled))
    plain = _replaced(plain, _IN_WORDS)

    def moved(spans: list[Span]) -> list[Span]:
        return [Span(*(bisect_left(plain.starts, at) for at in span)) for span in spans]

    return plain._replace(boxes=moved(boxes), bold=moved(bold))


def _without_numbering(text: str) -> str:
    last = 0

    def blank(found: re.Match[str]) -> str:
        nonlocal last
        number = int(found[1] or found[2])
        is_alone = not text[found.end() : found.end() + 4].partition("\n")[0].strip(" *")
        # "37." may open a sentence, or be all of the reply.
        is_next = last and number == last + 1
        opens_item = not is_alone and (number <= last + 1 or not found[0].strip(" .").isdigit())
        if found[2] and not is_next and not opens_item:
            return found[0]
        last = number
        return re.sub(r"[^*]", " ", found[0])

    return _NUMBERING.sub(blank, text)


def _wrappers(text: str) -> tuple[list[Span], list[_Edit]]:
    """The boxes, and the edits that leave only the content of each box and each \\text{}."""
    boxes: list[Span] = []
    edits: list[_Edit] = []
    for opening, closing in (*_braces(text), *_tags(text)):
        if opening.lastgroup != "text":
            boxes.append(Span(opening.end(), closing.start() if closing else opening.end()))
        # A unit is a word of its own.
        space = " " * (
            opening.lastgroup == "text" and text[opening.end() : opening.end() + 1].isalpha()
        )
        edits.append((*opening.span(), space))
        if closing:
            edits.append((*closing.span(), ""))
    return sorted(boxes), sorted(edits)


def _braces(text: str) -> Iterator[tuple[re.Match[str], re.Match[str] | None]]:
    opened: list[re.Match[str]] = []
    for found in _BRACE.finditer(text):
        if found.lastgroup or found[0] == "{":
            opened.append(found)
        elif found[0] == "}" and opened and (opening := opened.pop()).lastgroup:
            yield opening, found
    yield from ((opening, None) for opening in opened if opening.lastgroup)


def _tags(text: str) -> Iterator[tuple[re.Match[str], re.Match[str] | None]]:
    opening = None
    for tag in _TAG.finditer(text):
        if tag[1] and opening:
            yield opening, tag
        opening = None if tag[1] else tag
    if opening:
        yield opening, None


def _replaced(plain: Plain, rules: list[tuple[re.Pattern[str], str]]) -> Plain:
    for pattern, new in rules:
        plain = _edited(plain, ((*m.span(), m.expand(new)) for m in pattern.finditer(plain.text)))
    return plain


def _edited(plain: Plain, edits: Iterable[_Edit]) -> Plain:
    parts: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    at = 0
    for start, end, new in edits:
        parts += plain.text[at:start], new
        starts += plain.starts[at:start] + [plain.starts[start]] * len(new)
        ends += plain.ends[at:start] + [plain.ends[end - 1]] * len(new)
        at = end
    if not parts:
        return plain
    text = "".join(parts) + plain.text[at:]
    return Plain(text, starts + plain.starts[at:], ends + plain.ends[at:], [], [])
