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
from template_lens.results.stress import Stress
from template_lens.results.summary import Group, Grouping, LengthBand, ProblemRow, Summary
from template_lens.runs.reporting import measures
from template_lens.runs.reporting.differences import model_name
from template_lens.runs.reporting.estimates import Collector, Ratio, Ratios, Series
from template_lens.runs.reporting.formulas import last_shape
from template_lens.runs.reporting.gap import Families
from template_lens.runs.reporting.site import write_site
from template_lens.runs.storing.folder import Finished, Outcome, RunFolder
from template_lens.runs.storing.records import Entry
from template_lens.views.common.spreadsheet import write_csv
from template_lens.views.runs import summary as views

NOT_RUN = "not run yet"

# The longest answer of each band, in words. The last band has no end.
_BANDS = (25, 50, 100, 200, 400)
_LONGEST_CELL = 200
_LONGEST_TEMPLATE = 2_000
# Why `final_answer` leaves an answer out, by the measure that its grade counts in.
_NOT_THE_MODELS = {"solved": "the answer was given", None: "the reference's model wrote the answer"}


def summarise(folder: RunFolder) -> tuple[Summary, list[ProblemRow]]:
    """The summary, and a row for each problem. Nothing is written."""
    summariser = Summariser(folder)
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
    def __init__(self, folder: RunFolder) -> None:
        self.rows: list[ProblemRow] = []
        self._manifest = folder.manifest
        self._collector, self._families = Collector(), Families(folder)
        self._not_graded: Counter[str] = Counter()
        self._doubts: Counter[str] = Counter()
        self._unvaried = 0
        # Those that every result has.
        self._notes: tuple[str, ...] | None = None
        self._bands: defaultdict[int, Series] = defaultdict(Series)
        self._templates, self._chains = _Groups(), _Groups()

    def add(self, outcome: Outcome) -> None:
        entry, result, failure = outcome.entry, outcome.result, outcome.failure
        row = ProblemRow(entry.name, entry.id, entry.line, one_line(entry.prompt, _LONGEST_CELL))
        if result is None:
            reason, message = (failure.reason, failure.message) if failure else (NOT_RUN, None)
            self.rows.append(row._replace(reason=reason, message=message))
            return
        ratios = measures.measure_answer(result)
        row = row._replace(words=int(ratios.get("words", Ratio(0)).part), cut_off=result.cut_off)
        if isinstance(result, AnswerResult):
            ratios |= measures.measure_accuracy(result, result.words)
            ratios |= measures.measure_verdicts(result.words)
            row = _with_counts(self._add_words(row, entry, result), result, ratios)
        self._collector.add(ratios, self._families.problem_of(entry))
        shared = result.notes if self._notes is None else self._notes
        self._notes = tuple(note for note in shared if note in result.notes)
        self.rows.append(self._add_grade(row, entry, result))

    def summary(self) -> Summary:
        """Call it once, after the last problem."""
        manifest, rows = self._manifest, self.rows
        for ratios in self._families.measures():
            self._collector.add(ratios)
        series = self._collector.series()
        excluded = Counter(row.reason for row in rows if row.reason is not None)
        misses: dict[str, int] = {
            k: round(sum(series[k].parts)) for k in measures.MISS_KINDS if k in series
        }
        scored = [row for row in rows if row.copied_fills is not None]
        unmeasured = {
            "followed": all(row.followed is None for row in scored),
            "template_moves": all(row.moves is None for row in scored),
        }
        return Summary(
            analysis=manifest.analysis,
            model=manifest.model,
            data=manifest.data.source,
            reference=model_name(manifest.reference) if manifest.reference else None,
            problems=len(rows),
            finished=len(rows) - excluded.total(),
            excluded=dict(excluded.most_common()),
            cut_off=sum(bool(row.cut_off) for row in rows),
            unvaried=self._unvaried,
            not_graded=dict(self._not_graded.most_common()),
            doubts=dict(self._doubts.most_common()) if self._bands else None,
            misses=misses or None,
            measures={key: own.estimate() for key, own in series.items()},
            not_measured=tuple(key for key, is_so in unmeasured.items() if scored and is_so),
            pairing=self._families.pairing(),
            by_length=tuple(_band(*band) for band in sorted(self._bands.items())),
            templates=self._templates.grouping(),
            chains=self._chains.grouping(),
            notes=self._notes or (),
        )

    def _add_words(self, row: ProblemRow, entry: Entry, result: AnswerResult) -> ProblemRow:
        doubts, share = findings.vouching(result.words).doubts, result.template_share
        self._doubts += doubts
        self._unvaried += findings.is_unvaried(result.words)
        band = self._bands[bisect_left(_BANDS, row.words or 0)]
        band.add(share, 1, self._families.problem_of(entry))
        self._templates.add(" ".join(result.template.split()), row.name)
        if (chain := last_shape(result)) is not None:
            self._chains.add(chain, row.name)
        return row._replace(
            template_share=share,
            content_words=sum(word.label == "content" for word in result.words),
            in_doubt=doubts.total(),
            chain=chain and one_line(chain, _LONGEST_CELL),
        )

    def _add_grade(self, row: ProblemRow, entry: Entry, result: Finished) -> ProblemRow:
        key = measures.graded_as(result, self._manifest)
        if key != "final_answer" and self._manifest.model is not None:
            self._not_graded[_NOT_THE_MODELS[key]] += 1
        elif entry.solution is None:
            self._not_graded["the data gives no solution"] += 1
        if entry.solution is None:
            return row
        final, right = measures.grade_result(result, entry.solution)
        if key is not None:
            self._collector.add({key: Ratio(right)}, self._families.problem_of(entry))
            self._families.add(entry, result, right)
        return row._replace(
            final=final and one_line(final, _LONGEST_CELL),
            solution=one_line(entry.solution, _LONGEST_CELL),
            right=right if key == "final_answer" else None,
            solved=right,
        )


def _with_counts(row: ProblemRow, result: AnswerResult, ratios: Ratios) -> ProblemRow:
    """The row with what the model did. What was not measured stays None."""
    parts = Counter({key: int(ratio.part) for key, ratio in ratios.items()})
    wholes = Counter({key: int(ratio.whole) for key, ratio in ratios.items()})
    if isinstance(result, Stress):
        row = row._replace(consistent=parts["consistent"], variant_trials=wholes["consistent"])
        row = row._replace(carried=parts["carried"], step_trials=wholes["carried"])
    if isinstance(result, Measured):
        row = row._replace(copied_right=parts["copied"], copied_fills=wholes["copied"])
        row = row._replace(computed_right=parts["computed"], computed_fills=wholes["computed"])
    if verdicts := findings.verdicts(result.words):
        has_scores = any(word.score is not None for word in result.words)
        row = row._replace(followed=verdicts["followed"], ignored=verdicts["ignored"])
        row = row._replace(moves=verdicts["moves"] if has_scores else None)
        row = row._replace(stale=parts["stale"], wrong=parts["wrong"], reworded=parts["reworded"])
    return row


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
