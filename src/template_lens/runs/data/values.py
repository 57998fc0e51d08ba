"""From a cell to a text, a final value or an id."""

import math
import re
import unicodedata
from decimal import Decimal

import regex

from template_lens.errors import TemplateLensError
from template_lens.runs.data.rows import MAX_TEXT_CHARACTERS

# GSM8K's calculator notes. Left in, they would make each result a copy of the note before it.
_NOTE = re.compile(r"<<(?=[^<>\n]{0,200}=)[-+*/().,=%$^ \dxeE]{1,200}>>")
_FINAL_LINE = re.compile(r"(?<!#)####[ \t]*([^\n#]{1,80})\Z")
_ANSWER_IS = re.compile(r"(the )?(final )?answer( is\b:?|:)\s*", re.IGNORECASE)
_EQUATION = re.compile(r"[\d)%]\s*[-+*/×x÷−]\s*[$(.\d]")
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|(?<![\\\p{L}])(?:\p{L}{2,}|I )")
_NO_VALUE = re.compile(r"nan|[-+]?inf(inity)?|n/a|null|#[a-z/0]+[!?]?|", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?(\d{1,3}([, ]\d{3})+|\d+)?(\.\d+)?([eE][-+]?\d{1,2})?")
_COMMA_NUMBER = re.compile(r"[-+]?(\d{1,3}([. ]\d{3})+|\d+)(,\d+)?")


def as_text(cell: object, column: str) -> str | None:
    """The cell's text, or None if it is empty."""
    cell = _unwrapped(cell)
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return None
    if isinstance(cell, bytes):
        cell = cell.decode(errors="surrogateescape")
    if isinstance(cell, list | dict):
        raise TemplateLensError(
            f"{column} holds several values, not one text. Name one with a dotted path, such as "
            f"{column}.{next(iter(cell)) if isinstance(cell, dict) else 0}.",
            "not text",
        )
    return checked(str(cell), column) or None


def checked(text: str, column: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise TemplateLensError(
            f"{column} has {len(text):,} characters, over the limit of {MAX_TEXT_CHARACTERS:,}. "
            "Shorten it.",
            "too long",
        )
    if re.search("[\ud800-\udfff]", text):
        raise TemplateLensError(
            f"{column} holds bytes that are not UTF-8. Save the whole file as UTF-8.", "broken line"
        )
    # Web pages and macOS spell the same text with other characters, which are other tokens.
    text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
    return text.strip().strip("\x00").strip()


def as_id(cell: object, column: str) -> str | None:
    text = as_text(cell, column)
    # A column of whole numbers with one gap is often saved as 1.0, 2.0.
    return text and re.sub(r"\A(\d+)\.0\Z", r"\1", text)


def without_notes(answer: str) -> str:
    return _NOTE.sub("", answer)


def split_final_line(answer: str) -> tuple[str, str | None]:
    """The reasoning, and the value on GSM8K's `####` line."""
    match = _FINAL_LINE.search(answer)
    if match is None or not is_final_value(match[1]):
        return answer, None
    return answer[: match.start()].rstrip(), match[1].strip()


def is_final_value(text: str) -> bool:
    """Whether a text is a bare result, such as "18", "$3.50", "7 apples" or "Paris"."""
    if len(text) > 120 or "\n" in text or ("=" in text and _EQUATION.search(text)):
        return False
    text = _bare(text)
    words = _WORD.findall(text)
    if len(words) < 2 or not text.startswith(words[0]):
        return len(words) <= 3
    is_sentence = text.endswith((".", "!", "。")) or any(map(str.isdigit, text))
    return len(words) <= 3 and not is_sentence


def as_solution(text: str | None, decimal_comma: bool) -> str | None:
    """A final value, with a number in its one plain spelling: 1,200.0 is 1200."""
    text = _bare(text or "")
    if _NO_VALUE.fullmatch(text):
        return None
    number = plain_digits(text)
    if decimal_comma and _COMMA_NUMBER.fullmatch(number):
        number = number.replace(".", "").replace(",", ".")
    # Leading zeros mean a code, such as a string of bits.
    if not _NUMBER.fullmatch(number) or not re.match(r"[-+]?(?!0\d)\.?\d", number):
        return text
    plain = format(Decimal(re.sub("[, ]", "", number)), "f")
    return plain.rstrip("0").rstrip(".") if "." in plain else plain


def plain_digits(text: str) -> str:
    """Full-width digits, no-break spaces and the minus sign, as ASCII."""
    plain = re.sub(r"[\s\uff0b-\uff19]", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    return plain.replace("−", "-")


def _bare(text: str) -> str:
    match = _ANSWER_IS.match(text)
    return text[match.end() :].removesuffix(".") if match else text


def _unwrapped(cell: object) -> object:
    """SingleEq keeps its one solution in a list."""
    while isinstance(cell, list | dict) and len(cell) <= 1:
        cell = next(iter(cell.values() if isinstance(cell, dict) else cell), None)
    return cell
