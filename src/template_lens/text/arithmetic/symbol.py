"""One symbol of arithmetic, and its kinds."""

from fractions import Fraction
from typing import NamedTuple

OPERATORS = ("+", "-", "*", "/", "//", "**", "mod")
SIGNS = ("=", "≈", "<", ">", "≤", "≥")
PREFIXES = ("negative", "sqrt", "cbrt", "abs", "floor", "ceil")
SUFFIXES = ("%", "!", "scale")
STARTS_OPERAND = ("number", "constant", "variable", "(", *PREFIXES)
ENDS_OPERAND = ("number", "constant", "variable", ")", *SUFFIXES)


class Symbol(NamedTuple):
    # One of the kinds above, or "unread", "break" (between clauses) or "word" (any other).
    kind: str
    word: int
    value: Fraction | None = None  # of a constant or a scale
    name: str = ""  # of a variable
