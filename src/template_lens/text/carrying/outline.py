"""An answer cut into words, each with its candidates. No model has seen it yet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import islice

from template_lens.text.arithmetic.equations import Arithmetic, Equation, Relation
from template_lens.text.arithmetic.formula import ZERO, Tree, names, replaced, subtrees
from template_lens.text.arithmetic.notation import ENGLISH, Notation, notation_of
from template_lens.text.arithmetic.numbers import find_numbers, number_in
from template_lens.text.arithmetic.passage import Passage, word_index, word_name
from template_lens.text.carrying.candidates import Candidate, constant
from template_lens.text.carrying.givens import read_givens
from template_lens.text.carrying.number_candidates import Reading, read_numbers
from template_lens.text.carrying.quantities import Quantities
from template_lens.text.carrying.word_candidates import WordCandidates
from template_lens.text.slots.slot import Slot
from template_lens.text.statements.reading import read_statements
from template_lens.text.words import split_words, word_spans

_MOST_TRIALS = 3


@dataclass(frozen=True)
class Outline:
    words: list[str]
    values: dict[str, Fraction]  # of the words that are numbers, as "w3"
    equations: list[Equation]
    candidates: list[list[Candidate]]  # for each word, likeliest first
    notation: Notation = ENGLISH
    prompt: str = ""
    slots: list[Slot] = field(default_factory=list)
    arithmetic: Arithmetic = field(default_factory=Arithmetic)
    readings: dict[int, Reading] = field(default_factory=dict)  # of the words that are numbers
    quantities: Quantities = field(default_factory=Quantities)

    @cached_property
    def text(self) -> str:
        return "".join(self.words)

    @property
    def relations(self) -> list[Relation]:
        return self.arithmetic.relations

    @cached_property
    def final(self) -> list[int]:
        """The numerals of the value on which the answer ends."""
        marked = [at for at, reading in self.readings.items() if reading.is_final]
        return self.arithmetic.final or marked[-1:]

    @cached_property
    def worked(self) -> frozenset[str]:
        """The slots from which a result is computed."""
        keys = [
            own.key
            for at, own in self.readings.items()
            if own.basis in ("written", "implied", "guessed") or at in self.arithmetic.final
        ]
        return self.quantities.slots_of(*keys)

    @cached_property
    def used(self) -> frozenset[str]:
        """Those, and the slots that a statement is about."""
        return self.worked | self._behind(self.relations)

    @cached_property
    def uses(self) -> Counter[Tree]:
        """How many of the answer's steps take each value. One that is written twice counts once."""
        known = self.numbers | self.values
        sure = (own.candidate for own in self.readings.values() if own.basis != "guessed")
        trees = (replaced(own.tree or ZERO, known) for own in sure)
        steps = {step for tree in trees for step in subtrees(tree) if isinstance(step, tuple)}
        return Counter(operand for step in steps for operand in step[1:])

    @cached_property
    def behind_final(self) -> set[str]:
        """The final value's words, and the words and slots from which it is worked out."""
        found = set(map(word_name, self.final))
        for index in reversed(self.readings):
            if word_name(index) in found:
                found.update(names(self.candidates[index][0].tree or ZERO))
        return found

    @cached_property
    def unused(self) -> list[str]:
        """The number slots that neither enter the final value nor are compared with anything."""
        # A relation among the question's own numbers has no words.
        compared = self._behind([own for own in self.relations if own.sign != "=" or not own.words])
        # An answer that marks no value as the final one may have several.
        used = self.behind_final | compared if self.arithmetic.final else self.used
        used -= self.arithmetic.unread_slots
        return [name for name in self.numbers if name not in used]

    @cached_property
    def numbers(self) -> dict[str, Fraction]:
        """The original value of each slot that is a number, as "s0"."""
        values = {f"s{at}": number_in(own.text, self.notation) for at, own in enumerate(self.slots)}
        return {name: value for name, value in values.items() if value is not None}

    def _behind(self, relations: list[Relation]) -> frozenset[str]:
        used = {name for own in relations for name in names(own.gap)}
        keys = (self.readings[word_index(name)].key for name in used if name[0] == "w")
        return self.quantities.slots_of(*keys) | {name for name in used if name[0] == "s"}


def outline_answer(prompt: str, slots: Sequence[Slot], answer: str) -> Outline:
    notation = notation_of(prompt, answer)
    words = answer_words(answer, slots, notation=notation)
    passage, quantities = Passage(words, notation), Quantities(_given_values(slots, notation))
    question, givens = read_givens(prompt, slots, notation)
    named = {own.word: own.name for own in givens if own.name}
    values = {own.name: own.values[0] for own in givens if own.name}
    arithmetic = read_statements(question, named, passage, values)
    readings = read_numbers(question, givens, passage, arithmetic, quantities)
    of_words = WordCandidates(prompt, slots, words)
    candidates = []
    for index, word in enumerate(words):
        if reading := readings.get(index):
            may_count_letters = reading.basis not in ("written", "constant")
            found = [reading.candidate, *(of_words.spellings(index) if may_count_letters else ())]
        else:
            found = of_words.of(index) if word.strip() else [constant()]
        candidates.append(sorted(found, key=lambda candidate: -candidate.prior))
    return Outline(
        words,
        passage.values,
        arithmetic.equations,
        candidates,
        notation,
        prompt,
        list(slots),
        arithmetic,
        readings,
        quantities,
    )


def _given_values(slots: Sequence[Slot], notation: Notation) -> list[dict[str, Fraction]]:
    """The first few variants' numbers, if the user gave them all."""
    numbers = {
        f"s{at}": slot.choices
        for at, slot in enumerate(slots)
        if number_in(slot.text, notation) is not None
    }
    if None in numbers.values():
        return []
    rows = islice(zip(*(choices or () for choices in numbers.values()), strict=False), _MOST_TRIALS)
    return [
        {
            name: value
            for name, text in zip(numbers, row, strict=True)
            if (value := number_in(text, notation)) is not None
        }
        for row in rows
    ]


def answer_words(
    answer: str, slots: Sequence[Slot], rule: str = "default", notation: Notation = ENGLISH
) -> list[str]:
    """The answer's words, where a slot's text ("New York", "3/4") is one word."""
    return split_words(answer, rule, _slot_spans(answer, slots, notation), notation)


def _slot_spans(answer: str, slots: Sequence[Slot], notation: Notation) -> list[tuple[int, int]]:
    plain = split_words(answer, notation=notation)
    ends = {end for _, end in word_spans(plain)}
    starts = {
        end - len(word.strip()) for word, (_, end) in zip(plain, word_spans(plain), strict=True)
    }
    found = [
        match.span()
        for slot in slots
        for match in re.finditer(re.escape(slot.text.strip()), answer, re.IGNORECASE)
        if match.start() in starts and match.end() in ends
    ]
    values = {number_in(slot.text, notation) for slot in slots}
    found += [
        (number.start, number.end)
        for number in find_numbers(answer, notation)
        if number.text[0].isalpha() and number.value in values
    ]
    spans: list[tuple[int, int]] = []
    for start, end in sorted(found, key=lambda span: (span[0], -span[1])):
        if not spans or start >= spans[-1][1]:
            spans.append((start, end))
    return spans


def false_results(outline: Outline) -> list[int]:
    """The words that are the result of a plain slip, as in "14 + 23 = 50"."""
    return [equation.result for equation in outline.equations if not equation.true]
