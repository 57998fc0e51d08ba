"""Replacements for names, nouns and other words that keep a prompt sensible."""

import itertools
import random
import string
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

import regex

from template_lens.errors import TemplateLensError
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
from template_lens.text.english.spelling import in_case_of, is_plural, plural, singular, takes_an
from template_lens.text.question import Tokens
from template_lens.text.slots.slot import Slot

# Each pool is used up before the next is opened.
Pools = Iterator[Iterable[str]]

_ARTICLE = regex.compile(r"(?i)(?<=\b(an?)\s+)")
_LANGUAGE_OF_SCRIPT = {
    "Han": "zh", "Hiragana": "ja", "Katakana": "ja", "Hangul": "ko", "Cyrillic": "ru",
    "Greek": "el", "Arabic": "ar", "Hebrew": "he", "Devanagari": "hi",
}  # fmt: skip


def draw_words(
    slot: Slot, prompt: str, count: int, rng: random.Random, taken: set[str]
) -> list[str]:
    """`count` replacements for a slot that is not a number, distinct while the pools last.

    None is in `taken`, which is casefolded, or in the prompt. The answer may be appended to the
    prompt, so that its words are avoided and its pronouns count.
    """
    tokens, in_prompt = _read(prompt)
    used = {*in_prompt, *map(singular, taken)}
    needs_an = _needs_an(slot, prompt)
    drawn: list[str] = []
    for pool in _pools(slot, tokens, rng):
        fitting = [
            word
            for word in dict.fromkeys(pool)
            if singular(word.casefold()) not in used
            and word.casefold() != slot.text.casefold()
            and not _open_alike(word, slot.text)
            and needs_an in (None, takes_an(word))
        ]
        chosen = _opening_unlike(fitting, rng)[: count - len(drawn)]
        used.update(singular(word.casefold()) for word in chosen)
        drawn += chosen
        if len(drawn) >= count:
            break
    if count and not drawn:
        drawn = _last_resort(slot, used, needs_an, count, rng)
    return [in_case_of(slot.text, word) for word in itertools.islice(itertools.cycle(drawn), count)]


@lru_cache(maxsize=2)
def _read(text: str) -> tuple[Tokens, frozenset[str]]:
    tokens = Tokens(text)
    return tokens, frozenset(map(singular, {token.lower for token in tokens.all}))


def _opening_unlike(words: list[str], rng: random.Random) -> list[str]:
    """Shuffled so that no first letter comes again before every other has come."""
    rng.shuffle(words)
    turns: defaultdict[str, Iterator[int]] = defaultdict(itertools.count)
    return sorted(words, key=lambda word: next(turns[word[0].casefold()]))


def _last_resort(
    slot: Slot, used: set[str], needs_an: bool | None, count: int, rng: random.Random
) -> list[str]:
    """A related noun, or else any, when other slots have taken every word that fits."""
    related = _family_of(_category_of_noun(slot)) if slot.kind == "noun" else ()
    for pool in (related, lexicon.common_nouns()):
        left = [
            word
            for word in dict.fromkeys(pool)
            if word not in used
            and not _open_alike(word, slot.text)
            and needs_an in (None, takes_an(word))
        ]
        if left:
            return list(_in_number_of(slot.text, rng.sample(left, min(len(left), count))))
    raise TemplateLensError(
        f"No replacement is left for the slot {slot.id!r}. Give it replacements of its own, or "
        "use fewer slots or variants.",
        reason="no replacement",
    )


def _open_alike(one: str, other: str) -> bool:
    """A word is read at its first token, which should already tell the two apart."""
    return one[0].isalpha() and one[0].casefold() == other[0].casefold()


def _pools(slot: Slot, tokens: Tokens, rng: random.Random) -> Pools:
    word = slot.text.lower()
    language = _language_of(word)
    if language is not None:
        yield from _foreign_pools(word, *language)
    elif slot.kind == "name":
        yield from _name_pools(slot, tokens, rng)
    elif any(map(str.isdigit, word)):
        yield (_with_other_digits(slot.text, rng) for _ in range(200))
    elif len(word) == 1:
        yield string.ascii_lowercase if word.isalpha() else "+-*/=<>&@"
    else:
        yield from _word_pools(slot, tokens, rng)


def _language_of(word: str) -> tuple[str, str] | None:
    for script, language in _LANGUAGE_OF_SCRIPT.items():
        if regex.match(rf"\p{{{script}}}", word):
            return script, language
    return None


def _foreign_pools(word: str, script: str, language: str) -> Pools:
    if len(word) == 1 and script == "Greek":
        yield "αβγδεθλμπρστφω"
    in_script = regex.compile(rf"\p{{{script}}}+")
    # The very commonest words of a language are its grammar.
    pool = [w for w in lexicon.common_words(3000, language)[300:] if in_script.fullmatch(w)]
    yield (other for other in pool if len(other) == len(word))
    yield pool


def _with_other_digits(text: str, rng: random.Random) -> str:
    """Another code, time or date of the same shape: "B12" gives "K31", and "3:45" "5:20"."""

    def redraw(match: regex.Match[str]) -> str:
        if match[0].isalpha():
            return rng.choice(
                string.ascii_uppercase if match[0].isupper() else string.ascii_lowercase
            )
        if len(match[0]) == 2 and match[0][0] in "012345":
            return str(rng.randint(10, 12 if int(match[0]) <= 12 else max(int(match[0]), 28)))
        return str(rng.randint(10 ** (len(match[0]) - 1), 10 ** len(match[0]) - 1))

    return str(regex.sub(r"^\p{L}|\d{1,18}", redraw, text))


def _needs_an(slot: Slot, prompt: str) -> bool | None:
    """Whether a replacement must take "an", must take "a", or (None) may take either."""
    for start, _ in slot.spans + slot.respelled:
        if article := _ARTICLE.match(prompt, start):
            return bool(article[1].lower() == "an")
    # The answer may say "a pear" though the prompt does not, and most nouns take "a" anyway.
    return False if slot.kind == "noun" and not takes_an(slot.text) else None


def _word_pools(slot: Slot, tokens: Tokens, rng: random.Random) -> Pools:
    word = slot.text.lower()
    category = category_of(slot.text) or category_of(singular(word))
    if slot.kind == "noun":
        category = _category_of_noun(slot)
    if category is not None and not category.countable:
        yield category.members
    elif category is not None:
        yield _in_number_of(word, category.members, _is_counted(slot, tokens))
        # Where the prompt asks "how many birds?", a hen may become a duck but never a wolf.
        general = GENERAL_NOUNS.intersection(category.also) - {singular(word)}
        is_named = general & {singular(token.lower) for token in tokens.all}
        if category.family in LOOSE_FAMILIES and not is_named:
            yield _in_number_of(word, _family_of(category), _is_counted(slot, tokens))
    elif " " in word:
        nouns = lexicon.common_nouns()
        yield (" ".join(rng.sample(nouns, min(len(word.split()), 8))) for _ in range(200))
        return
    if slot.kind == "word" and (category is None or category.countable):
        yield _in_number_of(word, lexicon.common_nouns())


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


def _in_number_of(model: str, nouns: Iterable[str], counted: bool = True) -> Iterable[str]:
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


def _name_pools(slot: Slot, tokens: Tokens, rng: random.Random) -> Pools:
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
