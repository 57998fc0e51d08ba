"""One word in its other forms: capitalised, singular, plural.

The rules are written out because `inflect` takes seconds to import, and these run for every word
of an answer.
"""

from template_lens.text.english.word_lists import IRREGULAR_PLURALS

_IRREGULAR_SINGULARS = {plural: singular for singular, plural in IRREGULAR_PLURALS.items()}
_SOUNDS_LIKE_A_VOWEL = ("hour", "honest", "honor", "honour", "heir")
_SOUNDS_LIKE_A_CONSONANT = ("uni", "use", "usu", "uti", "eu", "one", "once", "ukr", "uta")


def plural(noun: str) -> str:
    """The plural of a singular noun in lower case."""
    if noun in IRREGULAR_PLURALS:
        return IRREGULAR_PLURALS[noun]
    if noun.endswith(("s", "x", "z", "ch", "sh")):
        return noun + "es"
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + "s"


def singular(noun: str) -> str:
    """The singular of a noun in lower case, or the noun itself if it is not a plural."""
    if noun in _IRREGULAR_SINGULARS:
        return _IRREGULAR_SINGULARS[noun]
    if len(noun) < 3 or not noun.endswith("s") or noun.endswith(("ss", "us", "sis", "nis")):
        return noun
    if noun in IRREGULAR_PLURALS:
        return noun
    if noun.endswith("ies") and len(noun) > 4:
        return noun[:-3] + "y"
    if noun.endswith(("sses", "xes", "zzes", "ches", "shes")):
        return noun[:-2]
    return noun[:-1]


def is_plural(noun: str) -> bool:
    """Whether a noun in lower case can be a plural, as "sheep" can."""
    return noun in _IRREGULAR_SINGULARS or singular(noun) != noun


def takes_an(word: str) -> bool:
    word = word.lower()
    if word.startswith(_SOUNDS_LIKE_A_VOWEL):
        return True
    return word.startswith(tuple("aeiou")) and not word.startswith(_SOUNDS_LIKE_A_CONSONANT)


def in_case_of(model: str, text: str) -> str:
    """`text` in lower case, in capitals or capitalised, as `model` is."""
    if model.isupper() and len(model) > 1:
        return text.upper()
    if model[:1].isupper():
        return text.title() if " " in model and model.istitle() else text[:1].upper() + text[1:]
    return text.lower() if model.islower() else text


def respell(original: str, spelled: str, replacement: str) -> str | None:
    """If `spelled` is `original` in another case or number, `replacement` in that same form."""
    if spelled == original:
        return replacement
    if spelled[:1].lower() != original[:1].lower():
        return None
    source, target = original.lower(), spelled.lower()
    if replacement == original and (source == target or _differ_in_number(source, target)):
        return spelled
    if source == target:
        return in_case_of(spelled, replacement)
    if not _differ_in_number(source, target):
        return None
    change = singular if singular(source) == target else plural
    return in_case_of(spelled, change(replacement.lower()))


def _differ_in_number(one: str, other: str) -> bool:
    # Short words would give "a" and "as", "hi" and "his".
    if min(len(one), len(other)) < 3 or not one[-1].isalpha() or not other[-1].isalpha():
        return False
    return singular(one) == other or singular(other) == one
