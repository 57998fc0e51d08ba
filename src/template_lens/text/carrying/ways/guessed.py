"""A number with no equation, as a short expression over the values that are known."""

from fractions import Fraction
from itertools import islice

from template_lens.text.arithmetic.formula import HUNDRED, ONE, Tree, names, subtrees
from template_lens.text.arithmetic.numbers import decimal_places
from template_lens.text.arithmetic.search import explain
from template_lens.text.carrying.ways.way import Scene, Way, value_name
from template_lens.text.carrying.weights import WEIGHTS
from template_lens.text.english.answers import OPERATION_CUES

_MOST_GUESSES = 3
_LATEST_TERMS = 7
_MOST_TERMS = 24


def guessed(scene: Scene, index: int, *, only_near: bool) -> list[Way]:
    """With `only_near`, the operands must stand in the number's own sentence."""
    value, near = scene.value(index), _values_in(scene, index, scene.lately(index, 0))
    latest = islice(reversed(scene.known), _LATEST_TERMS)
    terms = near if only_near else [*near, *latest, *scene.given, *sorted(scene.implied), ONE]
    found = _search(scene, index, [own for own in terms if own != value and 0 < own < 10**30])
    ways = [
        Way(
            tree,
            WEIGHTS.guessed_operand * len(names(tree)),
            "implied" if _is_confirmed(scene, index, tree) else "guessed",
        )
        for tree in found
    ]
    return sorted(ways, key=lambda way: (-way.prior, way.basis == "guessed"))[:_MOST_GUESSES]


def _values_in(scene: Scene, index: int, words: range) -> list[Fraction]:
    """The known values that stand among these words, before a number."""
    values = (scene.value(at) for at in scene.before(index, 30) if at in words)
    return [value for value in values if value in scene.known]


def _search(scene: Scene, index: int, values: list[Fraction]) -> list[Tree]:
    if not values:
        return []
    value, passage = scene.value(index), scene.passage
    terms = {value_name(own): float(own) for own in islice(dict.fromkeys(values), _MOST_TERMS)}
    found: list[Tree] = [
        ("/", ("*", value_name(value * 100 / percent), value_name(percent)), HUNDRED)
        for percent in sorted(scene.percents.intersection(values))
        if value * 100 / percent in scene.known
    ]
    found = found or explain(float(value), terms, 1e-9 * max(float(value), 1))
    places = decimal_places(passage.words[index], passage.notation)
    return found or (explain(float(value), terms, 10.0**-places / 2) if places > 1 else [])


def _is_confirmed(scene: Scene, index: int, tree: Tree) -> bool:
    """Whether the wording asks for this very operation."""
    used, lately = set(names(tree)), scene.lately(index, 1)
    is_spelled = scene.passage.text(index).isalpha()
    if index in scene.arithmetic.operands or value_name(ONE) in used or is_spelled:
        return False
    is_near = used <= set(map(value_name, _values_in(scene, index, lately)))
    words = lately if is_near else scene.lately(index, 0)
    wording = "".join(scene.passage.words[words.start : words.stop]).lower()
    if len(used) > 1 and used == set(map(value_name, scene.given)):
        wording += " " + scene.question
    match tree:
        case ("/", ("*", _, _), Fraction()):
            return "%" in wording
        case ("*", str(), str()) if is_near and len(used) == 2:
            return True  # in any language, "2 cans of 3 make 6"
        case (operator, str(), str()) if any(
            (own, operator in "*/") in scene.roles for own in used
        ):
            return True
    operators = {part[0] for part in subtrees(tree) if isinstance(part, tuple)}
    return len(operators) == 1 and bool(OPERATION_CUES[operators.pop()].search(wording))
