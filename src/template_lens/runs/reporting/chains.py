"""The chain of an answer: the operations that lead from the slots to one of its results."""

import string
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from template_lens.results.kinds import AnswerResult
from template_lens.text.arithmetic.formula import Operation, Tree, names, parse, render, substitute
from template_lens.text.arithmetic.notation import ENGLISH, Notation, notation_of
from template_lens.text.arithmetic.numbers import find_numbers, number_in
from template_lens.text.english.constants import implied_constants

# A step that is used twice is written out twice, so a chain can double with each step.
_MOST_OPERANDS = 200


@dataclass(frozen=True)
class Chain:
    # Over slots ("s0") and constants alone.
    tree: Tree
    # The words that it passes through, its result included.
    words: frozenset[int]


def doubts_checked(result: AnswerResult) -> bool:
    return bool(result.words) and result.words[0].has("doubt")


def notation_in(result: AnswerResult) -> Notation:
    """A result that was saved without doubts read every number as English."""
    return notation_of(result.prompt, result.answer) if doubts_checked(result) else ENGLISH


def slot_values(result: AnswerResult, variant: int) -> dict[str, Fraction]:
    """The values of the slots that are numbers, by their names in formulas."""
    notation = notation_in(result)
    values = [number_in(slot.values[variant], notation) for slot in result.slots]
    return {f"s{index}": value for index, value in enumerate(values) if value is not None}


def steps_of(tree: Tree) -> Iterator[Operation]:
    if isinstance(tree, tuple):
        for part in tree[1:]:
            yield from steps_of(part)
        yield tree


def constants_of(tree: Tree) -> set[Fraction]:
    return {part for step in steps_of(tree) for part in step[1:] if isinstance(part, Fraction)}


def unvaried_numbers(result: AnswerResult) -> set[Fraction]:
    """The numbers that the prompt has beside its slots, or that its wording implies."""
    spans = [span for slot in result.slots for span in slot.spans]
    return implied_constants(result.prompt) | {
        number.value
        for number in find_numbers(result.prompt, notation_in(result))
        if not any(start < number.end and number.start < end for start, end in spans)
    }


def chains_of(result: AnswerResult) -> dict[int, Chain]:
    """The chain of each word that is a constant number or has one. The model's fills have none."""
    chains: dict[int, Chain] = {}
    notation = notation_in(result)
    for index, word in enumerate(result.words):
        if word.label == "template":
            if (value := number_in(word.text, notation)) is not None:
                chains[index] = Chain(value, frozenset({index}))
        elif word.formula and (chain := _expand(word.formula, index, chains, len(result.slots))):
            chains[index] = chain
    return chains


def results_of(result: AnswerResult, chains: dict[int, Chain]) -> dict[int, Chain]:
    """The chains that end in a computed word. A fraction's is that of its whole value."""
    return {
        index: Chain(_whole_fraction(chain.tree), chain.words)
        for index, chain in chains.items()
        if result.words[index].role == "computed" and names(chain.tree)
    }


def last_shape(result: AnswerResult) -> str | None:
    """The chain of the answer's last result, with letters for the slots: "(a + b) * c"."""
    results = results_of(result, chains_of(result))
    if not results:
        return None
    tree = _in_order(results[max(results)].tree)
    letters = dict(zip(dict.fromkeys(names(tree)), string.ascii_letters, strict=False))
    return render(substitute(tree, lambda name: letters.get(name, name)))


def _expand(formula: str, index: int, chains: dict[int, Chain], slots: int) -> Chain | None:
    tree = parse(formula)
    if tree is None:
        return None
    parts: dict[str, Chain] = {}
    for name in names(tree):
        number = int(name[1:]) if name[1:].isdecimal() else -1
        if name[0] == "s" and 0 <= number < slots:
            parts[name] = Chain(name, frozenset())
        elif name[0] == "w" and number in chains:
            parts[name] = chains[number]
        else:
            return None
    expanded = _simplified(substitute(tree, lambda name: parts[name].tree))
    if _size(expanded) > _MOST_OPERANDS:
        return None
    return Chain(expanded, frozenset({index}).union(*(part.words for part in parts.values())))


def _size(tree: Tree) -> int:
    return 1 + sum(map(_size, tree[1:])) if isinstance(tree, tuple) else 1


def _simplified(tree: Tree) -> Tree:
    match tree:
        case ("/", ("numerator", top), ("denominator", bottom)) if top == bottom:
            return _simplified(top)
        case ("/", part, ("/", Fraction(numerator=1, denominator=1), share)):
            return ("*", _simplified(part), _simplified(share))
        case (operation, *parts):
            return (operation, *map(_simplified, parts))
    return tree


def _whole_fraction(tree: Tree) -> Tree:
    if isinstance(tree, tuple) and tree[0] in ("numerator", "denominator"):
        return _whole_fraction(tree[-1])
    return tree


def _in_order(tree: Tree) -> Tree:
    """Sums and products with their terms in one order, so that "c * (a + b)" is "(a + b) * c"."""
    if not isinstance(tree, tuple):
        return tree
    if tree[0] not in ("+", "*"):
        return (tree[0], *map(_in_order, tree[1:]))
    first, *rest = sorted(map(_in_order, _terms(tree, tree[0])), key=_rank)
    for term in rest:
        first = (tree[0], first, term)
    return first


def _terms(tree: Tree, operation: str) -> list[Tree]:
    if isinstance(tree, tuple) and tree[0] == operation:
        return [term for part in tree[1:] for term in _terms(part, operation)]
    return [tree]


def _rank(tree: Tree) -> tuple[int, bool, str]:
    return -_size(tree), isinstance(tree, Fraction), render(substitute(tree, lambda _: "x"))
