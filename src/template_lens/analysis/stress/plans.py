"""Trials before the model has written them, and the plans of the tests `variant` and `cut`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from template_lens.analysis.stress.original import ANSWER_CUE, Original
from template_lens.printable import counted
from template_lens.results.stress import Test
from template_lens.text.carrying.surroundings import is_label, sentence_end
from template_lens.text.thinking import close_thinking, without_marks

# The cuts before the answer first states its final value, and after it.
_MOST_EARLY, _MOST_LATE = 6, 2


class Plan(NamedTuple):
    test: Test
    prompt: str
    opening: str = ""
    expected: str | None = None
    variant: int = 0
    word: int | None = None
    # What each of the answer's words should be in this trial.
    working: Sequence[str] = ()


class Plans(NamedTuple):
    """One test's trials, its controls, and what the user should know about their choice."""

    trials: Sequence[Plan] = ()
    controls: Sequence[Plan] = ()
    notes: Sequence[str] = ()


def plan_variants(original: Original, *, with_control: bool) -> Plans:
    """The model answers each varied question from the start.

    The control asks the original question, of a model that did not write the answer.
    """
    setup = original.setup
    asked = {setup.problem.prompt}
    trials, unchanged = [], 0
    for variant, prompt in enumerate(setup.prompts):
        if prompt in asked:
            continue
        asked.add(prompt)
        working = [decision.fills[variant] for decision in original.decisions]
        expected = original.expected(working)
        if original.is_value(expected):
            unchanged += 1
        else:
            trials.append(Plan("variant", prompt, "", expected, variant, None, working))
    has_control = with_control and trials and original.value is not None
    controls = [Plan("variant", setup.problem.prompt)] if has_control else []
    return Plans(trials, controls, _unchanged_notes(unchanged, len(trials)))


def _unchanged_notes(unchanged: int, changed: int) -> list[str]:
    if not unchanged:
        return []
    why = "reasoning could not be told from reciting"
    if changed:
        return [
            f"Not asked: {counted(unchanged, 'variant')} with the same final value, where {why}."
        ]
    return [
        f"No new question was asked: by the answer's formula no variant changes the final value, "
        f"so {why}. Vary a slot that the value depends on."
    ]


def plan_cuts(original: Original) -> Plans:
    """The model gets the answer up to a sentence's end, and must answer at once.

    The control puts the cue after the whole answer, to see that the cue draws a value at all.
    """
    if original.reached is None:
        return Plans()
    ends = [end for end in _sentence_ends(original.words) if end < original.final_words[0]]
    early = [end for end in ends if end < original.reached]
    # With no sentence before the value, the only earlier place is the very start.
    chosen: list[int | None] = [*_spread(early, _MOST_EARLY)] or [None]
    chosen += _spread(ends[len(early) :], _MOST_LATE)
    notes = []
    if len(chosen) < len(ends):
        notes.append(f"The answer was cut at {len(chosen)} of {len(ends):,} places, evenly spaced.")
    trials = [_cut(original, word) for word in chosen]
    # The answer ends with its value's sentence: a base model may go on to invent another problem.
    last_word = sentence_end(original.words, original.final_words[-1]) - 1
    return Plans(trials, [_cut(original, last_word)], notes)


def _cut(original: Original, word: int | None) -> Plan:
    kept = "" if word is None else "".join(original.words[: word + 1])
    bridge = close_thinking(kept, original.context)
    if not bridge and (kept or not original.context[-1:].isspace()):
        bridge = "\n\n"
    return Plan("cut", original.setup.problem.prompt, kept + bridge + ANSWER_CUE, word=word)


def _sentence_ends(words: Sequence[str]) -> Iterator[int]:
    """Each sentence's last word, but not that of a heading, a list's number or an open formula."""
    start = index = 0
    while index < len(words):
        is_numbering = is_label(words, index) and sentence_end(words, index) == index + 2
        index = sentence_end(words, index)
        text = without_marks("".join(words[start:index])).strip()
        is_open = text.count("\\[") > text.count("\\]") or text.count("$$") % 2
        said = sum(any(map(str.isalnum, word)) for word in words[start:index])
        if said > 1 and not (is_open or is_numbering or text.rstrip("*").endswith(":")):
            start = index
            yield index - 1


def _spread(ends: list[int], most: int) -> list[int]:
    """At most this many, evenly spaced from the first to the last."""
    if len(ends) <= most:
        return ends
    return [ends[round(at * (len(ends) - 1) / (most - 1))] for at in range(most)]
