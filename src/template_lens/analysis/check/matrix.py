"""The dependency matrix (B.6), measured by intervention.

1. Resample one level, hold the others, and measure the change at the words of each level.
2. For each row, resample all its zeros together, since redundant levels hide each other.
3. Where that changes the row's words, mark a smallest set of levels that does, and repeat.
"""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from template_lens.analysis.check.predictor import Predictor, Prefix
from template_lens.results.records import Matrix
from template_lens.text.levels.labelled import Labelled, require_same_levels, splice

# A level depends on another if some word of it loses more than this share of its prediction.
THRESHOLD = 0.5


class Effect(NamedTuple):
    """What resampling some levels did to the word that it changed most."""

    strength: float
    # That word's prefix, in the resample that changed it most.
    witness: Prefix

    @property
    def depends(self) -> bool:
        return self.strength > THRESHOLD


# For each level up to the row's own: its effect, or None where it was not measured.
Effects = list[Effect | None]


def measure_matrix(
    predictor: Predictor,
    sample: Labelled,
    donors: Sequence[Labelled],
    resamples: int | None = None,
) -> Matrix:
    """The lower triangle. Each level is resampled from up to `resamples` of the donors."""
    levels = range(1, max(sample.levels) + 1)
    rows = measure_rows(predictor, sample, donors, levels, resamples).values()
    return Matrix(
        depends=tuple(tuple(None if e is None else int(e.depends) for e in row) for row in rows),
        strengths=tuple(tuple(None if e is None else e.strength for e in row) for row in rows),
    )


def measure_rows(
    predictor: Predictor,
    sample: Labelled,
    donors: Sequence[Labelled],
    levels: Iterable[int],
    resamples: int | None = None,
) -> dict[int, Effects]:
    require_same_levels([sample, *donors])
    bench = _Bench(predictor, sample, donors, resamples)
    rows: dict[int, Effects] = {level: [None] * level for level in levels}
    cells = [
        (level, source)
        for level in rows
        for source in bench.donors
        if source <= level and sample.answer_positions(level)
    ]
    trials = [_Resampling((source,), sample.answer_positions(level)) for level, source in cells]
    for (level, source), effect in zip(cells, bench.run(trials), strict=True):
        rows[level][source - 1] = effect
    _mark_redundant(bench, rows)
    return rows


class _Resampling(NamedTuple):
    resampled: tuple[int, ...]
    positions: list[int]


class _Bench:
    """Resamples levels of one sample, and measures what follows."""

    def __init__(
        self,
        predictor: Predictor,
        sample: Labelled,
        donors: Sequence[Labelled],
        resamples: int | None,
    ) -> None:
        self.predictor = predictor
        self.sample = sample
        self.donors = {
            level: differing[:resamples]
            for level in sorted(set(sample.levels))
            if (differing := _differing(sample, donors, level))
        }

    def run(self, trials: Sequence[_Resampling]) -> list[Effect]:
        """The effect of each trial, from one batch."""
        resamples = [self._resamples(trial.resampled) for trial in trials]
        pairs = [
            (Prefix(self.sample, at), Prefix(other, at))
            for trial, others in zip(trials, resamples, strict=True)
            for at in trial.positions
            for other in others
        ]
        changes = iter(self.predictor.changes(pairs) if pairs else ())
        effects = []
        for trial, others in zip(trials, resamples, strict=True):
            by_word = []
            for at in trial.positions:
                found = [next(changes) for _ in others]
                by_word.append(Effect(fmean(found), Prefix(others[found.index(max(found))], at)))
            effects.append(max(by_word, key=lambda effect: effect.strength))
        return effects

    def _resamples(self, levels: tuple[int, ...]) -> list[Labelled]:
        donors = {level: self.donors[level] for level in levels}
        return [
            splice(self.sample, {level: own[turn % len(own)] for level, own in donors.items()})
            for turn in range(max(map(len, donors.values())))
        ]


def _differing(sample: Labelled, donors: Sequence[Labelled], level: int) -> list[Labelled]:
    """One donor for each other text of a level, those that change the most words first."""
    own = sample.words_of(level)
    distinct: dict[tuple[str, ...], Labelled] = {}
    for donor in donors:
        distinct.setdefault(donor.words_of(level), donor)
    distinct.pop(own, None)
    kept = sorted(distinct, key=lambda words: sum(map(str.__eq__, words, own)))
    return [distinct[words] for words in kept]


def _mark_redundant(bench: _Bench, rows: dict[int, Effects]) -> None:
    pending = list(rows)
    while pending := [level for level in pending if len(_zeros(rows[level])) > 1]:
        trials = [_Resampling(_zeros(rows[k]), bench.sample.answer_positions(k)) for k in pending]
        effects = dict(zip(pending, bench.run(trials), strict=True))
        pending = [level for level in pending if effects[level].depends]
        for level in pending:
            culprits, effect = _shrink(bench, _zeros(rows[level]), effects[level])
            for source in culprits:
                rows[level][source - 1] = effect


def _zeros(row: Effects) -> tuple[int, ...]:
    return tuple(s for s, effect in enumerate(row, 1) if effect is not None and not effect.depends)


def _shrink(
    bench: _Bench, levels: tuple[int, ...], effect: Effect
) -> tuple[tuple[int, ...], Effect]:
    """Drop every level without which the others still change the witness's word."""
    for level in levels:
        # No level has an effect alone, so a pair is as small as it gets.
        if len(levels) == 2:
            break
        rest = tuple(other for other in levels if other != level)
        (found,) = bench.run([_Resampling(rest, [effect.witness.position])])
        if found.depends:
            levels, effect = rest, found
    return levels, effect
