"""The marks that a word may have, and what they mean. Every view draws the same ones."""

from typing import NamedTuple

from template_lens.results.records import CarriedWord, Label, Miss, Word


class Mark(NamedTuple):
    key: str
    name: str
    # What stands before the word, so that the mark needs no colour.
    sign: str
    meaning: str


DOUBT = Mark("doubt", "in doubt", "?", "its fills may not be what a right answer would say")
IGNORED = Mark("ignored", "ignored", "!", "content that the model's predictions do not track")
MOVES = Mark("moves", "moves", "~", "template at which the model's predictions change")
MARKS = (IGNORED, MOVES, DOUBT)

LABEL_MEANINGS: dict[Label, str] = {
    "template": "stays the same when the question's slots change",
    "content": "changes with the slots",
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
