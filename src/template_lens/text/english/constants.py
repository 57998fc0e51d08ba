"""The numbers that a problem's wording implies, though no slot holds them."""

import math
import re
from fractions import Fraction

# Each value, and the patterns that must all occur for it to be implied.
_IMPLIED: tuple[tuple[str, ...], ...] = (
    ("2", r"twice|doubl\w+|hal[fv]\w*|pairs?|couples?|both|round.trip|back and forth|each way"),
    ("2", r"perimeter|triangle|diameter|weekends?|every other|legs|wheels|twins"),
    ("1/2", r"hal[fv]\w*"),
    ("3", r"thrice|tripl\w+|thirds?"),
    ("3", r"yards?", r"feet|foot"),
    ("4", r"quadrupl\w+|quarters?|fourths?|legs|wheels|square|quarts?"),
    ("4", r"months?|monthly", r"weeks?|weekly"),
    ("5", r"fifths?|nickels?|weekdays?|monday \S+ friday"),
    ("6", r"half a dozen|half.dozen"),
    ("7", r"weeks?|weekly", r"days?|daily|nights?|mornings?"),
    ("10", r"dimes?|decades?|tenths?"),
    ("12", r"dozens?"),
    ("12", r"years?|yearly|annual\w*", r"months?|monthly"),
    ("12", r"feet|foot", r"inch\w*"),
    ("16", r"pounds?", r"ounces?"),
    ("24", r"days?|daily", r"hours?|hourly"),
    ("25", r"quarters"),
    ("1/4", r"quarters?"),
    ("1/10", r"dimes?"),
    ("1/20", r"nickels?"),
    ("1/100", r"penny|pennies"),
    ("30", r"months?|monthly", r"days?|daily"),
    ("30", r"half an hour|half.hour"),
    ("52", r"years?|yearly|annual\w*", r"weeks?|weekly"),
    ("60", r"minutes?", r"hours?|hourly|seconds?|mph"),
    ("100", r"percent\w*|cents?|centur\w+|centimet\w+|cm"),
    ("365", r"years?|yearly|annual\w*", r"days?|daily"),
    ("1000", r"kilo\w+|milli\w+|km|kg|ml|thousands?"),
)
_ONE = "(?:an?|one|1|each|every)"
_CONVERSIONS = (
    (60, "minutes|min", "hour"),
    (60, "seconds", "minute"),
    (24, "hours", "day"),
    (7, "days", "week"),
    (4, "weeks", "month"),
    (52, "weeks", "year"),
    (12, "months", "year"),
    (365, "days", "year"),
    (12, "inches", "foot"),
    (3, "feet", "yard"),
    (16, "ounces", "pound"),
    (100, "cents", "dollar"),
    (100, "centimet\\w+|cm", "met(?:er|re)"),
    (1000, "grams|met\\w+", "kilo\\w+"),
)
_PATTERNS = [
    (Fraction(value), [re.compile(rf"\b(?:{pattern})\b") for pattern in patterns])
    for value, *patterns in _IMPLIED
]


def implied_constants(text: str) -> set[Fraction]:
    """12 for "a dozen", 60 where hours meet minutes, and so on."""
    text = text.lower().replace("%", " percent ")
    return {value for value, patterns in _PATTERNS if all(p.search(text) for p in patterns)}


def states_conversion(before: str, value: Fraction, after: str) -> bool:
    """Whether a number, between these texts, is the 60 of "60 minutes in an hour" or the like."""
    for size, small, large in _CONVERSIONS:
        unit = re.match(rf" ?(?:{small})\b", after) if value == size else None
        if unit and (
            re.match(rf" ?(?:in|per|/|to|makes?|is|=) ?(?:{_ONE} )?{large}\b", after[unit.end() :])
            or re.search(rf"\b{large} (?:has|is|=|equals|contains|lasts) ?$", before)
        ):
            return True
    return False


def rate_limit(text: str, end: int) -> float:
    """The most that the number ending here can be: 7 before "days a week"."""
    for size, small, large in _CONVERSIONS:
        if re.compile(rf" (?:{small}) (?:in )?(?:{_ONE}|per) {large}\b").match(text, end):
            return size
    return math.inf
