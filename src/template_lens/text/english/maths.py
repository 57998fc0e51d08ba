"""The wording of maths: functions and claims in words, and what a question asks for."""

import re
from typing import Literal

_FUNCTIONS = {
    "gcd": r"(?:greatest|highest) common (?:divisor|factor)|gc[df]|hcf",
    "lcm": r"(?:least|lowest) common multiple|lcm",
    "remainder": r"remainder(?: when| after dividing)?",
    "last digit": r"(?:units|ones|last) digit",
}
ANY_FUNCTION = re.compile("|".join(_FUNCTIONS.values()), re.IGNORECASE)
# These have values that a solution recalls, and that hold for no other number.
OPAQUE = re.compile(r"(?:arc)?(?:sin|cos|tan|cot|sec|csc)h?|cis|exp|(?:var)?phi|zeta")
REMAINDER = re.compile(r"remainder|quotient|\b[rR]\b")
ABOUT_POINTS = re.compile(
    r"point|coordinate|verte|vertices|graph|vector|ordered pair|slope|line through", re.IGNORECASE
)
# Just before the value of such a function, whose arguments may not be written beside it.
GIVES_A_DIVISOR = re.compile(
    rf"(?:(?P<gcd>{_FUNCTIONS['gcd']})|(?P<lcm>{_FUNCTIONS['lcm']}|common denominator(?: of)?))"
    r"(?:[^.]* is)?[ $\\(,]*$",
    re.IGNORECASE,
)
DIVIDED = "divided"
CLAIM = re.compile(
    r"(?:[a-z]+ )?(?:which )?is (?:also |indeed |clearly )?(?P<negation>not )?(?:an? )?"
    r"(?:(?P<even>even)|(?P<odd>odd)|(?P<prime>prime)|(?P<square>perfect square)"
    r"|(?P<multiple>divisible by|multiple of)|(?P<factor>(?:factor|divisor) of)"
    r"|(?P<less>(?:less|smaller|lower|fewer) than)"
    r"|(?P<greater>(?:more|greater|larger|higher|bigger) than))\b"
)
# After two numbers.
COPRIME = re.compile(r"are (?:already )?(?:coprime|relatively prime)|(?:have|share) no common")
# Just before the expression whose value is wanted, and just after it.
ASKS = re.compile(
    r"\b(?:compute|evaluate|calculate|simplify|expand|factor(?! of)|find|determine|express"
    r"|solve for|what is|what s|values? of)"
    r"(?: (?:the|this|following|exact|numerical|positive|negative|real"
    r"|integer|smallest|largest|least|greatest|possible|value|of|expression|sum|product|quotient"
    r"|completely|and simplify|quadratic|polynomial|(?:least|greatest|highest) common \w+"
    r"|remainder(?: when)?|(?:units|ones|last) digit|gc[df]|hcf|lcm))*$"
)
# The count of things that are in two groups.
ASKS_FOR_OVERLAP = re.compile(r"\bhow many\b[^.?]*\bboth\b", re.IGNORECASE)
# Numbers that go on by a rule: "6, 10, 14, ..., 86" or "2 + 4 + ... + 60".
_TERM = r"(?<![\d.])\d+(?:\.\d+)?"
_NEXT = r"[ $~]*(?:[,+×-]|\\(?:cdot|times)\b)(?:[ $~-]|\\[, ])*"
SERIES = re.compile(rf"(?:{_TERM}{_NEXT}){{1,20}}(?:\\[lc]?dots[bc]?|\.\.\.|…)(?:{_NEXT}{_TERM})*")
SOLVES = re.compile(r"\bsolve\b", re.IGNORECASE)
ROUNDS_TO_WHOLE = re.compile(r"nearest (?:integer|whole)", re.IGNORECASE)
# Just before an equation that is supposed, and not concluded.
SUPPOSES = re.compile(
    r"\b(?:for|when|if|let|at|here|where|with|suppose|set(?:ting)?"
    r"|(?:plug|substitut|tak)\w*(?: in)?)$"
)
# In the sentence that announces a step, before its number: "divide both sides by".
STEP_VERBS: dict[Literal["+", "-", "*", "/"], re.Pattern[str]] = {
    "+": re.compile(r"\badd(?:ing)?$"),
    "-": re.compile(r"\bsubtract(?:ing)?$"),
    "*": re.compile(r"\bmultiply[a-z ]* by$"),
    "/": re.compile(r"\bdivid[a-z ]* by$"),
}
# What stands between an expression and its value.
IS = re.compile(r"(?:is|are|must be|will be|equals?|is equal to|gives|simplifies to|becomes)")
# In a sentence that states a general formula, or just before it.
GENERAL = re.compile(
    r"formula|theorem|identit|\blaw\b|\brule\b|propert|recall|given by|general|definition|\bform\b"
)


def plain(text: str) -> str:
    """The words of a text in lower case, without marks and commands. A full stop is kept."""
    return " ".join(re.findall(r"[^\W_]+|[.?](?!\d)", re.sub(r"\\[a-z]+", " ", text.lower())))


def function_before(text: str) -> str | None:
    """The function that is named at the end of this text."""
    wording = plain(text)
    endings = {name: rf"(?:{own})(?: [gl]c[dfm])?(?: of)?$" for name, own in _FUNCTIONS.items()}
    return next((name for name, own in endings.items() if re.search(own, wording)), None)


def joins(function: str, words: str) -> bool:
    """Whether these words stand between two arguments of a function."""
    joints = {"last digit": ("in base", "when written in base"), "remainder": ("by",)}
    return words in joints.get(function, ("", "and"))
