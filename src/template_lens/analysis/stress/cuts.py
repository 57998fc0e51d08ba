"""The `cut` test: the model gets the answer up to a sentence's end, and must answer at once."""

from collections.abc import Iterator, Sequence

from template_lens.analysis.stress.original import Original
from template_lens.analysis.stress.plans import Plan, Plans
from template_lens.text.carrying.surroundings import is_label, sentence_end
from template_lens.text.english.cue import ANSWER_CUE
from template_lens.text.thinking import close_thinking, without_marks

# Room to state a value, but not to take up the working again.
CUT_TOKENS = 24
# Before the answer first states its final value, and after it.
_MOST_EARLY, _MOST_LATE = 6, 2


def plan_cuts(original: Original) -> Plans:
    """The control puts the cue after the whole answer, to see that the cue draws a value at all."""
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
    return Plans(trials, [_cut(original, _last_word(original))], notes)


def _cut(original: Original, word: int | None) -> Plan:
    kept = "" if word is None else "".join(original.words[: word + 1])
    bridge = close_thinking(kept, original.context)
    if not bridge and (kept or not original.context[-1:].isspace()):
        bridge = "\n\n"
    return Plan("cut", original.setup.problem.prompt, kept + bridge + ANSWER_CUE, word=word)


def _last_word(original: Original) -> int:
    """The end of the final value's sentence. A base model may go on to invent another problem."""
    return sentence_end(original.words, original.final_words[-1]) - 1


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
