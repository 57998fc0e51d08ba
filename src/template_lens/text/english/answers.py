"""The wording of answers: pronouns, labels, and the words that stand for signs."""

import re
from fractions import Fraction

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

SIGN_WORDS = {
    "+": "plus",
    "-": "minus",
    "*": "times multiplied",
    "/": "divided",
    "%": "percent",
    "is": "is are equals equal gives makes leaves get yields totals or was be",
    "break": "because so since",
}
MULTIPLIERS = {"half": Fraction(1, 2), "twice": Fraction(2), "double": Fraction(2)}
