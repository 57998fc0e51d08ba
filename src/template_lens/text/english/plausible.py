"""What the wording around a number says about how large it can be."""

import math
import re
from functools import lru_cache

from template_lens.text.english.spelling import singular
from template_lens.text.english.word_lists import DAYS, FUNCTION_WORDS, UNITS

ANY_SIZE = (-math.inf, math.inf)

_DAY = rf"days?|daily|nights?|today|yesterday|tomorrow|morning|evening|{'|'.join(DAYS)}"
_EACH = r"(?:in )?(?:an?|one|each|every|per)"
# What follows the number, what the problem must mention, and the most that it can be. A number
# that is past its ceiling in the original is not of that kind, and meets the next rule.
_CEILINGS = (
    (r"%|percent|per cent", "", 99),
    (r"%|percent|per cent", "", 300),
    (r"hours?|hrs?", _DAY, 12),
    (r"hours?|hrs?", _DAY, 20),
    (r"hours?|hrs?", _DAY, 24),
    (r"hours?|hrs?", "weeks?|weekly", 70),
    (rf"(?:minutes|min) {_EACH} hour|seconds {_EACH} minute", "", 60),
    (r"minutes?|mins?", r"hours?,? (?:and )?\S+ min\w*", 59),
    (r"minutes?|mins?", _DAY, 300),
    (r"weekdays", "", 5),
    (r"(?:\w+ )?(?:days?|nights?|mornings|evenings)", "weeks?|weekly|weekdays?", 7),
    (r"(?:\w+ )?(?:days?|nights?)", "months?|monthly", 28),
    (r"(?:\w+ )?(?:days?|nights?)", "years?|yearly", 365),
    (rf"weeks {_EACH} month", "", 4),
    (r"weeks?", "years?|yearly", 52),
    (r"months?", r"years?|yearly|annual\w*", 12),
    (r"inch(?:es)?", r"(?:feet|foot),? (?:and )?\S+ inch\w*", 11),
    (r"years?(?![ -]old)", r"work(?:s|ed|ing)?|teach\w*|experience|married|lived?|career", 45),
    (r"cents?", "", 99),
    (r"times (?:his|her|their|the) (?:\w+ )?(?:hourly|rate|pay|wage|salary|price)", "", 4),
    (r"meals", _DAY, 6),
    (r"degrees?", "angles?|triangle", 89),
    (r"degrees?", "angles?|triangle", 179),
)
_RULES = [
    (re.compile(rf"[ \\-]*(?:more |fewer |extra )?(?:{unit})(?!\w)", re.IGNORECASE), topic, most)
    for unit, topic, most in _CEILINGS
]
_HOURS = re.compile(r"\W*(?:hours?|hrs?)\b")
_TIME = re.compile(r"\W*(?:\w+ )?(?:min(?:ute)?|hour|hr|day|night|week|month|cent)s?\b")
_RATE = re.compile(rf"\W*\w+ {_EACH} (?:hour|day|night|week|month|year)\b")
_MANY_DAYS = rf"days|nights|week\w*|months?|years?|(?:{'|'.join(DAYS)})\b.*\b(?:{'|'.join(DAYS)})"
_AGES = r"years?[ -]old|old(?:er)? (?:as|than|is|was|will|are)|younger|ages?d?|born|birthday is"
_MARKS = r"scor(?:e[sd]?|ing)|grades?|marks|exams?|tests?|quiz(?:zes)?"
# These stay near what they were: nobody walks at 9 mph, or is 3 feet tall at 40.
_OF_A_BODY = re.compile(r"[ -]*(?:mph|kph|km/h|(?:miles|kilometers|km) (?:per|an) hour|°|degrees)")
_LENGTH = re.compile(r"[ -]*(?:feet|foot|ft|inch(?:es)?|cm|centimeters|meters)\b")
_WEIGHT = re.compile(r"[ -]*(?:kg|kilo(?:gram)?s?|pounds?|lbs?)\b")
_PART_OF = re.compile(
    r" (?:\w+ ){0,2}?(?:out )?of (?:the |these |those |his |her |their |its |every )?\$?"
)
_OF_THEM = re.compile(r" of (?:them|these|those|which|whom|the|his|her|their)\b")
_OF_WHICH = re.compile(r"(?i)\bof (?:them|these|those|which|whom),? $")
_WORDS_AFTER = re.compile(r"(?: of (?:the|his|her|their|these|those))?((?:[ -][^\W\d_]+){1,3})")
_ARTICLE = re.compile(r"(?i)\b(an?) \$?$")


def plausible_range(prompt: str, before: str, value: float, after: str) -> tuple[float, float]:
    """The least and the most that a number of this problem can be, between these two texts."""
    for unit, topic, most in _RULES:
        if value <= most and unit.match(after) and _mentions(prompt, topic):
            return -math.inf, most
    is_height = _LENGTH.match(after) and _mentions(prompt, "tall(?:er)?|height")
    is_weight = value >= 30 and _WEIGHT.match(after) and _mentions(prompt, "weigh[st]?|weighed")
    if value > 0 and (is_height or is_weight or _OF_A_BODY.match(after)):
        return 0.6 * value, 1.6 * value
    if 0 < value <= 100 and _mentions(prompt, _AGES) and not before.endswith("$"):
        return 0.6 * value - 1, min(1.5 * value + 2, max(value, 90))
    if 50 <= value <= 100 and _mentions(prompt, _MARKS):
        return -math.inf, 100
    return ANY_SIZE


def plausible_result(prompt: str, before: str, value: float, after: str) -> tuple[float, float]:
    """The same for a result. Hours and days add up freely, unless they are those of one day."""
    is_one_day = _HOURS.match(after) and not _mentions(prompt, _MANY_DAYS)
    if _TIME.match(after) and not is_one_day and not _RATE.match(after):
        return ANY_SIZE
    return plausible_range(prompt, before, value, after)


@lru_cache(maxsize=256)
def _mentions(prompt: str, topic: str) -> bool:
    return not topic or bool(re.search(rf"\b(?:{topic})\b", prompt, re.IGNORECASE))


def joins_part_to_whole(between: str) -> bool:
    """Whether this stands between a part and its whole, as in "8 of the 12"."""
    return bool(_PART_OF.fullmatch(between))


def is_part_of_earlier(before: str, after: str) -> bool:
    """Whether a number counts some of what an earlier one counted: "3 of them"."""
    return bool(_OF_THEM.match(after) or _OF_WHICH.search(before))


def may_be_a_share(before: str, after: str) -> bool:
    """Half a cup and half a dollar are amounts, and no share of one whole."""
    return not things_counted(before, re.sub("^ of an?", "", after)) & UNITS or after.startswith(
        " of the"
    )


def things_counted(before: str, after: str) -> frozenset[str]:
    """The words that may name what a number counts: "red" and "pen" in "3 of the red pens"."""
    if before.endswith("$"):
        return frozenset({"dollar"})
    match = _WORDS_AFTER.match(after)
    things = []
    for word in re.split("[ -]", match[1].lower())[1:] if match else ():
        if word in FUNCTION_WORDS:
            break
        things.append(singular(word))
    return frozenset(things)


def fits_article(before: str, number: str) -> bool:
    """Whether a number can follow this text: "an 8-ounce cup", but "a 6-ounce cup"."""
    article = _ARTICLE.search(before)
    if article is None:
        return True
    lead = re.match(r"\d*", number.replace(",", ""))
    digits = lead[0] if lead else ""
    eleven = digits[:2] in ("11", "18") and len(digits) % 3 == 2
    takes_an = eleven or number.lower().startswith(("8", "eight", "eleven"))
    return takes_an == (article[1].lower() == "an")


def follows_article(before: str) -> bool:
    return bool(_ARTICLE.search(before))
