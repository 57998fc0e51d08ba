"""The final value, and whether the question's own maths gives it, as "Solve 3x = 12" does."""

from collections.abc import Iterator, Sequence

from template_lens.text.algebra.polynomials import identity, letters
from template_lens.text.algebra.system import Step, equal_at_probes
from template_lens.text.arithmetic.expressions import Chain, without_modulus
from template_lens.text.arithmetic.formula import ZERO, Tree, names, replaced, subtrees
from template_lens.text.arithmetic.matching import Values
from template_lens.text.arithmetic.passage import Passage, word_name
from template_lens.text.english import maths as english
from template_lens.text.english.answers import CONCLUDING
from template_lens.text.statements.definitions import Definitions, is_call
from template_lens.text.statements.findings import Findings
from template_lens.text.statements.lettered import LetteredReader
from template_lens.text.statements.numeric import NumericReader

# A value, or each coordinate of a point.
Value = list[Tree]


def wanted_expression(question: Passage, chains: Sequence[Chain]) -> Tree | None:
    """What the question says to work out, or the one letter to solve for."""
    unknown = letters(*(side.tree or ZERO for chain in chains for side in chain))
    if len(unknown) == 1 and english.SOLVES.search("".join(question.words)):
        return unknown[0]
    wanted = [
        side.tree
        for side, *others in chains
        if not others
        and english.ASKS.search(english.plain(question.before(side.symbols[0].word, 16)))
    ]
    return wanted[-1] if wanted else None


def wanted_values(
    question: Passage, chains: Sequence[Chain], wanted: Tree, reader: LetteredReader
) -> list[Value]:
    """What the answer may be, over the slots: one value for each solution of the question."""
    moduli = {without_modulus(chain)[1] for chain in chains} - {None}
    is_unread = any(side.tree is None for chain in chains if len(chain) > 1 for side in chain)
    if wanted in reader.values or (is_unread and letters(wanted)) or len(moduli) > 1:
        return []
    is_rounded = english.ROUNDS_TO_WHOLE.search("".join(question.words))

    def as_wanted(tree: Tree) -> Tree:
        for modulus in filter(None, moduli):
            tree = ("residue", tree, modulus)
        return ("round", tree, ZERO) if is_rounded else tree

    value = reader.definitions.worked_out(wanted)
    found = (
        [as_wanted(replaced(tree, own)) for tree in value] for own in reader.equations.solutions
    )
    return [own for own in found if any(name[0] == "s" for tree in own for name in names(tree))]


def by_found_function(wanted: Tree, chains: Sequence[Chain], values: Values) -> Iterator[Value]:
    """`f(5)`, by each formula for f that the answer finds. No slot but the 5 may bear on those."""
    functions = {part[1:][0] for part in subtrees(wanted) if is_call(part)}
    for left, *others in chains:
        if is_call(left.tree) and left.tree[1:][0] in functions and others and others[-1].tree:
            definitions = Definitions(values)
            if definitions.define(left.tree, replaced(others[-1].tree, values)):
                yield definitions.worked_out(wanted)


def read_final(
    answer: Passage,
    chains: Sequence[Chain],
    wanted: Sequence[Value],
    findings: Findings,
    reader: LetteredReader,
) -> None:
    """Note the value that is marked as the answer, and its formulas if it is one that is wanted."""
    found = findings.arithmetic
    stated = [chain for chain in chains if chain[-1].numbers]
    marked = [own for own in stated if CONCLUDING.search(answer.before(own[0].symbols[0].word, 9))]
    if not stated:
        return
    final = without_modulus((marked or stated)[-1])[0][-1]
    found.final = final.numbers if marked else []
    given = reader.definitions.worked_out(final.tree)
    for value in (own for own in wanted if len(own) == len(given)):
        trial = Findings(findings.values)
        is_equal = all(_is_equal(answer, trial, *pair) for pair in zip(value, given, strict=True))
        if is_equal and trial.is_settled(set(final.numbers) - found.fixed):
            found.final = final.numbers
            found.asked = {at: findings.values[word_name(at)] for at in final.numbers}
            found.asked |= {own.result: own.tree for own in trial.arithmetic.equations}
            found.tests += [
                own._replace(words=tuple(found.final)) for own in trial.arithmetic.tests
            ]
            return


def _is_equal(answer: Passage, findings: Findings, wanted: Tree, given: Tree) -> bool:
    if not letters(wanted, given):
        return NumericReader(answer, findings).read_true(wanted, given, "=")
    tests = equal_at_probes(wanted, given, findings.values)
    findings.add(Step(identity(wanted, given, findings.values) or [], tests, names(given)), ())
    return bool(tests)
