"""Which of a prompt's numbers are amounts, by the words around them."""

from functools import lru_cache

import regex

from template_lens.text.arithmetic.numbers import Number
from template_lens.text.english.listing import counted_by, has_a_place_beside_it, is_money
from template_lens.text.english.word_lists import (
    IRREGULAR_PLURALS,
    LABELS,
    MONTHS,
    NUMBERED_THINGS,
    ORDINALS,
)

MONTH_NAME = "|".join(f"{month[:3].title()}(?:{month[3:]}|t?\\.?)" for month in MONTHS)
_PLURAL = rf"(?:{'|'.join(IRREGULAR_PLURALS.values())}|\w+s(?<!\b(?:is|was|has|his|as)))\b"
_NO_PLURAL = rf"(?![.,]\d)(?!\s+(?:more\s+)?{_PLURAL})"
_DETERMINER = r"(?i:\b(?:an?|each|every|per|the|one|next|that|this|last|first|his|her)[ ])"
_FIXED_AMOUNT = regex.compile(r"(?i)\b(?:half|halves)\b|^one$")
_NO_AMOUNT_BEFORE = regex.compile(
    rf"""(?x)
      (?<= (?i:\b(?:{"|".join(sorted(LABELS))}))[ ] )  # a label
    | (?<= (?<!{_DETERMINER}) (?i:\b(?:{"|".join(sorted(NUMBERED_THINGS))}))[ ] )
      \d+\b(?![/%])(?:{_NO_PLURAL}|(?<=\p{{Lu}}\w+[ ]\d+))
    | (?<= \b(?:{MONTH_NAME})[ ] ) \d\d?\b{_NO_PLURAL}     # a date
    | (?<= \b(?:{MONTH_NAME})[ ]\d\d?(?:st|nd|rd|th)?,?[ ] ) \d{{4}}\b
    | (?<= (?i:\b(?:on|today[ ]is|date[ ]is))[ ] ) \d\d?/\d\d?(?![\d/]|[ ](?:of|an?|the)\b)
    | (?<= (?i:\b(?:base|power(?:[ ]of)?|nearest))[ ] )
    """
)
_YEAR = regex.compile(rf"(?<![$€£])(?:1[5-9]|20)\d\d\b{_NO_PLURAL}")
_IN_A_YEAR = regex.compile(
    rf"(?i)(?<=\b(?:in|since|year(?: is| was)?|until|during) )(?:{_YEAR.pattern})"
    rf"|(?<=\b(?:by|before|after|of) )(?:19|20)(?!00)\d\d\b{_NO_PLURAL}"
    r"|(?<=\b(?:from|between) )(?:19|20)\d\d(?= (?:to|and) (?:19|20)\d\d\b)"
)
_NO_AMOUNT_AFTER = regex.compile(
    r"(?i)(?:st|nd|rd|th)\b|(?<=0)'?s\b(?<=\bthe \S+)"
    r"|(?:(?:-| to | and | until )\d\d?(?::\d\d)?)?\s*(?:[ap]\.?m\b|o['’]clock)"
    rf"|-(?:{'|'.join(ORDINALS[:9])})\b|(?<=[a-z])\s+(?:half|quarters?\s+of)\b"
    r"|\s+(?:decimal places?|significant (?:fig|dig))|-digit|\s+halves"
    r"|(?<=\b(?:has|have|with) \w+) (?:legs|arms|wheels|sides)\b|-(?:legged|wheeled|sided)"
    r"|(?<=[$€£]\d+)[ -](?:bill|note|coin)s?\b|[ -](?:dollar|euro|cent) (?:bill|note|coin)s?\b"
    r"|(?<=\b100) ?(?:%|percent)"
)
# A 1 can change only where no singular follows it.
_AFTER_A_FREE_ONE = regex.compile(
    r"(?![ -]\p{L})| (?:(?:more|less|fewer) than|and|plus|minus|times|x|to)\b"
)
_RESTATED = regex.compile(
    r"(?i)(?<=\b(?:all|the|these|those|the last|the past) )"
    r"(?:two|three|four|five|[2-5](?= of them))\b(?!-)"
)
_REFERS_BACK = regex.compile(r"(?i)(?<=\b(?:the|these|those|his|her|their) \$?)")
_RATIO = regex.compile(r"(?i)\bratios?\b")
# How many of the first unit make the second.
_FACTS = (
    ((60,), "second", "minute"),
    ((60,), "minute", "hour"),
    ((24,), "hour", "day"),
    ((7,), "day", "week"),
    ((28, 29, 30, 31), "day", f"month|{'|'.join(MONTHS)}"),
    ((365, 366), "day", "year"),
    ((4,), "week", "month"),
    ((52,), "week", "year"),
    ((12,), "month", "year"),
    ((12,), "inche?", "foot"),
    ((3,), "foot", "yard"),
    ((5280,), "foot", "mile"),
    ((16,), "ounce", "pound"),
    ((4,), "quart", "gallon"),
    ((100,), "cent|penny", "dollar"),
    ((100,), "cm|centimet(?:er|re)", "met(?:er|re)"),
    ((1000,), "g|m|gram|met(?:er|re)|ml|millilit(?:er|re)", r"kilo\w*|km|kg|lit(?:er|re)"),
    ((2000,), "pound", "ton"),
    ((12,), r"\w+", "dozen"),
)
_SENTENCE_REACH = 60


def is_amount(number: Number, prompt: str) -> bool:
    if _FIXED_AMOUNT.search(number.text) or _NO_AMOUNT_AFTER.match(prompt, number.end):
        return False
    if number.value == 1 and not is_money(number, prompt):
        return bool(_AFTER_A_FREE_ONE.match(prompt, number.end)) and not _is_label(number, prompt)
    return not (
        _is_label(number, prompt)
        or _is_a_year(number, prompt)
        or _states_a_fact(number, prompt)
        or has_a_place_beside_it(number, prompt)
    )


def _is_label(number: Number, prompt: str) -> bool:
    return bool(_NO_AMOUNT_BEFORE.match(prompt, number.start))


def _is_a_year(number: Number, prompt: str) -> bool:
    """It is "in 2015", or near a number that is."""
    years = _years_in(prompt) if _YEAR.match(prompt, number.start) else ()
    return any(abs(year - number.value) < 100 for year in years)


@lru_cache(maxsize=1)
def _years_in(prompt: str) -> frozenset[int]:
    return frozenset(map(int, _IN_A_YEAR.findall(prompt)))


def _states_a_fact(number: Number, prompt: str) -> bool:
    """As in "a month has 30 days" and "12 inches in a foot"."""
    for sizes, small, large in _FACTS:
        if number.value in sizes and any(
            regex.fullmatch(small, thing) for thing in counted_by(number, prompt)
        ):
            near = prompt[max(number.start - _SENTENCE_REACH, 0) : number.end + _SENTENCE_REACH]
            if regex.search(rf"(?i)\b(?:{large})\b", near):
                return True
    return False


def only_restates(number: Number, prompt: str) -> bool:
    """In "in May and June ... all two months", the number only counts what is listed."""
    return bool(_RESTATED.match(prompt, number.start))


def is_same_amount(first: Number, later: Number, prompt: str) -> bool:
    """Whether two spellings are one amount, as in "5 boxes ... the five boxes"."""
    if first.value != later.value:
        return False
    own, other = counted_by(first, prompt), counted_by(later, prompt)
    return bool(own & other or (_REFERS_BACK.match(prompt, later.start) and not (own and other)))


def speaks_of_a_ratio(prompt: str) -> bool:
    return bool(_RATIO.search(prompt))
