"""Find a prompt's slots: quoted or listed words, numbers, names, and the things counted."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from template_lens.text.arithmetic.numbers import Number, find_numbers
from template_lens.text.english.amounts import is_amount, only_restates
from template_lens.text.english.names import find_names, is_mention
from template_lens.text.english.nouns import find_nouns, is_used_as_a_verb
from template_lens.text.english.quoted import is_about_words, listed, quoted
from template_lens.text.english.spelling import singular
from template_lens.text.english.word_lists import FUNCTION_WORDS
from template_lens.text.slots.kinds import Kind
from template_lens.text.slots.matching import Span, Tokens, occurrences


@dataclass(frozen=True)
class Found:
    """A text that could vary, and the places where it stands in any form."""

    text: str
    kind: Kind
    spans: list[Span]


def find_slots(prompt: str) -> list[Found]:
    """The candidates. Where two claim one place, the earlier in the list has it."""
    tokens = Tokens(prompt)
    amounts = [number for number in find_numbers(prompt) if is_amount(number, prompt)]
    names = set(find_names(tokens))
    words = list(_quoted_or_listed(prompt, has_numbers=bool(amounts)))
    particulars = [
        *_numbers(amounts, prompt),
        *_names(names, tokens),
        *_nouns(find_nouns(tokens, amounts), names, tokens),
    ]
    # A question about spelling treats "Bill" and "seven" as words like any other.
    return words + particulars if is_about_words(prompt) else particulars + words


def _numbers(amounts: list[Number], prompt: str) -> Iterator[Found]:
    groups = defaultdict(list)
    for number in amounts:
        groups[number.text.lower()].append(number)
    for group in groups.values():
        if not all(only_restates(number, prompt) for number in group):
            yield Found(group[0].text, "number", [(number.start, number.end) for number in group])


def _names(names: set[str], tokens: Tokens) -> Iterator[Found]:
    mentions = defaultdict(list)
    for index, token in enumerate(tokens.all):
        if token.text in names and is_mention(tokens, index):
            mentions[token.text].append(token.span)
    return (Found(name, "name", spans) for name, spans in mentions.items())


def _nouns(nouns: list[str], names: set[str], tokens: Tokens) -> Iterator[Found]:
    mentions: dict[str, list[Span]] = {singular(noun.lower()): [] for noun in nouns}
    for index, token in enumerate(tokens.all):
        stem = singular(token.lower)
        if stem in mentions and not is_used_as_a_verb(tokens, index, names):
            mentions[stem].append(token.span)
    return (Found(noun, "noun", mentions[singular(noun.lower())]) for noun in nouns)


def _quoted_or_listed(prompt: str, has_numbers: bool) -> Iterator[Found]:
    about_words = is_about_words(prompt)
    groups = defaultdict(list)
    for start, end in (*quoted(prompt, about_words), *listed(prompt, about_words, has_numbers)):
        groups[prompt[start:end]].append((start, end))
    for text, spans in groups.items():
        # A word that is only mentioned, as "last" may be, is not the instruction's own "last".
        mentioned = about_words or text.lower() in FUNCTION_WORDS
        yield Found(text, "word", sorted(spans) if mentioned else occurrences(text, prompt))
