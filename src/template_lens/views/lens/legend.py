"""What each mark and each number on a page means. A page explains those that it has."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from template_lens.results.kinds import AnswerResult, Measured, Trace
from template_lens.text.carrying.decision import Role
from template_lens.text.thinking import is_mark
from template_lens.views.common.marks import (
    ERROR_SIGN,
    LABEL_MEANINGS,
    MARKS,
    REWORDING_SIGN,
    has_errors,
    mark_of,
    miss_kinds,
)

_ROLES: dict[Role, str] = {
    "copied": "content that repeats a slot or a word",
    "computed": "content that arithmetic gives",
    "recalled": "content that the model itself supplied",
}
_SCORE_RANGES = {"jsd": "from 0 to 1", "variance": "from 0 to 1", "cv": "from 0 up"}


class Entry(NamedTuple):
    term: str
    # The classes that draw the term as the page draws such a word.
    style: str
    meaning: str


def entries(results: Sequence[AnswerResult]) -> list[Entry]:
    return list(dict.fromkeys(entry for result in results for entry in _entries(result)))


def scales(result: AnswerResult) -> dict[str, str]:
    """The meaning and the scale of each number in the details."""
    if not isinstance(result, Measured):
        return {}
    span = _SCORE_RANGES.get(str(result.settings.get("score")), "from 0 up")
    limit = result.settings.get("threshold")
    steady = f"; template is steady up to {limit:g}" if isinstance(limit, float) else ""
    return {
        "score": f"how far the prediction varies, {span}{steady}",
        "p": "the chance of so good a match by luck; under 0.01 is followed",
        "lead": "log-probability of the wanted word over other variants' words; 0 is none",
        "strength": "in brackets, how far a change there moves the prediction, 0 to 1 bit",
    }


def _entries(result: AnswerResult) -> Iterator[Entry]:
    yield Entry("slot", "tl-content", "a part of the question that is replaced")
    yield Entry("variant", "", "the question and answer with other slots")
    for label, meaning in LABEL_MEANINGS.items():
        yield Entry(label, f"tl-{label}", meaning)
    roles = {word.role for word in result.words}
    for role, meaning in _ROLES.items():
        if role in roles:
            yield Entry(role, f"tl-content tl-role-{role}", meaning)
    yield from _marks(result)
    if any(word.formula for word in result.words) or isinstance(result, Trace):
        yield Entry("source", "tl-solid-line", "a word that the chosen one comes from")
        yield Entry("its slots", "tl-dotted-line", "what the chosen word depends on")
    if isinstance(result, Trace):
        yield from _of_a_trace(result)
    if any(is_mark(word.text) for word in result.words):
        yield Entry("<markup>", "tl-markup", "a control token, which is no word")


def _marks(result: AnswerResult) -> Iterator[Entry]:
    if any(word.verdict == "followed" for word in result.words):
        yield Entry("followed", "", "content that the model tracks, though it may still miss it")
    used = set(map(mark_of, result.words))
    yield from (Entry(m.name, f"tl-{m.key}", m.meaning) for m in MARKS if m in used)
    kinds = {kind for word in result.words for kind in miss_kinds(word)}
    if kinds - {None, "reworded"}:
        meaning = "what the model wrote there instead, after the text before it"
        yield Entry(f"{ERROR_SIGN} miss", "tl-error", meaning)
    if any(map(has_errors, result.words)):
        yield Entry("missed elsewhere", "tl-content tl-slips", "in another variant")
    if "reworded" in kinds:
        meaning = "as “She” for a name: no error"
        yield Entry(f"{REWORDING_SIGN} rewording", "tl-rewording", meaning)


def _of_a_trace(trace: Trace) -> Iterator[Entry]:
    meaning = "a colour for each set of slots, named below"
    yield Entry("level", "tl-hues", meaning)
    if trace.false_arithmetic:
        yield Entry("false", "tl-false-sample", "the original's equation does not hold")
    if trace.unused_slots:
        yield Entry("unused", "tl-unused", "a slot on which no word depends")
