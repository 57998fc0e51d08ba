"""Where a text is set as maths, and the symbols for which LaTeX's commands and braces stand."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from template_lens.text.arithmetic.passage import Passage

# Among a word's kinds, this stands for the word as it would be read without the markup.
ITSELF = "itself"

_COMMANDS = {
    command: kinds.split()
    for kinds, commands in {
        "*": "times cdot ast",
        "/": "div",
        "+": "pm",
        "-": "mp",
        "mod": "mod bmod pmod",
        "%": "%",
        "≈": "approx",
        "≡": "equiv",
        "≠": "ne neq",
        "<": "lt",
        ">": "gt",
        "≤": "le leq leqslant",
        "≥": "ge geq geqslant",
        "abs (": "lvert",
        "floor (": "lfloor",
        "ceil (": "lceil",
        "(": "langle",
        ")": "rvert rfloor rceil rangle",
        ITSELF: "pi gcd lcm min max ln log choose sqrt",
        "variable": "alpha beta gamma delta theta lambda mu sigma omega ell rho tau",
        "operation": "# & diamond diamondsuit heartsuit clubsuit spadesuit star bigstar bullet "
        "oplus ominus otimes odot oslash bowtie nabla dagger square boxplus vee wedge",
        "break": "[ ] \\ quad qquad implies rightarrow longrightarrow to therefore iff checkmark "
        "leftrightarrow hline",
        "": "( ) , ; : ! $ { } left right big bigl bigr displaystyle boxed fbox mathbf bf euro "
        "circ degree angle triangle vec operatorname",
    }.items()
    for command in commands.split()
}
# What stands before, between and after a command's arguments.
_AROUND = {
    **dict.fromkeys(("frac", "dfrac", "tfrac", "cfrac"), ("( (", ") / (", ") )")),
    **dict.fromkeys(("binom", "dbinom", "tbinom"), ("binom (", ",", ")")),
    "sqrt": ("sqrt (", ")"),
    "pmod": ("mod (", ")"),
}
_PROSE = ("text", "textbf", "textit", "textrm", "mathrm", "mbox", "begin", "end")
_NAMED_IN_PROSE = ("gcd", "lcm", "mod")
_VECTORS = ("pmatrix", "bmatrix")
_LONGEST = 400
_MATHS = re.compile(
    r"\\\(.{1,2000}?\\\)|\\\[.{1,4000}?\\\]|\$\$.{1,4000}?\$\$"
    r"|\\begin\{(?:align|equation|eqnarray|gather)\*?\}.{1,4000}?\\end\{\w+\*?\}"
    r"|\\boxed\{(?=-|\\[dt]?frac|\\sqrt)(?:[^{}]|\{(?:[^{}]|\{[^{}]*\}){0,99}\}){1,99}\}"
    r"|(?<![\\\d])\$(?P<inline>(?:[^$\\\n]|\\.){1,2000}?)\$(?![\d<]|\.\d)",
    re.DOTALL,
)
# Between two signs of currency there is prose.
_WORDY = re.compile(r"^[\d.,]+\W* (?![a-zA-Z]\b)[^\W\d]|^[\d.,]+ .* $|(?:^| )[a-z]{2,} [a-z]{2,} ")


def maths_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where a text is set as maths, with the delimiters."""
    position = 0
    while found := _MATHS.search(text, position):
        is_money = _WORDY.search(re.sub(r"\\\w+\{[^{}]*\}|\\\w+", "_", found["inline"] or ""))
        position = found.start() + 1 if is_money else found.end()
        if not is_money:
            yield found.span()


def maths_of(passage: Passage) -> list[range]:
    """The words of each stretch of maths."""
    ends = list(accumulate(map(len, passage.words)))
    spans = maths_spans("".join(passage.words))
    return [range(bisect_right(ends, a), bisect_right(ends, b - 1) + 1) for a, b in spans]


def read_latex(passage: Passage) -> dict[int, list[str]]:
    """The kinds of symbol for each word that is markup. An empty list is a silent word."""
    return _Markup(passage).read()


def is_command(passage: Passage, index: int) -> bool:
    return passage.text(index - 1) == "\\" and not passage.is_spaced(index)


def with_markup(passage: Passage, first: int, last: int) -> range:
    """These words, with the commands that open them and the braces that close them."""
    while is_command(passage, first) or (
        is_command(passage, first - 1) and passage.text(first - 1) not in ("(", "[", "\\", "quad")
    ):
        first -= 1
    depth = sum({"{": 1, "}": -1}.get(passage.text(at), 0) for at in range(first, last + 1))
    while depth > 0 and passage.text(last + 1) == "}":
        depth, last = depth - 1, last + 1
    return range(first, last + 1)


def subscript(passage: Passage, index: int) -> str:
    if passage.text(index + 1) != "_":
        return ""
    is_braced = passage.text(index + 2) == "{"
    text = passage.after(index, 9).partition("}")[0] if is_braced else passage.after(index, 2)
    return text.replace("{", "")


class _Markup:
    def __init__(self, passage: Passage) -> None:
        self._passage = passage
        self._kinds: dict[int, list[str]] = {}
        self._closing: dict[int, int] = {}
        opened: list[int] = []
        for index in range(len(passage.words)):
            if passage.text(index) == "{":
                opened.append(index)
            elif passage.text(index) == "}" and opened and index - (at := opened.pop()) < _LONGEST:
                self._closing[at] = index

    def read(self) -> dict[int, list[str]]:
        passage = self._passage
        for index in range(len(passage.words)):
            text = passage.text(index)
            if index in self._kinds:
                continue
            if text == "\\":
                self._kinds[index] = []
                if is_command(passage, index + 1):
                    self._command(index + 1)
            elif text == "^":
                self._superscript(index)
            elif text == "_" and not passage.is_spaced(index + 1):
                self._subscript(index)
            elif text == "√" and (end := self._closing.get(index + 1)):
                self._kinds |= {index + 1: ["("], end: [")"]}
        return self._kinds

    def _silence(self, first: int, last: int) -> None:
        self._kinds |= {at: [] for at in range(first, last + 1)}

    def _superscript(self, index: int) -> None:
        end = self._closing.get(index + 1)
        raised = self._passage.after(index, 6)
        if re.match(r"\{? ?(?:\\circ|(?:\\\w+\{)?(?:st|nd|rd|th)\b)", raised):
            self._silence(index, end or index)
        elif end is not None:
            self._kinds |= {index + 1: ["("], end: [")"]}

    def _subscript(self, index: int) -> None:
        passage, end = self._passage, self._closing.get(index + 1)
        if passage.text(index - 1) == "log":
            self._kinds[index] = ["base"]
            self._arguments(index + 1, ("(", ")"))
            return
        self._silence(index, end or index + 1)
        if passage.value(index - 1) is not None:  # a numeral in another base
            self._kinds[index] = ["unread"]

    def _command(self, index: int) -> None:
        passage, kinds = self._passage, self._kinds
        text, end = passage.text(index), self._closing.get(index + 1)
        kinds[index] = []
        if text == "sqrt" and passage.text(index + 1) == "[" and passage.text(index + 3) == "]":
            kinds |= {index + 1: ["root"], index + 3: []}
            self._arguments(index + 4, ("(", ")"))
        elif text in _AROUND and self._arguments(index + 1, _AROUND[text]):
            # "2\frac{1}{2}" is a mixed number.
            numerals = [passage.value(at) for at in (index - 2, index + 2, index + 5)]
            is_plain = None not in numerals and self._closing.get(index + 4) == index + 6
            if text.endswith("frac") and is_plain and passage.text(index - 3) != "^":
                kinds[index] = ["mixed"]
        elif text in ("left", "right") and passage.text(index + 1) in ("|", "."):
            bar = ["abs", "("] if text == "left" else [")"]
            kinds[index + 1] = bar if passage.text(index + 1) == "|" else []
        elif text == "begin" and end is not None and passage.text(index + 2) in _VECTORS:
            self._vector(index, end)
        elif text == "begin" and passage.text(index + 2) == "cases":
            kinds[index] = ["unread"]
        elif text in _PROSE and end is not None:
            for at in range(index + 2, end):
                word = passage.text(at)
                if not (word[:1].isdigit() or word in "\\%$" or word in _NAMED_IN_PROSE):
                    kinds[at] = ["break" if text in ("begin", "end") else "word"]
        elif not (text == "overline" and passage.words[min(index + 2, end or 0)].isupper()):
            kinds[index] = _COMMANDS.get(text, ["unread"])

    def _arguments(self, index: int, around: tuple[str, ...]) -> bool:
        """Put symbols around the arguments from this word on, of which each is braced or short."""
        passage = self._passage
        before, *rest = (own.split() for own in around)
        if len(rest) == 2 and re.fullmatch(r"\d\d", passage.text(index)):  # "\frac12"
            self._kinds[index] = [*before, "digit", *rest[0], "digit", *rest[1]]
            return True
        kinds: dict[int, list[str]] = {}
        for after in rest:
            if (end := self._closing.get(index)) is not None:
                kinds |= {index: before, end: after}
            elif passage.text(index).isalnum():
                kinds[end := index] = [*before, ITSELF, *after]
            else:
                return False
            before, index = [], end + 1
        self._kinds |= kinds
        return True

    def _vector(self, index: int, end: int) -> None:
        """A column, as a point. A matrix is not read."""
        passage = self._passage
        later = range(end, min(end + _LONGEST, len(passage.words)))
        close = next((at for at in later if passage.text(at) == "end"), None)
        if close is None or any(passage.text(at) == "&" for at in range(end, close)):
            self._kinds[index] = ["unread"]
            return
        self._silence(index, end)
        self._silence(close - 1, self._closing.get(close + 1, close))
        self._kinds |= {index: ["("], close: [")"]}
        for at in range(end, close - 2):
            if passage.text(at) == passage.text(at + 1) == "\\" and at not in self._kinds:
                self._kinds |= {at: [","], at + 1: []}
