"""The program that symbolic.py starts. It answers each line [expression, solution, seconds].

It imports nothing of this package, and ends itself when a question takes too long.
"""

import faulthandler
import json
import re
import signal
import sys
from fractions import Fraction
from typing import Any

_DECIMAL = re.compile(r"(?<![\d.])\d*\.\d+")
# A decimal stands for an irrational number only with this many places, all of them right.
_ROUNDED = re.compile(r"-?\d*\.(\d{4,})")
_DIGITS = 60


def main() -> None:
    try:
        # The first use builds the parser, which no question should pay for.
        are_equal(r"\frac{\sqrt{4}}{2} + x", "(x + 1)")
    except Exception as error:
        print(" ".join(f"{type(error).__name__}: {error}".split()), flush=True)
        return
    print("ready", flush=True)
    for line in sys.stdin:
        expression, solution, seconds = json.loads(line)
        _end_after(seconds)
        try:
            equal = are_equal(expression, solution)
        except Exception:
            equal = False
        _end_after(0)
        print(json.dumps(equal), flush=True)


def _end_after(seconds: float) -> None:
    """Neither way needs the interpreter, which a huge power would hold. 0 calls it off."""
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


def are_equal(expression: str, solution: str) -> bool:
    import math_verify
    import sympy

    given, wanted = _parse(expression), _parse(solution)
    if given is None or wanted is None:
        return False
    if all(isinstance(side, sympy.Expr) and side.is_number for side in (given, wanted)):
        # math-verify calls any two tiny numbers equal, and 9% equal to 9.
        given, wanted = given.doit(), wanted.doit()
        if given == wanted or not (given.is_finite and wanted.is_finite):
            return bool(given == wanted)
        error = abs(given.evalf(_DIGITS) - wanted.evalf(_DIGITS))
        if rounded := _ROUNDED.fullmatch(expression) or _ROUNDED.fullmatch(solution):
            step = sympy.Rational(1, 10 ** len(rounded[1]))
            return bool(error <= step / 2 and abs(wanted) >= 100 * step)
        both_exact = given.is_Rational and wanted.is_Rational
        return not both_exact and bool(error <= abs(wanted.evalf()) / 10 ** (_DIGITS - 10))
    equal: bool = math_verify.verify(
        wanted, given, allow_set_relation_comp=True, timeout_seconds=None
    )
    return equal


def _parse(text: str) -> Any:
    import math_verify

    # Exact, so that nothing is rounded to zero.
    text = _DECIMAL.sub(_as_fraction, text)
    cleaning = math_verify.LatexNormalizationConfig(malformed_operators=True)
    found = math_verify.parse(
        rf"\boxed{{{text}}}",
        [math_verify.LatexExtractionConfig(boxed_match_priority=0, normalization_config=cleaning)],
        fallback_mode="no_fallback",
        extraction_mode="first_match",
        parsing_timeout=None,
    )
    return found[0] if found else None


def _as_fraction(decimal: re.Match[str]) -> str:
    above, below = Fraction(decimal[0]).as_integer_ratio()
    return rf"(\frac{{{above}}}{{{below}}})"


if __name__ == "__main__":
    main()
