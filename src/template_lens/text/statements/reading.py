"""Reading a question's maths, and then its answer's, one chain of equal or ordered sides at a time.

A statement with letters is a definition, an identity, a step that follows from earlier equations,
or else a new premise. Its numerals are solved for where it settles them, and tests are kept that
each variant must pass.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise

from template_lens.text.algebra.polynomials import LARGEST_DEGREE, identity, letters
from template_lens.text.algebra.system import Step, System, equal_at_probes
from template_lens.text.arithmetic.equations import Arithmetic, Equation
from template_lens.text.arithmetic.expressions import (
    Expression,
    find_expressions,
    is_compound,
    without_modulus,
)
from template_lens.text.arithmetic.formula import (
    ONE,
    ZERO,
    Tree,
    compute,
    names,
    replaced,
    subtrees,
)
from template_lens.text.arithmetic.latex import with_markup
from template_lens.text.arithmetic.lexer import read_symbols
from template_lens.text.arithmetic.passage import Passage, word_index, word_name
from template_lens.text.arithmetic.symbol import EQUALS, Symbol
from template_lens.text.arithmetic.units import is_in_name
from template_lens.text.english import maths as english
from template_lens.text.english.answers import CONCLUDING
from template_lens.text.statements import wording
from template_lens.text.statements.asked import asked_formulas
from template_lens.text.statements.definitions import APPLIED, Definitions
from template_lens.text.statements.findings import Findings
from template_lens.text.statements.numeric import NumericReader
from template_lens.text.statements.restating import Earlier

Chain = list[Expression]

# A number up to this is as likely equal to another by chance.
_SMALL = 12
_MOST_UNFINISHED = 4
_IN_FORMULAS = frozenset(map(Fraction, (0, 1, 2, 3, 4, 6, 100, 180, 360)))


def read_statements(
    question: Passage, slots: Mapping[int, str], answer: Passage, values: Mapping[str, Fraction]
) -> Arithmetic:
    """`slots` names the question's words that vary, and `values` has those slots' originals."""
    given, written = read_symbols(question, answer)
    reader = _Reader(answer, {**values, **answer.values})
    chains = _chains(question, [_as_given(own, question, slots) for own in given])
    asked = reader.read_question(question, chains)
    return reader.read_answer(_chains(answer, written), written, asked)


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


class _Reader:
    def __init__(self, answer: Passage, values: dict[str, Fraction]) -> None:
        self._answer, self._values = answer, values
        self._findings = Findings(values)
        self._found = self._findings.arithmetic
        self._numeric = NumericReader(answer, self._findings)
        self._definitions, self._earlier = Definitions(values), Earlier(values)
        # An inequality is read as the equation of its boundary.
        self._equations, self._bounds = System(values), System(values)
        self._seen: dict[tuple[object, ...], Expression] = {}
        self._met: set[Fraction] = set()  # the values of the numerals so far
        # By value, the last few expressions that were not worked out to one number.
        self._unfinished: dict[Fraction, Tree] = {}
        self._in_question = True
        self._varies_an_exponent = False

    def read_question(self, question: Passage, chains: list[Chain]) -> list[Tree]:
        """The expressions whose values it may ask for, worked out from its equations."""
        moduli = set()
        for chain in chains:
            chain, modulus = without_modulus(chain)
            moduli |= {modulus} - {None}
            for left, right in pairwise(chain):
                is_shown = self._read_link(left, right, right.sign or "=", modulus)
                if not is_shown and not left.has_letters and not right.has_letters and left.numbers:
                    numerals = (*left.numerals, *right.numerals)
                    self._found.unread_slots.update(own for own in numerals if isinstance(own, str))
        for chain in chains:
            self._remember(chain)
        self._in_question = False
        self._found.has_formula = any(is_compound(own.symbols) for chain in chains for own in chain)
        exponents = (name for chain in chains for side in chain for name in _exponents(side.tree))
        self._varies_an_exponent = any(exponents)
        return asked_formulas(question, chains, self._definitions, self._equations, [*moduli])

    def read_answer(
        self, chains: list[Chain], symbols: list[Symbol], asked: list[Tree]
    ) -> Arithmetic:
        numbers = {own.word for own in symbols if own.kind == "number"}
        spoken = {own.word for own in symbols if own.kind in ("word", "unread")}
        self._found.fixed = {
            at
            for at in map(word_index, self._answer.values)
            if at not in numbers and (at not in spoken or is_in_name(self._answer, at))
        }
        for at, chain in enumerate(chains):
            self._note_places(chain)
            self._read_constants(chain)
            if at:
                self._read_words_between(chains[at - 1][-1], chain[0])
            self._read_chain(chain)
            self._read_claims(chain[-1], chains[at + 1][0] if at + 1 < len(chains) else None)
        self._read_final(chains, asked)
        self._found.unread -= {equation.result for equation in self._found.equations}
        self._found.unread -= self._found.fixed | self._found.general
        return self._found

    def _note_places(self, chain: Chain) -> None:
        words = with_markup(self._answer, chain[0].symbols[0].word, chain[-1].symbols[-1].word)
        for side in chain:
            self._found.statements |= dict.fromkeys(side.numbers, words)
            if is_compound(side.symbols):
                self._found.operands |= dict.fromkeys(side.numbers, side.symbols[0].word)
                for pair in pairwise(own for own in side.symbols if own.kind not in "()"):
                    kinds = {own.kind for own in pair}
                    if kinds == {"number"} or kinds & {"*", "/", "variable"}:
                        self._found.factors.update(own.word for own in pair)

    def _read_chain(self, whole: Chain) -> None:
        chain, modulus = without_modulus(whole)
        # The last side whose numerals all have a formula. A later one may be a guess.
        source = chain[0]
        self._read_continued(source)
        for left, right in pairwise(chain):
            sign = right.sign or "="
            skips = source is not left and sign in EQUALS and not right.has_letters
            if skips and len(right.numbers) <= 2:
                self._read_link(source, right, sign, modulus, is_shortcut=True)
            is_step = self._read_link(left, right, sign, modulus)
            if not is_step or sign != "=" or self._findings.is_settled(right.numbers):
                source = right
        for side in whole:
            self._read_again(side)
        if len(chain) == 3 and chain[1].sign in "<≤" and chain[2].sign in "<≤":  # type: ignore[operator]
            self._read_link(chain[0], chain[2], "<", None, is_shortcut=True)
        self._remember(chain)

    def _read_continued(self, side: Expression) -> None:
        """A calculation may go on after some words, with no sign to say so."""
        tree = None if side.has_letters else side.tree
        value = None if tree is None else compute(tree, self._values)
        old = self._unfinished.pop(value, None) if value else None
        if old is None or tree is None:
            return
        if is_compound(side.symbols):
            self._numeric.read_true(old, tree, "=")
        elif value > _SMALL or value not in self._met:
            self._found.repeats |= dict.fromkeys(side.numbers, old) if isinstance(tree, str) else {}
            if not isinstance(tree, str):
                self._numeric.read_true(old, tree, "=")

    def _read_link(
        self,
        left: Expression,
        right: Expression,
        sign: str,
        modulus: Tree | None,
        *,
        is_shortcut: bool = False,
    ) -> bool:
        """Whether the statement was shown to hold, and is not just taken as given."""
        words = [] if self._in_question else [*left.numbers, *right.numbers]
        if not (left.has_letters or right.has_letters or modulus or self._in_question):
            is_true = self._numeric.read_signed(left, right, sign)
            if not is_true and not is_shortcut:
                self._numeric.read_untrue(left, right)
            return is_true
        one, other = left.tree, right.tree
        if one and other and sign == "=" and self._definitions.define(one, other):
            return False
        ones, others = map(self._definitions.worked_out, (one, other))
        if not ones or len(ones) != len(others):
            is_named = not left.numbers and (not ones or not others or len(ones) == 1)
            if not (is_shortcut or (is_named and right.tree and is_compound(right.symbols))):
                self._doubt(words[len(left.numbers) :], only_small=is_named)
            return False
        pairs = list(zip(ones, others, strict=True))
        shown = [self._shows(*pair, sign, modulus, words) for pair in pairs]
        for pair, is_shown in zip(pairs, shown, strict=True):
            if not is_shown and not is_shortcut:
                self._assume(*pair, sign, words)
        return all(shown)

    def _shows(
        self, left: Tree, right: Tree, sign: str, modulus: Tree | None, words: list[int]
    ) -> bool:
        """Whether a statement is true as it stands, or follows from the earlier ones."""
        findings, values = self._findings, self._values
        known = [(replaced(left, own), replaced(right, own)) for own in self._equations.solutions]
        known = [pair for pair in known if not letters(*pair)]
        new = [word_name(at) for at in words]
        if modulus and any(self._is_reduced(*pair, modulus) for pair in known):
            return True
        if not letters(left, right) and self._numeric.read_true(left, right, sign):
            return True
        if sign not in EQUALS:
            if any(findings.claim(*pair, sign, words) for pair in known):
                return True
            step = self._bounds.follows(left, right, new) if sign != "≠" else None
        elif tests := equal_at_probes(left, right, values):
            old, fresh = (right, left) if self._is_older(right, left) else (left, right)
            step = Step(identity(old, fresh, values) or [], tests, names(fresh))
        else:
            step = self._equations.follows(left, right, new) or self._earlier.filled_in(right, left)
        if step is not None:
            findings.add(step, words)
            return True
        if modulus:
            residues = (("residue", ("-", *pair), modulus) for pair in known)
            return any(findings.claim(own, ZERO, "=", words) for own in residues)
        # A rounded value: "x ≈ 2.33".
        return any(self._numeric.read_true(*pair, sign) for pair in known if not letters(right))

    def _is_reduced(self, left: Tree, right: Tree, modulus: Tree) -> bool:
        is_numeral = isinstance(right, str) and right[0] == "w"
        return is_numeral and self._numeric.read_true(("residue", left, modulus), right, "=")

    def _is_older(self, tree: Tree, other: Tree) -> bool:
        return bool(
            letters(tree, other) and self._earlier.same(tree) and not self._earlier.same(other)
        )

    def _assume(self, left: Tree, right: Tree, sign: str, words: list[int]) -> None:
        """Take a statement as a premise. If it may be a step that was not followed, it is unread."""
        system = self._equations if sign in EQUALS else self._bounds
        unknown = letters(left, right)
        if not unknown or any(name.startswith(APPLIED) for name in unknown):
            self._doubt([at for at in words if word_name(at) in names(right)])
        elif isinstance(left, str) and system.is_formula_for(left, right):
            return
        elif sign in EQUALS and system.contradicts(left, right):
            self._doubt(words, only_small=True)
        if unknown and sign != "≠":
            system.assume(left, right)

    def _doubt(self, words: list[int], *, only_small: bool = False) -> None:
        """A large number that was met before is not so by chance, and so may be spared."""
        values = (self._values[word_name(at)] for at in words)
        pairs = zip(words, values, strict=True)
        self._found.unread.update(at for at, own in pairs if not only_small or own <= _SMALL)

    def _read_again(self, side: Expression) -> None:
        """Settle what numerals are left by the expression that this one repeats."""
        if self._findings.is_settled(side.numbers) or not is_compound(side.symbols):
            return
        if side.tree is not None:
            for step in self._earlier.steps(side.tree):
                self._findings.add(step, side.numbers)
        elif old := self._seen.get(self._spelling(side)):
            pairs = zip(old.numerals, side.numbers, strict=True)
            self._findings.settle(*(Equation(at, tree, True) for tree, at in pairs))

    def _read_constants(self, chain: Chain) -> None:
        """Exponents of letters, the 0 of `... = 0`, and the numerals of `n(n - 3) / 2`."""
        found, values = self._found, self._values
        unknown = {own.name for side in chain for own in side.symbols if own.kind == "variable"}
        if not unknown:
            return
        for name in (name for side in chain for name in _exponents(side.tree)):
            if values[name] <= LARGEST_DEGREE and not self._varies_an_exponent:
                found.fixed.add(word_index(name))
                self._findings.settle(Equation(word_index(name), values[name], True))
        has_cue = english.GENERAL.search(self._answer.before(chain[0].symbols[0].word, 60).lower())
        for side in chain:
            numerals = {values[word_name(at)] for at in side.numbers}
            in_letters = side.has("variable") and len(unknown) > (len(chain) > 1 if has_cue else 2)
            if numerals <= (_IN_FORMULAS if in_letters else {ZERO}):
                found.general.update(side.numbers)
            elif numerals == {ONE} and side is not chain[0]:
                found.operands.setdefault(side.numbers[0], side.symbols[0].word)

    def _spelling(self, side: Expression) -> tuple[object, ...]:
        return tuple(
            own.value or self._values.get(word_name(own.word))
            if own.kind == "number"
            else (own.kind, own.name)
            for own in side.symbols
        )

    def _remember(self, chain: Chain) -> None:
        for side in chain:
            if side.tree is not None:
                self._earlier.remember(side.tree, is_given=self._in_question)
            else:
                self._seen.setdefault(self._spelling(side), side)
            self._met.update(compute(own, self._values) for own in side.numerals)
        last = self._known(chain[-1]) if is_compound(chain[-1].symbols) else None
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
            self._read_link(left, right, "=", None, is_shortcut=True)

    def _read_claims(self, left: Expression, right: Expression | None) -> None:
        one, other = (self._known(own) for own in (left, right))
        for claim in wording.claims(self._answer, left, right, one, other) if one else ():
            used = names(("-", *claim[:2]))
            self._findings.claim(*claim, [word_index(name) for name in used if name[0] == "w"])

    def _known(self, side: Expression | None) -> Tree | None:
        trees = self._definitions.worked_out(side and side.tree)
        return replaced(trees[0], self._equations.solutions[0]) if len(trees) == 1 else None

    def _read_final(self, chains: list[Chain], asked: list[Tree]) -> None:
        """The value that is given as the answer, and its formula if the question's maths has it."""
        stated = [chain for chain in chains if chain[-1].numbers]
        marked = (
            own
            for own in reversed(stated)
            if CONCLUDING.search(self._answer.before(own[0].symbols[0].word, 9))
        )
        chain = next(marked, None)
        if not stated:
            return
        final = without_modulus(chain or stated[-1])[0][-1]
        self._found.final = final.numbers if chain else []
        for coordinates in asked:
            findings = Findings(self._values)
            ours, theirs = (
                self._definitions.worked_out(final.tree),
                self._definitions.worked_out(coordinates),
            )
            if len(ours) == len(theirs) and all(
                self._is_asked(findings, *pair) for pair in zip(theirs, ours, strict=True)
            ):
                found = findings.arithmetic
                if findings.is_settled(
                    at for at in final.numbers if word_name(at) not in _exponents(final.tree)
                ):
                    self._found.final = final.numbers
                    self._found.asked = {at: self._values[word_name(at)] for at in final.numbers}
                    self._found.asked |= {own.result: own.tree for own in found.equations}
                    self._found.tests += [
                        own._replace(words=tuple(final.numbers)) for own in found.tests
                    ]
                    return

    def _is_asked(self, findings: Findings, asked: Tree, final: Tree) -> bool:
        if not letters(asked, final):
            return NumericReader(self._answer, findings).read_true(asked, final, "=")
        tests = equal_at_probes(asked, final, self._values)
        findings.add(Step(identity(asked, final, self._values) or [], tests, names(final)), ())
        return bool(tests)


def _exponents(tree: Tree | None) -> Iterator[str]:
    """The numerals that are exponents of letters."""
    for part in subtrees(tree or ZERO):
        match part:
            case ("**", base, str(exponent)) if letters(base) and not letters(exponent):
                yield exponent
