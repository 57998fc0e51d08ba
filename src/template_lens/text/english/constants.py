"""The numbers that a problem's wording implies, though no slot holds them."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cache

from template_lens.text.english.spelling import singular
from template_lens.text.english.word_lists import ORDINALS, UNITS
from template_lens.text.other_languages import IN_OTHER_LANGUAGES, SMALL_NUMBERS

# Words that give a number, with each value that an answer may write for it.
_WORDED = {
    "twice|doubl\\w+|round.trip|back and forth|each way|to and from": "2",
    "hal[fv]\\w*": "2 1/2",
    "thrice|tripl\\w+": "3",
    "(?:a|one)[ -]third": "3 1/3",
    "quadrupl\\w+": "4",
    "(?:a|one)[ -](?:quarter|fourth)": "4 1/4",
    "(?:a|one)[ -]fifth": "5 1/5",
    "(?:a|one)[ -]sixth": "6 1/6",
    "(?:a|one)[ -]seventh": "7 1/7",
    "(?:a|one)[ -]eighth": "8 1/8",
    "(?:a|one)[ -]tenth": "10 1/10",
}
# Each value, and the words that must all occur for it to be implied.
_IMPLIED: tuple[tuple[str, ...], ...] = (
    ("2", r"twice|doubl\w+|hal[fv]\w*|pairs?|couples?|both|round.trip|back and forth|each way"),
    ("2", r"perimeter|triangle|diameter|weekends?|every other|legs|wheels?|twins"),
    ("1/2", r"hal[fv]\w*"),
    ("3", r"thrice|tripl\w+|thirds|tricycles?"),
    ("3", r"equilateral|triangles?"),
    ("4", r"quadrilaterals?|rhombus|tetrahedron|suits?"),
    ("5", r"pentagons?"),
    ("6", r"hexagons?|cubes?|dice|die"),
    ("8", r"octagons?"),
    ("13", "deck", "cards?"),
    ("52", "deck", "cards?"),
    ("3", r"yards?", r"feet|foot"),
    ("4", r"quadrupl\w+|quarters?|fourths|legs|wheels|square\b(?! [fmyuck]| in| ro)|quarts?"),
    ("4", "month", "week"),
    ("5", r"fifths|nickels?|weekdays?|monday \S+ friday"),
    ("6", r"half a dozen|half.dozen"),
    ("7", "week", "day"),
    ("10", r"dimes?|decades?|tenths?"),
    ("12", "dozen"),
    ("12", "year", "month"),
    ("12", r"feet|foot", r"inch\w*"),
    ("14", "fortnights?"),
    ("16", r"pounds?", r"ounces?"),
    ("24", "day", "hour"),
    ("25", r"quarters"),
    ("1/4", r"quarters?"),
    ("1/10", r"dimes?"),
    ("1/20", r"nickels?"),
    ("1/100", r"penny|pennies|percent"),
    ("30", "month", "day"),
    ("30", r"half an hour|half.hour"),
    ("52", "year", "week"),
    ("60", "minute", r"hours?|hourly|seconds?|mph"),
    ("60", "minute", "hour"),
    ("100", r"percent\w*|cents?|centur\w+|centimet\w+|cm"),
    ("90", r"right (?:tri)?angles?|perpendicular|complementary|rectangles?", r"degrees?|circ"),
    ("180", r"triangles?|supplementary|straight|radians?|polygons?|parallel\w*", r"degrees?|circ"),
    ("360", r"circles?|quadrilaterals?|exterior|rotations?|clock|pie|radians?", r"degrees?|circ"),
    ("365", "year", "day"),
    ("1000", r"kilo\w+|milli\w+|km|kg|ml|thousands?"),
    ("3600", "hour", "seconds?"),
)
_FORMS = {
    "minute": "minutes?",
    "hour": "hours?|hourly",
    "day": "days?|daily|nights?|mornings?",
    "week": "weeks?|weekly",
    "month": "months?|monthly",
    "year": r"years?|yearly|annual\w*",
    "dozen": "dozens?",
}
_OTHER_NUMBERS = {word: Fraction(n) for n, words in SMALL_NUMBERS.items() for word in words.split()}
_ORDINAL = re.compile(r"(\d{1,9})\W{0,3}(?:text\W|rm\W)?(?:st|nd|rd|th)\b")
_BASE = re.compile(r"log ?_\{?(\d{1,9})")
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
_SIZES = {
    **dict.fromkeys(("second", "sec"), ("time", 1)),
    **dict.fromkeys(("minute", "min"), ("time", 60)),
    **dict.fromkeys(("hour", "hr"), ("time", 3600)),
    "day": ("time", 86_400),
    "week": ("time", 604_800),
    "month": ("calendar", 1),
    "year": ("calendar", 12),
    "inch": ("feet", 1),
    **dict.fromkeys(("foot", "ft"), ("feet", 12)),
    "yard": ("feet", 36),
    **dict.fromkeys(("centimeter", "cm"), ("metres", 1)),
    **dict.fromkeys(("meter", "metre", "m"), ("metres", 100)),
    **dict.fromkeys(("kilometer", "km"), ("metres", 100_000)),
    **dict.fromkeys(("gram", "g"), ("grams", 1)),
    **dict.fromkeys(("kilogram", "kg"), ("grams", 1000)),
    **dict.fromkeys(("milliliter", "ml"), ("litres", 1)),
    **dict.fromkeys(("liter", "litre", "l"), ("litres", 1000)),
    "ounce": ("pounds", 1),
    "pound": ("pounds", 16),
    "cent": ("money", 1),
    **dict.fromkeys(("dollar", "euro", "$"), ("money", 100)),
}


@cache
def _pattern(english: str, other_languages: bool) -> re.Pattern[str]:
    other = IN_OTHER_LANGUAGES.get(english.split("|")[0], "") if other_languages else ""
    return re.compile(rf"\b(?:{_FORMS.get(english, english)}{other and '|' + other})\b")


def implied_constants(text: str, *, english: bool = True) -> set[Fraction]:
    """12 for "a dozen", 60 where hours meet minutes, and so on."""
    text = text.lower().replace("%", " percent ").replace("°", " degrees ")
    return {
        Fraction(value)
        for value, *patterns in _IMPLIED
        if all(_pattern(pattern, not english).search(text) for pattern in patterns)
    }


def index_constants(question: str) -> set[Fraction]:
    """The 5 of "log_5", and for "the eighth term" or "the 8th" both 8 and the 7 steps to it."""
    text = question.lower()
    places = {at for at, word in enumerate(ORDINALS, 1) if re.search(rf"\b{word}\b", text)}
    places |= set(map(int, _ORDINAL.findall(text)))
    steps = {Fraction(own - back) for own in places if own > 2 for back in (0, 1)}
    return steps | set(map(Fraction, _BASE.findall(text)))


def worded_numbers(text: str, *, english: bool = True) -> Iterator[tuple[int, int, list[Fraction]]]:
    """Where a word such as "half" stands, and the values that it may be written as."""
    for pattern, values in _WORDED.items():
        for found in _pattern(pattern, not english).finditer(text.lower()):
            yield *found.span(), [*map(Fraction, values.split())]
    for found in re.finditer(r"\w+", text.lower()) if not english else ():
        if found[0] in _OTHER_NUMBERS:
            yield *found.span(), [_OTHER_NUMBERS[found[0]]]


def sets_a_constant(word: str) -> bool:
    """Whether the arithmetic would change with this word, as with "twice" or "weeks"."""
    return singular(word.lower()) in UNITS or any(worded_numbers(word))


def unit_ratio(unit: str | None, other: str | None) -> Fraction | None:
    """How many of the other unit make one of the first, if both measure one thing."""
    (kind, size), (other_kind, other_size) = (
        _SIZES.get(own or "", ("", 1)) for own in (unit, other)
    )
    return Fraction(size, other_size) if kind == other_kind and size != other_size else None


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
