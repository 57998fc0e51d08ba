"""What a word of the answer might be in the other variants."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from string import ascii_lowercase
from typing import Literal, NamedTuple

from template_lens.text.arithmetic.formula import Tree, compute
from template_lens.text.arithmetic.notation import Notation
from template_lens.text.arithmetic.numbers import SIGNS, number_in, spell_like
from template_lens.text.carrying.weights import WEIGHTS
from template_lens.text.english.answers import PRONOUNS
from template_lens.text.english.lexicon import gender
from template_lens.text.english.spelling import respell
from template_lens.text.english.word_lists import DAYS, MONTHS
from template_lens.text.words import leading_space

CERTAIN, LIKELY = WEIGHTS.certain, WEIGHTS.likely

# The text of each slot ("s0") and earlier word ("w3") that a tree uses, in one variant.
Texts = Mapping[str, str]

SPELLINGS: dict[str, Callable[[list[str]], str]] = {
    "first": lambda texts: texts[0][:1],
    "last": lambda texts: texts[0][-1:],
    "reverse": lambda texts: texts[0][::-1],
    "length": lambda texts: str(len(texts[0])),
    "join": "".join,
    "after": lambda texts: step_along(texts[0], number_in(texts[1])),
    "before": lambda texts: step_along(texts[0], -(number_in(texts[1]) or 0)),
}


class Candidate(NamedTuple):
    tree: Tree | None  # None: the word is a constant
    prior: float
    role: Literal["template", "copied", "computed", "recalled"]


def constant(prior: float = 0.0) -> Candidate:
    return Candidate(None, prior, "template")


def fill(tree: Tree, word: str, original: Texts, variant: Texts, notation: Notation) -> str | None:
    """`word` in a variant, if it follows from this tree. None where the tree has no value."""
    if original == variant:
        return word
    text = _fill(tree, word.strip(), original, variant, notation)
    return leading_space(word) + text if text else None


def _fill(tree: Tree, text: str, original: Texts, variant: Texts, notation: Notation) -> str | None:
    if isinstance(tree, tuple) and tree[0] in SPELLINGS:
        return _cased_like(spell(tree, variant), text)
    if isinstance(tree, tuple) and tree[0] in ("pronoun", "object_pronoun"):
        changed = PRONOUNS.get(gender(spell(tree[-1], variant)) or "", {}).get(text.lower())
        changed = "him" if tree[0] == "object_pronoun" and changed else changed
        return _cased_like(changed or text, text)
    if number_in(text, notation) is not None:
        return _fill_number(tree, text, variant, notation)
    if isinstance(tree, str):
        return respell(original[tree], text, variant[tree]) or variant[tree]
    return None


def _fill_number(tree: Tree, text: str, variant: Texts, notation: Notation) -> str | None:
    value: Fraction | None = compute(
        tree, {name: number_in(own, notation) for name, own in variant.items()}
    )
    if value is None:
        return variant[tree] if isinstance(tree, str) else None
    if abs(value) > 10**60:
        return None
    digits = text.strip(SIGNS)
    return text.replace(digits, spell_like(value, digits, notation))


def spell(tree: Tree, texts: Texts) -> str:
    """The letters that a tree such as join(last(s0), last(s1)) gives."""
    if isinstance(tree, tuple):
        return SPELLINGS[tree[0]]([spell(part, texts) for part in tree[1:]])
    return texts[tree] if isinstance(tree, str) else str(tree)


def step_along(text: str, steps: Fraction | int | None) -> str:
    """The day, month or letter this many steps on, or "" if the text is none of those."""
    for cycle in (DAYS, MONTHS, tuple(ascii_lowercase)):
        if text.lower() in cycle and steps is not None:
            return cycle[(cycle.index(text.lower()) + int(steps)) % len(cycle)]
    return ""


def _cased_like(text: str, example: str) -> str:
    if example.isupper():
        return text.upper()
    return text.capitalize() if example.istitle() else text.lower()
