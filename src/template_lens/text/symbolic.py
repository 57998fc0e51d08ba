"""LaTeX and plain maths, read as SymPy objects by latex2sympy2_extended.

Reading can hang, as all of SymPy can, so call it only from a function that `bounded` runs. The
text goes through a grammar and never to `sympify`, which would run it as code.
"""

import re
from collections.abc import Collection
from fractions import Fraction
from functools import lru_cache
from typing import Any

import regex
import sympy
from latex2sympy2_extended.latex2sympy2 import ConversionConfig, _Latex2Sympy

MAX_LENGTH = 600

_NAMES = r"sqrt|arc(?:sin|cos|tan)|sin|cos|tan|cot|sec|csc|log|ln|exp|gcd|lcm|max|min|pi"
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_SIGNS = str.maketrans(
    {"×": r"\times ", "·": r"\cdot ", "⋅": r"\cdot ", "÷": r"\div ", "±": r"\pm ", "−": "-"}
    | {"≤": r"\le ", "≥": r"\ge ", "≠": r"\ne ", "∈": r"\in ", "∪": r"\cup ", "∩": r"\cap "}
    | {"π": r"\pi ", "∞": r"\infty ", "√": r"\sqrt ", "°": r"^\circ "}
)
_GROUP = r"\((?:[^()]|\([^()]*\))*\)"
# From plain maths, and loose LaTeX, to what the grammar takes. In order.
_SPELLINGS = (
    (r"\\[dtc]frac", r"\\frac"),
    (r"\\[dt]binom", r"\\binom"),
    (r"\\(?:left|right|[bB]igg?[lr]?|displaystyle|limits)(?![a-zA-Z])|\\!", ""),
    (r"(?<!\\)\\[,;: ]|\\q?quad|~", " "),
    (r"(?<=\d)\{,\}(?=\d{3})", ""),
    (r"\*\*", "^"),
    (r"<=", r"\\le "),
    (r">=", r"\\ge "),
    (rf"(?<![\\a-zA-Z])({_NAMES})(?![a-zA-Z])", r"\\\1"),
    (rf"(\\sqrt|\^) *({_GROUP}|-?\d+(?:\.\d+)?)", r"\1{\2}"),
    (r"\\sqrt *([a-zA-Z]|\\pi)", r"\\sqrt{\1}"),
    (r"(\\frac|\\binom) *(\w) *", r"\1{\2}"),
    (r"((?:\\frac|\\binom) *\{(?:[^{}]|\{[^{}]*\})*\}) *(\w)", r"\1{\2}"),
    (r"(?<![\w.^_}])(\d+) *(\\frac\{\d+\}\{\d+\})", r"(\1+\2)"),
    (r"(?<![\w.^_}/])(\d+) +(\d+/\d+)", r"(\1+\2)"),
    (r"(\d*\.?\d+) *\\?%", r"(\\frac{\1}{100})"),
    (r"(\\(?:pi|alpha|beta|theta|lambda|mu|omega|phi)) *\(", r"{\1}("),
    (r"\^ *(?:\\circ|\{ *\\circ *\})", r"\\degrees "),
)
_SCRIPT = r"(?:[_^](?:\{(?:[^{}]|\{[^{}]*\})*\}|\w))"
# A command, to be left alone, or a letter with its scripts and any bracket after it.
_LETTER = re.compile(
    rf"\\(?:begin|end|text\w*|math\w+|operatorname|variable)\{{[^{{}}]*\}}|\\[a-zA-Z]+{_SCRIPT}*"
    rf"|(?P<letter>[a-zA-Z])(?P<scripts>{_SCRIPT}*)(?P<bracket> *\()?"
)
_CALL = regex.compile(r"(?<!\\[a-zA-Z]*)([a-zA-Z])(\^\{-1\})? *(\((?:[^(),]|(?3))*+\))")
_CALLED = "called"
_DECIMAL = re.compile(r"(?<![\d.])\d*\.\d+")
_GROUPED = re.compile(r"(?<![\d,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])")
_BASE = re.compile(r"(?<![\w.])(\d+)_(?:\{(\d+)\}|(\d))")


def read(text: str, functions: Collection[str] = "fgh", degrees: bool = False) -> Any:
    """The unevaluated SymPy object that a text writes, or None if it cannot be read.

    Decimals are exact, and letters keep their case. `e` is Euler's number, and `i` a symbol. A
    chain such as `a = b < c` is an `And`, whose `_unsorted_args` keep their order. `(1, 2)` is an
    open `Interval` where it can be one, and else a `Tuple`.

    Args:
        text: One expression, relation or list, without its `$` signs.
        functions: The letters that are applied to a bracket after them. Others multiply it.
        degrees: Whether 30° is π/6, and not 30.
    """
    if len(text) > MAX_LENGTH:
        return None
    return _read(text, frozenset(functions), degrees)


@lru_cache(maxsize=4096)
def _read(text: str, functions: frozenset[str], degrees: bool) -> Any:
    try:
        return _Reader(config=ConversionConfig(lowercase_symbols=False)).parse(
            _as_latex(text, functions, degrees)
        )
    except MemoryError:
        raise
    except Exception:  # The library raises a bare Exception for what it cannot read.
        return None


def _as_latex(text: str, functions: frozenset[str], degrees: bool) -> str:
    text = re.sub("[⁰¹²³⁴-⁹⁻]+", lambda up: f"^{{{up[0].translate(_RAISED)}}}", text)
    text = text.translate(_SIGNS)
    for spelling, latex in _SPELLINGS:
        text = re.sub(spelling, latex, text)
    text = text.replace(r"\degrees ", r"\frac{\pi}{180}" if degrees else "")
    # Between brackets, a comma parts a pair.
    if not re.search(r"(?:[(\[]|\\\{)[^()\[\]]*,", text):
        text = _GROUPED.sub(lambda number: number[0].replace(",", ""), text)
    text = _BASE.sub(lambda number: str(int(number[1], int(number[2] or number[3]))), text)
    text = _DECIMAL.sub(_as_fraction, text)
    text = _LETTER.sub(lambda found: _as_variable(found, functions), _with_calls(text, functions))
    return re.sub(r"(?<!\\),", ", ", text)


def _as_fraction(decimal: re.Match[str]) -> str:
    above, below = Fraction(decimal[0]).as_integer_ratio()
    return rf"(\frac{{{above}}}{{{below}}})"


def _with_calls(text: str, functions: frozenset[str]) -> str:
    """The grammar takes `f(x + 1)` for a product, so the letter is marked for `_Reader`."""

    def marked(call: Any) -> str:
        letter, inverse, bracket = call.groups()
        argument = _with_calls(bracket, functions)
        if letter not in functions:
            return f"{letter}{inverse or ''}{argument}"
        return rf"(\variable{{{_CALLED}{letter}{'inverse' if inverse else ''}}}{argument})"

    return str(_CALL.sub(marked, text))


def _as_variable(found: re.Match[str], functions: frozenset[str]) -> str:
    """The grammar takes `d x` for a differential, `I` for √-1, and `x(x + 1)` for a call."""
    letter, scripts, bracket = found.group("letter", "scripts", "bracket")
    if letter is None or (bracket and letter in functions):
        return found[0]
    if letter in "dI" and not scripts.startswith("_"):
        letter = rf"\variable{{{letter}}}"
    return f"{{{letter}{scripts}}}(" if bracket else letter + scripts


class _Reader(_Latex2Sympy):  # type: ignore[misc]
    def convert_postfix_list(self, arr: list[Any], i: int = 0) -> Any:
        """Factors side by side. The library reads 3(4) as a mixed number, and gets 7."""
        first, *rest = map(self.convert_postfix, arr[i:])
        if isinstance(first, sympy.Symbol) and first.name.startswith(_CALLED):
            return sympy.Function(first.name.removeprefix(_CALLED))(*rest)
        for factor in rest:
            is_matrix = first.is_Matrix or factor.is_Matrix
            first = (self.mat_mul_flat if is_matrix else self.mul_flat)(first, factor)
        return first
