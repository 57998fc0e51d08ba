"""Doubts that come from the kind of task: one that turns on order or meaning, or is code."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from template_lens.text.arithmetic.numbers import find_numbers, number_in
from template_lens.text.arithmetic.passage import opens_sentence
from template_lens.text.carrying import reasons
from template_lens.text.carrying.unstated import orders
from template_lens.text.carrying.variants import Variants
from template_lens.text.english import tasks as english
from template_lens.text.english.constants import sets_a_constant, worded_numbers
from template_lens.text.english.word_lists import ANATOMY, FUNCTION_WORDS
from template_lens.text.slots.kinds import Kind
from template_lens.text.words import split_words, word_spans


def task_doubts(variants: Variants) -> dict[int, str]:
    prompt, answer = variants.outline.prompt, _Answer(variants)
    kinds = {slot.kind for slot in variants.varied_slots}
    if not kinds:
        return {}
    if english.CODE.search(english.DRAWING.sub("", prompt)):
        return dict.fromkeys([*answer.content, *answer.numbers, *answer.new_words()], reasons.CODE)
    if english.ABOUT_ORDER.search(prompt):
        return dict.fromkeys([*answer.content, *answer.numbers], reasons.ORDER)
    doubts = dict.fromkeys(_on_meaning(variants, kinds, answer), reasons.MEANING)
    doubts |= {at: reasons.UNKNOWN for at in _slots_in_words(variants) if at not in answer.content}
    question = english.last_sentence(prompt)
    if answer.is_worked and any(map(variants.first_to_fail, orders(variants.outline))):
        doubts |= dict.fromkeys(answer.conclusion(), reasons.ORDER)
    elif not answer.is_worked and kinds != {"name"} and english.COMPARING.search(question):
        doubts |= dict.fromkeys(answer.content, reasons.ORDER)
    return doubts


def _on_meaning(variants: Variants, kinds: set[Kind], answer: "_Answer") -> list[int]:
    prompt, outline = variants.outline.prompt, variants.outline
    if "number" in kinds and english.ABOUT_DIVISORS.search(prompt):
        return [*answer.numbers, *answer.verdicts()]
    found = []
    if "name" in kinds and english.COUNTS_LETTERS.search(prompt):
        found += [at for at in answer.numbers if outline.candidates[at][0].tree is None]
    texts = (slot.text for slot in variants.varied_slots if slot.kind in ("noun", "word"))
    if any(map(sets_a_constant, texts)) or (
        "noun" in kinds and not ANATOMY.isdisjoint(answer.asked)
    ):
        found += [
            at
            for at, own in outline.readings.items()
            if own.is_operand and at not in answer.content
        ]
    is_about_numbers = bool(find_numbers(prompt, outline.notation)) and bool(outline.readings)
    if "word" in kinds or not is_about_numbers:
        # A name or a date that the question does not hold is a fact about something in it.
        found += [
            at
            for at in answer.new_words()
            if outline.words[at].istitle() and not opens_sentence(outline.words, at)
        ]
        found += (
            [] if is_about_numbers else [at for at in answer.numbers if at not in answer.content]
        )
    if not answer.is_worked and kinds != {"name"} and not is_about_numbers:
        # Nothing shows how the answer follows, so whatever it adds may depend on the slots.
        found += answer.new_words()
    return found if answer.is_worked or "number" not in kinds else found + answer.verdicts()


def _slots_in_words(variants: Variants) -> Iterator[int]:
    """Words such as "half" that the question lacks, and that may stand for its 50% or its 1/2."""
    prompt, notation = variants.outline.prompt, variants.outline.notation
    asked = {own[0] for *_, own in worded_numbers(prompt)}
    values = {number_in(slot.text, notation) for slot in variants.varied_slots}
    ends = [end for _, end in word_spans(variants.outline.words)]
    for _, end, meanings in worded_numbers("".join(variants.outline.words)):
        share = meanings[-1]
        as_percent = share < 1 and share * 100 in values and "%" in prompt
        index = bisect_left(ends, end)
        if meanings[0] not in asked and (share in values or as_percent) and index < len(ends):
            yield index


class _Answer:
    def __init__(self, variants: Variants) -> None:
        self._variants, self._outline = variants, variants.outline
        self.asked = set(map(str.strip, split_words(variants.outline.prompt.lower())))
        self.content = dict.fromkeys(at for at, own in enumerate(variants.decisions) if own.origin)
        readings = variants.outline.readings.items()
        self.numbers = [at for at, reading in readings if reading.basis != "constant"]
        self.is_worked = bool(variants.outline.equations) or any(
            own.role == "computed" for own in variants.decisions
        )

    def new_words(self) -> list[int]:
        """The template words that say something which the question does not."""
        known = self.asked | FUNCTION_WORDS | english.ANSWERING
        texts = enumerate(word.strip().lower() for word in self._outline.words)
        new = [
            at
            for at, text in texts
            if text.isalpha() and text not in known and at not in self.content
        ]
        return [at for at in new if at not in self._outline.readings] + self.verdicts()

    def verdicts(self) -> list[int]:
        """The words such as "yes" that stand alone, and not as in "no less than"."""
        pairs = enumerate(pairwise(word.strip().lower() for word in [*self._outline.words, ""]))
        return [
            at for at, (word, after) in pairs if word in english.VERDICTS and not after.isalnum()
        ]

    def conclusion(self) -> list[int]:
        """What follows the last equation, or else its result."""
        last = max((equation.result for equation in self._outline.equations), default=-1)
        stated = [at for at in (*self.content, *self.numbers, *self.new_words()) if at > last]
        return stated or self.numbers[-1:]
