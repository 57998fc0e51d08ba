"""Writing each word of the answer under other values of the slots."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from template_lens.text.arithmetic.formula import names
from template_lens.text.arithmetic.passage import word_index, word_name
from template_lens.text.carrying.candidates import LIKELY, SPELLINGS, Candidate, fill
from template_lens.text.carrying.decision import Decision, Origin
from template_lens.text.carrying.outline import Outline
from template_lens.text.carrying.variants import Values
from template_lens.text.carrying.weights import WEIGHTS
from template_lens.text.words import leading_space


def fill_words(outline: Outline, values: Values) -> list[Decision]:
    """Each word by its likeliest candidate. Those that come close and differ are its rivals."""
    filler = _Filler(outline, values)
    for best, *others in outline.candidates:
        decision = filler.follow(best)
        close = (own for own in others if own.prior > best.prior - WEIGHTS.settled)
        if rivals := [own for own in close if filler.follow(own).fills != decision.fills]:
            trees = tuple(own.tree for own in (best, *rivals) if own.tree)
            decision = decision._replace(ambiguous=True, rivals=trees)
        filler.decisions.append(decision)
    return filler.decisions


def refill(
    outline: Outline,
    decisions: Sequence[Decision],
    values: Values,
    written: Mapping[int, Decision] = MappingProxyType({}),
) -> list[Decision]:
    """The words by the formulas of `decisions`, under these values and with no doubts.

    `written` gives some words' fills outright. What repeats such a word, or is computed from it,
    follows it.
    """
    filler = _Filler(outline, values)
    repeated: dict[object, int] = {}
    for index, decision in enumerate(decisions):
        text = outline.values.get(word_name(index), outline.words[index].strip().casefold())
        best = outline.candidates[index][0]
        candidate = Candidate(decision.tree, 0.0, decision.role) if decision.tree else best
        if text in repeated and candidate.tree is None and best.prior <= 3 * LIKELY:
            candidate = Candidate(word_name(repeated[text]), LIKELY, "copied")
        if index in written and written[index].origin == "model":
            repeated[text] = index
        filler.decisions.append(written.get(index) or filler.follow(candidate))
    return filler.decisions


class _Filler:
    def __init__(self, outline: Outline, values: Values) -> None:
        self.decisions: list[Decision] = []
        self._words, self._notation, self._variants = outline.words, outline.notation, len(values)
        self._slots = {f"s{at}": column for at, column in enumerate(zip(*values, strict=True))}

    def follow(self, candidate: Candidate) -> Decision:
        """What the next word is in each variant, if this candidate is right."""
        word, tree = self._words[len(self.decisions)], candidate.tree
        template = Decision((word,) * self._variants)
        if tree is None:
            return template
        used = names(tree)
        parts = {name: self.decisions[word_index(name)] for name in used if name[0] == "w"}
        columns = {name: [text.strip() for text in part.fills] for name, part in parts.items()}
        columns |= {name: list(self._slots[name]) for name in used if name[0] == "s"}
        found: Sequence[str | None]
        if isinstance(tree, str) and columns[tree][0] == word.strip():
            found = [leading_space(word) + text for text in columns[tree]]
        else:
            texts = [{n: own[at] for n, own in columns.items()} for at in range(self._variants)]
            found = fill(tree, word, texts, self._notation)
        fills = tuple(text or word for text in found)
        if fills == template.fills:
            return template
        derived = all(found) and all(part.derived or part.origin is None for part in parts.values())
        origin = _origin(candidate, list(parts.values()))
        return Decision(fills, origin, candidate.role, tree, derived)


def _origin(candidate: Candidate, parts: list[Decision]) -> Origin:
    is_spelling = isinstance(candidate.tree, tuple) and candidate.tree[0] in SPELLINGS
    if candidate.role == "computed" and not is_spelling:
        return "arithmetic"
    return next((part.origin for part in parts if part.origin), "slot")
