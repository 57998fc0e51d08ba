"""Summarise a run folder, reading one result at a time. Nothing here imports torch.

summary.json, summary.csv   the measures with their intervals, the counts and the groups
problems.csv                a line for each problem
report.html                 both, with a link from each problem to pages/<name>.html
"""

import hashlib
from bisect import bisect_left
from collections import Counter, defaultdict

from template_lens import progress
from template_lens.printable import one_line
from template_lens.results import findings
from template_lens.results.files import to_json, write_atomically
from template_lens.results.kinds import AnswerResult, Measured
from template_lens.results.stress import Stress, stress_rates
from template_lens.results.summary import Group, Grouping, LengthBand, ProblemRow, Summary
from template_lens.runs.reporting.differences import model_name
from template_lens.runs.reporting.formulas import last_shape
from template_lens.runs.reporting.measures import (
    MISS_KINDS,
    Collector,
    Finished,
    Ratio,
    Series,
    grade_result,
    measure_accuracy,
    measure_doubts,
    measure_labels,
    measure_stress,
    measure_verdicts,
    repeated_problem,
    why_not_graded,
)
from template_lens.runs.reporting.site import write_site
from template_lens.runs.storing.folder import Outcome, RunFolder
from template_lens.runs.storing.records import Entry, Manifest
from template_lens.views.common.spreadsheet import write_csv
from template_lens.views.runs import summary as views

NOT_RUN = "not run yet"

# The longest answer of each band, in words. The last band has no end.
_BANDS = (25, 50, 100, 200, 400)
_LONGEST_CELL = 200
_LONGEST_TEMPLATE = 2_000


def summarise(folder: RunFolder) -> tuple[Summary, list[ProblemRow]]:
    """The summary, and a row for each problem. Nothing is written."""
    summariser = Summariser(folder.manifest)
    with progress.bar("Summarising", folder.manifest.data.problems) as advance:
        for outcome in folder.outcomes():
            summariser.add(outcome)
            advance(1)
    return summariser.summary(), summariser.rows


def save_summary(folder: RunFolder) -> Summary:
    """Write the summary's files and the pages into the folder."""
    summary, rows = summarise(folder)
    write_atomically(folder.path / "summary.json", to_json(summary.model_dump(mode="json")))
    write_csv(folder.path / "summary.csv", views.rows(summary))
    write_csv(folder.path / "problems.csv", (row._asdict() for row in rows))
    write_site(folder, summary, rows)
    return summary


class Summariser:
    def __init__(self, manifest: Manifest) -> None:
        self.rows: list[ProblemRow] = []
        self._manifest = manifest
        self._collector = Collector()
        self._not_graded: Counter[str] = Counter()
        self._doubts: Counter[str] | None = None
        self._bands: defaultdict[int, Series] = defaultdict(Series)
        self._templates, self._chains = _Groups(), _Groups()

    def add(self, outcome: Outcome) -> None:
        entry, result, failure = outcome.entry, outcome.result, outcome.failure
        row = ProblemRow(entry.name, entry.id, entry.line, one_line(entry.prompt, _LONGEST_CELL))
        if result is not None:
            row = self._add_grade(self._add_words(row, entry, result), entry, result)
        elif failure is not None:
            row = row._replace(reason=failure.reason, message=failure.message)
        else:
            row = row._replace(reason=NOT_RUN)
        self.rows.append(row)

    def summary(self) -> Summary:
        manifest = self._manifest
        excluded = Counter(row.reason for row in self.rows if row.reason is not None)
        series = self._collector.series()
        misses: dict[str, int] = {
            kind: round(sum(series[kind].parts)) for kind in MISS_KINDS if kind in series
        }
        return Summary(
            analysis=manifest.analysis,
            model=manifest.model,
            data=manifest.data.source,
            reference=model_name(manifest.reference) if manifest.reference else None,
            problems=len(self.rows),
            finished=len(self.rows) - excluded.total(),
            excluded=dict(excluded.most_common()),
            cut_off=sum(bool(row.cut_off) for row in self.rows),
            not_graded=dict(self._not_graded.most_common()),
            doubts=None if self._doubts is None else dict(self._doubts.most_common()),
            misses=misses or None,
            measures={key: own.estimate() for key, own in series.items()},
            by_length=tuple(_band(*band) for band in sorted(self._bands.items())),
            templates=self._templates.grouping(),
            chains=self._chains.grouping(),
        )

    def _add_words(self, row: ProblemRow, entry: Entry, result: Finished) -> ProblemRow:
        labels = measure_labels(result)
        checked = _measure_words(result)
        self._collector.add(labels | checked, entry)
        words = int(labels.get("words", Ratio(0)).part)
        row = row._replace(words=words, cut_off=result.cut_off)
        if not isinstance(result, AnswerResult):
            return row
        row = self._add_verdicts(self._add_doubts(row, result), result)
        self._bands[bisect_left(_BANDS, words)].add(
            result.template_share, 1, repeated_problem(entry)
        )
        self._templates.add(" ".join(result.template.split()), row.name)
        if (chain := last_shape(result)) is not None:
            self._chains.add(chain, row.name)
        row = row._replace(
            template_share=result.template_share,
            content_words=sum(word.label == "content" for word in result.words),
            chain=chain and one_line(chain, _LONGEST_CELL),
        )
        if isinstance(result, Stress):
            return self._add_trials(row, result)
        if not isinstance(result, Measured):
            return row
        copied, computed = (checked.get(key, Ratio(0, 0)) for key in ("copied", "computed"))
        return row._replace(
            copied_right=int(copied.part),
            copied_fills=int(copied.whole),
            computed_right=int(computed.part),
            computed_fills=int(computed.whole),
        )

    def _add_trials(self, row: ProblemRow, result: Stress) -> ProblemRow:
        rates = stress_rates(result)
        return row._replace(
            consistent=rates["consistent"].hits,
            variant_trials=rates["consistent"].total,
            carried=rates["carried"].hits,
            step_trials=rates["carried"].total,
        )

    def _add_doubts(self, row: ProblemRow, result: AnswerResult) -> ProblemRow:
        found = findings.vouching(result.words)
        if found is None:
            return row
        self._doubts = (self._doubts or Counter()) + found.doubts
        return row._replace(in_doubt=found.doubts.total())

    def _add_verdicts(self, row: ProblemRow, result: AnswerResult) -> ProblemRow:
        counts = findings.verdicts(result.words)
        if not counts:
            return row
        kinds = Counter(miss.kind for miss in findings.misses(result.words))
        return row._replace(
            followed=counts["followed"],
            ignored=counts["ignored"],
            moves=counts["moves"],
            stale=kinds["stale"],
            wrong=kinds["wrong"],
            reworded=kinds["reworded"],
        )

    def _add_grade(self, row: ProblemRow, entry: Entry, result: Finished) -> ProblemRow:
        reason = why_not_graded(entry, result, self._manifest)
        if reason:
            self._not_graded[reason] += 1
        if entry.solution is None:
            return row
        final, right = grade_result(entry, result)
        if not reason:
            self._collector.add_grade(entry, right)
        elif result.answer_by != "model":
            self._collector.add({"solved": Ratio(right)}, entry)
        return row._replace(
            final=final and one_line(final, _LONGEST_CELL),
            solution=one_line(entry.solution, _LONGEST_CELL),
            right=None if reason else right,
            solved=right,
        )


def _measure_words(result: Finished) -> dict[str, Ratio]:
    if not isinstance(result, AnswerResult):
        return {}
    of_model = measure_accuracy(result, result.words) | measure_verdicts(result.words)
    return of_model | measure_doubts(result) | measure_stress(result)


def _band(index: int, shares: Series) -> LengthBand:
    return LengthBand(
        shortest=_BANDS[index - 1] + 1 if index else 1,
        longest=_BANDS[index] if index < len(_BANDS) else None,
        template_share=shares.estimate(),
    )


class _Groups:
    """Problems by a text. A text is kept only once a second problem has it."""

    def __init__(self) -> None:
        self._members: defaultdict[bytes, list[str]] = defaultdict(list)
        self._texts: dict[bytes, str] = {}

    def add(self, text: str, name: str) -> None:
        key = hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()
        self._members[key].append(name)
        if len(self._members[key]) == 2:
            self._texts[key] = one_line(text, _LONGEST_TEMPLATE)

    def grouping(self) -> Grouping | None:
        if not self._members:
            return None
        shared = Series()
        for members in self._members.values():
            for _ in members:
                shared.add(len(members) > 1)
        groups = [
            Group(text=text, problems=tuple(self._members[key]))
            for key, text in self._texts.items()
        ]
        groups.sort(key=lambda group: (-len(group.problems), group.text))
        return Grouping(distinct=len(self._members), shared=shared.estimate(), groups=tuple(groups))
