"""Checking the finished variants, and so which words' fills can be vouched for.

1. A number is vouched for if its origin is sure, and so is all that it is computed from.
2. So is one that a statement ties to such numbers, where that holds in every variant.
3. A statement that fails in a variant puts its numbers in doubt, and all that is worked out later.
4. The final value has checks of its own, unless the question's own maths gives it.
"""

import re
from collections import ChainMap, defaultdict
from collections.abc import Container, Iterator, Sequence

from template_lens.text.arithmetic.equations import Relation
from template_lens.text.arithmetic.formula import Tree, is_part, names, subtrees
from template_lens.text.arithmetic.passage import word_index, word_name
from template_lens.text.carrying import reasons
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.final_value import final_doubts, is_as_asked
from template_lens.text.carrying.outline import Outline
from template_lens.text.carrying.reasons import Doubt
from template_lens.text.carrying.task_doubts import task_doubts
from template_lens.text.carrying.variants import Column, Values, Variants
from template_lens.text.slots.holding import SETS_THE_STEPS

Doubts = dict[int, Doubt]

_NO_ORIGIN = {"guessed": reasons.GUESSED, "unknown": reasons.UNKNOWN}
_MOST_ROUNDS = 6
# Several values of an operand give one result.
_LOSSY = ("floor", "ceil", "round", "mod", "residue", "gcd", "lcm", "min", "max", "squarefree")
# A numeral that is too long to be read.
_DIGITS = re.compile(r"\s*\d\S{12}")


def check(
    outline: Outline, values: Values, decisions: Sequence[Decision], ill_posed: str | None = None
) -> list[Decision]:
    """The decisions, each with its doubt. `ill_posed` says why a variant's question may be."""
    doubts = _Check(Variants(outline, values, decisions)).doubts(ill_posed)
    return [_with_doubt(own, at, doubts.get(at)) for at, own in enumerate(decisions)]


def pass_on(decisions: Sequence[Decision], found: Doubts | None = None) -> list[Decision]:
    """Add these doubts, and one for each word that a model wrote, and hand them on."""
    doubts, passed = dict(found or {}), []
    for index, decision in enumerate(decisions):
        if decision.origin is not None and decision.tree is None:
            doubts[index] = Doubt(reasons.BY_MODEL, index)
        elif inherited := [doubts[at] for at in _words_of(decision.tree) if at in doubts]:
            doubts.setdefault(index, inherited[0])
        passed.append(_with_doubt(decision, index, doubts[index]) if index in doubts else decision)
    return passed


def _with_doubt(decision: Decision, index: int, doubt: Doubt | None) -> Decision:
    if doubt is None:
        return decision._replace(rivals=()) if decision.rivals else decision
    reason, start, rivals, statement = doubt
    decision = decision._replace(ambiguous=decision.ambiguous or bool(start == index and rivals))
    if start != index:
        return decision._replace(doubt=reason, doubt_from=start, rivals=(), statement=None)
    return decision._replace(doubt=reason, doubt_from=None, rivals=rivals, statement=statement)


def _words_of(*trees: Tree | None) -> list[int]:
    used = (name for tree in trees if tree is not None for name in names(tree))
    return [word_index(name) for name in dict.fromkeys(used) if name[0] == "w"]


class _Check:
    def __init__(self, variants: Variants) -> None:
        self._variants, self._outline = variants, variants.outline
        outline, arithmetic = variants.outline, variants.outline.arithmetic
        # A result that happens not to change still rests on its operands.
        self._sources = {
            index: _words_of(own[0].tree)
            for index, own in enumerate(outline.candidates)
            if own[0].tree
        }
        self._failed: list[tuple[Relation, int]] = []
        # For each number, the equalities of its statement that hold in every variant.
        self._ties: dict[int, list[Relation]] = defaultdict(list)
        for relation in (*arithmetic.relations, *arithmetic.tests) if variants.has_numbers else ():
            if (variant := variants.first_to_fail(relation)) is not None:
                self._failed.append((relation, variant))
            elif relation.sign == "=":
                for index in set(_words_of(relation.gap)).intersection(relation.words):
                    self._ties[index].append(relation)

    def doubts(self, ill_posed: str | None) -> Doubts:
        causes = {own.start: own for own in self._origins()}
        doubts, lifted = self._settled(causes)
        causes = {at: own for at, own in causes.items() if at not in lifted}
        causes |= dict(self._failures(doubts))
        asked = self._as_asked()
        if asked:
            causes = {at: own for at, own in causes.items() if at not in asked}
        else:
            causes = final_doubts(self._variants, doubts) | causes
            causes |= {at: Doubt(why, at) for at, why in task_doubts(self._variants).items()}
        if ill_posed:
            words = self._conclusions()
            words = [at for at in words if at not in asked or ill_posed != SETS_THE_STEPS]
            causes |= dict.fromkeys(words, Doubt(ill_posed, min(words, default=0)))
        return self._passed_on(self._by_first_mention(causes), lifted, asked)

    def _by_first_mention(self, causes: Doubts) -> Doubts:
        """A number with no origin may repeat an earlier one, whose doubt it then shares."""
        first: dict[object, Doubt] = {}
        for index, own in sorted(causes.items()):
            if own.reason in (reasons.UNKNOWN, reasons.UNREAD) and index in self._outline.readings:
                earlier = first.setdefault(self._variants.words[index], own)
                causes[index] = earlier if own.reason == reasons.UNKNOWN else own
        return causes

    def _origins(self) -> Iterator[Doubt]:
        """Each word's own cause for doubt."""
        outline, variants = self._outline, self._variants
        slips = {own.result for own in outline.equations if not own.true}
        for index, decision in enumerate(variants.decisions):
            reading = outline.readings.get(index)
            if index in slips:
                yield Doubt(reasons.FALSE_IN_ORIGINAL, index, statement=variants.statement(index))
            elif reading is None and variants.has_numbers and _DIGITS.match(outline.words[index]):
                yield Doubt(reasons.UNREAD, index, statement=variants.statement(index))
            # A count of letters is no number of unknown origin.
            elif reading is None or (decision.role == "computed" and decision.origin == "slot"):
                if decision.ambiguous:
                    yield Doubt(reasons.TWO_ORIGINS, index, decision.rivals)
            elif not variants.has_numbers:
                continue
            elif index in outline.arithmetic.unread:
                yield Doubt(reasons.UNREAD, index, statement=variants.statement(index))
            elif reading.basis in _NO_ORIGIN:
                yield Doubt(_NO_ORIGIN[reading.basis], index)
            elif rivals := variants.rivals(index):
                yield Doubt(reasons.TWO_ORIGINS, index, rivals)

    def _settled(self, causes: Doubts) -> tuple[Doubts, set[int]]:
        """The doubts that are left once statements and clean derivations have lifted some."""
        lifted: set[int] = set()
        doubts = self._passed_on(causes, lifted)
        for _ in range(_MOST_ROUNDS if doubts else 0):
            before, clean = len(lifted), self._derived(doubts)
            for index, doubt in list(doubts.items()):
                is_contested = index in causes and causes[index].reason == reasons.TWO_ORIGINS
                is_derived = not is_contested and self._variants.words.get(index) in clean
                is_unsure = causes.get(index, doubt).reason in reasons.UNSURE
                if is_unsure and (is_derived or self._is_tied(index, doubts)):
                    lifted.add(index)
                    del doubts[index]
            if len(lifted) == before:
                break
            left = {at: own for at, own in causes.items() if at not in lifted}
            doubts = self._passed_on(left, lifted)
        return doubts, lifted

    def _derived(self, doubts: Doubts) -> set[Column]:
        """The values of the results that are free of doubt. Thinking reaches one many times."""
        decisions = self._variants.decisions
        return {
            self._variants.words[index]
            for index, reading in self._outline.readings.items()
            if reading.basis == "written" and index not in doubts
            if decisions[index].origin and not is_part(decisions[index].tree)
        }

    def _is_tied(self, index: int, doubts: Doubts) -> bool:
        """Whether a statement leaves a number no other value, and has no other number in doubt."""
        original, name = self._variants.named[0], word_name(index)
        for relation in self._ties.get(index, ()):
            if all(at == index or at not in doubts for at in _words_of(relation.gap)):
                parts = (own for own in subtrees(relation.gap) if isinstance(own, tuple))
                is_lossy = any(own[0] in _LOSSY and name in names(own) for own in parts)
                if not is_lossy and not relation.holds(
                    ChainMap({name: original[name] + 1}, original)
                ):
                    return True
        return False

    def _failures(self, doubts: Doubts) -> Iterator[tuple[int, Doubt]]:
        """What fails in a variant. Where no doubt explains that, the later steps may not apply."""
        variants = self._variants
        numbers = [at for at in self._outline.readings if at not in doubts and variants.has_numbers]

        def failure(index: int, variant: int) -> Doubt:
            return Doubt(reasons.FALSE_IN_VARIANT, index, (), variants.statement(index, variant))

        for index in numbers:
            if (variant := variants.first_unlike(index)) is not None:
                yield index, failure(index, variant)
            elif (variant := variants.first_fractional(index)) is not None:
                yield index, failure(index, variant)._replace(reason=reasons.NOT_WHOLE)
        unexplained = []
        for relation, variant in self._failed:
            if doubts.keys().isdisjoint(relation.words):
                words = [*filter(variants.is_worked, relation.words)] or relation.words
                # One of the question's own statements has no word of the answer.
                words = words or self._conclusions()
                doubt = failure(min(words), variant)
                yield from (
                    (at, doubt if relation.words else doubt._replace(statement=None))
                    for at in words
                )
                unexplained += [doubt] * doubts.keys().isdisjoint(_words_of(relation.gap))
        if first := min(unexplained, key=lambda own: own.start, default=None):
            later = set(self._conclusions()).intersection(numbers)
            yield from ((at, first) for at in later if at > first.start)

    def _conclusions(self) -> list[int]:
        """The results and the final value, or all words if the answer has neither."""
        worked = filter(self._variants.is_worked, self._outline.readings)
        return [*worked, *self._outline.final] or list(range(len(self._outline.words)))

    def _as_asked(self) -> set[int]:
        """The final value's numerals, if the question's own maths gives them."""
        asked = set(self._outline.arithmetic.asked)
        is_broken = any(asked >= {*own.words, *_words_of(own.gap)} for own, _ in self._failed)
        return asked if not is_broken and is_as_asked(self._variants) else set()

    def _passed_on(self, causes: Doubts, lifted: set[int], asked: Container[int] = ()) -> Doubts:
        """Each doubt, also on the words that are computed or copied from its word."""
        doubts: Doubts = {}
        passed: Doubts = {}  # the doubt that each word hands to later ones
        for index in sorted(causes.keys() | self._sources.keys()):
            sources = () if index in asked else self._sources.get(index, ())
            handed = (passed[at] for at in sources if at in passed)
            inherited = next(
                (d for d in handed if not (index in lifted and d.reason in reasons.UNSURE)), None
            )
            own, reading = causes.get(index), self._outline.readings.get(index)
            if own and reading and own.reason == reasons.TWO_ORIGINS:
                # Rivals that only follow from those of an earlier word start there.
                earlier = (doubts[at] for at in sources if at in doubts and len(own.rivals) < 2)
                doubts[index] = inherited or next(earlier, own)
                # Where the rivals were read to the end, each later word knows its own rivals.
                is_followed = all(rival.is_followed for rival in reading.rivals)
                own = inherited if is_followed else doubts[index]
            elif own := own or inherited:
                doubts[index] = own
            if own:
                passed[index] = own
        return doubts
