"""From a cell to the right final value."""

import re
import unicodedata
from collections.abc import Collection
from decimal import Decimal

import regex

from template_lens.runs.data import values

# What spreadsheets and data sets write where they have no solution.
_NO_VALUE = re.compile(
    r"nan|[-+]?inf(inity)?|n/a|null|#[a-z/0]+[!?]?|proof|not[ _]?found|tbd|todo|[-–—?]*",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[-+]?(\d{1,3}([, ]\d{3})+|\d+)?(\.\d+)?([eE][-+]?\d{1,2})?")
_COMMA_NUMBER = re.compile(r"[-+]?(\d{1,3}([. ]\d{3})+|\d+)(,\d+)?")
# Numbers such as 7,5 and 0,125 can only have a decimal comma; 1,250 may have either kind.
_DECIMAL_COMMA = re.compile(r"-?(0,\d+|[\d. ]+,(\d\d?|\d{4,})|\d+[. ]\d{3},\d+)")
_EITHER_WAY = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
# Beside such a solution, "1,2" is as likely to be a pair of values.
_NOT_FROM_A_SPREADSHEET = re.compile(r"[\\^(]|\d\.(?!\d{3}\b)\d|\d,\d+,\d")
_MONTH = (
    r"(?:jan|feb|mar|mrz|mär|apr|may|mai|jun|jul|aug|sep|oct|okt|nov|dec|dez"
    r"|janv|févr|mars|avr|juin|juil|août|sept|déc|ene|abr|ago|dic)\.?"
)
_DAY_AND_MONTH = re.compile(rf"\d\d?(-|\. ?){_MONTH}|{_MONTH}-\d\d?|\d\d?月\d\d?日", re.IGNORECASE)
_FULL_DATE = re.compile(
    rf"(\d\d?([-/.])(\d\d?|{_MONTH})\2(\d\d){{1,2}}|\d{{4}}([-/])\d\d?\5\d\d?)([ T]0?0:00(:00)?)?",
    re.IGNORECASE,
)
_BOX = regex.compile(
    r"\\[a-z]+\s*(?:(?P<braced>\{(?:\\.|[^{}]|(?&braced))*+\})|(?P<bare>[^\s${]{1,40})\$)"
)


def as_solution(text: str | None, decimal_comma: bool) -> str | None:
    """A final value, with a number in its one plain spelling: 1,200.0 is 1200."""
    text = values.without_lead_in(text or "")
    if _NO_VALUE.fullmatch(text):
        return None
    number = plain_digits(text)
    if decimal_comma and _COMMA_NUMBER.fullmatch(number):
        number = number.replace(".", "").replace(",", ".")
    if not is_number(number):
        return text
    plain = format(Decimal(re.sub("[, ]", "", number)), "f")
    return plain.rstrip("0").rstrip(".") if "." in plain else plain


def is_number(text: str) -> bool:
    # Leading zeros mean a code, such as a string of bits.
    return bool(_NUMBER.fullmatch(text) and re.match(r"[-+]?(?!0\d)\.?\d", text))


def alternatives(cell: object, *, in_log: bool) -> list[str] | None:
    """The texts of a cell that lists several right replies.

    A log's targets always are alternatives. Elsewhere, several numbers may all be asked for.
    """
    if isinstance(cell, dict):
        cell = cell.get("aliases") or cell.get("text")
    if not isinstance(cell, list) or len(cell) < 2:
        return None
    if any(type(member) not in (str, int, float) for member in cell):
        return None
    texts = [str(member).strip() for member in cell]
    numbers = {as_solution(text, False) for text in texts if is_number(text)}
    return texts if in_log or len(numbers) < 2 else None


def boxed(text: str) -> str | None:
    """What the last `\\boxed{...}` of a worked answer holds."""
    last = max(text.rfind("\\boxed"), text.rfind("\\fbox"))
    found = _BOX.match(text, last) if last >= 0 else None
    return (found["bare"] or found["braced"][1:-1].strip() or None) if found else None


def is_date(text: str, among_numbers: bool) -> bool:
    """Whether a spreadsheet made this of a fraction or a range. A full date may be meant."""
    return bool(_DAY_AND_MONTH.fullmatch(text) or (among_numbers and _FULL_DATE.fullmatch(text)))


def decimal_mark(solutions: Collection[str], separator: str) -> tuple[bool, tuple[str, ...]]:
    """Whether a column has decimal commas, and the notes that say so."""
    semicolons = separator == ";"
    telling = min(filter(_DECIMAL_COMMA.fullmatch, solutions), default=None)
    if telling and (semicolons or not any(map(_NOT_FROM_A_SPREADSHEET.search, solutions))):
        return True, (f"Reading the solutions with a decimal comma, because one is {telling}.",)
    remedy = "If that is wrong, write the solutions with a decimal point and no thousands mark."
    if telling:
        return False, (f"The solution {telling} is read as a list of values. {remedy}",)
    if semicolons and (unsure := min(filter(_EITHER_WAY.fullmatch, solutions), default=None)):
        return False, (
            f"The solution {unsure} is ambiguous in a table with semicolons, and is read as "
            f"{as_solution(unsure, False)}. {remedy}",
        )
    return False, ()


def plain_digits(text: str) -> str:
    """Full-width digits, no-break spaces and the minus sign, as ASCII."""
    plain = re.sub(r"[\s\uff0b-\uff19]", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    return plain.replace("−", "-")
