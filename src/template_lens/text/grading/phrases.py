"""Solutions that are a word, a phrase or the letter of a choice."""

import re

from template_lens.text.english import conclusions as english
from template_lens.text.grading.wording import Wording

_LETTER = re.compile(r"\(?([A-J])[).]?")
_OPTION = re.compile(r"(?:^|\s)\(?([A-J])[).:][ \t]+(.{1,200}?)(?=\s+\(?[A-J][).:]\s|\n|\Z)")
_CHOICE = re.compile(
    rf"\(([A-Ja-j])\)|{english.CHOICE_WORD} ([A-J])\b|(?<![\w'’\\(-])([B-H])(?![\w'’-])"
    rf"|(?<![\w'’\\(-])([AIJ])(?![\w'’-]| (?!{english.AFTER_CHOICE})[a-z])"
)
_TERM = re.compile(r"\w+|[-+/^=<>]")


def letter_of(solution: str) -> str | None:
    found = _LETTER.fullmatch(solution)
    return found[1] if found else None


def letters_of(text: str) -> list[str]:
    """The choices of a text such as "A, C" or "AC" that names several, in order."""
    listed = re.sub(r"\band\b|[ ,&()]", "", text)
    return sorted(listed) if re.fullmatch("[A-J]{2,10}", listed) else []


def options_in(prompt: str) -> dict[str, str]:
    """The text of each choice that the prompt offers, by its letter."""
    options = {letter: text.strip() for letter, text in _OPTION.findall(prompt)}
    return options if {"A", "B"} <= set(options) else {}


def names_choices(statement: str) -> bool:
    return _CHOICE.search(statement) is not None


def choice_in(statement: str, wording: Wording, *, marked: bool) -> tuple[str, str] | None:
    """The one letter that a statement chooses, and the text that it puts beside the letter."""
    if marked and (letter := letter_of(statement.upper())):
        return letter, ""
    clause = english.NEW_CLAUSE.split(statement)[-1]
    clause = clause if names_choices(clause) else statement
    if not (found := _CHOICE.search(clause)):
        return None
    before, after = clause[: found.start()], clause[found.end() :]
    # Reasons may speak of other choices, and a choice's text may hold a letter.
    beside = english.REASON.split(english.RIVAL.sub("", _CHOICE.sub("#", after)))[0]
    is_alone = not re.search(r"(?:[,/&]|\b(?:and|or)) ?#", beside)
    is_labelled = found[0].endswith(")") or after.startswith((")", ".", ":"))
    is_labelled = is_labelled and not english.VERDICT.search(beside)
    is_given = english.INTRODUCES.search(before) or english.IS_CHOSEN.match(after)
    is_plain = wording.states(f"{before}@{'' if is_labelled else beside}")
    if not (is_alone and is_given and is_plain) or statement.endswith("?"):
        return None
    return found[found.lastindex or 0].upper(), beside.strip(" ).:,-")


def states(statement: str, phrase: str, wording: Wording) -> bool:
    """Whether a statement gives this phrase as its answer, and does not merely hold it."""
    terms = _TERM.findall(english.ARTICLE.sub("", phrase))
    if not terms:
        return statement.strip() == phrase
    pattern = r"[^\w+/^=<>-]{0,4}".join(map(re.escape, terms))
    # Signs after the last word, as in "C#", belong to the phrase.
    pattern += re.escape(re.split(r"[\w+/^=<>-]", phrase)[-1].strip(" .\"'”’)"))
    # A letter is a symbol, and r is not R.
    flags = re.IGNORECASE if len(phrase) > 1 else re.NOFLAG
    for found in re.finditer(rf"(?<!\w){pattern}(?!\w)", statement, flags):
        before = english.NEW_CLAUSE.split(statement[: found.start()])[-1]
        after = statement[found.end() :]
        if phrase.lower() in english.OPPOSITES and not before.strip() and after.startswith(","):
            return not english.SECOND_THOUGHT.match(after.lstrip(", "))
        ending = english.ENDS_PHRASE.match(after)
        reason = english.REASON.search(before)
        if not ending or not english.INTRODUCES.search(before) or (reason and reason.start()):
            continue
        is_described = ending[1] and not english.NEW_CLAUSE.search(after)
        rest = "" if is_described else after
        if wording.states(f"{before.strip()} @{rest}") and not statement.endswith("?"):
            return True
    return False
