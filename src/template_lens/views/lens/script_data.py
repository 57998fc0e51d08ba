"""What the page's script knows of a result. Only a doubt is markup: the rest it sets as text."""

from collections.abc import Iterator
from typing import Any

from template_lens.printable import printable
from template_lens.results.kinds import AnswerResult, Trace
from template_lens.results.records import SlotValues, TracedWord
from template_lens.text.thinking import is_mark
from template_lens.views.common import captions
from template_lens.views.common.levels import slot_level
from template_lens.views.common.marks import MISS_MEANINGS, VERDICT_MEANINGS, miss_kinds
from template_lens.views.lens.legend import scales
from template_lens.views.lens.passage import bodies
from template_lens.views.typesetting.prose import inline


def script_data(result: AnswerResult, label: str) -> dict[str, Any]:
    """Most words are template and never change, so a key is left out where it has no value."""
    words = (_word(result, at) | links for at, links in enumerate(_dependencies(result)))
    return {
        "label": printable(label),
        "hasModel": result.model is not None,
        "scales": scales(result),
        "meanings": {**VERDICT_MEANINGS, **MISS_MEANINGS},
        "slots": [_slot(result, slot) for slot in result.slots],
        "words": [{k: v for k, v in word.items() if v not in (None, [], ())} for word in words],
    }


def _word(result: AnswerResult, index: int) -> dict[str, Any]:
    word = result.words[index]
    variants = range(len(word.written or ()))
    return {
        "role": "markup" if is_mark(word.text) else word.role if word.label == "content" else None,
        "fills": [printable(fill) for fill in bodies(word)],
        "formula": word.formula and printable(word.formula),
        "byModel": word.origin == "model" or None,
        "ambiguous": word.ambiguous or None,
        "doubt": word.doubt and str(inline(captions.doubt(result, index))),
        "doubtFrom": word.doubt_from,
        "isFalse": (isinstance(result, Trace) and index in result.false_arithmetic) or None,
        "verdict": word.verdict,
        "score": word.score and round(word.score, 3),
        "p": word.p and float(f"{word.p:.2g}"),
        "lead": word.lead and round(word.lead, 2),
        "right": captions.times_right(word) or None,
        "misses": miss_kinds(word),
        "written": [captions.wanted_and_written(word, variant)[1] for variant in variants],
    }


def _dependencies(result: AnswerResult) -> Iterator[dict[str, Any]]:
    """Each word's sources and slots by index. Without a trace, its formula gives them."""
    ids = [slot.id for slot in result.slots]
    slots_of: list[set[int]] = []
    for index, word in enumerate(result.words):
        if isinstance(word, TracedWord):
            yield _traced(word, ids)
            continue
        names = dict.fromkeys(captions.OPERAND.findall(word.formula or ""))
        sources = [int(at) for kind, at in names if kind == "w" and int(at) < index]
        slots = {int(at) for kind, at in names if kind == "s"}
        slots_of.append(slots.union(*(slots_of[source] for source in sources)))
        yield {"sources": sources, "slots": sorted(slots_of[-1])}


def _traced(word: TracedWord, ids: list[str]) -> dict[str, Any]:
    if word.label == "template":
        return {"level": word.level}
    followed = word.slots_followed
    return {
        "level": word.level,
        "slots": [ids.index(slot) for slot in word.slots],
        "slotStrengths": [word.slot_strengths.get(slot) for slot in word.slots],
        "sources": [source.word for source in word.sources],
        "sourceStrengths": [source.strength for source in word.sources],
        "slotsFollowed": "untested" if followed is None else [*map(ids.index, followed)] or "none",
    }


def _slot(result: AnswerResult, slot: SlotValues) -> dict[str, Any]:
    return {
        "fills": [printable(value) for value in slot.values],
        "name": printable(f"slot, {slot.kind}"),
        "places": captions.places(slot),
        "level": slot_level(result, slot.id) if isinstance(result, Trace) else None,
    }
