"""What kind of slot an English word is, when the user names it and the finder did not."""

from template_lens.text.english import lexicon
from template_lens.text.english.categories import PROPER_FAMILIES, category_of
from template_lens.text.english.spelling import is_plural, singular
from template_lens.text.english.word_lists import NOT_PEOPLE
from template_lens.text.slots.kinds import Kind


def kind_of_word(text: str) -> Kind:
    word = text.lower()
    category = category_of(text) or category_of(singular(word))
    if category is not None and category.family in PROPER_FAMILIES:
        return "word"
    first = word.partition(" ")[0]
    is_rare = first.isalpha() and not lexicon.is_ordinary_word(first) and first not in NOT_PEOPLE
    if text.istitle() and len(first) > 1 and (is_rare or lexicon.is_first_name(first)):
        return "name"
    if category is not None:
        return "noun" if category.countable else "word"
    return "noun" if is_plural(word) and lexicon.is_noun(word) else "word"
