"""The values that a sentence mentions, and the one that it gives."""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

import regex

from template_lens.text.arithmetic.notation import FRACTION_SIGNS, Notation
from template_lens.text.arithmetic.numbers import find_numbers
from template_lens.text.english import conclusions as english
from template_lens.text.english.language import is_english
from template_lens.text.english.number_words import SCALES
from template_lens.text.grading.plain import Plain, Span
from template_lens.text.grading.values import MAX_LENGTH, is_sum, read_value, unit_of
from template_lens.text.grading.wording import Wording

# How far the wording beside a value is read.
_NEAR = 60
_VARIABLE = re.compile(r"(?<![\w'’\\.])[b-zB-HJ-Z](?![^\W_]|['’]|\.\w)")
_WORKING = re.compile(r"\d[^\d\n]{0,200}=")
_COMPARISON = re.compile(r"[\d.,]+ ?[<>] ?[\d.,]+")


def _letters(variables: str) -> str:
    """Letters side by side are a word, unless they are the question's variables or touch a sign."""
    units = "|".join((*english.UNITS, *english.UNITS.values(), english.RATE_UNITS))
    word = r"[aAI] (?:[a-z]{2}|\d)|[aApP]\.[mM]"
    unit = rf"(?<=[\d}}π] |pi )(?:{units}|[ACFJKLNVW])\b"
    products = (
        r"(?<=\d)[a-zA-Z]{2,4}",  # 2kT
        r"(?<=[})^]|\} |pi |[-+=] ?)[a-z]{2,3}(?! [a-z]{2})",  # \pi rh
        r"[a-z]{2,3}(?=\^| [-+] )|[A-Z]{2}(?=\^| ?[-+=])",  # mv^2
    )
    forms = [
        rf"(?!{word}|{unit})[a-zA-Zα-ω]'?",
        rf"(?!(?:{units})(?![a-z]))(?:{'|'.join(products)})",
    ]
    forms += [rf"[{variables}]{{1,4}}"] if variables else []
    return (
        rf"(?<![a-zA-Z'’])(?!(?:{english.SHORT_WORDS})\b)(?:{'|'.join(forms)})"
        r"(?![^\W\d_²³π]|['’][a-z])"
    )


@lru_cache(maxsize=64)
def _mathematics(variables: str) -> Any:
    """Matches a whole stretch of mathematics, so that the 6 of 6√3 is never taken for a value.

    It only finds where the stretch ends. What that means is for the reader of maths.
    """
    letters = _letters(variables)
    number = (
        r"\d+(?:(?:[.,:'’\u00a0\u2009\u202f]|\{,\})\d+)*(?:[eE][-+]?\d+)?(?:\.{3}|…)?"
        rf"|(?<![\w.])\.\d+|[{FRACTION_SIGNS}π∞]"
    )
    command = rf"\\(?:begin|end)\{{\w+\}}|\\[a-zA-Z]+|√|\b(?:{english.FUNCTIONS})\b"
    sign = r"[-+*/^_×÷·⋅<>≤≥≠±∪&]|!?=|\\\\"
    scale = rf" ?(?:(?i:{'|'.join(SCALES)})\b|[万萬亿億])"
    group = r"(?P<group>\\?[(\[{](?:(?&operand)|(?&sign)|[ ,;%!|²³])*+\\?[)\]}])"
    return regex.compile(
        rf"(?(DEFINE)(?P<sign>{sign})(?P<operand>{number}|{command}|{letters}|{group}))"
        r"(?:(?<![a-zA-Z])(?:[-+<>≤≥≠±|]=?) ?)*+(?<![a-zA-Z])(?&operand)"
        rf"(?:{scale}| %|[!%²³⁰¹⁴-⁹|](?!=)|(?: ?(?&sign))++ ?\|?(?&operand)|(?&operand)"
        r"|(?:(?<=\\[a-zA-Z]+) | (?![(\[]))(?&operand)|(?: ?(?&sign))++(?![a-zA-Z]))*+"
    )


def find_mathematics(text: str, within: Span, prompt: str) -> list[Span]:
    """Each longest stretch of mathematics. An equation is one, but a list is several."""
    pattern = _mathematics("".join(sorted(set(_VARIABLE.findall(prompt)))))
    found = pattern.finditer(text, max(within.start, within.end - 2 * MAX_LENGTH), within.end)
    return [
        Span(*own.span())
        for own in found
        if re.search(rf"[\d\\√π∞{FRACTION_SIGNS}]|[a-z].*[-+*/^=<>].*[a-z]", own[0])
        and not re.fullmatch(r"\^\{?[23]\}?", text[own.start() - 1 : own.end()])
    ]


class Sentences:
    def __init__(self, plain: Plain, prompt: str, notation: Notation) -> None:
        self._plain, self._text, self._prompt, self._notation = plain, plain.text, prompt, notation
        self.given = {number.value for number in find_numbers(prompt, notation)}
        # A model may reply in another language than the question's.
        ending = plain.text[-MAX_LENGTH:]
        is_ours = is_english(ending) or english.SURELY_ENGLISH.search(ending)
        self.wording = Wording(prompt, notation.english and bool(is_ours))

    def values_in(self, within: Span) -> list[Span]:
        """The expressions, with those that are offered together as one: "3 or 4", "1 h 5 min"."""
        values: list[Span] = []
        for value in find_mathematics(self._text, within, self._prompt):
            if values and self._belong_together(values[-1], value):
                values[-1] = Span(values[-1].start, value.end)
            elif not self._is_mere_word(value):
                values.append(value)
        return values

    def given_by(self, sentence: Span, *, is_named: bool) -> Span | None:
        """The one value that a sentence gives: as its result, or in a plain statement."""
        values = self.values_in(sentence)
        if not values or self._text.startswith("?", sentence.end - 1):
            return None
        opens = is_named and self.opens(sentence, values[0])
        clause = self._main_clause(sentence, values, opens)
        values = [value for value in values if clause.start <= value.start < clause.end]
        value = self._likeliest(self._without_reasons(values, clause), sentence, opens)
        if value is None:
            return None
        outline = "it is " * opens + self.outline(clause, value)
        follows_working = self._text.rfind("=", 0, clause.start) >= 0
        # "n = 12" is a statement, and no working.
        has_working = bool(_WORKING.search(self._text, clause.start, value.end))
        if has_working and self._is_result(value):
            is_given = self.wording.leaves_standing(outline, is_free=follows_working)
        else:
            is_result = self._is_result(value) or self.number(value) in self._last_result(clause)
            is_worked = (is_result and follows_working) or "=" in self._text[value.end : clause.end]
            is_given = self.wording.states(
                outline, is_named=opens, is_worked=is_worked or has_working
            )
        return value if is_given else None

    def outline(self, within: Span, value: Span | None = None) -> str:
        """The text, with @ for this value and # for any other."""
        text, at = "", max(within.start, within.end - 2 * MAX_LENGTH)
        spans = find_mathematics(self._text, within, self._prompt)
        others = [own for own in spans if not value or not value.start <= own.start < value.end]
        for span in sorted([*others, *filter(None, [value])]):
            text += self._text[at : span.start].replace("#", "") + ("@" if span == value else "#")
            at = span.end
        return text + self._text[at : within.end].replace("#", "")

    def opens(self, statement: Span, value: Span) -> bool:
        return bool(english.LEAD_IN.fullmatch(self._text, statement.start, value.start))

    def number(self, value: Span) -> Fraction | None:
        return read_value(self._plain.of(value).rpartition("=")[2], "", self._notation).number

    def is_repeated(self, value: Span) -> bool:
        """Whether it only recalls the question, as in "that includes the 23 that she won"."""
        return self.number(value) in self.given and self._is_in_passing(value)

    def _main_clause(self, sentence: Span, values: list[Span], opens: bool) -> Span:
        """The last that holds a value, with all after it. In "the answer is 5; ...", the first."""
        joints = list(english.NEW_CLAUSE.finditer(self._text, sentence.start, values[-1].start))
        if joints and opens and not any(joint[1] for joint in joints):
            ends = (joint.start() for joint in joints if joint.start() >= values[0].end)
            return Span(sentence.start, next(ends, sentence.end))
        return Span(joints[-1].end() if joints else sentence.start, sentence.end)

    def _without_reasons(self, values: list[Span], clause: Span) -> list[Span]:
        """The 37 of "37 after she wins 23", "37 (14 + 23)" and "37, not 36"."""
        values = [value for value in values if not self._is_aside(value)] or values
        reason = english.REASON.search(self._text, values[0].end, clause.end)
        if reason is None:
            return values
        main = [value for value in values if value.start < reason.start()]
        rest = values[len(main) :]
        is_given = all(self.number(value) in self.given for value in main)
        works_on = any(map(self._is_result, rest)) and (is_given or not reason[1])
        is_undone = rest and is_sum(self._plain.of(main[-1]))
        return values if is_undone or works_on or all(map(self._is_in_passing, main)) else main

    def _likeliest(self, values: list[Span], sentence: Span, opens: bool) -> Span | None:
        """Of several values, the one that is left once those that are less likely are dropped."""
        asked = english.ASKED_FOR.findall(self._prompt)[-1:]
        results = [value for value in values if self._is_result(value)]
        results = [value for value in results if self.number(value) or value == values[-1]]
        last_result = self._last_result(sentence)
        if results:
            values = values[values.index(results[-1]) :]
        elif any(not self._after(value)[1:2].isalpha() for value in values[1:]) and opens:
            # "72 over 5" and "72 point 5" are not 72.
            return None
        tests: tuple[Callable[[Span], bool], ...] = (
            lambda value: any(own.start < value.end <= own.end for own in self._plain.bold),
            lambda value: value in results,
            lambda value: (
                opens and value == values[0] and all(map(self._is_in_passing, values[1:]))
            ),
            lambda value: self.number(value) not in self.given,
            lambda value: self.number(value) in last_result,
            lambda value: not self._is_in_passing(value),
            lambda value: bool(english.GIVES.search(self._before(value))),
            lambda value: bool(english.CONCLUDES.match(self._after(value))),
            lambda value: any(self._after(value).strip().startswith(noun) for noun in asked),
        )
        for test in tests if len(values) > 1 else ():
            values = list(filter(test, values)) or values
        return values[-1] if len({self._plain.of(value) for value in values}) == 1 else None

    def _last_result(self, sentence: Span) -> list[Fraction]:
        at = self._text.rfind("=", max(sentence.start - MAX_LENGTH, 0), sentence.start)
        numbers = find_numbers(self._text[at : at + _NEAR], self._notation) if at >= 0 else []
        return [number.value for number in numbers[:1]]

    def _belong_together(self, first: Span, second: Span) -> bool:
        gap = self._text[first.end : second.start]
        units = unit_of(gap), unit_of(self._after(second)) or self._plain.of(second) == "1/2"
        if english.AMONG_PARTS.fullmatch(gap) and all(units) and units[0] != units[1]:
            return True
        # A comma may also part two steps, or end an opening phrase: "Of the 72, 70 are left".
        is_step = _WORKING.search(self._text, *second)
        is_opening = gap.strip() == "," and self._is_in_passing(first)
        return bool(english.TOGETHER.fullmatch(gap)) and not (is_step or is_opening)

    def _is_result(self, value: Span) -> bool:
        return "=" in self._plain.of(value) or self._before(value).rstrip().endswith("=")

    def _is_aside(self, value: Span) -> bool:
        """Whether it stands in brackets after other words, or is the rival in "37, not 36"."""
        before, text = self._before(value), self._plain.of(value)
        is_wrapped = text.startswith("(") and text.endswith(")") and "," not in text
        is_rival = english.RIVAL.search(f"{before[-15:]}#")
        return is_wrapped or before.rfind(" (") > before.rfind(")") or bool(is_rival)

    def _is_in_passing(self, value: Span) -> bool:
        return not self._is_result(value) and bool(english.IN_PASSING.search(self._before(value)))

    def _is_mere_word(self, value: Span) -> bool:
        """A closing remark may speak of "this one", of its "2 steps", or of "37 > 14"."""
        start, end = self._plain.in_reply(value)
        if self._plain.of(value) == "1" and end - start == len("one"):
            return not english.COUNTS_ONE.search(self._before(value))
        if work := english.ABOUT_THE_WORK.match(self._after(value)):
            return work[1][:4] not in self._prompt and not self._is_result(value)
        return bool(_COMPARISON.fullmatch(self._plain.of(value)))

    def _before(self, value: Span) -> str:
        return self._text[max(value.start - _NEAR, 0) : value.start]

    def _after(self, value: Span) -> str:
        return self._text[value.end : value.end + _NEAR]
