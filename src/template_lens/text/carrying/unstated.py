"""What an answer may rely on without stating it, and variants must therefore keep."""

from collections.abc import Iterator
from itertools import combinations

from template_lens.text.arithmetic.equations import Relation
from template_lens.text.arithmetic.formula import Tree
from template_lens.text.arithmetic.passage import word_name
from template_lens.text.carrying.outline import Outline
from template_lens.text.carrying.quantities import Key
from template_lens.text.english.tasks import ABOUT_A_CHOICE, last_sentence
from template_lens.text.question import read_question
from template_lens.text.statements.lettered import SMALL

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
            yield Relation(low, high, "=" if outline.values[low] == outline.values[high] else "<", ())


def coincidences(outline: Outline) -> Iterator[Relation]:
    """A result that equals an earlier quantity. It may be that one, or a later step may mean either.

    The user's own replacements need not keep these. Close rivals are then left in doubt.
    """
    if any(outline.slots[int(name[1:])].choices for name in outline.numbers):
        return
    values, quantities = outline.values, outline.quantities
    given = read_question(outline.prompt, outline.notation).numbers
    is_story = len(values) <= _MOST_NUMBERS and not any(own.is_in_formula for own in given)
    first: dict[object, tuple[Key, Tree]] = {
        **{own.value: (quantities.constant(own.value), own.value) for own in given},
        **{value: (quantities.slot(name), name) for name, value in outline.numbers.items()},
    }
    copies = {at: own for at, own in outline.readings.items() if own.basis == "copied"}
    last_copy = {values[word_name(at)]: at for at, own in copies.items() if own.is_operand}
    met = {own.key for own in copies.values()}
    results: dict[Key, int] = {}
    for index, reading in outline.readings.items():
        if reading.basis == "written" and not reading.is_unsure:
            results.setdefault(reading.key, index)
    for key, index in results.items():
        value = values[word_name(index)]
        other, tree = first.setdefault(value, (key, word_name(index)))
        is_meant = last_copy.get(value, 0) > index or (quantities.is_given(other) and other not in met)
        if other != key and is_meant and value > (2 if is_story else SMALL):
            yield Relation(tree, word_name(index), "=", (index,))
