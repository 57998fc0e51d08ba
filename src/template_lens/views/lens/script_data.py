"""What the page's script knows of a result. It sets all of it as text, never as markup."""

from collections.abc import Iterator
from typing import Any

from template_lens.printable import printable
from template_lens.results.kinds import AnswerResult, Trace
from template_lens.results.records import CarriedWord, SlotValues, TracedWord
from template_lens.text.arithmetic.formula import operands
from template_lens.text.thinking import is_mark
from template_lens.views.common import captions
from template_lens.views.common.marks import MISS_MEANINGS, VERDICT_MEANINGS, miss_kinds
from template_lens.views.lens.legend import scales
from template_lens.views.lens.passage import gap_before
from template_lens.views.trace import level_graph as levels


def script_data(result: AnswerResult, label: str) -> dict[str, Any]:
    words: list[dict[str, Any]] = [
        _word(word) | _links(*links)
        for word, links in zip(result.words, _dependencies(result), strict=True)
    ]
    data: dict[str, Any] = {
        "label": printable(label),
        "hasModel": result.model is not None,
        "scales": scales(result),
        "meanings": {**VERDICT_MEANINGS, **MISS_MEANINGS},
        "slots": [_slot(result, slot) for slot in result.slots],
        "words": words,
    }
    if isinstance(result, Trace):
        for fields, word in zip(words, result.words, strict=True):
            fields |= _traced(word, [slot.id for slot in result.slots])
        for index in result.false_arithmetic:
            words[index]["isFalse"] = True
    return data


def _word(word: CarriedWord) -> dict[str, Any]:
    """Most words are template and never change, so each key is left out where it has no value."""
    gap = gap_before(word)
    varies = len(set(word.fills)) > 1
    fields: dict[str, Any] = {
        "role": "markup" if is_mark(word.text) else word.role if word.label == "content" else None,
        "fills": [printable(fill.removeprefix(gap)) for fill in word.fills] if varies else None,
        "formula": word.formula and printable(word.formula),
        "byModel": word.origin == "model" or None,
        "ambiguous": word.ambiguous or None,
        "doubt": word.doubt and printable(word.doubt),
        "verdict": word.verdict,
        "score": None if word.score is None else round(word.score, 3),
        "p": None if word.p is None else float(f"{word.p:.2g}"),
        "lead": None if word.lead is None else round(word.lead, 2),
        "misses": miss_kinds(word) or None,
        "written": word.written and _written(word),
    }
    return {key: value for key, value in fields.items() if value is not None}


def _traced(word: TracedWord, ids: list[str]) -> dict[str, Any]:
    if word.label == "template":
        return {"level": word.level}
    followed = word.slots_followed
    return {
        "level": word.level,
        "slotStrengths": [word.slot_strengths.get(slot) for slot in ids if slot in word.slots],
        "sourceStrengths": [source.strength for source in word.sources],
        "slotsFollowed": [*map(ids.index, followed)] if followed else captions.slots_followed(word),
    }


def _written(word: CarriedWord) -> list[str]:
    return [captions.wanted_and_written(word, variant)[1] for variant in range(len(word.fills))]


def _links(sources: list[int], slots: list[int]) -> dict[str, list[int]]:
    return {key: value for key, value in (("sources", sources), ("slots", slots)) if value}


def _dependencies(result: AnswerResult) -> Iterator[tuple[list[int], list[int]]]:
    """Each word's sources and slots by index. Without a trace, its formula gives them."""
    ids = [slot.id for slot in result.slots]
    slots_of: list[set[int]] = []
    for index, word in enumerate(result.words):
        if isinstance(word, TracedWord):
            sources, slots = [s.word for s in word.sources], set(map(ids.index, word.slots))
        else:
            names = dict.fromkeys(operands(word.formula or ""))
            sources = [int(name[1:]) for name in names if name[0] == "w" and int(name[1:]) < index]
            slots = {int(name[1:]) for name in names if name[0] == "s"}
            slots.update(*(slots_of[source] for source in sources))
        slots_of.append(slots)
        yield sources, sorted(slots)


def _slot(result: AnswerResult, slot: SlotValues) -> dict[str, Any]:
    return {
        "fills": [printable(value) for value in slot.values],
        "name": printable(f"slot, {slot.kind}"),
        "places": captions.places(slot),
        "level": levels.slot_level(result, slot.id) if isinstance(result, Trace) else None,
    }
