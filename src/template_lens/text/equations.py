"""Finding the arithmetic that an answer writes out, in symbols, LaTeX or words."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from template_lens.text.formula import Tree, compute
from template_lens.text.numbers import matches
from template_lens.text.symbols import OPERATORS, Symbol, read_symbols

_LONGEST_EXPRESSION = 60
_HUNDRED = Fraction(100)
# "30 + 30 minutes = 1 hour" is true.
_UNIT_RATIOS = tuple(map(Fraction, (100, 60, 12, 1000)))


class Equation(NamedTuple):
    result: int  # the word that holds the value
    tree: Tree  # over the words before it
    true: bool


def find_equations(words: Sequence[str], values: Mapping[str, Fraction]) -> list[Equation]:
    """Each "expression = number" in the words. `values` gives the number words, as "w3"."""
    symbols = read_symbols(words, values)
    return [
        equation
        for at, symbol in enumerate(symbols)
        if symbol.kind in ("=", "is")
        for equation in _equations_at(symbols, at, words, values)
    ]


def operand_words(words: Sequence[str], values: Mapping[str, Fraction]) -> set[int]:
    """The number words that stand next to an operator."""
    symbols = [s for s in read_symbols(words, values) if s.kind not in ("word", "%", "(", ")")]
    return {
        symbol.word
        for at, symbol in enumerate(symbols)
        if symbol.kind == "number"
        and any(near.kind in OPERATORS for near in symbols[max(at - 1, 0) : at + 2])
    }


def _equations_at(
    symbols: list[Symbol], at: int, words: Sequence[str], values: Mapping[str, Fraction]
) -> list[Equation]:
    left = _left_side(symbols, at)
    right = [s for s in symbols[at + 1 : at + 10] if s.kind not in ("(", ")")]
    while right and right[0].kind == "word":
        del right[0]
    negative = bool(right) and right[0].kind == "-"
    right = right[negative:]
    if not right or right[0].kind != "number":
        return []
    result, after = right[0].word, [s.kind for s in right[1:] if s.kind != "word"]
    expressions = list(_suffixes(left))

    if after[:2] == ["/", "number"]:
        below = next(s.word for s in right[1:] if s.kind == "number")
        value = compute(("/", f"w{result}", f"w{below}"), values)
        for _, tree in expressions:
            if value is not None and value.denominator > 1 and compute(tree, values) == value:
                lowest = value.denominator == values[f"w{below}"]
                parts = ((result, "numerator"), (below, "denominator")) if lowest else ()
                return [Equation(word, (part, tree), True) for word, part in parts]
    if after and after[0] in (*OPERATORS, "variable"):
        return []

    if negative:
        expressions = [(start, ("-", Fraction(0), tree)) for start, tree in expressions]
    strict = symbols[at].kind == "="
    for tree in _readings([tree for _, tree in expressions], strict):
        if matches(compute(tree, values), words[result], values[f"w{result}"]):
            return [Equation(result, tree, True)]
    adjacent = all(s.kind != "word" for s in symbols[at + 1 :][: result - symbols[at].word][:1])
    if strict and adjacent and expressions and _stands_alone(left, expressions[0][0]):
        tree = expressions[0][1]
        return [Equation(result, tree, False)] if compute(tree, values) is not None else []
    return []


def _left_side(symbols: list[Symbol], at: int) -> list[Symbol]:
    """The symbols back to the last break, without units and other words."""
    left: list[Symbol] = []
    for symbol in reversed(symbols[max(at - _LONGEST_EXPRESSION, 0) : at]):
        if symbol.kind in ("=", "break") and left:
            break
        if symbol.kind not in ("word", "is", "=", "break"):
            left.append(symbol)
    return left[::-1]


def _readings(trees: list[Tree], strict: bool) -> Iterator[Tree]:
    """The ways in which a true equation may be meant, likeliest first."""
    yield from trees
    if not trees:
        return
    whole = trees[0]
    yield ("*", whole, _HUNDRED)
    if strict:
        for ratio in _UNIT_RATIOS:
            yield from (("/", whole, ratio), ("*", whole, ratio))
        if isinstance(whole, tuple) and whole[0] == "/":
            yield from (("floor", whole), ("ceil", whole))


def _stands_alone(left: list[Symbol], start: int) -> bool:
    """Whether the expression is all of its side, so that a mismatch is the answer's fault."""
    return all(symbol.kind not in (*OPERATORS, "variable") for symbol in left[:start])


def _suffixes(left: list[Symbol]) -> Iterator[tuple[int, Tree]]:
    """Every expression that ends the left side, longest first, with where it starts."""
    for start in range(len(left)):
        for percent in (True, False) if any(s.kind == "%" for s in left[start:]) else (True,):
            tree = _Parser(left[start:], percent).whole()
            if isinstance(tree, tuple) and any(s.kind in (*OPERATORS, "(") for s in left[start:]):
                yield start, tree


class _Parser:
    def __init__(self, symbols: list[Symbol], percent: bool) -> None:
        self._rest = symbols[::-1]
        self._percent = percent  # whether "20%" is read as 0.2 or as 20

    def whole(self) -> Tree | None:
        try:
            tree = self._sum()
        except ValueError:
            return None
        return None if self._rest else tree

    def _take(self, *kinds: str) -> Symbol | None:
        return self._rest.pop() if self._rest and self._rest[-1].kind in kinds else None

    def _sum(self) -> Tree:
        tree = self._product()
        while symbol := self._take("+", "-"):
            tree = (symbol.kind, tree, self._product())
        return tree

    def _product(self) -> Tree:
        tree = self._power()
        while self._rest and self._rest[-1].kind in ("*", "/", "("):
            symbol = self._take("*", "/")
            tree = (symbol.kind if symbol else "*", tree, self._power())
        return tree

    def _power(self) -> Tree:
        tree = self._atom()
        if self._take("%") and self._percent:
            tree = ("/", tree, _HUNDRED)
        return ("**", tree, self._power()) if self._take("**") else tree

    def _atom(self) -> Tree:
        if symbol := self._take("number", "constant"):
            return f"w{symbol.word}" if symbol.value is None else symbol.value
        if self._take("negative"):
            return ("-", Fraction(0), self._power())
        if self._take("("):
            tree = self._sum()
            if self._take(")"):
                return tree
        raise ValueError
