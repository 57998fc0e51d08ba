"""The things that a prompt counts: the head noun after a number or after "how many"."""

from bisect import bisect_left
from collections.abc import Collection, Sequence

from template_lens.text.english import lexicon
from template_lens.text.english.categories import (
    GENERAL_NOUNS,
    LOOSE_FAMILIES,
    OBJECTS,
    PEOPLE,
    category_of,
)
from template_lens.text.english.spelling import is_plural, singular
from template_lens.text.english.word_lists import (
    ADVERBS,
    ANATOMY,
    COMPOUNDS,
    DETERMINERS,
    FUNCTION_WORDS,
    IRREGULAR_PAST,
    KIN,
    MATHEMATICAL,
    MODALS,
    PARTITIVES,
    SUBJECTS,
    UNITS,
)
from template_lens.text.question import Mention, Tokens

_BEFORE_THE_HEAD = frozenset({"more", "fewer", "less", "other", "total", "dozen"})
_NOT_COUNTED = frozenset({"equals", "costs", "makes", "gives", "means", "takes", "gets"})
_TANGIBLE = LOOSE_FAMILIES | {"object", "container", "vehicle"}
_SIGNS_OF_MATHS = frozenset(
    {"\\", "^", "_", "ways", "probability", "integer", "integers", "vertex", "vertices"}
)
_LONGEST_PHRASE = 5


def find_nouns(tokens: Tokens, numbers: Sequence[Mention]) -> list[str]:
    """The distinct things counted, each as it is first spelled."""
    starts = [token.start for token in tokens.all]
    phrases = [
        (bisect_left(starts, number.end), number.value == 1)
        for number in numbers
        if tokens[bisect_left(starts, number.start) - 1].text not in ("$", "€", "£", "¥")
    ]
    if phrases:
        phrases += [(i + 1, False) for i, token in enumerate(tokens.all) if token.lower == "many"]
    words = {token.lower for token in tokens.all}
    # In a few words of shorthand, one that ends in "s" may be anything.
    is_prose = len(words & FUNCTION_WORDS) > 1
    nouns: dict[str, str] = {}
    for start, is_one in phrases:
        head = _only_one(tokens, start) if is_one else _head(tokens, start)
        if (
            head is None
            or (stem := singular(head.lower())) in UNITS
            or stem in PARTITIVES | MATHEMATICAL
        ):
            continue
        if is_prose or lexicon.is_noun(stem):
            nouns.setdefault(stem, head)
    fixed = _tied_by_meaning(nouns, words) | _tied_by_form(tokens)
    if words & _SIGNS_OF_MATHS:
        # In such a question, a "point" or a "sequence" is no mere thing.
        fixed |= {stem for stem in nouns if not _is_tangible(stem)}
    return [noun for stem, noun in nouns.items() if stem not in fixed]


def _is_tangible(stem: str) -> bool:
    category = category_of(stem)
    return category is not None and category.family in _TANGIBLE


def is_used_as_a_verb(tokens: Tokens, index: int, names: Collection[str]) -> bool:
    """As the first "plants" is in "she plants 3 plants"."""
    word = tokens[index].lower
    if word in MODALS:
        return tokens[index - 1].lower not in DETERMINERS | {"per", "one", "1"}
    if not lexicon.is_verb(singular(word)):
        return False
    before = tokens[index - 1]
    if before.lower in ADVERBS and before.lower not in ("first", "next", "only"):
        before = tokens[index - 2]
    if before.lower in SUBJECTS or before.text in names:
        return True
    if is_plural(word):
        return False
    takes_an_object = tokens[index + 1].lower in DETERMINERS - {"that", "which", "each"}
    return before.lower == "to" or before.lower in MODALS or takes_an_object


def _head(tokens: Tokens, start: int) -> str | None:
    """The plural that ends the phrase: "trees" in "22 walnut trees currently"."""
    if tokens[start].lower == "of" and tokens[start + 1].lower in DETERMINERS - {"a", "an"}:
        start += 2
    for index in range(start, start + _LONGEST_PHRASE):
        word, following = tokens[index].lower, tokens[index + 1].lower
        if word in _BEFORE_THE_HEAD:
            continue
        if not tokens[index].is_word or word in FUNCTION_WORDS or word in IRREGULAR_PAST:
            return None
        if not is_plural(word):
            continue
        if lexicon.is_finite_verb(word) and not lexicon.is_noun(word):
            return None
        if singular(word) not in UNITS and _is_plain_plural(following):
            continue
        return tokens[index].text if word not in _NOT_COUNTED else None
    return None


def _is_plain_plural(word: str) -> bool:
    """Whether a plural before this one only describes it: "3 sports cars"."""
    return (
        word not in FUNCTION_WORDS
        and is_plural(word)
        and category_of(singular(word)) is not None
        and not lexicon.is_verb(singular(word))
    )


def _only_one(tokens: Tokens, start: int) -> str | None:
    """The head after "1", which has no plural to mark it, so it must be a familiar thing."""
    head = None
    for index in range(start, start + _LONGEST_PHRASE):
        word = tokens[index].lower
        if word in _BEFORE_THE_HEAD:
            continue
        if not tokens[index].is_word or word in FUNCTION_WORDS or lexicon.is_finite_verb(word):
            break
        category = category_of(word)
        head = tokens[index].text if category is not None and category.countable else None
    return head


def _tied_by_form(tokens: Tokens) -> set[str]:
    """The nouns whose neighbours fit no other: "hot dogs", and "children's" with its "'s"."""
    return {
        singular(token.lower)
        for index, token in enumerate(tokens.all)
        if f"{tokens[index - 1].lower} {singular(token.lower)}" in COMPOUNDS
        or (tokens[index + 1].lower == "'s" and is_plural(token.lower))
    }


def _tied_by_meaning(stems: Collection[str], words: set[str]) -> set[str]:
    """The nouns that cannot change without changing what the problem asks."""
    families = {stem: category.family for stem in stems if (category := category_of(stem))}
    fixed = set(KIN.intersection(stems))
    if words & ANATOMY:
        fixed |= {stem for stem in families if families[stem] in ("animal", "vehicle", "person")}
    for general in {singular(word) for word in words} & GENERAL_NOUNS:
        category = category_of(general)
        covered = {
            stem
            for stem, family in families.items()
            if stem != general
            and category is not None
            and family == category.family
            and (family in LOOSE_FAMILIES or category is OBJECTS or category is category_of(stem))
        }
        # Other words may mean the same things, though they count none: "people" and "members".
        others = {word for word in words if singular(word) != general and is_plural(word)}
        if covered or any(category_of(singular(word)) is category for word in others):
            fixed.add(general)
        # Any fruits are fruits, but "boys and girls" are "children" and "doctors" are not.
        if category is PEOPLE:
            fixed |= covered
    return fixed
