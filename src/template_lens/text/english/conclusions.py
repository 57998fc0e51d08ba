"""The wording with which a reply gives its answer.

No list of denials and hedges could be complete, so this lists what a plain statement is made of.
"""

import re

from template_lens.text.english.word_lists import words


def _any_case(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# Beside the question's own words, these and their regular forms make up a plain statement.
PLAIN_WORDS = words(
    """a an the this that these those each every all both his her its their our i we you he she it
    they him them us there here who which what how himself herself themselves and as at by for from
    in into of on to up with per over after before during between among since so then thus therefore
    hence consequently finally now still also again just exactly simply yes about approximately
    approx roughly around indeed clearly actually definitely altogether together overall already
    only more fewer less longer many today ago away back off down when because be is are was were
    been am has have had having do does did done will would shall must can get got make made give
    gave given take took taken leave left remain equal come came end need find found see saw know
    mean conclude follow obtain yield become became use hold held contain add subtract multiply
    divide simplify solve round calculate compute evaluate substitute combine concatenate cost pay
    paid spend spent earn save buy bought sell sold owe own receive lose lost win won keep kept put
    go went run ran walk travel drive drove ride rode fly flew swim swam eat ate eaten drink drank
    grow grew grown catch caught build built bring brought sit sat fall fell rise rose weigh measure
    fill fit work score collect pick choose select discover call form spell increase decrease change
    require start serve produce check answer result solution value number amount total sum
    difference product quotient remainder count average ratio rate fraction percent percentage
    probability way area perimeter volume length width height distance speed time age weight price
    profit balance money temperature angle side point line root function equation expression
    statement word string option choice letter step unit square cubic degree mile meter metre foot
    feet inch pound gram liter dollar cent hour minute second day week month year people person men
    women children capital city train one than under below above least most such condition satisfy
    able respectively additional specific information base meet purchase carry conclusion nearest
    determine infer represent describe provide ask occur necessary positive negative integer final
    correct right exact whole new net grand best third fourth fifth sixth seventh eighth ninth tenth
    long tall wide high true same gone goes being possess cover match easy simple addition double
    arrive reach gather gain acquire accumulate amass return deliver send sent share split bake cook
    plant harvest pack load pour store place set finish apply plug tally figure show shown reveal
    indicate imply deduce establish prove accordingly ultimately eventually currently presently
    precisely directly entirely fully collectively correspond translate convert reduce expand cancel
    rearrange isolate invest charge borrow lend rent donate raise move climb jump lift play watch
    paint cut sew drop stand stood wear wore sleep slept study teach visit attend stay live open
    accommodate afford allow comprise consist include create generate consume burn deposit
    collection stock supply inventory pile batch group class team family list piece item portion
    rest journey trip route period duration interval morning afternoon evening night noon home hand
    pocket bank account income earning wage salary saving budget bill fee tax discount revenue cash
    fund payment loss interest expense quantity size mass capacity depth radius diameter
    circumference slope triangle circle rectangle coefficient term digit formula method calculation
    computation outcome case combination arrangement pair median mode power smallest largest
    greatest lowest highest desired required resulting entire full extra leftover available unsold
    daily weekly monthly yearly annual actual equivalent real big small large older younger faster
    slower farther later across through along inside throughout onto wind manage force okay
    alright"""
)
# What may be said after the answer, besides those.
CLOSING_WORDS = words(
    """me my your other hope help thank good luck great perfect nice enjoy happy welcome let verify
    confirm sense reasonable consistent valid expect confident explain explanation reasoning why ok
    well qed proof first next out arithmetic basic certain course should seem look think sure
    everything problem question complete"""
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
# These phrases take nothing from a statement.
HARMLESS = _any_case(
    r"\b(?:i|we) (?:think|believe|can say)\b|\bi(?:'m| am) (?:\w+ )?(?:confident|sure)\b",
    r"\b(?:turns|find|found|works?|comes?|figured?) out\b|\b(?:adds?|sums?|round\w*) up\b",
    r"\bout of\b|\bof course\b|\baccording to the (?:problem|question)|\bmy \Z",
    r"\bshould(?= be| get| have)|\b(?:plus|minus)(?=.* @)",
    r"\b(?:who|(?<=s )that) \w+ not \w+",  # those who did not stop
    r"\A[\s,]*(?:if\b(?=[^@]*[,#])|no,|well,)",  # an opening condition, or an interjection
    r"\b(?:because|since|after|when|while|where)\b[^,@]*",  # a reason, whatever it says
)
# What a question asks as a possibility, in the negative or as a bound may be answered so.
ECHOES = {
    _any_case(r"\b(?:could|possible)\b"): _any_case(r"\bcould\b"),
    _any_case(rf"\b(?:{_NOT})\b"): _any_case(
        rf"(?<!\bI )(?<!\bit is )(?<!\bI do )\b(?:{_NOT})\b(?=(?: [^ @]+){{3}}.*@)"
    ),
    _any_case(r"\b(?:least|most|minimum|maximum|smallest|largest|greatest|fewest)\b"): _any_case(
        r"\b(?:(?<!is )at (?:least|most)|minimum|maximum|(?<=st )possible)\b"
    ),
}
# A word that is not plain is *strange*, and is marked %. In these places it comments on a value.
COMMENTS = _any_case(
    r"@.*\b(?:is|was|be|'s)(?: an?| the| what)?(?: \w+ly)? %\w+(?: \w+)?\W*\Z",  # @ is %wrong
    r"@ (?:is|would be) (?:what|the|an?) .*%",  # @ is the answer to a %different question
    r"@ (?:is|was) \w+ (?:up|out|off|down|away)\Z",  # @ was made up
    r"\bis %\w+ to\b.*@",  # it is %rash to say @
    r"(?:\b(?:i|we|is|'s|be) (?:an? )?|\A\W*\w+ )%\w+ that\b.*@",  # I %doubt that she has @
    r"\A\W*(?:an?|some|many|one) (?:is )?%",  # a %careless reader gets @
    r"@.*(?:\band %\w+ it|\bwhich %\w+ the)\b|@, %\w+ly\Z",  # we get @ and %reject it
)
# Without an equation, a value in these places is not the one that its sentence gives.
IS_OBLIQUE = _any_case(
    r"\b(?:from|over|under|above|below|between|before|off|than|least|most|up to|off by|divides) @",
    r"(?:third|fourth|fifth|fraction|percent|root|square|%\w+(?<!ion|ent)) (?:of|to|for) @",
    r"@(?: \w+)? (?:at (?:the \w+ )?(?:least|most|best)|below(?! the)|and an?)\b",
    r"(?<!s )\bused to\b|\bto be \w+ that\b|\A[\s,]*(?:were|had)\b",  # it is not so now
    r"%\w+ly\b(?! \w+(?: \w+)? (?:of|is)\b)(?=.*@|\W*\Z)",  # she %allegedly has @
    r"(?:\A|[,(:;—]| -) ?%\w+(?: \w+)?(?:[,):]|\Z)",  # she has @, %tops
    r"\b(?:i|we|you|would)(?: can)? %\w+(?: \w+)? @|\A\W*(?:%\w+ @|@ %\w+\Z)",  # we %reject @
    r"%\w+ (?:answer|result)\b",  # the %bogus answer is @
)
NAME_AS_SUBJECT = re.compile(r"[A-Z][a-z]+(?<!ing)(?<!ly)(?='s| (?:\w+s|\w+ed|sold|will)\b)")
# These end on a word that may be any: a name, what is counted, or where or what for that is kept.
NAME_OR_THING = re.compile(
    r"(?:[a-z] [A-Z][a-z]+|\S[ (]+[A-Z]{2,4}|\w [@#] \w+s"
    r"|@(?: \w+){0,2} (?:in|at|from) (?:the|his|her|their) \w+(?<!s)"
    r"|@(?: \w+){0,2} (?:to(?! an?\b)|for|on the|down|along)(?: \w+){1,3})\Z"
)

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
DESCRIBES = _any_case(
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
    r"\b(?:the|all|these|those|his|her|their|its|in|for|over|per|from|among|on|with|by|within"
    r"|between|into|each|every|this|than|(?<!comes )to|(?<!total )(?<!profit )(?<!cost )of"
    r"|\w{3,12}ing) +\Z"
)
GIVES = _any_case(r"\b(?:is|are|be|makes?|gives?|leaves?|totals?|yields?|same as) \Z")
CONCLUDES = _any_case(r"(?: \w+)? (?:left|remain|in all|in total|altogether)")
COUNTS_ONE = _any_case(r"(?:\A|\b(?:is|are|be|has|have|only|just) |: ?)\Z")
ABOUT_THE_WORK = _any_case(r" (steps?|decimal|significant)\b")
# What stands between two values that are offered together.
TOGETHER = _any_case(r" ?[,;] ?|,? (?:and|or|to|remainder|r|with a remainder of) ")
AMONG_PARTS = _any_case(r" ?([^\W\d]+),? (?:and )?")
LIST_MARK = _any_case(r" ?(?:[,;] ?(?:and |or )?|\b(?:and|or) )")

REASON = _any_case(r"\b(?:(because|since)|after|as|which|where|when|while|although|though)\b")
NEW_CLAUSE = _any_case(
    r"\b(?:so(?!-)|therefore|thus|hence|then|leaving|giving|making|which means|meaning)\b|;"
    r"|(?:\A|(?<=[\d,.] ))(but)\b"
)
ASKED_FOR = _any_case(r"how many (?:more |total )?([a-z]{3,})")
SURELY_ENGLISH = _any_case(r"\b(?:is|are|the|not|but|it|we|answer)\b")
SHORT_WORDS = r"a[mnst]|and|are|b[ey]|for|i[fnst]|not?|o[fnr]|per|so|the|to|up|we"

# Each pattern stands beside a number, and is replaced by what it says.
SIGNS_IN_WORDS = {
    r"(?:,? which )?\b(?:(?:is |are )?equal to|equals)\b(?= ?[-\d\\(])": " =",
    r"(?<=\d),? which (?:is (?:about|approximately|roughly)|rounds(?: up| down)? to)(?= \d)": " =",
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

RATE_UNITS = r"[mk]ph|kmh|rpm|mpg|(?i:usd|eur|gbp|[ap]m|[kmg]b|k?hz|kwh?)"

# Around a solution that is a word or a phrase. The first ends where the phrase begins.
INTRODUCES = _any_case(
    r"(?:\A|\b(?:is|are|was|were|be|gets?|gives?(?: us)?|yields?|makes?|forms?|becomes?|spells?|"
    r"called|matches|by|to|so|thus|therefore|choose|pick|select|it['’]s|that['’]s)\b|[:=])"
    r"(?:[\s,\"'“‘(]|\b(?:the|an?|in|word|string|option|choice|indeed|actually|clearly|"
    r"definitely|still)\b)*\Z"
)
# The group begins a description, which may say anything.
ENDS_PHRASE = _any_case(
    r"[\"'”’)]*(?:[\s.]*\Z| ?[(;—]| - |,? (?:because|since|as|which|who)\b| (?:is|was|are)\b"
    r"|(, (?:\w+ed|not|on|in|at|the|an?|it|he|she|they|there|where|with|of)\b))"
)
ABOUT_IT = _any_case(r"(?:it|he|she|they|this)\b(?: \S+){4}")
ARTICLE = _any_case(r"\A(?:the|an?) (?=\w)")
OPPOSITES = {"yes": "no", "no": "yes", "true": "false", "false": "true"}
CHOICE_WORD = r"(?i:option|choice|letter)"
AFTER_CHOICE = r"(?:because|since|as|which|is|and|or)\b"
VERDICT = _any_case(r"\A\W*(?:is|was|seems|looks|would|can|might)\b")
IS_CHOSEN = _any_case(r"[^.]{0,40} is (?:the )?(?:correct|right|best|answer)\b")
