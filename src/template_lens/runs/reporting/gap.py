"""The gap between the accuracy on originals and on their variants, whoever wrote the replies."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from statistics import fmean

from template_lens.results.stress import Stress
from template_lens.results.summary import Pairing
from template_lens.runs.reporting.estimates import Ratio, Ratios
from template_lens.runs.reporting.measures import grade_result
from template_lens.runs.storing.folder import Finished, RunFolder
from template_lens.runs.storing.records import Entry
from template_lens.text.grading.grade import same_value


@dataclass
class _Family:
    """The grades of an original and of its variants. A log may hold several of each."""

    original: list[bool] = field(default_factory=list)
    variants: defaultdict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))
    recited: list[bool] = field(default_factory=list)

    def shares(self) -> list[float]:
        """Each variant's share right, in an order that does not depend on the log's."""
        names = sorted(self.variants, key=lambda name: (len(name), name))
        return [fmean(self.variants[name]) for name in names]


class Families:
    """A run's problems, by the original that they are or that they vary."""

    def __init__(self, folder: RunFolder) -> None:
        self._parents = {entry.parent for entry in folder.entries() if _is_variant(entry)}
        named: defaultdict[str | None, dict[str, str | None]] = defaultdict(dict)
        for entry in folder.entries() if self._parents else ():
            if entry.id in self._parents and not _is_variant(entry):
                named[entry.id][entry.prompt] = entry.solution
        # Where two questions have a parent's id, neither is known to be the original.
        self._solutions = {id: own.popitem()[1] for id, own in named.items() if len(own) == 1}
        self._families: defaultdict[Hashable, _Family] = defaultdict(_Family)

    def problem_of(self, entry: Entry) -> Hashable:
        """What an original, its variants and their epochs share. They are resampled together."""
        if _is_variant(entry):
            return entry.parent
        return entry.id if entry.id in self._solutions else hash((entry.id, entry.prompt))

    def add(self, entry: Entry, result: Finished, right: bool) -> None:
        if not self._parents:
            return
        family = self._families[self.problem_of(entry)]
        if not _is_variant(entry):
            family.original.append(right)
            return
        family.variants[(entry.id or "") + "\n" + entry.prompt].append(right)
        old, new = self._solutions.get(entry.parent), entry.solution
        # In a stress test, `recited` is about its own trials.
        if (
            old
            and new
            and old != new
            and not same_value(old, new)
            and not isinstance(result, Stress)
        ):
            family.recited.append(not right and grade_result(result, old).right)

    def measures(self) -> Iterator[Ratios]:
        """For each original that is paired."""
        for family in self._paired():
            original, variants = fmean(family.original), fmean(family.shares())
            recited = Ratio(sum(family.recited), len(family.recited))
            yield {
                "originals": Ratio(original),
                "variants": Ratio(variants),
                "gap": Ratio(original - variants),
                **({"recited": recited} if recited.whole else {}),
            }

    def pairing(self) -> Pairing | None:
        if not self._families:
            return None
        shares = [family.shares() for family in self._paired()]
        families = self._families.values()
        return Pairing(
            originals=len(shares),
            variants=sum(map(len, shares)),
            originals_alone=sum(not family.variants for family in families),
            variants_alone=sum(len(family.variants) for family in families if not family.original),
            # An original with fewer variants lends them again, so that all sets are as hard.
            sets=tuple(
                fmean(own[number % len(own)] for own in shares)
                for number in range(max(map(len, shares), default=0))
            ),
        )

    def _paired(self) -> list[_Family]:
        return [family for family in self._families.values() if family.original and family.variants]


def _is_variant(entry: Entry) -> bool:
    return entry.parent not in (None, entry.id)
