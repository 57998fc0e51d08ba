"""Text that is safe to print."""

import re

# Control codes other than tab and line feed, the marks that reorder a line, and lone surrogates.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with each control code spelled out, as `\\x1b`. Line breaks and tabs stay."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, limit: int | None = None) -> str:
    """Printable text for a label or a table cell: on one line, and at most `limit` long."""
    line = " ".join(printable(text).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1] + "…"


def counted(count: int, noun: str) -> str:
    """A count with its regular noun: 1 word, or 1,200 words."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
