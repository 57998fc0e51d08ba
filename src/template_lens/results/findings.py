"""What a result's words add up to: how much is vouched for, and what the model did."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from template_lens.results.records import CarriedWord, Miss, Verdict
from template_lens.text.carrying.decision import Role

CHECKED_ROLES: tuple[Role, ...] = ("copied", "computed")
ERRORS: tuple[Miss, ...] = ("stale", "wrong")


class Vouching(NamedTuple):
    """The words that vary or might: the content words, and any template word in doubt."""

    vouched: int
    doubts: Counter[str]

    @property
    def total(self) -> int:
        return self.vouched + self.doubts.total()


class MissAt(NamedTuple):
    word: int
    variant: int
    kind: Miss


class Tally(NamedTuple):
    right: int = 0
    total: int = 0

    def __str__(self) -> str:
        if not self.total:
            return "none checked"
        return f"{self.right / self.total:.0%} ({self.right:,} of {self.total:,})"


class Accuracy(NamedTuple):
    """Variant 0 stands apart, because the model may have memorised it."""

    original: Tally = Tally()
    varied: Tally = Tally()


def accuracy(words: Iterable[CarriedWord], role: Role | None = None) -> Accuracy:
    """The tally over the checked fills of these words, or of those with this role.

    A fill is checked if it comes from a slot, or from arithmetic on checked words, and is not in
    doubt. It is right if greedy decoding gives it after the variant's own earlier words.
    """
    checks = [
        word.right for word in words if word.right and not word.doubt and role in (None, word.role)
    ]
    return Accuracy(
        original=Tally(sum(right[0] for right in checks), len(checks)),
        varied=Tally(
            sum(sum(right[1:]) for right in checks), sum(len(right) - 1 for right in checks)
        ),
    )


def vouching(words: Sequence[CarriedWord]) -> Vouching:
    vouched = sum(word.label == "content" and not word.doubt for word in words)
    return Vouching(vouched, Counter(word.doubt for word in words if word.doubt))


def is_unvaried(words: Sequence[CarriedWord]) -> bool:
    """Whether no word is in doubt only because no number varies, or no word at all does."""
    numbers = [w for w in words if w.role == "computed" or any(map(str.isdigit, w.text))]
    varies = any(len(set(word.fills)) > 1 for word in numbers or words)
    return not varies and not any(word.doubt for word in words)


def verdicts(words: Sequence[CarriedWord]) -> Counter[Verdict]:
    """Empty where no model was measured. Pass content and template apart to split `untested`."""
    return Counter(word.verdict for word in words if word.verdict)


def is_compared(word: CarriedWord) -> bool:
    """Whether what the model writes here can be held against the fills."""
    return word.misses is not None and not word.doubt


def misses(words: Sequence[CarriedWord]) -> Iterator[MissAt]:
    """Each miss in a changed variant, in the order of the words. None is of a word in doubt."""
    for index, word in enumerate(words):
        for variant, kind in enumerate(word.misses or ()):
            if variant and kind and is_compared(word):
                yield MissAt(index, variant, kind)


def first_error(words: Sequence[CarriedWord]) -> MissAt | None:
    """The first miss that is not a rewording."""
    return next((miss for miss in misses(words) if miss.kind in ERRORS), None)
