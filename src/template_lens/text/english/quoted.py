"""The words that a prompt quotes or lists, and does not use."""

from collections.abc import Iterator

import regex

from template_lens.text.english.word_lists import FUNCTION_WORDS
from template_lens.text.question import WORD, Span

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


def is_about_words(prompt: str) -> bool:
    return bool(_ABOUT_WORDS.search(prompt))


def quoted(prompt: str, about_words: bool) -> Iterator[Span]:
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


def listed(prompt: str, about_words: bool, needs_a_colon: bool) -> Iterator[Span]:
    for match in _LIST_AFTER_COLON.finditer(prompt):
        if len(match.spans("item")) > 1:
            yield from match.spans("item")
    for match in _WORDS_AFTER_COLON.finditer(prompt) if about_words else ():
        yield from (span for span in match.spans("item") if prompt[slice(*span)] != "and")
    for match in _BARE_LIST.finditer(prompt) if not needs_a_colon else ():
        items = match.captures("item")
        if len(items) > 2 and not any(item.lower() in FUNCTION_WORDS for item in items):
            yield from match.spans("item")
