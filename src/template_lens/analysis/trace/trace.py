"""Finding what each word of an answer depends on.

1. Classify the answer.
2. Vary one slot at a time, to find each content word's slots.
3. Change one content word at a time, to find each one's sources.
4. Group the words into levels, and measure which level depends on which.
"""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from template_lens import progress
from template_lens.analysis.classify.classify import check_arguments
from template_lens.analysis.classify.deciding import decide_words, in_word_rule
from template_lens.analysis.classify.recording import finish, usage_since
from template_lens.analysis.classify.study import Study, prepare
from template_lens.analysis.reading.answers import answer_of
from template_lens.analysis.trace.hierarchy import check_wordings, measure_hierarchy
from template_lens.analysis.trace.slot_links import Links, link_slots
from template_lens.analysis.trace.sources import link_sources
from template_lens.models.model import Model
from template_lens.results import settings as options
from template_lens.results.kinds import Classification, Trace
from template_lens.results.records import Source, TracedWord
from template_lens.results.settings import Settings
from template_lens.text.answer import Answer
from template_lens.text.levels.grouping import Levels, check_levels, plain_levels
from template_lens.text.problem import Problem
from template_lens.text.slots.tracing_limit import MAX_SLOTS, traceable_slots
from template_lens.text.words import word_spans

# Work that is expected to take longer is announced.
_LONG_SECONDS = 10
# What tracing one slot costs, as a share of classifying with eight variants.
_COST_PER_SLOT = 0.8


def trace(
    model: Model,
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

    `levels` groups slots, or other wordings of template words, into levels 2, 3 and so on. The
    other options are those of `classify`.
    """
    settings = Settings.among(locals())
    check_arguments(model, problem, settings)
    check_levels(levels, problem.prompt, problem.answer, traceable_slots(problem, settings.kinds))
    return trace_answer(model, problem, answer_of(model, problem, settings), settings, levels)


def trace_answer(
    model: Model, problem: Problem, answer: Answer, settings: Settings, levels: Levels | None = None
) -> Trace:
    started = time.perf_counter()
    traceable_slots(problem, settings.kinds)
    study = prepare(model, problem, answer, settings)
    check_levels(levels, problem.prompt, study.setup.text, study.setup.slots)
    decisions = decide_words(study)
    saved, joined = in_word_rule(study, decisions)
    classification = finish(study, saved, started)
    check_wordings(classification, levels)
    study.keep(variant.token_ids for variant in classification.variants)
    _announce(study, classification)

    with progress.bar("Tracing", len(study.setup.slots) + 2) as advance:
        slots = link_slots(study, decisions, advance)
        sources = _regroup(link_sources(study, decisions, slots, advance), joined, joined)
        slots = _regroup(slots, joined, range(len(study.setup.slots)))
        strengths = [
            {study.setup.slots[slot].id: own[slot] for slot in sorted(own)} for own in slots
        ]
        study.readings.clear()
        hierarchy = measure_hierarchy(
            model, study.readings.reader, classification, [[*own] for own in strengths], levels
        )
        advance(1)

    words = [
        TracedWord(
            **word.present(),
            slots=tuple(strengths[index]),
            slot_strengths=strengths[index],
            sources=tuple(
                Source(word=source, strength=strength)
                for source, strength in sorted(sources[index].items())
                if source != index
            ),
            level=hierarchy.word_levels[index],
        )
        for index, word in enumerate(classification.words)
    ]
    used = {slot for own in strengths for slot in own}
    traced = {
        "kind": "trace",
        "settings": classification.settings | {"levels": plain_levels(levels)},
        "words": words,
        "usage": usage_since(started, study.readings.reader),
        "levels": hierarchy.levels,
        "matrix": hierarchy.matrix,
        "checks": hierarchy.checks,
        "false_arithmetic": _false_arithmetic(study, classification),
        "unused_slots": [
            slot.id
            for slot in classification.slots
            if slot.id not in used and len({*slot.values}) > 1
        ],
    }
    return Trace.model_validate(classification.present() | traced)


def _announce(study: Study, classification: Classification) -> None:
    slots = len(study.setup.slots)
    seconds = classification.usage.seconds * 8 / study.settings.variants * _COST_PER_SLOT * slots
    if seconds > _LONG_SECONDS:
        progress.note(
            f"Tracing will take about {progress.duration(seconds)}. The time grows with the "
            f"number of slots: here {slots}, and at most {MAX_SLOTS}."
        )


def _regroup(links: Links, word_of: Sequence[int], target_of: Sequence[int]) -> Links:
    """The links of the saved words, some of which join several decided ones."""
    grouped: Links = [{} for _ in range(word_of[-1] + 1)]
    for word, own in zip(word_of, links, strict=True):
        for target, strength in own.items():
            earlier = grouped[word].get(target_of[target], 0.0)
            grouped[word][target_of[target]] = max(strength, earlier)
    return grouped


def _false_arithmetic(study: Study, classification: Classification) -> list[int]:
    spans = word_spans(study.setup.outline.words)
    ends = [
        spans[equation.result][1] for equation in study.setup.outline.equations if not equation.true
    ]
    if (
        ends
        and ends[-1] == len(study.setup.text)
        and (study.answer.cut_off or classification.unanalysed)
    ):
        ends.pop()  # the number may be unfinished
    words = enumerate(classification.words)
    return [index for index, word in words if any(word.start < end <= word.end for end in ends)]
