"""Whether a text is English, so that the rules of this folder apply to it."""

import re
from functools import lru_cache

from template_lens.text.english import lexicon
from template_lens.text.english.word_lists import words

# Common in English questions, and no common word of another language.
_MARKERS = frozenset(
    words("""the and how many much what which with each does did from that this these there they
    she his their have are were than then if it you about after when would should""")
)
# LaTeX's commands and lone variables are of no language.
_WORD = re.compile(r"(?<![\\\w])[^\W\d_]{2,}")
_MOST_WORDS = 200
_MARKER_SHARE = 0.08
_KNOWN_SHARE = 0.6


@lru_cache(maxsize=256)
def is_english(text: str) -> bool:
    """A text with no words but names, such as "3 + 4", counts as English."""
    found = _WORD.findall(text[: 20 * _MOST_WORDS])[:_MOST_WORDS]
    if sum(word.lower() in _MARKERS for word in found) >= _MARKER_SHARE * len(found):
        return True
    plain = [word for word in found if not word[0].isupper()]
    known = sum(
        word.isascii() and (lexicon.is_ordinary_word(word) or lexicon.is_finite_verb(word))
        for word in plain
    )
    return known >= _KNOWN_SHARE * len(plain) or (len(found) < 4 and "".join(found).isascii())
