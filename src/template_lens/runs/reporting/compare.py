"""Two or more runs side by side, on the problems that all of them finished."""

import heapq
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.printable import one_line
from template_lens.results.contrast import have_identical_words
from template_lens.results.kinds import AnswerResult
from template_lens.results.summary import (
    ComparedMeasure,
    ComparedRun,
    Comparison,
    DifferingProblem,
)
from template_lens.runs.reporting import measures
from template_lens.runs.reporting.differences import Differences, model_name
from template_lens.runs.reporting.estimates import Collector, Ratio, Ratios
from template_lens.runs.reporting.gap import Families
from template_lens.runs.storing.folder import Finished, RunFolder, open_run
from template_lens.runs.storing.records import Entry

_RANKED = (
    *("consistent", "carried", "followed", "computed", "copied"),
    *("template_share", "final_answer", "solved"),
)
_MOST_DIFFERING = 10


def compare_runs(runs: Sequence[RunFolder | str | os.PathLike[str]]) -> Comparison:
    """Every later run is compared with the first."""
    if len(runs) < 2:
        raise TemplateLensError("A comparison needs two runs or more. Give another run's folder.")
    folders = [run if isinstance(run, RunFolder) else open_run(run) for run in runs]
    finished = finished_entries(folders)
    comparer = _Comparer(folders)
    for entries, results in shared_problems(folders, finished, "Comparing"):
        comparer.add(entries, results)
    return comparer.comparison([len(run) for run in finished])


def shared_problems(
    folders: Sequence[RunFolder], finished: Sequence[dict[str, Entry]], activity: str
) -> Iterator[tuple[list[Entry], list[Finished]]]:
    """Each problem's entry and result in every run, in the first run's order."""
    keys = [key for key in finished[0] if all(key in other for other in finished)]
    has_any = False
    with progress.bar(activity, len(keys)) as advance:
        for key in keys:
            entries = [run[key] for run in finished]
            results = [f.outcome(entry).result for f, entry in zip(folders, entries, strict=True)]
            if None not in results:
                has_any = True
                yield entries, [result for result in results if result is not None]
            advance(1)
    if not has_any:
        raise TemplateLensError(
            "These runs have no finished problem in common. Run the same data in each, or use "
            "`run --reference` to score a model on another run's problems."
        )


def finished_entries(folders: Sequence[RunFolder]) -> list[dict[str, Entry]]:
    """Problems match by their question, and by their name where a question is repeated."""
    counts = [Counter(entry.prompt for entry in folder.entries()) for folder in folders]
    repeated = {prompt for own in counts for prompt, count in own.items() if count > 1}
    return [
        {
            entry.name if entry.prompt in repeated else entry.prompt: entry
            for entry in folder.entries()
            if folder.result_path(entry.name).exists()
        }
        for folder in folders
    ]


class _Comparer:
    def __init__(self, folders: Sequence[RunFolder]) -> None:
        self._folders = folders
        self._collectors = [Collector() for _ in folders]
        # The first run says which problems are one family, so that all the runs pair alike.
        self._families = [Families(folders[0]) for _ in folders]
        self._differences = Differences([folder.manifest for folder in folders])
        self._shared = self._identical = 0
        # By measure: each problem that differs, with how far and on how many fills or trials.
        self._differing: dict[str, dict[DifferingProblem, tuple[float, float]]] = defaultdict(dict)

    def add(self, entries: Sequence[Entry], results: Sequence[Finished]) -> None:
        self._shared += 1
        self._differences.add(entries, results)
        measured = [measures.measure_answer(result) for result in results]
        for ratios, grade in zip(measured, self._add_grades(entries, results), strict=False):
            ratios.update(grade)
        analysed = [result for result in results if isinstance(result, AnswerResult)]
        if len(analysed) == len(results) and have_identical_words(analysed):
            self._identical += 1
            for ratios, more in zip(measured, _on_identical_words(analysed), strict=True):
                ratios.update(more)
        common = set.intersection(*map(set, measured))
        for collector, ratios in zip(self._collectors, measured, strict=True):
            problem = self._families[0].problem_of(entries[0])
            collector.add({key: ratios[key] for key in common}, problem)
        for key in common.intersection(_RANKED):
            self._rank(key, [ratios[key] for ratios in measured], entries, results[0].prompt)

    def comparison(self, finished: Sequence[int]) -> Comparison:
        labels = _labels(self._folders)
        for collector, families in zip(self._collectors, self._families, strict=True):
            for ratios in families.measures():
                collector.add(ratios)
        first, *others = [collector.series() for collector in self._collectors]
        return Comparison(
            runs=tuple(
                ComparedRun(label=label, folder=str(f.path), model=f.manifest.model, finished=count)
                for label, f, count in zip(labels, self._folders, finished, strict=True)
            ),
            shared=self._shared,
            identical=self._identical,
            measures={
                key: ComparedMeasure(
                    values=tuple(run[key].estimate() for run in (first, *others)),
                    differences=tuple(run[key].minus(first[key]) for run in others),
                )
                for key in first
            },
            differences=self._differences.of_runs(),
            notes=tuple(self._differences.notes(labels, self._shared, self._identical)),
            differ_most={
                key: tuple(heapq.nlargest(_MOST_DIFFERING, own, key=own.__getitem__))
                for key in _RANKED
                if (own := self._differing[key])
            },
        )

    def _add_grades(self, entries: Sequence[Entry], results: Sequence[Finished]) -> list[Ratios]:
        """Each run's grade, or none unless every run has one."""
        grades = []
        for entry, result, folder in zip(entries, results, self._folders, strict=True):
            key = measures.graded_as(result, folder.manifest)
            if key is None or entry.solution is None:
                return []
            grades.append((key, measures.grade_result(result, entry.solution).right))
        for families, result, (_, right) in zip(self._families, results, grades, strict=True):
            families.add(entries[0], result, right)
        return [{key: Ratio(right)} for key, right in grades]

    def _rank(self, key: str, ratios: list[Ratio], entries: Sequence[Entry], prompt: str) -> None:
        values = tuple(ratio.part / ratio.whole for ratio in ratios)
        if max(values) == min(values):
            return
        names = tuple(entry.name for entry in entries)
        problem = DifferingProblem(question=one_line(prompt, 200), names=names, values=values)
        self._differing[key][problem] = max(values) - min(values), ratios[0].whole


def _on_identical_words(results: Sequence[AnswerResult]) -> Iterator[Ratios]:
    """Each run's verdicts, accuracy and scores, on the words to which every run gives one role."""
    columns = list(zip(*(result.words for result in results), strict=True))
    agreed = [words for words in columns if len({word.role for word in words}) == 1]
    checked = [words for words in agreed if all(w.right and not w.doubt for w in words)]
    one_score = len({(r.settings.get("score"), r.settings.get("filler")) for r in results}) == 1
    one_reading = len({result.model and result.model.top_logprobs for result in results}) == 1
    for run, result in enumerate(results):
        ratios = measures.measure_accuracy(result, [words[run] for words in checked])
        ratios |= measures.measure_verdicts([words[run] for words in agreed])
        if not one_reading:
            ratios = {key: own for key, own in ratios.items() if not key.endswith("_lead")}
        for label in ("content", "template") if one_score else ():
            own = (words[run] for words in agreed if words[run].label == label)
            if scores := [word.score for word in own if word.score is not None]:
                ratios[f"{label}_score"] = Ratio(sum(scores), len(scores))
        yield ratios


def _labels(folders: Sequence[RunFolder]) -> list[str]:
    """The shortest kind of name that tells the runs apart."""
    for labels in (
        [model_name(folder.manifest).rstrip("/").rpartition("/")[2] for folder in folders],
        [folder.path.resolve().name for folder in folders],
        [str(folder.path) for folder in folders],
    ):
        if len(set(labels)) == len(labels):
            return labels
    raise TemplateLensError("A run is given twice. Give each run's folder once.")
