"""The causes for doubt that lie in a number's own origin or equation."""

import re
from collections.abc import Iterator, Sequence

from template_lens.text.arithmetic.formula import is_close
from template_lens.text.carrying import reasons
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.outline import Outline
from template_lens.text.carrying.variant_values import VariantValues
from template_lens.text.english.answers import CLOCK_AFTER
from template_lens.text.english.word_lists import MONTHS

_TIME = re.compile(r"\s*[012]?\d:[0-5]\d")


def number_doubts(
    outline: Outline, decisions: Sequence[Decision], values: VariantValues
) -> dict[int, str]:
    """Of several causes, a word keeps the last."""
    results = (own.key for own in outline.readings.values() if own.basis in ("written", "implied"))
    leaves_a_slot = bool(_unused(values, outline.quantities.slots_of(*results)))
    causes = dict.fromkeys(
        _in_broken_relations(outline, decisions, values), reasons.FALSE_IN_VARIANT
    )
    causes |= dict.fromkeys(_confused_finals(outline, values), reasons.TWO_ORIGINS)
    for index, reading in outline.readings.items():
        rivals = {rival.key for rival in reading.rivals}
        if index in outline.unread:
            causes[index] = reasons.UNREAD
        elif is_overruled(index, outline, decisions, values):
            causes[index] = reasons.TWO_ORIGINS
        elif reading.basis == "guessed":
            causes[index] = reasons.GUESSED
        # Where a slot goes unused, a usual factor may be a part of it: 14 as 7 and 2.
        elif reading.basis == "unknown" or (reading.basis == "usual" and leaves_a_slot):
            causes[index] = reasons.UNKNOWN
        elif not all(values.spells(index, values.of_quantity(key)) for key in rivals):
            causes[index] = reasons.TWO_ORIGINS
        elif not _stays_true(index, outline, values):
            causes[index] = reasons.FALSE_IN_VARIANT
    slips = (equation.result for equation in outline.equations if not equation.true)
    return causes | dict.fromkeys(slips, reasons.FALSE_IN_ORIGINAL)


def is_overruled(
    index: int, outline: Outline, decisions: Sequence[Decision], values: VariantValues
) -> bool:
    """Whether a model chose other fills than the likeliest candidate gives."""
    tree, decision = outline.candidates[index][0].tree, decisions[index]
    if decision.tree == tree or tree is None:
        return decision.tree != tree or (tree is None and decision.origin is not None)
    column = values.of_tree(tree)
    return None not in column and not values.spells(index, column)


def _unused(values: VariantValues, used: frozenset[str]) -> list[str]:
    """The number slots that vary, and are not among these."""
    return [name for name, own in values.slots.items() if name not in used and len(set(own)) > 1]


def _in_broken_relations(
    outline: Outline, decisions: Sequence[Decision], values: VariantValues
) -> Iterator[int]:
    """The numbers of what no longer holds. A plain copy is blamed only if all of them are."""
    for relation in outline.relations:
        if not all(map(relation.holds, values.named[1:])):
            worked = [at for at in relation.words if not isinstance(decisions[at].tree, str)]
            yield from worked or relation.words


def _confused_finals(outline: Outline, values: VariantValues) -> list[int]:
    """The final value, if it leaves out a slot that one of its parts could be taken for."""
    finals = {index: own.key for index, own in outline.readings.items() if own.is_final}
    if not finals:
        return []
    final, quantities = finals[max(finals)], outline.quantities
    unused = [values.slots[name] for name in _unused(values, quantities.slots_of(final))]
    parts = map(values.of_quantity, quantities.parts_of(final) - {final}) if unused else ()
    if any(part[0] == slot[0] and part != slot for part in parts for slot in unused):
        return [index for index, key in finals.items() if key == final]
    return []


def _calendar_range(words: Sequence[str], index: int) -> range | None:
    """What the 45 of "9:45" or the 13 of "March 13" may become, and not run over."""
    if _TIME.fullmatch("".join(words[max(index - 2, 0) : index + 1])):
        return range(10, 60)
    if CLOCK_AFTER.match("".join(words[index + 1 : index + 5])) and words[index].strip().isdigit():
        return range(1, 12)
    near = (words[at].strip() for at in (index - 1, index + 1) if 0 <= at < len(words))
    is_day = any(word.istitle() and word.lower() in MONTHS for word in near)
    return range(1, 29) if is_day and len(words[index].strip()) <= 2 else None


def _stays_true(index: int, outline: Outline, values: VariantValues) -> bool:
    """Whether each fill has its formula's value, as exactly as the original and of its sign."""
    tree = outline.candidates[index][0].tree
    is_worked = tree is not None and not (isinstance(tree, str) and tree[0] == "s")
    if is_worked and (allowed := _calendar_range(outline.words, index)):
        return all(
            value in allowed for value in set(values.words[index]) - {values.words[index][0]}
        )
    if tree is None or isinstance(tree, str):
        return True
    (original, *others), (written, *fills) = values.of_tree(tree), values.words[index]
    return original is None or all(
        value is not None
        and (value < 0) == (original < 0)
        and (is_close(value, fill) or original != written)
        for value, fill in zip(others, fills, strict=True)
    )
