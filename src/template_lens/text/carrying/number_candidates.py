"""Candidates for the numbers of an answer: a slot, an earlier result, or arithmetic.

The numbers are read in order. Each one's likeliest candidate is taken as true while the later
ones are read, which tells which quantities have been used and which still wait to be.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from template_lens.text.arithmetic.equations import Equation, operand_words
from template_lens.text.arithmetic.formula import Tree, names, substitute
from template_lens.text.arithmetic.numbers import decimal_places, find_numbers, matches, number_in
from template_lens.text.arithmetic.search import Term, explain
from template_lens.text.carrying.candidates import CERTAIN, LIKELY, Candidate, constant
from template_lens.text.carrying.surroundings import Surroundings, is_label, sentence_end
from template_lens.text.english.constants import implied_constants, states_conversion
from template_lens.text.slots.slot import Slot

_MOST_GUESSES = 3
_RECENT_RESULTS = 16


@dataclass(eq=False)
class _Quantity:
    """A number of the prompt, or a result, through all of its mentions."""

    name: str | None  # None for a number of the prompt that is not varied
    value: Fraction
    seen: list[Surroundings]
    varies: bool
    is_result: bool = False
    used: bool = False  # as an operand
    mentioned: int = -1  # the word of its last mention


class NumberCandidates:
    def __init__(
        self,
        prompt: str,
        slots: Sequence[Slot],
        words: Sequence[str],
        values: Mapping[str, Fraction],
        equations: Sequence[Equation],
    ) -> None:
        self._prompt, self._words, self._values = prompt, words, values
        self._equations = {equation.result: equation for equation in equations}
        self._operands = operand_words(words, values)
        self._constants = implied_constants(prompt + " " + "".join(words))
        self._given = _given_quantities(prompt, slots)
        self._results: list[_Quantity] = []
        self._quantities: dict[str, _Quantity] = {q.name: q for q in self._given if q.name}

    def of(self, index: int) -> list[Candidate]:
        """Ask for the number words in order."""
        if is_label(self._words, index):
            return [constant(CERTAIN)]
        if equation := self._equations.get(index):
            options = [(Candidate(equation.tree, CERTAIN, "computed"), None), (constant(), None)]
            self._adopt(index, *options[0])
            return [candidate for candidate, _ in options]
        found = sorted(self._options(index, index), key=lambda option: -option[0].prior)
        self._adopt(index, *found[0])
        return [candidate for candidate, _ in found]

    def _options(self, index: int, before: int) -> list[tuple[Candidate, _Quantity | None]]:
        """The candidates of word `index` that use no word from `before` on."""
        value = self._values[f"w{index}"]
        copies = self._copies(index)
        found: list[tuple[Candidate, _Quantity | None]] = [*copies]
        fixed = self._constant_prior(index, value)
        if index == before and (tree := self._announced(index)) is not None:
            found.append((Candidate(tree, 2 * LIKELY, "computed"), None))
        elif not copies or index not in self._operands:
            # Small whole numbers are reached by chance, and are often constants.
            small = (value < 10) + 1.5 * (value < 3) if value.denominator == 1 else 0.0
            base = LIKELY - 2.0 * bool(copies) - small - (value in self._constants)
            guesses = self._guesses(index, [q for _, q in copies])
            found += [(Candidate(tree, base - cost, "computed"), None) for cost, tree in guesses]
        return [*found, (constant(fixed), None)]

    def _constant_prior(self, index: int, value: Fraction) -> float:
        before = "".join(self._words[max(index - 4, 0) : index]).lower()
        after = "".join(self._words[index + 1 : index + 6])
        if (
            states_conversion(before, value, after)
            and self._words[index].strip() + after[:12] not in self._prompt
        ):
            return 2.5 * LIKELY
        if value in self._constants:
            return LIKELY if index in self._operands else LIKELY - 1
        spelled = self._words[index].strip().isalpha()
        return LIKELY - 0.5 if value in (0, 1) else 1.0 if spelled else 0.0

    def _copies(self, index: int) -> list[tuple[Candidate, _Quantity]]:
        text, value = self._words[index], self._values[f"w{index}"]
        here = Surroundings.of_word(self._words, index)
        copies = []
        for quantity in (*self._given, *self._results[-4 * _RECENT_RESULTS :]):
            tree = _respelling(quantity, text, value, here)
            if tree is None:
                continue
            prior = LIKELY + max(here.likeness(seen) for seen in quantity.seen)
            prior += self._freshness(quantity, index)
            if quantity.name is None:
                copies.append((constant(prior), quantity))
            else:
                copies.append((Candidate(tree, prior, "copied"), quantity))
        return copies

    def _freshness(self, quantity: _Quantity, index: int) -> float:
        """Solutions use each quantity about once, and report the result that they just reached."""
        if index not in self._operands:
            return 1.0 * (quantity.is_result and not quantity.used)
        last = quantity.mentioned
        same_expression = last in self._operands and not any(
            word.strip() == "=" or "\n" in word for word in self._words[last + 1 : index + 1]
        )
        if same_expression and len(quantity.seen) < 2 + quantity.is_result:
            return -1.5
        return -1.0 if quantity.used else 0.5

    def _announced(self, index: int) -> Tree | None:
        """In "she needs 5 bags because 40 / 8 = 5", the first 5 is the later equation's result."""
        if index in self._operands:
            return None
        for later in range(index + 1, sentence_end(self._words, index)):
            equation = self._equations.get(later)
            if equation is None or self._values[f"w{later}"] != self._values[f"w{index}"]:
                continue
            operands = [int(name[1:]) for name in names(equation.tree)]
            same = any(self._values[f"w{at}"] == self._values[f"w{index}"] for at in operands)
            given = any(self._words[at].strip() == "because" for at in range(index, later))
            if operands and min(operands) > index and (given or not (same or self._copies(index))):
                return self._as_known_at(equation.tree, index)
        return None

    def _as_known_at(self, tree: Tree, before: int) -> Tree:
        def known(name: str) -> Tree:
            index = int(name[1:])
            if index < before:
                return name
            if index in self._equations:
                return self._as_known_at(self._equations[index].tree, before)
            best, _ = max(self._options(index, before), key=lambda option: option[0].prior)
            return self._values[name] if best.tree is None else best.tree

        return substitute(tree, known)

    def _guesses(self, index: int, same: list[_Quantity]) -> list[tuple[float, Tree]]:
        terms = [Term(value, float(value), 1.0, False) for value in sorted(self._constants)]
        for quantity in (*self._given, *self._results[-_RECENT_RESULTS:]):
            cost = 0.7 * quantity.used + 0.3 * (quantity.mentioned < 0) + 0.7 * (quantity in same)
            percent = any(seen.percent for seen in quantity.seen)
            tree = quantity.name or quantity.value
            repeated = len(quantity.seen) > 1 and not quantity.is_result
            term = Term(tree, float(quantity.value), cost, quantity.varies, percent)
            terms += [term, term._replace(cost=cost + 0.5)] if repeated else [term]
        places = decimal_places(self._words[index])
        target = float(self._values[f"w{index}"])
        exact = explain(target, terms, 1e-9 * max(target, 1))
        rounded = [] if exact or places < 2 else explain(target, terms, 10.0**-places)
        return (exact or rounded)[:_MOST_GUESSES]

    def _adopt(self, index: int, candidate: Candidate, quantity: _Quantity | None) -> None:
        here = Surroundings.of_word(self._words, index)
        if quantity is None and candidate.tree is not None:
            parts = [self._quantities[n] for n in names(candidate.tree) if n in self._quantities]
            for part in parts:
                part.used = True
            value = self._values[f"w{index}"]
            quantity = self._restated(index, value) or self._add_result(index, value, parts)
        if quantity is not None:
            if quantity.is_result:
                quantity.seen.append(here)
            quantity.mentioned = index
            self._quantities[f"w{index}"] = quantity

    def _restated(self, index: int, value: Fraction) -> _Quantity | None:
        """The result that was announced earlier in this sentence."""
        for result in self._results[-2:]:
            same_sentence = sentence_end(self._words, result.mentioned) > index
            if result.value == value and same_sentence and not result.used:
                result.name = f"w{index}"
                self._quantities[result.name] = result
                return result
        return None

    def _add_result(self, index: int, value: Fraction, parts: list[_Quantity]) -> _Quantity:
        varies = any(part.varies for part in parts)
        self._results.append(_Quantity(f"w{index}", value, [], varies, is_result=True))
        return self._results[-1]


def _respelling(quantity: _Quantity, text: str, value: Fraction, here: Surroundings) -> Tree | None:
    """How this word spells the quantity: as it is, as a share of 100, or as part of a fraction."""
    tree: Tree = quantity.name or quantity.value
    if quantity.value == value or (
        decimal_places(text) > 1 and matches(quantity.value, text, value)
    ):
        return tree
    if any(seen.percent for seen in quantity.seen) and quantity.value == 100 * value:
        return ("/", tree, Fraction(100))
    if here.fraction is not None and quantity.value.denominator > 1:
        part, fraction = here.fraction
        if abs(fraction - quantity.value) < 1e-9 and getattr(fraction, part) == value:
            return (part, tree)
    return None


def _given_quantities(prompt: str, slots: Sequence[Slot]) -> list[_Quantity]:
    quantities = []
    for index, slot in enumerate(slots):
        if (value := number_in(slot.text)) is not None:
            seen = [Surroundings.of_span(prompt, *span) for span in slot.spans]
            quantities.append(_Quantity(f"s{index}", value, seen, True))
    varied = [span for slot in slots for span in slot.spans]
    for number in find_numbers(prompt):
        if not any(start < number.end and number.start < end for start, end in varied):
            seen = [Surroundings.of_span(prompt, number.start, number.end)]
            quantities.append(_Quantity(None, number.value, seen, False))
    return quantities
