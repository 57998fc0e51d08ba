"""Whether a final value is the solution. Numbers are compared here, and the rest by math-verify."""

import re

from template_lens.text.arithmetic.notation import Notation
from template_lens.text.english.conclusions import FUNCTIONS, LIST_MARK
from template_lens.text.grading import symbolic
from template_lens.text.grading.values import MAX_LENGTH, Value, read_value, same_number, unit_of

_COMMAND = re.compile(rf"\\(?:begin|end)\{{\w+\}}|\\[a-zA-Z]+|{FUNCTIONS}")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_LATEX = str.maketrans(
    {"×": r"\times ", "·": r"\cdot ", "⋅": r"\cdot ", "÷": r"\div ", "π": r"\pi ", "∞": r"\infty "}
    | {"≤": r"\le ", "≥": r"\ge ", "±": r"\pm ", "∪": r"\cup ", "√": r"\sqrt "}
)
# A time or a ratio, a date, digits side by side, another base, and an unfinished sum or decimal.
_NO_ARITHMETIC = re.compile(
    r"\d ?: ?\d|\d/\d+/\d|\d-\d+-\d|(?<![\^\w])\d+ \d|\d_|\b0\d|\.\.|…|\A[*/×÷·]|[-+*/×÷=]\Z"
)
_NAME = re.compile(r"(?:[a-zA-Zα-ω]|\\[a-zA-Z]+)(?:_\{?\w+\}?)?(?:\([^()]*\))?")


def result_of(expression: str, prompt: str = "") -> str:
    """The end of an equation that works a value out, as "x = 3 + 4 = 7" does and "2x = 6" not."""
    left, *middle, right = _sides(expression)
    is_working = middle or not re.search("[a-zA-Z]", _COMMAND.sub("", left))
    is_named = _NAME.fullmatch(left.strip()) or not re.search(r"\d", left)
    is_asked = _bare(left) in _bare(prompt) and f"{_bare(left)}=" not in _bare(prompt)
    is_list = any(LIST_MARK.search(side) for side in middle) and not _is_number(middle[-1])
    return right.strip() if (is_working or is_named or is_asked) and not is_list else expression


def _sides(expression: str) -> list[str]:
    sides = re.split(r"(?<![<>!])=", expression)
    return sides if len(sides) > 1 else ["", expression]


def _is_number(text: str) -> bool:
    return read_value(text).number is not None


def is_solution(value: Value, solution: Value, prompt: str, notation: Notation) -> bool:
    if value.unit and solution.unit and value.unit != solution.unit:
        return False
    if value.number is not None and solution.number is not None:
        return any(same_number(reading, solution) for reading in _readings(value, solution, prompt))
    if _bare(value.text) == _bare(solution.text):
        return True
    items = [read_value(item, "", notation) for item in LIST_MARK.split(value.text)]
    if solution.number is not None and " " in value.text and all(i.number for i in items):
        # "1/2, or 50%" is one value said twice.
        return all(is_solution(item, solution, prompt, notation) for item in items)
    if solution.number is not None and re.search("[a-df-hj-zA-Z]", _COMMAND.sub("", value.text)):
        return False
    given, wanted = _latex(value), _latex(solution)
    if not given or not wanted or not _are_alike(given, wanted):
        return False
    return symbolic.are_equal(given, wanted)


def _readings(value: Value, solution: Value, prompt: str) -> list[Value]:
    """A data set writes 25% as 25 or as 0.25, and leaves out a question's own "million"."""
    assert value.number is not None
    readings = [value]
    if value.percent and not solution.percent:
        readings.append(value._replace(number=value.number / 100, places=value.places + 2))
    if solution.percent and not value.percent:
        readings.append(value._replace(number=value.number * 100, places=max(value.places - 2, 0)))
    word, scale = value.scale
    if word and word in prompt:
        readings.append(value._replace(number=value.number / scale))
    return readings


def _bare(text: str) -> str:
    """Without the spaces that mean nothing, and a time's leading zero."""
    return re.sub(r"(?<!\d)\s+|\s+(?!\d)|\A0(?=\d:)", "", text)


def _latex(value: Value) -> str | None:
    """The value as math-verify should read it, or None where it would misread it."""
    if value.number is not None:
        is_decimal = value.places and re.fullmatch(r"-?\d*\.\d+", value.text)
        number = value.number / (100 if value.percent else 1)
        return value.text if is_decimal else rf"\frac{{{number.numerator}}}{{{number.denominator}}}"
    text = re.sub(r"[⁰¹²³⁴-⁹]+", lambda up: f"^{{{up[0].translate(_SUPERSCRIPTS)}}}", value.text)
    text = re.sub(rf"(?<![\\a-z])({FUNCTIONS})", r"\\\1", text.translate(_LATEX))
    text = re.sub(r"(\\sqrt|\^) ?(?:\(([^()]*)\)|(-?\d+(?:\.\d+)?))", r"\1{\2\3}", text)
    if not text.startswith(("(", "[")):
        text = re.sub(r"(?<=\d)(?:,|\{,\})(?=\d{3}(?!\d))", "", text)
    text = LIST_MARK.sub(",", text)
    words = re.findall("[^\\W\\d_]{2,}", _COMMAND.sub(" ", text))
    is_prose = any(len(word) > 3 or unit_of(word) for word in words)
    if len(text) > MAX_LENGTH or is_prose or _NO_ARITHMETIC.search(text):
        return None
    # math-verify takes R for r.
    return re.sub(r"(?<![\\a-zA-Z])([A-Z])(?![a-zA-Z_])", r"\1_{0}", text)


def _are_alike(given: str, wanted: str) -> bool:
    """math-verify overlooks a pair's order, and the left of an equation."""
    if "=" in given and "=" not in wanted and "," not in given:
        return False
    pairs = [bool(re.fullmatch(r"[(\[].*,.*[)\]]", text)) for text in (given, wanted)]
    return pairs[0] == pairs[1] or bool(re.search(r"[<>=]|\\[lg]e|\\in\b", given + wanted))
