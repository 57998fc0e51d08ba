"""The English names and words that can stand in for a slot, best first."""

import random
from collections.abc import Iterable, Iterator

import regex

from template_lens.text.english import lexicon, word_lists
from template_lens.text.english.categories import (
    ACTS,
    CATEGORIES,
    FEMALE_NAMES,
    GENERAL_NOUNS,
    LOOSE_FAMILIES,
    MALE_NAMES,
    OBJECTS,
    PEOPLE,
    SURNAMES,
    Category,
    category_of,
)
from template_lens.text.english.lexicon import Gender, gender
from template_lens.text.english.names import find_names, title_before
from template_lens.text.english.spelling import (
    is_plural,
    plural,
    singular,
    takes_an,
)
from template_lens.text.question import Tokens
from template_lens.text.slots.slot import Slot

# Each pool is used up before the next is opened.
Pools = Iterator[Iterable[str]]

_ARTICLE = regex.compile(r"(?i)(?<=\b(an?)\s+)")


def needs_an(slot: Slot, prompt: str) -> bool | None:
    """Whether a replacement must take "an", must take "a", or (None) may take either."""
    for start, _ in slot.spans + slot.respelled:
        if article := _ARTICLE.match(prompt, start):
            return bool(article[1].lower() == "an")
    # The answer may say "a pear" though the prompt does not, and most nouns take "a" anyway.
    return False if slot.kind == "noun" and not takes_an(slot.text) else None


def word_pools(slot: Slot, tokens: Tokens, rng: random.Random) -> Pools:
    word = slot.text.lower()
    category = category_of(slot.text) or category_of(singular(word))
    if slot.kind == "noun":
        category = _category_of_noun(slot)
    if category is not None and not category.countable:
        yield category.members
    elif category is not None:
        yield in_number_of(word, category.members, _is_counted(slot, tokens))
        # Where the prompt asks "how many birds?", a hen may become a duck but never a wolf.
        general = GENERAL_NOUNS.intersection(category.also) - {singular(word)}
        is_named = general & {singular(token.lower) for token in tokens.all}
        if category.family in LOOSE_FAMILIES and not is_named:
            yield in_number_of(word, _family_of(category), _is_counted(slot, tokens))
    elif " " in word:
        nouns = lexicon.common_nouns()
        yield (" ".join(rng.sample(nouns, min(len(word.split()), 8))) for _ in range(200))
        return
    if slot.kind == "word" and (category is None or category.countable):
        yield in_number_of(word, lexicon.common_nouns())


def _category_of_noun(slot: Slot) -> Category:
    noun = singular(slot.text.lower())
    for word in (noun, regex.split(r"[ -]", noun)[-1]):
        if (category := category_of(word)) and category.countable:
            return category
    if noun.endswith(("ist", "ian", "man")) or (
        noun.endswith(("er", "or")) and any(map(lexicon.is_verb, (noun[:-1], noun[:-2])))
    ):
        return PEOPLE
    return ACTS if noun.endswith(("tion", "sion", "ment", "ery", "ance")) else OBJECTS


def _family_of(category: Category) -> Iterator[str]:
    return (
        word for other in CATEGORIES if other.family == category.family for word in other.members
    )


def in_number_of(model: str, nouns: Iterable[str], counted: bool = True) -> Iterable[str]:
    model = model.lower()
    # Only the prompt can tell whether "sheep" are many.
    many = is_plural(model) and (counted or singular(model) != model)
    return map(plural, nouns) if many else nouns


def _is_counted(slot: Slot, tokens: Tokens) -> bool:
    before = {tokens[i - 1].lower for i in _mentions(slot, tokens)}
    return not before <= {"a", "an", "one", "1", "each", "every"}


def _mentions(slot: Slot, tokens: Tokens) -> list[int]:
    starts = {start for start, _ in slot.spans}
    return [index for index, token in enumerate(tokens.all) if token.start in starts]


def name_pools(slot: Slot, tokens: Tokens, rng: random.Random) -> Pools:
    mentions = _mentions(slot, tokens)
    titles = {title_before(tokens, index) for index in mentions}
    if titles & word_lists.SURNAME_TITLES:
        yield SURNAMES
        yield lexicon.surnames()
        return
    before = {tokens[index - 1].lower for index in mentions}
    if before & (word_lists.FEMALE_TITLES | word_lists.FEMALE_RELATIVES):
        of: Gender = "female"
    elif before & (word_lists.MALE_TITLES | word_lists.MALE_RELATIVES):
        of = "male"
    else:
        of = _gender_in_context(slot.text, mentions, tokens)
    for pool in _first_names(of):
        yield (f"{name} {rng.choice(SURNAMES)}" for name in pool) if " " in slot.text else pool


def _first_names(of: Gender) -> Pools:
    yield FEMALE_NAMES if of == "female" else MALE_NAMES
    yield lexicon.names(of)


def _gender_in_context(name: str, mentions: list[int], tokens: Tokens) -> Gender:
    usual = gender(name)
    pronouns = {of for token in tokens.all if (of := _pronoun(token.lower))}
    is_common = lexicon.is_common_first_name(name.partition(" ")[0].lower())
    if usual is not None and is_common and (usual in pronouns or not pronouns):
        return usual
    others = set(find_names(tokens)) - set(name.split())
    if usual is not None and is_common and (others or _has_other_people(tokens)):
        return usual
    # A pronoun that no other name explains is this one's.
    explained = {gender(other) for other in others}
    unexplained = pronouns - explained
    if len(unexplained) == 1 and None not in explained:
        return unexplained.pop()
    if usual is not None:
        return usual
    for mention in mentions:
        for token in tokens.all[mention + 1 :]:
            if token.text in others:
                break
            if of := _pronoun(token.lower):
                return of
    if len(pronouns) == 1:
        return pronouns.pop()
    return "female" if name.lower().endswith(("a", "ie", "ine", "ette", "een", "elle")) else "male"


def _has_other_people(tokens: Tokens) -> bool:
    return any(
        category_of(token.lower) is PEOPLE or token.lower in word_lists.RELATIVES
        for token in tokens.all
    )


def _pronoun(word: str) -> Gender | None:
    if word in word_lists.FEMALE_PRONOUNS:
        return "female"
    return "male" if word in word_lists.MALE_PRONOUNS else None


def related_nouns(slot: Slot) -> Iterator[str]:
    return _family_of(_category_of_noun(slot))
