"""People's names in a prompt that is not English, where only a known first name is one."""

from template_lens.text import other_languages
from template_lens.text.english import lexicon
from template_lens.text.english.categories import category_of
from template_lens.text.slots.matching import Tokens

_NOT_NAMES = other_languages.NOT_NAMES | set(other_languages.MONTHS)


def find_foreign_names(tokens: Tokens) -> list[str]:
    texts = {token.text for token in tokens.all}
    found: dict[str, None] = {}
    refused = set()
    for index, token in enumerate(tokens.all):
        if token.is_capitalised and _is_first_name(token.lower):
            before = tokens[index - 1]
            # German nouns have capitals too.
            is_noun = before.lower in other_languages.ARTICLES or before.text.isdigit()
            if is_noun or token.lower in texts:
                refused.add(token.text)
            found[token.text] = None
    return [name for name in found if name not in refused and not _is_inflected(name, texts)]


def _is_first_name(word: str) -> bool:
    is_known = lexicon.is_first_name if len(word) > 3 else lexicon.is_common_first_name
    word = lexicon.without_accents(word)
    return len(word) > 2 and word not in _NOT_NAMES and is_known(word) and not category_of(word)


def _is_inflected(name: str, texts: set[str]) -> bool:
    """Another form, such as "Lenas" or "Annie" beside "Anna", would not follow the slot."""
    return any(text != name and text.startswith(name[: max(len(name) - 1, 3)]) for text in texts)
