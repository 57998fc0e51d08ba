"""The slots that each content word depends on, and which of them the model follows.

1. Vary one slot at a time, and let the loop carry the change through the answer. Were the answer
   held fixed, the model would copy from it, and the dependency would not show.
2. A word with a formula has the slots that the formula implies, whatever the model does. Each of
   them gets the matching test on those variants.
3. A word that the model wrote has the slots that made the model rewrite it.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from template_lens.analysis.classify.drafting import Drafter, extend
from template_lens.analysis.classify.evidence import find_forks
from template_lens.analysis.classify.finished import place_drafted, steps_to_match
from template_lens.analysis.classify.guided import Guided
from template_lens.analysis.classify.loop import run_loop
from template_lens.analysis.classify.matching import match, needs_of_match
from template_lens.analysis.classify.study import Study
from template_lens.analysis.reading.needs import Column, Needs, TokenStep
from template_lens.analysis.trace.lone_variants import (
    VARIANTS_PER_SLOT,
    Values,
    lone_variants,
    proposals_as_decided,
    with_value,
)
from template_lens.analysis.trace.shifts import open_shifts
from template_lens.text.arithmetic.formula import names
from template_lens.text.carrying.decision import Decision

# A word that the model wrote, and that no one slot rewrote, depends on one that moves it this much.
_LEAST_SHIFT = 0.1


class Link(NamedTuple):
    strength: float
    # Whether the word passes the matching test when this alone is varied. None if untested.
    followed: bool | None = None


# For each word, its link to each slot or earlier word that it depends on, by index.
Links = list[dict[int, Link]]


class _Response(NamedTuple):
    changed: bool
    link: Link


def link_slots(
    study: Study, decisions: Sequence[Decision], advance: Callable[[int], None]
) -> Links:
    slots = range(len(study.setup.slots))
    written = [index for index, own in enumerate(decisions) if own.origin and own.tree is None]
    possible = _implied(study, decisions, dict.fromkeys(written, slots))
    responses = []
    for slot in slots:
        asked = [index for index, own in enumerate(possible) if slot in own]
        values = lone_variants(study, decisions, slot) if asked else []
        responses.append(_carry(study, decisions, values, asked))
        advance(1)

    measured = {index: _measured(responses, index) for index in written}
    hidden = [index for index in written if not measured[index]]
    if hidden and len(slots) > 1:
        measured |= _redundant(study, decisions, hidden)
    return [
        measured.get(index) or {slot: responses[slot][index].link for slot in own}
        for index, own in enumerate(_implied(study, decisions, measured))
    ]


def _implied(
    study: Study, decisions: Sequence[Decision], written: Mapping[int, Collection[int]]
) -> list[set[int]]:
    """The varied slots of each word, by its formula. `written` has those of words without one."""
    columns = enumerate(zip(*study.setup.values, strict=True))
    found = {f"s{slot}": {slot} for slot, values in columns if len(set(values)) > 1}
    for index, decision in enumerate(decisions):
        parts = [] if decision.tree is None else [found.get(n, ()) for n in names(decision.tree)]
        found[f"w{index}"] = set(written.get(index, ())).union(*parts)
    return [found[f"w{index}"] for index in range(len(decisions))]


def _measured(responses: Sequence[dict[int, _Response]], index: int) -> dict[int, Link]:
    own = {slot: response[index] for slot, response in enumerate(responses)}
    rewriting = {slot: link for slot, (changed, link) in own.items() if changed}
    return rewriting or {s: link for s, (_, link) in own.items() if link.strength > _LEAST_SHIFT}


def _redundant(
    study: Study, decisions: Sequence[Decision], hidden: Sequence[int]
) -> dict[int, dict[int, Link]]:
    """Redundant slots hide each other: the word stays while any one of them does."""
    original, *others = values = study.setup.values[: VARIANTS_PER_SLOT + 1]
    together = _carry(study, decisions, values, hidden)
    asked = [index for index in hidden if together[index].changed]
    links: dict[int, dict[int, Link]] = {index: {} for index in asked}
    for slot, value in enumerate(original):
        held = [original, *(with_value(own, slot, value) for own in others)]
        for index, (changed, _) in _carry(study, decisions, held, asked).items():
            if not changed:
                links[index][slot] = together[index].link
    return links


def _carry(
    study: Study,
    decisions: Sequence[Decision],
    values: Sequence[Values],
    asked: Sequence[int],
) -> dict[int, _Response]:
    """Carry these variants through the answer, and see how each word asked about responds."""
    values = list(dict.fromkeys(values))
    if len(values) < 2 or not asked:
        return dict.fromkeys(asked, _Response(False, Link(0.0)))
    proposals = proposals_as_decided(study, decisions, values)
    method = Guided(proposals, study.measurements, study.settings.threshold, study.notation)
    rows = study.start_rows(values)
    carried = run_loop(Drafter(method, study.measurements, words=max(asked) + 1), rows)

    shifts, wanted = open_shifts(study), set(asked)
    trials: dict[int, tuple[list[Column], list[TokenStep] | None]] = {}
    for index, own in enumerate(carried):
        before, rows = rows, extend(rows, own)
        if index in wanted:
            forks = find_forks(before, own.fills, proposals.following(index))
            pairs: list[Column] = [(changed.node, first.node) for changed, first in forks]
            pairs = pairs or [(row.place.visible, rows[0].place.visible) for row in rows[1:]]
            is_sound = decisions[index].checked and not decisions[index].doubt
            placed = place_drafted(proposals.words, index, own, rows)
            trials[index] = pairs, steps_to_match(shifts, placed) if is_sound else None
    shifts.fetch_each(Needs(pairs, needs_of_match(steps).steps) for pairs, steps in trials.values())
    study.forget_branches()
    return {
        index: _Response(
            carried[index].origin is not None,
            Link(fmean(map(shifts.score, pairs)), match(shifts, steps).followed if steps else None),
        )
        for index, (pairs, steps) in trials.items()
    }
