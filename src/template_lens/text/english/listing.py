"""English ways to go through, one by one, the things that a number counts."""

import re
from collections.abc import Collection
from functools import lru_cache

from template_lens.text.arithmetic.numbers import Number
from template_lens.text.english.categories import PEOPLE, category_of
from template_lens.text.english.plausible import things_counted
from template_lens.text.english.spelling import singular
from template_lens.text.english.word_lists import DAYS, MONTHS, ORDINALS, UNITS

_ORDINAL = re.compile(
    rf"\b(?:the|his|her|their|its|a|and) (?:({'|'.join(ORDINALS)})|(\d{{1,2}})(?:st|nd|rd|th))\b"
    r"(?! of)(?:[ -]([a-z]+))?",
    re.IGNORECASE,
)
_THE_OTHER = re.compile(r"\b(?:one|first)\b.{0,200}?\bthe other\b|\bboth\b", re.I)
_NOT_A_COUNT = re.compile(r" ?%| (?:more|less|fewer|times|percent)\b|[.,?]|$")
_PERIODS = {"day": DAYS, "night": DAYS, "month": MONTHS}


def may_count(number: Number, prompt: str) -> bool:
    is_money = (
        prompt[number.start - 1 : number.start] in ("$", "€", "£")
        and prompt[number.end : number.end + 1] != "$"
    )
    return not is_money and not _NOT_A_COUNT.match(prompt, number.end)


def counts_what_is_named(number: Number, names: Collection[str], prompt: str) -> bool:
    """Whether the prompt names each one: by a name, a day, or as first, second and third."""
    things = things_counted("", prompt[number.end : number.end + 40])
    count = int(number.value)
    are_people = any(category_of(thing) is PEOPLE or thing == "way" for thing in things)
    # "Tom has 2 friends. Mia is 8 and Joe is 9" has a name to spare.
    if are_people and len(names) - count in (0, 1):
        return True
    for thing in things & _PERIODS.keys():
        if count == sum(period.title() in prompt for period in _PERIODS[thing]):
            return True
    for thing in things:
        # "Box A", "box B" and "box C".
        if count == len(set(re.findall(rf"(?i:\b{re.escape(thing)}) ([A-H1-9])\b", prompt))):
            return True
    if count == 2 and not things & UNITS and things and _THE_OTHER.search(prompt, number.end):
        return True
    places = _places(prompt)
    return (
        bool(things)
        and {at for at, _ in places} >= set(range(2, count + 1))
        and count == max(places)[0]
    )


def has_a_place_beside_it(number: Number, prompt: str) -> bool:
    """As in "5 houses ... the fifth house", and in "12 days ... the 13th day"."""
    things = things_counted("", prompt[number.end : number.end + 40])
    return any(
        at - number.value in (0, 1) and thing in things for at, thing in _places(prompt) if at > 2
    )


@lru_cache(maxsize=1)
def _places(prompt: str) -> frozenset[tuple[int, str]]:
    return frozenset(
        (int(digits) if digits else ORDINALS.index(word.lower()) + 1, singular(thing.lower()))
        for word, digits, thing in _ORDINAL.findall(prompt)
    )
