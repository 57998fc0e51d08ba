"""People's names in a prompt.

A capitalised word is a name if one of its mentions shows it to be a person. The less the word
looks like a name by itself, the more that mention must show.
"""

from itertools import pairwise

from template_lens.text import other_languages
from template_lens.text.english import lexicon
from template_lens.text.english.categories import PROPER_FAMILIES, category_of
from template_lens.text.english.number_words import parse_spelled
from template_lens.text.english.spelling import is_plural, singular
from template_lens.text.english.word_lists import (
    ADVERBS,
    DAYS,
    DETERMINERS,
    FUNCTION_WORDS,
    MODALS,
    NOT_PEOPLE,
    PLACE_WORDS,
    PREPOSITIONS,
    RELATIVES,
    TITLES,
    words,
)
from template_lens.text.question import Tokens

_BEFORE_A_PLACE = frozenset({"in", "at", "on", "into", "near", "across", "during", "until"})
_BEFORE_A_PERSON = frozenset(
    words("""named friend brother sister cousin son daughter wife husband than gave gives pays paid
    owes owed told tells asks asked met meets helps helped lends lent""")
)
# "Pascal's triangle" is no one's to rename.
_NAMED_AFTER_PEOPLE = frozenset(
    words("triangle theorem lemma formula formulas identity inequality law rule constant totient")
)
_NAMES_AND_MODALS = frozenset({"will", "may", "don"})
_NOT_FOREIGN_NAMES = other_languages.NOT_NAMES | set(other_languages.MONTHS)


def find_names(tokens: Tokens) -> list[str]:
    """The distinct names, in the order of the mentions that show them to be names."""
    if not any(token.is_capitalised for token in tokens.all):
        return _without_capitals(tokens)
    # "7 are lemon. Lemon ones cost $4", though Bill may pay the bill.
    plain = {token.text for token in tokens.all if not lexicon.is_common_first_name(token.text)}
    candidates = [
        i
        for i, token in enumerate(tokens.all)
        if _could_be_a_name(tokens, i) and not (token.lower in plain and tokens.opens_sentence(i))
    ]
    names = dict.fromkeys(tokens[i].text for i in candidates if _shows_a_person(tokens, i))
    # "Ann, Cate and Dale": a word listed with a name is a name. Lists are read both ways.
    for i in (*candidates, *reversed(candidates)):
        if not _is_place_or_date(tokens[i].lower) and _is_listed_with(tokens, i, names):
            names.setdefault(tokens[i].text)
    eponyms = {
        token.text
        for i, token in enumerate(tokens.all)
        if tokens[i + 1].lower == "'s" and tokens[i + 2].lower in _NAMED_AFTER_PEOPLE
    }
    return [name for name in names if name not in eponyms and parse_spelled(name) is None]


def _without_capitals(tokens: Tokens) -> list[str]:
    """In a prompt typed in one case, only a plain name that does something."""
    found = (
        token.text
        for index, token in enumerate(tokens.all)
        if lexicon.is_first_name(token.lower)
        and lexicon.is_finite_verb(tokens[index + 1].lower)
        and tokens[index - 1].lower not in DETERMINERS
        and not lexicon.is_ordinary_word(token.lower)
    )
    return list(dict.fromkeys(found))


def is_mention(tokens: Tokens, index: int) -> bool:
    """Whether a word known to be a name is one here: not in "Will Will go in May?"."""
    word = tokens[index].lower
    if word in _NAMES_AND_MODALS and tokens.opens_sentence(index):
        return _acts(tokens, index) or tokens[index + 1].text in ("and", ",")
    return not (_is_place_or_date(word) and tokens[index - 1].lower in _BEFORE_A_PLACE)


def title_before(tokens: Tokens, index: int) -> str | None:
    title = tokens[index - 1]
    if title.text == "." and tokens[index - 2].lower in ("mr", "mrs", "ms", "dr", "prof"):
        title = tokens[index - 2]
    return title.lower if title.lower in TITLES else None


def _could_be_a_name(tokens: Tokens, index: int) -> bool:
    token, before = tokens[index], tokens[index - 1]
    if not token.is_capitalised or token.lower in TITLES or token.lower in RELATIVES:
        return False
    if token.lower in FUNCTION_WORDS and token.lower not in _NAMES_AND_MODALS:
        return False
    if token.lower in NOT_PEOPLE or token.text[1:2].isupper():
        return False
    if title_before(tokens, index):
        return True
    if before.lower in ("many", "more") or (before.text.isdigit() and not _acts(tokens, index)):
        return False
    if before.lower in DETERMINERS and before.lower not in ("that", "her", "each", "what"):
        return False
    # The rest of a longer proper name: a surname, or "York".
    is_apart = before.lower in (*DAYS, *RELATIVES) or _is_plain_opener(tokens, index - 1)
    if before.is_capitalised and not is_apart:
        return False
    return not _opens_a_place(tokens, index)


def _is_plain_opener(tokens: Tokens, index: int) -> bool:
    """Whether this word is capitalised only because it opens a sentence."""
    word = tokens[index].lower
    if not tokens.opens_sentence(index) or category_of(f"{word} {tokens[index + 1].lower}"):
        return False
    return word in FUNCTION_WORDS or (
        lexicon.is_ordinary_word(word) and not lexicon.is_common_first_name(word)
    )


def _opens_a_place(tokens: Tokens, index: int) -> bool:
    if category_of(f"{tokens[index].lower} {tokens[index + 1].lower}"):
        return True
    for following in range(index + 1, index + 5):
        if tokens[following].lower in PLACE_WORDS and tokens[following].is_capitalised:
            return True
        if not tokens[following].is_capitalised and tokens[following].lower != "'s":
            break
    return False


def _shows_a_person(tokens: Tokens, index: int) -> bool:
    word, before = tokens[index].lower, tokens[index - 1].lower
    if title_before(tokens, index):
        return True
    owns = tokens[index + 1].lower == "'s"
    if owns and before == "of" and tokens[index + 2].lower in PREPOSITIONS:
        return False  # a brand: "bags of Reese's for $9"
    if owns and not _is_place_or_date(word) and not lexicon.is_ordinary_word(word):
        return True
    if before in _BEFORE_A_PLACE:
        return lexicon.is_common_first_name(word) and not _is_place_or_date(word)
    if _is_place_or_date(word):
        could_be_a_person = word in ("april", "may", "june", "august")
        return could_be_a_person and before != "of" and _does_something(tokens, index)
    known, ordinary = lexicon.is_first_name(word), lexicon.is_ordinary_word(word)
    if tokens.opens_sentence(index):
        if known and not ordinary:
            return tokens[index + 1].text != ":" or lexicon.is_common_first_name(word)
        if ordinary:
            return known and not _is_plural_subject(tokens, index) and _acts(tokens, index)
        return _acts(tokens, index) and not _is_plural_subject(tokens, index)
    if known and (lexicon.is_common_first_name(word) or not _modifies_a_noun(tokens, index)):
        return not ordinary or not tokens[index + 1].is_capitalised or _acts(tokens, index)
    if ordinary and (tokens[index + 1].is_capitalised or len(tokens[index + 1].text) == 1):
        return False
    if before in MODALS or before in _BEFORE_A_PERSON:
        if is_plural(word) and _counts_brands(tokens):
            return False
        return tokens[index + 1].lower != "of"
    return before not in ("to", "from", "of") and _acts(tokens, index)


def _counts_brands(tokens: Tokens) -> bool:
    """After "as many Fords", "Chevys" are no person either."""
    pairs = pairwise(tokens.all)
    return any(one.lower == "many" and other.is_capitalised for one, other in pairs)


def _acts(tokens: Tokens, index: int) -> bool:
    """Whether the word owns something or is the subject of a verb, perhaps with a surname."""
    following = index + 1
    if tokens[following].is_capitalised and tokens[index].lower not in _NAMES_AND_MODALS:
        following += 1
    if tokens[following].lower in ("'s", "'"):
        return True
    if tokens[following].lower == "and":
        return tokens[following + 1].is_capitalised or tokens[following + 1].lower in ("his", "her")
    if tokens[following].lower in ADVERBS:
        following += 1
    word = tokens[following].lower
    return lexicon.is_finite_verb(word) or (
        is_plural(word) and tokens[following].text.islower() and not lexicon.is_noun(word)
    )


def _does_something(tokens: Tokens, index: int) -> bool:
    """A month is and has things too, but only a person buys them."""
    verb = tokens[index + 1].lower
    if verb in ("has", "had"):
        return tokens[index + 3].lower != "days"
    return verb not in ("is", "was", "will") and lexicon.is_finite_verb(verb)


def _is_plural_subject(tokens: Tokens, index: int) -> bool:
    plural_verbs = ("are", "were", "have", "cost", "and")
    word = tokens[index].lower
    return (
        is_plural(word)
        and not lexicon.is_common_first_name(word)
        and tokens[index + 1].lower in plural_verbs
    )


def _modifies_a_noun(tokens: Tokens, index: int) -> bool:
    """As a brand or a variety does: "Cortland apples"."""
    noun = singular(tokens[index + (2 if tokens[index + 1].is_capitalised else 1)].lower)
    return category_of(noun) is not None and not lexicon.is_verb(noun)


def _is_place_or_date(word: str) -> bool:
    category = category_of(word) or category_of(singular(word))
    return category is not None and category.family in PROPER_FAMILIES


def _is_listed_with(tokens: Tokens, index: int, names: dict[str, None]) -> bool:
    word = tokens[index].lower
    if tokens.opens_sentence(index) and not lexicon.is_first_name(word):
        plain = lexicon.is_ordinary_word(word) or word.endswith(("ly", "ing", "ed"))
        if plain or tokens[index + 3].text not in (",", "and"):
            return False
    for step in (1, -1):
        neighbour = index + step
        while abs(neighbour - index) < 3 and tokens[neighbour].text in (",", "and", "or"):
            neighbour += step
        if neighbour != index + step and tokens[neighbour].text in names:
            # A comma alone also follows an opening phrase: "At Safeway, Tom buys".
            return tokens[index - 1].lower not in (*_BEFORE_A_PLACE, "to", "from")
    return False


def find_foreign_names(tokens: Tokens) -> list[str]:
    """In a prompt that is not English, only a known first name is one."""
    texts = {token.text for token in tokens.all}
    found: dict[str, None] = {}
    refused = set()
    for index, token in enumerate(tokens.all):
        if token.is_capitalised and _is_foreign_name(token.lower):
            before = tokens[index - 1]
            # German nouns have capitals too.
            is_noun = before.lower in other_languages.ARTICLES or before.text.isdigit()
            if is_noun or token.lower in texts:
                refused.add(token.text)
            found[token.text] = None
    return [name for name in found if name not in refused and not _is_inflected(name, texts)]


def _is_foreign_name(word: str) -> bool:
    is_known = lexicon.is_first_name if len(word) > 3 else lexicon.is_common_first_name
    word = lexicon.without_accents(word)
    is_other_word = word in _NOT_FOREIGN_NAMES or category_of(word)
    return len(word) > 2 and is_known(word) and not is_other_word


def _is_inflected(name: str, texts: set[str]) -> bool:
    """Another form, such as "Lenas" or "Annie" beside "Anna", would not follow the slot."""
    return any(text != name and text.startswith(name[: max(len(name) - 1, 3)]) for text in texts)
