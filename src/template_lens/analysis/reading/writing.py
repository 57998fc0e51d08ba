"""Letting the model finish words, by greedy decoding (D.3.4)."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from template_lens.analysis.reading.measurements import Measurements
from template_lens.models.backend import Needs, Node
from template_lens.results.settings import WordRule
from template_lens.text.arithmetic.notation import ENGLISH, Notation
from template_lens.text.words import split_words

_MAX_WORD_TOKENS = 12
# What may come after digits while a number is still being written, as in 1,250 or 2 1/2.
_UNFINISHED = re.compile(r"(?:[,.'’ \u00a0\u202f]|\{,\}|\\,)\d{0,2}| \d\d?/\d?|\{,?|\\")


class Draft:
    """A word that is being written after a node. `opening` is the tokens that it has so far."""

    def __init__(
        self, start: Node, opening: Sequence[int], has_ended: Callable[[str], bool]
    ) -> None:
        self.node, self.text = start.walk(opening)[-1], ""
        self._tokens, self._has_ended = list(opening), has_ended
        self._most = len(opening) + _MAX_WORD_TOKENS

    def write_on(self, measurements: Measurements) -> bool:
        """Take the greedy tokens that are already known. Gives whether the word has ended."""
        model = measurements.model
        while True:
            self.text = model.tokenizer.continuation(self._tokens)
            is_full = len(self._tokens) == self._most or not model.fits(self.node.depth + 1)
            if is_full or self._has_ended(self.text):
                return True
            if not measurements.knows_greedy(self.node):
                return False
            if (token := measurements.greedy(self.node)) in model.tokenizer.stop_ids:
                return True
            self._tokens.append(token)
            self.node = self.node.child(token)


def finish(measurements: Measurements, drafts: Iterable[Draft]) -> None:
    """Write all the drafts to their ends. They share their reads."""
    while drafts := [draft for draft in drafts if not draft.write_on(measurements)]:
        measurements.fetch(Needs(finishing=[draft.node for draft in drafts]))


def write_words(
    measurements: Measurements,
    starts: Iterable[tuple[Node, Sequence[int]]],
    rule: WordRule = "default",
    notation: Notation = ENGLISH,
) -> list[str]:
    """The word after each node that opens with the given tokens, or "" if the text ends first."""
    has_ended = partial(word_has_ended, rule=rule, notation=notation)
    drafts = [Draft(node, opening, has_ended) for node, opening in starts]
    finish(measurements, drafts)
    words = ("".join(split_words(draft.text, rule, notation=notation)[:1]) for draft in drafts)
    return [word if word.strip() and "\ufffd" not in word else "" for word in words]


def word_has_ended(text: str, rule: WordRule = "default", notation: Notation = ENGLISH) -> bool:
    """Whether no further text could change the first word. "1," may yet become "1,250"."""
    words = split_words(text.rstrip("\ufffd"), rule, notation=notation)
    if len(words) < 2:
        return False
    is_number = rule == "default" and words[0][-1].isdigit()
    return not (is_number and _UNFINISHED.fullmatch("".join(words[1:])))
