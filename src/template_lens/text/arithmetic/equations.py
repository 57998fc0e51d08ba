"""What is found in the maths that an answer writes out."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from template_lens.text.arithmetic.formula import Operator, Tree, compute, is_close

_COMPARISONS: dict[str, Callable[[Fraction, Fraction], bool]] = {
    "<": operator.lt,
    ">": operator.gt,
    "≤": operator.le,
    "≥": operator.ge,
    "≠": operator.ne,
}


class Equation(NamedTuple):
    result: int  # the word that holds the value
    tree: Tree  # over slots and other words
    true: bool


class Relation(NamedTuple):
    """Two sides over slots and number words, of which the sign is true in the original."""

    left: Tree
    right: Tree
    sign: str
    words: tuple[int, ...]  # the numerals of its statement. One of the question's has none.

    @property
    def gap(self) -> Tree:
        return ("-", self.left, self.right)

    def holds(self, values: Mapping[str, Fraction]) -> bool:
        left, right = compute(self.left, values), compute(self.right, values)
        if left is None or right is None:
            return False
        return _COMPARISONS.get(self.sign, is_close)(left, right)


@dataclass
class Arithmetic:
    # The numerals that their statements settle.
    equations: list[Equation] = field(default_factory=list)
    # What else the numerals must keep to, part by part.
    relations: list[Relation] = field(default_factory=list)
    # The statements as they are written, with values for their letters.
    tests: list[Relation] = field(default_factory=list)
    # Those of both kinds that hold a new numeral which they do not settle.
    open: list[Relation] = field(default_factory=list)
    # For each numeral, the words of the statement that holds it.
    statements: dict[int, range] = field(default_factory=dict)
    # For each number beside an operator, the first word of its expression.
    operands: dict[int, int] = field(default_factory=dict)
    factors: set[int] = field(default_factory=set)  # the operands that multiply or divide
    # Numbers that repeat the value of an expression in the sentence before.
    repeats: dict[int, Tree] = field(default_factory=dict)
    # Numbers that are called a greatest divisor or a least multiple, of numbers not beside them.
    divisors: dict[int, Operator] = field(default_factory=dict)
    unread: set[int] = field(default_factory=set)
    opaque: set[int] = field(default_factory=set)  # beside a function or sign that is not known
    arguments: set[int] = field(default_factory=set)  # in a side that applies a function
    has_formula: bool = False  # whether the question writes any maths out
    unread_slots: set[str] = field(default_factory=set)  # in such a statement of the question
    fixed: set[int] = field(default_factory=set)  # parts of names, such as subscripts
    new_exponents: set[Fraction] = field(default_factory=set)  # of letters, and not the question's
    general: set[int] = field(default_factory=set)  # the constants of a formula in letters
    final: list[int] = field(default_factory=list)  # the numerals of a value given as the answer
    # Their formulas over the slots, where the question's own maths has that value.
    asked: dict[int, Tree] = field(default_factory=dict)
    asked_slots: set[str] = field(default_factory=set)  # in the expression that is asked for
