"""What a question asks for, where its own maths gives that: "Compute 7!/5!", "Solve 3x = 12"."""

from collections.abc import Sequence

from template_lens.text.algebra.polynomials import letters
from template_lens.text.algebra.system import System
from template_lens.text.arithmetic.expressions import Expression
from template_lens.text.arithmetic.formula import ZERO, Tree, names, replaced
from template_lens.text.arithmetic.passage import Passage
from template_lens.text.english import maths as english
from template_lens.text.statements.definitions import Definitions


def asked_formulas(
    question: Passage,
    chains: Sequence[Sequence[Expression]],
    definitions: Definitions,
    equations: System,
    moduli: Sequence[Tree],
) -> list[Tree]:
    """What the answer may be, over the slots: one tree for each solution and way of rounding."""
    text = "".join(question.words)
    wanted = [
        chain[0].tree
        for chain in chains
        if len(chain) == 1
        and english.ASKS.search(english.plain(question.before(chain[0].symbols[0].word, 16)))
    ]
    unknown = letters(*(side.tree or ZERO for chain in chains for side in chain))
    if len(unknown) == 1 and english.SOLVES.search(text):
        wanted += unknown
    is_unread = any(side.tree is None for chain in chains if len(chain) > 1 for side in chain)
    if not wanted or is_unread or len(moduli) > 1:
        return []
    coordinates = definitions.worked_out(wanted[-1])
    trees: list[Tree] = [
        replaced(coordinates[0] if len(coordinates) == 1 else ("point", *coordinates), solution)
        for solution in equations.solutions
        if coordinates
    ]
    if moduli:
        trees = [("residue", tree, moduli[0]) for tree in trees]
    if english.ROUNDS_TO_WHOLE.search(text):
        trees = [("round", tree, ZERO) for tree in trees]
    return [tree for tree in trees if any(name[0] == "s" for name in names(tree))]
