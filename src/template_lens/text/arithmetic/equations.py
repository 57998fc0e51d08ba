"""Finding the arithmetic that an answer writes out, in symbols, LaTeX or words."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from template_lens.text.arithmetic.formula import Tree, compute
from template_lens.text.arithmetic.numbers import matches
from template_lens.text.arithmetic.symbols import OPERATORS, Symbol, read_symbols

_LONGEST_EXPRESSION = 150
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
    result = _right_side(symbols, at)
    left = _left_side(symbols, at)
    expressions = list(_suffixes(left)) if result else []
    if result is None or not expressions:
        return []
    trees = [("-", Fraction(0), tree) if result.negative else tree for _, tree in expressions]
    strict = symbols[at].kind == "="
    # Only then is a mismatch the answer's fault, and not that of this reading of it.
    plain = strict and result.adjacent and _stands_alone(left, expressions[0][0])
    plain = plain and compute(trees[0], values) is not None
    if result.denominator is not None:
        return _fraction_result(result.word, result.denominator, trees, values, plain)
    for tree in _readings(trees, strict):
        if matches(compute(tree, values), words[result.word], values[f"w{result.word}"]):
            return [Equation(result.word, tree, True)]
    return [Equation(result.word, trees[0], False)] if plain else []


class _Result(NamedTuple):
    word: int
    denominator: int | None  # the word under it, if it is a fraction
    negative: bool
    adjacent: bool  # no word stands between the sign of equality and it


def _right_side(symbols: list[Symbol], at: int) -> _Result | None:
    """The number after a sign of equality, unless it only opens another expression."""
    near = [s for s in symbols[at + 1 : at + 14] if s.kind not in ("(", ")")]
    right = [symbol for symbol in near if symbol.kind != "word"]
    negative = bool(right) and right[0].kind == "-"
    kinds = [symbol.kind for symbol in right[negative:]]
    is_fraction = kinds[:3] == ["number", "/", "number"]
    if kinds[:1] != ["number"]:
        return None
    last, *rest = right[negative + 2 * is_fraction :]
    # As in "3x" and "3 1/2".
    glued = rest and rest[0].kind in ("variable", "number") and rest[0].word == last.word + 1
    if glued or (rest and rest[0].kind in OPERATORS):
        return None
    below = right[negative + 2].word if is_fraction else None
    return _Result(right[negative].word, below, negative, near[0].kind != "word")


def _fraction_result(
    above: int, below: int, trees: list[Tree], values: Mapping[str, Fraction], plain: bool
) -> list[Equation]:
    """In "1/2 + 1/8 = 5/8", both the 5 and the 8 are results. In "12 + 6 = 36/2", neither is."""
    value = compute(("/", f"w{above}", f"w{below}"), values)
    if value is None or value.denominator != values[f"w{below}"]:
        return []
    true = next((tree for tree in trees if abs((compute(tree, values) or 0) - value) < 1e-9), None)
    if true is None and not plain:
        return []
    tree = trees[0] if true is None else true
    numerator = Equation(above, ("numerator", tree), true is not None)
    return [numerator, Equation(below, ("denominator", tree), True)]


def _left_side(symbols: list[Symbol], at: int) -> list[Symbol]:
    """The symbols back to the last break, without units and other words."""
    left: list[Symbol] = []
    for symbol in map(symbols.__getitem__, reversed(range(at))):
        if symbol.kind in ("=", "break") and left:
            break
        if len(left) == _LONGEST_EXPRESSION:
            return []
        if symbol.kind not in ("word", "is", "=", "break"):
            left.append(symbol)
    return left[::-1]


def _readings(trees: list[Tree], strict: bool) -> Iterator[Tree]:
    """The ways in which a true equation may be meant, likeliest first."""
    yield from trees
    whole = trees[0]
    yield ("*", whole, _HUNDRED)
    if strict:
        for ratio in _UNIT_RATIOS:
            yield from (("/", whole, ratio), ("*", whole, ratio))
        if isinstance(whole, tuple) and whole[0] == "/":
            yield from (("floor", whole), ("ceil", whole))


def _stands_alone(left: list[Symbol], start: int) -> bool:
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
            return self._mixed(symbol) if symbol.value is None else symbol.value
        if self._take("negative"):
            return ("-", Fraction(0), self._power())
        if self._take("("):
            tree = self._sum()
            if self._take(")"):
                return tree
        raise ValueError

    def _mixed(self, whole: Symbol) -> Tree:
        """A number, with the fraction that follows it in "2 1/2"."""
        ahead = [(symbol.kind, symbol.word - whole.word) for symbol in self._rest[:-4:-1]]
        if ahead != [("number", 1), ("/", 2), ("number", 3)]:
            return f"w{whole.word}"
        del self._rest[-3:]
        return ("+", f"w{whole.word}", ("/", f"w{whole.word + 1}", f"w{whole.word + 3}"))
