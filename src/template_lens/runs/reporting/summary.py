"""Summarise a run folder, reading one result at a time. Nothing here imports torch.

summary.json, summary.csv   the measures with their intervals, the counts and the groups
problems.csv                a line for each problem
report.html                 both, with a link from each problem to pages/<name>.html
"""

import hashlib
from bisect import bisect_left
from collections import Counter, defaultdict
from pathlib import Path

from rich.console import RenderableType

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.printable import one_line
from template_lens.results.files import to_json, write_atomically
from template_lens.results.kinds import AnswerResult
from template_lens.results.summary import Group, Grouping, LengthBand, ProblemRow, Summary
from template_lens.runs.reporting.chains import last_shape
from template_lens.runs.reporting.measures import (
    Collector,
    Finished,
    Ratio,
    Series,
    grade_result,
    measure_accuracy,
    measure_labels,
    why_not_graded,
)
from template_lens.runs.storing.folder import Outcome, RunFolder
from template_lens.runs.storing.records import Entry, Manifest
from template_lens.views.common.spreadsheet import write_csv
from template_lens.views.runs import summary as views

NOT_RUN = "not run yet"

# The longest answer of each band, in words. The last band has no end.
_BANDS = (25, 50, 100, 200, 400)
_LONGEST_CELL = 200
_LONGEST_TEMPLATE = 2_000


def write_summary(folder: RunFolder) -> RenderableType:
    """Write the summary's files into the folder, and return its view for the terminal."""
    summariser = Summariser(folder.manifest)
    with progress.bar("Summarising", folder.manifest.data.problems) as advance:
        for outcome in folder.outcomes():
            summariser.add(outcome)
            if outcome.result is not None:
                _write_page(folder, outcome.entry.name, outcome.result)
            advance(1)
    summary, rows = summariser.summary(), summariser.rows
    write_atomically(folder.path / "summary.json", to_json(summary.model_dump(mode="json")))
    write_csv(folder.path / "summary.csv", views.rows(summary))
    write_csv(folder.path / "problems.csv", (row._asdict() for row in rows))
    write_atomically(folder.path / "report.html", views.html(summary, rows))
    return views.terminal(summary)


def page_path(folder: Path, name: str) -> Path:
    return folder / views.PAGES / f"{name}.html"


def _write_page(folder: RunFolder, name: str, result: Finished) -> None:
    path = page_path(folder.path, name)
    try:
        if path.exists() and path.stat().st_mtime >= folder.result_path(name).stat().st_mtime:
            return
        path.parent.mkdir(exist_ok=True)
    except OSError as error:
        raise TemplateLensError(
            f"Cannot write {path}: {error.strerror}. The results are safe: mend that, and run "
            "the same command again.",
            "unwritable output",
        ) from None
    write_atomically(path, result.to_html())


class Summariser:
    def __init__(self, manifest: Manifest) -> None:
        self.rows: list[ProblemRow] = []
        self._manifest = manifest
        self._collector = Collector()
        self._not_graded: Counter[str] = Counter()
        self._bands: defaultdict[int, Series] = defaultdict(Series)
        self._templates, self._chains = _Groups(), _Groups()

    def add(self, outcome: Outcome) -> None:
        entry, result, failure = outcome.entry, outcome.result, outcome.failure
        row = ProblemRow(entry.name, entry.id, entry.line, one_line(entry.prompt, _LONGEST_CELL))
        if result is not None:
            row = self._add_grade(self._add_words(row, result), entry, result)
        elif failure is not None:
            row = row._replace(reason=failure.reason, message=failure.message)
        else:
            row = row._replace(reason=NOT_RUN)
        self.rows.append(row)

    def summary(self) -> Summary:
        manifest = self._manifest
        excluded = Counter(row.reason for row in self.rows if row.reason is not None)
        return Summary(
            analysis=manifest.analysis,
            model=manifest.model,
            data=manifest.data.source,
            reference=manifest.reference.model.name if manifest.reference else None,
            problems=len(self.rows),
            finished=len(self.rows) - excluded.total(),
            excluded=dict(excluded.most_common()),
            cut_off=sum(bool(row.cut_off) for row in self.rows),
            not_graded=dict(self._not_graded.most_common()),
            measures={key: series.estimate() for key, series in self._collector.series().items()},
            by_length=tuple(_band(*band) for band in sorted(self._bands.items())),
            templates=self._templates.grouping(),
            chains=self._chains.grouping(),
        )

    def _add_words(self, row: ProblemRow, result: Finished) -> ProblemRow:
        labels = measure_labels(result)
        self._collector.add(labels)
        words = int(labels.get("words", Ratio(0)).part)
        row = row._replace(words=words, cut_off=result.cut_off)
        if not isinstance(result, AnswerResult):
            return row
        checked = measure_accuracy(result, result.words)
        self._collector.add(checked)
        self._bands[bisect_left(_BANDS, words)].add(result.template_share)
        self._templates.add(" ".join(result.template.split()), row.name)
        if (chain := last_shape(result)) is not None:
            self._chains.add(chain, row.name)
        copied, computed = (checked.get(key, Ratio(0, 0)) for key in ("copied", "computed"))
        return row._replace(
            template_share=result.template_share,
            copied_right=int(copied.part),
            copied_fills=int(copied.whole),
            computed_right=int(computed.part),
            computed_fills=int(computed.whole),
            chain=chain and one_line(chain, _LONGEST_CELL),
        )

    def _add_grade(self, row: ProblemRow, entry: Entry, result: Finished) -> ProblemRow:
        if reason := why_not_graded(entry, result, self._manifest):
            self._not_graded[reason] += 1
            return row
        final, right = grade_result(entry, result)
        self._collector.add_grade(entry, right)
        return row._replace(
            final=final and one_line(final, _LONGEST_CELL),
            solution=one_line(entry.solution or "", _LONGEST_CELL),
            right=right,
        )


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
