"""The interactive text that the pages of a classification and of a trace share."""

from collections.abc import Iterator
from typing import Any

from template_lens.printable import printable
from template_lens.results.accuracy import accuracy
from template_lens.results.kinds import AnswerResult, Trace
from template_lens.results.records import CarriedWord, TracedWord, leading_space
from template_lens.views.common import captions, finding, page
from template_lens.views.common.prompt import prompt_pieces
from template_lens.views.trace import level_graph as levels

_ORIGINS = {"slot": "a slot", "arithmetic": "arithmetic", "model": "the model's own writing"}


def render(template: str, result: AnswerResult, standalone: bool, **context: object) -> str:
    return page.render(
        template,
        title=result.prompt,
        standalone=standalone,
        result=result,
        captions=captions,
        finding=finding.sentences(result),
        leading_space=leading_space,
        prompt=prompt_pieces(result),
        slot_styles=[_slot_style(result, slot.id) for slot in result.slots],
        word_styles=[_word_style(result, index) for index in range(len(result.words))],
        data=_script_data(result),
        **context,
    )


def _slot_style(result: AnswerResult, slot_id: str) -> str:
    if not isinstance(result, Trace):
        return "tl-content"
    level = levels.slot_level(result, slot_id)
    tint = "tl-content" if level is None else f"tl-hue-{levels.hue(level)}"
    return f"{tint} tl-unused" if slot_id in result.unused_slots else tint


def _word_style(result: AnswerResult, index: int) -> str:
    if not isinstance(result, Trace):
        return f"tl-{result.words[index].label}"
    word = result.words[index]
    style = f"tl-{word.label} tl-hue-{levels.hue(word.level)} tl-role-{word.role}"
    return f"{style} tl-false" if index in result.false_arithmetic else style


def _script_data(result: AnswerResult) -> dict[str, Any]:
    """What `lens.js` needs. It sets all of it as text, never as markup."""
    return {
        "prompts": [
            [printable(piece.text) for piece in prompt_pieces(result, variant)]
            for variant in range(len(result.variants))
        ],
        "slots": [
            {
                "fills": [printable(value) for value in slot.values],
                "kind": printable(f"slot {slot.id}, {slot.kind}"),
                "facts": _printable(_slot_facts(result, index)),
                "level": levels.slot_level(result, slot.id) if isinstance(result, Trace) else None,
            }
            for index, slot in enumerate(result.slots)
        ],
        "words": [_word_data(result, index, word) for index, word in enumerate(result.words)],
    }


def _word_data(result: AnswerResult, index: int, word: CarriedWord) -> dict[str, Any]:
    fills = word.fills if len(set(word.fills)) > 1 else word.fills[:1]
    role = "" if word.role == word.label else f", {word.role}"
    data: dict[str, Any] = {
        "fills": [printable(fill) for fill in fills],
        "kind": f"word {index}, {word.label}{role}",
        "facts": _printable(_word_facts(result, index, word)),
        "right": word.right,
    }
    if isinstance(word, TracedWord):
        data["level"] = word.level
        data["sources"] = [source.word for source in word.sources]
        data["slots"] = [at for at, slot in enumerate(result.slots) if slot.id in word.slots]
    return data


def _word_facts(result: AnswerResult, index: int, word: CarriedWord) -> Iterator[tuple[str, str]]:
    if word.score is not None:
        yield "score", f"{word.score:.3f}"
    if word.origin:
        doubt = " (another origin is possible)" if word.ambiguous else ""
        is_sum = word.origin == "arithmetic" and word.formula
        origin = captions.formula(result, word) if is_sum else _ORIGINS[word.origin]
        yield "filled by", origin + doubt
    if isinstance(result, Trace) and isinstance(word, TracedWord):
        yield "level", f"T{word.level}"
        if word.label == "content":
            yield "slots", captions.word_slots(word) or "none"
            yield "sources", captions.word_sources(result, word) or "no earlier word"
        if index in result.false_arithmetic:
            yield "arithmetic", "false"
    if word.right:
        yield "model right", f"{accuracy([word]).varied} of the other variants, teacher-forced"


def _slot_facts(result: AnswerResult, index: int) -> Iterator[tuple[str, str]]:
    slot = result.slots[index]
    if places := captions.places(slot):
        yield "stands in", places
    if isinstance(result, Trace):
        yield "words that depend on it", str(sum(slot.id in word.slots for word in result.words))


def _printable(facts: Iterator[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(name, printable(value)) for name, value in facts]
