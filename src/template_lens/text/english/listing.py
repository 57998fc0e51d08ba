"""A number that counts things which the question also lists: "80, 90 and 70 on her 3 tests".

No other number could take its place, since the list would stay as long.
"""

import re
from collections.abc import Collection, Sequence

from template_lens.text import other_languages
from template_lens.text.english.categories import PEOPLE, category_of
from template_lens.text.english.spelling import singular
from template_lens.text.english.word_lists import DAYS, MONTHS, ORDINALS, UNITS
from template_lens.text.question import Mention

_MOST_LISTED = 12
_AND = "|".join(("and", "&", *other_languages.AND))
# Between two numbers of a list: a unit, then a comma or "and", then a sign.
_BETWEEN = re.compile(rf"\$?((?: ?[^\s\d,.$]+)??)\$?(?:,? (?:{_AND}) |[,;] ?|[、，和])[\\$€£]*")
_ENGLISH_JOINT = re.compile(r",? and |[,;] ")
_ANY_JOINT = re.compile(rf",? (?:{_AND}) (?=\S)|[,;] ")
_OPENS_A_LIST = re.compile(r"(?:[ -][^\W\d_]+){1,4}?( ?[:(—–]| -|,) ?")
_LIST_END = re.compile(r"[.?!)](?!\d)| [-–] |—|\n|$")
_MIDDLE_ITEMS = re.compile(r"((?:, (?!and )[^\s,.]+(?: [^\s,.]+){0,2}?){1,20}),? and ")
_ORDINAL = re.compile(
    rf"\b(?:the|his|her|their|its|a|and) (?:({'|'.join(ORDINALS)})|(\d{{1,3}})(?:st|nd|rd|th))\b"
    r"(?! of)(?:[ -]([a-z]+))?",
    re.IGNORECASE,
)
_THE_OTHER = re.compile(r"\b(?:one|first)\b.{0,200}?\bthe other\b|\bboth\b", re.IGNORECASE)
_NOT_A_COUNT = re.compile(r" ?%| (?:more|less|fewer|times|percent)\b|[.,?]|$")
_PERIODS = {"day": DAYS, "night": DAYS, "month": MONTHS}


def listed_counts(numbers: Sequence[Mention], names: Collection[str], text: str) -> set[Mention]:
    runs = _runs(numbers, text)
    in_a_run = {number for run in runs for number in run}
    lengths = {len(run) for run in runs}
    places = {
        (int(digits) if digits else ORDINALS.index(word.lower()) + 1, singular(thing.lower()))
        for word, digits, thing in _ORDINAL.findall(text)
    }

    def is_listed(number: Mention) -> bool:
        count, things = int(number.value), number.things
        # "5 houses ... the fifth house", and "12 days ... the 13th day".
        if any(at > 2 and at - count in (0, 1) and thing in things for at, thing in places):
            return True
        if not 1 < count <= _MOST_LISTED or number in in_a_run or _NOT_A_COUNT.match(number.after):
            return False
        is_pair = count == 2 and things and not things & UNITS
        return bool(
            count in lengths
            or _is_spelled_out_after(number, text)
            or any(count in _how_many_named(thing, len(names), text) for thing in things)
            or (is_pair and _THE_OTHER.search(text, number.end))
            or (things and {at for at, _ in places} - {1} == set(range(2, count + 1)))
        )

    counts = (own for own in numbers if own.value.denominator == 1 and not own.is_money)
    return set(filter(is_listed, counts))


def list_lengths(text: str) -> set[int]:
    """3 for "her grandmother, uncle and aunt", which an answer may count."""
    return {items.count(", ") + 2 for items in _MIDDLE_ITEMS.findall(text)}


def _runs(numbers: Sequence[Mention], text: str) -> list[list[Mention]]:
    """The lists of numbers that have one unit, or none: "5 kg, 7 kg and 9 kg"."""
    runs: list[list[Mention]] = []
    for number in numbers:
        between = runs and _BETWEEN.fullmatch(text, runs[-1][-1].end, number.start)
        if between and number.after.startswith(between[1]):
            runs[-1].append(number)
        else:
            runs.append([number])
    return [run for run in runs if len(run) > 1]


def _is_spelled_out_after(number: Mention, text: str) -> bool:
    """As in "3 pets: a dog, a cat and a fish" and "2 friends, Mia and Joe"."""
    opening = _OPENS_A_LIST.match(text, number.end)
    if opening is None:
        return False
    end = _LIST_END.search(text, opening.end())
    listed = text[opening.end() : end.start() if end else None]
    # Other languages' words for "and" include "a".
    items = (_ENGLISH_JOINT if " and " in listed else _ANY_JOINT).split(listed)
    if opening[1] != ",":
        return len(items) == number.value
    # After a comma the sentence may just go on, so the items must be names or short.
    *first, last = items[: int(number.value)]
    is_closed = re.search(rf" (?:{_AND}) {re.escape(last)}", listed)
    return (
        len(first) + 1 == number.value
        and bool(is_closed)
        and all(item.count(" ") < 2 and not re.search(r"\d", item) for item in first)
    )


def _how_many_named(thing: str, names: int, text: str) -> tuple[int, ...]:
    """How many of these the question names, each by a name, a day or a letter."""
    if category_of(thing) is PEOPLE or thing == "way":
        # "Tom has 2 friends. Mia is 8 and Joe is 9" has a name to spare.
        return names, names - 1
    periods = sum(period.title() in text for period in _PERIODS.get(thing, ()))
    lettered = re.findall(rf"(?i:\b{re.escape(thing)}) ([A-H1-9])\b", text)
    return periods, len(set(lettered))
