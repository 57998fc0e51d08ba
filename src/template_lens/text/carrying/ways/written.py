"""A number that follows from arithmetic which the answer writes out, before it or after it."""

from collections import ChainMap
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

from template_lens.text.algebra.unknowns import solve_numeral
from template_lens.text.arithmetic.formula import ONE, Tree, compute, names, substitute
from template_lens.text.arithmetic.numbers import SMALL, decimal_places
from template_lens.text.arithmetic.passage import word_index, word_name
from template_lens.text.carrying.ways.respelled import shares
from template_lens.text.carrying.ways.way import Basis, Scene, Way, value_name
from template_lens.text.carrying.weights import WEIGHTS
from template_lens.text.english.answers import NEXT_INTEGER, REASONS, ROUNDINGS, STRICTLY

_LOOK_AHEAD = 12  # numbers
_MOST_ANNOUNCED = 8  # operands
_DEEPEST_ANNOUNCED = 3


def solved(scene: Scene, index: int) -> Iterator[Way]:
    """What a number must be for its relation to hold: the 80 of "2x = 80", once x is known."""
    name, value = word_name(index), scene.value(index)
    for relation in scene.relations[index]:
        if value in scene.known and relation not in scene.ending[index] and relation.left != name:
            continue
        if (tree := solve_numeral(relation.left, relation.right, name, scene.values)) is not None:
            tree = by_value(scene, tree, index)
            if value_name(value) not in names(tree):
                yield Way(tree, WEIGHTS.solved, "written")
            return


def inverted(scene: Scene, index: int) -> Iterator[Way]:
    """In "5^4 = 625", where the 625 is known and the 4 is not, the 4 is what was worked out."""
    name, value = word_name(index), scene.value(index)
    later = (scene.equations[at] for at in scene.after(index, 3) if at in scene.results)
    equation = next((own for own in later if name in names(own.tree)), None)
    if equation is None or value in scene.known or value in scene.implied:
        return
    result = scene.value(equation.result)
    values = ChainMap({value_name(result): result}, scene.values)
    tree = solve_numeral(equation.tree, value_name(result), name, values)
    if tree is not None and result in scene.known and result > SMALL:
        tree = by_value(scene, tree, index)
        # In a story it may as well be a fact that is known, such as a coin's worth.
        basis: Basis = "written" if scene.arithmetic.has_formula else "guessed"
        if value_name(value) not in names(tree):
            yield Way(tree, WEIGHTS.solved, basis)


def announced(scene: Scene, index: int) -> Iterator[Way]:
    """In "she needs 5 bags because 40 / 8 = 5", the first 5 is the later equation's result."""
    passage, value = scene.passage, scene.value(index)
    for later in scene.after(index, _LOOK_AHEAD):
        if (value in scene.known or value in scene.implied) and later not in passage.sentence(
            index
        ):
            return
        if later in scene.results and scene.value(later) == value:
            tree = by_value(scene, scene.equations[later].tree, index)
            has_reason = any(passage.text(at) in REASONS for at in range(index, later))
            if len(names(tree)) <= _MOST_ANNOUNCED and (
                has_reason or value_name(value) not in names(tree)
            ):
                prior = WEIGHTS.stated if has_reason else 0.0
                yield Way(tree, prior, "guessed", takes_any_constant=True)
            return


def common_divisor(scene: Scene, index: int) -> Iterator[Way]:
    """The 4 of "8/12, whose greatest common divisor is 4", from two numbers near it."""
    later = (at for at in scene.after(index, 4) if scene.value(at) != scene.value(index))
    near = dict.fromkeys(map(scene.value, [*scene.before(index, 4)[::-1], *later]))
    known = [own for own in near if own in scene.known]
    operator = scene.arithmetic.divisors[index]
    for pair in combinations(known, 2):
        if compute((operator, *pair), {}) == scene.value(index):
            yield Way((operator, *map(value_name, pair)), 0.0, "written", takes_any_constant=True)


def rounded(scene: Scene, index: int) -> Iterator[Way]:
    """The 4 of "3.25, so we round up to 4"."""
    passage, value = scene.passage, scene.value(index)
    for earlier in reversed(scene.before(index, 3)):
        exact, name = scene.value(earlier), word_name(earlier)
        if not 0 < abs(exact - value) <= 1:
            continue
        sentence = passage.sentence(index)
        start = max(min(earlier, sentence.start), index - 40)
        wording = "".join(passage.words[start : sentence.stop]).lower()
        if NEXT_INTEGER.search(wording) and _is_a_bound(scene, earlier):
            above: Tree = ("+", ("floor", name), ONE)
            below: Tree = ("-", ("ceil", name), ONE)
            yield Way(above if value > exact else below, WEIGHTS.stated, "written")
            return
        if exact.denominator == 1 or abs(exact - value) == 1:
            continue
        places = Fraction(decimal_places(passage.words[index], passage.notation))
        trees: dict[str, Tree] = {
            "ceil": ("ceil", name),
            "floor": ("floor", name),
            "round": ("round", name, places),
        }
        fitting = [own for own, tree in trees.items() if compute(tree, passage.values) == value]
        said = next((own for own in trees if ROUNDINGS[own].search(wording)), "")
        if said in fitting:
            yield Way(trees[said], WEIGHTS.stated, "written")
        elif fitting and exact > 1:
            yield Way(trees[fitting[0]], 0.0, "guessed")
        return


def _is_a_bound(scene: Scene, index: int) -> bool:
    """Whether a number stands after "greater than" or "<", and is not itself allowed."""
    return bool(STRICTLY.search(scene.passage.before(index, 4)))


def by_value(scene: Scene, tree: Tree, start: int, depth: int = 0) -> Tree:
    """A tree in which each word from `start` on is known only by its value."""

    def replace(name: str) -> Tree:
        if name[0] != "w" or (index := word_index(name)) < start:
            return name
        if index in scene.equations and depth < _DEEPEST_ANNOUNCED:
            return by_value(scene, scene.equations[index].tree, start, depth + 1)
        value = scene.value(index)
        share = None if value in scene.known else next(shares(scene, value), None)
        return value_name(value) if share is None else share.tree

    return substitute(tree, replace)
