"""The few numbers that are kept of each problem, and the estimates that they give.

Every measure is a sum of parts over a sum of wholes, with one pair for each problem. A mean over
problems is the case where each whole is 1.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

from template_lens.analysis.bootstrap import interval, ratio_interval
from template_lens.results import findings
from template_lens.results.accuracy import CHECKED_ROLES, accuracy
from template_lens.results.answers import Answers
from template_lens.results.kinds import AnswerResult
from template_lens.results.records import CarriedWord, Miss
from template_lens.results.stress import Stress, stress_rates
from template_lens.results.summary import MEASURES, Estimate
from template_lens.results.thinking import answer_in, reply_start, thinking_and_reply
from template_lens.runs.storing.records import Entry, Manifest
from template_lens.text.grading.grade import Grade, grade
from template_lens.text.thinking import without_marks
from template_lens.text.words import split_words

Finished = AnswerResult | Answers
MISS_KINDS: tuple[Miss, ...] = get_args(Miss)


class Ratio(NamedTuple):
    part: float
    whole: float = 1


@dataclass
class Series:
    parts: "array[float]" = field(default_factory=lambda: array("d"))
    wholes: "array[float]" = field(default_factory=lambda: array("d"))
    _places: dict[Hashable, int] = field(default_factory=dict)

    def add(self, part: float, whole: float = 1, problem: Hashable | None = None) -> None:
        """Pairs that name one `problem` are summed, so that the bootstrap draws them together."""
        if problem in self._places:
            self.parts[self._places[problem]] += part
            self.wholes[self._places[problem]] += whole
            return
        if problem is not None:
            self._places[problem] = len(self.parts)
        self.parts.append(part)
        self.wholes.append(whole)

    @property
    def value(self) -> float:
        return sum(self.parts) / sum(self.wholes)

    def estimate(self) -> Estimate:
        return self._with(self.value, ratio_interval(self.parts, self.wholes))

    def minus(self, other: "Series") -> Estimate:
        """The paired difference from a series over the same problems."""
        bounds = interval(
            lambda a, of_a, b, of_b: a.sum(-1) / of_a.sum(-1) - b.sum(-1) / of_b.sum(-1),
            *(self.parts, self.wholes, other.parts, other.wholes),
            paired=True,
        )
        return self._with(self.value - other.value, bounds)

    def _with(self, value: float, bounds: tuple[float, float] | None) -> Estimate:
        count = round(sum(self.wholes))
        return Estimate(value=value, interval=bounds, problems=len(self.parts), count=count)


class Collector:
    """Gathers a run's measures, one problem at a time."""

    def __init__(self) -> None:
        self._series: defaultdict[str, Series] = defaultdict(Series)
        # An original and its exported variants are one problem to the bootstrap.
        self._originals: list[tuple[str | None, bool, Hashable | None]] = []
        self._variants: defaultdict[str, list[bool]] = defaultdict(list)

    def add(self, ratios: Mapping[str, Ratio], entry: Entry | None = None) -> None:
        for key, ratio in ratios.items():
            self._series[key].add(*ratio, repeated_problem(entry))

    def add_grade(self, entry: Entry, right: bool) -> None:
        if entry.parent is None:
            self._originals.append((entry.id, right, repeated_problem(entry)))
        else:
            self._variants[entry.parent].append(right)

    def series(self) -> dict[str, Series]:
        found = {**self._series, **self._graded()}
        if not any(key.startswith("think_") for key in found):
            found = {key: series for key, series in found.items() if not key.startswith("reply_")}
        # With no word tested, a share of 0 would read as a model that follows nothing.
        if not any(key.endswith("_followed") for key in found):
            found.pop("followed", None)
        return {key: found[key] for key in MEASURES if key in found}

    def _graded(self) -> dict[str, Series]:
        found: defaultdict[str, Series] = defaultdict(Series)
        unpaired = dict(self._variants)
        for name, right, problem in self._originals:
            variants = unpaired.pop(name, []) if name is not None else []
            found["final_answer"].add(right + sum(variants), 1 + len(variants), problem)
            if variants:
                share = sum(variants) / len(variants)
                found["originals"].add(right)
                found["variants"].add(share)
                found["gap"].add(right - share)
        for variants in unpaired.values():
            found["final_answer"].add(sum(variants), len(variants))
        return found


def repeated_problem(entry: Entry | None) -> Hashable | None:
    """What the epochs of one logged problem share. They are not independent of each other."""
    return None if entry is None or entry.epoch is None else hash((entry.id, entry.prompt))


def measure_labels(result: Finished) -> dict[str, Ratio]:
    """The length and the template share: of the whole answer, its thinking and its reply."""
    if isinstance(result, Answers):
        end = reply_start(result)
        texts = {"": result.answer, "think_": result.answer[:end], "reply_": result.answer[end:]}
        return {
            f"{prefix}words": Ratio(len(split_words(without_marks(text))))
            for prefix, text in texts.items()
            if text
        }
    ratios = {}
    for prefix, words in _parts(result, result.words).items():
        template = sum(word.label == "template" for word in words)
        ratios[f"{prefix}template_share"] = Ratio(template / len(words))
        ratios[f"{prefix}words"] = Ratio(len(words))
    return ratios


def measure_accuracy(result: AnswerResult, words: Sequence[CarriedWord]) -> dict[str, Ratio]:
    """The accuracy on the checked fills of these words of the result."""
    ratios = {}
    for prefix, part in _parts(result, words).items():
        for role in CHECKED_ROLES:
            tally = accuracy(part, role)
            if tally.original.total:
                key = prefix + role
                ratios[key] = Ratio(tally.varied.right, tally.varied.total)
                ratios[f"{key}_original"] = Ratio(tally.original.right, tally.original.total)
    return ratios


def measure_doubts(result: AnswerResult) -> dict[str, Ratio]:
    found = findings.vouching(result.words)
    if found is None or not found.total:
        return {}
    return {
        "vouched": Ratio(found.vouched, found.total),
        "vouched_answers": Ratio(not found.doubts),
    }


def measure_verdicts(words: Sequence[CarriedWord]) -> dict[str, Ratio]:
    """What the model did at these words. A measure with no word behind it is left out."""
    counts = findings.verdicts(words)
    ratios = {"template_moves": Ratio(counts["moves"], counts["moves"] + counts["steady"])}
    if counts:
        ratios["followed"] = Ratio(counts["followed"], sum(w.label == "content" for w in words))
    for role in CHECKED_ROLES:
        own = [word for word in words if word.role == role]
        tested = [word for word in own if word.verdict in ("followed", "ignored")]
        ratios[f"{role}_followed"] = Ratio(findings.verdicts(tested)["followed"], len(tested))
        ratios[f"{role}_lead"] = Ratio(sum(word.lead or 0 for word in tested), len(tested))
        errors = sum(miss.kind in findings.ERRORS for miss in findings.misses(own))
        ratios[f"{role}_errors"] = Ratio(errors, _compared_fills(own))
    kinds = Counter(miss.kind for miss in findings.misses(words))
    ratios |= {kind: Ratio(kinds[kind], _compared_fills(words)) for kind in MISS_KINDS}
    return {key: ratio for key, ratio in ratios.items() if ratio.whole}


def measure_stress(result: Finished) -> dict[str, Ratio]:
    rates = stress_rates(result) if isinstance(result, Stress) else {}
    return {key: Ratio(*rate) for key, rate in rates.items() if rate.total}


def _compared_fills(words: Sequence[CarriedWord]) -> int:
    return sum(len(word.fills) - 1 for word in words if findings.is_compared(word))


def why_not_graded(entry: Entry, result: Finished, manifest: Manifest) -> str | None:
    if result.answer_by != "model":
        return "the answer was given"
    if manifest.reference is not None and manifest.analysis != "answers":
        return "the reference's model wrote the answer"
    return "the data gives no solution" if entry.solution is None else None


def grade_result(entry: Entry, result: Finished) -> Grade:
    answer = answer_in(result)
    return grade(answer.text, entry.solution or "", result.prompt, answer.context or "")


def _parts(result: AnswerResult, words: Sequence[CarriedWord]) -> dict[str, Sequence[CarriedWord]]:
    thinking, reply = thinking_and_reply(result, words)
    parts = {"": thinking + reply, "think_": thinking, "reply_": reply}
    return {prefix: part for prefix, part in parts.items() if part}
