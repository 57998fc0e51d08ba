"""The symbols for which LaTeX's commands and braces stand."""

from template_lens.text.arithmetic.passage import Passage

_COMMANDS = {
    command: kinds.split()
    for kinds, commands in {
        "*": "times cdot ast",
        "/": "div",
        "mod": "mod bmod",
        "%": "%",
        "≈": "approx",
        "<": "lt",
        ">": "gt",
        "≤": "le leq",
        "≥": "ge geq",
        "sqrt": "sqrt",
        "abs (": "lvert",
        "floor (": "lfloor",
        "ceil (": "lceil",
        ")": "rvert rfloor rceil",
        "variable": "pi alpha beta gamma delta theta lambda mu sigma omega ell",
        "break": "[ ] \\ quad qquad implies rightarrow longrightarrow to therefore iff checkmark",
        "": "( ) , ; : ! $ { } left right big bigl bigr displaystyle boxed mathbf bf euro circ",
    }.items()
    for command in commands.split()
}
_FRACTIONS = ("frac", "dfrac", "tfrac")
_PROSE = ("text", "textbf", "textit", "textrm", "mathrm", "mbox", "begin", "end")


def read_latex(passage: Passage) -> dict[int, list[str]]:
    """The kinds of symbol for each word that is markup. An empty list is a silent word."""
    closing = _closing_braces(passage)
    kinds: dict[int, list[str]] = {}
    for index in range(len(passage.words)):
        text, end = passage.text(index), closing.get(index + 1)
        if index in kinds:
            continue
        if text == "\\":
            kinds[index] = []
            if is_command(passage, index + 1):
                kinds |= _command(passage, index + 1, closing)
        elif text == "^" and end is not None:
            kinds |= {index + 1: ["("], end: [")"]}
        elif text == "_" and not passage.is_spaced(index + 1):
            kinds |= {at: [] for at in range(index, (end or index + 1) + 1)}
    return kinds


def is_command(passage: Passage, index: int) -> bool:
    return passage.text(index - 1) == "\\" and not passage.is_spaced(index)


def subscript(passage: Passage, index: int) -> str:
    if passage.text(index + 1) != "_":
        return ""
    return (
        passage.after(index, 6).partition("}")[0]
        if passage.text(index + 2) == "{"
        else passage.after(index, 2)
    )


def _command(passage: Passage, index: int, closing: dict[int, int]) -> dict[int, list[str]]:
    text, end = passage.text(index), closing.get(index + 1)
    if text in _FRACTIONS and end is not None and end + 1 in closing:
        braces = {index + 1: "((", end: ")/", end + 1: "(", closing[end + 1]: "))"}
        # "2\frac{1}{2}" is a mixed number.
        is_mixed = passage.value(index - 2) is not None and closing[end + 1] == index + 6
        return {index: ["mixed"] * is_mixed} | {at: list(kinds) for at, kinds in braces.items()}
    if text in ("left", "right") and passage.text(index + 1) == "|":
        return {index: [], index + 1: ["abs", "("] if text == "left" else [")"]}
    if text == "sqrt" and end is not None:
        return {index: ["sqrt"], index + 1: ["("], end: [")"]}
    if text == "sqrt" and passage.after(index, 3) == "[3]" and index + 4 in closing:
        silent: dict[int, list[str]] = {at: [] for at in range(index + 1, index + 4)}
        return silent | {index: ["cbrt"], index + 4: ["("], closing[index + 4]: [")"]}
    if text in _PROSE and end is not None:
        inside = range(index + 2, end)
        words = (
            at
            for at in inside
            if not passage.text(at)[:1].isdigit() and passage.text(at) not in "\\%$"
        )
        return {index: []} | {at: ["word"] for at in words}
    return {index: _COMMANDS.get(text, ["unread"])}


def _closing_braces(passage: Passage) -> dict[int, int]:
    closing: dict[int, int] = {}
    opened: list[int] = []
    for index in range(len(passage.words)):
        if passage.text(index) == "{":
            opened.append(index)
        elif passage.text(index) == "}" and opened and index - (start := opened.pop()) < 200:
            closing[start] = index
    return closing
