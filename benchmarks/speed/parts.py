"""The comparisons. Each problem is timed every way in turn, so drift in the machine cancels."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import template_lens as tl
from benchmarks.speed import baselines
from benchmarks.speed.measure import Cost, Meter, peak_memory, table
from benchmarks.speed.problems import words
from template_lens.analysis.classify.classify import classify_answer
from template_lens.analysis.reading.answers import answer_of
from template_lens.models.model import Model
from template_lens.models.reader import Reader
from template_lens.results.kinds import Classification
from template_lens.results.settings import Settings


@dataclass
class Bench:
    model: Model
    variants: int
    clock: Callable[[], float]

    def __post_init__(self) -> None:
        self._timing = Meter(self.model.network, self.clock).adding_to

    def classify(self, problem: tl.Problem, *costs: Cost) -> Classification:
        with self._timing(*costs):
            return tl.classify(self.model, problem, variants=self.variants)

    def floor(self, result: Classification, *costs: Cost) -> None:
        with self._timing(*costs):
            baselines.floor(self.model, result)

    def against_floor(self, problems: list[tl.Problem]) -> str:
        costs: defaultdict[str, Cost] = defaultdict(Cost, floor=Cost())
        for problem in _counting(problems):
            self.floor(self.classify(problem, costs["classify"]), costs["floor"])
        return table(costs, "floor")

    def against_loop(self, problems: list[tl.Problem]) -> str:
        costs: defaultdict[str, Cost] = defaultdict(Cost)
        settings, same = Settings.of(variants=self.variants), 0
        for problem in _counting(problems):
            fast = self.classify(problem, costs["classify"])
            with self._timing(costs["word by word, cached"]):
                answer = answer_of(self.model, problem, settings)
                slow = classify_answer(self.model, problem, answer, settings, window=1)
            same += _decisions(fast) == _decisions(slow)
        return (
            f"{table(costs, 'classify')}\n\nThe same labels and fills: {same} of {len(problems)}."
        )

    def against_minicons(self, problems: list[tl.Problem]) -> str:
        costs: defaultdict[str, Cost] = defaultdict(Cost)
        scorer = baselines.minicons_scorer(self.model)
        for problem in _counting(problems):
            result = self.classify(problem, costs["classify"])
            with self._timing(costs["Algorithm 1 on minicons"]):
                baselines.algorithm_1(scorer, result)
        return table(costs, "classify")

    def trace(self, problems: list[tl.Problem]) -> str:
        costs: defaultdict[str, Cost] = defaultdict(Cost)
        shares, allowed = [], 0.0
        for problem in _counting(problems):
            once, traced = Cost(), Cost()
            slots = len(self.classify(problem, once, costs["classify"]).slots)
            with self._timing(traced, costs["trace"]):
                tl.trace(self.model, problem, variants=self.variants)
            allowed += (slots + 1) * once.seconds
            shares.append(traced.seconds / ((slots + 1) * once.seconds))
        return (
            f"{table(costs, 'classify')}\n\nTime of trace ÷ (k + 1) times classify, for k slots: "
            f"{costs['trace'].seconds / allowed:.2f} in all, and {max(shares):.2f} at worst."
        )

    def long_answer(self, problems: list[tl.Problem]) -> str:
        (problem,) = problems
        costs: defaultdict[str, Cost] = defaultdict(Cost, floor=Cost())
        readers: list[Reader] = []

        def open_reader() -> Reader:
            readers.append(self.model.open_reader())
            return readers[-1]

        watched = replace(self, model=replace(self.model, open_reader=open_reader))
        with peak_memory() as peak:
            result = watched.classify(problem, costs["classify"])
        stores = [store for reader in readers for store in getattr(reader, "stores", {}).values()]
        cache = sum(store.bytes_used for store in stores)
        del stores, readers[:]
        self.floor(result, costs["floor"])
        return (
            f"{table(costs, 'floor')}\n\n{len(result.words):,} words. Peak resident memory beyond "
            f"the weights: {peak.bytes / 1e9:.2f} GB, of which the cache is {cache / 1e9:.2f} GB."
        )


def _decisions(result: Classification) -> list[tuple[str, tuple[str, ...]]]:
    return [(word.label, word.fills) for word in result.words]


def _counting(problems: list[tl.Problem]) -> Iterator[tl.Problem]:
    for number, problem in enumerate(problems, 1):
        print(f"{number}/{len(problems)}: {words(problem)} words", file=sys.stderr, flush=True)
        yield problem
