"""Whether words state a value plainly: in the question's own terms, and in everyday ones.

"I doubt that she has 37" fails for "doubt", which is neither. Nothing needs to know what it means.
"""

import re
from itertools import pairwise

from template_lens.text.english import conclusions as english
from template_lens.text.grading.values import unit_of

_WORD = re.compile(r"(?<![^\W\d_])[A-Za-z]+(?:'[a-z]+)?(?![^\W\d_])|[@#]")
# A clause may have one strange word for this many of the question's.
_ASKED_FOR_EACH = 3


def _stem(word: str) -> str:
    word = re.sub(r"'\w+\Z|(?<=\w\w)s\Z", "", word.lower())
    word = re.sub(r"(?<=\w\w)(?:ing|ed|e)\Z", "", word)
    return re.sub(r"(\w)\1\Z", r"\1", word).replace("y", "i")


_PLAIN = frozenset(map(_stem, english.PLAIN_WORDS))
_CLOSING = frozenset(map(_stem, english.CLOSING_WORDS))


class Wording:
    """Judges texts in which the value is written @, and any other #."""

    def __init__(self, prompt: str, is_english: bool) -> None:
        self._is_english = is_english
        words = _WORD.findall(re.sub(r"\d+", "#", prompt.replace("’", "'")))
        self._asked = set(map(_stem, words)) - _PLAIN
        self._pairs = {(word.lower(), _stem(after)) for word, after in pairwise(words)}
        # What the question asks in the negative, or as a bound, may be answered so.
        self._echoes = [echo for asks, echo in english.ECHOES if asks.search(prompt)]

    def states(self, clause: str, *, is_backed: bool = False) -> bool:
        """A value that is named or worked out `is_backed`, and its clause may be worded freely."""
        if not self._is_english:
            return True
        clause = self._without_harmless(clause)
        if self.has_logic(clause) or english.IS_OBLIQUE.search(clause):
            return False
        asked = sum(_stem(word) in self._asked for word in _WORD.findall(clause))
        allowed = asked + _ASKED_FOR_EACH if is_backed else asked // _ASKED_FOR_EACH
        marked = self._with_strange_marked(clause)
        is_commented = english.COMMENTS.search(marked) or english.QUALIFIES.search(marked)
        return marked.count("%") <= allowed and not is_commented

    def leaves_standing(self, clause: str) -> bool:
        """Whether the words around an equation let its result stand. They may be any."""
        clause = self._without_harmless(clause)
        before, _, after = clause.partition("@")
        # Only the phrase that holds the equation can negate it.
        phrase = re.split(r"[,:#]", before.rstrip(": "))[-1]
        is_commented = english.COMMENTS.search(self._with_strange_marked(clause))
        return not self._is_english or not (is_commented or self.has_logic(f"{phrase}@{after}"))

    def is_closing(self, sentence: str) -> bool:
        """Whether a sentence after the answer leaves it standing."""
        strange = re.findall(
            r"%([\w']+)", self._with_strange_marked(self._without_harmless(sentence))
        )
        is_known = sentence.endswith(":") or all(_stem(word) in _CLOSING for word in strange)
        return not self._is_english or (is_known and not self.has_logic(sentence))

    def has_logic(self, text: str) -> bool:
        """Whether it negates or supposes, other than as the question does."""
        words = [*_WORD.findall(self._without_harmless(text)), ""]
        return self._is_english and any(
            english.LOGICAL.fullmatch(word) and (word.lower(), _stem(after)) not in self._pairs
            for word, after in pairwise(words)
        )

    def _without_harmless(self, text: str) -> str:
        text = text.replace("’", "'").replace("%", "")
        for harmless in (english.RIVAL, english.HARMLESS, *self._echoes):
            text = harmless.sub("", text)
        return text

    def _with_strange_marked(self, clause: str) -> str:
        """With % before each word that is not plain, the question's, a name or what is counted."""
        subject = english.NAME_AS_SUBJECT.match(clause)

        def marked(found: re.Match[str]) -> str:
            word, before = found[0], clause[: found.start()]
            is_known = _stem(word) in _PLAIN or _stem(word) in self._asked or unit_of(word)
            is_name = re.fullmatch(
                r"[a-z] [A-Z][a-z]+|. [A-Z]{2,3}|.\([A-Z]{2,3}", before[-2:] + word
            )
            is_subject = subject and found.end() == subject.end()
            is_counted = word.endswith("s") and re.search(r"\w.* [@#] \Z", before)
            is_plain = len(word) == 1 or is_known or is_name or is_subject or is_counted
            return word if is_plain else f"%{word}"

        return _WORD.sub(marked, clause)
