"""Candidates for the numbers of an answer: a slot, an earlier result, or arithmetic."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from template_lens.text.arithmetic.equations import Arithmetic, Relation
from template_lens.text.arithmetic.formula import Tree, names, substitute
from template_lens.text.arithmetic.passage import Passage, word_index, word_name
from template_lens.text.carrying.candidates import CERTAIN, LIKELY, Candidate, constant
from template_lens.text.carrying.givens import Given
from template_lens.text.carrying.lattice import Ranked
from template_lens.text.carrying.mentions import Mention, find_mentions
from template_lens.text.carrying.origins import Choice, Origin, choose_origins
from template_lens.text.carrying.quantities import Key, Quantities
from template_lens.text.carrying.surroundings import rarity_in
from template_lens.text.carrying.ways.way import Basis, Scene
from template_lens.text.carrying.weights import WEIGHTS
from template_lens.text.english.constants import implied_constants

# The prior of the best reading's choice. The others fall behind it by their margins.
_PRIORS: dict[Basis, float] = {
    "written": CERTAIN,
    "copied": 2 * LIKELY,
    "constant": 2 * LIKELY,
    "usual": 2 * LIKELY,
    "implied": 2 * LIKELY,
    "guessed": LIKELY,
    "unknown": 0.0,
}


class Rival(NamedTuple):
    key: Key
    tree: Tree | None
    is_local: bool  # False if it only follows from a rival of an earlier word
    is_followed: bool  # whether what follows from it is known


class Reading(NamedTuple):
    """What the best reading of the answer makes of one number, and what its rivals do."""

    candidates: list[Candidate]
    key: Key
    basis: Basis
    rivals: list[Rival]
    is_operand: bool
    is_final: bool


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
    scene = Scene(passage, arithmetic, givens, implied, prompt)
    mentions = find_mentions(scene)
    ranked = choose_origins(mentions, givens, implied, rarity_in(question), quantities)
    results: dict[Origin, str] = {}  # the word that last gave each result
    readings = {}
    for mention, choices in zip(mentions, ranked, strict=True):
        best = choices[0].choice
        rivals = [
            Rival(
                own.choice.key,
                _tree(own.choice, results) if own.is_local else None,
                own.is_local,
                own.is_followed,
            )
            for own in choices
            if own.margin < WEIGHTS.settled
            and own.choice.key != best.key
            # That it might have no origin does not unsettle what the wording confirms.
            and (best.basis, own.choice.basis) != ("implied", "unknown")
        ]
        candidates = _candidates(mention, choices, results)
        readings[mention.index] = Reading(
            candidates, best.key, best.basis, rivals, mention.is_operand, mention.is_final
        )
        if best.result is not None and not (best.is_unsure and best.result in results):
            results[best.result] = word_name(mention.index)
    for index, tree in arithmetic.asked.items():
        # Where the steps do not lead to the final value, the question's own maths does.
        slots = {name: quantities.slot(name) for name in names(tree) if name[0] == "s"}
        slots |= {name: readings[word_index(name)].key for name in names(tree) if name[0] == "w"}
        key = quantities.derived(tree, slots, passage.values[word_name(index)])
        if key != readings[index].key:
            if steps := readings[index].candidates[0].tree:
                words = tuple(word_index(name) for name in names(steps) if name[0] == "w")
                claim = Relation(steps, word_name(index), "=", words)
                arithmetic.tests += [claim] * claim.holds(scene.values)
            best = Candidate(tree, CERTAIN, "computed") if slots else constant(CERTAIN)
            readings[index] = Reading([best, constant()], key, "written", [], False, True)
    return readings


def _candidates(
    mention: Mention, choices: list[Ranked[Choice]], results: dict[Origin, str]
) -> list[Candidate]:
    best = choices[0].choice
    top = CERTAIN if mention.is_fixed else _PRIORS[best.basis]
    candidates: dict[Tree | None, Candidate] = {}
    for own in choices:
        choice = own.choice
        if own.is_local and own.margin < 2 * LIKELY:
            tree = _tree(choice, results)
            is_copy = choice.basis == "copied" or isinstance(tree, str)
            candidate = Candidate(tree, top - own.margin, "copied" if is_copy else "computed")
            candidates.setdefault(tree, constant(candidate.prior) if tree is None else candidate)
    candidates.setdefault(None, constant(min(top - 2 * LIKELY, 0.0)))
    return list(candidates.values())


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
