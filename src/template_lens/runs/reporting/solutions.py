"""Checked solutions: what each variant's answer must be, where that can be known.

True equations do not make a true solution. A problem's variants are solved only if the original
chain gives the data's solution, every varied number enters that chain, and each operand has one
possible origin.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from template_lens.results.kinds import AnswerResult
from template_lens.runs.reporting.chains import Chain, chains_of, results_of
from template_lens.text.arithmetic.formula import Tree, compute, names, render, substitute
from template_lens.text.arithmetic.numbers import find_numbers, number_in, spell_like
from template_lens.text.english import ties
from template_lens.text.english.constants import implied_constants
from template_lens.text.grading.grade import Value, read_solution, same_number

NO_SOLUTION = "the data gives no solution"
CUT_OFF = "the answer is cut off"
NO_CHAIN = "no chain of checked words gives the solution"
UNUSED_NUMBER = "a varied number does not enter the chain"
TWO_ORIGINS = "an operand has more than one possible origin"
UNEXPLAINED = "the chain has a number of unknown origin"
NOT_SENSIBLE = "a step is no longer whole, exact or positive"
OVER_THE_WHOLE = "a share is more than the whole"

_MOST_PLACES = 6
_HALF = Fraction(1, 2)


class Unchecked(Exception):
    """There is no checked solution. The one argument is the reason, a fixed phrase."""


@dataclass(frozen=True)
class Solved:
    solution: str
    # The chain with this variant's values: "(14 + 23) * 2".
    chain: str


@dataclass(frozen=True)
class Solver:
    """A chain that passed the checks. `of` solves one variant with it."""

    result: AnswerResult
    tree: Tree
    word: int

    def of(self, variant: int) -> Solved:
        texts = {f"s{i}": slot.values[variant] for i, slot in enumerate(self.result.slots)}
        chain = render(substitute(self.tree, lambda name: _as_operand(texts[name])))
        original, values = _values(self.result, 0), _values(self.result, variant)
        if compute(self.tree, original) is None:  # a chain on letters, such as join(last(s0))
            return Solved(self.result.words[self.word].fills[variant].strip(), chain)
        for step in _steps(self.tree):
            # Whole numbers count things. A sum of prices is whole only by chance.
            counts = all(original[name].denominator == 1 for name in names(step))
            if not _is_like(compute(step, values), compute(step, original), counts):
                raise Unchecked(NOT_SENSIBLE)
        solution = compute(self.tree, values)
        whole = ties.whole_asked_about(self.result.prompt)
        if whole and compute(self.tree, original) <= whole < solution:
            raise Unchecked(OVER_THE_WHOLE)
        return Solved(_as_decimal(solution), chain)


def solver_for(result: AnswerResult, solution: str | None) -> Solver:
    """Raises `Unchecked` unless the answer's chain solves the variants."""
    if solution is None:
        raise Unchecked(NO_SOLUTION)
    if result.cut_off or result.unanalysed:
        raise Unchecked(CUT_OFF)
    chains = chains_of(result)
    word, chain = _chain_to(read_solution(solution), result, results_of(result, chains))
    varied = {
        f"s{index}"
        for index, slot in enumerate(result.slots)
        if find_numbers(slot.text) and len(set(slot.values)) > 1
    }
    if varied - set(names(chain.tree)):
        raise Unchecked(UNUSED_NUMBER)
    if any(result.words[index].ambiguous for index in chain.words):
        raise Unchecked(TWO_ORIGINS)
    _check_origins(result, chain, chains)
    return Solver(result, chain.tree, word)


def _chain_to(wanted: Value, result: AnswerResult, results: dict[int, Chain]) -> tuple[int, Chain]:
    """The last result that is the solution. A later one may only check it."""
    original = _values(result, 0)
    for index in sorted(results, reverse=True):
        text = result.words[index].text.strip()
        value = compute(results[index].tree, original)
        if value is None:
            is_solution = text.casefold() == wanted.text.casefold()
        else:
            is_solution = same_number(Value("", value), wanted)
        if is_solution:
            return index, results[index]
    raise Unchecked(NO_CHAIN)


def _check_origins(result: AnswerResult, chain: Chain, chains: dict[int, Chain]) -> None:
    """Judge the operands by their values alone, whatever the model made of them.

    A number that the model failed to follow is labelled template, and would pass for a constant.
    """
    original = _values(result, 0)
    slots = [original[name] for name in dict.fromkeys(names(chain.tree)) if name in original]
    in_prompt = _unvaried_numbers(result) | implied_constants(result.prompt)
    rivals = in_prompt | _tied_values(result.prompt, chain.tree, original)
    if len(set(slots)) < len(slots) or rivals.intersection(slots):
        raise Unchecked(TWO_ORIGINS)
    last = max(chain.words)
    earlier = {compute(c.tree, original) for at, c in chains.items() if at < last and names(c.tree)}
    explained = in_prompt | implied_constants(f"{result.prompt} {result.answer}") | {Fraction(1)}
    for constant in _constants(chain.tree):
        if constant in slots or constant in earlier:
            raise Unchecked(TWO_ORIGINS)
        if constant not in explained:
            raise Unchecked(UNEXPLAINED)


def _tied_values(prompt: str, tree: Tree, original: dict[str, Fraction]) -> set[Fraction]:
    """The values that the wording gives a second meaning, which a replacement would not have."""
    tied = ties.tied_values(prompt)
    factors = [part for step in _steps(tree) if step[0] == "*" for part in step[1:]]
    if ties.speaks_of_the_rest(prompt) and any(compute(f, original) == _HALF for f in factors):
        tied.add(_HALF)
    return tied


def _unvaried_numbers(result: AnswerResult) -> set[Fraction]:
    spans = [span for slot in result.slots for span in slot.spans]
    return {
        number.value
        for number in find_numbers(result.prompt)
        if not any(start < number.end and number.start < end for start, end in spans)
    }


def _values(result: AnswerResult, variant: int) -> dict[str, Fraction]:
    values = ((f"s{i}", number_in(slot.values[variant])) for i, slot in enumerate(result.slots))
    return {name: value for name, value in values if value is not None}


def _steps(tree: Tree) -> Iterator[tuple[Any, ...]]:
    if isinstance(tree, tuple):
        for part in tree[1:]:
            yield from _steps(part)
        yield tree


def _constants(tree: Tree) -> list[Fraction]:
    return [part for step in _steps(tree) for part in step[1:] if isinstance(part, Fraction)]


def _is_like(value: Fraction | None, original: Fraction, counts: bool) -> bool:
    """Whether a step is still what it was: no half people, no negative apples."""
    if value is None or (value > 0) != (original > 0) or (value < 0) != (original < 0):
        return False
    if counts and original.denominator == 1:
        return value.denominator == 1
    return _is_exact(value) or not _is_exact(original)


def _is_exact(value: Fraction) -> bool:
    return bool(10**_MOST_PLACES % value.denominator == 0)


def _as_decimal(value: Fraction) -> str:
    rounded = round(value, _MOST_PLACES)
    return spell_like(rounded, "0." + "0" * _MOST_PLACES).rstrip("0").rstrip(".")


def _as_operand(text: str) -> str:
    value = number_in(text)
    if value is None:
        return repr(text)
    digits = text.strip("$€£¥%").replace(",", "")
    return digits if "." in digits and digits[0].isdigit() else render(value)
