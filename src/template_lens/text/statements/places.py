"""What its place makes a numeral: an operand, part of a name, or a formula's constant."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from template_lens.text.algebra.polynomials import LARGEST_DEGREE, letters
from template_lens.text.arithmetic.equations import Arithmetic, Equation
from template_lens.text.arithmetic.expressions import Chain, is_compound
from template_lens.text.arithmetic.formula import ONE, ZERO, subtrees
from template_lens.text.arithmetic.latex import with_markup
from template_lens.text.arithmetic.passage import Passage, word_index, word_name
from template_lens.text.arithmetic.symbol import Symbol
from template_lens.text.arithmetic.units import is_in_name
from template_lens.text.english.maths import GENERAL, GIVES_A_DIVISOR, OPAQUE
from template_lens.text.statements.findings import Findings

_IN_FORMULAS = frozenset(map(Fraction, (0, 1, 2, 3, 4, 6, 100, 180, 360)))
_CUE_REACH = 60  # words


def note_places(
    answer: Passage,
    symbols: Sequence[Symbol],
    chains: Sequence[Chain],
    findings: Findings,
    givens: Sequence[Chain],
) -> None:
    """`chains` are those of the answer's symbols, and `givens` the question's."""
    found = findings.arithmetic
    numbers = {own.word for own in symbols if own.kind == "number"}
    spoken = {own.word for own in symbols if own.kind in ("word", "unread")}
    # The index of S_{100} may be a 100 that is worked with.
    used = {answer.values[word_name(at)] for at in numbers}
    for at in set(map(word_index, answer.values)) - numbers:
        value = answer.values[word_name(at)]
        is_quantity = "_" in answer.before(at, 2) and value > LARGEST_DEGREE and value in used
        if (at not in spoken or is_in_name(answer, at)) and not is_quantity:
            found.fixed.add(at)
    # Exponents of letters are constants, unless the user varies one.
    given = list(_exponents(givens))
    for name in () if any(isinstance(own, str) for own in given) else _exponents(chains):
        if isinstance(name, str) and (value := findings.values[name]) <= LARGEST_DEGREE:
            found.fixed.add(word_index(name))
            found.new_exponents |= {value}.difference(given)
            findings.settle(Equation(word_index(name), value, True))
    for chain in chains:
        _note_operands(answer, chain, found)
        _note_constants(answer, chain, found)
        first = chain[0].symbols
        is_numeral = len(first) == 1 and not answer.text(first[0].word).isalpha()
        if is_numeral and (named := GIVES_A_DIVISOR.search(answer.before(first[0].word, 16))):
            found.divisors |= dict.fromkeys(chain[0].numbers, "gcd" if named["gcd"] else "lcm")


def _exponents(chains: Sequence[Chain]) -> Iterator[str | Fraction]:
    sides = (side for chain in chains for side in chain if side.has_letters)
    for part in (part for side in sides for part in subtrees(side.tree or ZERO)):
        match part:
            case ("**", base, str() | Fraction() as power) if letters(base) and not letters(power):
                yield power


def _note_operands(answer: Passage, chain: Chain, found: Arithmetic) -> None:
    words = with_markup(answer, chain[0].symbols[0].word, chain[-1].symbols[-1].word)
    for side in chain:
        found.statements |= dict.fromkeys(side.numbers, words)
        if any(own.kind == "unread" and OPAQUE.fullmatch(own.name) for own in side.symbols):
            found.opaque.update(side.numbers)
        if side.has("function"):
            found.arguments.update(side.numbers)
        if is_compound(side.symbols):
            found.operands |= dict.fromkeys(side.numbers, side.symbols[0].word)
            for pair in pairwise(own for own in side.symbols if own.kind not in "()"):
                kinds = {own.kind for own in pair}
                if kinds == {"number"} or kinds & {"*", "/", "variable"}:
                    found.factors.update(own.word for own in pair)


def _note_constants(answer: Passage, chain: Chain, found: Arithmetic) -> None:
    """The numerals of `n(n - 3) / 2`, the 0 of `x² - 4 = 0`, and the 1 of `a = 1`."""
    unknown = {own.name for side in chain for own in side.symbols if own.kind == "variable"}
    if not unknown:
        return
    has_cue = GENERAL.search(answer.before(chain[0].symbols[0].word, _CUE_REACH).lower())
    # With fewer letters than this, it is likelier about the problem at hand.
    fewest = min(len(chain), 2) if has_cue else 3
    for side in chain:
        numerals = {answer.values[word_name(at)] for at in side.numbers}
        is_general = side.has("variable") and len(unknown) >= fewest
        if numerals <= (_IN_FORMULAS if is_general else {ZERO}):
            found.general.update(side.numbers)
        elif numerals == {ONE} and side is not chain[0]:
            found.operands.setdefault(side.numbers[0], side.symbols[0].word)
