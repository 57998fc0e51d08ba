"""Whether words state a value plainly: in the question's own terms, and in everyday ones.

"I doubt that she has 37" fails for "doubt", which is neither. Nothing needs to know what it means.
"""

import re
from itertools import pairwise

from template_lens.text.english import conclusions as english
from template_lens.text.grading.values import unit_of

_WORD = re.compile(r"(?<![^\W\d_])[A-Za-z]+(?:'[a-z]+)?(?![^\W\d_])|[@#]")
# A value that was worked out may have this many strange words beside it, and one more for each
# word of the question's. A bare statement may have one for this many of the question's.
_SPARE = 3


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
        self._asked = set(map(_stem, words)) - _PLAIN - {"#"}
        self._pairs = {(word.lower(), _stem(after)) for word, after in pairwise(words)}
        self._echoes = [echo for asks, echo in english.ECHOES.items() if asks.search(prompt)]

    def states(self, clause: str, *, is_named: bool = False, is_worked: bool = False) -> bool:
        """The more there is behind a value, the more strange words its clause may have."""
        if not self._is_english:
            return True
        clause = self._without_harmless(clause)
        marked = self._with_strange_marked(clause)
        asked = self._count_asked(clause)
        allowed = asked + _SPARE if is_worked else asked if is_named else asked // _SPARE
        is_doubted = english.IS_OBLIQUE.search(marked) or english.COMMENTS.search(marked)
        return marked.count("%") <= allowed and not is_doubted and not self.has_logic(clause)

    def leaves_standing(self, clause: str, *, is_free: bool) -> bool:
        """Whether the words around an equation or a box let its value stand.

        After other working, a clause `is_free` to have any number of strange words.
        """
        marked = self._with_strange_marked(self._without_harmless(clause))
        before, _, after = marked.partition("@")
        # Only the phrase that holds the value bears on it.
        phrase = f"{re.split('[,:#]', before.rstrip(': '))[-1]}@{after}"
        is_strange = not is_free and phrase.count("%") > self._count_asked(clause)
        is_doubted = is_strange or english.COMMENTS.search(marked) or self.has_logic(phrase)
        return not self._is_english or not is_doubted

    def is_closing(self, sentence: str) -> bool:
        """Whether a sentence after the answer leaves it standing."""
        marked = self._with_strange_marked(self._without_harmless(sentence))
        strange = re.findall(r"%([\w']+)", marked)
        # What the writer says of itself needs a closing word, as "I made that up" has not.
        is_known = all(_stem(word) in _CLOSING for word in strange or re.findall(r"\AI ", marked))
        is_doubted = self.has_logic(sentence) or not (is_known or sentence.endswith(":"))
        return not self._is_english or not is_doubted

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

    def _count_asked(self, clause: str) -> int:
        return sum(_stem(word) in self._asked for word in _WORD.findall(clause))

    def _with_strange_marked(self, clause: str) -> str:
        """With % before each word that is not plain, the question's, a name, or a thing's."""
        is_about_others = not self._count_asked(clause)

        def marked(found: re.Match[str]) -> str:
            word, stem = found[0], _stem(found[0])
            is_known = len(word) == 1 or stem in _PLAIN or stem in self._asked or unit_of(word)
            is_name = is_about_others and english.NAME_AS_SUBJECT.match(clause, found.start())
            is_free = english.NAME_OR_THING.search(clause, 0, found.end())
            return word if is_known or is_name or is_free else f"%{word}"

        return _WORD.sub(marked, clause)
