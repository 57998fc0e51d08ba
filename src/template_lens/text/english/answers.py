"""The wording of answers: pronouns, labels, and the words that stand for signs."""

import re
from fractions import Fraction

from template_lens.text.english.word_lists import FUNCTION_WORDS

PRONOUNS = {
    "female": {"he": "she", "him": "her", "his": "her", "himself": "herself"},
    "male": {"she": "he", "her": "his", "hers": "his", "herself": "himself"},
}
AFTER_OBJECT = {"to", "a", "an", "the", "and", "some", "for", "with", "in", "at", "by", "from"}
CLITICS = ("s", "t", "d", "m")
ABOUT_SPELLING = re.compile(
    r"letter|initial|acronym|character|spell|revers|backward", re.IGNORECASE
)
# Letters and months that are more often something else.
OTHER_WORDS = ("a", "A", "I", "x", "may", "march")
# Before a number that counts the answer's own parts.
LABELLED = {"step", "part", "case", "option", "equation", "figure", "line", "item", "rule", "#"}

ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
ARTICLES = ("a", "i")

# The symbol for which each word stands.
SIGN_WORDS = {
    word: kind
    for kind, words in {
        "+": "plus",
        "-": "minus",
        "*": "times multiplied",
        "/": "divided",
        "%": "percent",
        "mod": "mod modulo",
        "²": "squared",
        "³": "cubed",
        "!": "factorial",
        "=": "equals",
        "break": "because so since",
    }.items()
    for word in words.split()
}
FUNCTIONS = ("abs", "floor", "ceil")
UNREAD_FUNCTIONS = ("lg", "exp", "sin", "cos", "tan", "xor", "root")
# These are words even where they are set as maths.
IN_MATHS = ("and", "or", "of", "if", "is", "to", "for", "the")
ROOTS = {("square", "root"): "sqrt", ("cube", "root"): "cbrt"}
MULTIPLIERS = {"half": Fraction(1, 2), "twice": Fraction(2), "double": Fraction(2)}
# After a share, it multiplies: "20% of 50".
OF = "of"
CONCLUDING = re.compile(r"(?:boxed|####|[Aa]nswer(?: is)?)(?:\W|\\\w+)*$")
# Just before a number that is given as what came out.
OUTCOME = re.compile(
    r"(?:^|[=≡]|\b(?:is|are|of|be|gives|leaves|get|has|have|remainder|boxed|equiv|answer)|####)"
    r"(?:\W|\\\w+)*$"
)
# After a number in words: the plural that it counts.
COUNTED = re.compile(r"(?: (?!of\b)[a-z]+(?<!s))? ([a-z]{2,}s)\b")
# Between a result and the equation that then gives it.
REASONS = ("because", "since")

ROUNDINGS = {
    "ceil": re.compile(r"\bround\w* (?:\S+ ){0,3}up\b|\bceiling\b|\bnext whole\b"),
    "floor": re.compile(r"\bround\w* (?:\S+ ){0,3}down\b|\bfloor of\b|\b(?:full|complete)\b"),
    "round": re.compile(r"\bround|\bnearest\b|approx|\babout\b|\broughly\b|≈"),
}
NEXT_INTEGER = re.compile(
    r"\b(?:smallest|least|largest|greatest|next)\b[\w ]{0,20} (?:integer|whole)"
)
STRICTLY = re.compile(r"(?:[<>]|\b(?:greater|larger|less|smaller) than)[ $\\(]*$")
# The wording that confirms a guessed operation.
OPERATION_CUES = {
    "+": re.compile(r"\b(?:total|altogether|in all|sum|together|add\w*|combin\w+|plus)\b"),
    "-": re.compile(
        r"\b(?:left|leav\w+|remain(?:s|ed|ing)?|difference|subtract\w*|minus|change|more|fewer|less|rest)\b"
    ),
    "*": re.compile(r"\b(?:each|per|times|product|multipl(?:y\w*|ied)|twice|doubl\w+|at)\b|% of"),
    "/": re.compile(r"\b(?:each|per|divid\w+|split\w*|shar\w+|half|average)\b"),
}

CLOCK_AFTER = re.compile(r"(?::\d\d)? ?(?:[ap]\.?m\b|o['’]clock)", re.IGNORECASE)
MONEY_AFTER = re.compile(r"(?: |\\text\{)*(?:dollar|euro|[€£]| \$(?!\S*[\d\\]))", re.IGNORECASE)
PERCENT_AFTER = re.compile(r"[ \\]*(?:%|per ?cent|pro[czs]ent)", re.IGNORECASE)
SCALES_AFTER = re.compile(r"(?:twice|doubl|tripl|thrice|hal[fv])|\S+ times\b")
SHIFTS_AFTER = re.compile(r"(?: [a-z]+)? (?:more|less|fewer|extra|[a-z]+er than)\b")
# Before a number in words, these show that it counts what was already named.
RESTATING = ("the", "all", "these", "those")
# These say nothing about which quantity a number is.
NO_HINT = FUNCTION_WORDS | {"times", "text", "frac", "boxed", "cdot", "div", *SIGN_WORDS}
