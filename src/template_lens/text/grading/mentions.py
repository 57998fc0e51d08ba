"""The values that a reply mentions, and which one a sentence gives as its result."""

import re
from bisect import bisect_right
from collections.abc import Callable
from fractions import Fraction

from template_lens.text.arithmetic.notation import Notation
from template_lens.text.arithmetic.numbers import find_numbers
from template_lens.text.arithmetic.scales import scale_between
from template_lens.text.english import conclusions as wording
from template_lens.text.grading.expressions import find_expressions
from template_lens.text.grading.plain import Plain, Span
from template_lens.text.grading.values import MAX_LENGTH, is_sum, read_value, unit_of

# How far the wording around a value is read, and the most values that are weighed in a sentence.
_NEAR, _MOST = 60, 40
_COMPARISON = re.compile(r"[\d.,]+ ?[<>] ?[\d.,]+")


class Mentions:
    def __init__(self, plain: Plain, prompt: str, notation: Notation) -> None:
        self._plain, self._text, self._prompt, self._notation = plain, plain.text, prompt, notation
        self.given = {number.value for number in find_numbers(prompt, notation)}

    def chosen(self, sentence: Span, values: list[Span], *, named: bool) -> Span | None:
        """The one value that a sentence gives as its result."""
        values = [value for value in values if not self.is_denied(value)]
        values = [value for value in values if not self._is_aside(value)] or values
        if not values:
            return None
        values = self._without_reasons(values, sentence)
        opens = named and self.opens(sentence, values[0])
        clauses = list(wording.NEW_CLAUSE.finditer(self._text, values[0].end, values[-1].start))
        if clauses and opens and not any(clause[0].lower() == wording.BUT for clause in clauses):
            values = [value for value in values if value.start < clauses[0].start()]
        elif clauses:
            values = [value for value in values if value.start >= clauses[-1].end()]
        results = [value for value in values if self._is_result(value)]
        bold = [value for value in values if self.is_bold(value)]
        if results and not (bold and bold[-1].start > results[-1].start):
            values = results[-1:]
        elif opens and all(map(self._is_in_passing, values[1:])):
            values = values[:1]
        value = self._likeliest(bold if len(values) > 1 and bold else values, sentence)
        return None if value is None or self.is_bound(value) else value

    def _without_reasons(self, values: list[Span], sentence: Span) -> list[Span]:
        """In "37 after she wins 23" and "37, because 37 - 23 = 14", the 37."""
        reason = wording.REASON.search(self._text, values[0].end, sentence.end)
        if reason is None or wording.NEW_CLAUSE.search(self._text, reason.end(), sentence.end):
            return values
        main = [value for value in values if value.start < reason.start()]
        works_on = any(map(self._is_result, values[len(main) :]))
        is_given = all(self.number(value) in self.given for value in main)
        is_undone = is_sum(self._plain.of(main[-1])) and len(values) > len(main)
        if is_undone or (works_on and (is_given or not wording.BECAUSE.match(reason[0]))):
            return values
        return values if all(map(self._is_in_passing, main)) else main

    def _likeliest(self, values: list[Span], sentence: Span) -> Span | None:
        """Of several values, the one that is left once those that are less likely are dropped."""
        asked = wording.ASKED_FOR.findall(self._prompt)[-1:]
        last_result = self._last_result(sentence)
        tests: tuple[Callable[[Span], bool], ...] = (
            lambda value: self.number(value) not in self.given,
            lambda value: self.number(value) in last_result,
            lambda value: not self._is_in_passing(value),
            lambda value: bool(wording.GIVES.search(self._before(value))),
            lambda value: any(self._after(value).strip().startswith(noun) for noun in asked),
        )
        for test in tests if 1 < len(values) <= _MOST else ():
            values = list(filter(test, values)) or values
        return values[-1] if len({self._plain.of(value) for value in values}) == 1 else None

    def _last_result(self, sentence: Span) -> list[Fraction]:
        at = self._text.rfind("=", max(sentence.start - MAX_LENGTH, 0), sentence.start)
        numbers = find_numbers(self._text[at : at + _NEAR], self._notation) if at >= 0 else []
        return [number.value for number in numbers[:1]]

    def among(self, within: Span) -> list[Span]:
        """The expressions, with those that are offered together as one: "3 or 4", "1 h 5 min"."""
        values: list[Span] = []
        last = within
        for value in find_expressions(self._text, within):
            gap = self._text[last.end : value.start] if values else ""
            unit = wording.AMONG_PARTS.fullmatch(gap)
            units = (unit_of(gap), unit_of(self._after(value)) or self._plain.of(value) == "1/2")
            are_parts = unit and all(units) and units[0] != units[1]
            is_listed = wording.TOGETHER.fullmatch(gap) and not self._ends_clause(last, gap, value)
            if values and (are_parts or is_listed):
                values[-1] = Span(values[-1].start, value.end)
            else:
                values.append(value)
            last = value
        return values

    def _ends_clause(self, before: Span, gap: str, value: Span) -> bool:
        """Whether a comma or a word parts two steps: "3 + 4 = 7 and 7 × 2 = 14", "3 + 4, or 7"."""
        has_working = re.search(r"\d.*=", self._plain.of(value)[:_NEAR])
        if wording.THAT_IS.search(gap) and is_sum(self._plain.of(before).strip("()")):
            return True
        is_opening = "," in gap and self._is_in_passing(before) and not self.is_bold(before)
        return not wording.WAVERS.search(gap) and bool(has_working or is_opening)

    def opens(self, statement: Span, value: Span) -> bool:
        return bool(wording.LEAD_IN.fullmatch(self._text, statement.start, value.start))

    def is_stated(self, statement: Span, value: Span) -> bool:
        """Whether the words before it give it, as "close to" and "the day after" do not."""
        lead = self._text[max(statement.start, value.start - MAX_LENGTH) : value.start]
        is_given = self._is_result(value) or self.opens(statement, value)
        return is_given or bool(wording.STATES.fullmatch(lead))

    def around(self, box: Span) -> Span:
        """A box's value with what stands against it outside the box, as in -[3] or [3]√2."""
        before, after = self._before(box), self._after(box)
        start = box.start - before.endswith(("-", "±", "^", "/", "√"))
        if not re.match(r"[\\^/!π√\w]", after) and scale_between("", after) == 1:
            return Span(start, box.end)
        line = Span(box.start, box.end + len(re.split("[=\n]", after)[0]))
        ends = (own.end for own in find_expressions(self._text, line) if own.start < box.end)
        return Span(start, max([box.end, *ends]))

    def _is_result(self, value: Span) -> bool:
        before = self._before(value)
        is_after = before.rstrip().endswith("=") or wording.THAT_IS.search(before)
        return "=" in self._plain.of(value) or bool(is_after)

    def _is_aside(self, value: Span) -> bool:
        """Whether it stands in brackets, after other words."""
        before = self._before(value)
        text = self._plain.of(value)
        is_wrapped = text.startswith("(") and text.endswith(")") and "," not in text
        return is_wrapped or before.rfind(" (") > before.rfind(")")

    def is_bold(self, value: Span) -> bool:
        index = bisect_right(self._plain.bold, (value.end - 1, len(self._text)))
        return index > 0 and value.start < self._plain.bold[index - 1].end

    def is_denied(self, value: Span) -> bool:
        before, after = self._before(value), self._after(value)
        is_either = before.rstrip().lower().endswith(" either")
        return not is_either and bool(
            wording.DENIED.search(before) or wording.IS_DENIED.match(after)
        )

    def is_bound(self, value: Span) -> bool:
        before, after = self._before(value), self._after(value)
        return bool(wording.BOUNDED.search(before) or wording.OPEN_ENDED.match(after))

    def _is_in_passing(self, value: Span) -> bool:
        return not self._is_result(value) and bool(wording.IN_PASSING.search(self._before(value)))

    def is_repeated(self, value: Span) -> bool:
        """Whether it only recalls the question, as in "that includes the 23 that she won"."""
        return self.number(value) in self.given and self._is_in_passing(value)

    def is_mere_word(self, value: Span) -> bool:
        """A closing remark may speak of "this one", of its "2 steps", or of "37 > 14"."""
        if _COMPARISON.fullmatch(self._plain.of(value)):
            return True
        start, end = self._plain.in_reply(value)
        is_one = self._plain.of(value) == "1" and end - start == len("one")
        work = wording.ABOUT_THE_WORK.match(self._after(value))
        return (is_one and not wording.COUNTS_ONE.search(self._before(value))) or bool(
            work and work[1][:4] not in self._prompt and not self._is_result(value)
        )

    def number(self, value: Span) -> Fraction | None:
        return read_value(self._plain.of(value).rpartition("=")[2], "", self._notation).number

    def _before(self, value: Span) -> str:
        return self._text[max(value.start - _NEAR, 0) : value.start]

    def _after(self, value: Span) -> str:
        return self._text[value.end : value.end + _NEAR]
