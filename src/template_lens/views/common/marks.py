"""The marks that a word may have, and what they mean. Every view draws the same ones."""

from typing import NamedTuple

from template_lens.results.findings import ERRORS, is_compared
from template_lens.results.records import CarriedWord, Label, Miss, Verdict, Word


class Mark(NamedTuple):
    key: str
    name: str
    # What stands before the word in a terminal, which cannot frame it.
    sign: str
    meaning: str


DOUBT = Mark("doubt", "in doubt", "?", "a right answer might say something else here")
IGNORED = Mark("ignored", "ignored", "!", "content that the model does not track")
MOVES = Mark("moves", "moves", "~", "template where the model's prediction shifts")
MARKS = (IGNORED, MOVES, DOUBT)

# The attributes of a span that is a hole in a template.
HOLE = {"class": "tl-key tl-content"}

LABEL_MEANINGS: dict[Label, str] = {
    "template": "stays the same when the slots change",
    "content": "changes with the slots",
}

VERDICT_MEANINGS: dict[Verdict, str] = {
    "followed": "the model's predictions track the slots",
    "ignored": "the model's predictions do not track the slots",
    "steady": "the model predicts much the same in every variant",
    "moves": "the model's predictions change, though the word does not",
    "untested": "it is in doubt, the model supplied it, or too few variants differ",
}

MISS_MEANINGS: dict[Miss, str] = {
    "stale": "the original's value",
    "wrong": "another value of the same kind",
    "reworded": "another kind of word, which is no error",
}


def mark_of(word: Word) -> Mark | None:
    if not isinstance(word, CarriedWord):
        return None
    if word.doubt:
        return DOUBT
    return next((mark for mark in (IGNORED, MOVES) if mark.key == word.verdict), None)


def miss_kinds(word: CarriedWord) -> tuple[Miss | None, ...]:
    """By variant, or empty if it is not checked."""
    return word.misses or () if is_compared(word) else ()


def has_errors(word: CarriedWord) -> bool:
    """Whether it is missed, and not just reworded, in a changed variant."""
    return any(kind in ERRORS for kind in miss_kinds(word)[1:])
