"""Which of a question's numbers are amounts, by the words around them."""

from collections.abc import Iterator

import regex

from template_lens.text.english.word_lists import (
    IRREGULAR_PLURALS,
    LABELS,
    MONTHS,
    NUMBERED_THINGS,
    ORDINALS,
)
from template_lens.text.question import Mention, Question

MONTH_NAME = "|".join(f"{month[:3].title()}(?:{month[3:]}|t?\\.?)" for month in MONTHS)
_PLURAL = rf"(?:{'|'.join(IRREGULAR_PLURALS.values())}|\w+s(?<!\b(?:is|was|has|his|as)))\b"
_NO_PLURAL = rf"(?![.,]\d)(?!\s+(?:more\s+)?{_PLURAL})"
_DETERMINER = r"(?i:\b(?:an?|each|every|per|the|one|next|that|this|last|first|his|her)[ ])"
_FIXED_AMOUNT = regex.compile(r"(?i)\b(?:half|halves)\b|^one$")
_NO_AMOUNT_BEFORE = regex.compile(
    rf"""(?x)
      (?<= (?i:\b(?:{"|".join(sorted(LABELS))}))[ ] )  # a label
    | (?<= (?<!{_DETERMINER}) (?i:\b(?:{"|".join(sorted(NUMBERED_THINGS))}))[ ] )
      \d+\b(?![/%]|[.,]\d)(?:{_NO_PLURAL}|(?<=\p{{Lu}}\w+[ ]\d+))
    # the face of a die
    | (?<= \ban?[ ]\$? ) \d\$?(?: [ ](?:is|or|and|on|was|comes|appears)\b | [.,?](?!\d) )
    | (?<= \b(?:{MONTH_NAME})[ ] ) \d\d?\b{_NO_PLURAL}     # a date
    | (?<= \b(?:{MONTH_NAME})[ ]\d\d?(?:st|nd|rd|th)?,?[ ] ) \d{{4}}\b
    | (?<= (?i:\b(?:on|today[ ]is|date[ ]is))[ ] ) \d\d?/\d\d?(?![\d/]|[ ](?:of|an?|the)\b)
    | (?<= (?i:\b(?:base|power(?:[ ]of)?|degree|nearest))[ -]\$? )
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
    r"|\$?\s+(?:decimal (?:place|digit|point)|decimals|significant|sig\b|d\.?p\b|places after)"
    r"|\$?-digit|\s+halves|\$?\^\{?\\?(?:rm |text\w*\{ ?|mathrm\{)?(?:st|nd|rd|th)\b"
    r"|(?<=\b(?:has|have|with) \w+) (?:legs|arms|wheels|sides)\b|[ -](?:legged|wheeled|sided|faced)"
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
_REFERS_BACK = regex.compile(r"(?i)\b(?:the|these|those|his|her|their) \$?$")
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


def find_amounts(question: Question, numbers: list[Mention]) -> Iterator[Mention]:
    """Those of the numbers that are no label, year or fact."""
    text = question.text
    years = {int(year) for year in _IN_A_YEAR.findall(text)}
    for number in numbers:
        # It is "in 2015", or near a number that is.
        is_year = _YEAR.match(text, number.start) and any(
            abs(year - number.value) < 100 for year in years
        )
        is_singular = (
            number.value == 1 and not number.is_money and not _AFTER_A_FREE_ONE.match(number.after)
        )
        if not (
            is_year
            or is_singular
            or _FIXED_AMOUNT.search(number.text)
            or _NO_AMOUNT_BEFORE.match(text, number.start)
            or _NO_AMOUNT_AFTER.match(text, number.end)
            or _states_a_fact(number, text)
        ):
            yield number


def _states_a_fact(number: Mention, text: str) -> bool:
    """As in "a month has 30 days" and "12 inches in a foot"."""
    near = text[max(number.start - _SENTENCE_REACH, 0) : number.end + _SENTENCE_REACH]
    return any(
        number.value in sizes
        and any(regex.fullmatch(small, thing) for thing in number.things)
        and regex.search(rf"(?i)\b(?:{large})\b", near)
        for sizes, small, large in _FACTS
    )


def only_restates(number: Mention) -> bool:
    """In "in May and June ... all two months", the number only counts what is listed."""
    return bool(_RESTATED.match(number.before + number.text + number.after, len(number.before)))


def is_same_amount(first: Mention, later: Mention) -> bool:
    """Whether two spellings are one amount, as in "5 boxes ... the five boxes"."""
    if first.value != later.value:
        return False
    if first.things and later.things:
        return bool(first.things & later.things)
    return bool(_REFERS_BACK.search(later.before))
