"""What an answer may rely on without stating it, and variants must therefore keep."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

from template_lens.text.arithmetic.equations import Relation
from template_lens.text.arithmetic.numbers import SMALL
from template_lens.text.arithmetic.passage import word_name
from template_lens.text.carrying.outline import Outline
from template_lens.text.carrying.quantities import Key
from template_lens.text.english.tasks import ABOUT_A_CHOICE, last_sentence
from template_lens.text.question import read_question
from template_lens.text.slots.conditions import Conditions

_MOST_COMPARED = 8
# In a longer answer, as in algebra, small results often coincide and statements tell them apart.
_MOST_NUMBERS = 60


def orders(outline: Outline) -> Iterator[Relation]:
    """Where the question asks for a choice: how the quantities that were set aside compare."""
    if not ABOUT_A_CHOICE.search(last_sentence(outline.prompt)):
        return
    readings = {word_name(at): own for at, own in reversed(outline.readings.items())}
    last: dict[Key, str] = {}
    for name, own in readings.items():
        if own.basis != "constant" and len(last) < _MOST_COMPARED:
            last.setdefault(own.key, name)
    taken = {own.key for name, own in readings.items() if name in outline.behind_final}
    for pair in combinations(last, 2):
        is_settled = outline.arithmetic.final and taken.issuperset(pair)
        if all(map(outline.quantities.is_given, pair)) or not is_settled:
            low, high = sorted((last[key] for key in pair), key=outline.values.__getitem__)
            sign = "=" if outline.values[low] == outline.values[high] else "<"
            yield Relation(low, high, sign, ())


def ties(outline: Outline, *, also_by_chance: bool) -> Iterator[Relation]:
    """A given that no step takes may follow from the others, as a total does. It must go on so."""
    taken = {*outline.uses, *map(outline.numbers.get, outline.worked)}
    results = {outline.values[word_name(at)]: word_name(at) for at in _results(outline)}
    conditions = Conditions(outline.prompt, outline.slots, outline.notation)
    for left, right in conditions.ties(taken, results, also_by_chance=also_by_chance):
        yield Relation(left, right, "=", ())


def coincidences(outline: Outline) -> Iterator[Relation]:
    """Two results that are equal, or two givens one apart, where a later step may mean either."""
    for value, pair in Conditions(outline.prompt, outline.slots, outline.notation).neighbours():
        if max(outline.uses[value], outline.uses[value + 1]) > 1:
            yield Relation(*pair, "=", ())
    values, numbers = outline.values, read_question(outline.prompt, outline.notation).numbers
    is_story = len(values) <= _MOST_NUMBERS and not any(own.is_in_formula for own in numbers)
    last_use = {
        values[word_name(at)]: at
        for at, own in outline.readings.items()
        if own.basis == "copied" and own.is_operand
    }
    first: dict[Fraction, int] = {}
    for index in _results(outline):
        value = values[word_name(index)]
        other = first.setdefault(value, index)
        if other < index < last_use.get(value, 0) and (is_story or value > SMALL):
            yield Relation(word_name(other), word_name(index), "=", (index,))


def _results(outline: Outline) -> list[int]:
    """The word that first shows each quantity which a statement works out."""
    first: dict[Key, int] = {}
    for index, own in outline.readings.items():
        if own.basis == "written" and not own.is_unsure:
            first.setdefault(own.key, index)
    return [*first.values()]
