"""Checked solutions: what each variant's answer must be, where that can be known.

True equations do not make a true solution. A problem's variants are solved only if the original
chain gives the data's solution, every varied number enters that chain, and none of its words is in
doubt or equals another quantity by chance. Each variant must then still be a possible question.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from template_lens.results.kinds import AnswerResult
from template_lens.runs.reporting import unchecked
from template_lens.runs.reporting.chains import (
    Chain,
    chains_of,
    doubts_checked,
    notation_in,
    results_of,
    slot_values,
    steps_of,
    unvaried_numbers,
)
from template_lens.runs.reporting.origins import check_origins
from template_lens.runs.reporting.unchecked import Unchecked
from template_lens.text.arithmetic.digits import Spelling
from template_lens.text.arithmetic.formula import Tree, compute, names, render, substitute
from template_lens.text.arithmetic.numbers import decimal_places, find_numbers, number_in
from template_lens.text.english import ties
from template_lens.text.grading.grade import Value, read_solution, same_number
from template_lens.text.slots.limits import Limit, result_range, slot_limits

_PLACES = 6
_MOST_PLACES = 40

Values = tuple[Fraction | None, ...]  # of one quantity, in each variant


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
    limits: tuple[Limit, ...] = ()

    def of(self, variant: int) -> Solved:
        texts = {f"s{i}": slot.values[variant] for i, slot in enumerate(self.result.slots)}
        chain = render(substitute(self.tree, lambda name: self._as_operand(texts[name])))
        original, values = slot_values(self.result, 0), slot_values(self.result, variant)
        if compute(self.tree, original) is None:  # a chain on letters, such as join(last(s0))
            return Solved(self.result.words[self.word].fills[variant].strip(), chain)
        for step in steps_of(self.tree):
            # Whole numbers count things. A sum of prices is whole only by chance.
            counts = all(original[name].denominator == 1 for name in names(step))
            if not _is_like(compute(step, values), compute(step, original), counts):
                raise Unchecked(unchecked.NOT_SENSIBLE)
        solution = compute(self.tree, values)
        whole = ties.whole_asked_about(self.result.prompt)
        if whole and compute(self.tree, original) <= whole < solution:
            raise Unchecked(unchecked.OVER_THE_WHOLE)
        if any(limit.holds(original) and not limit.holds(values) for limit in self.limits):
            raise Unchecked(unchecked.IMPLAUSIBLE)
        return Solved(_as_decimal(solution), chain)

    def _as_operand(self, text: str) -> str:
        notation = notation_in(self.result)
        value = number_in(text, notation)
        if value is None:
            return repr(text)
        places = decimal_places(text, notation)
        return Spelling(".").write(value, places) if places and value > 0 else render(value)


def solver_for(result: AnswerResult, solution: str | None) -> Solver:
    """Raises `Unchecked` unless the answer's chain solves the variants."""
    if solution is None:
        raise Unchecked(unchecked.NO_SOLUTION)
    if result.cut_off or result.unanalysed:
        raise Unchecked(unchecked.CUT_OFF)
    chains, wanted = chains_of(result), read_solution(solution)
    ends = chains if _only_the_story_varies(result) else results_of(result, chains)
    word, chain = _chain_to(wanted, result, ends)
    if _varied_numbers(result) - set(names(chain.tree)):
        raise Unchecked(unchecked.UNUSED_NUMBER)
    if not doubts_checked(result):
        check_origins(result, chain, chains)
        return Solver(result, chain.tree, word)
    if any(result.words[index].doubt for index in chain.words | _repeats(result, word)):
        raise Unchecked(unchecked.IN_DOUBT)
    if _rests_on_chance(result, chain):
        raise Unchecked(unchecked.BY_CHANCE)
    return Solver(result, chain.tree, word, _limits(result, chains))


def _only_the_story_varies(result: AnswerResult) -> bool:
    """With other names and nouns alone the solution stays, unless it turns on their letters."""
    return (
        doubts_checked(result)
        and result.solved is not False
        and all(slot.kind in ("name", "noun") for slot in result.slots)
        and not ties.turns_on_spelling(result.prompt)
        and not any(word.role in ("computed", "recalled") for word in result.words)
    )


def _varied_numbers(result: AnswerResult) -> set[str]:
    """A name counts as one where its letters are counted."""
    by_letters = doubts_checked(result) and ties.turns_on_spelling(result.prompt)
    return {
        f"s{index}"
        for index, slot in enumerate(result.slots)
        if len(set(slot.values)) > 1
        and (find_numbers(slot.text, notation_in(result)) or (by_letters and slot.kind == "name"))
    }


def _chain_to(wanted: Value, result: AnswerResult, ends: dict[int, Chain]) -> tuple[int, Chain]:
    """The last result that is the solution. A later one may only check it."""
    original = slot_values(result, 0)
    for index in sorted(ends, reverse=True):
        text = result.words[index].text.strip()
        value = compute(ends[index].tree, original)
        if value is None:
            is_solution = text.casefold() == wanted.text.casefold()
        else:
            is_solution = same_number(Value("", value), wanted)
        if is_solution:
            return index, ends[index]
    raise Unchecked(unchecked.NO_CHAIN)


def _repeats(result: AnswerResult, word: int) -> set[int]:
    """The later words that give the solution again, as "#### 72" does."""
    notation = notation_in(result)
    value = number_in(result.words[word].text, notation)
    return {
        index
        for index in range(word + 1, len(result.words))
        if value is not None and number_in(result.words[index].text, notation) == value
    }


def _rests_on_chance(result: AnswerResult, chain: Chain) -> bool:
    """Whether an operand has the original value of another quantity, and differs in a variant.

    Doubt lets the wording choose between two such. That is mostly right, but not always.
    """
    notation = notation_in(result)
    quantities: defaultdict[Fraction | None, set[Values]] = defaultdict(set)

    def has_rival(texts: Sequence[str]) -> bool:
        values = tuple(number_in(text, notation) for text in texts)
        quantities[values[0]].add(values)
        return values[0] is not None and len(quantities[values[0]]) > 1

    people = sum(slot.kind == "name" for slot in result.slots)
    counted = ties.list_lengths(result.prompt) | ({people} if people > 1 else set())
    for value in unvaried_numbers(result) | set(map(Fraction, counted)):
        quantities[value].add((value,) * len(result.variants))
    if any(has_rival(slot.values) for slot in result.slots):
        return True
    return any(
        has_rival(word.fills) and index in chain.words and word.role != "computed"
        for index, word in enumerate(result.words)
        if word.label == "content" or index in chain.words
    )


def _limits(result: AnswerResult, chains: dict[int, Chain]) -> tuple[Limit, ...]:
    spans = {f"s{index}": slot.spans for index, slot in enumerate(result.slots)}
    limits = slot_limits(result.prompt, spans, notation_in(result))
    texts, original = [word.text for word in result.words], slot_values(result, 0)
    for index, chain in chains.items():
        value = compute(chain.tree, original) if isinstance(chain.tree, tuple) else None
        if value is not None and abs(value) < 1e100:
            limits.append(
                Limit(chain.tree, *result_range(result.prompt, texts, index, float(value)))
            )
    return tuple(dict.fromkeys(limits))


def _is_like(value: Fraction | None, original: Fraction, counts: bool) -> bool:
    """Whether a step is still what it was: no half people, no negative apples."""
    if value is None or (value > 0) != (original > 0) or (value < 0) != (original < 0):
        return False
    if counts and original.denominator == 1:
        return value.denominator == 1
    return _ends_within(value, _PLACES) or not _ends_within(original, _PLACES)


def _ends_within(value: Fraction, places: int) -> bool:
    return bool(10**places % value.denominator == 0)


def _as_decimal(value: Fraction) -> str:
    """Exact if the decimal ends, and otherwise to six places, or six digits if it is tiny."""
    zeros = len(str(int(1 / abs(value)))) - 1 if 0 < abs(value) < 0.001 else 0
    places = _MOST_PLACES if _ends_within(value, _MOST_PLACES) else _PLACES + zeros
    digits = Spelling(".").write(abs(value), places).rstrip("0").rstrip(".")
    return "-" + digits if value < 0 else digits
