"""The levels of a classified answer (5.1), its dependency matrix, and Definition 5 as a check.

The template is level 1, and the user's groups follow in their order. Every other set of slots
then has a level, smaller sets first, so that no level depends on a later one.
"""

from collections.abc import Sequence
from typing import NamedTuple

from template_lens.analysis.check.definitions import check_independence
from template_lens.analysis.check.matrix import measure_matrix
from template_lens.analysis.check.model_predictor import ModelPredictor
from template_lens.analysis.check.sequences import groups_of, label_variants
from template_lens.analysis.classify.variants import Reading
from template_lens.errors import TemplateLensError
from template_lens.results.checks import Check
from template_lens.results.kinds import AnswerResult
from template_lens.results.records import Level, Matrix, SlotValues, Word
from template_lens.text.levels.grouping import Group, Levels, overlap


class Hierarchy(NamedTuple):
    word_levels: tuple[int, ...]
    levels: tuple[Level, ...]
    matrix: Matrix
    checks: tuple[Check, ...]


def measure_hierarchy(
    reading: Reading,
    classification: AnswerResult,
    word_slots: Sequence[Sequence[str]],
    levels: Levels | None = None,
) -> Hierarchy:
    """Within the cost of a trace: one resample for each level, and Definition 5 on one or two
    variants. `check` uses them all.
    """
    groups = groups_of(classification, levels)
    word_levels, numbered = assign_levels(
        classification.words, word_slots, classification.slots, groups
    )
    original, *others = label_variants(classification, word_levels, numbered, groups)
    predictor = ModelPredictor(reading.measurements, reading.context)
    pairs = [(original, other) for other in others[: min(len(classification.slots), 2)]]
    check = check_independence(predictor, pairs, level=1)
    matrix = measure_matrix(predictor, original, others, resamples=1)
    return Hierarchy(word_levels, numbered, matrix, (check,))


def require_template_wordings(classification: AnswerResult, levels: Levels | None) -> None:
    """Refuse a wording that covers a content word, before any tracing is paid for."""
    no_slots = [()] * len(classification.words)
    groups = groups_of(classification, levels)
    assign_levels(classification.words, no_slots, classification.slots, groups)


def assign_levels(
    words: Sequence[Word],
    word_slots: Sequence[Sequence[str]],
    slots: Sequence[SlotValues],
    groups: Sequence[Group] = (),
) -> tuple[tuple[int, ...], tuple[Level, ...]]:
    """The level of each word of the answer, and the levels."""
    ids = [slot.id for slot in sorted(slots, key=lambda slot: min(slot.spans))]
    sets = [tuple(name for name in ids if name in own) for own in word_slots]
    levels = [Level(number=1, slots=())]
    for number, group in enumerate(groups, start=2):
        names = tuple(wording.name for wording in group.wordings)
        levels.append(Level(number=number, slots=group.slots, wordings=names))
    grouped = {name: level.number for level in levels for name in level.slots}

    # A slot's text in the prompt is a word of its own set, whether or not the answer uses it.
    ungrouped = [own for own in [*zip(ids), *sets] if not set(own) <= grouped.keys()]
    ordered = sorted(dict.fromkeys(ungrouped), key=len)
    # Content that no single slot explains may depend on anything, so it comes last.
    if any(word.label == "content" and not own for word, own in zip(words, sets, strict=True)):
        ordered.append(())
    automatic = {own: number for number, own in enumerate(ordered, start=len(levels) + 1)}
    levels += [Level(number=number, slots=own) for own, number in automatic.items()]

    word_levels = []
    for word, own in zip(words, sets, strict=True):
        is_content = bool(own) or word.label == "content"
        worded = _wording_level(word, is_content, groups)
        if is_content:
            word_levels.append(automatic.get(own) or max(grouped[name] for name in own))
        else:
            word_levels.append(worded)
    return tuple(word_levels), tuple(levels)


def _wording_level(word: Word, is_content: bool, groups: Sequence[Group]) -> int:
    span = (word.end - len(word.text.lstrip()), word.end)
    for number, group in enumerate(groups, start=2):
        for wording in group.wordings:
            if not overlap([span], wording.answer_spans):
                continue
            if is_content:
                raise TemplateLensError(
                    f"The wording {wording.name!r} covers {word.text.strip()!r}, which is content "
                    "and takes its level from its slots. Name only template words.",
                    "bad levels",
                )
            if not any(start <= span[0] and span[1] <= end for start, end in wording.answer_spans):
                raise TemplateLensError(
                    f"The wording {wording.name!r} covers only part of the word "
                    f"{word.text.strip()!r}. Name the whole word.",
                    "bad levels",
                )
            return number
    return 1
