"""Gathering symbols into expressions, and parsing those into trees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, reduce
from itertools import pairwise
from typing import cast

from template_lens.text.arithmetic.formula import (
    EULER,
    HUNDRED,
    LETTER,
    ONE,
    ZERO,
    Operator,
    Tree,
    subtrees,
)
from template_lens.text.arithmetic.passage import word_index, word_name
from template_lens.text.arithmetic.symbol import (
    ENDS_OPERAND,
    FUNCTIONS,
    OPERATORS,
    PREFIXES,
    SIGNS,
    STARTS_OPERAND,
    Symbol,
)

_LONGEST = 250
_DEEPEST = 40
_MOST_CUTS = 6


@dataclass
class Expression:
    """A run of operands and operators, without the units and other words among them."""

    gap: list[Symbol]  # the signs, words and breaks between the last expression and this one
    symbols: list[Symbol] = field(default_factory=list)
    # The operands that stand some words after their operator, and so may open another expression.
    loose: list[int] = field(default_factory=list)

    @property
    def sign(self) -> str | None:
        """The sign that ties it to the expression before it."""
        kinds = [symbol.kind for symbol in self.gap]
        signs = [kind for kind in kinds if kind in SIGNS]
        if len(signs) != 1:
            return None
        # A chain may go on in the next line, but "3 + 4. Total = 20" is no equation.
        before, after = kinds[: kinds.index(signs[0])], kinds[kinds.index(signs[0]) :]
        is_named = "break" in before and before[-1] != "break"
        return None if is_named or ("break" in after and "word" in after) else signs[0]

    def follows(self, other: "Expression") -> bool:
        """Whether its sign ties it to the other. In "x is the cost, so Total = 5" it does not."""
        words = sum(symbol.kind == "word" for symbol in self.gap)
        if words and (other.has_letters or self.has_letters):
            return bool(self.sign) and words <= 2 and bool(other.numerals and self.numerals)
        return bool(self.sign)

    @cached_property
    def tree(self) -> Tree | None:
        return parse_symbols(self.symbols)

    @cached_property
    def has_letters(self) -> bool:
        """Or anything else that plain arithmetic lacks."""
        parts = subtrees(self.tree) if self.tree and self.has(",") else ()
        is_point = any(isinstance(part, tuple) and part[0] == "point" for part in parts)
        return is_point or self.has("variable", "function", "operation")

    @cached_property
    def numerals(self) -> list[Tree]:
        return [_numeral(symbol) for symbol in self.symbols if symbol.kind == "number"]

    @cached_property
    def numbers(self) -> list[int]:
        """The answer's words that are its numerals. One of the question's has none."""
        return [word_index(own) for own in self.numerals if isinstance(own, str) and own[0] == "w"]

    @property
    def is_worded(self) -> bool:
        """Whether words are among its operands, as in `2 × (length + width)`."""
        kinds = ["(", *(own.kind for own in self.symbols), ")"]
        lacks = any(own.kind == "unread" and not own.name for own in self.symbols) or any(
            one in ("(", *OPERATORS) and other in (")", *OPERATORS)
            for one, other in pairwise(kinds)
        )
        is_known = not any(own.kind == "unread" and own.name for own in self.symbols)
        return self.tree is None and lacks and is_known

    def has(self, *kinds: str) -> bool:
        return any(symbol.kind in kinds for symbol in self.symbols)

    def endings(self) -> Iterator[list[Symbol]]:
        """The whole, then what may be left if its opening is something else: "Day 2 - 5 + 3"."""
        yield self.symbols
        if self.has("log", "ln", "root", *FUNCTIONS):
            return
        if not self.has("unread", "variable"):
            yield from (self.symbols[start:] for start in self.loose[:_MOST_CUTS])
        for start in range(1, min(len(self.symbols), _MOST_CUTS)):
            dropped = self.symbols[start - 1].kind
            if dropped in ("unread", "variable"):
                return
            if (
                dropped in ("-", "/", "(", ")", "number")
                and self.symbols[start].kind in STARTS_OPERAND
            ):
                yield self.symbols[start:]

    def openings(self) -> Iterator[list[Symbol]]:
        """The whole, then what may be left if it runs on: the 12 of "3 * 4 = 12 + 3 = 15"."""
        yield self.symbols
        for stop in reversed(range(1, min(len(self.symbols), _MOST_CUTS + 4))):
            dropped = self.symbols[stop].kind
            if (
                dropped in ("+", "-", "*", "/", "(", ")")
                and self.symbols[stop - 1].kind in ENDS_OPERAND
            ):
                yield self.symbols[:stop]


# The sides of one statement, each tied by its sign to the one before.
Chain = list[Expression]


def find_expressions(symbols: Sequence[Symbol]) -> list[Expression]:
    found: list[Expression] = []
    gap: list[Symbol] = []
    is_open = False
    for symbol in symbols:
        if symbol.kind in ("word", "break", *SIGNS):
            gap.append(symbol)
            is_open = is_open and symbol.kind == "word"
            continue
        if not is_open or _starts_anew(found[-1].symbols[-1], symbol, bool(gap)):
            found.append(Expression(gap))
        elif gap and symbol.kind in STARTS_OPERAND and len(gap) > 1:
            found[-1].loose.append(len(found[-1].symbols))
        found[-1].symbols.append(symbol)
        gap, is_open = [], True
    return found


def _starts_anew(last: Symbol, symbol: Symbol, after_words: bool) -> bool:
    if last.kind not in (*ENDS_OPERAND, "unread") or symbol.kind not in (*STARTS_OPERAND, "unread"):
        return False
    return after_words or (last.kind in ("number", "%", "scale") and symbol.kind == "number")


def is_compound(symbols: Sequence[Symbol]) -> bool:
    return sum(own.kind not in ("(", ")", "negative", "%", "scale") for own in symbols) > 1


def without_modulus(chain: Chain) -> tuple[Chain, Tree | None]:
    """The sides of a congruence, and its modulus. In `17 mod 5 = 2` there is none."""
    if len(chain) < 2 or not chain[-1].has("mod"):
        return chain, None
    if chain[0].has("mod") and not any(side.sign == "≡" for side in chain):
        return chain, None
    sides, modulus = [], None
    for side in chain:
        at = next((at for at, own in enumerate(side.symbols) if own.kind == "mod"), None)
        sides.append(Expression(side.gap, side.symbols[:at]) if at else side)
        modulus = parse_symbols(side.symbols[at + 1 :]) if at else modulus
    return sides, modulus


def _numeral(symbol: Symbol) -> Tree:
    """One of the question has its value, and a name only if it is a slot."""
    return word_name(symbol.word) if symbol.value is None else symbol.name or symbol.value


def parse_symbols(symbols: Sequence[Symbol], *, literal: bool = False) -> Tree | None:
    """With `literal`, "20%" is 20 and "2 million" is 2."""
    if len(symbols) > _LONGEST:
        return None
    parser = _Parser(symbols, literal)
    try:
        tree = parser.sum()
    except ValueError:
        return None
    return None if parser.rest else tree


class _Parser:
    def __init__(self, symbols: Sequence[Symbol], literal: bool) -> None:
        self.rest = list(symbols[::-1])
        self._literal = literal
        self._depth = 0

    def _take(self, *kinds: str) -> Symbol | None:
        return self.rest.pop() if self.rest and self.rest[-1].kind in kinds else None

    def sum(self) -> Tree:
        tree = self._product()
        while symbol := self._take("+", "-", "operation"):
            if symbol.kind == "operation":
                tree = ("call", LETTER + symbol.name, tree, self._product())
            else:
                tree = (_operator(symbol), tree, self._product())
        return tree

    def _product(self) -> Tree:
        tree = self._power()
        while self.rest and self.rest[-1].kind in (
            "*",
            "/",
            "//",
            "mod",
            "choose",
            *STARTS_OPERAND,
        ):
            if self._take("//"):
                tree = ("floor", ("/", tree, self._power()))
                continue
            symbol = self._take("*", "/", "mod", "choose")
            tree = (_operator(symbol) if symbol else "*", tree, self._power())
        return tree

    def _power(self) -> Tree:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise ValueError
        tree = self._atom()
        while symbol := self._take("%", "scale", "!"):
            if symbol.kind == "!":
                tree = ("factorial", tree)
            elif not self._literal:
                tree = ("*", tree, symbol.value) if symbol.value else ("/", tree, HUNDRED)
        tree = ("**", tree, self._power()) if self._take("**") else tree
        self._depth -= 1
        return tree

    def _atom(self) -> Tree:
        if symbol := self._take("number"):
            whole = _numeral(symbol)
            return ("+", whole, self._power()) if self._take("mixed") else whole
        if (symbol := self._take("constant")) and symbol.value is not None:
            return symbol.value
        if symbol := self._take("variable"):
            return LETTER + symbol.name
        if self._take("negative", "-"):
            return ("-", ZERO, self._power())
        if self.rest and self.rest[-1].kind == "(":
            trees = self._arguments()
            return ("point", *trees) if len(trees) > 1 else trees[0]
        if not self.rest or self._depth > _DEEPEST:
            raise ValueError
        self._depth += 1
        tree = self._applied(self.rest.pop())
        self._depth -= 1
        return tree

    def _applied(self, symbol: Symbol) -> Tree:
        match symbol.kind:
            case kind if kind in PREFIXES:
                return (_operator(symbol), self._atom())
            case "root":
                degree = self._atom()
                return ("**", self._atom(), ("/", ONE, degree))
            case "log" | "ln":
                usual = EULER if symbol.kind == "ln" else Fraction(10)
                base = self._atom() if self._take("base") else usual
                is_bracketed = self.rest and self.rest[-1].kind == "("
                return ("log", self._atom() if is_bracketed else self._power(), base)
            case "function":
                trees = [LETTER + symbol.name, *self._arguments()]
                return ("call", *trees)
            case "binom":
                total, taken = self._arguments()
                return ("choose", total, taken)
            case kind if kind in FUNCTIONS:
                first, second, *rest = self._arguments()
                return reduce(lambda a, b: (_operator(symbol), a, b), (second, *rest), first)
        raise ValueError

    def _arguments(self) -> list[Tree]:
        trees = [self.sum()] if self._take("(") else []
        while trees and self._take(","):
            trees.append(self.sum())
        if not trees or not self._take(")"):
            raise ValueError
        return trees


def _operator(symbol: Symbol) -> Operator:
    return cast(Operator, symbol.kind)
