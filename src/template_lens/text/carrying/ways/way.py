"""One way of reaching a number, and what is known when that number is read.

A way names earlier words ("w3"), or only values ("v3/4"). Which quantity of that value is meant is
settled later, for the whole answer at once.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import count
from typing import Literal

from template_lens.text.arithmetic.equations import Arithmetic, Relation
from template_lens.text.arithmetic.formula import Tree, names, substitute
from template_lens.text.arithmetic.passage import Passage, word_index, word_name
from template_lens.text.carrying.givens import Given

# "implied" is by the wording or the form, with no equation. The last two leave a doubt.
Basis = Literal["copied", "constant", "written", "implied", "guessed", "unknown"]


@dataclass(frozen=True)
class Way:
    tree: Tree
    prior: float
    basis: Basis
    # It only spells one quantity otherwise. If "percent", that must be a percentage.
    respells: Literal["any", "percent"] | None = None
    takes_any_constant: bool = False  # for a value that has no origin

    @cached_property
    def names(self) -> list[str]:
        return names(self.tree)

    @cached_property
    def over_parts(self) -> Tree:
        """The tree with "p0", "p1" and so on for its names, since one value may stand twice."""
        numbers = count()
        return substitute(self.tree, lambda _: f"p{next(numbers)}")


def value_name(value: Fraction) -> str:
    return f"v{value}"


class Scene:
    def __init__(
        self,
        passage: Passage,
        arithmetic: Arithmetic,
        givens: Sequence[Given],
        implied: set[Fraction],
        question: str,
    ) -> None:
        self.passage, self.arithmetic, self.implied = passage, arithmetic, implied
        self.question, self.givens = question.lower(), givens
        self.numbers = list(map(word_index, passage.values))
        self.equations = {equation.result: equation for equation in arithmetic.equations}
        self.results = {at for at, own in self.equations.items() if isinstance(own.tree, tuple)}
        self.values = passage.values | {own.name: own.values[0] for own in givens if own.name}
        # The relations that leave some numeral open: those that hold each word, and that end on it.
        self.relations: dict[int, list[Relation]] = defaultdict(list)
        self.ending: dict[int, list[Relation]] = defaultdict(list)
        for relation in arithmetic.open:
            used = names(relation.gap)
            words = sorted({word_index(name) for name in used if name[0] == "w"})
            for index in set(words).intersection(relation.words):
                self.relations[index].append(relation)
            self.ending[words[-1]].append(relation)
        self.given = list(dict.fromkeys(given.values[0] for given in givens))
        self.scaled = {own.values[0] * own.scale: own for own in givens if own.scale > 1}
        self.measures = list(dict.fromkeys((own.values[0], own.unit) for own in givens if own.unit))
        self.roles = {
            (value_name(value), own.seen.multiplies) for own in givens for value in own.values
        }
        halves = (
            own.values[0] in (Fraction(1, 2), 50) or own.seen.fraction for own in givens if own.name
        )
        self.varies_a_half = any(halves)
        # These grow as the answer is read: the values that have an origin, the latest last.
        self.known = dict.fromkeys(value for given in givens for value in given.values)
        self.percents = {own.values[0] for own in givens if own.seen.percent}

    def learn(self, value: Fraction, *, percent: bool = False) -> None:
        self.known.pop(value, None)
        self.known[value] = None
        self.percents.update([value] * percent)

    def value(self, index: int) -> Fraction:
        return self.passage.values[word_name(index)]

    def before(self, index: int, most: int) -> list[int]:
        """The numbers before a number."""
        position = bisect_left(self.numbers, index)
        return self.numbers[max(position - most, 0) : position]

    def after(self, index: int, most: int) -> list[int]:
        position = bisect_left(self.numbers, index) + 1
        return self.numbers[position : position + most]

    def lately(self, index: int, sentences: int) -> range:
        """The words of a word's sentence, and of some before it."""
        sentence = self.passage.sentence(index)
        start = sentence.start
        for _ in range(sentences):
            start = self.passage.sentence(max(start - 1, 0)).start
        return range(start, sentence.stop)
