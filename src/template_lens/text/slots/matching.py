"""Where a text stands in a prompt as whole words."""

import regex

from template_lens.text.question import LETTER
from template_lens.text.question import Span as Span

# Matches at a position that is inside a word or a number: "1|6", "6|.5", "6.|5", " .|5".
_INSIDE = regex.compile(
    rf"(?<={LETTER})(?={LETTER})|(?=\p{{M}})|(?<=\d)(?=[.,]?\d)|(?<=\d[.,]|(?:^|[\s$(])\.)(?=\d)",
    regex.V1,
)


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
