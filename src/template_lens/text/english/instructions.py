"""What a question says about its answer: its form, its bounds and its rounding."""

import math
import re

from template_lens.text.arithmetic.numbers import number_in

_NUMBER = r"\$?(-?\d[\d,]*?(?:\.\d+)?)(?![,.]?\d)\$?"
_BOUND = (
    r"(?i:\b(?:(?:answer|result|solution)s?|(?:give|enter|output|with) an?(?= (?:\w+ )?"
    r"(?:integer|number)\b))(?: [a-z-]+){0,6}? (?:"
    rf"(?:(?:between|from|range(?: of)?) |\$?\[){_NUMBER}(?: and | to | through |-|, ){_NUMBER}"
    rf"|(?:at least|no less than) {_NUMBER}|(?:at most|no more than|exceed) {_NUMBER}"
    rf"|(?:greater than|more than|above) {_NUMBER}|(?:less than|under|below) {_NUMBER}))"
)
_DIGITS = re.compile(r"(?i)\b(?:answer|result|solution)(?: \w+){1,3} (\w+)[ -]digit")
_MODULUS = re.compile(r"(?i)\b(?:mod(?:ulo)?|remainder when [^.?]{0,80}?by) \$?(10{2,6})\b")
_FIGURES = re.compile(r"(?i)\b(\w+)\$? (?:significant (?:fig|dig)|sig\.? ?fig|s\.f\.)")
_ASKS_FOR_A_SHARE = re.compile(r"(?i)\bwhat (fraction|percent)(?:age)? of\b")
_PLACES = re.compile(r"(?i)\b(\w+)\$? (?:decimal (?:place|digit|point)|decimals|d\.?p\b|places af)")
_NEAREST = re.compile(r"(?i)\b(?:nearest|closest) \$?(\w+(?:[.,]\d+)?)")
_UNITS = {"thousandth": 0.001, "hundredth": 0.01, "cent": 0.01, "penny": 0.01, "tenth": 0.1}
_UNITS |= {"half": 0.5, "hundred": 100, "thousand": 1000, "million": 10**6}
_TO_SENTENCE_END = r"(?:[^.?!:\n]|\.(?=\S)){0,200}"

# Matches the parts of a question that tell how to answer it, or only give an example.
INSTRUCTION = "|".join(
    (
        _BOUND,
        r"\b(?:Express|Give|Write|Put|Round|Format|Provide|Enter|State|Keep|Limit|End|Leave) "
        rf"(?:your|the) (?:final )?(?:answer|response|reply|result)\b(?! (?:of|to|for) )"
        rf"{_TO_SENTENCE_END}",
        rf"\b(?:Enter|Answer|Reply|Respond)(?: with| only| either| just)* [\"“']{_TO_SENTENCE_END}",
        r"\b(?:Answer|Explain|Reply|Respond|Think|Reason|Use|Solve(?: it| this)?)\b"
        r"(?: [a-z]+){0,5}? \w+ (?:words|sentences|paragraphs|tokens|steps|lines)\b",
        rf"(?i:\bfor (?:example|instance)|\be\.g\.),{_TO_SENTENCE_END}",
    )
)


def asked_ranges(question: str) -> list[tuple[float, float]]:
    """Each range in which the final value is said to lie."""
    ranges = []
    for match in re.finditer(_BOUND, question):
        low, high, least, most, above, below = (
            None if text is None else float(text.replace(",", "")) for text in match.groups()
        )
        lows = (low, least, None if above is None else above + 1e-9, -math.inf)
        highs = (high, most, None if below is None else below - 1e-9, math.inf)
        ranges.append((_first(lows), _first(highs)))
    ranges += [(0, int(modulus) - 1) for modulus in _MODULUS.findall(question)]
    if digits := _count_in(_DIGITS, question):
        ranges.append((10 ** (digits - 1), 10**digits - 1))
    return ranges


def asked_shares(question: str) -> list[tuple[float, float]]:
    """The range of a share of one whole, if the question asks for a fraction or a percentage."""
    asked = _ASKS_FOR_A_SHARE.findall(question)
    return [(0, 1 if word.lower() == "fraction" else 100) for word in asked]


def _first(values: tuple[float | None, ...]) -> float:
    return next(value for value in values if value is not None)


def _count_in(pattern: re.Pattern[str], question: str) -> int | None:
    count = number_in(match[1]) if (match := pattern.search(question)) else None
    return None if count is None else min(int(count), 9)


def asked_unit(question: str, value: float) -> float | None:
    """What a final value is to be a multiple of: 0.01 for "to the nearest cent"."""
    if (places := _count_in(_PLACES, question)) is not None:
        return 0.1**places
    if value and (figures := _count_in(_FIGURES, question)):
        return 10.0 ** (math.floor(math.log10(abs(value))) + 1 - figures)
    if match := _NEAREST.search(question):
        return float(number_in(match[1]) or _UNITS.get(match[1].lower().removesuffix("s"), 1))
    return None
