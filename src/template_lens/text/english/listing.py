"""English ways to go through, one by one, the things that a number counts."""

import re
from collections.abc import Collection
from functools import lru_cache

from template_lens.text.arithmetic.notation import CURRENCY_SIGNS
from template_lens.text.arithmetic.numbers import Number
from template_lens.text.english.categories import PEOPLE, category_of
from template_lens.text.english.plausible import things_counted
from template_lens.text.english.spelling import singular
from template_lens.text.english.word_lists import DAYS, MONTHS, ORDINALS, UNITS

AND = "and"

_ORDINAL = re.compile(
    rf"\b(?:the|his|her|their|its|a|and) (?:({'|'.join(ORDINALS)})|(\d{{1,2}})(?:st|nd|rd|th))\b"
    r"(?! of)(?:[ -]([a-z]+))?",
    re.IGNORECASE,
)
_THE_OTHER = re.compile(r"\b(?:one|first)\b.{0,200}?\bthe other\b|\bboth\b", re.IGNORECASE)
_NOT_A_COUNT = re.compile(r" ?%| (?:more|less|fewer|times|percent)\b|[.,?]|$")
_PERIODS = {"day": DAYS, "night": DAYS, "month": MONTHS}


def is_money(number: Number, prompt: str) -> bool:
    """In "$5$" the signs are LaTeX's."""
    has_sign = prompt.endswith(tuple(CURRENCY_SIGNS), 0, number.start)
    return has_sign and not prompt.startswith("$", number.end)


def counted_by(number: Number, prompt: str) -> frozenset[str]:
    return things_counted(
        prompt[number.start - 1 : number.start], prompt[number.end : number.end + 40]
    )


def may_count(number: Number, prompt: str) -> bool:
    return not is_money(number, prompt) and not _NOT_A_COUNT.match(prompt, number.end)


def counts_what_is_named(number: Number, names: Collection[str], prompt: str) -> bool:
    """Whether the prompt names each one: by a name, a day, a letter or an ordinal."""
    count, things = int(number.value), counted_by(number, prompt)
    if any(count in _how_many_named(thing, len(names), prompt) for thing in things):
        return True
    if count == 2 and things and not things & UNITS and _THE_OTHER.search(prompt, number.end):
        return True
    return bool(things) and {at for at, _ in _places(prompt)} - {1} == set(range(2, count + 1))


def _how_many_named(thing: str, names: int, prompt: str) -> tuple[int, ...]:
    if category_of(thing) is PEOPLE or thing == "way":
        # "Tom has 2 friends. Mia is 8 and Joe is 9" has a name to spare.
        return names, names - 1
    periods = sum(period.title() in prompt for period in _PERIODS.get(thing, ()))
    lettered = re.findall(rf"(?i:\b{re.escape(thing)}) ([A-H1-9])\b", prompt)
    return periods, len(set(lettered))


def has_a_place_beside_it(number: Number, prompt: str) -> bool:
    """As in "5 houses ... the fifth house", and in "12 days ... the 13th day"."""
    things = counted_by(number, prompt)
    return any(
        at - number.value in (0, 1) and thing in things for at, thing in _places(prompt) if at > 2
    )


@lru_cache(maxsize=1)
def _places(prompt: str) -> frozenset[tuple[int, str]]:
    return frozenset(
        (int(digits) if digits else ORDINALS.index(word.lower()) + 1, singular(thing.lower()))
        for word, digits, thing in _ORDINAL.findall(prompt)
    )
