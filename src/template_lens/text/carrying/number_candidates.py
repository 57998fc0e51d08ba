"""Candidates for the numbers of an answer: a slot, an earlier result, or arithmetic."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from template_lens.text.arithmetic.equations import Arithmetic, Relation
from template_lens.text.arithmetic.formula import ZERO, Tree, names, substitute
from template_lens.text.arithmetic.passage import Passage, word_index, word_name
from template_lens.text.carrying.candidates import CERTAIN, LIKELY, Candidate, constant
from template_lens.text.carrying.givens import Given
from template_lens.text.carrying.mentions import find_mentions
from template_lens.text.carrying.origins import Choice, Origin, choose_origins
from template_lens.text.carrying.quantities import Key, Quantities
from template_lens.text.carrying.surroundings import rarity_in
from template_lens.text.carrying.ways.way import Basis, Scene
from template_lens.text.carrying.weights import WEIGHTS
from template_lens.text.english.constants import implied_constants, index_constants

# Against a count of letters, which may also be a number's origin.
_PRIORS: dict[Basis, float] = {"written": CERTAIN, "guessed": LIKELY, "unknown": 0.0}


class Rival(NamedTuple):
    key: Key
    tree: Tree | None  # None if it only follows from a rival of an earlier word
    is_followed: bool  # whether what follows from it is known


class Reading(NamedTuple):
    """What the best reading of the answer makes of one number, and what its rivals do."""

    candidate: Candidate
    key: Key
    basis: Basis
    rivals: list[Rival]
    is_operand: bool
    is_final: bool
    is_unsure: bool = False  # whether it rests on a guess, or on a number of unknown origin


def read_numbers(
    question: Passage,
    givens: Sequence[Given],
    passage: Passage,
    arithmetic: Arithmetic,
    quantities: Quantities,
) -> dict[int, Reading]:
    prompt = "".join(question.words)
    text = prompt + " " + "".join(passage.words)
    implied = implied_constants(text, english=passage.notation.english)
    implied |= index_constants(prompt)
    # The constants of a formula come back when it is filled in.
    implied |= {passage.values[word_name(at)] for at in arithmetic.general} - {ZERO}
    scene = Scene(passage, arithmetic, givens, implied, prompt)
    mentions = find_mentions(scene)
    ranked = choose_origins(mentions, givens, implied, rarity_in(question), quantities)
    results: dict[Origin, str] = {}  # the word that last gave each result
    readings = {}
    for mention, choices in zip(mentions, ranked, strict=True):
        best = choices[0].choice
        rivals = [
            Rival(
                own.key, (_tree(own, results) or mention.value) if is_local else None, is_followed
            )
            for own, margin, is_local, is_followed in choices
            if margin < WEIGHTS.settled and own.key != best.key
            # That it might have no origin does not unsettle what the wording confirms.
            if (best.basis, own.basis) != ("implied", "unknown")
        ]
        prior = CERTAIN if mention.is_fixed else _PRIORS.get(best.basis, 2 * LIKELY)
        candidate = _candidate(_tree(best, results), prior, is_copy=best.basis == "copied")
        flags = mention.is_operand, mention.is_final, best.is_unsure
        readings[mention.index] = Reading(candidate, best.key, best.basis, rivals, *flags)
        if best.result is not None and not (best.is_unsure and best.result in results):
            results[best.result] = word_name(mention.index)
    for index in arithmetic.asked:
        readings[index] = _as_asked(index, scene, readings, quantities)
    return readings


def _as_asked(
    index: int, scene: Scene, readings: dict[int, Reading], quantities: Quantities
) -> Reading:
    """Where the steps do not lead to the final value, the question's own maths does."""
    tree, steps = scene.arithmetic.asked[index], readings[index].candidate.tree
    parts = {
        name: quantities.slot(name) if name[0] == "s" else readings[word_index(name)].key
        for name in names(tree)
    }
    key = quantities.derived(tree, parts, scene.value(index))
    if key == readings[index].key:
        return readings[index]
    if steps is not None:
        words = tuple(word_index(name) for name in names(steps) if name[0] == "w")
        claim = Relation(steps, word_name(index), "=", words)
        scene.arithmetic.tests += [claim] if claim.holds(scene.values) else []
    return Reading(_candidate(tree if parts else None, CERTAIN), key, "written", [], False, True)


def _candidate(tree: Tree | None, prior: float, *, is_copy: bool = False) -> Candidate:
    if tree is None:
        return constant(prior)
    return Candidate(tree, prior, "copied" if is_copy or isinstance(tree, str) else "computed")


def _tree(choice: Choice, results: dict[Origin, str]) -> Tree | None:
    """A choice as a tree over slots and earlier words, or None for a constant."""

    def name_of(origin: Origin | None) -> str | None:
        return None if origin is None else origin.name or results.get(origin)

    if choice.way is None:
        return name_of(choice.sources[0]) if choice.sources else None
    sources = iter(choice.sources)

    def replace(name: str) -> Tree:
        return name if name[0] != "v" else name_of(next(sources)) or Fraction(name[1:])

    tree = substitute(choice.way.tree, replace)
    return tree if names(tree) else None
