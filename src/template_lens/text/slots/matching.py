"""Where a text stands in a prompt as whole words, and what stands around it."""

from dataclasses import dataclass

import regex

Span = tuple[int, int]

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_LETTER = rf"[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]"
# Matches at a position that is inside a word or a number: "1|6", "6|.5", "6.|5", " .|5".
_INSIDE = regex.compile(
    rf"(?<={_LETTER})(?={_LETTER})|(?=\p{{M}})|(?<=\d)(?=[.,]?\d)|(?<=\d[.,]|(?:^|[\s$(])\.)(?=\d)",
    regex.V1,
)
WORD = rf"(?:[OD]['’](?=\p{{Lu}}))?{_LETTER}+(?:-{_LETTER}+)*"
_TOKEN = regex.compile(rf"['’]s\b|{WORD}|\d+(?:[.,]\d+)*|\n|\S", regex.V1)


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


class Claims:
    """The characters of a prompt that already belong to a slot."""

    def __init__(self, prompt: str) -> None:
        self._claimed = bytearray(len(prompt))

    def take(self, spans: list[Span]) -> tuple[Span, ...]:
        """Claim those of the spans that are still free, and return them."""
        taken = []
        for start, end in spans:
            if not any(self._claimed[start:end]):
                self._claimed[start:end] = b"\1" * (end - start)
                taken.append((start, end))
        return tuple(taken)


@dataclass(frozen=True)
class Token:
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
    """A prompt's tokens. Past either end stands an empty token, so neighbours always exist."""

    _NOTHING = Token("", "", -1, -1)

    def __init__(self, prompt: str) -> None:
        self.all = [
            Token(match[0], match[0].lower().replace("’", "'"), *match.span())
            for match in _TOKEN.finditer(prompt)
        ]

    def __getitem__(self, index: int) -> Token:
        return self.all[index] if 0 <= index < len(self.all) else self._NOTHING

    def opens_sentence(self, index: int) -> bool:
        return self[index - 1].text in ("", "\n", ".", "?", "!", ":", '"', "“", ")", "-", "*")
