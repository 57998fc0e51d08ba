"""An expression as one that was written before: the same, rearranged, or a formula filled in."""

from collections import deque
from collections.abc import Iterator

from template_lens.text.algebra.polynomials import fingerprint, identity, letters
from template_lens.text.algebra.system import Step, equal_at_probes
from template_lens.text.arithmetic.formula import (
    Operation,
    Tree,
    is_letter,
    names,
    substitute,
    subtrees,
)
from template_lens.text.arithmetic.matching import Values
from template_lens.text.arithmetic.passage import word_index
from template_lens.text.arithmetic.solving import Pair

_MOST_FORMULAS = 16
_NEAR = 150  # words


class Earlier:
    def __init__(self, values: Values) -> None:
        self._values = values
        # By shape: with each numeral's value in its place.
        self._given: dict[Tree, Tree] = {}
        self._written: dict[Tree, Tree] = {}
        self._by_value: dict[str | None, Tree] = {}
        self._formulas: deque[Tree] = deque(maxlen=_MOST_FORMULAS)

    def remember(self, tree: Tree, *, is_given: bool = False) -> None:
        """`is_given` says that the question has it."""
        for part in subtrees(tree):
            if isinstance(part, tuple) and is_given:
                self._given.setdefault(self._shape(part), part)
            elif isinstance(part, tuple) and len(names(part)) >= _fewest(
                part, is_part=part is not tree
            ):
                self._written[self._shape(part)] = part
        if letters(tree) and isinstance(tree, tuple):
            self._by_value[fingerprint(tree, self._values)] = tree
            if sum(isinstance(part, tuple) for part in subtrees(tree)) > 1:
                self._formulas.appendleft(tree)

    def steps(self, tree: Tree) -> Iterator[Step]:
        """How an expression, or failing that each of its parts, repeats what went before."""
        if not isinstance(tree, tuple) or not self._is_worth_finding(tree):
            return
        if old := self.same(tree):
            yield Step(list(_leaves(old, tree)), [], names(tree))
        elif step := self._rearranged(tree) or self.filled_in(tree):
            yield step
        else:
            for part in tree[1:]:
                if sum(not is_letter(name) for name in names(part)) > 1:
                    yield from self.steps(part)

    def same(self, tree: Tree) -> Tree | None:
        """The earlier expression that is written as this one is."""
        shape = self._shape(tree)
        old = self._given.get(shape) or self._written.get(shape)
        if old is None or shape in self._given or letters(tree) or not names(tree):
            return old
        distance = word_index(names(tree)[0]) - word_index(names(old)[0])
        return old if distance < _NEAR else None

    def _is_worth_finding(self, tree: Tree) -> bool:
        return len(names(tree)) > 1 or (isinstance(tree, tuple) and tree[0] not in "*/-")

    def _shape(self, tree: Tree) -> Tree:
        return substitute(tree, lambda name: self._values.get(name, name))

    def _rearranged(self, tree: Tree) -> Step | None:
        key = fingerprint(tree, self._values) if letters(tree) else None
        old = self._by_value.get(key) if key and float(key) else None
        tests = equal_at_probes(old, tree, self._values) if old else []
        if old is None or not tests:
            return None
        return Step(identity(old, tree, self._values) or [], tests, names(tree))

    def filled_in(self, tree: Tree, *formulas: Tree) -> Step | None:
        """`847 × (847 - 3) / 2` after `n(n - 3) / 2`."""
        for formula in formulas or self._formulas:
            bound: dict[str, Tree] = {}
            pairs: list[Pair] = []
            for old, new in _leaves(formula, tree):
                if isinstance(old, str) and is_letter(old):
                    old = bound.setdefault(old, new)
                if self._shape(old) != self._shape(new):
                    break
                pairs += (pair for pair in _leaves(old, new) if pair[0] != pair[1])
            else:
                if any(not letters(own) for own in bound.values()):
                    return Step(pairs, [], [name for _, new in pairs for name in names(new)])
        return None


def _leaves(old: Tree, new: Tree) -> Iterator[Pair]:
    """The parts at which two trees stop having one shape."""
    if (
        isinstance(old, tuple)
        and isinstance(new, tuple)
        and (old[0], len(old)) == (new[0], len(new))
    ):
        for one, other in zip(old[1:], new[1:], strict=True):
            yield from _leaves(one, other)
    elif old != new:
        yield old, new


def _fewest(tree: Operation, *, is_part: bool) -> int:
    """How many numerals and letters an expression needs, so as not to come twice by chance."""
    return 2 if is_part or letters(tree) or tree[0] in ("point", "**") else 3
