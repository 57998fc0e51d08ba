"""One value, and whether it is the solution. Only what is no plain number needs SymPy."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from template_lens.text.arithmetic.notation import ENGLISH, Notation
from template_lens.text.arithmetic.numbers import decimal_places, parse_number
from template_lens.text.arithmetic.scales import scale_between
from template_lens.text.bounded import Unfinished, bounded
from template_lens.text.english.conclusions import FUNCTIONS, LIST_MARK, UNITS

# No final value is longer, and longer ones are costly to read.
MAX_LENGTH = 600

_PARTS = re.compile(r"\(?([-+]?) ?(.+?)( ?[^\W\d_]{2,12}| ?[万萬亿億])?( ?%)?\)?")
_FRACTION = re.compile(
    r"(\d+)?? ?\\frac ?(?:\{ ?(-?[\d.,]+) ?\}|(\d)) ?(?:\{ ?(-?[\d.,]+) ?\}|(\d))"
    r"|()(-?[\d.]+)() ?/ ?(-?[\d.]+)()"
)
_EXPONENT = re.compile(r"([\d.]+)(?:[eE]| ?(?:\\times|\\cdot|[×*·]) ?10\^)\{?([-+]?\d{1,3})\}?")
_REPEATING = re.compile(r"(\d*)\.(\d*)\\(?:overline|bar)\{(\d+)\}")
_SUM = re.compile(r"-?[\d.,/]+%?(?: ?(?:[-+*×÷]|\\times|\\div| /) ?[\d.,/]+%?)+")
_LONG = re.compile(r"\d{31,}|\d*\.\d{13,}")
_UNIT = re.compile(
    " ?(?:" + "|".join(f"(?P<{name}>{name}|{spelled})" for name, spelled in UNITS.items()) + r")\b",
    re.IGNORECASE,
)
_COMMAND = re.compile(rf"\\(?:begin|end)\{{\w+\}}|\\[a-zA-Z]+|{FUNCTIONS}")
# A time or a ratio, a date, digits side by side, another base, and an unfinished decimal.
_NO_ARITHMETIC = re.compile(r"\d ?: ?\d|\d/\d+/\d|\d-\d+-\d|(?<![\^\w])\d+ \d|\d_|\b0\d|\.\.|…")
_NAME = re.compile(r"(?:[a-zA-Zα-ω]|\\[a-zA-Z]+)(?:_\{?\w+\}?)?'?(?:\([^()]*\))?")
# With this many places, a decimal was cut from a longer one.
_FLOAT_PLACES, _CUT_PLACES = 12, 5


class Value(NamedTuple):
    text: str
    number: Fraction | None
    # The decimal places with which it is written.
    places: int = 0
    percent: bool = False
    # The word that multiplies it, and by how much. `number` includes that.
    scale: tuple[str, int] = ("", 1)
    unit: str | None = None


def read_value(text: str, after: str = "", notation: Notation = ENGLISH) -> Value:
    """The value of a plain expression. Only one that is a single number gets a `number`."""
    text = re.sub(r"\A\{([^{},]*)\}\Z", r"\1", text.strip())
    value = Value(text, None, unit=unit_of(after))
    parts = _PARTS.fullmatch(text) if len(text) <= MAX_LENGTH else None
    if parts is None or text.startswith("(") != text.endswith(")"):
        return value
    sign, digits, word, percent = parts.groups(default="")
    scale = scale_between("", f" {word.strip()}") if word else 1
    # Between brackets, a comma parts a pair.
    is_pair = text.startswith("(") and "," in text
    number = None if is_pair or (word and scale == 1) else _number(digits, notation)
    if number is None:
        return value
    return value._replace(
        number=(-number if sign == "-" else number) * scale,
        places=len(digits.partition(".")[2])
        if _LONG.fullmatch(digits)
        else decimal_places(digits, notation) * (scale == 1),
        percent=bool(percent),
        scale=(word.strip(), scale),
    )


def is_sum(text: str) -> bool:
    """Whether a text is arithmetic that has yet to be done."""
    return _SUM.fullmatch(text) is not None


def unit_of(after: str) -> str | None:
    found = _UNIT.match(after)
    return found.lastgroup if found else None


def _number(text: str, notation: Notation) -> Fraction | None:
    if _LONG.fullmatch(text):
        return Fraction(text)
    if parts := _REPEATING.fullmatch(text):
        whole, fixed, period = parts.groups()
        repeating = Fraction(int(period), 10 ** len(period) - 1)
        return (int(whole + fixed or 0) + repeating) / Fraction(10 ** len(fixed))
    if parts := _EXPONENT.fullmatch(text):
        number = parse_number(parts[1])
        return number and number * Fraction(10) ** int(parts[2])
    if parts := _FRACTION.fullmatch(text):
        *whole, above, below = (parse_number(part, notation) for part in parts.groups() if part)
        if above is None or not below or (whole and not 0 < above / below < 1):
            return None
        return above / below + (whole[0] or 0 if whole else 0)
    return parse_number(text, notation) if not text[0].isalpha() else None


def _same_number(one: Value, other: Value) -> bool:
    """Equal, or one is a fair rounding of the other: 0.67 for 2/3, but not 0.7."""
    if one.number is None or other.number is None:
        return False
    return one.number == other.number or _rounds(one, other) or _rounds(other, one)


def _rounds(short: Value, exact: Value) -> bool:
    assert short.number is not None and exact.number is not None
    error, step = abs(short.number - exact.number), Fraction(1, 10**short.places)
    # Floating point leaves 0.30000000000000004, with no digits of meaning at its end.
    if short.places > _FLOAT_PLACES and error <= abs(exact.number) / 10**14:
        return True
    # 0.25 is no rounding of 0.254, which could have been written out.
    never_ends = 10**20 % exact.number.denominator != 0 or exact.places >= _CUT_PLACES
    has_two_digits = abs(short.number) >= 10 * step
    is_near = error <= step / 2 or (short.places >= _CUT_PLACES and error < step)
    is_shorter = not exact.places or short.places < exact.places
    return short.places >= 2 and never_ends and has_two_digits and is_near and is_shorter


def result_of(expression: str, prompt: str = "") -> str:
    """The end of an equation that works a value out, as "x = 3 + 4 = 7" does and "2x = 6" not."""
    *sides, right = re.split(r"(?<![<>!])=", expression)
    left, *middle = sides or [""]
    if _NAME.fullmatch(right.strip()) and read_value(left).number is not None and not middle:
        return left.strip()
    is_working = middle or not re.search("[a-zA-Z]", _COMMAND.sub("", left))
    is_named = _NAME.fullmatch(left.strip()) or not re.search(r"\d", left)
    is_asked = _bare(left) in _bare(prompt) and f"{_bare(left)}=" not in _bare(prompt)
    is_list = any(map(LIST_MARK.search, middle)) and read_value(middle[-1]).number is None
    return right.strip() if (is_working or is_named or is_asked) and not is_list else expression


def is_solution(value: Value, solution: Value, prompt: str, notation: Notation) -> bool:
    if value.unit and solution.unit and value.unit != solution.unit:
        return False
    if value.number is not None and solution.number is not None:
        return any(
            _same_number(reading, solution) for reading in _readings(value, solution, prompt)
        )
    if _bare(value.text) == _bare(solution.text):
        return True
    items = [read_value(item, "", notation) for item in LIST_MARK.split(value.text)]
    if solution.number is not None and " " in value.text and all(i.number for i in items):
        # "1/2, or 50%" is one value said twice.
        return all(is_solution(item, solution, prompt, notation) for item in items)
    given, wanted = _as_symbols(value), _as_symbols(solution)
    return bool(given and wanted) and _are_equal(given, wanted)


@lru_cache(maxsize=1024)
def _are_equal(given: str, wanted: str) -> bool:
    try:
        return bool(bounded("template_lens.text.grading.equality:are_equal", given, wanted))
    except Unfinished:
        return False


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
    """Without the spaces and the braces that mean nothing, and a time's leading zero."""
    text = re.sub(r"_\{(\d+)\}", r"_\1", text)
    return re.sub(r"(?<!\d)\s+|\s+(?!\d)|\A0(?=\d:)", "", text)


def _as_symbols(value: Value) -> str:
    """The value as the reader of maths should get it. Empty where that would misread it."""
    if value.number is not None:
        is_decimal = value.places and re.fullmatch(r"-?\d*\.\d+", value.text)
        return value.text if is_decimal else str(value.number / (100 if value.percent else 1))
    text = LIST_MARK.sub(lambda mark: mark[0] if mark[0] == "," else ", ", value.text)
    is_prose = re.search(r"[^\W\d_]{4}", _COMMAND.sub(" ", text))
    return "" if is_prose or _NO_ARITHMETIC.search(text) else text
