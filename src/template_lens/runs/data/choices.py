"""Multiple choice: the options that belong in a question, and the one that an index means."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from string import ascii_uppercase
from typing import Any

from template_lens.runs.data.columns import OPTION_NAMES, look_up, unpacked
from template_lens.runs.data.solutions import as_solution

_TELLING_ROWS = 10
_FITTING_SHARE = 0.9


def options_of(fields: Any) -> dict[str, str]:
    """A row's options by their labels: a list, ARC's lists of texts and labels, or a mapping."""
    for name in OPTION_NAMES:
        if options := _labelled(unpacked(look_up(fields, name))):
            return options
    letters = takewhile(fields.get, ascii_uppercase) if isinstance(fields, Mapping) else ()
    return _labelled([fields[letter] for letter in letters], fewest=4)


def missing_options(question: str, fields: object) -> str:
    """The row's options as lines to put after its question. Empty if that lists them."""
    options = options_of(fields)
    if listed_in(question) and all(text in question for text in options.values()):
        return ""
    return "".join(f"\n{label}. {text}" for label, text in options.items())


def listed_in(text: str, options: Sequence[str] = ()) -> int:
    """Where the line of a text's last option ends: that of "A. ... B. ...", or of these. Or 0."""
    ends = _ends(text, (rf"(?<![^\s(]){letter}[.):]\s" for letter in ascii_uppercase))
    if len(ends) < 2:
        ends = _ends(text, map(re.escape, options))
        if len(ends) < max(2, len(options)):
            return 0
    return ends[-1] + len(text[ends[-1] :].partition("\n")[0])


def by_index(solution: object, options: Sequence[str], first: int = 0) -> str | None:
    number = as_solution(str(solution).strip(), decimal_comma=False) or ""
    index = int(number) - first if re.fullmatch(r"[0-9]{1,3}", number) else -1
    return options[index] if 0 <= index < len(options) else None


def first_index(solutions: Sequence[tuple[object, Sequence[str]]]) -> int | None:
    """0 or 1 if these solutions, each beside its row's options, are indices that count from it."""
    rows = [(cell, options) for cell, options in solutions if options]
    # In a few rows, an index may be among small numbers by chance. Then its type decides.
    is_telling = len(rows) >= _TELLING_ROWS or all(isinstance(cell, str) for cell, _ in rows)
    if is_telling and all(str(cell).strip() in options for cell, options in rows):
        return None
    fitting = [sum(by_index(*row, first) is not None for row in rows) for first in (0, 1)]
    return fitting.index(max(fitting)) if max(fitting) >= _FITTING_SHARE * len(rows) else None


def _ends(text: str, patterns: Iterable[str]) -> list[int]:
    """Where each pattern ends, for as long as they follow one another."""
    ends: list[int] = []
    for pattern in patterns:
        if not (found := re.compile(pattern).search(text, ends[-1] if ends else 0)):
            break
        ends.append(found.end())
    return ends


def _labelled(cell: object, fewest: int = 2) -> dict[str, str]:
    labels: Any = ascii_uppercase
    if isinstance(cell, Mapping) and isinstance(cell.get("text"), list):
        labels, cell = cell.get("label") or labels, cell["text"]
    elif isinstance(cell, Mapping) and all(len(str(label)) == 1 for label in cell):
        labels, cell = list(cell), list(cell.values())
    if not isinstance(cell, list) or not isinstance(labels, Sequence):
        return {}
    if not fewest <= len(cell) <= len(labels) or any(
        type(o) not in (str, int, float) for o in cell
    ):
        return {}
    # AQuA writes each option with its label: "A)21".
    return {
        str(label): re.sub(rf"\A\(?{re.escape(str(label))}\s?\)\s*", "", str(option).strip())
        for label, option in zip(labels, cell, strict=False)
    }
