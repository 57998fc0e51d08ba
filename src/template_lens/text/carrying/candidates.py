"""What a word of the answer might be in the other variants."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from string import ascii_lowercase
from typing import Literal, NamedTuple

from template_lens.text.arithmetic.formula import Tree, compute, exact, is_close
from template_lens.text.arithmetic.notation import Notation
from template_lens.text.arithmetic.numbers import (
    MAX_DIGITS,
    SIGNS,
    decimal_places,
    number_in,
    spell_like,
)
from template_lens.text.arithmetic.operations import is_long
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


def fill(tree: Tree, word: str, variants: Sequence[Texts], notation: Notation) -> list[str | None]:
    """`word` in each variant, if it follows from this tree. None where the tree has no value."""
    text, original = word.strip(), variants[0]
    is_number = number_in(text, notation) is not None
    if is_number and not (isinstance(tree, tuple) and tree[0] in SPELLINGS):
        found = _fill_number(tree, text, variants, notation)
    else:
        found = (_fill_word(tree, text, original, variant) for variant in variants)
    return [
        word if variant == original else own and leading_space(word) + own
        for variant, own in zip(variants, found, strict=True)
    ]


def _fill_word(tree: Tree, text: str, original: Texts, variant: Texts) -> str | None:
    if isinstance(tree, str):
        return respell(original[tree], text, variant[tree]) or variant[tree]
    if isinstance(tree, tuple) and tree[0] in SPELLINGS:
        return _cased_like(spell(tree, variant), text) or None
    if isinstance(tree, tuple) and tree[0] in ("pronoun", "object_pronoun"):
        changed = PRONOUNS.get(gender(spell(tree[-1], variant)) or "", {}).get(text.lower())
        changed = "him" if tree[0] == "object_pronoun" and changed else changed
        return _cased_like(changed or text, text)
    return None


def _fill_number(
    tree: Tree, text: str, variants: Sequence[Texts], notation: Notation
) -> Iterator[str | None]:
    """A value that the original rounds is rounded to the same places."""
    digits, places = text.strip(SIGNS), Fraction(decimal_places(text, notation))
    values = [
        compute(tree, {name: number_in(own, notation) for name, own in variant.items()})
        for variant in variants
    ]
    is_rounded = places and not is_close(values[0], number_in(text, notation))
    for variant, value in zip(variants, values, strict=True):
        if value is None or abs(value) >= 10**MAX_DIGITS or is_long(value):
            yield variant[tree] if isinstance(tree, str) else None
        else:
            shown = compute(("round", value, places), {}) if is_rounded else exact(value)
            yield text.replace(digits, spell_like(shown or value, digits, notation))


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
