"""The results of an answer as formulas over its slots alone, with earlier results written out."""

import string
from fractions import Fraction

from template_lens.results.kinds import AnswerResult
from template_lens.text.arithmetic.formula import Tree, names, parse, render, substitute
from template_lens.text.arithmetic.notation import notation_of
from template_lens.text.arithmetic.numbers import number_in

# A step that is used twice is written out twice, so a formula can double with each step.
_MOST_OPERANDS = 200


def full_formulas(result: AnswerResult) -> dict[int, Tree]:
    """By the word's index. A fraction's two numbers each have the formula of its whole value."""
    notation = notation_of(result.prompt, result.answer)
    known: dict[str, Tree] = {f"s{index}": f"s{index}" for index in range(len(result.slots))}
    formulas = {}
    for index, word in enumerate(result.words):
        if word.label == "template" and (value := number_in(word.text, notation)) is not None:
            known[f"w{index}"] = value
        tree = parse(word.formula) if word.formula else None
        if tree is not None and known.keys() >= set(names(tree)):
            full = _simplified(substitute(tree, known.__getitem__))
            if _size(full) <= _MOST_OPERANDS:
                known[f"w{index}"], formulas[index] = full, _whole_fraction(full)
    return formulas


def last_shape(result: AnswerResult) -> str | None:
    """The formula of the answer's last result, with letters for the slots: "(a + b) * c"."""
    formulas = full_formulas(result).items()
    computed = [
        tree for at, tree in formulas if result.words[at].role == "computed" and names(tree)
    ]
    if not computed:
        return None
    tree = _in_order(computed[-1])
    letters = dict(zip(dict.fromkeys(names(tree)), string.ascii_letters, strict=False))
    return render(substitute(tree, lambda name: letters.get(name, name)))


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
