"""Checking the finished variants, and so which words' fills can be vouched for.

1. A number is vouched for if its origin is sure, and so is all that it is computed from.
2. So is one that a statement ties to such numbers, where that holds in every variant.
3. A statement that fails in a variant puts its numbers in doubt, and all that is worked out later.
4. A final value must rest on every number that varies, unless the question's own maths gives it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction

from template_lens.text.arithmetic.equations import Relation
from template_lens.text.arithmetic.formula import Tree, is_part, names
from template_lens.text.arithmetic.passage import word_index, word_name
from template_lens.text.carrying import reasons
from template_lens.text.carrying.decision import Decision
from template_lens.text.carrying.outline import Outline
from template_lens.text.carrying.reasons import Doubt
from template_lens.text.carrying.task_doubts import task_doubts
from template_lens.text.carrying.variants import Column, Values, Variants
from template_lens.text.english.tasks import CONDITION

Doubts = dict[int, Doubt]

# These say only that an origin is not known, which a checked statement makes good.
_UNSURE = (reasons.GUESSED, reasons.UNKNOWN, reasons.UNREAD, reasons.TWO_ORIGINS)
_MOST_ROUNDS = 6
# A numeral that is too long to be read.
_DIGITS = re.compile(r"\s*\d\S{12}")


def check(
    outline: Outline, values: Values, decisions: Sequence[Decision], ill_posed: str | None = None
) -> list[Decision]:
    """The decisions, each with its doubt. `ill_posed` says why a variant's question may be."""
    doubts = _Check(Variants(outline, values, decisions)).doubts(ill_posed)
    return [_with_doubt(own, at, doubts.get(at)) for at, own in enumerate(decisions)]


def pass_on(decisions: Sequence[Decision], found: Doubts | None = None) -> list[Decision]:
    """Put more words in doubt, with all that follows from them: these, and any that a model wrote."""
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
    if doubt.start != index:
        return decision._replace(
            doubt=doubt.reason, doubt_from=doubt.start, rivals=(), statement=None
        )
    return decision._replace(
        doubt=doubt.reason, doubt_from=None, rivals=doubt.rivals, statement=doubt.statement
    )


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
        # For each number, the equalities that hold in every variant and would not with another.
        self._ties: dict[int, list[tuple[Relation, list[int]]]] = defaultdict(list)
        for relation in (*arithmetic.relations, *arithmetic.tests) if variants.has_numbers else ():
            if (variant := variants.first_to_fail(relation)) is not None:
                self._failed.append((relation, variant))
            elif relation.sign == "=":
                words = _words_of(relation.left, relation.right)
                for index in set(words).intersection(relation.words):
                    self._ties[index].append((relation, words))

    def doubts(self, ill_posed: str | None) -> Doubts:
        outline, variants = self._outline, self._variants
        causes = {own.start: own for own in self._origins()}
        doubts, lifted = self._settled(causes)
        asked = variants.as_asked()
        causes = {at: own for at, own in causes.items() if at not in lifted}
        causes |= dict(self._failures(doubts))
        if not asked:
            causes = dict(self._unused(doubts)) | causes
            causes |= {at: Doubt(why, at) for at, why in task_doubts(variants).items()}
        for at in asked:
            causes.pop(at, None)
        if ill_posed:
            causes |= {
                at: Doubt(ill_posed, at) for at in outline.readings if variants.is_worked(at)
            }
        return self._passed_on(causes, lifted | asked)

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
            elif reading.basis in ("guessed", "unknown"):
                yield Doubt(
                    reasons.GUESSED if reading.basis == "guessed" else reasons.UNKNOWN, index
                )
            elif rivals := variants.rivals(index):
                yield Doubt(reasons.TWO_ORIGINS, index, rivals)

    def _settled(self, causes: Doubts) -> tuple[Doubts, set[int]]:
        """The doubts that are left once statements and clean derivations have lifted some."""
        lifted: set[int] = set()
        doubts = self._passed_on(causes, lifted)
        for _ in range(_MOST_ROUNDS if doubts else 0):
            before, clean = len(lifted), self._derived(doubts)
            for index, doubt in list(doubts.items()):
                own = causes.get(index, doubt).reason
                is_derived = own != reasons.TWO_ORIGINS and self._variants.words.get(index) in clean
                if own in _UNSURE and (is_derived or self._is_tied(index, doubts)):
                    lifted.add(index)
                    del doubts[index]
            if len(lifted) == before:
                break
            doubts = self._passed_on(
                {at: own for at, own in causes.items() if at not in lifted}, lifted
            )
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
        for relation, words in self._ties.get(index, ()):
            if all(at == index or at not in doubts for at in words):
                own = {used: original[used] for used in names(("-", relation.left, relation.right))}
                is_congruence = "residue" in repr(relation) or "'mod'" in repr(relation)
                if not is_congruence and not relation.holds(
                    own | {name: own[name] + Fraction(1, 2)}
                ):
                    return True
        return False

    def _failures(self, doubts: Doubts) -> Iterator[tuple[int, Doubt]]:
        """What fails in a variant. Where no doubt explains that, the later steps may not apply."""
        variants, first = self._variants, None
        for index in self._outline.readings if variants.has_numbers else ():
            if (variant := variants.first_unlike(index)) is not None and index not in doubts:
                yield (
                    index,
                    Doubt(reasons.FALSE_IN_VARIANT, index, (), variants.statement(index, variant)),
                )
        for relation, variant in self._failed:
            if any(at in doubts for at in relation.words):
                continue
            words = [at for at in relation.words if variants.is_worked(at)] or relation.words
            start = min(words, default=next(iter(self._outline.readings), 0))
            statement = variants.statement(start, variant) if words else None
            doubt = Doubt(reasons.FALSE_IN_VARIANT, start, statement=statement)
            yield from ((at, doubt) for at in (start, *words))
            if not any(at in doubts for at in _words_of(relation.left, relation.right)):
                first = doubt if first is None or start < first.start else first
        for index in self._outline.readings if first else ():
            if first and index > first.start and index not in doubts and variants.is_worked(index):
                yield index, first

    def _unused(self, doubts: Doubts) -> Iterator[tuple[int, Doubt]]:
        variants, unused = self._variants, self._outline.unused
        if self._may_have_distractors():
            return
        # Of two slots that agree in every variant, either stands for both.
        used = [own for name, own in variants.slots.items() if name not in unused]
        if any(name in variants.varied and variants.slots[name] not in used for name in unused):
            final = self._outline.final
            yield from ((at, Doubt(reasons.UNUSED, at)) for at in final if at not in doubts)

    def _may_have_distractors(self) -> bool:
        """Whether a story sets no condition, and is worked out from its own numbers alone."""
        outline = self._outline
        behind = (
            own for at, own in outline.readings.items() if word_name(at) in outline.behind_final
        )
        is_story = not (outline.arithmetic.has_formula or CONDITION.search(outline.prompt))
        is_story = is_story and any(self._variants.decisions[at].origin for at in outline.final)
        return is_story and all(own.basis in ("copied", "written") for own in behind)

    def _passed_on(self, causes: Doubts, lifted: set[int]) -> Doubts:
        """Each doubt, also on the words that are computed or copied from its word."""
        doubts: Doubts = {}
        passed: Doubts = {}  # the doubt that each word hands to later ones
        for index in sorted(causes.keys() | self._sources.keys()):
            own = causes.get(index)
            inherited = next(
                (
                    passed[at]
                    for at in self._sources.get(index, ())
                    if at in passed and not (index in lifted and passed[at].reason in _UNSURE)
                    if not (index in lifted and index in self._outline.arithmetic.asked)
                ),
                None,
            )
            if own and own.reason == reasons.TWO_ORIGINS and index in self._outline.readings:
                doubts[index] = inherited or self._from_its_start(own, doubts)
                # Where the rivals were read to the end, each later word knows its own rivals.
                is_followed = all(
                    rival.is_followed for rival in self._outline.readings[index].rivals
                )
                own = inherited if is_followed else doubts[index]
            elif own := own or inherited:
                doubts[index] = own
            if own:
                passed[index] = own
        return doubts

    def _from_its_start(self, doubt: Doubt, doubts: Doubts) -> Doubt:
        """A word whose rivals only follow from those of an earlier word points to that word."""
        if len(doubt.rivals) > 1:
            return doubt
        return next(
            (doubts[at] for at in self._sources.get(doubt.start, ()) if at in doubts), doubt
        )
