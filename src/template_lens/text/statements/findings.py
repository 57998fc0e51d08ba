"""Collecting what the statements show, as they are read."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from template_lens.text.algebra.system import Step
from template_lens.text.algebra.unknowns import solve_numerals
from template_lens.text.arithmetic.equations import Arithmetic, Equation, Relation
from template_lens.text.arithmetic.formula import Tree, names
from template_lens.text.arithmetic.passage import word_index, word_name


class Findings:
    def __init__(self, values: dict[str, Fraction]) -> None:
        """`values` are the original's, of the slots and of the answer's numerals."""
        self.values = values
        self.arithmetic = Arithmetic()
        self._formulas: dict[str, Tree] = {}

    def is_settled(self, words: Iterable[int]) -> bool:
        return all(word_name(at) in self._formulas for at in words)

    def settle(self, *equations: Equation) -> None:
        """A numeral keeps the first formula that it is given."""
        for equation in equations:
            if not self.is_settled([equation.result]):
                self._formulas[word_name(equation.result)] = equation.tree
                self.arithmetic.equations.append(equation)

    def add(self, step: Step, words: Sequence[int]) -> None:
        """Solve for a step's new numerals, and keep what it claims."""
        new = {name for name in step.new if name[0] == "w" and name not in self._formulas}
        solved = solve_numerals(step.pairs, new, self._formulas, self.values)
        self.settle(*(Equation(word_index(name), tree, True) for name, tree in solved.items()))
        relations = [
            Relation(left, right, "=", tuple(words))
            for left, right in dict.fromkeys(step.pairs)
            if not (isinstance(right, str) and solved.get(right) == left)
            and names(("-", left, right))
        ]
        tests = [Relation(*test, "=", tuple(words)) for test in step.tests]
        self.arithmetic.relations += relations
        self.arithmetic.tests += tests
        left_open = new.difference(solved)
        for group in (relations, tests[-1:]):
            holding = [(own, left_open.intersection(names(own.gap))) for own in group]
            self.arithmetic.open += [own for own, held in holding if held]
            left_open.difference_update(*(held for _, held in holding))

    def claim(self, left: Tree, right: Tree, sign: str, words: Sequence[int]) -> bool:
        """Keep a relation that settles no numeral, if it is true."""
        relation = Relation(left, right, sign, tuple(words))
        if is_true := relation.holds(self.values):
            self.arithmetic.relations.append(relation)
        return is_true
