"""Variants that differ from the original in one slot only.

A small slot may leave a large result's first digit as it is in most variants, and the matching test
then has too many ties. So the values are chosen from a larger draw, by the text alone.
"""

import math
from collections import Counter
from collections.abc import Sequence

from template_lens.analysis.classify.matching import LEVEL, least_p
from template_lens.analysis.classify.study import Study
from template_lens.text.carrying.candidates import CERTAIN, Candidate, constant
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.outline import Outline
from template_lens.text.carrying.proposals import Proposals, likeliest
from template_lens.text.slots.values import draw_alone

# Beside the original. The matching test needs four, and more where fills open alike.
VARIANTS_PER_SLOT = 7
_MOST_VARIANTS = 11
_DRAWN = 28

# Each slot's value in one variant.
Values = tuple[str, ...]
# A word's tokens in each variant, and how often it stands in the answer.
_Word = tuple[list[list[int]], int]


def lone_variants(study: Study, decisions: Sequence[Decision], slot: int) -> list[Values]:
    """The original, and then the variants under which most of the slot's words can be tested."""
    setup, seed = study.setup, study.settings.seed
    drawn = draw_alone(setup.problem.prompt, setup.slots, setup.outline, slot, _DRAWN, seed)
    values = [setup.values[0], *(with_value(setup.values[0], slot, own) for own in drawn)]
    if len(drawn) <= VARIANTS_PER_SLOT:
        return values
    carried = likeliest(proposals_as_decided(study, decisions, values))
    counts = Counter(own.fills for own in carried if own.checked)
    # The line break stands for the next word, which parts 14 from 140.
    encode = study.model.tokenizer.encode_text
    words = [([encode(f"{fill}\n").ids for fill in fills], n) for fills, n in counts.items()]
    return [values[at] for at in _choose(words, len(values))]


def _choose(words: Sequence[_Word], count: int) -> list[int]:
    """The first variants, or else those that are found by adding the most useful one at a time."""

    def shortfalls(chosen: list[int]) -> list[tuple[float, int]]:
        """For each word that cannot be tested: how far it is from that, and its repeats."""
        least = ((least_p([tokens[at] for at in chosen]), repeats) for tokens, repeats in words)
        return [(math.log(p / LEVEL), repeats) for p, repeats in least if p >= LEVEL]

    def untested(chosen: list[int]) -> int:
        return sum(repeats for _, repeats in shortfalls(chosen))

    def distance(chosen: list[int]) -> float:
        return sum(gap * repeats for gap, repeats in shortfalls(chosen))

    best, grown = list(range(VARIANTS_PER_SLOT + 1)), [0]
    while untested(best) and len(grown) < min(count, _MOST_VARIANTS + 1):
        grown = min(([*grown, at] for at in range(count) if at not in grown), key=distance)
        if len(grown) > VARIANTS_PER_SLOT:
            best = min(best, grown, key=untested)
    return best


def with_value(values: Values, slot: int, value: str) -> Values:
    return (*values[:slot], value, *values[slot + 1 :])


def proposals_as_decided(
    study: Study, decisions: Sequence[Decision], values: Sequence[Values]
) -> Proposals:
    """Each word keeps the formula that `classify` chose. One without may be recalled again."""
    words = [decision.fills[0] for decision in decisions]
    return Proposals(Outline(words, {}, [], [*map(_candidates, decisions)], study.notation), values)


def _candidates(decision: Decision) -> list[Candidate]:
    if decision.tree is not None:
        return [Candidate(decision.tree, CERTAIN, decision.role), constant()]
    return [constant(CERTAIN) if decision.origin is None else constant()]
