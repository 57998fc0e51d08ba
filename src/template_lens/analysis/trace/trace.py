"""Finding what each word of an answer depends on.

1. Classify the answer.
2. Vary one slot at a time, to see which of each content word's slots the model follows.
3. Change one content word at a time, to find each one's sources.
4. Group the words into levels, and measure which level depends on which.
"""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from template_lens import progress
from template_lens.analysis import text_half
from template_lens.analysis.classify.classify import (
    judge,
    read_variants,
    require_reading,
    saved_word_of,
)
from template_lens.analysis.reading.contexts import answer_of
from template_lens.analysis.trace.hierarchy import measure_hierarchy, require_template_wordings
from template_lens.analysis.trace.slot_links import Links, SlotTracer
from template_lens.analysis.trace.sources import link_sources
from template_lens.models.backend import Backend
from template_lens.results import settings as options
from template_lens.results.kinds import Classification, Trace
from template_lens.results.records import Source, TracedWord
from template_lens.results.settings import Settings
from template_lens.text.answer import Answer
from template_lens.text.carrying.outline import false_results
from template_lens.text.carrying.setup import Setup
from template_lens.text.levels.grouping import Levels, plain_levels, resolve_levels
from template_lens.text.problem import Problem
from template_lens.text.slots.slot import MAX_SLOTS, traceable_slots
from template_lens.text.words import word_spans

# Work that is expected to take longer is announced.
_LONG_SECONDS = 10
# What tracing one slot costs, as a share of classifying with eight variants.
_COST_PER_SLOT = 0.8


def trace(
    model: Backend,
    problem: Problem,
    *,
    levels: Levels | None = None,
    variants: int = 8,
    seed: int = 0,
    kinds: Sequence[str] | None = None,
    method: options.Method = "guided",
    score: options.Score | None = None,
    threshold: float | None = None,
    filler: options.Filler = "condition",
    fillers: Sequence[str] | None = None,
    word_rule: options.WordRule = "default",
    max_new_tokens: int = 256,
    max_words: int | None = None,
    temperature: float = 0.0,
    chat: bool | None = None,
    chat_options: Mapping[str, Any] | None = None,
    system: str | None = None,
) -> Trace:
    """Classify the answer, and find each word's slots, sources, role and level.

    Args:
        model: What `load_model` returned.
        problem: The question. The model writes the answer if it has none.
        levels: Groups of slots, or other wordings of template words, for levels 2, 3 and so on.
        variants: As for `classify`.
        seed: As for `classify`.
        kinds: As for `classify`.
        method: As for `classify`.
        score: As for `classify`.
        threshold: As for `classify`.
        filler: As for `classify`.
        fillers: As for `classify`.
        word_rule: As for `classify`.
        max_new_tokens: As for `classify`.
        max_words: As for `classify`.
        temperature: As for `classify`.
        chat: As for `classify`.
        chat_options: As for `classify`.
        system: As for `classify`.

    Returns:
        A `Trace`: a classification whose words also have slots, sources and a level.
    """
    settings = Settings.among(locals())
    model = require_reading(model, settings, "trace")
    text_half.check_problem(problem, settings)
    resolve_levels(levels, problem.prompt, problem.answer, traceable_slots(problem, settings.kinds))
    return trace_answer(model, problem, answer_of(model, problem, settings), settings, levels)


def trace_answer(
    model: Backend,
    problem: Problem,
    answer: Answer,
    settings: Settings,
    levels: Levels | None = None,
) -> Trace:
    started = time.perf_counter()
    traceable_slots(problem, settings.kinds)
    setup = text_half.setup_of(problem, answer, settings)
    resolve_levels(levels, problem.prompt, setup.text, setup.slots)
    variants = read_variants(model, setup, answer, settings)
    classification = judge(setup, variants, started)
    require_template_wordings(classification, levels)
    _announce(classification)

    with progress.bar("Tracing", len(setup.slots) + 2) as advance:
        slots = SlotTracer(setup, variants).links(advance)
        sources, saved = link_sources(variants, slots), saved_word_of(variants)
        advance(1)
        links = _link_fields(
            classification,
            _regroup(slots, saved, range(len(setup.slots))),
            _regroup(sources, saved, saved),
        )
        word_slots = [own["slots"] for own in links]
        hierarchy = measure_hierarchy(variants.reading, classification, word_slots, levels)
        advance(1)

    words = zip(classification.words, links, hierarchy.word_levels, strict=True)
    traced = {
        "kind": "trace",
        "settings": classification.settings | {"levels": plain_levels(levels)},
        "words": [TracedWord(**word.present(), **own, level=level) for word, own, level in words],
        "usage": variants.reading.reader.usage_since(started),
        "levels": hierarchy.levels,
        "matrix": hierarchy.matrix,
        "checks": hierarchy.checks,
        "false_arithmetic": _false_arithmetic(setup, classification),
        "unused_slots": _unused_slots(classification, word_slots),
    }
    return Trace.model_validate(classification.present() | traced)


def _link_fields(
    classification: Classification, slots: Links, sources: Links
) -> list[dict[str, Any]]:
    fields = []
    for index, word in enumerate(classification.words):
        own = {classification.slots[slot].id: link for slot, link in sorted(slots[index].items())}
        # A slot that could not be tested must not read as one that the model ignores.
        is_tested = all(link.followed is not None for link in own.values())
        is_tested &= bool(own) or word.label == "template"
        followed = tuple(slot for slot, link in own.items() if link.followed)
        fields.append(
            {
                "slots": tuple(own),
                "slot_strengths": {slot: link.strength for slot, link in own.items()},
                "slots_followed": followed if is_tested else None,
                "sources": tuple(
                    Source(word=source, strength=link.strength)
                    for source, link in sorted(sources[index].items())
                    if source != index
                ),
            }
        )
    return fields


def _unused_slots(classification: Classification, word_slots: Sequence[Sequence[str]]) -> list[str]:
    used = {slot for own in word_slots for slot in own}
    varied = (slot for slot in classification.slots if len(set(slot.values)) > 1)
    return [slot.id for slot in varied if slot.id not in used]


def _announce(classification: Classification) -> None:
    slots, variants = len(classification.slots), len(classification.variants)
    seconds = classification.usage.seconds * 8 / variants * _COST_PER_SLOT * slots
    if seconds > _LONG_SECONDS:
        progress.note(
            f"Tracing will take about {progress.duration(seconds)}. The time grows with the "
            f"number of slots: here {slots}, and at most {MAX_SLOTS}."
        )


def _regroup(links: Links, word_of: Sequence[int], target_of: Sequence[int]) -> Links:
    """The links of the saved words, some of which join several decided ones."""
    grouped: Links = [{} for _ in range(word_of[-1] + 1)]
    for word, own in zip(word_of, links, strict=True):
        for target, link in own.items():
            # The matching test reads a word where it first differs, so the first part's stands.
            first = grouped[word].get(target_of[target], link)
            stronger = max(first, link, key=lambda own: own.strength or 0.0)
            grouped[word][target_of[target]] = first._replace(strength=stronger.strength)
    return grouped


def _false_arithmetic(setup: Setup, classification: Classification) -> list[int]:
    spans = word_spans(setup.outline.words)
    ends = [spans[result][1] for result in false_results(setup.outline)]
    stops_short = classification.cut_off or classification.unanalysed
    if stops_short and ends[-1:] == [len(setup.text)]:
        ends.pop()  # the number may be unfinished
    words = enumerate(classification.words)
    return [index for index, word in words if any(word.start < end <= word.end for end in ends)]
