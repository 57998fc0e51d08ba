"""Finding the arithmetic that an answer writes out, and what of it was not understood.

Each expression is compared with the one before it. Where the second is a lone number, the two
are an equation with a result. Where it is not, they are a relation, which variants must keep.
"""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from template_lens.text.arithmetic.expressions import Expression, find_expressions, parse_symbols
from template_lens.text.arithmetic.formula import ZERO, Tree, compute, is_close, names
from template_lens.text.arithmetic.lexer import read_symbols
from template_lens.text.arithmetic.passage import Passage, word_index
from template_lens.text.arithmetic.slips import is_plain_slip
from template_lens.text.arithmetic.solving import solve
from template_lens.text.arithmetic.symbol import OPERATORS, Symbol
from template_lens.text.arithmetic.units import unit_of
from template_lens.text.arithmetic.variables import Variables
from template_lens.text.english.answers import COMPARISONS
from template_lens.text.english.constants import unit_ratio

# How many words may stand for a sign of equality: "3 * 4, which comes to 12".
_LONGEST_VERB = 12
_COMPARISONS: dict[str, Callable[[Fraction, Fraction], bool]] = {
    "<": operator.lt,
    ">": operator.gt,
    "≤": operator.le,
    "≥": operator.ge,
}


class Equation(NamedTuple):
    result: int  # the word that holds the value
    tree: Tree  # over the words before it
    true: bool


class Relation(NamedTuple):
    """Two sides over number words, of which the sign is true in the original."""

    left: Tree
    right: Tree
    sign: str
    words: tuple[int, ...]  # the numbers that are written in it

    def holds(self, values: Mapping[str, Fraction]) -> bool:
        left, right = compute(self.left, values), compute(self.right, values)
        if left is None or right is None:
            return False
        return _COMPARISONS.get(self.sign, is_close)(left, right)


@dataclass
class Arithmetic:
    equations: list[Equation] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    # For each number beside an operator, the first word of its expression.
    operands: dict[int, int] = field(default_factory=dict)
    factors: set[int] = field(default_factory=set)  # the operands that multiply or divide
    # Numbers that repeat the value of an expression in the sentence before.
    repeats: dict[int, Tree] = field(default_factory=dict)
    unread: set[int] = field(default_factory=set)


def read_arithmetic(passage: Passage) -> Arithmetic:
    return _Reader(passage).read()


class _Reader:
    def __init__(self, passage: Passage) -> None:
        self._passage, self._values = passage, passage.values
        self._found = Arithmetic()
        self._variables = Variables(passage.values)

    def read(self) -> Arithmetic:
        expressions = find_expressions(read_symbols(self._passage))
        for expression in expressions:
            if _is_compound(expression.symbols):
                first = expression.symbols[0].word
                self._found.operands |= dict.fromkeys(expression.numbers, first)
                for pair in pairwise(own for own in expression.symbols if own.kind not in "()"):
                    kinds = {own.kind for own in pair}
                    if kinds == {"number"} or kinds & {"*", "/", "variable"}:
                        self._found.factors.update(own.word for own in pair)
        for left, right in pairwise(expressions):
            if right.sign is None:
                self._read_verb(left, right)
                self._read_comparison(left, right)
            elif left.has("variable") or right.has("variable"):
                self._read_algebra(left, right, right.sign)
            elif not self._read_true(left, right, right.sign):
                self._read_untrue(left, right)
        return self._found

    def _read_comparison(self, left: Expression, right: Expression) -> None:
        """ "42, which is less than 50"."""
        if not 3 <= len(right.gap) <= _LONGEST_VERB or not right.numbers:
            return
        wording = self._passage.before(right.numbers[0], 5)
        for sign, pattern in COMPARISONS.items():
            if pattern.search(wording):
                self._read_true(left, right, sign)

    def _sides(self, left: Expression, right: Expression) -> Iterator[tuple[Tree, Tree]]:
        """The ways in which two expressions may be meant, likeliest first."""
        endings = [tree for symbols in left.endings() for tree in _readings(symbols)]
        for opening in right.openings():
            for other in _readings(opening):
                yield from ((one, other) for one in endings)

    def _result(self, left: Tree, right: Tree) -> Equation | None:
        """The equation, true or not, if the right side is one number: "-5", "20%", "2 million"."""
        match right:
            case str() | ("-", Fraction(), str()) | ("*" | "/", str(), Fraction()):
                (name,) = names(right)
                if name in self._values and (tree := solve(left, right, name)) and names(tree):
                    is_true = self._passage.reads(word_index(name), compute(tree, self._values))
                    return Equation(word_index(name), tree, is_true)
        return None

    def _read_verb(self, left: Expression, right: Expression) -> None:
        """In any language, an expression that is followed by its value states it."""
        if len(right.gap) > _LONGEST_VERB or not _is_compound(left.symbols):
            return
        sentences = self._passage.sentence_of
        same_sentence = sentences[left.symbols[-1].word] == sentences[right.symbols[0].word]
        for one, other in self._sides(left, right):
            if isinstance(one, str) or compute(one, self._values) is None:
                continue
            if (equation := self._result(one, other)) and equation.true:
                if same_sentence:
                    self._found.equations.append(equation)
                else:
                    self._found.repeats[equation.result] = equation.tree
                return
        if same_sentence and len(right.numbers) == 1:
            self._read_remainder(left, right)
        first, second = parse_symbols(left.symbols), parse_symbols(right.symbols)
        if first is None or second is None or len(left.numbers) < 3:
            return
        if same_sentence and self._read_fraction(first, second):
            return
        # A formula may be simplified line by line, each line under the same name.
        relation = Relation(first, second, "=", (*left.numbers, *right.numbers))
        if any(symbol.kind == "=" for symbol in right.gap) and relation.holds(self._values):
            self._found.relations.append(relation)

    def _read_true(self, left: Expression, right: Expression, sign: str) -> bool:
        is_lone = not _is_compound(left.symbols) and not left.has("%")
        if is_lone and right.gap[0].kind == "word" and sign not in _COMPARISONS:
            # In "Cost of 5 pens = $5" the words are the left side.
            return (
                self._read_converted(left, right, sign)
                or len(right.gap) > 2
                or not _is_compound(right.symbols)
            )
        for one, other in self._sides(left, right):
            is_equality = sign not in _COMPARISONS
            equation = self._result(one, other) if is_equality else None
            if equation and equation.true:
                self._found.equations.append(equation)
                return True
            if is_equality and self._read_fraction(one, other):
                return True
            words = tuple(map(word_index, names(("-", one, other))))
            relation = Relation(one, other, sign, words)
            if equation is None and relation.holds(self._values):
                self._found.relations.append(relation)
                return True
        return self._read_remainder(left, right) or self._read_converted(left, right, sign)

    def _read_fraction(self, left: Tree, right: Tree, *, true: bool = True) -> bool:
        """In "1/2 + 1/8 = 5/8", the 5 and the 8 are results. In "12 + 6 = 36/2", neither is."""
        match right:
            case ("/", str(above), str(below)) if below in self._values:
                value, own = compute(right, self._values), compute(left, self._values)
                if value is None or own is None or value.denominator != self._values[below]:
                    return False
                if is_close(value, own) == true and names(left):
                    self._found.equations += [
                        Equation(word_index(above), ("numerator", left), true),
                        Equation(word_index(below), ("denominator", left), True),
                    ]
                    return True
        return False

    def _read_remainder(self, left: Expression, right: Expression) -> bool:
        """ "17 / 5 = 3 remainder 2", in any wording."""
        match parse_symbols(left.symbols), right.numbers:
            case ("/", a, b), [whole]:
                later = range(whole + 1, min(whole + 8, self._passage.sentence(whole).stop))
                rest = next((at for at in later if self._passage.value(at) is not None), None)
                trees: dict[int | None, Tree] = {whole: ("floor", ("/", a, b)), rest: ("mod", a, b)}
                results = [Equation(at, tree, True) for at, tree in trees.items() if at is not None]
                if len(results) == 2 and all(map(self._is_true, results)):
                    self._found.equations += results
                    return True
        return False

    def _read_converted(self, left: Expression, right: Expression, sign: str) -> bool:
        """An equation that is true in other units, or once it is rounded."""
        one, other = parse_symbols(left.symbols), parse_symbols(right.symbols, literal=True)
        if one is None or not isinstance(other, str) or sign in _COMPARISONS:
            return False
        trees: list[Tree] = [("round", one, ZERO)] if sign == "≈" else []
        units = [unit_of(self._passage, at) for at in (*left.numbers[-1:], word_index(other))]
        if ratio := unit_ratio(units[0], units[-1]):
            if isinstance(one, str) and self._values[one] == 1:  # "1 foot = 12 inches"
                return True
            trees.append(("*", one, ratio) if ratio > 1 else ("/", one, 1 / ratio))
        equations = (Equation(word_index(other), tree, True) for tree in trees)
        if equation := next(filter(self._is_true, equations), None):
            self._found.equations.append(equation)
        return equation is not None

    def _read_untrue(self, left: Expression, right: Expression) -> None:
        """A slip if nothing else could explain it, and otherwise something not understood."""
        one, other = parse_symbols(left.symbols), parse_symbols(right.symbols)
        value = (
            compute(one, self._values)
            if isinstance(one, tuple) and _is_compound(left.symbols)
            else None
        )
        if one and other and value is not None and is_plain_slip(self._passage, left, right, value):
            if equation := self._result(one, other):
                self._found.equations.append(equation)
                return
            if self._read_fraction(one, other, true=False):
                return
        # In "Cost of 5 pens = $15" the words are the left side.
        is_name = not _is_compound(left.symbols) and not left.has("unread", ")")
        # So are they in "2 * Tom's age = 16".
        is_name = is_name or (left.symbols[-1].kind in OPERATORS and not left.has("unread"))
        if not is_name and (one is not None or not _is_compound(right.symbols)):
            self._found.unread.update(right.numbers)

    def _read_algebra(self, left: Expression, right: Expression, sign: str) -> None:
        words = (*left.numbers, *right.numbers)
        for one, other in self._sides(left, right) if sign not in _COMPARISONS else ():
            sides = self._variables.read(one, other)
            if sides is not None:
                self._found.relations += [Relation(*pair, "=", words) for pair in sides]
                return
        if not left.numbers and _is_compound(right.symbols) and not right.has("variable"):
            return  # a formula in names, and then in numbers
        self._found.unread.update(words)

    def _is_true(self, equation: Equation) -> bool:
        return self._passage.reads(equation.result, compute(equation.tree, self._values))


def _readings(symbols: list[Symbol]) -> Iterator[Tree]:
    has_two = any(symbol.kind in ("%", "scale") for symbol in symbols)
    for literal in (True, False) if has_two else (False,):
        if (tree := parse_symbols(symbols, literal=literal)) is not None:
            yield tree


def _is_compound(symbols: list[Symbol]) -> bool:
    kinds = [
        symbol.kind for symbol in symbols if symbol.kind not in ("(", ")", "negative", "%", "scale")
    ]
    return len(kinds) > 1
