"""What must hold between the parts of a result. The views rely on it."""

import math
from collections.abc import Iterator

from template_lens.results.kinds import AnswerResult, Answers, Result, Trace
from template_lens.results.stress import Stress


def inconsistencies(result: Result) -> Iterator[str]:
    """Each way in which the result contradicts itself."""
    if isinstance(result, Answers):
        return
    if len(result.variants) < 2:
        yield "it has fewer than two variants"
    if not result.words:
        yield "it has no words"
    yield from _in_words(result)
    yield from _in_slots(result)
    if isinstance(result, AnswerResult):
        yield from _in_measurements(result)
    if isinstance(result, Trace):
        yield from _in_links(result)
        yield from _in_levels(result)
    if isinstance(result, Stress):
        yield from _in_trials(result)


def _in_words(result: Result) -> Iterator[str]:
    if "".join(word.text for word in result.words) != result.answer:
        yield "its words, joined, are not its answer"
    start = 0
    for index, word in enumerate(result.words):
        if (word.start, word.end) != (start, start + len(word.text)):
            yield f"words[{index}] does not stand where its start and end say"
        if len(word.fills) != len(result.variants):
            yield f"words[{index}] does not have one fill for each variant"
        elif word.fills[0] != word.text:
            yield f"the first fill of words[{index}] is not its text"
        if word.score is not None and not math.isfinite(word.score):
            yield f"the score of words[{index}] is not a number"
        start = word.end


def _in_measurements(result: AnswerResult) -> Iterator[str]:
    for index, word in enumerate(result.words):
        for key, own in (("right", word.right), ("written", word.written), ("misses", word.misses)):
            if own is not None and len(own) != len(result.variants):
                yield f"words[{index}].{key} does not have one entry for each variant"
        if (word.written is None) != (word.misses is None):
            yield f"words[{index}] has only one of written and misses"
        if not all(math.isfinite(value or 0) for value in (word.p, word.lead)):
            yield f"the p or the lead of words[{index}] is not a number"


def _in_slots(result: Result) -> Iterator[str]:
    for index, slot in enumerate(result.slots):
        if len(slot.values) != len(result.variants):
            yield f"slots[{index}] does not have one value for each variant"
        if not all(0 <= start <= end <= len(result.prompt) for start, end in slot.spans):
            yield f"a span of slots[{index}] lies outside the prompt"


def _in_links(trace: Trace) -> Iterator[str]:
    slot_ids = {slot.id for slot in trace.slots}
    for index, word in enumerate(trace.words):
        if not slot_ids.issuperset((*word.slots, *(word.slots_followed or ()))):
            yield f"words[{index}] depends on a slot that is not listed"
        if not all(0 <= source.word < index for source in word.sources):
            yield f"a source of words[{index}] is not an earlier word"
        strengths = [*word.slot_strengths.values(), *(source.strength for source in word.sources)]
        if not all(math.isfinite(strength or 0) for strength in strengths):
            yield f"a strength of words[{index}] is not a number"
    if not all(0 <= index < len(trace.words) for index in trace.false_arithmetic):
        yield "false_arithmetic names a word that is not there"
    if not slot_ids.issuperset(trace.unused_slots):
        yield "unused_slots names a slot that is not listed"


def _in_levels(trace: Trace) -> Iterator[str]:
    count = len(trace.levels)
    if [level.number for level in trace.levels] != list(range(1, count + 1)):
        yield "its levels are not numbered from 1"
    for index, word in enumerate(trace.words):
        if not 1 <= word.level <= count:
            yield f"the level of words[{index}] is not listed"
    shape = [len(row) for row in trace.matrix.depends]
    if len(shape) != count or not all(row < length <= count for row, length in enumerate(shape)):
        yield "its matrix does not have a row and a column for each level"
    if any(entry not in (0, 1, None) for row in trace.matrix.depends for entry in row):
        yield "an entry of its matrix is neither 0 nor 1"
    if [len(row) for row in trace.matrix.strengths] != shape:
        yield "the matrix's strengths do not match its entries"


def _in_trials(result: Stress) -> Iterator[str]:
    for key, trials in (("trials", result.trials), ("controls", result.controls)):
        for index, trial in enumerate(trials):
            name, left = f"{key}[{index}]", trial.departure
            if not 0 <= trial.variant < len(result.variants):
                yield f"{name} names a variant that is not there"
            if trial.word is not None and not 0 <= trial.word < len(result.words):
                yield f"{name} names a word that is not there"
            if trial.test == "step" and trial.word is None:
                yield f"{name} is a step, but names no word"
            if left and not 0 <= left.start < left.end <= len(trial.written):
                yield f"the departure of {name} lies outside what was written"
