"""Telling operators and brackets from what only looks like them."""

from template_lens.text.arithmetic import latex
from template_lens.text.arithmetic.passage import Passage
from template_lens.text.arithmetic.symbol import (
    ENDS_OPERAND,
    OPERATORS,
    SIGNS,
    STARTS_OPERAND,
    Symbol,
)

_LOOK_AHEAD = 6


def settle_operators(symbols: list[Symbol], passage: Passage) -> list[Symbol]:
    """Tell operators from look-alikes: "8-inch", "miles/hour", "6 + x", "3 times a day"."""
    settled: list[Symbol] = []
    last = "break"  # the last kind that is not a word
    for at, symbol in enumerate(symbols):
        if symbol.kind in OPERATORS or (symbol.kind == "variable" and symbol.name in ("x", "X")):
            ahead = symbols[at + 1 : at + 1 + _LOOK_AHEAD] or [Symbol("break", symbol.word)]
            previous = settled[-1].kind if settled else "break"
            symbol = symbol._replace(kind=_settle(symbol, last, previous, ahead, passage))
        settled.append(symbol)
        last = last if symbol.kind == "word" else symbol.kind
    return settled


def _settle(symbol: Symbol, last: str, previous: str, ahead: list[Symbol], passage: Passage) -> str:
    text, following = passage.text(symbol.word), ahead[0]
    next_kind = next((own.kind for own in ahead if own.kind != "word"), "break")
    hugs = not passage.is_spaced(symbol.word + 1)
    if symbol.kind == "variable":
        operand_follows = following.kind in ("number", "constant", "(", "sqrt")
        is_factor = following.kind == "(" and hugs and not passage.is_spaced(symbol.word)
        return "*" if last in ENDS_OPERAND and operand_follows and not is_factor else "variable"
    if (
        text == "times"
        and following.kind not in STARTS_OPERAND
        and not latex.is_command(passage, symbol.word)
    ):
        return "word"
    if following.kind == "word" and (text == "/" or (text == "-" and hugs)):
        return "word"
    if symbol.kind == "-" and following.kind in STARTS_OPERAND and previous not in ENDS_OPERAND:
        is_sign = hugs and (previous != "word" or passage.is_spaced(symbol.word))
        if last not in ENDS_OPERAND and (is_sign or previous in SIGNS):
            return "negative"
    if text.isalpha() and next_kind not in (*STARTS_OPERAND, "-"):
        return "word"
    if last in ENDS_OPERAND:
        return symbol.kind
    # In "price * 3 + 4 = 10" an operand is a word. A dash or a star may be a bullet.
    return "unread" if previous == "word" and symbol.kind != "-" and not text.isalpha() else "word"


def without_verbal_brackets(symbols: list[Symbol]) -> list[Symbol]:
    """In "5 (apples) + 3 (pears)" the brackets hold units, not arithmetic."""
    opening = None
    for at, symbol in enumerate(symbols):
        if symbol.kind == ")" and opening is not None:
            symbols[opening] = symbols[opening]._replace(kind="word")
            symbols[at] = symbol._replace(kind="word")
        if symbol.kind != "word":
            opening = at if symbol.kind == "(" else None
    return symbols
