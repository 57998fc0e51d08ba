"""Candidates for the words that are not numbers: copies, pronouns and letters."""

import re
from collections import Counter
from collections.abc import Sequence

from template_lens.text.candidates import CERTAIN, LIKELY, PRONOUNS, Candidate, constant, spell
from template_lens.text.formula import Tree
from template_lens.text.lexicon import gender
from template_lens.text.slots import Slot
from template_lens.text.spelling import respell

_ABOUT_SPELLING = re.compile(
    r"letter|initial|acronym|character|spell|revers|backward", re.IGNORECASE
)
# Letters that are more often something else: an article, a pronoun, an unknown.
_COMMON_LETTERS = ("a", "A", "I", "x")
_APOSTROPHES = ("'", "’")
_AFTER_OBJECT = {"to", "a", "an", "the", "and", "some", "for", "with", "in", "at", "by", "from"}


class WordCandidates:
    """Ask for the words in order: a slot that was just mentioned is the likelier origin."""

    def __init__(self, prompt: str, slots: Sequence[Slot], words: Sequence[str]) -> None:
        self._words = [word.strip() for word in words]
        self._texts = {f"s{index}": slot.text for index, slot in enumerate(slots)}
        self._genders = {
            f"s{index}": gender(slot.text)
            for index, slot in enumerate(slots)
            if slot.kind == "name"
        }
        self._spelled = [f"s{index}" for index, slot in enumerate(slots) if slot.kind != "number"]
        self._spellings = self._list_spellings() if _ABOUT_SPELLING.search(prompt) else {}
        self._latest: list[str] = []  # the slots mentioned so far
        self._uses: Counter[Tree] = Counter()

    def of(self, index: int) -> list[Candidate]:
        text = self._words[index]
        if self._is_clitic(index):
            return [constant()]
        copies = self._copies(text)
        self._latest += [str(copy.tree) for copy in copies]
        return [*(copies or self._pronouns(index) or self.spellings(index)), constant()]

    def _is_clitic(self, index: int) -> bool:
        """The "s" of "Tom's", but not the quoted letter 's'."""
        if index < 2 or self._words[index - 1] not in _APOSTROPHES:
            return False
        quoted = self._next(index) in _APOSTROPHES
        return self._words[index] in ("s", "t", "d", "m") and not quoted

    def _next(self, index: int) -> str:
        return self._words[index + 1] if index + 1 < len(self._words) else "."

    def _copies(self, text: str) -> list[Candidate]:
        copies = []
        for name, slot_text in self._texts.items():
            if text == slot_text:
                copies.append(Candidate(name, LIKELY + (len(text) > 2) * LIKELY, "copied"))
            elif name in self._spelled and respell(slot_text, text, slot_text) is not None:
                # "will" and "bill" are seldom the people.
                prior = 0.0 if name in self._genders and text.islower() else LIKELY
                copies.append(Candidate(name, prior, "copied"))
        return copies

    def _pronouns(self, index: int) -> list[Candidate]:
        text = self._words[index].lower()
        if text not in PRONOUNS["female"] | PRONOUNS["male"]:
            return []
        other = "female" if text in PRONOUNS["female"] else "male"
        following = self._next(index).lower()
        is_object = text == "her" and (following in _AFTER_OBJECT or not following.isalpha())
        form = "object_pronoun" if is_object else "pronoun"
        people = [name for name, known in self._genders.items() if known != other]
        return [
            Candidate((form, name), LIKELY + self._is_latest(name), "recalled") for name in people
        ]

    def spellings(self, index: int) -> list[Candidate]:
        """A slot's first or last letter, its length, or such letters joined."""
        text = self._words[index]
        trees = self._spellings.get(text.lower(), [])
        if not trees:
            return []
        article = text in _COMMON_LETTERS and self._next(index).isalpha()
        base = -LIKELY if article else CERTAIN if len(text) > 2 else 2 * LIKELY
        # In "c + n + t + n", the second "n" is the one that was not just used.
        fewest = min(self._uses[tree] for tree in trees)
        priors = [
            base - 2 * (self._uses[tree] > fewest) - 0.5 * rank + self._is_latest(tree[1])
            for rank, tree in enumerate(trees)
        ]
        self._uses[trees[priors.index(max(priors))]] += not article
        return [
            Candidate(tree, prior, "computed") for tree, prior in zip(trees, priors, strict=True)
        ]

    def _is_latest(self, name: Tree) -> bool:
        return self._latest[-1:] == [name]

    def _list_spellings(self) -> dict[str, list[tuple[Tree, ...]]]:
        trees: list[tuple[Tree, ...]] = []
        for end in ("last", "first"):
            letters = [(end, name) for name in self._spelled]
            trees += letters
            for start in range(len(letters)):
                trees += [
                    ("join", *letters[start:stop]) for stop in range(start + 2, len(letters) + 1)
                ]
        trees += [(form, name) for form in ("reverse", "length") for name in self._spelled]
        spellings: dict[str, list[tuple[Tree, ...]]] = {}
        for tree in trees:
            spellings.setdefault(spell(tree, self._texts).lower(), []).append(tree)
        return spellings
