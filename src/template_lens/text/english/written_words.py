"""What kind of word a model wrote, and whether it says the same as another."""

from typing import Literal

from template_lens.text.arithmetic.notation import Notation
from template_lens.text.arithmetic.numbers import decimal_places, matches, number_in
from template_lens.text.english import lexicon
from template_lens.text.english.categories import PROPER_FAMILIES, category_of
from template_lens.text.english.spelling import singular
from template_lens.text.english.word_lists import FEMALE_PRONOUNS, FUNCTION_WORDS, MALE_PRONOUNS

Shape = Literal["number", "capitalised", "lower case", "other"]

_PRONOUNS = FEMALE_PRONOUNS | MALE_PRONOUNS
_GRAMMAR = FUNCTION_WORDS - _PRONOUNS - {"yes", "no", "more", "less", "fewer"}
# Nouns that stand for any other, or that open a phrase in which it comes later.
_STAND_INS = frozenset({"item", "thing", "one", "total", "number", "amount", "sum", "rest", "unit"})


def shape(word: str) -> Shape:
    text = word.strip()
    if text.removeprefix(".")[:1].isdigit():
        return "number"
    if text[:1].isalpha():
        return "capitalised" if text[0].isupper() else "lower case"
    return "other"


def is_grammar(word: str) -> bool:
    """Whether a model that wants another word here has left the sentence, not changed a fact."""
    return word.strip().lower() in _GRAMMAR


def is_place_or_date(word: str) -> bool:
    """Whether this is a country, a city, a day or the like, of which a model knows facts."""
    category = category_of(word)
    return category is not None and category.family in PROPER_FAMILIES


def same_value(one: str, other: str, notation: Notation) -> bool:
    """Whether these differ only in spelling: 7 and seven, Apples and apple, Ann and Ann Lee."""
    values = number_in(one, notation), number_in(other, notation)
    if values != (None, None):
        return (
            values[0] == values[1] or _rounds(one, other, notation) or _rounds(other, one, notation)
        )
    shorter, longer = sorted(
        ([singular(word) for word in text.casefold().split()] for text in (one, other)), key=len
    )
    return bool(shorter) and set(shorter) <= set(longer)


def _rounds(decimal: str, fraction: str, notation: Notation) -> bool:
    """Whether a decimal of two places or more is a fraction's value, as 0.286 is for 2/7."""
    written = number_in(decimal, notation)
    if (
        written is None
        or decimal_places(decimal, notation) < 2
        or decimal_places(fraction, notation)
    ):
        return False
    return matches(number_in(fraction, notation), decimal, written, notation)


def same_kind(written: str, fill: str, notation: Notation) -> bool:
    """Whether `written` is another value for what `fill` is, as a name is for a name."""
    if (
        len(fill.strip()) == len(written.strip()) == 1
        and (fill + written).replace(" ", "").isalpha()
    ):
        return True
    kind = _kind(written.strip(), notation)
    return kind is not None and kind == _kind(fill.strip(), notation)


def _kind(text: str, notation: Notation) -> str | None:
    word = text.lower()
    if number_in(text, notation) is not None or shape(text) == "number":
        return "number"
    if word in _PRONOUNS:
        return "pronoun"
    if shape(text) == "other" or word in FUNCTION_WORDS or singular(word) in _STAND_INS:
        return None
    category, is_ordinary = category_of(word), lexicon.is_ordinary_word(word)
    is_proper = is_place_or_date(word)
    if text[0].isupper() and (is_proper or lexicon.is_common_first_name(word) or not is_ordinary):
        return "name"
    if category is not None or lexicon.is_noun(word):
        return "noun"
    if lexicon.is_finite_verb(word) or lexicon.is_verb(word):
        return "verb"
    return "adjective" if is_ordinary else "noun"
