"""What the wording around a number says about its size, and about its ties to other numbers."""

import math
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache

from template_lens.text.english.word_lists import DAYS, ORDINALS, UNITS
from template_lens.text.question import Mention, things_in

ANY_SIZE = (-math.inf, math.inf)

_DAY = rf"days?|daily|nights?|today|yesterday|tomorrow|morning|evening|{'|'.join(DAYS)}"
_EACH = r"(?:in )?(?:an?|one|each|every|per)"
# What follows the number, what the problem must mention, and the most that it can be. A number
# that is past its ceiling in the original is not of that kind, and meets the next rule.
_CEILINGS = (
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
_OF_THEM = re.compile(r" (?:of (?:them|these|those|which|whom|the|his|her|their)|are|were)\b")
_OF_WHICH = re.compile(r"(?i)\bof (?:them|these|those|which|whom),? $")
_PERIODS = {
    "seconds minute": 60, "minutes hour": 60, "hours day": 24, "hours night": 24, "hours week": 168,
    "days week": 7, "days month": 31, "days year": 366, "weeks year": 52, "months year": 12,
}  # fmt: skip
_PER_PERIOD = re.compile(rf" (\w+) {_EACH} (\w+)")
_OUT_OF = re.compile(r"(?:(?: \w+)? out)? of (?:the |these |those |his |her |their |its )?\$?")
_RANGE_OPENS = re.compile(r"(?i)\b(?:between|from) \$?$")
_RANGE_GOES_ON = re.compile(r"\$? (?:and|to|through) \$?")
_THRESHOLD = re.compile(
    r"(?i)(?:(?<![\d%] )\b(?:more|less|fewer|older|younger|greater) than|\b(?:over|above|under"
    r"|below|at least|at most|up to|exceed\w*|beyond|(?:maximum|minimum|limit|budget) of)) \\?\$?$"
)
_AFTER_A_THRESHOLD = re.compile(
    r"\$?(?: \w+){0,2} or (?:more|less|fewer|over|under|older|younger)\b"
    r"|\$?(?: [a-z]+){0,5} (?:both|all three|neither)\b"
)
_PORTION = r"last|final|next|remaining|other|another|rest|further"
_NAMES_A_PART = re.compile(rf"(?i)\b(?:{_PORTION}|{'|'.join(ORDINALS)}) \\?\$?$")
_NAMES_THE_REST = re.compile(r"(?i)\b(?:last|final|remaining|the other) \\?\$?$")
_NAMES_A_WHOLE = re.compile(r"(?i)\b(?:total of|all|these|those|of(?: the| her| his)?) \\?\$?$")
_COMPARES = re.compile(r" (?:times|(?:\w+ )?(?:more|less|fewer|\w+er)(?: \w+){0,2} than)\b")
_COMPARATIVE = re.compile(
    r"\b(?:slow|fast|small|larg|low|high|short|long|light|heavi|cheap)er\b[a-z ,]{0,24}\W{0,3}$"
)
_IN_ALL = re.compile(r"(?: \w+){0,2} (?:in all|in total|total|altogether)\b")
_ONE_MORE = re.compile(
    rf"(?i)\b(?:the|his|her|their) (?:last|final|other|remaining|{'|'.join(ORDINALS[2:])}) ()"
    r"(?!one\b|two|three|four|five|six|seven|eight|nine|ten|of\b|half)(?=[a-z])"
    r"(?=[a-z]*[^s\W]\b|(?:is|was|has|costs|takes|weighs|gets)\b)"
)
_ARTICLE = re.compile(r"(?i)\b(an?) \$?$")


def likely_range(prompt: str, number: Mention) -> tuple[float, float]:
    """The least and the most that a number of this problem is likely to be."""
    value, after = float(number.value), number.after
    if number.is_percent and value <= 300:
        # "150% of" must stay more than all of it.
        return 101 if value > 100 else -math.inf, 99 if value <= 99 else 300
    for unit, topic, most in _RULES:
        if value <= most and unit.match(after) and _mentions(prompt, topic):
            return -math.inf, most
    is_height = _LENGTH.match(after) and _mentions(prompt, "tall(?:er)?|height")
    is_weight = value >= 30 and _WEIGHT.match(after) and _mentions(prompt, "weigh[st]?|weighed")
    if value > 0 and (is_height or is_weight or _OF_A_BODY.match(after)):
        return 0.6 * value, 1.6 * value
    if 0 < value <= 100 and _mentions(prompt, _AGES) and not number.is_money:
        return 0.6 * value - 1, min(1.5 * value + 2, max(value, 90))
    if 50 <= value <= 100 and _mentions(prompt, _MARKS):
        return -math.inf, 100
    return ANY_SIZE


def result_range(prompt: str, result: Mention) -> tuple[float, float]:
    """The same for a result. Hours and days add up freely, unless they are those of one day."""
    is_one_day = _HOURS.match(result.after) and not _mentions(prompt, _MANY_DAYS)
    if _TIME.match(result.after) and not is_one_day and not _RATE.match(result.after):
        return ANY_SIZE
    return likely_range(prompt, result)


@lru_cache(maxsize=256)
def _mentions(prompt: str, topic: str) -> bool:
    return not topic or bool(re.search(rf"\b(?:{topic})\b", prompt, re.IGNORECASE))


def most_possible(number: Mention) -> int | None:
    """24 for "8 hours a day"."""
    rate = _PER_PERIOD.match(number.after)
    most = _PERIODS.get(" ".join(rate.groups())) if rate else None
    return most if most and number.value <= most else None


def states_an_order(first: Mention, between: str) -> bool:
    """As "8 of the 12" and "between 3 and 9" do. `between` parts the two numbers."""
    is_range = _RANGE_OPENS.search(first.before) and _RANGE_GOES_ON.fullmatch(between)
    return bool(is_range or _OUT_OF.fullmatch(between))


def is_compared(number: Mention) -> bool:
    """As the 40 of "at a slower rate of 40" is, with some number before it."""
    return bool(_COMPARATIVE.search(number.before))


def may_join_part_to_whole(between: str) -> bool:
    return bool(_PART_OF.fullmatch(between))


def is_part_of_earlier(number: Mention) -> bool:
    """Whether a number counts some of what an earlier one counted: "3 of them"."""
    return bool(_OF_THEM.match(number.after) or _OF_WHICH.search(number.before))


def is_threshold(number: Mention) -> bool:
    """Whether its order among the others matters: "under 12", "$50 or more", "5 take both"."""
    return bool(_THRESHOLD.search(number.before) or _AFTER_A_THRESHOLD.match(number.after))


def are_comparable(one: Mention, other: Mention) -> bool:
    """Whether two numbers could be amounts of one thing, as dollars and hours could not."""
    units, other_units = one.things & UNITS, other.things & UNITS
    is_same_kind = (one.is_money, one.is_percent) == (other.is_money, other.is_percent)
    return is_same_kind and bool(units & other_units or not units or not other_units)


def is_a_part(number: Mention) -> bool:
    """As in "the first 4" and "3 of them"."""
    return bool(_NAMES_A_PART.search(number.before)) or is_part_of_earlier(number)


def may_be_part_of(total: Mention, part: Mention) -> bool:
    """The "one" of "each one" is no part, and nor is the 3 of "3 times as many" or of "3x"."""
    return (
        0 < part.value < total.value
        and are_comparable(total, part)
        and not any(own.is_in_formula or _COMPARES.match(own.after) for own in (part, total))
        and (part.value != 1 or is_a_part(part) or bool(part.things & total.things))
    )


def states_a_total(total: Mention, parts: Sequence[Mention]) -> bool:
    """Whether the wording shows a sum to be no chance: "the first 4", "of the 9", "in all"."""
    if all(map(is_a_part, parts)) or any(_NAMES_THE_REST.search(own.before) for own in parts):
        return all(not part.things & UNITS or part.things & total.things for part in parts)
    is_a_whole = _NAMES_A_WHOLE.search(total.before) or _IN_ALL.match(total.after)
    return bool(is_a_whole and total.things)


def unwritten_ones(prompt: str) -> Iterator[Mention]:
    """The 1 that "the last ticket" stands for."""
    return (Mention.at(prompt, *match.span(1), Fraction(1)) for match in _ONE_MORE.finditer(prompt))


def speaks_of_the_rest(prompt: str) -> bool:
    """Whether what a share leaves may matter, as with "30% off" and "the others"."""
    return _mentions(prompt, r"rest|remain\w*|others?|left|not|off|discount\w*|less|fewer|reduc\w+")


def may_be_a_share(number: Mention) -> bool:
    """Half a cup and half a dollar are amounts, and no share of one whole."""
    is_amount = number.is_money or things_in(re.sub("^ of an?", "", number.after)) & UNITS
    return not is_amount or number.after.startswith(" of the")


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
