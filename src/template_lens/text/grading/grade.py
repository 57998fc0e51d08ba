"""An answer's final value, and whether it is the solution."""

import json
import re
from fractions import Fraction
from typing import NamedTuple

from template_lens.text.arithmetic.numbers import Number, decimal_places, find_numbers, matches
from template_lens.text.thinking import thinking_length

# A base model goes on to invent the next problem.
_NEXT_PROBLEM = re.compile(r"\n\s*(?:Question|Q|Problem):")
_MARKED = re.compile(
    r"(?m)^####(?![#]|[ \t]*(?:Step|\d+\.[ \t]))[ \t]*(.+)"
    r"|\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}"
    r"|(?i:\banswer\b[^.\n:=]{0,30}?(?:\bis\b:?|:))[\s*]*(?=((?:[^.\n]|\.(?=\d)){1,200}))"
)
_EQUALS = re.compile(r"=|\bequals\b|\bequal to\b")
# "Answer: Hana has 14 marbles and ..." opens the reasoning, and states no value.
_OPENS_WITH_PROSE = re.compile(r"\W*[^\W\d]+\s+[^\W\d]")
_LATEX_FRACTION = re.compile(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}")
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_MINUS_BEFORE = re.compile(r"(?:^|[\s=(:{$*])[-−][$€£¥]?$")
_NUMERIC_SOLUTION = re.compile(r"[-−$€£¥\s]*#\s*%?(?:\s+[^\W\d]+){0,3}\.?")


class Value(NamedTuple):
    text: str
    number: Fraction | None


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


def final_value(answer: str, prompt: str = "", context: str = "") -> Final | None:
    start = thinking_length(answer, context or prompt)
    reply = _NEXT_PROBLEM.split(answer[start:])[0]
    found = final_number(reply, prompt)
    if found is None:
        return None
    digits = found.text.strip("-%")
    start += max(reply.rfind(digits), 0)
    return Final(found.text, start, start + len(digits), found.number, bool(_marked(reply)))


def same_value(value: str, solution: str) -> bool:
    return grade(f"#### {value}", solution).right


def either(solutions: list[str]) -> str:
    return solutions[0] if len(set(solutions)) == 1 else json.dumps(solutions, ensure_ascii=False)


def is_solved(answer: str, solution: str | None, prompt: str, context: str = "") -> bool | None:
    """Whether the reply, after any thinking, reaches the solution. None without a solution."""
    if solution is None:
        return None
    return grade(answer, solution, prompt, context).right


def grade(answer: str, solution: str, prompt: str = "", context: str = "") -> Grade:
    reply = answer[thinking_length(answer, context or prompt) :]
    if solution.startswith('["'):
        return max((grade(reply, one) for one in json.loads(solution)), key=lambda g: g.right)
    reply = _NEXT_PROBLEM.split(reply.strip())[0]
    wanted = read_solution(solution)
    if wanted.number is None:
        return _grade_text(reply, wanted.text)
    final = final_number(reply, prompt)
    if final is None:
        return Grade(None, False)
    shares = [final]
    if final.text.endswith("%") and final.number is not None:
        shares.append(Value("", final.number / 100))
    return Grade(final.text, any(same_number(value, wanted) for value in shares))


def read_solution(solution: str) -> Value:
    """A data set's solution: a number, perhaps with its sign and unit, or else a text."""
    text = _without_latex(solution.strip())
    numbers = _numbers(text)
    if len(numbers) == 1:
        (number,) = numbers
        if _NUMERIC_SOLUTION.fullmatch(f"{text[: number.start]}#{text[number.end :]}"):
            return _value(number, text)
    if re.fullmatch(r"-?\d(?:\.\d{1,20})?[eE][-+]?\d{1,2}", text):
        return Value("", Fraction(text))
    return Value(text, None)


def same_number(one: Value, other: Value) -> bool:
    """Equal, or one is the other rounded to two places or more: 0.67 for 2/3, but not 0.7."""
    if one.number is None or other.number is None:
        return False
    if abs(one.number - other.number) <= max(Fraction(1), abs(other.number)) / 10**12:
        return True
    return any(
        decimal_places(text := short.text.rstrip("%")) >= 2 and matches(exact, text, rounded)
        for short, rounded, exact in (
            (one, one.number, other.number),
            (other, other.number, one.number),
        )
    )


def final_number(reply: str, prompt: str = "") -> Value | None:
    """The number that is marked as the answer, or else the one that the reply ends on."""
    for marked in reversed(_marked(reply)):
        text = _EQUALS.split(_without_latex(marked))[-1]
        numbers = _numbers(text)
        if numbers and not _OPENS_WITH_PROSE.match(text[: numbers[0].start]):
            return _value(numbers[0], text)
    given = {number.value for number in find_numbers(prompt)}
    for sentence in reversed(_SENTENCE_END.split(_without_latex(reply))):
        text = _EQUALS.split(sentence)[-1]
        # A closing remark may speak of "this one" or "the two dogs".
        numbers = [
            n for n in _numbers(text) if not n.text[0].isalpha() or n.value not in {1, *given}
        ]
        if numbers:
            # In "she has 37 marbles after winning 23", the 23 only repeats the question.
            new = [number for number in numbers if number.value not in given]
            return _value(numbers[0] if text != sentence else (new or numbers)[-1], text)
    return None


def _grade_text(reply: str, solution: str) -> Grade:
    wanted = _terms(solution)
    if marked := _marked(reply):
        final = _without_latex(marked[-1]).strip()
        found = _terms(final)
        # "yes, he is" gives "yes", but "x + 1" does not give "x".
        goes_on = len(found) > len(wanted) and found[len(wanted)].isalpha()
        right = found == wanted or (goes_on and found[: len(wanted)] == wanted)
        if right or len(found) <= len(wanted) + 2:
            return Grade(final, right)
    sentences = [text.strip() for text in _SENTENCE_END.split(reply) if _terms(text)]
    if not sentences:
        return Grade(None, False)
    if wanted in (["yes"], ["no"]) and _terms(sentences[0])[0] in ("yes", "no"):
        return Grade(sentences[0], _terms(sentences[0])[:1] == wanted)
    return Grade(sentences[-1], _terms(sentences[-1])[-len(wanted) :] == wanted)


def _terms(text: str) -> list[str]:
    """The words and signs, without letter case, quotes, emphasis and punctuation."""
    return re.findall(r"\w+|[-+/^=<>]", text.casefold())


def _marked(reply: str) -> list[str]:
    return [match[match.lastindex or 0] for match in _MARKED.finditer(reply)]


def _without_latex(text: str) -> str:
    text = _LATEX_FRACTION.sub(r"\1/\2", re.sub(r"(?<=\d)(?=\\[dt]?frac)", " ", text))
    return text.replace("{,}", ",").replace("\\$", "$").replace("\\%", "%")


def _numbers(text: str) -> list[Number]:
    """The numbers of a text, where a mixed number such as "2 1/2" is one."""
    numbers: list[Number] = []
    for number in find_numbers(text):
        whole = numbers[-1] if numbers else None
        is_part = "/" in number.text and number.value < 1
        if whole and is_part and whole.text.isdigit() and text[whole.end : number.start].isspace():
            spelled = text[whole.start : number.end]
            numbers[-1] = Number(whole.start, number.end, spelled, whole.value + number.value)
        else:
            numbers.append(number)
    return numbers


def _value(number: Number, text: str) -> Value:
    percent = "%" * text[number.end :].lstrip().startswith("%")
    if _MINUS_BEFORE.search(text[max(0, number.start - 3) : number.start]):
        return Value(f"-{number.text}{percent}", -number.value)
    return Value(number.text + percent, number.value)
