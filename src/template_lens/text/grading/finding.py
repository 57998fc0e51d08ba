"""Finding where a reply gives its answer, in time that is linear in its length.

1. Leave out a next problem that a base model goes on to invent.
2. Take the last place that names the answer: a box, a `####` line, "the answer is", "Answer:".
3. Where there is none, or the reply then thinks again, take the value on which it ends.

A value that is denied, only a bound, or one of several that fit equally, is no answer.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from template_lens.text.arithmetic.notation import Notation
from template_lens.text.arithmetic.numbers import find_numbers
from template_lens.text.english import conclusions as wording
from template_lens.text.grading.mentions import Mentions
from template_lens.text.grading.plain import Plain, Span
from template_lens.text.grading.values import MAX_LENGTH, is_sum

_NEXT_PROBLEM = re.compile(
    rf"(?m)(?<![^\s#])(?=[A-Z\[])"
    rf"(?:{wording.NEXT_PROBLEM}(?::|(?<=\d)\.|(?<=\d) ?$)|\[Question\])"
)
_SENTENCE_END = re.compile(r"(?<!\.\.)[.?](?=\s|\Z)|[\n。]")
_HASHES = re.compile(r"(?<!#)####(?!#) ?")
_LAST_LINE = re.compile(r"(?<!#)#### ?-?[\d,.]*\d ?\n")
_WORD = re.compile(r"[^\W\d_]{2,}")
_NOT_SPACE = re.compile(r"[^\s:]")
# How far the wording around a value is read, and how many places are tried from the end.
_NEAR, _TRIES = 60, 40


class Conclusion(NamedTuple):
    """The box or the sentence that gives the answer, and the value in it if there is one."""

    statement: Span
    value: Span | None
    # Whether the reply names it as its answer, and does not merely end on it.
    marked: bool


class Finder:
    def __init__(self, plain: Plain, prompt: str, notation: Notation) -> None:
        self._plain, self._text, self._prompt, self._notation = plain, plain.text, prompt, notation
        self._mentions = Mentions(plain, prompt, notation)
        self._breaks = [found.end() for found in _SENTENCE_END.finditer(self._text)]

    def of_value(self) -> Conclusion | None:
        """The conclusion of a reply that should give a number or an expression."""
        return self._concluded(self._before_next_problem(self._ended_on))

    def of_text(self) -> list[Conclusion]:
        """Where a reply that should give a word, a phrase or a choice may give it, best first."""
        reply = self._before_next_problem(lambda before: any(self._sentences(before)))
        named = self._last_named(reply)
        if named and not self._second_thought(named, reply):
            return [named]
        sentences = [own for own in self._sentences(reply) if not self._is_remark(own)]
        # A question may be answered first, and explained after.
        is_steady = len(sentences) > 1 and not wording.SECOND_THOUGHT.search(
            self._text, sentences[-1].end, reply.end
        )
        ends = [sentences[0], sentences[-1]] if is_steady else sentences[:1]
        return [Conclusion(sentence, None, False) for sentence in ends]

    def _sentences(self, within: Span) -> Iterator[Span]:
        """The sentences that hold a letter or a digit, from the last to the first."""
        end = within.end
        while end > within.start:
            index = bisect_right(self._breaks, end - 1)
            start = max(self._breaks[index - 1] if index else 0, within.start)
            if any(map(str.isalnum, self._text[start:end])) or "π" in self._text[start:end]:
                yield self._stripped(start, end)
            end = start

    def _before_next_problem(self, has_answer: Callable[[Span], object]) -> Span:
        # GSM8K's last line ends a reply, unless the reply thinks again.
        line = _LAST_LINE.search(self._text)
        is_last = line and not wording.SECOND_THOUGHT.search(self._text, line.end())
        end = line.end() if line and is_last else len(self._text)
        for heading in islice(_NEXT_PROBLEM.finditer(self._text, 0, end), _TRIES):
            before = Span(0, heading.start())
            if self._last_named(before) or (not self._restates(heading) and has_answer(before)):
                return before
        return Span(0, end)

    def _restates(self, heading: re.Match[str]) -> bool:
        line = self._text[heading.end() : heading.end() + MAX_LENGTH].strip().partition("\n")[0]
        numbers = {number.value for number in find_numbers(line, self._notation)}
        has_same_words = line and line[:20].casefold() in self._prompt.casefold()
        return numbers <= self._mentions.given and bool(has_same_words or len(numbers) > 1)

    def _concluded(self, within: Span) -> Conclusion | None:
        named = self._last_named(within)
        if named is None:
            return self._ended_on(within)
        if thought := self._second_thought(named, within):
            later = self._ended_on(Span(thought.end(), within.end), named.value)
            is_retracted = wording.RETRACTION.search(self._text, thought.start(), within.end)
            if later and wording.OBJECTION.fullmatch(thought[0]) and not is_retracted:
                is_same = later.value and named.value and self._are_same(later.value, named.value)
                return named if is_same else named._replace(value=None)
            return later or (named._replace(value=None) if is_retracted else named)
        statement = self._plain.of(named.statement)
        if named.value is None and len(_WORD.findall(statement)) > 3:
            # "The answer is the sum of both" leads on to the sum.
            return self._ended_on(Span(named.statement.end, within.end)) or named
        return named

    def _are_same(self, one: Span, other: Span) -> bool:
        numbers = self._mentions.number(one), self._mentions.number(other)
        texts = {self._plain.of(own).rpartition("=")[2].replace(" ", "") for own in (one, other)}
        return len(texts) == 1 or (numbers[0] is not None and numbers[0] == numbers[1])

    def _second_thought(self, named: Conclusion, within: Span) -> re.Match[str] | None:
        after = named.value.end if named.value else named.statement.end
        return wording.SECOND_THOUGHT.search(
            self._text, after, within.end
        ) or wording.RETRACTION.search(self._text, after, within.end)

    # Places that name the answer.

    def _last_named(self, within: Span) -> Conclusion | None:
        boxes = [box for box in self._plain.boxes if within.start <= box.start <= within.end]
        boxed = self._boxed(boxes[-_TRIES:], within)
        after = Span(boxed.statement.end, within.end) if boxed else within
        places = [
            found
            for pattern in (_HASHES, wording.ANSWER_IS, wording.ANSWER_LABEL)
            for found in pattern.finditer(self._text, *after)
        ]
        places.sort(key=lambda place: -place.end())
        announced = (self._announced(place, within) for place in places[:_TRIES])
        named = next(filter(None, announced), None)
        if named is None or boxed is None or self._second_thought(boxed, within):
            return named or boxed
        if boxed.value is None or (named.value and self._are_same(boxed.value, named.value)):
            return named
        # A box outranks a sentence that gives no value, and contradicts one that gives another.
        return named._replace(value=None) if named.value else boxed

    def _boxed(self, boxes: list[Span], within: Span) -> Conclusion | None:
        # An empty box is an instruction repeated, unless the reply is cut off in it.
        boxes = [
            box for box in boxes if self._plain.of(box).strip() or box.start >= within.end - 20
        ]
        if not boxes:
            return None
        last = self._stripped(*boxes[-1])
        if not self._plain.of(last):
            return Conclusion(last, None, True)
        whole = last
        for box in reversed(boxes[:-1]):
            gap = self._text[box.end : whole.start]
            is_beside = 0 < len(gap.strip()) < _NEAR and not _SENTENCE_END.search(gap.strip())
            if not is_beside or "=" in gap.replace(" ", "")[:1] or wording.NEW_CLAUSE.search(gap):
                break
            if self._plain.of(box).strip() != self._plain.of(last):
                whole = Span(box.start, whole.end)
        values = self._mentions.among(whole)
        is_prose = len(_WORD.findall(re.sub(r"\\\w+", "", self._plain.of(whole)))) > 3
        if whole == last and is_prose and "\\begin" not in self._plain.of(whole):
            ending = self._concluded_in_box(whole)
            return ending._replace(marked=True) if ending else Conclusion(whole, None, True)
        mentions = self._mentions
        if not values or not mentions.is_stated(whole, values[0]):
            return Conclusion(whole, None, True)
        value = mentions.around(Span(values[0].start, values[-1].end))
        is_unsure = mentions.is_denied(value) or mentions.is_bound(value)
        return Conclusion(whole, None if is_unsure else value, True)

    def _concluded_in_box(self, box: Span) -> Conclusion | None:
        places = list(wording.ANSWER_IS.finditer(self._text, *box))
        return (self._announced(places[-1], box) if places else None) or self._ended_on(box)

    def _announced(self, place: re.Match[str], within: Span) -> Conclusion | None:
        is_line = place.re is _HASHES
        first = _NOT_SPACE.search(self._text, place.end(), within.end)
        if first is None or (is_line and "\n" in self._text[place.end() : first.start()]):
            return None
        sentence = self._sentence_at(first.start(), within)
        statement = Span(first.start(), max(sentence.end, first.end()))
        text = self._plain.of(statement)
        values = self._mentions.among(statement)
        opens = bool(values) and self._mentions.opens(statement, values[0])
        words = len(_WORD.findall(text))
        if wording.COMMENT.match(text) or wording.ANSWER_LABEL.fullmatch(f"{text.rstrip(':')}:"):
            return None
        if place.re is wording.ANSWER_IS:
            is_named = not self._is_remark(self._sentence_at(place.start(), within))
        elif not any(self._sentences(Span(statement.end, within.end))):
            is_named = not is_line or words <= 3
        elif is_line:
            # Otherwise it is a heading.
            is_named = opens and words <= 1
        else:
            # Before any working, "Answer:" may open the reasoning.
            is_first = not any(self._sentences(Span(within.start, place.start())))
            is_short = words <= 2 and "=" not in text and (opens or not values)
            is_stressed = wording.SAYS_FINAL.search(place[0]) or any(
                map(self._mentions.is_bold, values)
            )
            is_named = is_short or not is_first or bool(is_stressed)
        if not is_named:
            return None
        value = self._mentions.chosen(statement, values, named=True)
        if place.re is wording.ANSWER_IS:
            if wording.DISBELIEF.search(self._text[max(place.start() - _NEAR, 0) : place.start()]):
                return Conclusion(Span(statement.end, statement.end), None, True)
            if value and not self._mentions.is_stated(statement, value):
                value = None
        return Conclusion(statement, value, True)

    # The value on which a text ends.

    def _ended_on(self, within: Span, earlier: Span | None = None) -> Conclusion | None:
        """`earlier` is an answer before this text. None where that one stands."""
        found = self._last_said(within, or_in_passing=earlier is None)
        if found is None or "=" not in self._plain.of(found.statement):
            return found
        if (check := self._check_before(found.statement, within)) is None:
            return found
        # After a check that is done, a new result goes on with the work.
        is_done = "=" in self._text[check.start : found.statement.start]
        if (
            is_done
            and found.value
            and self._mentions.number(found.value) not in self._mentions.given
        ):
            return found
        checked = self._last_said(Span(within.start, check.start), or_in_passing=False)
        value = checked.value if checked else earlier
        numbers = find_numbers(self._text[check.start : found.statement.end], self._notation)
        is_confirmed = value and self._mentions.number(value) in {n.value for n in numbers}
        return checked if is_confirmed else found

    def _last_said(self, within: Span, *, or_in_passing: bool) -> Conclusion | None:
        mentions, passed_over = self._mentions, None
        for sentence in islice(self._sentences(within), _TRIES):
            values = [v for v in mentions.among(sentence) if not mentions.is_mere_word(v)]
            if not values and self._goes_on(sentence):
                return Conclusion(sentence, None, False)
            if not values:
                continue
            value = mentions.chosen(sentence, values, named=False)
            # A reply that stops at "14 + 23" has not got there.
            is_undone = value and is_sum(self._plain.of(value).rpartition("=")[2].strip())
            found = Conclusion(sentence, None if is_undone else value, False)
            if not self._is_remark(sentence) and not all(map(mentions.is_repeated, values)):
                return found
            passed_over = passed_over or found
        return passed_over if or_in_passing else None

    def _goes_on(self, sentence: Span) -> bool:
        """Whether the reply is cut off as it begins another step."""
        is_cut = not self._text[sentence.end : sentence.end + _NEAR].strip(" :\n")
        return is_cut and bool(wording.GOES_ON.match(self._text, *sentence))

    def _check_before(self, sentence: Span, within: Span) -> Span | None:
        """The sentence that opens a check of the answer, if this one belongs to it."""
        near = zip(self._sentences(Span(within.start, sentence.end)), range(3), strict=False)
        return next((own for own, _ in near if wording.CHECK.match(self._text, *own)), None)

    def _is_remark(self, sentence: Span) -> bool:
        text = self._text[sentence.start : min(sentence.end, sentence.start + MAX_LENGTH)]
        return bool(wording.REMARK.match(text) or wording.SUPPOSITION.search(text))

    def _sentence_at(self, at: int, within: Span) -> Span:
        index = bisect_right(self._breaks, at)
        start = self._breaks[index - 1] if index else 0
        end = self._breaks[index] if index < len(self._breaks) else within.end
        return self._stripped(max(start, within.start), min(end, within.end))

    def _stripped(self, start: int, end: int) -> Span:
        text = self._text[start:end]
        kept = text.rstrip().removesuffix("。").rstrip()
        kept = kept if kept.endswith("...") else kept.removesuffix(".")
        return Span(start + len(kept) - len(kept.lstrip()), start + len(kept))
