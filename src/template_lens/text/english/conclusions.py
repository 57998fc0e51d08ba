"""The wording with which a reply gives its answer.

No list of denials and hedges could be complete, so this lists what a plain statement is made of.
"""

import re

from template_lens.text.english.word_lists import words


def _any_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# Beside the question's own words, these and their regular forms make up a plain statement.
PLAIN_WORDS = words(
    """a an the this that these those each every all both his her its their our my your another
    other i we you he she it they him them us me there here who which what how himself herself
    themselves and as at by for from in into of on to up with per over after before during between
    among since so then thus therefore hence consequently finally now still also again just exactly
    simply yes about approximately approx roughly around indeed clearly actually definitely
    altogether together overall already only more fewer less longer much many today ago away back
    off down when because be is are was were been am has have had having do does did done will would
    shall must can get got make made give gave given take took taken leave left remain equal come
    came end need find found see saw know mean conclude follow obtain yield become became use hold
    held contain add subtract multiply divide simplify solve round calculate compute evaluate
    substitute combine concatenate cost pay paid spend spent earn save buy bought sell sold owe own
    receive lose lost win won keep kept put go went run ran walk travel drive drove ride rode fly
    flew swim swam read write wrote written eat ate eaten drink drank grow grew grown catch caught
    build built bring brought sit sat fall fell rise rose weigh measure fill fit last work score
    collect pick choose select discover call form spell increase decrease change require start serve
    produce check answer result solution value number amount total sum difference product quotient
    remainder count average ratio rate fraction percent percentage probability way area perimeter
    volume length width height distance speed time age weight price profit balance money temperature
    angle side point line root function equation expression statement word string option choice
    letter step unit square cubic degree mile meter metre foot feet inch pound gram liter dollar
    cent hour minute second day week month year people person men women children capital train one
    than under below above least most such condition satisfy able respectively additional specific
    information base meet purchase carry conclusion nearest determine infer represent describe
    provide ask occur necessary positive negative integer final correct right exact whole new net
    grand best third fourth fifth long tall wide high true same"""
)
# What may be said after the answer, besides those.
CLOSING_WORDS = words(
    """hope help thank good luck great perfect nice enjoy happy welcome let verify confirm sense
    match reasonable consistent valid expect confident explain explanation reasoning why okay ok
    well qed computation proof first next out step work arithmetic basic certain course should seem
    look think sure everything problem question simple easy addition complete base"""
)
# The closed class of words that negate or suppose. In a statement, even the question's own count
# only before the word that they have there: "if she wins".
_NOT = r"no|not|\w+n't|cannot|never|none|nobody|nothing|nowhere|neither|nor"
LOGICAL = _any_case(
    rf"{_NOT}|either|or|but|except|if|unless|whether|(?-i:may)|might|could|maybe|perhaps|almost"
    r"|nearly|hardly|too|according"
)

# In the patterns below, the value that is being judged is written @, and any other #.
RIVAL = _any_case(r"(?:,| and|,? \()? ?\b(?:not|rather than|instead of) #\)?(?! but)")
# These phrases take nothing from a statement. Nor does a reason, whatever it says.
HARMLESS = _any_case(
    r"\b(?:(?:i|we) (?:think|believe|can say)|i(?:'m| am) (?:\w+ )?(?:confident|sure)|out of"
    r"|(?:turns|find|found|works?|comes?|figured?) out|should(?= be| get| have)|according to the"
    r" (?:problem|question)|(?:who|(?<=s )that) \w+ not \w+)\b|\A[\s,]*(?:if\b|no,)"
    r"|\b(?:because|since|after|when|while|where)\b[^,@]*"
    # These prepositions give their value, as the others do not.
    r"|\b(?:(?:total|sum|cost|price|profit|average|rate|speed|area|length|change|answer|result"
    r"|value|\w+(?:ment|tion|ance|ence|ight|ity|age|ss|me)) of|(?:equal|comes?(?: out)?|amounts?"
    r"|went|falls?|fell|drop\w*|rose|adds? up|round\w*(?: \w+)?|\w+(?:ies|ied|ates?|ces?|ses?|sed))"
    r" to|(?<!off) by)(?= @)"
)
IS_OBLIQUE = _any_case(
    r"\b(?:of|to|from|over|under|above|below|between|before|off|by|than|least|most|up|down) @"
    r"|@(?: \w+)? (?:at (?:least|most|best)|below(?! the)|and an?)\b"
)
ECHOES = (
    (
        _any_case(rf"\b(?:{_NOT})\b"),
        _any_case(rf"(?<!\bI )(?<!\bit is )(?<!\bI do )\b(?:{_NOT})\b(?=(?: [^ @]+){{3}}.*@)"),
    ),
    (
        _any_case(r"\b(?:least|most|minimum|maximum|smallest|largest|greatest|fewest)\b"),
        _any_case(r"\bat (?:least|most)\b"),
    ),
)
# A strange word, here marked %, comments on a statement as its predicate, before its "that", or as
# the subject that makes it: "@ is %wrong", "I %doubt that she has @", "A %careless one gets @".
COMMENTS = _any_case(
    r"@.*\b(?:is|was|be|'s)(?: an?| the| what)?(?: \w+ly)? %\w+(?: \w+)?\W*\Z|@ is (?:what|the) .*%"
    r"|(?:\b(?:i|we|is|'s|be) (?:an? )?|\A\W*\w+ )%\w+ that\b.*@|\A\W*(?:an?|some|many|one) %"
)
# Where no equation backs it, also as an adverb, set apart, or as the value's own verb or name.
QUALIFIES = _any_case(
    r"%\w+ly\b(?! \w+(?: \w+)? (?:of|is)\b)(?=.*@|\W*\Z)"
    r"|(?:\A|[,(:;—]| -) ?%\w+(?: \w+)?(?:[,):]|\Z)"
    r"|\b(?:i|we|you|would)(?: can)? %[^#]* @\W*\Z|\A\W*@ %\w+[^s]\Z|%\w+ (?:answer|result)\b"
)
NAME_AS_SUBJECT = re.compile(r"\W*[A-Z][a-z]+(?<!ing)(?<!ly)(?='s| (?:\w+s|\w+ed|sold|will)\b)")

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
    r"therefore|thus|then|still|clearly|actually|definitely)\b)*"
)
GOES_ON = _any_case(r"\W*(?:now|next|then|finally|we (?:still )?need|to (?:find|get))\b")
CHECK = _any_case(
    r"\W*(?:(?:wait|let's|let|us|me|to|we|can|now|a|as|quick|sanity|double)[ ,-]+)*"
    r"(?:check|verif|confirm|proof)"
)
# A sentence that is about the answer, or about another case than the question's.
REMARK = _any_case(
    r"\A\W*(?:note|remember|(?:i )?hope|let me know|feel free|confidence"
    r"|(?:the|this|our|that) (?:answer |result )?(?:is (?:correct|reasonable)|makes sense))\b"
    r"|\b(?:if\b.{0,60}\b(?:had|were)|had|otherwise|suppose)\b.{0,120}\bwould"
)
# After the first group, another value contradicts an answer. After the others, it replaces it.
SECOND_THOUGHT = _any_case(
    r"\b(?:(however|but(?! wait)|(?-i:So|Therefore|Thus|Hence))|wait|actually|hmm|i mean"
    r"|on second thought|re(?:compute|calculate|do)|correction)\b|\bno[,.]"
)

# These end where a value begins.
IN_PASSING = _any_case(
    r"\b(?:the|all|these|those|his|her|their|its|in|for|over|per|from|among|on|with|by|(?<!comes )to|within|"
    r"between|into|each|every|this|than"
    r"|(?<!total )(?<!profit )(?<!cost )of|\w{3,12}ing) +\Z"
)
GIVES = _any_case(r"\b(?:is|are|be|makes?|gives?|leaves?|totals?|yields?|same as) \Z")
COUNTS_ONE = _any_case(r"(?:\A|\b(?:is|are|be|has|have|only|just) |: ?)\Z")
ABOUT_THE_WORK = _any_case(r" (steps?|decimal|significant)\b")
# What stands between two values that are offered together.
TOGETHER = _any_case(r" ?[,;] ?|,? (?:and|or|to|remainder|r|with a remainder of) ")
AMONG_PARTS = _any_case(r" ?([^\W\d]+),? (?:and )?")
LIST_MARK = _any_case(r" ?(?:[,;] ?(?:and |or )?|\b(?:and|or) )")

REASON = _any_case(r"\b(?:(because|since)|after|as|which|where|when|while|although|though)\b")
NEW_CLAUSE = _any_case(
    r"\b(?:so|therefore|thus|hence|then|(but)|leaving|giving|making|which means|meaning)\b|;"
)
ASKED_FOR = _any_case(r"how many (?:more |total )?([a-z]{3,})")
SHORT_WORDS = r"a[mnst]|and|are|b[ey]|for|i[fnst]|not?|o[fnr]|per|so|the|to|up|we"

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
    r"(?<=\d) \d{1,3}[- ](?=dollar bill)": " ",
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
    r"(\d ?[-+×*÷] ?[\d.,]{1,20}\)?(?: [a-z]{1,20})?), or (?=\d)": r"\1 = ",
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
    r"called|by|so|thus|therefore|choose|pick|select|it['’]s|that['’]s)\b|[:=])"
    r"(?:[\s,\"'“‘(]|\b(?:the|an?|in|word|string|option|choice|indeed|actually|clearly|"
    r"definitely|still)\b)*\Z"
)
# The group begins a description, which may say anything.
ENDS_PHRASE = _any_case(
    r"[\"'”’)]*(?:[\s.]*\Z| ?[(;—]| - |,? (?:because|since|as|which|who)\b| (?:is|was|are)\b"
    r"|(, (?:not|on|in|at|the|an?|it|he|she|they|there|where|with|of)\b))"
)
ARTICLE = _any_case(r"\A(?:the|an?) (?=\w)")
OPPOSITES = {"yes": "no", "no": "yes", "true": "false", "false": "true"}
CHOICE_WORD = r"(?i:option|choice|letter)"
AFTER_CHOICE = r"(?:because|since|as|which|is|and|or)\b"
VERDICT = _any_case(r"\A\W*(?:is|was|seems|looks|would|can|might)\b")
IS_CHOSEN = _any_case(r"[^.]{0,40} is (?:the )?(?:correct|right|best|answer)\b")
