"""How often the model gets copied and computed words right.

Only checked fills count: those that come from a slot, or from arithmetic on checked words, and are
not in doubt. A word is right if greedy decoding gives it after the variant's own earlier words
(teacher-forced).
"""

from collections.abc import Iterable
from dataclasses import dataclass

from template_lens.results.records import CarriedWord
from template_lens.text.carrying.decision import Role

CHECKED_ROLES: tuple[Role, ...] = ("copied", "computed")


@dataclass(frozen=True)
class Tally:
    right: int = 0
    total: int = 0

    @property
    def share(self) -> float | None:
        return self.right / self.total if self.total else None

    def __str__(self) -> str:
        if not self.total:
            return "none checked"
        return f"{self.right / self.total:.0%} ({self.right:,} of {self.total:,})"


@dataclass(frozen=True)
class Accuracy:
    """Variant 0 stands apart, because the model may have memorised it."""

    original: Tally = Tally()
    varied: Tally = Tally()


def accuracy(words: Iterable[CarriedWord], role: Role | None = None) -> Accuracy:
    """The tally over the checked fills of these words, or of those with this role."""
    checks = [
        word.right for word in words if word.right and not word.doubt and role in (None, word.role)
    ]
    return Accuracy(
        original=Tally(sum(right[0] for right in checks), len(checks)),
        varied=Tally(
            sum(sum(right[1:]) for right in checks), sum(len(right) - 1 for right in checks)
        ),
    )
