"""Reading an answer's words as the symbols of arithmetic."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from template_lens.text.english.answers import MULTIPLIERS, SIGN_WORDS

OPERATORS = ("+", "-", "*", "/", "**")


class Symbol(NamedTuple):
    # An operator, a bracket, "number", "constant", "negative", "%", "=", "is" (a verbal "="),
    # "variable", "break" (between clauses) or "word" (any other, such as a unit).
    kind: str
    word: int
    value: Fraction | None = None  # of a constant


_KINDS = {
    text: kind
    for kind, texts in {
        "+": "+",
        "-": "- – — −",
        "*": "* × · ⋅ ∗ x cdot",
        "/": "/ ÷ div",
        "**": "^",
        "(": "( [",
        ")": ") ]",
        "%": "%",
        "=": "= ≈ approx",
        "break": ". , : ; ? !",
    }.items()
    for text in texts.split()
} | {word: kind for kind, words in SIGN_WORDS.items() for word in words.split()}
_SILENT = {"$", "€", "£", "\\", "left", "right", "text", "boxed", "{", "}", "_", "`"}
_FRACTION_COMMANDS = ("frac", "dfrac", "tfrac")
_ENDS_OPERAND = ("number", "constant", ")", "%", "variable")
_STARTS_OPERAND = ("number", "constant", "(", "variable")


def read_symbols(words: Sequence[str], values: Mapping[str, Fraction]) -> list[Symbol]:
    texts = [word.strip().lower() for word in words]
    braces = _fraction_braces(texts)
    symbols: list[Symbol] = []
    for index, (word, text) in enumerate(zip(words, texts, strict=True)):
        before = texts[index - 1] if index else ""
        after = words[index + 1] if index + 1 < len(words) else ""
        if "\n" in word:
            symbols.append(Symbol("break", index))
        if f"w{index}" in values:
            symbols.append(Symbol("number", index))
        elif index in braces:
            symbols.extend(Symbol(kind, index) for kind in braces[index])
        elif text in MULTIPLIERS:
            symbols += [Symbol("constant", index, MULTIPLIERS[text]), Symbol("*", index)]
        elif text == "of" and _is_share(symbols, words, index):
            symbols.append(Symbol("*", index))
        elif not _is_markup(text, before, after):
            symbols.append(Symbol(_kind(word, before, after, symbols), index))
    return _settle_operators(symbols, words)


def _is_markup(text: str, before: str, after: str) -> bool:
    bold = text == "*" and "*" in (before, after)
    latex_delimiter = before == "\\" and text in ("(", ")", "[", "]", ",", ";", "!")
    return bold or latex_delimiter or text in _SILENT or text in _FRACTION_COMMANDS


def _kind(word: str, before: str, after: str, symbols: list[Symbol]) -> str:
    text = word.strip().lower()
    if text in _KINDS:
        return _KINDS[text]
    if len(text) == 1 and text.isalpha() and before not in ("'", "’", "/"):
        last = symbols[-1].kind if symbols else "break"
        unit = last == "number" and word[0].isspace()
        article = text in ("a", "i") and after.strip().isalnum()
        return "word" if unit or article else "variable"
    return "word"


def _is_share(symbols: list[Symbol], words: Sequence[str], index: int) -> bool:
    """Whether "of" follows a percentage or a fraction."""
    kinds = [symbol.kind for symbol in symbols[-3:]]
    fraction = index > 0 and "/" in words[index - 1] and kinds[-1:] == ["number"]
    return fraction or kinds[-1:] == ["%"] or kinds == ["number", "/", "number"]


def _fraction_braces(texts: Sequence[str]) -> dict[int, str]:
    r"""The symbols for which the braces of each \frac{a}{b} stand: ((a)/(b))."""
    closing: dict[int, int] = {}
    opened: list[int] = []
    for index, text in enumerate(texts):
        if text == "{":
            opened.append(index)
        elif text == "}" and opened:
            closing[opened.pop()] = index
    braces: dict[int, str] = {}
    for index, text in enumerate(texts):
        middle = closing.get(index + 1) if text in _FRACTION_COMMANDS else None
        if middle is not None and middle + 1 in closing:
            braces |= {index + 1: "((", middle: ")/", middle + 1: "(", closing[middle + 1]: "))"}
    return braces


def _settle_operators(symbols: list[Symbol], words: Sequence[str]) -> list[Symbol]:
    """Tell operators from look-alikes: "8-inch", "miles/hour", "6 + x", "3 times a day"."""
    settled: list[Symbol] = []
    last = "break"  # the last kind that is not a word
    for at, symbol in enumerate(symbols):
        if symbol.kind in OPERATORS:
            following = symbols[at + 1] if at + 1 < len(symbols) else Symbol("break", symbol.word)
            ahead = next((s.kind for s in symbols[at + 1 : at + 4] if s.kind != "word"), "break")
            symbol = symbol._replace(kind=_settle(symbol, last, following, ahead, words))
        settled.append(symbol)
        last = last if symbol.kind == "word" else symbol.kind
    return _without_verbal_brackets(settled)


def _settle(symbol: Symbol, last: str, following: Symbol, ahead: str, words: Sequence[str]) -> str:
    word = words[symbol.word]
    text = word.strip().lower()
    joined = not words[following.word][:1].isspace()
    if text == "x":
        operand_follows = following.kind in ("number", "constant", "(")
        return "*" if last in _ENDS_OPERAND and operand_follows else "variable"
    if text == "times" and following.kind not in _STARTS_OPERAND:
        return "word"
    if following.kind == "word" and (text == "/" or (text == "-" and joined and word == "-")):
        return "word"
    if last not in _ENDS_OPERAND:
        if symbol.kind == "-" and joined and following.kind == "number" and last != "=":
            return "negative"
        return "-" if symbol.kind == "-" and last == "=" else "word"
    return symbol.kind if ahead in (*_STARTS_OPERAND, "-") or not text.isalpha() else "word"


def _without_verbal_brackets(symbols: list[Symbol]) -> list[Symbol]:
    """In "5 (apples) + 3 (pears)" the brackets hold units, not arithmetic."""
    opening = None
    for at, symbol in enumerate(symbols):
        if symbol.kind == ")" and opening is not None:
            symbols[opening] = symbols[opening]._replace(kind="word")
            symbols[at] = symbol._replace(kind="word")
        if symbol.kind not in ("word", "is"):
            opening = at if symbol.kind == "(" else None
    return symbols
