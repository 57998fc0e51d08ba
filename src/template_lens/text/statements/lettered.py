"""Statements with letters, points or a modulus.

Each is a definition, an identity, a step that follows from earlier equations, or a new premise.
"""

from collections.abc import Iterator

from template_lens.text.algebra.forms import completed_squares, linear_factors
from template_lens.text.algebra.polynomials import identity, letters
from template_lens.text.algebra.system import Step, System, equal_at_probes
from template_lens.text.algebra.unknowns import solve
from template_lens.text.arithmetic.expressions import Expression, is_compound
from template_lens.text.arithmetic.formula import ZERO, Operator, Tree, names, replaced
from template_lens.text.arithmetic.matching import factors_of
from template_lens.text.arithmetic.numbers import SMALL
from template_lens.text.arithmetic.passage import word_name
from template_lens.text.arithmetic.solving import Pair
from template_lens.text.arithmetic.symbol import EQUALS
from template_lens.text.statements.definitions import APPLIED, Definitions
from template_lens.text.statements.findings import Findings
from template_lens.text.statements.numeric import NumericReader
from template_lens.text.statements.restating import Earlier


class LetteredReader:
    def __init__(self, findings: Findings, numeric: NumericReader) -> None:
        self._findings, self._numeric, self.values = findings, numeric, findings.values
        self.definitions, self.earlier = Definitions(self.values), Earlier(self.values)
        # An inequality is read as the equation of its boundary.
        self.equations, self._bounds = System(self.values), System(self.values)

    def known(self, side: Expression) -> Tree | None:
        """An expression, with what is known of its functions and letters put in."""
        trees = self.definitions.worked_out(side.tree)
        return replaced(trees[0], self.equations.solutions[0]) if len(trees) == 1 else None

    def release(self, letter: str, value: Expression) -> None:
        """Let a letter be given a value, though it had another."""
        if value.tree and value.sign == "=" and not self.equations.satisfied(letter, value.tree)[1]:
            self.equations.forget([letter])

    def read(
        self,
        left: Expression,
        right: Expression,
        sign: str,
        modulus: Tree | None,
        *,
        is_stated: bool = True,
    ) -> bool:
        """Whether a statement was shown to hold. If not, one that is stated is taken as given."""
        if (
            left.tree
            and right.tree
            and sign == "="
            and self.definitions.define(left.tree, right.tree)
        ):
            return False
        words = [*left.numbers, *right.numbers]
        ones, others = map(self.definitions.worked_out, (left.tree, right.tree))
        if not ones or len(ones) != len(others):
            # The left side may only be a name for the right: "|A ∪ B| = 3 + 4".
            is_name = not left.numbers and (not others or len(ones) < 2)
            if is_stated and not (is_name and right.tree and is_compound(right.symbols)):
                self._leave_unread(right.numbers, only_small=is_name)
            return False
        failed = [
            own
            for own in zip(ones, others, strict=True)
            if not self._shows(*own, sign, modulus, words)
        ]
        for one, other in failed if is_stated else ():
            self._assume(one, other, sign, words)
        return not failed

    def _shows(
        self, left: Tree, right: Tree, sign: str, modulus: Tree | None, words: list[int]
    ) -> bool:
        """Whether a statement is true as it stands, or follows from the earlier ones."""
        findings, numeric = self._findings, self._numeric
        solved = ((replaced(left, own), replaced(right, own)) for own in self.equations.solutions)
        known = [pair for pair in solved if not letters(*pair)]
        is_residue = modulus and isinstance(right, str) and right[0] == "w"
        for one, _ in known if is_residue else ():
            if modulus and numeric.read_true(("residue", one, modulus), right, "="):
                return True
        if not letters(left, right) and numeric.read_true(left, right, sign):
            return True
        if sign not in EQUALS and any(findings.claim(*pair, sign, words) for pair in known):
            return True
        if step := self._step(left, right, sign, [*map(word_name, words)]):
            findings.add(step._replace(pairs=[*self._forms(left, right), *step.pairs]), words)
            return True
        if modulus:
            residues: list[Tree] = [("residue", ("-", *pair), modulus) for pair in known]
            return any(findings.claim(own, ZERO, "=", words) for own in residues)
        # A rounded value: "x ≈ 2.33".
        return not letters(right) and any(numeric.read_true(*pair, sign) for pair in known)

    def _forms(self, left: Tree, right: Tree) -> Iterator[Pair]:
        """What a side that is factored, or completes a square, says of its numerals."""
        for old, side in ((left, right), (right, left)):
            if self.earlier.same(side):
                continue
            yield from completed_squares(side, self.values)
            factors = [own for own, power in factors_of(side) if power > 0 and letters(own)]
            if len(unknown := letters(side)) == 1 and len(factors) > 1:
                roots = [own.get(unknown[0], ZERO) for own in self.equations.solutions]
                roots += solve(old, ZERO, unknown[0], self.values)
                yield from linear_factors(factors, roots, self.values)

    def read_announced(self, operator: Operator, operand: Expression, after: Pair) -> None:
        """The 3 of "divide both sides by 3", from an equation before and the one after."""
        if (tree := operand.tree) is None:
            return
        for before in reversed(self.equations.recent or self._bounds.recent):
            sides = [((operator, old, tree), new) for old, new in zip(before, after, strict=True)]
            if all(equal_at_probes(*own, self.values) for own in sides):
                pairs = [pair for own in sides for pair in identity(*own, self.values) or ()]
                self._findings.add(Step(pairs, [], names(tree)), operand.numbers)
                return

    def _step(self, left: Tree, right: Tree, sign: str, new: list[str]) -> Step | None:
        if sign not in EQUALS:
            return None if sign == "≠" else self._bounds.follows(left, right, new)
        if tests := equal_at_probes(left, right, self.values):
            is_turned = self.earlier.same(right) and not self.earlier.same(left)
            old, fresh = (right, left) if is_turned else (left, right)
            return Step(identity(old, fresh, self.values) or [], tests, names(fresh))
        # An earlier line with values put in shows best which numeral is which.
        repeated = self.earlier.repeated(left, right)
        if step := self.equations.follows(left, right, new):
            pairs, more = (repeated.pairs, repeated.new) if repeated else ([], [])
            return Step([*pairs, *step.pairs], step.tests, [*more, *step.new])
        step = repeated or self.earlier.substituted(right) or self.earlier.filled_in(right, left)
        if step:
            self.equations.assume(left, right)
        return step

    def _assume(self, left: Tree, right: Tree, sign: str, words: list[int]) -> None:
        """Take a statement as a premise. If it may be a step that was missed, it is unread."""
        system = self.equations if sign in EQUALS else self._bounds
        unknown = letters(left, right)
        if self._is_a_law(left, right, words):
            return
        if not unknown or any(name.startswith(APPLIED) for name in unknown):
            self._leave_unread([at for at in words if word_name(at) in names(right)])
        elif isinstance(left, str) and system.is_formula_for(left, right):
            return
        elif sign in EQUALS and system.contradicts(left, right):
            self._leave_unread(words, only_small=True)
        if unknown and sign != "≠":
            system.assume(left, right)

    def _is_a_law(self, left: Tree, right: Tree, words: list[int]) -> bool:
        """As `log(ab) = log a + log b` is, in new letters. It binds none of them."""
        found, unknown = self._findings.arithmetic, letters(left, right)
        has_slot = any(name[0] == "s" for name in names(("-", left, right)))
        is_general = not has_slot and all(at in found.general or at in found.fixed for at in words)
        is_new = len(unknown) > 1 and not self.equations.knows(unknown)
        return is_general and is_new and not isinstance(left, str)

    def _leave_unread(self, words: list[int], *, only_small: bool = False) -> None:
        """A large number may be spared, since it is in doubt anyway unless it was met before."""
        self._findings.arithmetic.unread.update(
            at for at in words if not only_small or self.values[word_name(at)] <= SMALL
        )
