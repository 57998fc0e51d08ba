"""The unit, the scale or the name to which a number belongs."""

import re

from template_lens.text.arithmetic.notation import CURRENCY_SIGNS
from template_lens.text.arithmetic.numbers import scale_between
from template_lens.text.arithmetic.passage import Passage
from template_lens.text.english.spelling import singular
from template_lens.text.english.word_lists import UNITS

_SIGNS = tuple(CURRENCY_SIGNS)
_UNIT = re.compile(r"(?:[ -]|\\[, ]|\\(?:text|mathrm)\{)*(?!x\b)([^\W\d_]+)")


def unit_of(passage: Passage, index: int) -> str | None:
    """The unit of measure, or the currency, in which a number is given."""
    if passage.text(index - 1) in _SIGNS or passage.text(index + 1) in _SIGNS:
        return "$"
    found = _UNIT.match(passage.after(index, 7).lower())
    if found is None:
        return None
    unit = singular(found[1])
    # No list holds the units of other languages.
    return unit if unit in UNITS or len(unit) == 1 or not passage.notation.english else None


def scale_of(passage: Passage, index: int) -> int:
    return scale_between(passage.before(index, 1), passage.after(index, 4))


def is_in_name(passage: Passage, index: int) -> bool:
    """Whether a number is part of a name or a unit: "x_1", "CO2", "cm^2", a root's degree."""
    at = index - 1 - (passage.text(index - 1) == "{")
    before = passage.text(at)
    if before == "[":
        return passage.text(at - 1) == "sqrt"
    if before == "^":
        # Markup may stand between: "cm$^2$", "\text{cm}^2".
        texts = (passage.text(at - back) for back in range(1, 4))
        unit = next((own for own in texts if own not in ("}", "$", "\\", "(")), "")
        return unit == "m" or singular(unit) in UNITS
    is_glued = not passage.is_spaced(index) and at == index - 1
    is_command = passage.text(at - 1) == "\\"
    is_letters = before.isascii() and before.isalpha() and before != "x" and not is_command
    return before == "_" or (is_glued and is_letters and passage.words[at].strip().isupper())
