"""What each mark and each number on a page means. A page explains those that it has."""

from collections.abc import Sequence
from typing import NamedTuple

from template_lens.results.kinds import AnswerResult
from template_lens.views.common.marks import MARKS, miss_kinds
from template_lens.views.lens.passage import slot_styles, word_styles

_SCORE_RANGES = {"jsd": "from 0 to 1", "variance": "from 0 to 1"}


class Entry(NamedTuple):
    term: str
    # The classes that draw the term as the page draws such a word. The last one is its own.
    style: str
    meaning: str


_ENTRIES = (
    Entry("content", "tl-content", "changes with the question's names and numbers, its slots"),
    Entry("computed", "tl-content tl-computed", "content that arithmetic gives"),
    Entry("recalled", "tl-content tl-recalled", "content that the model itself supplied"),
    Entry("missed", "tl-content tl-slips", "the model writes something else in some variant"),
    Entry("wrote …", "tl-error", "what it wrote in the variant on show"),
    Entry("wrote …", "tl-rewording", "a rewording, as “She” for a name, which is no error"),
    *(Entry(mark.name, f"tl-{mark.key}", mark.meaning) for mark in MARKS),
    Entry("false", "tl-false", "the original's equation does not hold"),
    Entry("changes no word", "tl-content tl-unused", "a slot that the answer does not change with"),
)


def entries(results: Sequence[AnswerResult]) -> list[Entry]:
    used: set[str] = set()
    for result in results:
        used.update(*(word_styles(result, index) for index in range(len(result.words))))
        used.update(*(slot_styles(result, slot) for slot in result.slots))
        kinds = {kind for word in result.words for kind in miss_kinds(word) if kind}
        used.update("tl-rewording" if kind == "reworded" else "tl-error" for kind in kinds)
    return [entry for entry in _ENTRIES if entry.style.split()[-1] in used]


def scales(result: AnswerResult) -> dict[str, str]:
    """The meaning and the scale of each number in the details."""
    span = _SCORE_RANGES.get(str(result.settings.get("score")), "from 0 up")
    limit = result.settings.get("threshold")
    steady = f"; template is steady up to {limit:g}" if isinstance(limit, float) else ""
    top = result.model and result.model.top_logprobs
    read = f"; read from the {top} likeliest tokens" if top else ""
    return {
        "score": f"how far the prediction varies, {span}{steady}",
        "p": "the chance of so good a match by luck; under 0.01 is followed",
        "lead": f"log-probability of the wanted word over other variants' words; 0 is none{read}",
    }
