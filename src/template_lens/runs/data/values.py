"""From a cell to a text, a final value or an id."""

import math
import re
import unicodedata

import regex

from template_lens.errors import TemplateLensError
from template_lens.text.problem import check_text

# GSM8K's calculator notes. Left in, they would make each result a copy of the note before it.
_NOTE = re.compile(r"<<(?=[^<>\n]{0,200}=)[-+*/().,=%$^ \dxeE]{1,200}>>")
_FINAL_LINE = re.compile(r"(?<!#)####[ \t]*([^\n#]{1,80})\Z")
_ANSWER_IS = re.compile(r"(the )?(final )?answer( is\b:?|:)\s*", re.IGNORECASE)
_SUM = re.compile(r"[\d)%]\s*[-+*/×x÷−]\s*[$(.\d]")
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|(?<![\\\p{L}])(?:\p{L}{2,}|I )")
_ESCAPES = {
    "\t": ("t", "a tab"),
    "\f": ("f", "a form feed"),
    "\b": ("b", "a backspace"),
    "\r": ("r", "a carriage return"),
    "\n": ("n", "a line break"),
}
# Tabs and line breaks occur in sound text, so only the remains of a known command count there.
_REMAINS = re.compile(
    r"\t(?:imes|heta|riangle|ext(?:bf|it|rm)?(?=\{)|ilde(?=\{)|an(?=\s?[(\\]))(?![a-z])"
    r"|\r(?:ight(?:arrow)?|angle|floor|ceil)(?![a-z])|\n(?:eq|abla|otin)(?![a-z])"
    r"|[\f\x08][a-z]{2,20}"
)


def as_text(cell: object, column: str) -> str | None:
    """The cell's text, or None if it is empty."""
    cell = unwrapped(cell)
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
    if re.search("[\ud800-\udfff]", text):
        raise TemplateLensError(
            f"{column} holds bytes that are not UTF-8. Save the whole file as UTF-8.", "broken line"
        )
    check_text(text, column)
    return as_typed(text).strip().strip("\x00").strip()


def as_typed(text: str) -> str:
    """Web pages and macOS spell the same text with other characters, which are other tokens."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def as_id(cell: object, column: str) -> str | None:
    text = as_text(cell, column)
    # A column of whole numbers with one gap is often saved as 1.0, 2.0.
    return text and re.sub(r"\A(\d+)\.0\Z", r"\1", text)


def edges(cell: object) -> tuple[str, str]:
    """The white space before a cell's text, and after it."""
    text = str(unwrapped(cell))
    return text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]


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
    if len(text) > 120 or "\n" in text or (re.search("[=≈]|approx", text) and _SUM.search(text)):
        return False
    text = without_lead_in(text)
    words = _WORD.findall(text)
    if len(words) < 2 or not text.startswith(words[0]):
        return len(words) <= 3
    is_sentence = text.endswith((".", "!", "。")) or any(map(str.isdigit, text))
    return len(words) <= 3 and not is_sentence


def without_lead_in(text: str) -> str:
    """The value in "The answer is 18."."""
    match = _ANSWER_IS.match(text)
    return text[match.end() :].removesuffix(".") if match else text


def unwrapped(cell: object) -> object:
    """SingleEq keeps its one solution in a list."""
    while isinstance(cell, list | dict) and len(cell) <= 1:
        cell = next(iter(cell.values() if isinstance(cell, dict) else cell), None)
    return cell


def lost_backslash(text: str) -> str | None:
    """A note on the first LaTeX command that an escape of JSON or TOML has spoiled."""
    if not (found := _REMAINS.search(text)):
        return None
    letter, character = _ESCAPES[found[0][0]]
    command = f"\\{letter}{found[0][1:]}"
    return (
        f"{command} was read as {character} and then {found[0][1:]!r}, because a backslash in "
        f"double quotes opens an escape. Double it (\\{command}), or use single quotes in TOML."
    )
