"""Patterns for the wording with which a reply gives its answer, checks it or takes it back."""

import re


def _any_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


STEP = r"(?i:step|part|case|method|example) ?#?"
NEXT_PROBLEM = (
    r"(?i:(?:next |new |another )?question|q|problem|exercise|example|user|human)(?: ?\d{1,3})?"
)

_KIND = r"(?:final|correct|right|short|exact|numerical|best) "
_ASIDE = r"(?: (?:to|for|of|in) [^.\n:=]{1,40}?| \([^()\n]{1,30}\)| here| now| then)?"
ANSWER_IS = _any_case(
    rf"(?<!your )(?<!whose )\b(?:answer{_ASIDE}|final (?:result|value)|{_KIND}(?:option|choice)) "
    r"(?:is|=|(?:should|must|would|will) be|becomes|remains)(?!\w)[ \t]*:?"
)
ANSWER_LABEL = _any_case(
    rf"(?:(?:^|(?<=[.\n#]))[ \t]{{0,8}}(?:\W )?(?:(?:so|thus|therefore),? )?(?:the |my )?"
    rf"(?:{_KIND})?answer{_ASIDE}|\b(?:the |my )?final answer)[ \t]*(?:[:：]|$|(?=\n))"
    r'|"(?:final_)?answer" ?:'
    r"|答案(?:是|为)?[:：]?"
)
SAYS_FINAL = _any_case("final")
# What follows "the answer is" in a sentence that does not give it.
COMMENT = _any_case(
    r"\W*(?:(?:indeed|therefore|thus|also|now) )?(?:correct|right(?=,| because| since)|reasonable"
    r"|consistent|valid|verified|confirmed|plausible|as follows|shown|given|below|above|based"
    r"|obtained|found|calculated|derived|expressed|rounded|in the"
    r"|an? (?:whole|positive|integer|number))\b"
)
# Words that may stand between an announcement and its value.
LEAD_IN = _any_case(
    r"(?:[\s:,\"'“‘=]|\b(?:about|approx|approximately|roughly|around|exactly|just|simply|indeed|"
    r"therefore|thus|then|still|clearly|actually|probably|likely|most|definitely)\b)*"
)
# Any other words before the value must be a statement of their own, or end by giving it.
STATES = re.compile(
    r" ?(?:that|he|she|they|it|there|(?!At |Up |Close |Almost )[A-Z]\w*) \w.*"
    r"|.*(?:[=:)]|\b(?:is|are|but|total of|gives)) ?"
)
# In its own clause, this ends where "answer is" begins.
DISBELIEF = _any_case(
    r"(?:\b(?:not|never|false|wrong|incorrect|unlikely|doubt)\b|n['’]t)"
    r"(?:(?!\bso\b|\bbut\b)[ \w])*\Z"
)
GOES_ON = _any_case(r"\W*(?:now|next|then|finally|we (?:still )?need|to (?:find|get))\b")
SUPPOSITION = _any_case(r"\b(?:if|had|otherwise|suppose)\b.{0,120}\b(?:would|wouldn't)\b")
CHECK = _any_case(
    r"\W*(?:(?:let's|let|us|me|to|we|can|now|a|as|quick|sanity|double)[ -])*"
    r"(?:check|verif|confirm|proof)"
)
REMARK = _any_case(
    r"\W*(?:note|remember|(?:i )?hope|let me know|feel free|confidence"
    r"|(?:the|this|our|that) (?:answer |result )?(?:is (?:correct|reasonable)|makes sense))\b"
)
# After these, another value contradicts an answer. After the others, it replaces it.
OBJECTION = _any_case(r"however|but(?! wait)|(?-i:So|Therefore|Thus|Hence)")
SECOND_THOUGHT = _any_case(
    rf"\b(?:wait|actually|hmm|on second thought|i mean|re(?:compute|calculate|do)"
    rf"|{OBJECTION.pattern})\b|\bno[,.]"
)
RETRACTION = _any_case(
    r"\b(?:(?:that|this|which|it)(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct))"
    r"|(?:my|made an?) (?:mistake|error)|i was wrong|correction|oops|scratch that)\b"
)

# These end where a value begins.
DENIED = _any_case(
    r"(?:\bnot|n['’]t|\bnever|\bcannot|\bn?either|\bnor|instead of|rather than|other than|≠|\\neq?"
    r"|anything but|unlikely)"
    r"(?: (?!is\b|but\b)[a-z]+)?(?: +(?:equal|to|be|exactly|just|the|an?|option|in|=)){0,3}"
    r"[ (\"'“]*\Z"
)
BOUNDED = _any_case(
    r"\b(?:(?:more|less|fewer|greater|larger|smaller|bigger|higher|lower) than(?: or +=)?"
    r"|between|almost|nearly|(?:is|be|has|have|just|well) (?:over|under|above|below)"
    r"|(?:multiple|factor|divisor|root|square|cube|log|reciprocal|inverse|opposite) of) *\Z"
    r"|(?:answer is|:) at (?:least|most) \Z"
)
IN_PASSING = _any_case(
    r"\b(?:the|all|these|those|his|her|their|its|in|for|over|per|from|among|on|with|by|to|within|"
    r"between|into|each|every|this|that|than|(?<!total )(?<!profit )(?<!cost )of|\w{3,12}ing) +\Z"
)
GIVES = _any_case(r"\b(?:is|are|be|makes?|gives?|leaves?|totals?|yields?|same as) \Z")
THAT_IS = _any_case(r", or \Z")
COUNTS_ONE = _any_case(r"(?:\A|\b(?:is|are|be|has|have|only|just) |: ?)\Z")
# These begin where a value ends.
OPEN_ENDED = _any_case(
    r"\?|(?: \w+)? or (?:more|less|fewer|above|below|greater|higher|lower)\b"
    r"| (?:over|point|root|mod|modulo|choose|times|plus|minus|below|by) [\d\\π√(]"
    r"| and an? (?:quarter|third|fourth|fifth|bit)\b| if [^.]*\botherwise"
)
IS_DENIED = _any_case(
    r"\)? (?:(?:is|was)(?: not|n['’]t| wrong| incorrect)|(?:can|could)(?: ?not|n?['’]t) be)\b"
)
ABOUT_THE_WORK = _any_case(r" (steps?|decimal|significant)\b")
# What stands between two values that are offered together.
TOGETHER = _any_case(
    r" ?[,;] ?|,? (?:and|to|remainder|r|with a remainder of) "
    r"|(?: [^\W\d]+){0,3}[,;]? \(?(?:or|(?:or |but )?(?:maybe|perhaps|possibly|it (?:could|might) "
    r"(?:also )?be)|or else) (?:about )?"
)
AMONG_PARTS = _any_case(r" ?([^\W\d]+),? (?:and )?")
LIST_MARK = _any_case(r" ?(?:[,;] ?(?:and |or )?|\b(?:and|or) )")

REASON = _any_case(r"\b(?:because|since|after|as|which|where|when|while|although|though)\b")
BECAUSE = _any_case("because|since")
BUT = "but"
NEW_CLAUSE = _any_case(r"\b(?:so|therefore|thus|hence|then|but|leaving|giving|making)\b|;")
ASKED_FOR = _any_case(r"how many (?:more |total )?([a-z]{3,})")

# Each pattern stands beside a number, and is replaced by what it says.
SIGNS_IN_WORDS = {
    r"(?:,? which )?\b(?:(?:is |are )?equal to|equals)\b(?= ?[-\d\\(])": " =",
    r"\b(?:negative|minus) (?=[\d\\])": "-",
    r"(?<=\d )plus(?= \d)": "+",
    r"(?<=\d )(?:times|multiplied by|x)(?= \d)|(?<=\d)x(?=\d)": "×",
    r"(?<=\d )(?:divided by|out of)(?= \d)": "/",
    r"(?<=\d) (?:raised )?to the power(?: of)? (?=\d)": "^",
    r"(?<=\d) squared\b": "^2",
    r"(?<=\d) cubed\b": "^3",
    r"(?<=\d) factorial\b": "!",
    r"(?<=\d) tenths\b": "/10",
    r"(?<=\d) hundredths\b": "/100",
    r"(?<=\d) thousandths\b": "/1000",
    r"(?<=\d) and a half\b": " 1/2",
    r"(?<=\d) and (?=\d/\d)": " ",
    r"(?:(?<=and )a|\b1) half\b": "1/2",
    r"(?<=\d) ?per ?cent\b": "%",
    r"\b(?:the )?square root of (?=\d)": "√",
    r"\bhalf (?:of )?(?=\d)": "1/2 × ",
    r"\b(?:twice|double) (?=\d)": "2 × ",
    r"(?:(?<=%)|(?<=\d/\d)) of (?=\d)": " × ",
    r"(?<=\d)(?:st|nd|rd|th)\b": "",
    r"(?<![\\a-z])pi\b": "π",
}
FUNCTIONS = r"sqrt|sin|cos|tan|log|ln|exp"

# Two values in different units are not alike, whatever their numbers.
UNITS = {
    "mm": "millimet(?:er|re)s?",
    "cm": "centimet(?:er|re)s?",
    "m": "met(?:er|re)s?",
    "km": "kilomet(?:er|re)s?",
    "inch": "inches",
    "ft": "foot|feet",
    "yd": "yards?",
    "mi": "miles?",
    "mg": "milligrams?",
    "g": "grams?",
    "kg": "kilo(?:gram)?s?",
    "oz": "ounces?",
    "lb": "lbs|pounds?",
    "ml": "millilit(?:er|re)s?",
    "l": "lit(?:er|re)s?",
    "s": "sec(?:ond)?s?",
    "min": "mins|minutes?",
    "h": "hrs?|hours?",
    "day": "days",
    "week": "weeks",
    "month": "months",
    "year": "years",
    "dollar": "dollars",
    "cent": "cents",
    "am": r"a\.m",
    "pm": r"p\.m",
}

# Around a solution that is a word or a phrase. The first ends where the phrase begins.
INTRODUCES = _any_case(
    r"(?:\A|\b(?:is|are|was|were|be|gets?|gives?(?: us)?|yields?|makes?|forms?|becomes?|spells?|"
    r"called|by|so|thus|therefore|choose|pick|select|say|it['’]s|that['’]s)\b|[:=])"
    r"(?:[\s,\"'“‘(]|\b(?:the|an?|in|word|string|option|choice|indeed|actually|clearly|"
    r"definitely|still)\b)*\Z"
)
ENDS_PHRASE = _any_case(
    r"[\"'”’)]*(?:[\s.]*\Z| ?[(;—]| - |,? (?:because|since|as|which|who)\b"
    r"| (?:is|was|are)\b(?! not)"
    r"|, (?:not|on|in|at|the|an?|it|he|she|they|there|where|with|of|i|we|that|this)\b)"
)
WAVERS = _any_case(r"\b(?:or|either|but|however|whether|unless)\b")
ARTICLE = _any_case(r"\A(?:the|an?) (?=\w)")
OPPOSITES = {"yes": "no", "no": "yes", "true": "false", "false": "true"}
CHOICE_WORD = r"(?i:option|choice|letter)"
AFTER_CHOICE = r"(?:because|since|as|which|is|and|or)\b"
IS_CHOSEN = _any_case(r"[^.]{0,40} is (?:the )?(?:correct|right|best|answer)\b")
