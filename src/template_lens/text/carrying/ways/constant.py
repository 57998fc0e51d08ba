"""How likely a number is to be a constant that the question does not give."""

import re
from fractions import Fraction

from template_lens.text.arithmetic.formula import HUNDRED
from template_lens.text.arithmetic.numbers import SMALL
from template_lens.text.carrying.surroundings import Surroundings
from template_lens.text.carrying.ways.way import Basis, Scene, Way
from template_lens.text.carrying.weights import WEIGHTS
from template_lens.text.english.answers import COUNTED, ORDINAL_ENDINGS, OUTCOME, RESTATING
from template_lens.text.english.constants import states_conversion
from template_lens.text.english.word_lists import FUNCTION_WORDS

_USUAL_FACTORS = frozenset(map(Fraction, (2, 7, 12, 24, 52, 60, 100, 365, 1000)))
_NAMED = frozenset(map(Fraction, ("3.14", "3.142", "3.1416", "3.14159", "9.8", "9.81")))
_THEN_PERCENT = re.compile(r"[ )]*[=≈] ?(?:<<.*>>)?[\d.,]+ ?\\?%")


def as_constant(scene: Scene, index: int, seen: Surroundings) -> tuple[Basis, float]:
    """What speaks for it, and its prior."""
    passage, value = scene.passage, scene.value(index)
    text, is_operand = passage.text(index), index in scene.arithmetic.operands
    before, after = passage.before(index, 6).lower(), passage.after(index, 9)
    is_conversion = (
        states_conversion(before, value, after) and text + after[:12] not in scene.question
    )
    is_ordinal = (
        passage.text(index + 1) in ORDINAL_ENDINGS and text + after[:2] not in scene.question
    )
    is_half = seen.fraction is not None and seen.fraction[1] * 2 == 1 and value <= 2
    is_precision = after.startswith((" decimal place", " significant"))
    is_stated = is_precision or is_conversion or is_ordinal or (is_half and not scene.varies_a_half)
    is_exponent = is_operand and before.rstrip("{( ").endswith(("^", "**", "sqrt["))
    is_stated = is_stated or (is_exponent and (value == 2 or before.endswith("[")))
    if _counts_beside_formulas(scene, index):
        return "constant", WEIGHTS.certain
    if (
        is_stated
        or (index in scene.arithmetic.general and (value <= 4 or value not in scene.known))
        or value in _NAMED
        or (value == 100 and _makes_percent(scene, index, seen))
    ):
        return "constant", WEIGHTS.stated
    is_restated = text.isalpha() and passage.text(index - 1) in RESTATING
    if value in scene.implied or (is_exponent and value == 3) or is_restated or is_half:
        return "constant", WEIGHTS.implied_constant
    has_unit = passage.text(index + 1).isalpha() and "\n" not in passage.after(index, 1)
    is_outcome = not has_unit and OUTCOME.search(before)
    if value in (0, 1) and (is_operand or text.isalpha() or not is_outcome):
        return "constant", WEIGHTS.zero_or_one
    if value in _USUAL_FACTORS and index in scene.arithmetic.factors:
        # Outside English, the word that implies it may well have been missed.
        return "constant", 0.0 if passage.notation.english else WEIGHTS.zero_or_one
    # A small whole number is reached by chance, and often counts things that are only named.
    is_small = value.denominator == 1 and value <= SMALL
    if is_small and text.isalpha():
        return "constant", 0.0
    return "unknown", 0.0 if is_small and is_operand else WEIGHTS.unknown


def as_count(scene: Scene, index: int) -> list[Way]:
    """ "Four sides" may count things that the question does not, and equal a result by chance."""
    things, value = _counted(scene, index), scene.value(index)
    is_new = things and things[:-2] not in scene.question and value not in scene.given
    is_count = is_new and value in scene.known and not scene.arithmetic.has_formula
    return [Way(value, WEIGHTS.counted_things, "written")] if is_count else []


def _counted(scene: Scene, index: int) -> str | None:
    """The plural after a number in words."""
    passage = scene.passage
    found = passage.text(index).isalpha() and COUNTED.match(passage.after(index, 4).lower())
    return found[1] if found and found[1] not in FUNCTION_WORDS else None


def _counts_beside_formulas(scene: Scene, index: int) -> bool:
    """As "two vectors" does. A number that is taken from a formula is written in digits."""
    equal = (own for own in scene.givens if own.name and scene.value(index) in own.values)
    is_given = any(own.seen.unit for own in equal)
    return scene.arithmetic.has_formula and bool(_counted(scene, index)) and not is_given


def _makes_percent(scene: Scene, index: int, seen: Surroundings) -> bool:
    """Whether a 100 is the whole of "100%", "20/100", "100 - 20" or "0.2 * 100 = 20%"."""
    passage, percents = scene.passage, scene.percents
    above = [passage.value(index - back) for back in (2, 3)]
    is_under = passage.text(index - 1) in ("/", "{") and not percents.isdisjoint(above)
    is_whole = passage.text(index + 1) in tuple("-–−+") and passage.value(index + 2) in percents
    is_last_factor = (
        passage.text(index - 1) not in ("/", "{", "(") and index in scene.arithmetic.factors
    )
    gives_percent = is_last_factor and bool(_THEN_PERCENT.match(passage.after(index, 20)))
    return is_under or is_whole or gives_percent or (seen.percent and HUNDRED not in percents)
