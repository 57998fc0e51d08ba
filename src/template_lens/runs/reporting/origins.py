"""What stands in for doubt in a result that was saved without it.

The operands are judged by their values alone, whatever the model made of them: there a number
that the model failed to follow is labelled template, and would pass for a constant.
"""

from fractions import Fraction

from template_lens.results.kinds import AnswerResult
from template_lens.runs.reporting.chains import (
    Chain,
    constants_of,
    slot_values,
    steps_of,
    unvaried_numbers,
)
from template_lens.runs.reporting.unchecked import TWO_ORIGINS, UNEXPLAINED, Unchecked
from template_lens.text.arithmetic.formula import Tree, compute, names
from template_lens.text.english import ties
from template_lens.text.english.constants import implied_constants

_HALF = Fraction(1, 2)


def check_origins(result: AnswerResult, chain: Chain, chains: dict[int, Chain]) -> None:
    """Raises `Unchecked` unless each operand of the chain has one possible origin."""
    if any(result.words[index].ambiguous for index in chain.words):
        raise Unchecked(TWO_ORIGINS)
    original = slot_values(result, 0)
    slots = [original[name] for name in dict.fromkeys(names(chain.tree)) if name in original]
    in_prompt = unvaried_numbers(result)
    rivals = in_prompt | _tied_values(result.prompt, chain.tree, original)
    if len(set(slots)) < len(slots) or rivals.intersection(slots):
        raise Unchecked(TWO_ORIGINS)
    last = max(chain.words)
    earlier = {compute(c.tree, original) for at, c in chains.items() if at < last and names(c.tree)}
    explained = in_prompt | implied_constants(f"{result.prompt} {result.answer}") | {Fraction(1)}
    for constant in sorted(constants_of(chain.tree)):
        if constant in slots or constant in earlier:
            raise Unchecked(TWO_ORIGINS)
        if constant not in explained:
            raise Unchecked(UNEXPLAINED)


def _tied_values(prompt: str, tree: Tree, original: dict[str, Fraction]) -> set[Fraction]:
    tied = ties.tied_values(prompt)
    factors = [part for step in steps_of(tree) if step[0] == "*" for part in step[1:]]
    if ties.speaks_of_the_rest(prompt) and any(compute(f, original) == _HALF for f in factors):
        tied.add(_HALF)
    return tied
