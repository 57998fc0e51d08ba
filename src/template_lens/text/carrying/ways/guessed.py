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
    passage, value = scene.passage, scene.value(index)
    near = [own for own in map(scene.value, scene.earlier_in_sentence(index)) if own in scene.known]
    latest = islice(reversed(scene.known), _LATEST_TERMS)
    terms = near if only_near else [*near, *latest, *scene.given, *sorted(scene.implied), ONE]
    found = _search(scene, index, [own for own in terms if own != value and 0 < own < 10**30])
    if not found:
        return []
    wording = "".join(passage.words[at] for at in passage.sentence(index)).lower()
    near_names = set(map(value_name, near))
    ways = []
    for tree in found:
        used = names(tree)
        nearby = len(near_names.intersection(used))
        prior = WEIGHTS.guessed_operand * len(used) + WEIGHTS.operand_is_near * nearby
        # In any language, "2 cans of 3 make 6" leaves no doubt.
        is_sure = (
            (nearby == 2 and tree == ("*", *used))
            or _is_worded(tree, wording)
            or _is_asked(tree, scene)
        )
        is_sure = is_sure and index not in scene.arithmetic.operands and value_name(ONE) not in used
        ways.append(
            Way(tree, prior + WEIGHTS.worded * is_sure, "implied" if is_sure else "guessed")
        )
    return sorted(ways, key=lambda way: -way.prior)[:_MOST_GUESSES]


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


def _is_asked(tree: Tree, scene: Scene) -> bool:
    """Whether the question gives one of two operands this very role."""
    match tree:
        case (operator, str(a), str(b)):
            return any((name, operator in ("*", "/")) in scene.roles for name in (a, b))
    return False


def _is_worded(tree: Tree, wording: str) -> bool:
    """Whether a tree is of one kind of operation, which its sentence names."""
    match tree:
        case ("/", ("*", _, _), Fraction()):
            return "%" in wording
    used = {part[0] for part in subtrees(tree) if isinstance(part, tuple)}
    return len(used) == 1 and bool(OPERATION_CUES[used.pop()].search(wording))
