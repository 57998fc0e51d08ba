"""Find a prompt's slots: quoted or listed words, numbers, names, and the things counted."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import chain

from template_lens.text.english.amounts import find_amounts, is_same_amount, only_restates
from template_lens.text.english.listing import listed_counts
from template_lens.text.english.names import find_foreign_names, find_names, is_mention
from template_lens.text.english.nouns import find_nouns, is_used_as_a_verb
from template_lens.text.english.quoted import is_about_words, listed, quoted
from template_lens.text.english.spelling import singular
from template_lens.text.english.word_lists import FUNCTION_WORDS
from template_lens.text.question import Mention, Question, Span, Tokens, occurrences
from template_lens.text.slots.kinds import Kind
from template_lens.text.slots.shape import fixed_characters, free_numbers


@dataclass(frozen=True)
class Found:
    """A text that could vary, and the places where it stands in any form."""

    text: str
    kind: Kind
    spans: list[Span]


@lru_cache(maxsize=16)
def find_slots(question: Question) -> tuple[Found, ...]:
    """The candidates. Where two claim one place, the earlier in the list has it."""
    tokens, fixed = question.tokens, fixed_characters(question)
    numbers = free_numbers(question, fixed)
    if question.english:
        amounts, names = list(find_amounts(question, numbers)), set(find_names(tokens))
        # What "1" counts may change, though the 1 may not.
        counting = {*amounts, *(number for number in numbers if number.text == "1")}
        nouns = find_nouns(tokens, sorted(counting, key=lambda number: number.start))
    else:
        amounts, names, nouns = numbers, set(find_foreign_names(tokens)), []
    names &= {token.text for token in tokens.all if token.start not in fixed}
    particulars = (
        *_numbers(amounts, listed_counts(amounts, names, question.text)),
        *_names(names - _misspelled(names), tokens),
        *_nouns(nouns, names, tokens),
    )
    words = tuple(_quoted_or_listed(question, fixed, has_numbers=bool(numbers)))
    # A question about spelling treats "Bill" and "seven" as words like any other.
    return words + particulars if is_about_words(question.text) else particulars + words


def _numbers(amounts: list[Mention], counts: set[Mention]) -> Iterator[Found]:
    free = [
        number
        for number in amounts
        if number not in counts and not any(is_same_amount(count, number) for count in counts)
    ]
    for group in _by_amount(free):
        if not all(map(only_restates, group)):
            yield Found(group[0].text, "number", [number.span for number in group])


def _by_amount(numbers: list[Mention]) -> Iterator[list[Mention]]:
    """The numbers that vary together: equal texts, and two spellings of one amount."""
    by_value: defaultdict[Fraction, list[list[Mention]]] = defaultdict(list)
    for number in numbers:
        for group in by_value[number.value]:
            if group[0].text.lower() == number.text.lower() or is_same_amount(group[0], number):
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


def _quoted_or_listed(question: Question, fixed: set[int], has_numbers: bool) -> Iterator[Found]:
    prompt, english = question.text, question.english
    about_words = is_about_words(prompt)
    groups = defaultdict(list)
    places = list(quoted(prompt, about_words))
    # A list is part of the story if there are numbers. In another language it needs a colon, too.
    if english or not has_numbers:
        places += listed(prompt, about_words, needs_a_colon=has_numbers or not english)
    for start, end in places:
        if start not in fixed:
            groups[prompt[start:end]].append((start, end))
    for text, spans in groups.items():
        # A word that is only mentioned, as "last" may be, is not the instruction's own "last".
        mentioned = about_words or text.lower() in FUNCTION_WORDS
        yield Found(text, "word", sorted(spans) if mentioned else occurrences(text, prompt))
