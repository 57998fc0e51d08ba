"""The comparisons. Each problem is timed every way in turn, so drift in the machine cancels."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from statistics import fmean
from tempfile import TemporaryDirectory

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

GENERATE_ROWS = 128


@dataclass
class Bench:
    model: Model
    variants: int
    clock: Callable[[], float]
    # How long a written answer is.
    tokens: int

    def __post_init__(self) -> None:
        self._timing = Meter(self.model.network, self.clock).adding_to

    def _table(self, costs: dict[str, Cost], against: str) -> str:
        return table(costs, against, self.model.network.config.get_text_config().num_hidden_layers)

    def classify(self, problem: tl.Problem, *costs: Cost) -> Classification:
        with self._timing(*costs):
            return tl.classify(self.model, problem, variants=self.variants)

    def floor(self, result: Classification, *costs: Cost) -> None:
        with self._timing(*costs):
            baselines.floor(self.model, result)

    def against_floor(self, problems: list[tl.Problem]) -> str:
        costs: defaultdict[str, Cost] = defaultdict(Cost, floor=Cost())
        passes = []
        for problem in _counting(problems):
            own = Cost()
            self.floor(self.classify(problem, costs["classify"], own), costs["floor"])
            passes.append(own.passes)
        return (
            f"{self._table(costs, 'floor')}\n\nPasses: {fmean(passes):.1f} for an answer and "
            f"{max(passes)} at most, or {1000 * sum(passes) / sum(map(words, problems)):.1f} for "
            f"each 1,000 words."
        )

    def run(self, problems: list[tl.Problem]) -> str:
        costs: defaultdict[str, Cost] = defaultdict(Cost, floor=Cost())
        with TemporaryDirectory() as folder:
            with self._timing(costs["run"]):
                run = tl.run(self.model, problems, output=folder, variants=self.variants)
            results = 0
            for result in run.results:
                self.floor(result, costs["floor"])
                results += 1
        return f"{self._table(costs, 'floor')}\n\n{results} of {len(problems)} have a result."

    def writing(self, problems: list[tl.Problem]) -> str:
        """No answer ends early, on either side, so that both write a known number of tokens."""
        costs: defaultdict[str, Cost] = defaultdict(Cost)
        tokenizer = copy(self.model.tokenizer)
        tokenizer.stop_ids = frozenset()
        endless = replace(self.model, tokenizer=tokenizer)
        questions = [tl.Problem(problem.prompt) for problem in problems]
        with TemporaryDirectory() as folder, self._timing(costs["run"]):
            tl.run(
                endless, questions, output=folder, analysis="answers", max_new_tokens=self.tokens
            )
        contexts = [tokenizer.context(problem.prompt) for problem in problems[:GENERATE_ROWS]]
        rows = [tokenizer.encode(context, "").ids for context in contexts]
        baselines.generate(self.model, rows, 2)
        with self._timing(costs["generate"]):
            generated = baselines.generate(self.model, rows, self.tokens)
        ours = len(problems) * self.tokens / costs["run"].seconds
        theirs = generated / costs["generate"].seconds
        return (
            f"{self._table(costs, 'generate')}\n\nTokens a second: {ours:,.0f}, against "
            f"{theirs:,.0f} from generate at {len(rows)} rows, which is {ours / theirs:.0%}."
        )

    def against_loop(self, problems: list[tl.Problem]) -> str:
        costs: defaultdict[str, Cost] = defaultdict(Cost)
        settings, same = Settings.of(variants=self.variants), 0
        for problem in _counting(problems):
            fast = self.classify(problem, costs["classify"])
            with self._timing(costs["word by word, cached"]):
                answer = answer_of(self.model, problem, settings)
                slow = classify_answer(self.model, problem, answer, settings, window=1)
            same += _decisions(fast) == _decisions(slow)
        figures = self._table(costs, "classify")
        return f"{figures}\n\nThe same labels and fills: {same} of {len(problems)}."

    def against_minicons(self, problems: list[tl.Problem]) -> str:
        costs: defaultdict[str, Cost] = defaultdict(Cost)
        scorer = baselines.minicons_scorer(self.model)
        for problem in _counting(problems):
            result = self.classify(problem, costs["classify"])
            with self._timing(costs["Algorithm 1 on minicons"]):
                baselines.algorithm_1(scorer, result)
        return self._table(costs, "classify")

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
            f"{self._table(costs, 'classify')}\n\nTime of trace ÷ (k + 1) times classify, "
            f"for k slots: {costs['trace'].seconds / allowed:.2f} in all, "
            f"and {max(shares):.2f} at worst."
        )

    def memory(self, problems: list[tl.Problem]) -> str:
        (problem,) = problems
        costs: defaultdict[str, Cost] = defaultdict(Cost)
        readers: list[Reader] = []

        def open_reader() -> Reader:
            readers.append(self.model.open_reader())
            return readers[-1]

        watched = replace(self, model=replace(self.model, open_reader=open_reader))
        with peak_memory(self.model.network.device) as peak:
            result = watched.classify(problem, costs["classify"])
        stores = [store for reader in readers for store in getattr(reader, "stores", {}).values()]
        cache = sum(store.bytes_used for store in stores)
        del stores, readers[:]
        return (
            f"{self._table(costs, 'classify')}\n\n{len(result.words):,} words. Peak memory beyond "
            f"the weights: {peak.bytes / 1e9:.2f} GB, of which the cache is {cache / 1e9:.2f} GB."
        )


def _decisions(result: Classification) -> list[tuple[str, tuple[str, ...]]]:
    return [(word.label, word.fills) for word in result.words]


def _counting(problems: list[tl.Problem]) -> Iterator[tl.Problem]:
    for number, problem in enumerate(problems, 1):
        print(f"{number}/{len(problems)}: {words(problem)} words", file=sys.stderr, flush=True)
        yield problem
