"""The word that multiplies the number before it: "2 million", "$50k", "3 Mio.", "5万"."""

import re

from template_lens.text import other_languages
from template_lens.text.arithmetic.notation import CURRENCY_SIGNS
from template_lens.text.english.number_words import CURRENCY_WORDS, MONEY_SCALES, SCALES

_UNSPACED = {"[万萬만]": 10**4, "[亿億억]": 10**8}
_SCALE_WORDS = [
    *((rf"[ \u00a0-]?(?:{word})\b", n) for word, n in (SCALES | other_languages.SCALES).items()),
    *((f" ?{sign}", n) for sign, n in _UNSPACED.items()),
    *((rf"(?:{letter})\b", n) for letter, n in MONEY_SCALES.items()),
]
_SCALE = re.compile("|".join(f"({pattern})" for pattern, _ in _SCALE_WORDS), re.IGNORECASE)
_FIRST_LETTER = len(_SCALE_WORDS) - len(MONEY_SCALES) + 1
_MONEY_AFTER = re.compile(rf" ?(?:€|{CURRENCY_WORDS})", re.IGNORECASE)
_NUMBER_END = re.compile(r"(?<=\d)(?=\D*$)|(?<=[a-z])(?= \w+$)", re.IGNORECASE)


def scale_between(before: str, after: str) -> int:
    """What a number between these two texts is multiplied by, or 1."""
    match = _SCALE.match(after)
    if match is None or match.lastindex is None:
        return 1
    if match.lastindex >= _FIRST_LETTER:
        # In "$5k$" and "$5k + 1$" the dollar signs are LaTeX's.
        rest = after[match.end() :]
        is_math = re.match(r" ?[$^]| ?[-+=<>][ \w]*\$(?!\d)", rest)
        has_sign = before.rstrip().endswith(tuple(CURRENCY_SIGNS)) and not is_math
        if not has_sign and not _MONEY_AFTER.match(rest):
            return 1
    return _SCALE_WORDS[match.lastindex - 1][1]


def split_scale(text: str) -> tuple[str, str, int] | None:
    """Of a text that is known to be one amount, the number, the scale's word and its size."""
    end = _NUMBER_END.search(text) if len(text) < 60 else None
    match = end and _SCALE.fullmatch(text, end.start())
    if not match or match.lastindex is None:
        return None
    # Without its currency "5m" is a length, so of the letters only "k" is read.
    if match.lastindex > _FIRST_LETTER:
        return None
    return text[: match.start()], match[0], _SCALE_WORDS[match.lastindex - 1][1]
