"""Reading a question's maths, and then its answer's, one chain of equal or ordered sides at a time.

Numerals are solved for where a statement settles them, and tests are kept that variants must pass.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import pairwise

from template_lens.text.arithmetic.equations import Arithmetic
from template_lens.text.arithmetic.expressions import (
    Chain,
    Expression,
    find_expressions,
    is_compound,
    without_modulus,
)
from template_lens.text.arithmetic.formula import ZERO, Tree, compute, names
from template_lens.text.arithmetic.lexer import read_symbols
from template_lens.text.arithmetic.numbers import SMALL
from template_lens.text.arithmetic.passage import Passage, word_index
from template_lens.text.arithmetic.symbol import EQUALS, Symbol
from template_lens.text.english import maths as english
from template_lens.text.statements import asked, patterns, places, wording
from template_lens.text.statements.findings import Findings
from template_lens.text.statements.lettered import LetteredReader
from template_lens.text.statements.numeric import NumericReader

_MOST_UNFINISHED = 4


def read_statements(
    question: Passage, slots: Mapping[int, str], answer: Passage, values: Mapping[str, Fraction]
) -> Arithmetic:
    """`slots` names the question's words that vary, and `values` has those slots' originals."""
    given, written = read_symbols(question, answer)
    givens = _chains(question, [_as_given(own, question, slots) for own in given])
    chains = _chains(answer, written)
    findings = Findings({**values, **answer.values})
    places.note_places(answer, written, chains, findings, givens)
    patterns.keep_runs(answer, findings)
    reader = _Reader(answer, findings)
    reader.read_question(givens)
    wanted = asked.wanted_expression(question, givens) or ZERO
    options = asked.wanted_values(question, givens, wanted, reader.lettered)
    findings.arithmetic.asked_slots = set(names(wanted)).intersection(values)
    # Each slot stands in the wanted expression, and nowhere else.
    if Counter(slots.values()) <= Counter(names(wanted)):
        options += asked.by_found_function(wanted, chains, findings.values)
    reader.read_answer(chains)
    asked.read_final(answer, chains, options, findings, reader.lettered)
    patterns.keep_patterns(question, slots, findings)
    found = findings.arithmetic
    found.unread -= {own.result for own in found.equations} | found.fixed | found.general
    return found


def _as_given(symbol: Symbol, question: Passage, slots: Mapping[int, str]) -> Symbol:
    if symbol.kind != "number":
        return symbol
    return symbol._replace(name=slots.get(symbol.word, ""), value=question.value(symbol.word))


def _chains(passage: Passage, symbols: Sequence[Symbol]) -> list[Chain]:
    chains: list[Chain] = []
    for expression in wording.with_worded_functions(passage, find_expressions(symbols)):
        if chains and expression.follows(chains[-1][-1]):
            chains[-1].append(expression)
        else:
            chains.append([expression])
    return chains


def _equal_sides(chain: Chain) -> list[Tree]:
    is_equal = all(side.sign == "=" for side in chain[1:])
    return [side.tree for side in chain if is_equal and side.tree is not None]


class _Reader:
    def __init__(self, answer: Passage, findings: Findings) -> None:
        self._answer, self._findings, self._values = answer, findings, findings.values
        self._numeric = NumericReader(answer, findings)
        self.lettered = LetteredReader(findings, self._numeric)
        self._met: set[Fraction] = set()  # the values of the numerals so far
        self._was_supposed = False
        # By value, the last few expressions that were not worked out to one number.
        self._unfinished: dict[Fraction, Tree] = {}

    def read_question(self, chains: list[Chain]) -> None:
        found = self._findings.arithmetic
        found.has_formula = any(is_compound(side.symbols) for chain in chains for side in chain)
        for sides, modulus in map(without_modulus, chains):
            for left, right in pairwise(sides):
                is_shown = self.lettered.read(left, right, right.sign or "=", modulus)
                if not (is_shown or left.has_letters or right.has_letters) and left.numerals:
                    found.unread_slots.update(map(str, (*left.numerals, *right.numerals)))
        for chain in chains:
            self._remember(chain, is_given=True)

    def read_answer(self, chains: list[Chain]) -> None:
        for at, chain in enumerate(chains):
            if at:
                self._read_words_between(chains[at - 1][-1], chain[0])
            self._read_chain(chain)
            if at and len(chains[at - 1]) == 1 < len(chain):
                self._read_announced(chains[at - 1][0], *chain[:2])
            self._read_claims(chain[-1], chains[at + 1][0] if at + 1 < len(chains) else None)

    def _read_chain(self, chain: Chain) -> None:
        sides, modulus = without_modulus(chain)
        if isinstance(sides[0].tree, str) and len(sides) == 2 and self._is_supposed(sides[0]):
            self.lettered.release(sides[0].tree, sides[1])
        self._read_continued(sides[0])
        # The last side whose numerals all have a formula. A later one's may be guesses.
        source = sides[0]
        for left, right in pairwise(sides):
            sign = right.sign or "="
            is_result = sign in EQUALS and not right.has_letters and len(right.numbers) <= 2
            if is_result and source is not left:
                self._read_link(source, right, sign, modulus, is_stated=False)
            is_shown = self._read_link(left, right, sign, modulus)
            if not self._findings.is_settled(right.numbers):
                self._read_continued(right)
            if not is_shown or sign != "=" or self._findings.is_settled(right.numbers):
                source = right
        if len(sides) == 3 and {sides[1].sign, sides[2].sign} <= {"<", "≤"}:
            self._read_link(sides[0], sides[2], "<", None, is_stated=False)
        for side in chain:
            if is_compound(side.symbols) and not self._findings.is_settled(side.numbers):
                for step in self.lettered.earlier.steps(side):
                    self._findings.add(step, side.numbers)
        self._remember(chain)

    def _read_announced(self, operand: Expression, left: Expression, right: Expression) -> None:
        before = english.plain(self._answer.before(operand.symbols[0].word, 12))
        for operator, verb in english.STEP_VERBS.items():
            if operand.numbers and left.tree and right.tree and verb.search(before):
                self.lettered.read_announced(operator, operand, (left.tree, right.tree))

    def _is_supposed(self, side: Expression) -> bool:
        """As "x = 2" is after "for", or after another value that is supposed."""
        before = english.plain(self._answer.before(side.symbols[0].word, 6))
        goes_on = self._was_supposed and all(
            self._answer.text(own.word) in (",", "and") for own in side.gap
        )
        self._was_supposed = goes_on or bool(english.SUPPOSES.search(before))
        return self._was_supposed

    def _read_link(
        self,
        left: Expression,
        right: Expression,
        sign: str,
        modulus: Tree | None,
        *,
        is_stated: bool = True,
    ) -> bool:
        """Whether two sides were shown to be so related. Unless stated, that is only tried."""
        if (left.is_worded or right.is_worded) and is_compound(right.symbols):
            return False
        if left.has_letters or right.has_letters or modulus:
            return self.lettered.read(left, right, sign, modulus, is_stated=is_stated)
        is_true = self._numeric.read_signed(left, right, sign)
        if is_stated and not is_true:
            self._numeric.read_untrue(left, right)
        return is_true

    def _read_continued(self, side: Expression) -> None:
        """A calculation may go on after some words, with no sign to say so."""
        if side.has_letters or side.tree is None or not (value := compute(side.tree, self._values)):
            return
        old = self._unfinished.pop(value, None)
        if old is None or (
            not is_compound(side.symbols) and abs(value) <= SMALL and value in self._met
        ):
            return
        if isinstance(side.tree, str):
            self._findings.arithmetic.repeats[word_index(side.tree)] = old
        else:
            self._numeric.read_true(old, side.tree, "=")

    def _remember(self, chain: Chain, *, is_given: bool = False) -> None:
        for side in chain:
            self.lettered.earlier.remember(side, is_given=is_given)
            self._met.update(compute(own, self._values) for own in side.numerals)
        if len(sides := _equal_sides(chain)) > 1:
            self.lettered.earlier.note_equal(sides)
        last = self.lettered.known(chain[-1]) if is_compound(chain[-1].symbols) else None
        if last is not None and (value := compute(last, self._values)):
            self._unfinished[value] = last
            if len(self._unfinished) > _MOST_UNFINISHED:
                del self._unfinished[next(iter(self._unfinished))]

    def _read_words_between(self, left: Expression, right: Expression) -> None:
        if not left.has_letters and not right.has_letters:
            self._numeric.read_unsigned(left, right)
        elif right.numbers and english.IS.fullmatch(
            wording.between(self._answer, left.symbols, right)
        ):
            self.lettered.read(left, right, "=", None, is_stated=False)

    def _read_claims(self, left: Expression, right: Expression | None) -> None:
        for one, other, sign in wording.claims(self._answer, left, right, self.lettered.known):
            words = [word_index(name) for name in names(("-", one, other)) if name[0] == "w"]
            self._findings.claim(one, other, sign, words)
