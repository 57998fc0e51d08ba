"""What the equations so far say of their letters, and how a new one follows from them."""

from collections import deque
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import reduce
from itertools import chain, combinations, islice
from typing import NamedTuple

from template_lens.text.algebra.polynomials import (
    IMAGINARY,
    Expansion,
    Monomial,
    Polynomial,
    TooLarge,
    at_probe,
    at_probes,
    identity,
    letters,
    ratio_of,
)
from template_lens.text.algebra.unknowns import MOST_NAMES, solve
from template_lens.text.arithmetic.formula import (
    ONE,
    ZERO,
    Tree,
    compute,
    is_close,
    is_letter,
    names,
    replaced,
    subtrees,
)
from template_lens.text.arithmetic.matching import Values, factors_of
from template_lens.text.arithmetic.solving import Pair, combine, isolate, negated

# One solution of the equations: a tree for each letter that is solved for.
Solution = dict[str, Tree]

_MOST_RECENT = 10
_MOST_ADDED = 5
_MOST_SOLUTIONS = 4
_MOST_LETTERS = 30


class Step(NamedTuple):
    """Why an equation holds."""

    pairs: list[Pair]  # equal parts, from which its numerals can be solved
    tests: list[Pair]  # equal in every variant in which the equation is true, as it is written
    # The numerals that the pairs may settle. The rest are taken as they come.
    new: list[str]


class System:
    def __init__(self, values: Values) -> None:
        self._values = values
        # From the premises alone, so that a test does not rest on the steps in between.
        self.solutions: list[Solution] = [{}]
        self._stated: Solution = {}  # what a letter was last said to be
        self._premises: deque[Pair] = deque(maxlen=_MOST_RECENT)
        self.recent: deque[Pair] = deque(maxlen=_MOST_RECENT)
        self._unsolved: set[str] = set()
        self._forms: dict[tuple[Pair, bool], dict[Monomial, Fraction] | None] = {}

    def follows(self, left: Tree, right: Tree, new: list[str]) -> Step | None:
        """How an equation follows from the earlier ones. `new` are its numerals."""
        solution, tests = self.satisfied(left, right)
        step = self._rearranged(left, right, new) or self._side_by_side(left, right, new)
        if step is None and solution is not None:
            step = self._substituted(left, right, solution, new)
        if step is not None:
            self._remember(left, right)
            return step._replace(tests=step.tests + tests)
        return None

    def satisfied(self, left: Tree, right: Tree) -> tuple[Solution | None, list[Pair]]:
        """A solution under which the two sides are equal, and the tests of that."""
        for solution in self.solutions:
            if tests := equal_at_probes(
                replaced(left, solution), replaced(right, solution), self._values
            ):
                return solution, tests
        return None, []

    def contradicts(self, left: Tree, right: Tree) -> bool:
        """Of an equation that does not follow: whether no letter is known to be free in it."""
        free = letters(replaced(("-", left, right), self.solutions[0]))
        return not set(free) - self._unsolved - {IMAGINARY}

    def is_formula_for(self, letter: str, tree: Tree) -> bool:
        """Whether a letter that is solved for is now given in several new letters only."""
        return self.knows([letter]) and sum(not self.knows([own]) for own in letters(tree)) > 1

    def knows(self, names: Iterable[str]) -> bool:
        """Whether a premise holds any of these letters."""
        return not set(letters(*chain(*self._premises))).isdisjoint(names)

    def assume(self, left: Tree, right: Tree) -> None:
        """Take an equation as given. One that contradicts the others replaces them."""
        if self.contradicts(left, right):
            self.forget(letters(left, right))
        solutions = [own for known in self.solutions for own in self._solved(left, right, known)]
        if not solutions or len(solutions) > _MOST_SOLUTIONS:
            self._unsolved.update(letters(replaced(("-", left, right), self.solutions[0])))
        else:
            self.solutions = [dict([*own.items()][-_MOST_LETTERS:]) for own in solutions]
        self._premises.append((left, right))
        self._remember(left, right)

    def forget(self, gone: list[str]) -> None:
        self._unsolved.difference_update(gone)
        for solution in (*self.solutions, self._stated):
            for letter in gone:
                solution.pop(letter, None)
        self.solutions = [*{repr(own): own for own in self.solutions}.values()]

    def _solved(self, left: Tree, right: Tree, known: Solution) -> Iterator[Solution]:
        one, other = replaced(left, known), replaced(right, known)
        # A formula in letters gives way to its value.
        valued = {left: other} if isinstance(left, str) and not letters(other) else {}
        free = [own for own in letters(one, other) if own != IMAGINARY]
        if len(names(("-", one, other))) <= MOST_NAMES and not (valued and len(free) > 2):
            options = ((letter, solve(one, other, letter, self._values)) for letter in free[:4])
            letter, trees = min(options, key=lambda own: len(own[1]) or 9, default=("", []))
            for tree in trees:
                solution = {name: replaced(own, {letter: tree}) for name, own in known.items()}
                solution |= {letter: tree} | valued
                short = {
                    name: own for name, own in solution.items() if len(names(own)) <= MOST_NAMES
                }
                self._unsolved.update(solution.keys() - short.keys())
                sides = [replaced(own, {letter: tree}) for own in (one, other)]
                if equal_at_probes(sides[0], sides[1], self._values):
                    yield short
            if trees:
                return
        if valued:
            yield known | valued

    def _remember(self, left: Tree, right: Tree) -> None:
        self.recent.append((left, right))
        for letter, tree in ((left, right), (right, left)):
            if isinstance(letter, str) and is_letter(letter) and letter not in names(tree):
                self._stated[letter] = tree
                return

    def _substituted(self, left: Tree, right: Tree, solution: Solution, new: list[str]) -> Step:
        """The right side as what the left comes to, by the letters' last values if possible."""
        later = [name for name in new if name in names(right)] or new
        for known in (solution | self._stated, solution):
            one, other = replaced(left, known), replaced(right, known)
            old, fresh = (one, other) if later[:1] and later[0] in names(right) else (other, one)
            if (pairs := identity(old, fresh, self._values)) is not None:
                return Step(pairs, [], later)
        return Step([], [], later)

    def _rearranged(self, left: Tree, right: Tree, new: list[str]) -> Step | None:
        """The equation as a multiple of an earlier one."""
        unexplained = None
        for old in self._sources(set(letters(left, right))):
            for clears in (False, True):
                one, other = self._form(old, clears), self._form((left, right), clears)
                if one and other and (ratio := ratio_of(one, other)):
                    step = self._multiple(old, (left, right), ratio, clears, new)
                    if step.new == new:
                        return step
                    # Its factor rests on a new numeral. Another source may need none.
                    unexplained = unexplained or step
        return unexplained

    def _side_by_side(self, left: Tree, right: Tree, new: list[str]) -> Step | None:
        """The last equation with each side rewritten, as by a law of powers or logarithms."""
        sides = [*zip(self.recent[-1], (left, right), strict=True)] if self.recent else []
        tests = [equal_at_probes(*pair, self._values) for pair in sides]
        if not (tests and all(tests)):
            return None
        pairs = [own for pair in sides for own in identity(*pair, self._values) or ()]
        return Step(pairs, [*chain(*tests)], new)

    def _sources(self, wanted: set[str]) -> Iterator[Pair]:
        """The earlier equations, and what a step usually makes of them, in these letters only."""
        earlier = [*dict.fromkeys((*reversed(self.recent), *reversed(self._premises)))]
        earlier = [own for own in earlier if wanted.intersection(letters(*own))]
        alike = [own for own in earlier if wanted <= set(letters(*own))]
        yield from alike
        for left, right in earlier:
            known = self.solutions[0] | self._stated
            known = {name: tree for name, tree in known.items() if name not in wanted}
            if known.keys() & letters(left, right):
                yield replaced(left, known), replaced(right, known)
        for (a, b), (c, d) in combinations(islice(earlier, _MOST_ADDED), 2):
            if len(letters(a, b, c, d)) > 1:
                yield from ((("+", a, c), ("+", b, d)), (("-", a, c), ("-", b, d)))
        for left, right in alike:
            yield from (own for own in _undone(left, right) if own != (left, right))
            if compute(right, self._values) == 0:
                yield from ((own, ZERO) for own, power in factors_of(left) if power > 0)

    def _form(self, equation: Pair, clears: bool) -> dict[Monomial, Fraction] | None:
        """The coefficients of an equation, in the original."""
        if (equation, clears) not in self._forms:
            expansion = Expansion(self._values, clears=clears)
            try:
                self._forms[equation, clears] = expansion.sizes(expansion.of(("-", *equation)))
            except TooLarge:
                self._forms[equation, clears] = None
        return self._forms[equation, clears]

    def _multiple(
        self, old: Pair, fresh: Pair, ratio: Fraction, clears: bool, new: list[str]
    ) -> Step:
        expansion = Expansion(self._values, clears=clears)
        one, other = (expansion.of(("-", *own)) for own in (old, fresh))
        terms = list(expansion.sizes(other))
        factor = self._factor(one, ratio)
        bare = [term for term in terms if not set(names(other[term])).intersection(new)]
        if (bare and abs(ratio) != 1) or factor is None:
            term = bare[0] if bare else max(terms)
            factor = combine("/", other[term], one[term])
            new = [name for name in new if name not in names(factor)]
        scaled = {term: combine("*", own, factor) for term, own in one.items()}
        tests = [] if clears else _in_proportion(("-", *old), ("-", *fresh), self._values)
        return Step(expansion.pairs(scaled, other), tests, new)

    def _factor(self, polynomial: Polynomial, ratio: Fraction) -> Tree | None:
        """Why a step would multiply by this ratio: to clear denominators, or to cancel a factor."""
        coefficients = list(polynomial.values())
        parts = [part for own in coefficients for part in subtrees(own)]
        below = [part[-1] for part in parts if isinstance(part, tuple) and part[0] == "/"]
        options: list[Tree] = [ONE, reduce(lambda a, b: ("lcm", a, b), below or [ONE])]
        options.append(reduce(lambda a, b: combine("*", a, b), [ONE, *dict.fromkeys(below)]))
        options += [("/", ONE, own) for own in coefficients]
        options.append(("/", ONE, reduce(lambda a, b: ("gcd", a, b), coefficients)))
        for option in options:
            value = compute(option, self._values)
            if value is not None and is_close(abs(value), abs(ratio)):
                return option if (value < 0) == (ratio < 0) else negated(option)
        return None


def _undone(left: Tree, right: Tree) -> list[Pair]:
    """An equation without the root, power or logarithm around its letters."""
    match left, right:
        case ("**", a, one), ("**", b, other) if not letters(a, b):
            return [(one, other), (one, ("*", other, ("log", b, a)))]
        case ("log", one, _), ("log", other, _):
            return [(one, other)]
        case (("sqrt", one), other) | (other, ("sqrt", one)):
            return [(one, ("*", other, other))]
    return isolate(left, right, is_letter)


def equal_at_probes(left: Tree, right: Tree, values: Values) -> list[Pair]:
    """The two sides at a few arbitrary values of their letters, if they agree at all of them."""
    if IMAGINARY in names(("-", left, right)):
        return _parts_of_complex(left, right, values)
    probes = at_probes(("-", left, right), values)
    tests = [(at_probe(left, probe), at_probe(right, probe)) for probe in probes]
    agree = all(is_close(compute(one, values), compute(other, values)) for one, other in tests)
    return tests if agree else []


def _parts_of_complex(left: Tree, right: Tree, values: Values) -> list[Pair]:
    expansion = Expansion(values, clears=True)
    try:
        difference = expansion.of(("-", left, right))
        return [] if expansion.sizes(difference) else [(own, ZERO) for own in difference.values()]
    except TooLarge:
        return []


def _in_proportion(old: Tree, new: Tree, values: Values) -> list[Pair]:
    """A test that one expression is a multiple of the other."""
    probes = at_probes(("-", old, new), values)
    if len(probes) < 2 or IMAGINARY in names(new):
        return []
    (a, b), (c, d) = ([at_probe(tree, probe) for probe in probes] for tree in (old, new))
    test: Pair = ("*", a, d), ("*", b, c)
    return [test] if is_close(*(compute(side, values) for side in test)) else []
