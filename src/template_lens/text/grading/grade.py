"""An answer's final value, and whether it is the solution. Where unsure, it is not."""

import ast
import json
import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from template_lens.text.arithmetic.notation import ENGLISH, Notation, notation_of
from template_lens.text.english import conclusions as english
from template_lens.text.grading import phrases
from template_lens.text.grading.finding import Finder
from template_lens.text.grading.plain import Span, plain_of
from template_lens.text.grading.sentences import find_mathematics
from template_lens.text.grading.values import (
    MAX_LENGTH,
    Value,
    is_solution,
    is_sum,
    read_value,
    result_of,
)
from template_lens.text.thinking import thinking_length

_UNIT_WORDS = re.compile(r"(?:[ /-]?[^\W\d_]+(?:\^?\{?[23²³]\}?)?\.?){0,4}")
_TEXTS = re.compile(r"\[\s*[\"'].*[\"']\s*\]", re.DOTALL)
_TWO_NUMBERS = re.compile(r"-?[1-9]\d*,\d\d?")
# Leading zeros mean a code, but a contest writes 33 as 033.
_CODE = re.compile(r"0\d{3,}")


class Grade(NamedTuple):
    # None where the reply states no value.
    final: str | None
    right: bool


class Final(NamedTuple):
    """A reply's final value, and where it stands in the answer."""

    text: str
    start: int
    end: int
    number: Fraction | None
    # Whether the reply names it as its answer, and does not merely end on it.
    marked: bool


def is_solved(answer: str, solution: str | None, prompt: str, context: str = "") -> bool | None:
    """Whether the reply, after any thinking, reaches the solution. None without a solution."""
    return None if solution is None else grade(answer, solution, prompt, context).right


def grade(answer: str, solution: str, prompt: str = "", context: str = "") -> Grade:
    """`context` is the text that the answer follows, which may open its thinking."""
    reply = _Reply(answer, prompt, context)
    grades = [reply.against(one) for one in alternatives(solution)]
    return next((own for own in grades if own.right), grades[0])


def final_value(answer: str, prompt: str = "", context: str = "") -> Final | None:
    """The number or expression that the reply gives, or a short text that it names its answer."""
    return _Reply(answer, prompt, context).final()


def same_value(value: str, solution: str) -> bool:
    return grade(f"<answer>{value}</answer>", solution).right


def either(solutions: Sequence[str]) -> str:
    """One solution that any of these reaches."""
    distinct = list(dict.fromkeys(solutions))
    return distinct[0] if len(distinct) == 1 else json.dumps(distinct, ensure_ascii=False)


def alternatives(solution: str) -> list[str]:
    """The texts of a list such as ["Paris", "paris"], or else the one solution."""
    for read in (json.loads, ast.literal_eval) if _TEXTS.fullmatch(solution.strip()) else ():
        try:
            texts = read(solution.strip())
        except (ValueError, SyntaxError, RecursionError, MemoryError):
            continue
        if isinstance(texts, list) and all(isinstance(text, str) for text in texts):
            return texts
    return [solution]


def read_solution(solution: str) -> Value:
    """A data set's solution: a number, perhaps with its sign and unit, or else its text."""
    return _as_mathematics(solution, "", ENGLISH) or Value(_plain_text(solution), None)


def _plain_text(solution: str) -> str:
    # A solution has no numbering, bullets or exclamations, and a box keeps them so.
    plain = plain_of(f"\\boxed{{{solution.strip()}}}", ENGLISH)
    return plain.text.strip().removesuffix(".")


def _as_mathematics(solution: str, prompt: str, notation: Notation) -> Value | None:
    text = _plain_text(solution)
    found = find_mathematics(text, Span(0, len(text)), prompt)
    if not found and re.fullmatch("[a-zA-Z]", text):
        return Value(text, None)
    if not found or found[0].start or _CODE.fullmatch(text):
        return None
    expression, after = text[: found[-1].end], text[found[-1].end :]
    if len(found) == 2 and _UNIT_WORDS.fullmatch(text, found[0].end):
        expression, after = text[: found[0].end], text[found[0].end :]
    return _read_listed(expression, after, notation) if _UNIT_WORDS.fullmatch(after) else None


def _read_listed(text: str, after: str, notation: Notation) -> Value:
    """In a box or a solution, "3,4" is two numbers, unless the problem writes decimal commas."""
    if notation.decimal == "." and _TWO_NUMBERS.fullmatch(text):
        return Value(text, None)
    return read_value(text, after, notation)


class _Reply:
    def __init__(self, answer: str, prompt: str, context: str) -> None:
        self._start = thinking_length(answer, context or prompt)
        self._text, self._prompt = answer[self._start :], prompt
        # Without a prompt, the language is unknown, and "1,250" must not turn on a guess.
        self._notation: Notation = notation_of(prompt, self._text[-4000:]) if prompt else ENGLISH
        self._plain = plain_of(self._text, self._notation)
        self._finder = Finder(self._plain, prompt, self._notation)

    def final(self) -> Final | None:
        found = self._finder.of_value()
        if found is None:
            return None
        span = found.value or found.statement
        text = self._plain.of(span)
        if found.value is not None:
            result = result_of(text, self._prompt)
            start = span.start + text.rindex(result)
            span = Span(start, start + len(result))
        elif found.marked and len(text.split()) <= 3 and not re.search(r"\d", text):
            start = span.start + len(text) - len(text.lstrip("\"'“‘("))
            span = Span(start, span.start + len(text.rstrip("\"'”’)")))
        else:
            return None
        if span.start >= span.end:
            return None
        value = read_value(self._plain.of(span), "", self._notation)
        start, end = self._plain.in_reply(span)
        return Final(value.text, self._start + start, self._start + end, value.number, found.marked)

    def against(self, solution: str) -> Grade:
        options, text = phrases.options_in(self._prompt), _plain_text(solution)
        letter = phrases.letter_of(text)
        if "," in text and (letters := phrases.letters_of(text)):
            return Grade(self._last or None, phrases.letters_of(self._last) == letters)
        if (letter or options) and (choice := self._choice()):
            return _grade_choice(*choice, options, solution)
        if letter and (letter not in options or phrases.names_choices(self._last)):
            return Grade(self._last or None, False)
        # A reply may give the choice's text instead.
        return self._against_text(options[letter] if letter else solution)

    @cached_property
    def _statements(self) -> list[tuple[str, bool]]:
        """Where a word, a phrase or a choice may be given, and whether it is named there."""
        found = self._finder.of_text()
        return [(self._plain.of(own.statement)[:MAX_LENGTH], own.marked) for own in found]

    @property
    def _last(self) -> str:
        return self._statements[0][0] if self._statements else ""

    def _choice(self) -> tuple[str, str] | None:
        lists_choices = bool(phrases.options_in(self._plain.text))
        for statement, marked in self._statements:
            if not marked and lists_choices and phrases.letter_of(statement[:2]):
                return None
            if phrases.names_choices(statement) or marked:
                return phrases.choice_in(statement, self._finder.wording, marked=marked)
        return None

    def _against_text(self, solution: str) -> Grade:
        # A solution's point is a decimal point in any language.
        notation = ENGLISH if "." in solution else self._notation
        wanted = _as_mathematics(solution, self._prompt, notation)
        by_value = wanted and self._against_value(wanted)
        # Outside a box, a letter alone is no mathematics, so it is looked for as a word too.
        if by_value and (by_value.final or not _plain_text(solution).isalpha()):
            return by_value
        return self._against_phrase(_plain_text(solution))

    def _against_value(self, wanted: Value) -> Grade:
        found = self._finder.of_value()
        if found is None or found.value is None:
            return Grade(None, False)
        text = self._plain.of(found.value)
        after = self._plain.text[found.value.end : found.value.end + 20]
        ends = [text] if "=" in wanted.text else [result_of(text, self._prompt)]
        if exact := self._before_approximation(found.value):
            ends.append(exact)
        read = _read_listed if found.statement in self._plain.boxes else read_value
        values = [read(end, after, self._notation) for end in ends]
        right = any(is_solution(value, wanted, self._prompt, self._notation) for value in values)
        return Grade(values[0].text or None, right)

    def _before_approximation(self, value: Span) -> str | None:
        """The 5√2 of "5√2 ≈ 7.07"."""
        head, equals, decimal = self._plain.of(value).rpartition("=")
        if not equals or read_value(decimal).number is None:
            return None
        sign = self._plain.in_reply(Span(value.start + len(head), value.start + len(head) + 1))
        exact = result_of(head, self._prompt)
        return None if self._text[sign.start] == "=" or is_sum(exact) else exact

    def _against_phrase(self, phrase: str) -> Grade:
        opposite = english.OPPOSITES.get(phrase.lower())
        # The first sentence stands if it is a yes or a no, or if the last only says more about it.
        stands = opposite or english.ABOUT_IT.match(self._last)
        for statement, _ in self._statements if stands else self._statements[:1]:
            for said in filter(None, (phrase, opposite)):
                if phrases.states(statement, said, self._finder.wording):
                    return Grade(statement, said == phrase)
        return Grade(self._last or None, False)


def _grade_choice(chosen: str, beside: str, options: dict[str, str], solution: str) -> Grade:
    # "(B) 48" contradicts itself where 48 is another choice's text.
    meant = [letter for letter, text in options.items() if beside and same_value(beside, text)]
    if meant and chosen not in meant:
        return Grade(None, False)
    letter = phrases.letter_of(_plain_text(solution))
    if letter or chosen not in options:
        return Grade(chosen, chosen == letter)
    return Grade(chosen, same_value(options[chosen], solution))
