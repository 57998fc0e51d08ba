"""What an answer's linear equations say of its variables, as trees over its numbers."""

from collections.abc import Mapping
from fractions import Fraction

from template_lens.text.arithmetic.expressions import VARIABLE
from template_lens.text.arithmetic.formula import Tree, compute, names, substitute
from template_lens.text.arithmetic.solving import solve

_MOST_NAMES = 40
# An equation that is true at all of these is an identity.
_PROBES = (Fraction(0), Fraction(1), Fraction(17, 7))


class Variables:
    def __init__(self, values: Mapping[str, Fraction]) -> None:
        self._values = values
        self._known: dict[str, Tree] = {}
        # After an equation that is not linear, no later one may fix its variables.
        self._unsolved: set[str] = set()

    def read(self, left: Tree, right: Tree) -> list[tuple[Tree, Tree]] | None:
        """The pairs of equal trees without variables that an equation claims.

        There are none if it says something new. None if it is false, or cannot be solved.
        """
        left, right = self._expanded(left), self._expanded(right)
        used = names(("-", left, right))
        free = list(dict.fromkeys(name for name in used if name.startswith(VARIABLE)))
        if len(used) > _MOST_NAMES:
            return None
        pairs = [(_at(left, free, probe), _at(right, free, probe)) for probe in _PROBES]
        gaps = {pair: compute(("-", *pair), self._values) for pair in pairs}
        if gaps[pairs[-1]] == 0 and not any(gaps.values()):
            return [pair for pair, gap in gaps.items() if gap is not None]
        if self._unsolved.intersection(free):
            return None
        for name in free:
            tree = solve(left, right, name)
            if tree is not None and compute(_at(tree, free, _PROBES[-1]), self._values) is not None:
                self._known[name] = tree
                self._known = {own: self._expanded(known) for own, known in self._known.items()}
                return []
        self._unsolved.update(free)
        return None

    def _expanded(self, tree: Tree) -> Tree:
        expanded = substitute(tree, lambda name: self._known.get(name, name))
        return expanded if len(names(expanded)) <= 2 * _MOST_NAMES else tree


def _at(tree: Tree, free: list[str], probe: Fraction) -> Tree:
    values: dict[str, Tree] = {name: probe * (probe + 2) ** at for at, name in enumerate(free)}
    return substitute(tree, lambda name: values.get(name, name))
