"""A number as another spelling of a known one: 0.2 for 20%, the 3 of 3/4, 2,000,000."""

from collections.abc import Iterator
from fractions import Fraction

from template_lens.text.arithmetic.formula import HUNDRED, ONE, Operator, Tree
from template_lens.text.arithmetic.numbers import decimal_places
from template_lens.text.arithmetic.units import scale_of, unit_of
from template_lens.text.carrying.surroundings import Surroundings
from template_lens.text.carrying.ways.way import Scene, Way, value_name
from template_lens.text.carrying.weights import WEIGHTS
from template_lens.text.english.constants import unit_ratio


def respelled(scene: Scene, index: int, seen: Surroundings) -> Iterator[Way]:
    passage, value = scene.passage, scene.value(index)
    yield from _parts_of_fractions(scene, value, seen)
    yield from shares(scene, value)
    if (percent := abs(100 - value)) in scene.percents:
        rest: Tree = ("-" if value < 100 else "+", HUNDRED, value_name(percent))
        if seen.percent:
            yield Way(rest, WEIGHTS.complement, "implied")
        elif passage.value(index + 2) == 100:
            yield Way(rest, WEIGHTS.complement, "implied", "percent")
    if seen.percent and value / 100 in scene.known:
        yield _copy(("*", value_name(value / 100), HUNDRED))
    if value > 1 and passage.text(index - 1) in ("/", "÷", "{") and not seen.percent:
        # Dividing by 4 takes 1/4, or 25%.
        if 1 / value in scene.known:
            yield Way(("/", ONE, value_name(1 / value)), WEIGHTS.complement, "implied", "any")
        if 100 / value in scene.percents:
            tree: Tree = ("/", HUNDRED, value_name(100 / value))
            yield Way(tree, WEIGHTS.complement, "implied", "percent")
    if given := scene.scaled.get(value):
        yield _copy(("*", value_name(given.values[0]), Fraction(given.scale)))
    if (scale := scale_of(passage, index)) > 1 and value * scale in scene.known:
        yield _copy(("/", value_name(value * scale), Fraction(scale)))
    yield from _converted(scene, index)
    if value.denominator > 1 and decimal_places(passage.words[index], passage.notation) > 1:
        rounded = (own for own in scene.given if own != value and passage.reads(index, own))
        yield from (_copy(value_name(own)) for own in rounded)


def shares(scene: Scene, value: Fraction, *, is_fraction: bool = False) -> Iterator[Way]:
    """0.8 as 80%, or as what 20% or 1/5 leaves, and 1.2 as what they make."""
    if not 0 < value < 10:
        return
    if value * 100 in scene.percents:
        yield Way(("/", value_name(value * 100), HUNDRED), WEIGHTS.respelled, "copied", "percent")
    if value.denominator > 1 and value < 2:
        rest = abs(1 - value)
        sign: Operator = "-" if value < 1 else "+"
        if rest * 100 in scene.percents:
            tree: Tree = (sign, ONE, ("/", value_name(rest * 100), HUNDRED))
            yield Way(tree, WEIGHTS.complement, "implied", "percent")
        if (
            rest in scene.known
            and value not in scene.known
            and (is_fraction or value not in scene.implied)
        ):
            tree = (sign, ONE, value_name(rest))
            yield Way(tree, WEIGHTS.complement, "implied" if is_fraction else "guessed", "any")


def _parts_of_fractions(scene: Scene, value: Fraction, seen: Surroundings) -> Iterator[Way]:
    if seen.fraction is None:
        return
    is_above, fraction = seen.fraction
    if fraction.denominator == 1 or value != fraction.as_integer_ratio()[not is_above]:
        return
    # 0.16666666666666666 is 1/6 too.
    equal = (own for own in scene.given if own.denominator > 1 and abs(own - fraction) * 10**9 < 1)
    for way in (
        *(_copy(value_name(own)) for own in equal),
        *shares(scene, fraction, is_fraction=True),
    ):
        tree: Tree = ("numerator" if is_above else "denominator", way.tree)
        yield Way(tree, way.prior + WEIGHTS.same_fraction, way.basis, way.respells)


def _converted(scene: Scene, index: int) -> Iterator[Way]:
    """ "120 minutes" for the question's "2 hours", and ".05" for its "5 cents"."""
    value = scene.value(index)
    unit = unit_of(scene.passage, index) or ("$" if value < 1 else None)
    for known, known_unit in scene.measures if unit else ():
        ratio = unit_ratio(known_unit, unit)
        if ratio and known * ratio == value and known != 1:
            name = value_name(known)
            tree: Tree = ("*", name, ratio) if ratio > 1 else ("/", name, 1 / ratio)
            yield Way(tree, WEIGHTS.respelled, "implied")


def _copy(tree: Tree) -> Way:
    return Way(tree, WEIGHTS.respelled, "copied", "any")
