"""Find a prompt's slots: quoted or listed words, numbers, names, and the things counted."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from template_lens.text.arithmetic.numbers import Number, find_numbers
from template_lens.text.english import lexicon
from template_lens.text.english.names import find_names, is_mention
from template_lens.text.english.nouns import find_nouns, is_used_as_a_verb
from template_lens.text.english.spelling import singular
from template_lens.text.english.word_lists import FUNCTION_WORDS, LABELS, MONTHS
from template_lens.text.slots.kinds import Kind
from template_lens.text.slots.matching import WORD, Span, Tokens, occurrences


@dataclass(frozen=True)
class Found:
    """A text that could vary, and the places where it stands in any form."""

    text: str
    kind: Kind
    spans: list[Span]


def find_slots(prompt: str) -> list[Found]:
    """The candidates. Where two claim one place, the earlier in the list has it."""
    tokens = Tokens(prompt)
    amounts = [number for number in find_numbers(prompt) if _is_amount(number, prompt)]
    names = set(find_names(tokens))
    words = list(_quoted_or_listed(prompt, has_numbers=bool(amounts)))
    particulars = [
        *_numbers(amounts, prompt),
        *_names(names, tokens),
        *_nouns(find_nouns(tokens, amounts), names, tokens),
    ]
    # A question about spelling treats "Bill" and "seven" as words like any other.
    return words + particulars if _ABOUT_WORDS.search(prompt) else particulars + words


def _numbers(amounts: list[Number], prompt: str) -> Iterator[Found]:
    groups = defaultdict(list)
    for number in amounts:
        groups[number.text.lower()].append(number)
    for group in groups.values():
        # "In May and June ... all two months": such a number only counts what is listed.
        if not all(_RESTATED.match(prompt, number.start) for number in group):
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


_FIXED_AMOUNT = regex.compile(r"(?i)\b(?:half|halves|twice|thrice|dozens?)\b")
_NO_AMOUNT_BEFORE = regex.compile(
    rf"""(?x)
      (?<= (?i:\b(?:{"|".join(sorted(LABELS))}))[ ] | \# )            # a label
    | (?<= \b(?:{"|".join(map(str.title, MONTHS))})[ ] ) \d\d?\b(?![.,]\d)(?!\s+\w+s\b)  # a date
    | (?<= \b\d\d?: ) [0-5]\d\b                    # the minutes of a time
    """
)
_NO_AMOUNT_AFTER = regex.compile(
    r"(?i)(?:st|nd|rd|th)\b|\s*(?:[ap]\.?m\b|o['’]clock)|(?<=\b\d\d?):[0-5]\d\b"
    r"|-(?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth)\b"
    r"|(?<=[a-z])\s+(?:half|quarters?\s+of)\b"
)
_RESTATED = regex.compile(r"(?i)(?<=\b(?:all|the|these|those) )(?:two|three|four|five)\b(?!-)")
_LIST_NUMBER = regex.compile(r"(?m)(?<=^[ \t]*\(?)\d\d?[.)][ \t]+\S")
_WORD_BEFORE = regex.compile(r"(?<!\bto\s+)\b(\p{L}+)\s+", regex.REVERSE)
_WORD_AFTER = regex.compile(r"\s+(\p{L}+)")


def _is_amount(number: Number, prompt: str) -> bool:
    if _FIXED_AMOUNT.search(number.text) or _NO_AMOUNT_AFTER.match(prompt, number.end):
        return False
    if _NO_AMOUNT_BEFORE.match(prompt, number.start) or _LIST_NUMBER.match(prompt, number.start):
        return False
    return number.text.lower() != "one" or _one_counts(number, prompt)


def _one_counts(number: Number, prompt: str) -> bool:
    """It does in "buys one pen", but not in "each one", "one of them" or "to bake one loaf"."""
    before = _WORD_BEFORE.match(prompt, 0, number.start)
    after = _WORD_AFTER.match(prompt, number.end)
    if before is None or after is None:
        return False
    verb, thing = before[1].lower(), after[1].lower()
    counts = verb in ("and", "plus") or lexicon.is_finite_verb(verb) or lexicon.is_verb(verb)
    return counts and (
        thing == "more" or not (thing in FUNCTION_WORDS or lexicon.is_finite_verb(thing))
    )


_ABOUT_WORDS = regex.compile(
    r"(?i)\b(?:letters?\s+(?:of|in)|the\s+(?:\w+\s+)?words?|words?:|spell|alphabetical)"
)
_WORD = regex.compile(WORD, regex.V1)
_QUOTED = regex.compile(
    r"""(?<![\w"])"([^"\n]{1,80})"|“([^”\n]{1,80})”|(?<!\w)['‘]([^'’\n]{1,80})['’](?!\w)"""
    r"|(?<!`)`([^`\n]{1,80})`|「([^」\n]{1,20})」"
)
_PHRASE = regex.compile(r"[\p{L}\p{M}]+(?:[ -][\p{L}\p{M}]+)*")
_THE_WORD = regex.compile(
    rf"(?i:\bthe word) (?P<item>{WORD})"
    rf"|\b(?:the|last|first|many) letters? (?:\w+ ){{0,3}}(?:of|in) "
    rf"(?P<item>{WORD})(?: and (?P<item>{WORD}))?(?=[.?]|$)",
    regex.V1,
)
_ITEMS = rf"(?P<item>{WORD})(?:,\s*(?!(?:and|or)\s)(?P<item>{WORD}))"
_LAST_ITEM = rf"(?:,?\s+(?:and|or)\s+(?P<item>{WORD}))?"
_LIST_END = r"(?=[ \t]*(?:[.?!;\])\n]|$))"
_LIST_AFTER_COLON = regex.compile(rf"[:\[]\s*{_ITEMS}*{_LAST_ITEM}{_LIST_END}", regex.V1)
_WORDS_AFTER_COLON = regex.compile(
    rf"(?i:\b(?:words|list)):(?:[ \t]+(?P<item>{WORD}))+{_LIST_END}", regex.V1
)
_BARE_LIST = regex.compile(rf"\b{_ITEMS}+{_LAST_ITEM}", regex.V1)


def _quoted_or_listed(prompt: str, has_numbers: bool) -> Iterator[Found]:
    about_words = bool(_ABOUT_WORDS.search(prompt))
    groups = defaultdict(list)
    for start, end in (*_quoted(prompt, about_words), *_listed(prompt, about_words, has_numbers)):
        groups[prompt[start:end]].append((start, end))
    for text, spans in groups.items():
        # A word that is only mentioned, as "last" may be, is not the instruction's own "last".
        mentioned = about_words or text.lower() in FUNCTION_WORDS
        yield Found(text, "word", sorted(spans) if mentioned else occurrences(text, prompt))


def _quoted(prompt: str, about_words: bool) -> Iterator[Span]:
    for match in _QUOTED.finditer(prompt):
        start, text = match.start(match.lastindex), match[match.lastindex].rstrip(".,?!")
        if not _PHRASE.fullmatch(text):
            continue
        if about_words and " " in text:
            yield from (word.span() for word in _WORD.finditer(prompt, start, start + len(text)))
        elif text.count(" ") < 3:
            yield start, start + len(text)
    for match in _THE_WORD.finditer(prompt):
        for word, span in zip(match.captures("item"), match.spans("item"), strict=True):
            if word.lower() not in FUNCTION_WORDS and not word.startswith("problem"):
                yield span


def _listed(prompt: str, about_words: bool, has_numbers: bool) -> Iterator[Span]:
    for match in _LIST_AFTER_COLON.finditer(prompt):
        if len(match.spans("item")) > 1:
            yield from match.spans("item")
    for match in _WORDS_AFTER_COLON.finditer(prompt) if about_words else ():
        yield from (span for span in match.spans("item") if prompt[slice(*span)] != "and")
    # In a word problem, a list without a colon is part of the story.
    for match in _BARE_LIST.finditer(prompt) if not has_numbers else ():
        items = match.captures("item")
        if len(items) > 2 and not any(item.lower() in FUNCTION_WORDS for item in items):
            yield from match.spans("item")
