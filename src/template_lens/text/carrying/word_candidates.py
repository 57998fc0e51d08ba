"""Candidates for the words that are not numbers: copies, pronouns, letters and dates."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from template_lens.text.arithmetic.formula import Operation, Operator, Tree
from template_lens.text.carrying.candidates import (
    LIKELY,
    Candidate,
    constant,
    spell,
    step_along,
)
from template_lens.text.carrying.weights import WEIGHTS
from template_lens.text.english.answers import (
    ABOUT_SPELLING,
    AFTER_OBJECT,
    CLITICS,
    OTHER_WORDS,
    PRONOUNS,
)
from template_lens.text.english.lexicon import gender
from template_lens.text.english.spelling import respell
from template_lens.text.slots.slot import Slot

_MOST_JOINED = 16
_APOSTROPHES = ("'", "’")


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
        about_spelling = bool(ABOUT_SPELLING.search(prompt))
        trees = [*self._letters()] if about_spelling else []
        self._spellings: dict[str, list[Operation]] = {}
        for tree in (*trees, *self._neighbours(about_spelling)):
            self._spellings.setdefault(spell(tree, self._texts).lower(), []).append(tree)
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
        return self._words[index] in CLITICS and not quoted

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
        is_object = text == "her" and (following in AFTER_OBJECT or not following.isalpha())
        form: Operator = "object_pronoun" if is_object else "pronoun"
        people = [name for name, known in self._genders.items() if known != other]
        return [
            Candidate((form, name), LIKELY + self._recency(name), "recalled") for name in people
        ]

    def spellings(self, index: int) -> list[Candidate]:
        """A slot's first or last letter, its length, such letters joined, or the day after it."""
        text = self._words[index]
        trees = self._spellings.get(text.lower(), [])
        if not trees:
            return []
        article = text in OTHER_WORDS and self._next(index).isalpha()
        base = -LIKELY if article else 3 * LIKELY if len(text) > 2 else 2 * LIKELY
        # In "c + n + t + n", the second "n" is the one that was not just used.
        fewest = min(self._uses[tree] for tree in trees)
        priors = [
            base
            + WEIGHTS.letter_just_used * (self._uses[tree] > fewest)
            + WEIGHTS.later_spelling * rank
            + self._recency(next(iter(tree[1:])))
            for rank, tree in enumerate(trees)
        ]
        self._uses[trees[priors.index(max(priors))]] += not article
        return [
            Candidate(tree, prior, "computed") for tree, prior in zip(trees, priors, strict=True)
        ]

    def _recency(self, name: Tree) -> float:
        return WEIGHTS.latest_slot * (self._latest[-1:] == [name])

    def _letters(self) -> Iterator[Operation]:
        ends: tuple[Operator, ...] = ("last", "first")
        wholes: tuple[Operator, ...] = ("reverse", "length")
        for end in ends:
            letters: list[Operation] = [(end, name) for name in self._spelled]
            yield from letters
            for start, stop in combinations(range(len(letters) + 1), 2):
                if 2 <= stop - start <= _MOST_JOINED:
                    yield ("join", *letters[start:stop])
        yield from ((form, name) for form in wholes for name in self._spelled)

    def _neighbours(self, letters_too: bool) -> Iterator[Operation]:
        """The days, months or letters near a slot's, by a number slot or by one or two steps."""
        distances: list[Tree] = [name for name in self._texts if name not in self._spelled]
        distances += [Fraction(1), Fraction(2)]
        for name in self._spelled:
            if step_along(self._texts[name], 1) and (letters_too or len(self._texts[name]) > 1):
                for steps in distances:
                    yield from (("after", name, steps), ("before", name, steps))
