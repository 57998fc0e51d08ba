"""Each number of an answer, with the ways in which it might have been reached.

Nothing is chosen here. A way names earlier words ("w3"), or only values ("v3/4"), since which
quantity of that value is meant is settled later, for the whole answer at once.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import count
from typing import Literal

from template_lens.text.arithmetic.equations import Arithmetic, Relation
from template_lens.text.arithmetic.formula import (
    HUNDRED,
    ONE,
    Operator,
    Tree,
    compute,
    names,
    substitute,
    subtrees,
)
from template_lens.text.arithmetic.numbers import decimal_places
from template_lens.text.arithmetic.passage import Passage, word_index, word_name
from template_lens.text.arithmetic.search import explain
from template_lens.text.arithmetic.solving import solve
from template_lens.text.arithmetic.symbols import is_in_name, scale_of
from template_lens.text.carrying.givens import Given
from template_lens.text.carrying.surroundings import Surroundings, is_label
from template_lens.text.carrying.weights import WEIGHTS
from template_lens.text.english import answers as english
from template_lens.text.english.constants import states_conversion

# How a number was reached. Only the last two leave it in doubt.
Basis = Literal["copied", "constant", "written", "implied", "guessed", "unknown"]

_USUAL_FACTORS = frozenset(map(Fraction, (2, 7, 12, 24, 52, 60, 100, 365, 1000)))
_NAMED_CONSTANTS = frozenset(map(Fraction, ("3.14", "3.142", "3.1416", "3.14159", "9.8", "9.81")))
_MOST_GUESSES = 4
_MOST_TERMS = 14
_MOST_ECHOES = 3
_LOOK_AHEAD = 12  # numbers
_LONGEST_ANNOUNCED = 8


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


@dataclass
class Mention:
    index: int
    value: Fraction
    seen: Surroundings
    is_operand: bool
    ways: list[Way] = field(default_factory=list)
    # Its prior as a constant. None where its equation leaves it no other reading.
    constant: float | None = None
    is_fixed: bool = False  # a label, or part of a name
    # Earlier words of its value: in its own expression, and elsewhere in its sentence.
    twins: list[int] = field(default_factory=list)
    echoes: list[int] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)  # those that end here

    @property
    def needs(self) -> set[int]:
        """The earlier words on which its reading depends."""
        used = [name for way in self.ways for name in way.names]
        used += [name for own in self.relations for name in names(("-", own.left, own.right))]
        return {*self.twins, *self.echoes, *(word_index(name) for name in used if name[0] == "w")}


def value_name(value: Fraction) -> str:
    return f"v{value}"


def find_mentions(
    passage: Passage,
    arithmetic: Arithmetic,
    givens: Sequence[Given],
    implied: set[Fraction],
    question: str,
) -> list[Mention]:
    finder = _Finder(passage, arithmetic, givens, implied, question)
    return [finder.mention(position) for position in range(len(passage.values))]


class _Finder:
    def __init__(
        self,
        passage: Passage,
        arithmetic: Arithmetic,
        givens: Sequence[Given],
        implied: set[Fraction],
        question: str,
    ) -> None:
        self._passage, self._arithmetic, self._implied = passage, arithmetic, implied
        self._question = question.lower()
        self._numbers = list(map(word_index, passage.values))
        self._equations = {equation.result: equation for equation in arithmetic.equations}
        self._relations: dict[int, list[Relation]] = defaultdict(list)
        for relation in arithmetic.relations:
            for index in relation.words if relation.sign in ("=", "≈") else ():
                self._relations[index].append(relation)
        # The values that have an origin so far, the latest last.
        self._known = dict.fromkeys(value for given in givens for value in given.values)
        self._given = list(dict.fromkeys(given.values[0] for given in givens))
        self._percents = {own.values[0] for own in givens if own.seen.percent}
        self._scaled = {own.values[0] * own.scale: own for own in givens if own.scale > 1}

    def mention(self, position: int) -> Mention:
        """Ask for them in order."""
        passage, index = self._passage, self._numbers[position]
        value = passage.values[word_name(index)]
        operands = self._arithmetic.operands
        seen = Surroundings(
            passage, index, index in self._arithmetic.factors if index in operands else None
        )
        mention = Mention(index, value, seen, index in operands)
        mention.relations = [own for own in self._relations[index] if max(own.words) == index][-1:]
        if equation := self._equations.get(index):
            mention.ways = [Way(equation.tree, 0.0, "written")]
        elif is_label(passage.words, index) or is_in_name(passage, index):
            mention.is_fixed = True
            return mention
        else:
            mention.constant = self._constant_prior(mention)
            mention.ways = [*self._ways(mention, position)]
        for earlier in self._same_in_sentence(position)[-_MOST_ECHOES:]:
            if not (mention.is_operand and earlier in operands):
                mention.echoes.append(earlier)
            elif operands[earlier] == operands[index]:
                mention.twins.append(earlier)
        if any(not way.respells for way in mention.ways):
            self._known.pop(value, None)
            self._known[value] = None
            self._percents.update([value] * seen.percent)
            if seen.fraction and equation:
                self._known[seen.fraction[1]] = None
        return mention

    def _in_sentence(self, position: int) -> list[int]:
        """The earlier numbers of a number's sentence."""
        start = self._passage.sentence(self._numbers[position]).start
        return [at for at in self._numbers[max(position - 30, 0) : position] if at >= start]

    def _same_in_sentence(self, position: int) -> list[int]:
        value = self._passage.value(self._numbers[position])
        return [at for at in self._in_sentence(position) if self._passage.value(at) == value]

    def _constant_prior(self, mention: Mention) -> float:
        passage, index, value = self._passage, mention.index, mention.value
        before, after = passage.before(index, 6).lower(), passage.after(index, 9)
        is_power = before.rstrip("{( ").endswith(("^", "**")) and mention.is_operand
        if value in _NAMED_CONSTANTS or (value == 100 and self._makes_percent(mention)):
            return WEIGHTS.stated_constant
        if (
            states_conversion(before, value, after)
            and passage.text(index) + after[:12] not in self._question
        ):
            return WEIGHTS.stated_constant
        if value in self._implied or (is_power and value in (2, 3)):
            return WEIGHTS.implied_constant
        has_unit = passage.text(index + 1).isalpha() and "\n" not in passage.after(index, 1)
        is_spelled = passage.text(index).isalpha()
        if value in (0, 1) and (
            mention.is_operand or has_unit or is_spelled or index in self._arithmetic.unread
        ):
            return WEIGHTS.zero_or_one
        if is_spelled and value <= 10:
            is_restated = passage.text(index - 1) in english.RESTATING
            return WEIGHTS.implied_constant if is_restated else WEIGHTS.usual_constant
        if value in _USUAL_FACTORS and index in self._arithmetic.factors:
            return WEIGHTS.usual_constant
        return WEIGHTS.unknown

    def _makes_percent(self, mention: Mention) -> bool:
        """Whether a 100 is the whole of "100%", "20/100" or "100 - 20"."""
        passage, index = self._passage, mention.index
        above = [passage.value(index - back) for back in (2, 3)]
        is_under = passage.text(index - 1) in "/{" and not self._percents.isdisjoint(above)
        is_whole = passage.text(index + 1) in "-–−+" and passage.value(index + 2) in self._percents
        return is_under or is_whole or (mention.seen.percent and HUNDRED not in self._percents)

    def _ways(self, mention: Mention, position: int) -> Iterator[Way]:
        restated = [*self._restated(mention)]
        yield from restated
        if restated and isinstance(restated[0].tree, str):
            return
        spellings = [*self._respellings(mention)]
        yield from spellings
        yield from self._solved(mention)
        if not mention.is_operand:
            yield from self._announced(mention, position)
            yield from self._rounded(mention, position)
        is_constant = mention.constant is not None and mention.constant > WEIGHTS.usual_constant
        is_explained = restated or spellings or is_constant or mention.value in self._known
        if not (is_explained and (mention.is_operand or mention.value <= 1)):
            yield from self._guessed(mention, position, only_near=bool(is_explained))

    def _restated(self, mention: Mention) -> Iterator[Way]:
        """In "9 * 60 + 5 = 540 + 5", the right side's numbers are parts of the left side."""
        name, values = word_name(mention.index), self._passage.values
        if tree := self._arithmetic.repeats.get(mention.index):
            yield Way(tree, WEIGHTS.announced_with_reason, "written")
        for relation in self._relations[mention.index][:1]:
            left, right = names(relation.left), names(relation.right)
            if name not in right or set(map(word_index, left + right)) != set(relation.words):
                return
            twins = [
                [own for own in side if values[own] == mention.value] for side in (left, right)
            ]
            if len(twins[0]) == len(twins[1]):
                yield Way(twins[0][twins[1].index(name)], WEIGHTS.restated, "copied")
                return
            for part in subtrees(relation.left):
                if names(part) and compute(part, values) == mention.value:
                    yield Way(
                        part, WEIGHTS.restated, "written" if isinstance(part, tuple) else "copied"
                    )

    def _respellings(self, mention: Mention) -> Iterator[Way]:
        value, seen = mention.value, mention.seen
        if seen.fraction and seen.fraction[1].denominator > 1:
            is_above, fraction = seen.fraction
            if value == (fraction.numerator if is_above else fraction.denominator):
                for way in self._shares(fraction, as_it_is=True):
                    tree: Tree = ("numerator" if is_above else "denominator", way.tree)
                    yield Way(tree, way.prior + WEIGHTS.same_fraction, way.basis, way.respells)
        yield from self._shares(value, as_it_is=False)
        if (percent := abs(100 - value)) in self._percents:
            tree = ("-" if value < 100 else "+", HUNDRED, value_name(percent))
            is_share = seen.percent or self._passage.value(mention.index + 2) == 100
            yield Way(
                tree,
                WEIGHTS.complement,
                "implied" if is_share else "guessed",
                None if seen.percent else "percent",
            )
        if seen.percent and value / 100 in self._known:
            yield Way(("*", value_name(value / 100), HUNDRED), WEIGHTS.respelled, "copied", "any")
        if (
            value > 1
            and 1 / value in self._known
            and self._passage.text(mention.index - 1) in "/÷{"
        ):
            yield Way(("/", ONE, value_name(1 / value)), WEIGHTS.complement, "implied", "any")
        if given := self._scaled.get(value):
            tree = ("*", value_name(given.values[0]), Fraction(given.scale))
            yield Way(tree, WEIGHTS.respelled, "copied", "any")
        if (scale := scale_of(self._passage, mention.index)) > 1 and value * scale in self._known:
            tree = ("/", value_name(value * scale), Fraction(scale))
            yield Way(tree, WEIGHTS.respelled, "copied", "any")
        if decimal_places(self._passage.words[mention.index], self._passage.notation) > 1:
            for known in self._given:
                if known != value and self._passage.reads(mention.index, known):
                    yield Way(value_name(known), WEIGHTS.respelled, "copied", "any")

    def _shares(self, value: Fraction, *, as_it_is: bool) -> Iterator[Way]:
        """0.8 as 80%, or as what 20% or 1/5 leaves, and 1.2 as what they make."""
        if not 0 < value < 10:
            return
        for known in self._known if as_it_is else ():
            if known.denominator > 1 and abs(known - value) * 10**9 < 1:
                yield Way(value_name(known), WEIGHTS.respelled, "copied", "any")
        if value * 100 in self._percents:
            yield Way(
                ("/", value_name(value * 100), HUNDRED), WEIGHTS.respelled, "copied", "percent"
            )
        if value.denominator > 1 and value < 2:
            rest = abs(1 - value)
            sign: Operator = "-" if value < 1 else "+"
            if rest * 100 in self._percents:
                tree: Tree = (sign, ONE, ("/", value_name(rest * 100), HUNDRED))
                yield Way(tree, WEIGHTS.complement, "implied", "percent")
            if rest in self._known and value not in self._known:
                basis: Basis = "implied" if as_it_is else "guessed"
                yield Way((sign, ONE, value_name(rest)), WEIGHTS.complement, basis, "any")

    def _solved(self, mention: Mention) -> Iterator[Way]:
        """What a number must be for its relation to hold: the 80 of "2x = 80", once x is known."""
        name = word_name(mention.index)
        for relation in self._relations[mention.index]:
            if mention.value in self._known and mention.index not in (
                min(relation.words),
                max(relation.words),
            ):
                return
            tree = solve(relation.left, relation.right, name)
            if tree is not None and compute(tree, self._passage.values) == mention.value:
                yield Way(self._by_value(tree, mention.index), WEIGHTS.solved, "written")
                return

    def _by_value(self, tree: Tree, start: int, depth: int = 0) -> Tree:
        """A tree in which each word from `start` on is known only by its value."""

        def replace(name: str) -> Tree:
            index, value = word_index(name), self._passage.values[name]
            if index < start:
                return name
            if index in self._equations and depth < _LONGEST_ANNOUNCED:
                return self._by_value(self._equations[index].tree, start, depth + 1)
            if value not in self._known:
                for way in self._shares(value, as_it_is=False):
                    return way.tree
            return value_name(value)

        return substitute(tree, replace)

    def _announced(self, mention: Mention, position: int) -> Iterator[Way]:
        """In "she needs 5 bags because 40 / 8 = 5", the first 5 is the later equation's result."""
        passage, index = self._passage, mention.index
        for later in self._numbers[position + 1 : position + 1 + _LOOK_AHEAD]:
            if mention.value in self._known and later not in passage.sentence(index):
                return
            if later in self._equations and passage.value(later) == mention.value:
                tree = self._by_value(self._equations[later].tree, index)
                has_reason = any(passage.text(at) in english.REASONS for at in range(index, later))
                prior = WEIGHTS.announced_with_reason if has_reason else WEIGHTS.announced
                if len(names(tree)) <= _LONGEST_ANNOUNCED:
                    yield Way(tree, prior, "guessed", takes_any_constant=True)
                return

    def _rounded(self, mention: Mention, position: int) -> Iterator[Way]:
        passage, index = self._passage, mention.index
        for earlier in self._numbers[max(position - 3, 0) : position][::-1]:
            exact = passage.values[word_name(earlier)]
            if exact.denominator == 1 or exact == mention.value or abs(exact - mention.value) >= 1:
                continue
            start = min(earlier, passage.sentence(index).start)
            wording = "".join(
                passage.words[max(start, index - 40) : passage.sentence(index).stop]
            ).lower()
            places = Fraction(decimal_places(passage.words[index], passage.notation))
            name = word_name(earlier)
            trees: dict[str, Tree] = {
                "ceil": ("ceil", name),
                "floor": ("floor", name),
                "round": ("round", name, places),
            }
            fitting = [own for own in trees if compute(trees[own], passage.values) == mention.value]
            said = next((own for own in trees if english.ROUNDINGS[own].search(wording)), "")
            if said in fitting:
                yield Way(trees[said], WEIGHTS.stated_constant, "written")
                return
            yield from (Way(trees[own], WEIGHTS.announced, "guessed") for own in fitting[:1])
            return

    def _guessed(self, mention: Mention, position: int, *, only_near: bool) -> Iterator[Way]:
        passage, index = self._passage, mention.index
        near = dict.fromkeys(passage.values[word_name(at)] for at in self._in_sentence(position))
        near = {value: None for value in near if value in self._known or value in self._implied}
        latest = [
            value for value, _ in zip(reversed(self._known), range(_MOST_TERMS // 2), strict=False)
        ]
        values = (
            [*near] if only_near else [*near, *latest, *self._given, *sorted(self._implied), ONE]
        )
        terms = {value_name(v): float(v) for v in values if v != mention.value and 0 < v < 10**30}
        terms = dict([*terms.items()][: 2 * _MOST_TERMS])
        target = float(mention.value)
        found = explain(target, terms, 1e-9 * max(target, 1))
        for percent in self._percents.intersection(values):
            if percent and (base := mention.value * 100 / percent) in self._known:
                found.insert(0, ("/", ("*", value_name(base), value_name(percent)), HUNDRED))
        if not found and (places := decimal_places(passage.words[index], passage.notation)) > 1:
            found = explain(target, terms, 10.0**-places / 2)
        wording = "".join(passage.words[at] for at in passage.sentence(index)).lower()
        near_names = set(map(value_name, near))
        ways = []
        for tree in found:
            used = names(tree)
            prior = WEIGHTS.guessed + WEIGHTS.each_guessed_operand * len(used)
            prior += WEIGHTS.guessed_operand_is_near * len(near_names.intersection(used))
            is_product = tree == ("*", *used) and len(near_names.intersection(used)) == 2
            is_sure = value_name(ONE) not in used and (is_product or _is_worded(tree, wording))
            ways.append(Way(tree, prior, "implied" if is_sure else "guessed"))
        yield from sorted(ways, key=lambda way: -way.prior)[:_MOST_GUESSES]


def _is_worded(tree: Tree, wording: str) -> bool:
    """Whether a tree is of one kind of operation, which its sentence names."""
    match tree:
        case ("/", ("*", _, _), Fraction()):
            return "%" in wording
    used = {part[0] for part in subtrees(tree) if isinstance(part, tuple)}
    return len(used) == 1 and bool(english.OPERATION_CUES[used.pop()].search(wording))
