"""The final value, which rests on the whole answer and not only on its own operands."""

from collections.abc import Iterator, Mapping

from template_lens.text.arithmetic.numbers import SMALL
from template_lens.text.arithmetic.passage import word_name
from template_lens.text.carrying import reasons
from template_lens.text.carrying.reasons import Doubt
from template_lens.text.carrying.variants import Variants
from template_lens.text.english.tasks import CONDITION, COUNTS_SOLUTIONS


def is_as_asked(variants: Variants) -> bool:
    """Whether each variant's final value is what the question's own maths gives."""
    asked, words = variants.outline.arithmetic.asked, variants.outline.words
    # A minus sign may stand before a value that is alone, but not twice or inside a formula.
    may_be_negative = len(asked) == 1 and words[min(asked) - 1].strip() not in "-−"
    return all(variants.has_value(at, own, may_be_negative) for at, own in asked.items())


def final_doubts(variants: Variants, doubts: Mapping[int, Doubt]) -> dict[int, Doubt]:
    """For those of its numerals that the doubts of the steps have not reached."""
    final = variants.outline.final
    checks = (_unseen_grounds, _chance_agreements) if len(final) == 1 else (_unseen_grounds,)
    found = {
        index: next((own for check in checks for own in check(variants, index, doubts)), None)
        for index in final
        if index not in doubts
    }
    return {index: doubt for index, doubt in found.items() if doubt}


def _unseen_grounds(variants: Variants, index: int, doubts: Mapping[int, Doubt]) -> Iterator[Doubt]:
    outline, readings, unused = variants.outline, variants.outline.readings, variants.outline.unused
    # Of two slots that agree in every variant, either stands for both.
    used = [own for name, own in variants.slots.items() if name not in unused]
    is_left_out = any(variants.slots[name] not in used for name in variants.varied & {*unused})
    if is_left_out and not _may_have_distractors(variants):
        yield Doubt(reasons.UNUSED, index)
    # What is recalled of sin 30 is not true of sin 20.
    for at in sorted(outline.arithmetic.opaque):
        if variants.decisions[at].origin:
            yield Doubt(reasons.UNREAD, index, statement=variants.statement(at))
    # In "f(7) = 128", a doubt of the 7 is one of what the 128 is the value of.
    behind = outline.quantities.parts_of(readings[index].key)
    for at in sorted(doubts.keys() & outline.arithmetic.arguments):
        stated = (readings[own] for own in outline.arithmetic.statements[at] if own in readings)
        is_behind = any(own.basis == "written" and own.key in behind for own in stated)
        if is_behind and doubts[at].reason != reasons.TWO_ORIGINS:
            yield doubts[at]


def _chance_agreements(
    variants: Variants, index: int, doubts: Mapping[int, Doubt]
) -> Iterator[Doubt]:
    outline, columns = variants.outline, variants.words
    value, reading = outline.values[word_name(index)], outline.readings[index]
    results = [at for at, own in outline.readings.items() if own.basis in ("written", "implied")]
    # Another calculation reaches it too, but only in the original.
    for at in results:
        is_rival = columns[at][0] == value > SMALL and columns[at] != columns[index]
        if is_rival and at not in doubts and word_name(at) not in outline.behind_final:
            rivals = reading.candidate.tree or value, word_name(at)
            yield Doubt(reasons.TWO_ORIGINS, index, rivals)
    # It only looks like a slot or a small result, and is what later steps gave, or a count.
    reached = max((at for at in results if columns[at] == columns[index]), default=0)
    is_copy = reading.basis == "copied" and variants.decisions[index].origin
    if is_copy and (value <= SMALL or not reached):
        unsure = (own.start for own in doubts.values() if own.reason in reasons.UNSURE)
        if max(unsure, default=0) > reached or COUNTS_SOLUTIONS.search(outline.prompt):
            yield Doubt(reasons.GUESSED, index)
    if (variant := variants.first_spoilt_by_rounding(index)) is not None:
        yield Doubt(reasons.FALSE_IN_VARIANT, index, statement=variants.statement(index, variant))


def _may_have_distractors(variants: Variants) -> bool:
    """Whether a story sets no condition, and is worked out from its own numbers alone."""
    outline = variants.outline
    behind = (own for at, own in outline.readings.items() if word_name(at) in outline.behind_final)
    is_story = not (outline.arithmetic.has_formula or CONDITION.search(outline.prompt))
    is_story = is_story and any(variants.decisions[at].origin for at in outline.final)
    return is_story and all(own.basis in ("copied", "written") for own in behind)
