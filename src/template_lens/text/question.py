"""A question, read once: its tokens, its numbers with the words around them, and its options."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

import regex

from template_lens.text.arithmetic.notation import CURRENCY_SIGNS, Notation
from template_lens.text.arithmetic.numbers import find_numbers
from template_lens.text.english.language import is_english
from template_lens.text.english.spelling import singular
from template_lens.text.english.tasks import DRAWING
from template_lens.text.english.word_lists import FUNCTION_WORDS
from template_lens.text.other_languages import PERCENT

Span = tuple[int, int]

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_LETTER = rf"[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]"
WORD = rf"(?:[OD]['’](?=\p{{Lu}}))?{_LETTER}+(?:-{_LETTER}+)*"
# Matches at a position that is inside a word or a number: "1|6", "6|.5", "6.|5", " .|5".
_INSIDE = regex.compile(
    rf"(?<={_LETTER})(?={_LETTER})|(?=\p{{M}})|(?<=\d)(?=[.,]?\d)|(?<=\d[.,]|(?:^|[\s$(])\.)(?=\d)",
    regex.V1,
)
_TOKEN = regex.compile(rf"['’]s\b|{WORD}|\d+(?:[.,]\d+)*|\n|\S", regex.V1)
_PERCENT = regex.compile(rf"(?i)\s?\\?(?:%|per ?cent|{'|'.join(PERCENT)})")
_WORDS_AFTER = regex.compile(
    r"(?: of (?:the|his|her|their|these|those)| other)?(?:[ -](\p{L}+)){1,3}"
)
_BEFORE_AN_OPERAND = regex.compile(r"(?:[+*/=^<>{×÷·−]|[\w)$] ?-|\\[a-z]+) ?$")
_AFTER_AN_OPERAND = regex.compile(r" ?(?:[+*=^<>}×÷·]|[-−/] ?[\d(]|\\[a-z])|[a-z]\b|,-?\d|\)\$")
_OPTION_MARK = regex.compile(
    r"(?<![\w'’])(?:\\(?:text|math)[a-z]*\{ ?)?(?:\(([A-Ja-j])\)|(?<!\()([A-Ja-j]) ?[).:])"
)
_IN_A_LIST = regex.compile(
    r"(?:[-\w.,] ?){1,60}(?:[)\]]|\\?\}|\\right)|\d+,\d+,\d|(?<=\d,)\d+,\d|(?<=\d,\d+,)"
)
# An option is a value, and no question or sentence of its own.
_LONGEST_OPTION = 40
_REACH = 40


def occurrences(text: str, prompt: str) -> list[Span]:
    """Every place where `text` stands as whole words: "6" is not in "16", "6.5" or "1,6"."""
    spans = []
    start = prompt.find(text)
    while start >= 0:
        end = start + len(text)
        whole = not _INSIDE.match(prompt, start) and not _INSIDE.match(prompt, end)
        if whole:
            spans.append((start, end))
        start = prompt.find(text, end if whole else start + 1)
    return spans


class Token(NamedTuple):
    """A word (hyphens included), a number, a possessive "'s", a line break or a mark."""

    text: str
    lower: str
    start: int
    end: int

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def is_word(self) -> bool:
        return self.text[:1].isalpha()

    @property
    def is_capitalised(self) -> bool:
        return self.text[:1].isupper() and not self.text.isupper()


class Tokens:
    """A text's tokens. Past either end stands an empty token, so neighbours always exist."""

    _NOTHING = Token("", "", -1, -1)

    def __init__(self, text: str) -> None:
        self.all = [
            Token(match[0], match[0].lower().replace("’", "'"), *match.span())
            for match in _TOKEN.finditer(text)
        ]

    def __getitem__(self, index: int) -> Token:
        return self.all[index] if 0 <= index < len(self.all) else self._NOTHING

    def opens_sentence(self, index: int) -> bool:
        return self[index - 1].text in ("", "\n", ".", "?", "!", ":", '"', "“", ")", "-", "*")


@dataclass(frozen=True)
class Mention:
    """A number at one place of a text, with a few words on each side."""

    start: int
    end: int
    text: str
    value: Fraction
    before: str
    after: str

    @classmethod
    def at(cls, text: str, start: int, end: int, value: Fraction) -> "Mention":
        before, after = text[max(start - _REACH, 0) : start], text[end : end + _REACH]
        around = (part.replace("\xa0", " ") for part in (before, after))
        return cls(start, end, text[start:end], value, *around)

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def is_money(self) -> bool:
        """In "$5$" the signs are LaTeX's."""
        return self.before.endswith(tuple(CURRENCY_SIGNS)) and not self.after.startswith("$")

    @cached_property
    def is_percent(self) -> bool:
        return bool(_PERCENT.match(self.after))

    @cached_property
    def is_in_formula(self) -> bool:
        return bool(_BEFORE_AN_OPERAND.search(self.before) or _AFTER_AN_OPERAND.match(self.after))

    @cached_property
    def things(self) -> frozenset[str]:
        """The words that may name what it counts: "red" and "pen" in "3 of the red pens"."""
        return frozenset({"dollar"}) if self.is_money else things_in(self.after)


def things_in(phrase: str) -> frozenset[str]:
    match = _WORDS_AFTER.match(phrase.lower())
    things = []
    for word in match.captures(1) if match else ():
        if word in FUNCTION_WORDS:
            break
        things.append(singular(word))
    return frozenset(things)


class Question:
    def __init__(self, text: str, notation: Notation) -> None:
        self.text, self.english = text, is_english(text)
        self.notation = notation._replace(english=self.english)
        numbers = [
            Mention.at(text, own.start, own.end, own.value)
            for own in find_numbers(text, self.notation)
        ]
        options = _options_in(DRAWING.sub(lambda drawing: " " * len(drawing[0]), text))
        first = min(options.values(), default=(len(text), len(text)))[0]
        # Without a number before them, the options are what the question is about.
        has_stem = bool(numbers) and numbers[0].start < first
        # The numbers of each option of a multiple choice, by its letter.
        self.options = {
            letter: [own for own in numbers if start <= own.start < end]
            for letter, (start, end) in options.items()
            if has_stem
        }
        self.offered = [own for option in self.options.values() for own in option]
        self.numbers = [own for own in numbers if own not in self.offered]

    def places(self, text: str) -> list[Span]:
        """Where a text stands as whole words, or as one number of a point or a list: "(14,32)"."""
        equal = (own for own in self.numbers if own.text == text)
        listed = (own.span for own in equal if _IN_A_LIST.match(self.text, own.start))
        return sorted({*occurrences(text, self.text), *listed})

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens(self.text)


read_question = lru_cache(maxsize=16)(Question)


def _options_in(text: str) -> dict[str, Span]:
    """The text of each of the last options that are lettered in order from A."""
    marks: list[regex.Match[str]] = []
    for mark in _OPTION_MARK.finditer(text):
        place = ord((mark[1] or mark[2]).upper()) - ord("A")
        if place in (0, len(marks)):
            marks[place:] = [mark]
    options = {}
    for place, mark in enumerate(marks):
        end = marks[place + 1].start() if mark is not marks[-1] else len(text)
        option = regex.split(r"(?<=\S.*)(?:\n|\. )", text[mark.end() : end][:200], maxsplit=1)[0]
        if len(option) > _LONGEST_OPTION or "?" in option or len(things_in(option)) > 2:
            return {}
        options[chr(ord("A") + place)] = mark.end(), mark.end() + len(option)
    return options if len(options) > 1 else {}
