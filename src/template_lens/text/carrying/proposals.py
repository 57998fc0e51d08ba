"""An outline's candidates as fills, given what the earlier words became."""

from collections.abc import Sequence
from typing import NamedTuple

from template_lens.text.arithmetic.formula import names
from template_lens.text.carrying.candidates import LIKELY, SPELLINGS, Candidate, fill
from template_lens.text.carrying.decision import Decision, Origin
from template_lens.text.carrying.outline import Outline
from template_lens.text.carrying.weights import WEIGHTS
from template_lens.text.words import leading_space

_REMEMBERED = 4


class Proposal(NamedTuple):
    decision: Decision
    prior: float


class Proposals:
    def __init__(self, outline: Outline, values: Sequence[Sequence[str]]) -> None:
        """`values` has each variant's value of each slot."""
        self.words = outline.words
        self.variants = len(values)
        self._candidates, self._notation = outline.candidates, outline.notation
        self._slots = {
            f"s{index}": column for index, column in enumerate(zip(*values, strict=True))
        }
        self._equal_words: list[list[int]] = []
        seen: dict[object, list[int]] = {}
        for index, word in enumerate(self.words):
            earlier = seen.setdefault(outline.values.get(f"w{index}", word.strip().casefold()), [])
            self._equal_words.append(earlier[-_REMEMBERED:])
            earlier.append(index)

    def following(self, index: int) -> str:
        """The next word, or a line break after the last."""
        return self.words[index + 1] if index + 1 < len(self.words) else "\n"

    def template(self, index: int) -> Decision:
        return Decision((self.words[index],) * self.variants)

    def of(self, decisions: Sequence[Decision]) -> list[Proposal]:
        """The next word's distinct readings, likeliest first. One of them is template."""
        index = len(decisions)
        candidates = [*self._candidates[index], *self._repeats(decisions)]
        if len(candidates) == 1 and candidates[0].tree is None:
            return [Proposal(self.template(index), candidates[0].prior)]
        distinct: dict[tuple[str, ...], Proposal] = {}
        for candidate in sorted(candidates, key=lambda candidate: -candidate.prior):
            decision = self.follow(candidate, decisions)
            distinct.setdefault(decision.fills, Proposal(decision, candidate.prior))
        top = max(proposal.prior for proposal in distinct.values())
        rivals = sum(p.prior > top - WEIGHTS.settled for p in distinct.values())
        return [
            p._replace(decision=p.decision._replace(ambiguous=rivals > 1 or p.prior < top))
            for p in distinct.values()
        ]

    def _repeats(self, decisions: Sequence[Decision]) -> list[Candidate]:
        """An earlier word with this text, whose fills the outline did not foresee."""
        index = len(decisions)
        if self._candidates[index][0].prior > 3 * LIKELY:
            return []
        for earlier in reversed(self._equal_words[index]):
            decision = decisions[earlier]
            foreseen = (
                decision.tree is not None and decision.tree == self._candidates[earlier][0].tree
            )
            if decision.origin is not None and not foreseen:
                return [Candidate(f"w{earlier}", LIKELY, "copied")]
        return []

    def follow(self, candidate: Candidate, decisions: Sequence[Decision]) -> Decision:
        """What the next word is in each variant, if this candidate is right."""
        index, tree = len(decisions), candidate.tree
        if tree is None:
            return self.template(index)
        used = names(tree)
        parts = {name: decisions[int(name[1:])] for name in used if name[0] == "w"}
        columns = {name: [text.strip() for text in part.fills] for name, part in parts.items()}
        columns |= {name: list(self._slots[name]) for name in used if name[0] == "s"}
        word = self.words[index]
        found: Sequence[str | None]
        if isinstance(tree, str) and columns[tree][0] == word.strip():
            found = [leading_space(word) + text for text in columns[tree]]
        else:
            texts = [{n: column[i] for n, column in columns.items()} for i in range(self.variants)]
            found = fill(tree, word, texts, self._notation)
        fills = tuple(text or word for text in found)
        if len(set(fills)) == 1:
            return self.template(index)
        checked = all(found) and all(part.checked or part.origin is None for part in parts.values())
        return Decision(
            fills, _origin(candidate, list(parts.values())), candidate.role, tree, checked
        )


def likeliest(proposals: Proposals) -> list[Decision]:
    """Each word by its likeliest candidate, with no model to decide."""
    decisions: list[Decision] = []
    for _ in proposals.words:
        decisions.append(proposals.of(decisions)[0].decision)
    return decisions


def _origin(candidate: Candidate, parts: list[Decision]) -> Origin:
    if candidate.role == "computed" and not _is_spelling(candidate):
        return "arithmetic"
    return next((part.origin for part in parts if part.origin), "slot")


def _is_spelling(candidate: Candidate) -> bool:
    return isinstance(candidate.tree, tuple) and candidate.tree[0] in SPELLINGS
