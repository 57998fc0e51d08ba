"""Replacements for names, nouns and other words that keep a prompt sensible."""

import itertools
import random
import string
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import regex

from template_lens.errors import TemplateLensError
from template_lens.text.english import lexicon, stand_ins
from template_lens.text.english.spelling import (
    in_case_of,
    singular,
    takes_an,
)
from template_lens.text.question import Tokens
from template_lens.text.slots.slot import Slot

_LANGUAGE_OF_SCRIPT = {
    "Han": "zh", "Hiragana": "ja", "Katakana": "ja", "Hangul": "ko", "Cyrillic": "ru",
    "Greek": "el", "Arabic": "ar", "Hebrew": "he", "Devanagari": "hi",
}  # fmt: skip


def draw_words(
    slot: Slot, prompt: str, count: int, rng: random.Random, taken: set[str]
) -> list[str]:
    """`count` replacements for a slot that is not a number, distinct while the pools last.

    None is in `taken`, which is casefolded, or in the prompt. The answer may be appended to the
    prompt, so that its words are avoided and its pronouns count.
    """
    tokens, in_prompt = _read(prompt)
    used = {*in_prompt, *map(singular, taken)}
    needs_an = stand_ins.needs_an(slot, prompt)
    drawn: list[str] = []
    for pool in _pools(slot, tokens, rng):
        fitting = [
            word
            for word in dict.fromkeys(pool)
            if singular(word.casefold()) not in used
            and word.casefold() != slot.text.casefold()
            and not _open_alike(word, slot.text)
            and needs_an in (None, takes_an(word))
        ]
        chosen = _opening_unlike(fitting, rng)[: count - len(drawn)]
        used.update(singular(word.casefold()) for word in chosen)
        drawn += chosen
        if len(drawn) >= count:
            break
    if count and not drawn:
        drawn = _last_resort(slot, used, needs_an, count, rng)
    return [in_case_of(slot.text, word) for word in itertools.islice(itertools.cycle(drawn), count)]


@lru_cache(maxsize=2)
def _read(text: str) -> tuple[Tokens, frozenset[str]]:
    tokens = Tokens(text)
    return tokens, frozenset(map(singular, {token.lower for token in tokens.all}))


def _opening_unlike(words: list[str], rng: random.Random) -> list[str]:
    """Shuffled so that no first letter comes again before every other has come."""
    rng.shuffle(words)
    turns: defaultdict[str, Iterator[int]] = defaultdict(itertools.count)
    return sorted(words, key=lambda word: next(turns[word[0].casefold()]))


def _last_resort(
    slot: Slot, used: set[str], needs_an: bool | None, count: int, rng: random.Random
) -> list[str]:
    """A related noun, or else any, when other slots have taken every word that fits."""
    related = stand_ins.related_nouns(slot) if slot.kind == "noun" else ()
    for pool in (related, lexicon.common_nouns()):
        left = [
            word
            for word in dict.fromkeys(pool)
            if word not in used
            and not _open_alike(word, slot.text)
            and needs_an in (None, takes_an(word))
        ]
        if left:
            return list(stand_ins.in_number_of(slot.text, rng.sample(left, min(len(left), count))))
    raise TemplateLensError(
        f"No replacement is left for the slot {slot.id!r}. Give it replacements of its own, or "
        "use fewer slots or variants.",
        reason="no replacement",
    )


def _open_alike(one: str, other: str) -> bool:
    """A word is read at its first token, which should already tell the two apart."""
    return one[0].isalpha() and one[0].casefold() == other[0].casefold()


def _pools(slot: Slot, tokens: Tokens, rng: random.Random) -> stand_ins.Pools:
    word = slot.text.lower()
    language = _language_of(word)
    if language is not None:
        yield from _foreign_pools(word, *language)
    elif slot.kind == "name":
        yield from stand_ins.name_pools(slot, tokens, rng)
    elif any(map(str.isdigit, word)):
        yield (_with_other_digits(slot.text, rng) for _ in range(200))
    elif len(word) == 1:
        yield string.ascii_lowercase if word.isalpha() else "+-*/=<>&@"
    else:
        yield from stand_ins.word_pools(slot, tokens, rng)


def _language_of(word: str) -> tuple[str, str] | None:
    for script, language in _LANGUAGE_OF_SCRIPT.items():
        if regex.match(rf"\p{{{script}}}", word):
            return script, language
    return None


def _foreign_pools(word: str, script: str, language: str) -> stand_ins.Pools:
    if len(word) == 1 and script == "Greek":
        yield "αβγδεθλμπρστφω"
    in_script = regex.compile(rf"\p{{{script}}}+")
    # The very commonest words of a language are its grammar.
    pool = [w for w in lexicon.common_words(3000, language)[300:] if in_script.fullmatch(w)]
    yield (other for other in pool if len(other) == len(word))
    yield pool


def _with_other_digits(text: str, rng: random.Random) -> str:
    """Another code, time or date of the same shape: "B12" gives "K31", and "3:45" "5:20"."""

    def redraw(match: regex.Match[str]) -> str:
        if match[0].isalpha():
            return rng.choice(
                string.ascii_uppercase if match[0].isupper() else string.ascii_lowercase
            )
        if len(match[0]) == 2 and match[0][0] in "012345":
            return str(rng.randint(10, 12 if int(match[0]) <= 12 else max(int(match[0]), 28)))
        return str(rng.randint(10 ** (len(match[0]) - 1), 10 ** len(match[0]) - 1))

    return str(regex.sub(r"^\p{L}|\d{1,18}", redraw, text))
