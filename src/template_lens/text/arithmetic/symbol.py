"""One symbol of maths, and its kinds."""

from fractions import Fraction
from typing import NamedTuple

# An "operation" is one that the question may define, as with a star or a diamond.
OPERATORS = ("+", "-", "*", "/", "//", "**", "mod", "choose", "operation")
EQUALS = ("=", "≈", "≡")
SIGNS = (*EQUALS, "<", ">", "≤", "≥", "≠")
PREFIXES = ("sqrt", "cbrt", "abs", "floor", "ceil")
# Their arguments stand in one bracket. A "function" is named by a letter.
FUNCTIONS = ("gcd", "lcm", "min", "max", "binom", "function")
SUFFIXES = ("%", "!", "scale")
STARTS_OPERAND = (
    *("number", "constant", "variable", "(", "negative", "log", "ln", "root"),
    *PREFIXES,
    *FUNCTIONS,
)
ENDS_OPERAND = ("number", "constant", "variable", ")", *SUFFIXES)
INVERSE = "⁻¹"  # ends the name of a function's inverse


class Symbol(NamedTuple):
    # One of the kinds above; "base" (of a logarithm), "mixed" or ","; "unread"; "break" (between
    # clauses); or "word" (any other).
    kind: str
    word: int
    value: Fraction | None = None  # of a constant or a scale
    name: str = ""  # of a variable, a function or an operation
