"""The final value of an answer that may be cut off, or that may end on a word."""

import re

from template_lens.text.answer import Answer
from template_lens.text.english.cue import ANSWER_CUE
from template_lens.text.grading.grade import Final, final_value
from template_lens.text.thinking import thinking_length, without_marks

_LAST_WORD = re.compile(r"\b([^\W\d_]+)\W*\Z")
_TAIL = 200


def stated_value(answer: Answer, prompt: str, context: str) -> Final | None:
    """The grader's final value. The number at which an answer happens to be cut off is none."""
    final = final_value(answer.text, prompt, context)
    if final is None or not answer.cut_off:
        return final
    if final.marked and final.end < len(answer.text.rstrip()):
        return final
    # A base model's reply ends where it invents the next problem, and nothing later changes it.
    has_ended = final == final_value(f"{answer.text}\n\n{ANSWER_CUE} 0.", prompt, context)
    return final if has_ended else None


def last_word(answer: Answer, context: str) -> Final | None:
    """The word on which a finished reply ends."""
    start = max(thinking_length(answer.text, context), len(answer.text) - _TAIL)
    found = None if answer.cut_off else _LAST_WORD.search(without_marks(answer.text), start)
    return Final(found[1], *found.span(1), number=None, marked=False) if found else None
