"""Telling operators and brackets from what only looks like them."""

import re
from itertools import pairwise

from template_lens.text.arithmetic import latex
from template_lens.text.arithmetic.passage import Passage
from template_lens.text.arithmetic.symbol import (
    ENDS_OPERAND,
    INVERSE,
    OPERATORS,
    SIGNS,
    STARTS_OPERAND,
    Symbol,
)
from template_lens.text.english.word_lists import FUNCTION_WORDS

_LOOK_AHEAD = 6
_LONGEST = 200
_LONGEST_REMARK = 30
_WORDS_AND_MATHS = re.compile(r"[a-zA-Z]{2,} (?:.*(?:[$\\=<>]|\b[b-z]\b)|(?:\S+ ){3}.*\d)")
_INVERSE = ["variable", "**", "(", "negative", "number", ")"]
_USUAL_FUNCTIONS = "fghpqCFPT"


def settle_operators(symbols: list[Symbol], passage: Passage, maths: set[int]) -> list[Symbol]:
    """Tell operators from look-alikes: "8-inch", "miles/hour", "6 + x", "3 times a day"."""
    settled: list[Symbol] = []
    last = "break"  # the last kind that is not a word
    for at, symbol in enumerate(symbols):
        if symbol.kind in OPERATORS or (symbol.kind == "variable" and symbol.name in ("x", "X")):
            ahead = symbols[at + 1 : at + 1 + _LOOK_AHEAD] or [Symbol("break", symbol.word)]
            previous = settled[-1].kind if settled else "break"
            is_maths = symbol.word in maths and (
                previous != "word" or settled[-1].word not in maths
            )
            if is_maths and symbol.kind in ("+", "-") and previous not in (*ENDS_OPERAND, "unread"):
                if symbol.kind == "+":
                    continue
                kind = "negative"
            elif is_maths and (symbol.kind != "variable" or not passage.is_spaced(symbol.word)):
                kind = symbol.kind
            else:
                kind = _settle(symbol, last, previous, ahead, passage)
            symbol = symbol._replace(kind=kind)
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
        is_said = previous == "word" and passage.text(symbol.word - 1) in FUNCTION_WORDS
        if (last not in ENDS_OPERAND or is_said) and (is_sign or previous in SIGNS):
            return "negative"
    if text.isalpha() and next_kind not in (*STARTS_OPERAND, "-"):
        return "word"
    if last in ENDS_OPERAND:
        return symbol.kind
    # In "price * 3 + 4 = 10" an operand is a word. A dash or a star may be a bullet.
    return "unread" if previous == "word" and symbol.kind != "-" and not text.isalpha() else "word"


def settle_brackets(symbols: list[Symbol], passage: Passage) -> list[Symbol]:
    """Brackets may hold an aside: "5 (apples)". A comma parts clauses unless in brackets."""
    opened: list[list[int]] = []  # each open bracket, and then its commas
    for at, symbol in enumerate(symbols):
        if symbol.kind == "(":
            opened.append([at])
            if _opens_a_remark(symbols[at : at + 2], passage):
                symbols[at] = symbol._replace(kind="break")
                opened.clear()
        elif symbol.kind == ",":
            symbols[at] = symbol._replace(kind="break")
            opened[-1:] = [[*own, at] for own in opened[-1:]]
        elif symbol.kind == "break":
            opened.clear()
        elif symbol.kind == ")" and not opened:
            symbols[at] = symbol._replace(kind="break")
        elif symbol.kind == ")":
            start, *commas = opened.pop()
            kinds = (
                {own.kind for own in symbols[start + 1 : at]}
                if at - start < _LONGEST
                else {"word", ""}
            )
            is_modulus = symbols[start + 1].kind == "mod"
            opening = symbols[start].word
            if kinds == {"word"} and passage.value(opening - 1) and not passage.is_spaced(opening):
                symbols[start + 1] = symbols[start + 1]._replace(kind="unread")  # "2(width)"
            elif kinds <= {"word"} or is_modulus:
                symbols[start], symbols[at] = (
                    symbols[own]._replace(kind="" if is_modulus else "word") for own in (start, at)
                )
            for own in commas if kinds.isdisjoint(("word", *SIGNS)) else ():
                symbols[own] = symbols[own]._replace(kind=",")
    return [symbol for symbol in symbols if symbol.kind]


def _opens_a_remark(symbols: list[Symbol], passage: Passage) -> bool:
    """As in "x - y = 90 (assuming x is larger)"."""
    index = symbols[0].word
    inside = passage.after(index, _LONGEST_REMARK).partition(")")[0]
    is_prose = symbols[-1].kind == "word" and bool(_WORDS_AND_MATHS.match(inside))
    is_prose = is_prose or symbols[-1].kind == "break"
    return is_prose and passage.text(index) == "(" and passage.is_spaced(index)


def with_calls(*texts: list[Symbol]) -> list[list[Symbol]]:
    """Tell the function of `f(x + 1)` from the factor of `n(n + 1)`, by all of a letter's uses."""
    texts = tuple(map(_with_inverses, texts))
    called, bare = set(), set()
    for symbols in texts:
        for at, symbol in enumerate(symbols):
            if symbol.kind == "variable":
                kinds = [own.kind for own in symbols[at + 1 : at + 7] if own.kind != "negative"]
                if kinds[:1] != ["("]:
                    bare.add(symbol.name)
                elif kinds[2:3] in ([")"], [","], ["("]) or symbol.name[0] in "fg":
                    called.add(symbol.name)
    functions = {name for name in called if name in _USUAL_FUNCTIONS or name not in bare}
    return [
        [
            own._replace(kind="function")
            if own.kind == "variable" and own.name in functions and after.kind == "("
            else own
            for own, after in pairwise([*symbols, Symbol("break", 0)])
        ]
        for symbols in texts
    ]


def _with_inverses(symbols: list[Symbol]) -> list[Symbol]:
    """The `f^{-1}` of `f^{-1}(3)` is one name."""
    found: list[Symbol] = []
    for symbol in symbols:
        if symbol.kind == "(" and [own.kind for own in found[-6:]] == _INVERSE:
            found[-6:] = [found[-6]._replace(name=found[-6].name + INVERSE)]
        found.append(symbol)
    return found
