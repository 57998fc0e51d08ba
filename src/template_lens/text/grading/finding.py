"""Finding where a reply gives its answer, in time that is linear in its length.

1. Leave out a next problem that a base model goes on to invent.
2. Take the last place that names the answer: a box, a `####` line, "the answer is", "Answer:".
3. Where there is none, or the reply then thinks again, take the value on which it ends.
4. What follows must leave that value standing.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from template_lens.text.arithmetic.notation import Notation
from template_lens.text.arithmetic.numbers import find_numbers
from template_lens.text.english import conclusions as english
from template_lens.text.grading.plain import Plain, Span
from template_lens.text.grading.sentences import Sentences, find_mathematics
from template_lens.text.grading.values import MAX_LENGTH, is_sum

_NEXT_PROBLEM = re.compile(
    rf"(?m)(?<![^\s#])(?=[A-Z\[])"
    rf"(?:{english.NEXT_PROBLEM}(?::|(?<=\d)\.|(?<=\d) ?$)|\[Question\])"
)
_SENTENCE_END = re.compile(
    r"(?<!\.\.)(?<!\bMr)(?<!\b(?:Mrs|lbs))(?<!\b[DM][rs])[.?](?=\s|\Z)|[\n。]"
)
_HASHES = re.compile(r"(?<!#)####(?!#) ?")
_LAST_LINE = re.compile(r"(?<!#)#### ?-?[\d,.]*\d ?\n")
_WORD = re.compile(r"(?<![\\\w])[^\W\d_]{2,}")
_SYMBOL = re.compile(r"-?[a-z]!?")
_NOT_SPACE = re.compile(r"[^\s:]")
# How far the wording beside a place is read, and how many places are tried from the end.
_NEAR, _TRIES = 60, 40
# After the answer, a sentence of no more words than this is about the answer.
_SHORT = 8


class Conclusion(NamedTuple):
    """The box or the sentence that gives the answer, and the value in it if there is one."""

    statement: Span
    value: Span | None
    # Whether the reply names it as its answer, and does not merely end on it.
    marked: bool


class Finder:
    def __init__(self, plain: Plain, prompt: str, notation: Notation) -> None:
        self._plain, self._text, self._prompt, self._notation = plain, plain.text, prompt, notation
        self._reader = Sentences(plain, prompt, notation)
        self._breaks = [found.end() for found in _SENTENCE_END.finditer(self._text)]
        self.wording = self._reader.wording

    def of_value(self) -> Conclusion | None:
        """The conclusion of a reply that should give a number or an expression."""
        reply = self._before_next_problem(self._ended_on)
        found = self._concluded(reply)
        return found._replace(value=None) if found and self._is_withdrawn(found, reply) else found

    def of_text(self) -> list[Conclusion]:
        """Where a reply that should give a word, a phrase or a choice may give it, best first."""
        reply = self._before_next_problem(lambda before: any(self._sentences(before)))
        named = self._last_named(reply)
        if named and not self._second_thought(named, reply):
            return [] if self._is_withdrawn(named, reply) else [named]
        sentences = [own for own in self._sentences(reply) if not self._is_remark(own)]
        ends = [Conclusion(own, None, False) for own in sentences[:1] + sentences[1:][-1:]]
        # A question may be answered first, and explained after.
        return ends[:1] if ends and self._second_thought(ends[-1], reply) else ends

    def _sentences(self, within: Span) -> Iterator[Span]:
        """The sentences that hold a letter or a digit, from the last to the first."""
        end = within.end
        while end > within.start:
            index = bisect_right(self._breaks, end - 1)
            start = max(self._breaks[index - 1] if index else 0, within.start)
            if any(map(str.isalnum, self._text[start:end])):
                yield self._stripped(start, end)
            end = start

    def _before_next_problem(self, has_answer: Callable[[Span], object]) -> Span:
        # GSM8K's last line ends a reply, unless the reply thinks again.
        line = _LAST_LINE.search(self._text)
        is_last = line and not english.SECOND_THOUGHT.search(self._text, line.end())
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
        return numbers <= self._reader.given and bool(has_same_words or len(numbers) > 1)

    def _concluded(self, within: Span) -> Conclusion | None:
        named = self._last_named(within)
        if named is None:
            return self._ended_on(within)
        if thought := self._second_thought(named, within):
            later = self._ended_on(Span(thought.start(), within.end), named.value)
            if later and thought[1]:
                return named if self._agree(named, later) else named._replace(value=None)
            return later or named
        if named.value is None and len(_WORD.findall(self._plain.of(named.statement))) > 3:
            # "The answer is the sum of both" leads on to the sum.
            return self._ended_on(Span(named.statement.end, within.end)) or named
        return named

    def _agree(self, one: Conclusion, other: Conclusion) -> bool:
        if one.value is None or other.value is None:
            return False
        values = one.value, other.value
        texts = {self._plain.of(own).rpartition("=")[2].replace(" ", "") for own in values}
        numbers = set(map(self._reader.number, values))
        return len(texts) == 1 or (len(numbers) == 1 and None not in numbers)

    def _second_thought(self, found: Conclusion, within: Span) -> re.Match[str] | None:
        after = (found.value or found.statement).end
        return english.SECOND_THOUGHT.search(self._text, after, within.end)

    def _is_withdrawn(self, found: Conclusion, within: Span) -> bool:
        """Whether the reply adds a comment that is not known to be harmless: "Just kidding".

        Where the value is all that the reply has to show, any other sentence is such a comment.
        """
        own = self._sentence_at(found.statement.end - 1, within)
        before = Span(within.start, own.start)
        others = list(islice(self._sentences(Span(own.end, within.end)), _TRIES))
        if found.marked or "=" in self._plain.of(own) or re.search(r"\d", self._plain.of(before)):
            others = [one for one in others if len(self._plain.of(one).split()) <= _SHORT]
        else:
            earlier = islice(self._sentences(before), _TRIES)
            others += [one for one in earlier if self._text.startswith(".", one.end)]
        comments = (self._reader.outline(one) for one in others if not self._is_remark(one))
        return any("#" not in text and not self.wording.is_closing(text) for text in comments)

    # Places that name the answer.

    def _last_named(self, within: Span) -> Conclusion | None:
        boxes = [box for box in self._plain.boxes if within.start <= box.start <= within.end]
        boxed = self._boxed(boxes[-_TRIES:], within)
        named = self._last_announced(Span(boxed.statement.end, within.end) if boxed else within)
        if named is None or boxed is None or self._second_thought(boxed, within):
            return named or boxed
        if boxed.value is None or self._agree(boxed, named):
            return named
        # A box outranks a sentence that gives no value, and contradicts one that gives another.
        return named._replace(value=None) if named.value else boxed

    def _boxed(self, boxes: list[Span], within: Span) -> Conclusion | None:
        # An empty box is an instruction repeated, unless the reply is cut off in it.
        boxes = [own for own in boxes if self._plain.of(own).strip() or own.end >= within.end - 20]
        if not boxes:
            return None
        last = whole = self._stripped(*boxes[-1])
        for box in reversed(boxes[:-1]):
            gap = self._text[box.end : whole.start].strip()
            is_apart = _SENTENCE_END.search(gap) or english.NEW_CLAUSE.search(gap)
            if is_apart or not 0 < len(gap) < _NEAR or gap.startswith("="):
                break
            if self._plain.of(box).strip() != self._plain.of(last):
                whole = Span(box.start, whole.end)
        sentence = self._sentence_at(whole.start, within)
        lead = self._reader.outline(Span(sentence.start, whole.start))
        is_introduced = english.INTRODUCES.search(lead)
        if not is_introduced and not self.wording.leaves_standing(f"{lead}@", is_free=True):
            return Conclusion(Span(whole.end, whole.end), None, True)
        values = find_mathematics(self._text, whole, self._prompt)
        if not values:
            is_symbol = _SYMBOL.fullmatch(self._plain.of(whole))
            return Conclusion(whole, whole if is_symbol else None, True)
        if whole == last and len(_WORD.findall(self._reader.outline(whole))) > 3:
            found = self._last_announced(whole) or self._ended_on(whole)
            return Conclusion(whole, found.value if found else None, True)
        value = self._with_surroundings(Span(values[0].start, values[-1].end), sentence)
        is_stated = self._reader.opens(whole, values[0]) or self.wording.states(
            self._reader.outline(Span(whole.start, value.end), value), is_named=True
        )
        return Conclusion(whole, value if is_stated else None, True)

    def _with_surroundings(self, value: Span, sentence: Span) -> Span:
        """A box's value with what stands against it outside the box, as in -[3] or [3]√2."""
        start = value.start - self._text.endswith(("-", "±", "^", "/", "√"), 0, value.start)
        rest = self._text[value.end : max(value.end, sentence.end)]
        rest = re.split(r"=|\A \d|\\pmod", rest)[0]
        around = find_mathematics(
            self._text, Span(value.start, value.end + len(rest)), self._prompt
        )
        return Span(start, max([value.end, *(own.end for own in around if own.start < value.end)]))

    def _last_announced(self, within: Span) -> Conclusion | None:
        patterns = (_HASHES, english.ANSWER_IS, english.ANSWER_LABEL)
        places = [found for pattern in patterns for found in pattern.finditer(self._text, *within)]
        places.sort(key=lambda place: -place.end())
        announced = (self._announced(place, within) for place in places[:_TRIES])
        return next(filter(None, announced), None)

    def _announced(self, place: re.Match[str], within: Span) -> Conclusion | None:
        first = _NOT_SPACE.search(self._text, place.end(), within.end)
        if first is None:
            return None
        end = self._sentence_at(first.start(), within).end
        statement = Span(first.start(), max(end, first.end()))
        if not self._names(place, statement, within):
            return None
        if place.re is not _HASHES:
            lead = Span(self._sentence_at(place.start(), within).start, place.start())
            clause = english.NEW_CLAUSE.split(self._reader.outline(lead))[-1]
            own_words = re.split("[,:]", clause)[-1].replace("-", "")
            if self.wording.has_logic(clause) or not self.wording.states(own_words):
                return Conclusion(Span(statement.end, statement.end), None, True)
        return Conclusion(statement, self._reader.given_by(statement, is_named=True), True)

    def _names(self, place: re.Match[str], statement: Span, within: Span) -> bool:
        """Whether what follows a place is the answer, and no heading, comment or first step."""
        text = self._plain.of(statement)
        if english.DESCRIBES.match(text) or english.ANSWER_LABEL.fullmatch(f"{text.rstrip(':')}:"):
            return False
        if place.re is english.ANSWER_IS:
            return not self._is_remark(self._sentence_at(place.start(), within))
        values = self._reader.values_in(statement)
        opens = bool(values) and self._reader.opens(statement, values[0])
        words = len(_WORD.findall(text))
        is_last = not any(self._sentences(Span(statement.end, within.end)))
        if place.re is _HASHES:
            is_on_line = "\n" not in self._text[place.end() : statement.start]
            return is_on_line and (words <= 3 if is_last else opens and words <= 1)
        is_first = not any(self._sentences(Span(0, place.start())))
        is_short = words <= 2 and "=" not in text and (opens or not values)
        is_bold = any(statement.start <= bold.start < statement.end for bold in self._plain.bold)
        return is_last or is_short or is_bold or not is_first or "final" in place[0].lower()

    # The value on which a text ends.

    def _ended_on(self, within: Span, earlier: Span | None = None) -> Conclusion | None:
        """`earlier` is an answer before this text. None where that one stands."""
        found = self._last_said(within, or_in_passing=earlier is None)
        if found is None or "=" not in self._plain.of(found.statement):
            return found
        near = islice(self._sentences(Span(within.start, found.statement.end)), 3)
        check = next((own for own in near if english.CHECK.match(self._text, *own)), None)
        if check is None:
            return found
        # After a check that is done, a new result goes on with the work.
        is_done = "=" in self._text[check.start : found.statement.start]
        if is_done and found.value and self._reader.number(found.value) not in self._reader.given:
            return found
        checked = self._last_said(Span(within.start, check.start), or_in_passing=False)
        value = checked.value if checked else earlier
        numbers = find_numbers(self._text[check.start : found.statement.end], self._notation)
        is_confirmed = value and self._reader.number(value) in {n.value for n in numbers}
        return checked if is_confirmed else found

    def _last_said(self, within: Span, *, or_in_passing: bool) -> Conclusion | None:
        passed_over = None
        for sentence in islice(self._sentences(within), _TRIES):
            values = self._reader.values_in(sentence)
            is_cut = not self._text[sentence.end : sentence.end + _NEAR].strip(" :\n")
            if not values and is_cut and english.GOES_ON.match(self._text, *sentence):
                return Conclusion(sentence, None, False)
            if not values:
                continue
            value = self._reader.given_by(self._with_its_lead(sentence), is_named=False)
            # A reply that stops at "14 + 23" has not got there.
            is_undone = value and is_sum(self._plain.of(value).rpartition("=")[2].strip())
            found = Conclusion(sentence, None if is_undone else value, False)
            if not self._is_remark(sentence) and not all(map(self._reader.is_repeated, values)):
                return found
            passed_over = passed_over or found
        return passed_over if or_in_passing else None

    def _with_its_lead(self, sentence: Span) -> Span:
        """A bare value belongs to the line that leads to it with a colon."""
        text = self._plain.of(sentence)
        lead = next(self._sentences(Span(0, sentence.start)), sentence)
        is_led = self._plain.of(lead).endswith(":") and not self._reader.values_in(lead)
        is_bare = "=" not in text and len(_WORD.findall(text)) < 2
        return Span(lead.start, sentence.end) if is_led and is_bare else sentence

    def _is_remark(self, sentence: Span) -> bool:
        return bool(english.REMARK.search(self._plain.of(sentence)[:MAX_LENGTH]))

    def _sentence_at(self, at: int, within: Span) -> Span:
        index = bisect_right(self._breaks, at)
        start = self._breaks[index - 1] if index else 0
        end = self._breaks[index] if index < len(self._breaks) else within.end
        return self._stripped(max(start, within.start), min(end, within.end))

    def _stripped(self, start: int, end: int) -> Span:
        kept = self._text[start:end].rstrip().removesuffix("。").rstrip()
        kept = kept if kept.endswith("...") else kept.removesuffix(".")
        return Span(start + len(kept) - len(kept.lstrip()), start + len(kept))
