"""The parts of a question that set its shape, and so are not varied."""

import regex

from template_lens.text import other_languages
from template_lens.text.arithmetic.numbers import SMALL
from template_lens.text.english.amounts import MONTH_NAME
from template_lens.text.english.instructions import INSTRUCTION
from template_lens.text.question import Mention, Question
from template_lens.text.thinking import MARK

_DAY, _MONTH = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])"
_YEAR = r"(?:1[0-9]|2[01])\d\d"
_MONTH_NAME = f"{MONTH_NAME}|(?i:{'|'.join(other_languages.MONTHS)})"
_BRACED = r"(?:\{(?:[^{}\n]|\{[^{}\n]*\}){0,40}\}|\([^()\n]{0,20}\))"
# "**" is a power, unless it sets a number in bold.
_RAISES = r"(?:\^|(?<=[\w)])\*\*(?![\d.,]+(?: ?\w+)?\*\*)|(?<=[\w)] )\*\*(?= ))"
_DATES = (
    rf"{_YEAR}[-/.]{_MONTH}[-/.]{_DAY}|{_DAY}[-/.]{_DAY}[-/.]{_YEAR}",
    rf"(?=\d\d?/\d\d?/)(?:{_MONTH}/{_DAY}|{_DAY}/{_MONTH})/\d\d",
    rf"{_DAY}\.{_MONTH}\.(?= \p{{Ll}})",
    rf"(?:{_DAY}\.? (?:de |of )?)?(?<!\p{{L}})(?:{_MONTH_NAME}),? (?:de |of )?{_YEAR}",
    rf"{_DAY}\.? (?:de |of )?(?:{_MONTH_NAME})\b",
    rf"(?:{_YEAR}年)?{_MONTH}月(?:{_DAY}[日号])?|{_YEAR}年",
)
_PI = r"(?:π|(?i:\bpi)\b)"
_DOTS = r"(?:\\[lc]?dots|\.\.\.|…)"
_TERM = r"(?:\d+(?:[./]\d+)?|\\[dt]?frac(?:\{\d+\}|\d){2})"
_FORMS = {
    "instruction": INSTRUCTION,
    "exponent": rf"{_RAISES} ?(?:\\[dt]?frac{_BRACED}{{2}}|{_BRACED}|[-−]?\d+(?:\.\d+)?)",
    "index": rf"(?<=[\p{{L}})])_(?:{_BRACED}|\d+)|\\sqrt\[\d+\]",
    "base": rf"\d+(?=_\{{?\w|{_RAISES}[{{(]?-?\d*[a-z](?![a-z]))",
    "radix": r"(?=\d)(?<=(?:\b[Ii]n|to|from) base \$?|\b[Bb]ase-\$?)\d\d?\b",
    "opening of a pattern": rf"(?<![\d.])(?:-?{_TERM},? ?[,+] ?){{2,9}}(?={_DOTS})",
    "power of ten": r"(?<=(?:[x×*·⋅]|\\times|\\cdot) ?)10(?= ?(?:\^|\*\*)|[⁻⁰¹²³⁴-⁹])",
    "e notation": r"(?<=\d[eE])[-+]\d+",
    "date": rf"(?<![\d.,/-])(?:{'|'.join(_DATES)})(?![\d/]|[.,]\d)",
    "hour": rf"\b\d\d?(?:h[0-5]\d|(?:[.:]\d\d)? (?i:{'|'.join(other_languages.AFTER_AN_HOUR)}))\b",
    "version or telephone": r"\b(?:\d+(?:\.\d\d?){2,}|\d{3}-\d{3}-\d{4})\b",
    "label": r"(?<=\b\p{Lu}{2,}-|#)\d+|\b[23]-?D\b",
    "list numbering": r"(?=\d)(?<=(?m:^)[ \t]*\(?)\d\d?(?=[.)][ \t]+\S)",
    "step label": r"(?=\d)(?<=(?m:^)[#* ]*\p{Lu}\p{L}+ )\d\d?(?=\**:)",
    "pi": rf"\b(?:3[.,]14\d*+|22/7)(?:(?<={_PI}.{{0,40}})|(?=.{{0,20}}{_PI}))",
    "markup": rf"{MARK}|\\(?:multi(?:column|row)|[hv]space|cline){_BRACED}|\\[A-Za-z]+",
}
_SHAPES = regex.compile("|".join(_FORMS.values()))
_CLOCK = regex.compile(r"(?<![\d:])[0-2]?\d:[0-5]\d(?::[0-5]\d)?(?!\d)")
_FOREIGN_YEAR = regex.compile(
    rf"(?i)(?<=\b(?:{'|'.join(other_languages.BEFORE_A_YEAR)}) )(?:19|20)\d\d\b"
)
_WORD_AFTER = regex.compile(r"[ -]\p{L}{2}")
_RATIO = regex.compile(r"(?i)\bratios?\b")
_DRAWING = regex.compile(r"(?s)\[asy\].*?(?:\[/asy\]|$)|\\begin\{tikzpicture\}.*?(?:\\end\{tikz|$)")
_CAPTION = regex.compile(r'"[^"\n]*"|node[^{\n]*\{[^\n;]*')
_POINT = regex.compile(r"\( *-?[\d.]+ *, *-?[\d.]+ *\)")
_OPERATION = (
    r"(?:\\(?!cdot|times|div|pm|[lgn]eq?\b|sin|cos|tan|log|ln)[a-zA-Z]+"
    r"|\\?[@#&]|[*∗⋆★☆◇◊⋄♣♠♥♦⊕⊗△∘])"
)
# "f(x) = 6x - 13" or "a \star b = 2a + b", to the end of its formula.
_DEFINITION = regex.compile(
    rf"(?<![\w\\]|cdot |[-+)] ?)(?:\p{{L}}\((?P<x>\p{{L}})(?:, ?\p{{L}})*\)"
    r"|\\(?![dt]?frac|sqrt|math|bold|vec)[a-z]+(?:\{(?P<x>\p{L})\}){1,2}"
    rf"|(?:\p{{L}}[\\ ]*?{_OPERATION}|\\?[@#&])[\\ ]*(?<!\p{{L}})(?P<x>\p{{L}})) ?:?=\s*"
    r"(?P<body>(?s:(?:\\left\\\{\s*)?\\begin.{0,400}?\\end)"
    r"|(?:(?!\$|\\[\])\\]|[.,;?] | (?:and|for|if|where|then) ).){1,200})"
)


def fixed_characters(question: Question) -> set[int]:
    """The places of exponents, indices, dates, times, labels, instructions and drawings."""
    patterns = [_SHAPES, _DRAWING]
    patterns += [] if _RATIO.search(question.text) else [_CLOCK]
    patterns += [] if question.english else [_FOREIGN_YEAR]
    matches = [match for pattern in patterns for match in pattern.finditer(question.text)]
    # The drawing would still show a point where it was.
    drawn = "".join(_DRAWING.findall(question.text)).replace(" ", "")
    matches += [own for own in _POINT.finditer(question.text) if own[0].replace(" ", "") in drawn]
    return {at for match in matches for at in range(*match.span())}


def free_numbers(question: Question, fixed: set[int]) -> list[Mention]:
    """The numbers that are not 0, and that no shape, drawing or definition holds."""
    captions = " ".join(_CAPTION.findall("\n".join(_DRAWING.findall(question.text))))
    drawn = set(regex.findall(r"\d+(?:\.\d+)?", captions))
    free = [
        number
        for number in question.numbers
        if number.value
        and number.start not in fixed
        and number.text not in drawn
        # No other number fits before a singular.
        and (question.english or number.value != 1 or not _WORD_AFTER.match(number.after))
    ]
    # A large exponent or index is that same quantity: 2^{100} beside 100.
    large = {number.text for number in free if number.value > SMALL}
    free += [
        own
        for own in question.numbers
        if own.text in large and own not in free and own.before.endswith(("^{", "_{"))
    ]
    free.sort(key=lambda number: number.start)
    defined = {
        at
        for match in _DEFINITION.finditer(question.text)
        if match["x"] in regex.sub(r"\\[a-z]+", "", match["body"])
        for at in range(*match.span("body"))
    }
    # Where a definition has the only numbers, it is what the question is about.
    return [number for number in free if number.start not in defined] or free
