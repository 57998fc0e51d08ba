"""Why a word is in doubt. Summaries count by these phrases, so they hold no particulars."""

from typing import NamedTuple

from template_lens.text.arithmetic.formula import Tree

TWO_ORIGINS = "more than one origin fits"
GUESSED = "its formula was guessed"
UNREAD = "its equation was not understood"
FALSE_IN_VARIANT = "its equation fails in a variant"
FALSE_IN_ORIGINAL = "its equation is false in the original"
NOT_WHOLE = "a count is not whole in a variant"
UNKNOWN = "a number of unknown origin"
UNUSED = "a varied number does not enter it"
ORDER = "the task turns on order"
MEANING = "the task turns on meaning"
CODE = "the task is code"
BY_MODEL = "the model wrote its fills"
# These say only that an origin is not known, which a checked statement makes good.
UNSURE = (GUESSED, UNKNOWN, UNREAD, TWO_ORIGINS)


class Doubt(NamedTuple):
    reason: str
    start: int  # the word at which it starts
    rivals: tuple[Tree, ...] = ()
    statement: str | None = None
