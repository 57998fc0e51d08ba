"""The slots that each content word depends on.

One slot is varied at a time, and the loop carries the change through the answer. Were the answer
held fixed, the model would copy from it, and the dependency would not show.
"""

from collections.abc import Callable, Collection, Sequence
from statistics import fmean

from template_lens.analysis.classify.evidence import find_forks, shift
from template_lens.analysis.classify.guided import Guided
from template_lens.analysis.classify.loop import run_loop
from template_lens.analysis.classify.study import Study
from template_lens.analysis.reading.rows import Row, start_rows
from template_lens.text.carrying.candidates import CERTAIN, Candidate, constant
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.outline import Outline
from template_lens.text.carrying.proposals import Proposals

VARIANTS_PER_SLOT = 3
# A word that no change of one slot rewrote still depends on a slot that moves it this much.
_LEAST_SHIFT = 0.1

# For each word, the strength of each slot (by index) that it depends on.
Links = list[dict[int, float]]


def link_slots(
    study: Study, decisions: Sequence[Decision], advance: Callable[[int], None]
) -> Links:
    content = [index for index, decision in enumerate(decisions) if decision.origin is not None]
    slots = range(len(study.setup.slots))
    links: Links = [{} for _ in decisions]
    shifts: Links = [{} for _ in decisions]
    for slot in slots:
        for index, (follows, strength) in _carry(study, decisions, {slot}, content).items():
            (links if follows else shifts)[index][slot] = strength
        advance(1)
    for index in content:
        links[index] = links[index] or {s: v for s, v in shifts[index].items() if v > _LEAST_SHIFT}

    # Redundant slots hide each other: the word stays while any one of them does.
    hidden = [index for index in content if not links[index]]
    if hidden and len(slots) > 1:
        together = _carry(study, decisions, set(slots), hidden)
        for slot in slots:
            for index, (follows, _) in _carry(
                study, decisions, set(slots) - {slot}, hidden
            ).items():
                if together[index][0] and not follows:
                    links[index][slot] = together[index][1]
    return links


def _carry(
    study: Study, decisions: Sequence[Decision], varied: Collection[int], asked: Sequence[int]
) -> dict[int, tuple[bool, float]]:
    """Vary only these slots. For each word asked about: did it change, and how far did it move?"""
    original, *others = study.setup.values
    held = (tuple(v[s] if s in varied else own for s, own in enumerate(original)) for v in others)
    values = list(dict.fromkeys([original, *held]))[: VARIANTS_PER_SLOT + 1]
    if len(values) == 1 or not asked:
        return dict.fromkeys(asked, (False, 0.0))

    readings, words = study.readings, [decision.fills[0] for decision in decisions]
    proposals = Proposals(Outline(words, {}, [], [*map(_as_candidates, decisions)]), values)
    rows = start_rows(study.model.tokenizer, readings.reader.root, [*map(study.context, values)])
    found: dict[int, tuple[bool, float]] = {}
    wanted = set(asked)

    def measure(index: int, before: Sequence[Row], after: Sequence[Row], own: Decision) -> None:
        if index in wanted:
            forks = find_forks(before, own.fills, proposals.following(index))
            pairs = [(changed.node, first.node) for changed, first in forks]
            pairs = pairs or [(row.place.visible, after[0].place.visible) for row in after[1:]]
            found[index] = own.origin is not None, fmean(shift(readings, *pair) for pair in pairs)

    method = Guided(proposals, readings, study.settings)
    run_loop(method, readings, rows, max(asked) + 1, on_word=measure)
    study.forget_branches()
    return found


def _as_candidates(decision: Decision) -> list[Candidate]:
    """A word keeps the reading that `classify` chose. The model may still deny or rewrite it."""
    if decision.origin is None:
        return [constant(CERTAIN)]
    if decision.tree is None:
        return [constant()]
    return [Candidate(decision.tree, CERTAIN - 1, decision.role), constant()]
