"""Reading an answer's words as the symbols of arithmetic, in plain text, LaTeX or markdown.

What looks like mathematics and is not known here becomes the symbol "unread". It is never dropped.
"""

import unicodedata
from collections.abc import Iterator
from fractions import Fraction

from template_lens.text.arithmetic import latex
from template_lens.text.arithmetic.formula import PI
from template_lens.text.arithmetic.look_alikes import settle_brackets, settle_operators, with_calls
from template_lens.text.arithmetic.notation import CURRENCY_SIGNS
from template_lens.text.arithmetic.passage import Passage, ends_abbreviation
from template_lens.text.arithmetic.symbol import (
    ENDS_OPERAND,
    OPERATORS,
    SIGNS,
    Symbol,
)
from template_lens.text.arithmetic.units import is_in_name, scale_of
from template_lens.text.english import answers as english
from template_lens.text.english.word_lists import FUNCTION_WORDS, UNITS
from template_lens.text.thinking import is_mark

_KINDS = {
    text: kinds.split()
    for kinds, texts in {
        "+": "+ ＋ ±",
        "-": "- – — −",
        "*": "* × · ⋅ ∗ ∙ ✕",
        "/": "/ ÷ ∕",
        "**": "^",
        "(": "( [",
        ")": ") ] ⌋ ⌉",
        "floor (": "⌊",
        "ceil (": "⌈",
        "sqrt": "√ sqrt",
        "cbrt": "∛",
        "%": "% ％",
        "=": "= ＝",
        "≈": "≈",
        "≡": "≡",
        "≠": "≠",
        **{name: name for name in ("gcd", "lcm", "ln", "log", "choose")},
        "≤": "≤",
        "≥": "≥",
        "unread": "∑ ∏ ∫ ∞ ‰ … ⋯ ∈",
        "break": ". , ; ? → ⇒ ⟹ 。 ， । ،",
    }.items()
    for text in texts.split()
} | {word: [kind] for word, kind in english.SIGN_WORDS.items()}
_MEANINGFUL = {
    *_KINDS,
    *english.MULTIPLIERS,
    english.OF,
    "pi",
    *english.UNREAD_FUNCTIONS,
    *(root for _, root in english.ROOTS),
}
_SILENT = {*CURRENCY_SIGNS, *"{}_`&~°"}
_SUPERSCRIPTS = tuple("⁰¹²³⁴⁵⁶⁷⁸⁹")
_UNIT_LETTERS = "mghslkcf"


def read_symbols(question: Passage, answer: Passage) -> list[list[Symbol]]:
    """The symbols of each. A letter that the question sets as maths is one in the answer too."""
    given = _Reader(question, set()).read()
    written = _Reader(answer, {own.name for own in given if own.kind == "variable"}).read()
    return with_calls(given, written)


class _Reader:
    def __init__(self, passage: Passage, variables: set[str]) -> None:
        self._passage = passage
        self._latex = latex.read_latex(passage)
        spans = latex.maths_of(passage)
        self._maths = {at for span in spans for at in span}
        self._openings = {span.start for span in spans}
        self._symbols: list[Symbol] = []
        self._bar_is_open = False
        self._variables = variables | {
            passage.words[at].strip() for at in range(len(passage.words)) if self._is_variable(at)
        }

    def read(self) -> list[Symbol]:
        for index, word in enumerate(self._passage.words):
            is_opening = index in self._openings
            goes_on = index in self._maths and not is_opening
            if ("\n" in word and not goes_on) or (is_opening and index - 1 in self._maths):
                self._symbols.append(Symbol("break", index))
                self._bar_is_open = False
            if self._is_prose(index):
                self._symbols.append(Symbol("word", index))
            else:
                self._symbols.extend(list(self._symbols_of(index)))
        symbols = settle_operators(self._symbols, self._passage, self._maths)
        return settle_brackets(symbols, self._passage)

    def _is_prose(self, index: int) -> bool:
        """A quick test that most words pass."""
        passage, text = self._passage, self._passage.text(index)
        is_plain = (
            len(text) > 1
            and text.isalpha()
            and text not in _MEANINGFUL
            and index not in self._latex
            and (len(text) > 3 or text in FUNCTION_WORDS)
        )
        return (
            is_plain
            and passage.is_spaced(index)
            and passage.text(index + 1) != "("
            and passage.value(index) is None
        )

    @property
    def _last(self) -> str:
        return self._symbols[-1].kind if self._symbols else "break"

    def _symbols_of(self, index: int) -> Iterator[Symbol]:
        text = self._passage.text(index)
        digits = iter(text)
        for kind in self._latex.get(index, [latex.ITSELF]):
            if kind == latex.ITSELF:
                yield from self._plain(index)
            elif kind == "digit":
                yield Symbol("constant", index, Fraction(int(next(digits))))
            else:
                is_named = kind in ("variable", "operation", "unread")
                yield Symbol(kind, index, name=self._name(index) if is_named else "")

    def _name(self, index: int) -> str:
        passage = self._passage
        is_indexed = self._is_index(index + 1)
        suffix = passage.text(index + 1) if is_indexed else latex.subscript(passage, index)
        return passage.words[index].strip() + suffix + "'" * self._is_prime(index + 1)

    def _is_prime(self, index: int) -> bool:
        """The mark of r', and not that of "x's" or of a quotation."""
        passage = self._passage
        is_glued = passage.text(index) in ("'", "′") and not passage.is_spaced(index)
        return is_glued and index in self._maths and len(passage.text(index - 1)) == 1

    def _is_index(self, index: int) -> bool:
        """The 1 of "x1" or "x₁"."""
        passage, text = self._passage, self._passage.text(index)
        is_glued = len(text) == 1 and text.isdigit() and not passage.is_spaced(index)
        after_letter = len(passage.text(index - 1)) == 1 and passage.text(index - 1).isalpha()
        is_factor = passage.value(index - 2) is not None or passage.text(index - 2) == ")"
        return is_glued and after_letter and not is_factor and text not in _SUPERSCRIPTS

    def _plain(self, index: int) -> Iterator[Symbol]:
        passage, text = self._passage, self._passage.text(index)
        if self._is_index(index) or self._is_prime(index):
            return
        if passage.value(index) is not None:
            yield from self._number(index)
        elif text == "π" or (text == "pi" and (index in self._maths or self._is_operand(index))):
            yield Symbol("constant", index, PI)
        elif self._is_product(index):
            *first, last = list(passage.words[index].strip())
            yield from (Symbol("variable", index, name=letter) for letter in first)
            yield Symbol("variable", index, name=last + latex.subscript(passage, index))
        elif text in english.MULTIPLIERS and self._operand_follows(index):
            yield from (Symbol("constant", index, english.MULTIPLIERS[text]), Symbol("*", index))
        elif text in _SUPERSCRIPTS or _KINDS.get(text, [""])[0] in _SUPERSCRIPTS:
            yield from self._superscript(index)
        elif text not in _SILENT and not ends_abbreviation(passage.words, index):
            for kind in self._kinds(index):
                is_named = kind in ("variable", "operation", "unread")
                yield Symbol(kind, index, name=self._name(index) if is_named else "")

    def _is_product(self, index: int) -> bool:
        """Letters side by side, as in "4ac". Capitals name one thing, as "AB" does."""
        word, text = self._passage.words[index].strip(), self._passage.text(index)
        if not (1 < len(word) <= 3 and word.isascii() and word.isalpha()) or word.isupper():
            return False
        is_unit = text.removesuffix("s") in UNITS and self._last in ("number", "word", "/")
        is_word = (
            text in _MEANINGFUL or text in english.FUNCTIONS or text in english.ORDINAL_ENDINGS
        )
        if index in self._maths and not is_unit and text not in english.IN_MATHS:
            return not is_word or (text in english.ORDINAL_ENDINGS and self._last != "number")
        is_known = self._variables.issuperset(word) and text not in FUNCTION_WORDS
        return is_known and not is_word and not is_unit and self._is_operand(index)

    def _number(self, index: int) -> Iterator[Symbol]:
        passage = self._passage
        is_ordinal = passage.text(index + 1) in english.ORDINAL_ENDINGS
        if passage.text(index - 1) == "log" and not passage.is_spaced(index):  # "log2(8)"
            yield from (Symbol("base", index), Symbol("number", index))
            return
        is_function = _ends_a_function(passage, index)
        is_named = is_in_name(passage, index) and not self._is_argument()
        if is_ordinal or is_function or is_named:
            yield Symbol("unread" if is_function else "word", index)
            return
        yield Symbol("number", index)
        if (scale := scale_of(passage, index)) > 1 and (
            index not in self._maths or len(passage.text(index + 1)) > 1
        ):
            yield Symbol("scale", index, Fraction(scale))

    def _is_argument(self) -> bool:
        """Whether the next number is a base, a root's degree, or an exponent of a letter."""
        kinds = [own.kind for own in self._symbols[-3:] if own.kind != "("]
        return kinds[-1:] in (["base"], ["root"]) or kinds[-2:] == ["variable", "**"]

    def _superscript(self, index: int) -> Iterator[Symbol]:
        text = self._passage.text(index)
        digit = Fraction(unicodedata.digit(_KINDS.get(text, [text])[0]))
        if self._passage.text(index - 1) in _SUPERSCRIPTS and self._last == "constant":
            yield Symbol("constant", index, 10 * (self._symbols.pop().value or digit) + digit)
        elif self._last in ENDS_OPERAND:
            yield from (Symbol("**", index), Symbol("constant", index, digit))
        elif self._passage.text(index - 1) == "⁻":
            yield Symbol("unread", index)

    def _kinds(self, index: int) -> list[str]:
        passage = self._passage
        before, text, after = (passage.text(index + step) for step in (-1, 0, 1))
        if is_mark(passage.words[index]):
            return ["break"]
        if root := english.ROOTS.get((before, text)):
            return [root]
        match text:
            case "." if "." in (before, after):
                return ["unread"] if self._is_in_a_series(index) else ["break"]
            case "," | ";":
                return [","]
            case "min" | "max" if after in ("(", "\\") and self._last != "number":
                return [text]
            case "log" | "ln" | "gcd" | "lcm" | "choose" if not self._is_applied(index):
                return ["word"]
            case "*" | "/" if text in (before, after):
                return self._doubled(index)
            case "<" | ">":
                return self._angle(index)
            case "=" if before in ("<", ">", "=") and passage.text(index - 2) != before:
                return []
            case ":" | "%" if self._is_between_operands(index, index):
                return ["/" if text == ":" else "mod"]
            case ":":
                return ["break"]
            case "!":
                return ["!" if self._is_factorial(index) else "break"]
            case "|":
                self._bar_is_open = not self._bar_is_open
                hugs = index in self._maths or not passage.is_spaced(index + self._bar_is_open)
                return ["break"] if not hugs else ["abs", "("] if self._bar_is_open else [")"]
            case "^" if self._last == "word":  # as in "cm^2"
                return []
            case english.OF if self._follows_a_share(index) and self._operand_follows(index):
                return ["*"]
        return _KINDS.get(text) or [self._letters(index)]

    def _is_in_a_series(self, index: int) -> bool:
        near = (self._passage.text(at) for at in range(index - 3, index + 4))
        return any(text in ("+", "*", "×", "·", "\\") for text in near)

    def _is_applied(self, index: int) -> bool:
        """Whether a function's name has its argument next to it, and is not just spoken of."""
        passage, after = self._passage, self._passage.text(index + 1)
        if passage.text(index) == "choose":
            return self._last in ENDS_OPERAND and (
                index in self._maths or self._operand_is_next(index)
            )
        is_near = after in ("(", "_") and not passage.is_spaced(index + 1)
        is_logarithm = passage.text(index) in ("log", "ln") and passage.value(index + 1) is not None
        return index in self._maths or is_near or is_logarithm

    def _doubled(self, index: int) -> list[str]:
        """ "3**4" is a power, and other stars are bold type."""
        text = self._passage.text(index)
        if self._passage.text(index - 1) == text or not self._is_between_operands(index, index + 1):
            return []
        return [text * 2]

    def _angle(self, index: int) -> list[str]:
        """GSM8K's "= <<3*4=12>>12" is the chain "= 3*4 = 12 = 12"."""
        before, text, after = (self._passage.text(index + step) for step in (-1, 0, 1))
        if before == text:
            return []
        if after == text:
            return ["="] if text == ">" else [] if self._last == "=" else ["break"]
        if before in ("-", "="):  # an arrow
            if self._last in ("-", "="):
                self._symbols.pop()
            return ["break"]
        return [{"<": "≤", ">": "≥"}[text] if after == "=" else text]

    def _is_between_operands(self, first: int, last: int) -> bool:
        passage = self._passage
        follows = passage.value(last + 1) is not None or passage.text(last + 1) == "("
        is_even = passage.is_spaced(first) == passage.is_spaced(last + 1)
        has_unit = self._last == "word" and passage.value(first - 2) is not None
        leads = self._last in ("number", ")", "variable") or (has_unit and passage.is_spaced(first))
        return leads and follows and is_even and "\n" not in passage.words[last + 1]

    def _is_factorial(self, index: int) -> bool:
        after = self._passage.text(index + 1)
        continues = after in tuple("+-*/×·=)}\\(") or after in ("is", *english.SIGN_WORDS)
        continues = continues or index in self._maths or self._last != "number" or after.isdigit()
        continues = continues or any(own.kind == "!" for own in self._symbols[-6:])
        in_expression = len(self._symbols) > 1 and self._symbols[-2].kind in OPERATORS
        is_glued = not self._passage.is_spaced(index)
        return (
            is_glued and self._last in ("number", ")", "variable") and (continues or in_expression)
        )

    def _operand_is_next(self, index: int) -> bool:
        passage = self._passage
        follows = passage.value(index + 1) is not None or passage.text(index + 1) in ("(", "$")
        return follows and "\n" not in passage.words[index + 1]

    def _operand_follows(self, index: int) -> bool:
        """Whether a number comes soon enough to be multiplied: "half of the 50"."""
        later = [
            at
            for at in range(index + 1, index + 8)
            if self._passage.text(at).isalnum() or self._passage.value(at)
        ]
        return any(self._passage.value(at) is not None for at in later[:3])

    def _follows_a_share(self, index: int) -> bool:
        kinds = [symbol.kind for symbol in self._symbols[-3:]]
        value = self._passage.value(index - 1)
        is_part = value is not None and value < 1
        return is_part or kinds[-1:] == ["%"] or kinds == ["number", "/", "number"]

    def _letters(self, index: int) -> str:
        """A variable, a function that is not known, or a word."""
        passage, text = self._passage, self._passage.text(index)
        if not text.isalpha():
            is_sign = len(text) == 1 and (
                text in "@#" or unicodedata.category(text) in ("Sm", "So")
            )
            follows = index in self._maths or self._operand_is_next(index)
            return "operation" if is_sign and self._last in ENDS_OPERAND and follows else "word"
        word = passage.words[index].strip()
        is_known = word in self._variables and (
            self._is_operand(index) or (word.isupper() and text not in english.ARTICLES)
        )
        if text in english.UNREAD_FUNCTIONS and (
            passage.value(index + 1) is not None or passage.text(index + 1) in tuple("(_")
        ):
            return "unread"
        if text == "x" or is_known or self._is_variable(index):
            return "variable"
        if passage.text(index + 1) == "(" and not passage.is_spaced(index + 1):
            return text if text in english.FUNCTIONS else "variable" if len(text) == 1 else "unread"
        if self._last == "number" and not passage.is_spaced(index) and text.isascii():
            is_unit = text.removesuffix("s") in UNITS or text in _UNIT_LETTERS or len(text) > 2
            is_unit = is_unit or scale_of(passage, index - 1) > 1
            if not is_unit or word in self._variables:
                return "variable" if len(text) == 1 else "unread"
        return "word"

    def _is_variable(self, index: int) -> bool:
        """A letter, or a few capitals, set as maths or beside an operator."""
        passage, text = self._passage, self._passage.text(index)
        is_markup = latex.ITSELF not in self._latex.get(index, [latex.ITSELF])
        if len(text) > 3 or not text.isalpha() or is_markup:
            return False
        word = passage.words[index].strip()
        if not (word.isupper() or (len(text) == 1 and word.islower())) or text in _MEANINGFUL:
            return False
        is_unit = self._follows_number(index) or passage.text(index - 1) == "°"
        return index in self._maths or (not is_unit and self._is_operand(index))

    def _follows_number(self, index: int) -> bool:
        passage = self._passage
        return passage.value(index - 1) is not None and "\n" not in passage.words[index]

    def _is_operand(self, index: int) -> bool:
        """Whether letters stand beside an operator, and not as a unit, an article or a prefix."""
        passage, text = self._passage, self._passage.text(index)
        before, after = passage.text(index - 1), passage.text(index + 1)
        is_rate = (
            before == "/" and len(passage.text(index - 2)) > 1 and passage.text(index - 2).isalpha()
        )
        if before in ("'", "’") or (before == "/" and text in "hs") or is_rate:
            return False
        if text in english.ARTICLES and after.isalnum():
            return False
        is_hyphen = after == "-" and not passage.is_spaced(index + 1)
        if is_hyphen and len(passage.text(index + 2)) > 1 and passage.text(index + 2).isalpha():
            return False
        if self._follows_number(index):
            return not passage.is_spaced(index)
        is_bullet = before in "-*" and "\n" in passage.before(index, 2)
        near = (*_KINDS.get("" if is_bullet else before, ())[:1], *_KINDS.get(after, ())[:1])
        is_math = after in ("_", "\\", "}", "<", ">", "²", "!") or before in ("times", "cdot")
        return is_math or any(kind in (*OPERATORS, *SIGNS) for kind in near)


def _ends_a_function(passage: Passage, index: int) -> bool:
    """The 2 of "log2(8)"."""
    name = passage.text(index - 1)
    is_glued = not passage.is_spaced(index) and len(name) > 1 and name.isalpha()
    return is_glued and passage.text(index + 1) == "(" and not latex.is_command(passage, index - 1)
