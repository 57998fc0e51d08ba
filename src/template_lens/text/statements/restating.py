"""An expression as one that was written before: the same, rearranged, or a formula filled in."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from template_lens.text.algebra.polynomials import fingerprint, identity, letters
from template_lens.text.algebra.system import Step, equal_at_probes
from template_lens.text.arithmetic.expressions import Expression
from template_lens.text.arithmetic.formula import (
    Operation,
    Tree,
    is_letter,
    names,
    replaced,
    subtrees,
)
from template_lens.text.arithmetic.matching import Values
from template_lens.text.arithmetic.passage import word_index, word_name
from template_lens.text.arithmetic.solving import Pair

_MOST_FORMULAS = 16
# Further back than this many words, the same numbers may be other quantities.
_NEAR = 150


class Earlier:
    def __init__(self, values: Values) -> None:
        self._values = values
        # The question's expressions and the answer's, with each numeral's value in its place.
        self._given: dict[Tree, Tree] = {}
        self._written: dict[Tree, Tree] = {}
        self._by_value: dict[str | None, Tree] = {}
        self._formulas: deque[Tree] = deque(maxlen=_MOST_FORMULAS)
        self._equations: deque[Tree] = deque(maxlen=_MOST_FORMULAS)
        self._stated: dict[object, Tree] = {}  # what an expression in letters was last said to be
        self._keys: dict[Tree, object] = {}
        # The numerals of each expression that could not be parsed.
        self._unparsed: dict[object, list[Tree]] = {}

    def remember(self, side: Expression, *, is_given: bool) -> None:
        if side.tree is None:
            self._unparsed.setdefault(self._spelling(side), side.numerals)
            return
        parts = [part for part in subtrees(side.tree) if isinstance(part, tuple)]
        for part in parts:
            if is_given:
                self._given.setdefault(replaced(part, self._values), part)
            elif len(names(part)) >= _fewest(part, is_part=part is not side.tree):
                self._written[replaced(part, self._values)] = part
            if is_given and part[0] in ("+", "-") and len(names(part)) > 2 and letters(part):
                self._by_value[fingerprint(part, self._values)] = part
        if parts and letters(side.tree):
            self._by_value[fingerprint(side.tree, self._values)] = side.tree
            self._formulas.extendleft([side.tree] * (len(parts) > 1))

    def note_equal(self, sides: Sequence[Tree]) -> None:
        """Keep the value that a chain gives its sides, and its equations as formulas."""
        value = next((own for own in reversed(sides) if not letters(own)), sides[-1])
        for side in sides:
            if (
                letters(side)
                and side is not value
                and (isinstance(side, str) or not letters(value))
            ):
                self._stated[self._key(side)] = value
        equations: Iterator[Tree] = (("-", *pair) for pair in pairwise(sides) if letters(*pair))
        self._equations.extendleft(equations)

    def _key(self, tree: Tree) -> object:
        if tree not in self._keys:
            self._keys[tree] = fingerprint(tree, self._values) or replaced(tree, self._values)
        return self._keys[tree]

    def steps(self, side: Expression) -> Iterator[Step]:
        """How an expression repeats what went before."""
        if side.tree is not None:
            yield from self._steps(side.tree)
        elif old := self._unparsed.get(self._spelling(side)):
            new = [*map(word_name, side.numbers)]
            yield Step(list(zip(old, new, strict=True)), [], new)

    def _steps(self, tree: Tree) -> Iterator[Step]:
        """Of a whole tree or, failing that, of each of its parts."""
        if not isinstance(tree, tuple) or (len(names(tree)) < 2 and tree[0] in ("*", "/", "-")):
            return
        if old := self.same(tree):
            yield Step(list(_leaves(old, tree)), [], names(tree))
        elif step := self._rearranged(tree) or self.filled_in(tree):
            yield step
        else:
            for part in tree[1:]:
                if len(names(part)) > len(letters(part)) + 1:
                    yield from self._steps(part)

    def same(self, tree: Tree) -> Tree | None:
        """The earlier expression that is written as this one is."""
        shape = replaced(tree, self._values)
        old = self._given.get(shape) or self._written.get(shape)
        if old is None or shape in self._given or letters(tree):
            return old
        words = [word_index(name) for name in names(("-", old, tree)) if name[0] == "w"]
        return old if max(words) - min(words) < _NEAR else None

    def _spelling(self, side: Expression) -> object:
        numerals = tuple(replaced(own, self._values) for own in side.numerals)
        return numerals, *((own.kind, own.kind != "number" and own.name) for own in side.symbols)

    def _rearranged(self, tree: Tree) -> Step | None:
        key = fingerprint(tree, self._values) if letters(tree) else None
        old = self._by_value.get(key) if key and float(key) else None
        if old is None or not (tests := equal_at_probes(old, tree, self._values)):
            return None
        return Step(identity(old, tree, self._values) or [], tests, names(tree))

    def filled_in(self, tree: Tree, *formulas: Tree) -> Step | None:
        """`847 × (847 - 3) / 2` after `n(n - 3) / 2`."""
        return self._first_filled(formulas or self._formulas, tree, may_bind=True)

    def substituted(self, tree: Tree) -> Step | None:
        """An earlier formula with stated values in it: `7(c + 1)` once `a + b = 7`."""
        return self._first_filled(self._formulas, tree, may_bind=False)

    def repeated(self, left: Tree, right: Tree) -> Step | None:
        """The same, of the left side or of an earlier equation."""
        earlier: list[Tree] = [("-", left, left), *self._equations]
        return self._first_filled(earlier, ("-", left, right), may_bind=False)

    def _first_filled(self, formulas: Iterable[Tree], tree: Tree, *, may_bind: bool) -> Step | None:
        steps = (self._filled(own, tree, may_bind=may_bind) for own in formulas)
        return next(filter(None, steps), None)

    def _filled(self, formula: Tree, tree: Tree, *, may_bind: bool) -> Step | None:
        """With `may_bind`, a letter that has no stated value may stand for any."""
        bound: dict[str, Tree] = {}
        pairs: list[Pair] = []
        is_filled = False
        for old, new in _leaves(formula, tree) if isinstance(formula, tuple) else ():
            stated = self._stated.get(self._key(old)) if letters(old) else None
            is_filled = is_filled or bool(letters(old) and not letters(new))
            if stated is not None and self._key(stated) == self._key(new):
                pairs += identity(stated, new, self._values) or ()
                continue
            if may_bind and isinstance(old, str) and is_letter(old):
                old = bound.setdefault(old, new)
            if replaced(old, self._values) != replaced(new, self._values):
                return None
            pairs += _leaves(old, new)
        new_names = [name for _, new in pairs for name in names(new)]
        return Step(pairs, [], new_names) if is_filled else None


def _leaves(old: Tree, new: Tree) -> Iterator[Pair]:
    """The parts at which two trees stop being the same."""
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
