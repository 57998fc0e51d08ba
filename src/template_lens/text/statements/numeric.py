"""Statements between numbers, as people write them: among units and words, and loosely.

Where the second expression is a lone number, that is the result. Where it is not, its numerals are
matched with the parts of the first.
"""

from collections.abc import Iterator
from fractions import Fraction

from template_lens.text.algebra.system import Step
from template_lens.text.arithmetic.equations import Equation
from template_lens.text.arithmetic.expressions import Expression, is_compound, parse_symbols
from template_lens.text.arithmetic.formula import ZERO, Tree, compute, is_close, names
from template_lens.text.arithmetic.matching import match
from template_lens.text.arithmetic.numbers import SMALL
from template_lens.text.arithmetic.passage import Passage, word_index, word_name
from template_lens.text.arithmetic.symbol import EQUALS, OPERATORS, Symbol
from template_lens.text.arithmetic.units import unit_of
from template_lens.text.english.constants import unit_ratio
from template_lens.text.english.maths import REMAINDER
from template_lens.text.statements.findings import Findings
from template_lens.text.statements.slips import is_plain_slip

# How many words may stand for a sign of equality: "3 * 4, which comes to 12".
LONGEST_VERB = 12
_REMAINDER_REACH = 20


class NumericReader:
    def __init__(self, passage: Passage, findings: Findings) -> None:
        self._passage, self._findings, self._values = passage, findings, findings.values

    def read_signed(self, left: Expression, right: Expression, sign: str) -> bool:
        """Whether the statement is true, in any of the ways in which it may be meant."""
        is_lone = not is_compound(left.symbols) and not left.has("%")
        if is_lone and right.gap[0].kind == "word" and sign in EQUALS:
            # In "Cost of 5 pens = $5" the words are the left side.
            return (
                self._read_converted(left, right, sign)
                or len(right.gap) > 2
                or not is_compound(right.symbols)
            )
        has_cue = REMAINDER.search(self._passage.after(right.symbols[-1].word, _REMAINDER_REACH))
        if has_cue and self._read_remainder(left, right, _REMAINDER_REACH):
            return True
        if any(self.read_true(one, other, sign) for one, other in _sides(left, right)):
            return True
        return sign in EQUALS and (
            self._read_remainder(left, right) or self._read_converted(left, right, sign)
        )

    def read_true(self, left: Tree, right: Tree, sign: str) -> bool:
        words = [word_index(name) for name in names(("-", left, right)) if name[0] == "w"]
        if sign not in EQUALS:
            return self._findings.claim(left, right, sign, words)
        if equation := self._result(left, right):
            self._findings.settle(*[equation] * equation.true)
            return equation.true
        if not is_close(compute(left, self._values), compute(right, self._values)):
            return False
        pairs = self._division(left, right) or match(left, right, self._values)
        self._findings.add(Step(pairs, [(left, right)], names(right)), words)
        return True

    def read_unsigned(self, left: Expression, right: Expression) -> None:
        """In any language, an expression that is followed by its value states it."""
        if len(right.gap) > LONGEST_VERB or not is_compound(left.symbols):
            return
        sentences = self._passage.sentence_of
        same_sentence = sentences[left.symbols[-1].word] == sentences[right.symbols[0].word]
        for one, other in _sides(left, right):
            if isinstance(one, str) or compute(one, self._values) is None:
                continue
            if (equation := self._result(one, other)) and equation.true:
                if same_sentence:
                    self._findings.settle(equation)
                else:
                    self._findings.arithmetic.repeats[equation.result] = equation.tree
                return
        if same_sentence and len(right.numbers) == 1:
            self._read_remainder(left, right)

    def read_untrue(self, left: Expression, right: Expression) -> None:
        """A slip if nothing else could explain it, and otherwise something not understood."""
        one, other = left.tree, right.tree
        value = compute(one, self._values) if one and is_compound(left.symbols) else None
        is_slip = value is not None and is_plain_slip(self._passage, left, right, value)
        if one and other and is_slip and (equations := self._slip(one, other)):
            self._findings.settle(*equations)
            return
        # In "Cost of 5 pens = $15" the words are the left side.
        is_name = not is_compound(left.symbols) and not left.has("unread", ")")
        # So are they in "2 * Tom's age = 16".
        is_name = is_name or (left.symbols[-1].kind in OPERATORS and not left.has("unread"))
        # A large value that a formula in words is set to is in doubt anyway, unless it is known.
        is_name = is_name or (
            left.is_worded and all(self._values[word_name(at)] > SMALL for at in right.numbers)
        )
        is_applied = one is not None or (left.has("unread") and left.numbers)
        if not is_name and (is_applied or not is_compound(right.symbols)):
            self._findings.arithmetic.unread.update(right.numbers)

    def _slip(self, left: Tree, right: Tree) -> list[Equation]:
        match right:
            case ("/", str(above), str(below)):
                return [
                    Equation(word_index(above), ("numerator", left), False),
                    Equation(word_index(below), ("denominator", left), True),
                ] * (Fraction(compute(right, self._values) or 0).denominator == self._values[below])
        return [equation] if (equation := self._result(left, right)) else []

    def _result(self, left: Tree, right: Tree) -> Equation | None:
        """The equation, true or not, if the right side is one number: "-5", "20%", "2 million"."""
        tree: Tree
        match right:
            case str(name):
                tree = left
            case ("-", Fraction(numerator=0), str(name)):
                tree = ("-", ZERO, left)
            case ("*" | "/" as operator, str(name), Fraction() as scale):
                tree = ("/" if operator == "*" else "*", left, scale)
            case _:
                return None
        if name[0] != "w" or name in names(left):
            return None
        at = word_index(name)
        return Equation(at, tree, self._passage.reads(at, compute(tree, self._values)))

    def _division(self, left: Tree, right: Tree) -> list[tuple[Tree, Tree]]:
        """`117 = 29 × 4 + 1`, of which the divisor is the factor that was spoken of."""
        match left, right:
            case str(), ("+", ("*", str(a), str(b)), str(rest)):
                counts = [list(self._values.values()).count(self._values[own]) for own in (a, b)]
                divisor, times = (a, b) if counts[0] >= counts[1] else (b, a)
                if self._values[rest] < self._values[divisor] and self._values[divisor] != 10:
                    return [
                        (("floor", ("/", left, divisor)), times),
                        (("mod", left, divisor), rest),
                    ]
        return []

    def _read_remainder(self, left: Expression, right: Expression, reach: int = 0) -> bool:
        """ "17 / 5 = 3 remainder 2", in any wording."""
        match left.tree, right.numbers:
            case ("/", a, b), [whole]:
                stop = (
                    whole + reach + 8
                    if reach
                    else min(whole + 8, self._passage.sentence(whole).stop)
                )
                later = range(whole + 1, stop)
                rest = next((at for at in later if self._passage.value(at) is not None), None)
                trees: dict[int | None, Tree] = {whole: ("floor", ("/", a, b)), rest: ("mod", a, b)}
                results = [Equation(at, tree, True) for at, tree in trees.items() if at is not None]
                if len(results) == 2 and all(map(self._is_true, results)):
                    self._findings.settle(*results)
                    return True
        return False

    def _read_converted(self, left: Expression, right: Expression, sign: str) -> bool:
        """An equation that is true in other units, or once it is rounded."""
        one, other = left.tree, parse_symbols(right.symbols, literal=True)
        if one is None or not isinstance(other, str):
            return False
        trees: list[Tree] = [("round", one, ZERO)] if sign == "≈" else []
        if REMAINDER.search(self._passage.after(word_index(other), _REMAINDER_REACH)):
            trees.insert(0, ("floor", one))
        units = [unit_of(self._passage, at) for at in (*left.numbers[-1:], word_index(other))]
        if ratio := unit_ratio(units[0], units[-1]):
            if isinstance(one, str) and self._values[one] == 1:  # "1 foot = 12 inches"
                return True
            trees.append(("*", one, ratio) if ratio > 1 else ("/", one, 1 / ratio))
        equations = (Equation(word_index(other), tree, True) for tree in trees)
        if equation := next(filter(self._is_true, equations), None):
            self._findings.settle(equation)
        return equation is not None

    def _is_true(self, equation: Equation) -> bool:
        return self._passage.reads(equation.result, compute(equation.tree, self._values))


def _sides(left: Expression, right: Expression) -> Iterator[tuple[Tree, Tree]]:
    """The ways in which two expressions may be meant, likeliest first."""
    endings = [tree for symbols in left.endings() for tree in _readings(symbols)]
    for opening in right.openings():
        for other in _readings(opening):
            yield from ((one, other) for one in endings)


def _readings(symbols: list[Symbol]) -> Iterator[Tree]:
    has_two = any(symbol.kind in ("%", "scale") for symbol in symbols)
    for literal in (True, False) if has_two else (False,):
        if (tree := parse_symbols(symbols, literal=literal)) is not None:
            yield tree
