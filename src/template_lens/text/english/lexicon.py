"""What the word lists of faker, wordfreq and wonderwords say about a word.

Each list is loaded when it is first needed, so that importing this module costs nothing.
"""

import re
import unicodedata
from functools import cache
from typing import Literal

from template_lens.text.english import word_lists
from template_lens.text.english.categories import FEMALE_NAMES, MALE_NAMES, category_of
from template_lens.text.english.spelling import singular

Gender = Literal["female", "male"]

_DRAWN_NAMES = frozenset(map(str.lower, FEMALE_NAMES)), frozenset(map(str.lower, MALE_NAMES))


def gender(name: str) -> Gender | None:
    """The usual gender of a first name, or None if it is unknown or unisex."""
    first = re.split("[ -]", without_accents(name.lower()))[0]
    if first in word_lists.UNISEX_NAMES:
        return None
    for female, male in (_DRAWN_NAMES, _common_names(), _all_names()):
        if (first in female) != (first in male):
            return "female" if first in female else "male"
    return None


@cache
def names(of: Gender | None = None) -> tuple[str, ...]:
    """Common first names that have one usual gender and are not also ordinary words."""
    female, male = _common_names()
    return tuple(
        name.capitalize()
        for name in sorted(female | male)
        if gender(name) is not None
        and of in (None, gender(name))
        and not is_ordinary_word(name)
        and category_of(name) is None
    )


@cache
def surnames() -> tuple[str, ...]:
    from faker.providers.person.en_US import Provider

    return tuple(name for name in Provider.last_names if not is_ordinary_word(name.lower()))


@cache
def common_words(count: int = 5000, language: str = "en") -> tuple[str, ...]:
    """The commonest words of two letters or more, commonest first, without profanity."""
    from wordfreq import iter_wordlist

    rude = _wonderwords("PROFANITIES")
    found: list[str] = []
    for word in iter_wordlist(language, "small" if count <= 20_000 else "best"):
        if len(found) >= count:
            break
        if len(word) > 1 and word.isalpha() and word not in rude and singular(word) not in rude:
            found.append(word)
    return tuple(found)


@cache
def common_nouns() -> tuple[str, ...]:
    """Singular nouns that even a small model knows."""
    return tuple(
        word
        for word in common_words()
        if len(word) > 3
        and word.isascii()
        and word in _wonderwords("NOUNS")
        and word == singular(word)
        and not word.endswith(("ing", "ed", "s"))
        and word not in word_lists.FUNCTION_WORDS
        and word not in word_lists.UNITS
        and word not in word_lists.UNPLEASANT
        and not is_adjective(word)
        and not is_first_name(word)
    )


# The tests below take a word in lower case.


def is_first_name(word: str) -> bool:
    return word in word_lists.UNISEX_NAMES or any(word in group for group in _all_names())


def is_common_first_name(word: str) -> bool:
    return word in word_lists.UNISEX_NAMES or any(word in group for group in _common_names())


def is_noun(word: str) -> bool:
    stem = singular(word)
    category = category_of(stem)
    return stem in _wonderwords("NOUNS") or (category is not None and category.countable)


def is_adjective(word: str) -> bool:
    return word in _wonderwords("ADJECTIVES")


def is_verb(word: str) -> bool:
    """Whether this is the plain form of a verb."""
    return word in _verbs()


def is_finite_verb(word: str) -> bool:
    """Whether this could follow "she": "has", "buys", "baked", "ran"."""
    if word in word_lists.AUXILIARIES or word in word_lists.IRREGULAR_PAST:
        return True
    if word.endswith("ed") and len(word) > 3:
        return not is_noun(word)
    return word == "goes" or (word.endswith("s") and word != singular(word) in _verbs())


def is_ordinary_word(word: str) -> bool:
    """Whether this has a meaning in lower case, as "mark" has and "hana" has not."""
    return (
        word in word_lists.FUNCTION_WORDS
        or singular(word) in word_lists.UNITS
        or is_noun(word)
        or is_verb(word)
        or is_adjective(word)
        or (word.endswith("ing") and (is_verb(word[:-3]) or is_verb(word[:-3] + "e")))
        or (word.endswith("ly") and is_adjective(word[:-2]))
    )


def without_accents(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


@cache
def _common_names() -> tuple[frozenset[str], frozenset[str]]:
    from faker.providers.person.en_US import Provider

    return (
        frozenset(name.lower() for name in (*Provider.first_names_female, *FEMALE_NAMES)),
        frozenset(name.lower() for name in (*Provider.first_names_male, *MALE_NAMES)),
    )


@cache
def _all_names() -> tuple[frozenset[str], frozenset[str]]:
    from faker.providers.person.en import Provider

    female, male = _common_names()
    return (
        female | {name.lower() for name in Provider.first_names_female},
        male | {name.lower() for name in Provider.first_names_male},
    )


@cache
def _verbs() -> frozenset[str]:
    from faker.providers.lorem.en_US import Provider

    return _wonderwords("VERBS") | frozenset(Provider.parts_of_speech["verb"])


@cache
def _wonderwords(name: str) -> frozenset[str]:
    from importlib.resources import files

    import wonderwords

    listing = files("wonderwords.assets") / wonderwords.Defaults[name].value
    return frozenset(listing.read_text(encoding="utf-8").lower().split("\n"))
