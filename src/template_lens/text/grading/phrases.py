"""Solutions that are a word, a phrase or the letter of a choice."""

import re

from template_lens.text.english import conclusions as wording

_LETTER = re.compile(r"\(?([A-J])[).]?")
_OPTION = re.compile(r"(?:^|\s)\(?([A-J])[).:][ \t]+(.{1,200}?)(?=\s+\(?[A-J][).:]\s|\n|\Z)")
_CHOICE = re.compile(
    rf"\(([A-Ja-j])\)|{wording.CHOICE_WORD} ([A-J])\b|(?<![\w'’\\(-])([B-H])(?![\w'’-])"
    rf"|(?<![\w'’\\(-])([AIJ])(?![\w'’-]| (?!{wording.AFTER_CHOICE})[a-z])"
)
_TERM = re.compile(r"\w+|[-+/^=<>]")
_NEAR = 60


def letter_of(solution: str) -> str | None:
    found = _LETTER.fullmatch(solution)
    return found[1] if found else None


def options_in(prompt: str) -> dict[str, str]:
    """The text of each choice that the prompt offers, by its letter."""
    options = {letter: text.strip() for letter, text in _OPTION.findall(prompt)}
    return options if {"A", "B"} <= set(options) else {}


def choice_in(statement: str, *, marked: bool) -> str | None:
    """The one letter that a statement chooses."""
    if marked and (letter := letter_of(statement.upper())):
        return letter
    chosen: list[re.Match[str]] = []
    for found in _CHOICE.finditer(statement):
        before, after = _around(statement, found)
        if chosen and (gap := statement[chosen[-1].end() : found.start()]):
            # Reasons may speak of other choices, and a choice's text may hold a letter.
            is_other = wording.WAVERS.search(gap) or wording.LIST_MARK.fullmatch(gap)
            if wording.REASON.search(gap) or not (is_other or found[1] or found[2]):
                break
        if wording.DENIED.search(before.replace("either", "")) or wording.IS_DENIED.match(after):
            continue
        is_stated = wording.INTRODUCES.search(before) and (
            before or marked or not after[1:2].islower()
        )
        if chosen or is_stated or wording.IS_CHOSEN.match(after):
            chosen.append(found)
    letters = {found[found.lastindex or 0].upper() for found in chosen}
    return letters.pop() if len(letters) == 1 else None


def states(statement: str, phrase: str) -> bool:
    """Whether a statement gives this phrase as its answer, and does not merely hold it."""
    terms = _TERM.findall(wording.ARTICLE.sub("", phrase))
    if not terms:
        return statement.strip() == phrase
    pattern = r"[^\w+/^=<>-]{0,4}".join(map(re.escape, terms))
    # Signs after the last word, as in "C#", belong to the phrase.
    pattern += re.escape(re.split(r"[\w+/^=<>-]", phrase)[-1].strip(" .\"'”’)"))
    for found in re.finditer(rf"(?<!\w){pattern}(?!\w)", statement, re.IGNORECASE):
        before, after = _around(statement, found)
        reason = wording.REASON.search(statement, 0, found.start())
        if reason and reason.start() and not wording.NEW_CLAUSE.search(before):
            break
        is_reply = phrase.lower() in wording.OPPOSITES and after.startswith(",")
        if wording.INTRODUCES.search(before) and (is_reply or wording.ENDS_PHRASE.match(after)):
            own_clause = wording.REASON.split(after)[0] * (not is_reply)
            doubts = wording.DENIED.search(before) or wording.IS_DENIED.match(after)
            # In "Tom is short, so it is Al", the answer comes later.
            doubts = doubts or wording.NEW_CLAUSE.search(own_clause)
            if not doubts and not wording.WAVERS.search(own_clause):
                return True
    return False


def _around(statement: str, found: re.Match[str]) -> tuple[str, str]:
    return statement[max(found.start() - _NEAR, 0) : found.start()], statement[found.end() :][:200]


def names_choices(statement: str) -> bool:
    return _CHOICE.search(statement) is not None
