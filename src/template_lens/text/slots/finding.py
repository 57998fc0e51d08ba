"""Find a prompt's slots: quoted or listed words, numbers, names, and the things counted."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import chain

from template_lens.text.arithmetic.notation import Notation
from template_lens.text.arithmetic.numbers import Number, find_numbers
from template_lens.text.english.amounts import is_amount, is_same_amount, only_restates
from template_lens.text.english.language import is_english
from template_lens.text.english.names import find_names, is_mention
from template_lens.text.english.nouns import find_nouns, is_used_as_a_verb
from template_lens.text.english.quoted import is_about_words, listed, quoted
from template_lens.text.english.spelling import singular
from template_lens.text.english.word_lists import FUNCTION_WORDS
from template_lens.text.slots.counts import listed_counts
from template_lens.text.slots.foreign_names import find_foreign_names
from template_lens.text.slots.kinds import Kind
from template_lens.text.slots.matching import Span, Tokens, occurrences
from template_lens.text.slots.shape import without_shape


@dataclass(frozen=True)
class Found:
    """A text that could vary, and the places where it stands in any form."""

    text: str
    kind: Kind
    spans: list[Span]


@lru_cache(maxsize=16)
def find_slots(prompt: str, notation: Notation) -> tuple[Found, ...]:
    """The candidates. Where two claim one place, the earlier in the list has it."""
    tokens, english = Tokens(prompt), is_english(prompt)
    numbers = find_numbers(prompt, notation._replace(english=english))
    amounts = without_shape(numbers, prompt, english)
    names = set(find_names(tokens) if english else find_foreign_names(tokens))
    counted = find_nouns(tokens, _counting(amounts, prompt)) if english else []
    particulars = (
        *_numbers(amounts, names, prompt, english),
        *_names(names - _misspelled(names), tokens),
        *_nouns(counted, names, tokens),
    )
    words = tuple(_quoted_or_listed(prompt, english, has_numbers=bool(amounts)))
    # A question about spelling treats "Bill" and "seven" as words like any other.
    return words + particulars if is_about_words(prompt) else particulars + words


def _counting(numbers: list[Number], prompt: str) -> list[Number]:
    """What "1" counts may change, though the 1 may not."""
    return [number for number in numbers if number.text == "1" or is_amount(number, prompt)]


def _numbers(numbers: list[Number], names: set[str], prompt: str, english: bool) -> Iterator[Found]:
    amounts = [number for number in numbers if not english or is_amount(number, prompt)]
    counts = listed_counts(amounts, names, prompt)
    free = [
        number
        for number in amounts
        if number not in counts and not any(is_same_amount(n, number, prompt) for n in counts)
    ]
    for group in _by_amount(free, prompt):
        if not all(only_restates(number, prompt) for number in group):
            yield Found(group[0].text, "number", [(number.start, number.end) for number in group])


def _by_amount(numbers: list[Number], prompt: str) -> Iterator[list[Number]]:
    """The numbers that vary together: equal texts, and two spellings of one amount."""
    by_value: defaultdict[Fraction, list[list[Number]]] = defaultdict(list)
    for number in numbers:
        for group in by_value[number.value]:
            first = group[0]
            if first.text.lower() == number.text.lower() or is_same_amount(first, number, prompt):
                group.append(number)
                break
        else:
            by_value[number.value].append([number])
    return chain.from_iterable(by_value.values())


def _names(names: set[str], tokens: Tokens) -> Iterator[Found]:
    mentions = defaultdict(list)
    for index, token in enumerate(tokens.all):
        if token.text in names and is_mention(tokens, index):
            mentions[token.text].append(token.span)
    return (Found(name, "name", spans) for name, spans in mentions.items())


def _misspelled(names: set[str]) -> set[str]:
    """Long names that differ in one letter may be one person, who must not become two."""
    by_blank = defaultdict(list)
    for name in names:
        for at in range(1, len(name) - 1) if len(name) > 5 else ():
            by_blank[name[:at], name[at + 1 :]].append(name)
    return {name for alike in by_blank.values() if len(alike) > 1 for name in alike}


def _nouns(nouns: list[str], names: set[str], tokens: Tokens) -> Iterator[Found]:
    mentions: dict[str, list[Span]] = {singular(noun.lower()): [] for noun in nouns}
    for index, token in enumerate(tokens.all):
        stem = singular(token.lower)
        if stem in mentions and not is_used_as_a_verb(tokens, index, names):
            mentions[stem].append(token.span)
    return (Found(noun, "noun", mentions[singular(noun.lower())]) for noun in nouns)


def _quoted_or_listed(prompt: str, english: bool, has_numbers: bool) -> Iterator[Found]:
    about_words = is_about_words(prompt)
    groups = defaultdict(list)
    places = list(quoted(prompt, about_words))
    # A list is part of the story if there are numbers. In another language it needs a colon, too.
    if english or not has_numbers:
        places += listed(prompt, about_words, needs_a_colon=has_numbers or not english)
    for start, end in places:
        groups[prompt[start:end]].append((start, end))
    for text, spans in groups.items():
        # A word that is only mentioned, as "last" may be, is not the instruction's own "last".
        mentioned = about_words or text.lower() in FUNCTION_WORDS
        yield Found(text, "word", sorted(spans) if mentioned else occurrences(text, prompt))
