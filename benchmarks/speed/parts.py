"""The comparisons. Each problem is timed every way in turn, so drift in the machine cancels."""

import sys
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from copy import copy
from dataclasses import dataclass, replace
from statistics import fmean
from tempfile import TemporaryDirectory
from unittest.mock import patch

import template_lens as tl
from benchmarks.speed import baselines
from benchmarks.speed.measure import Cost, Meter, peak_memory, table
from benchmarks.speed.problems import words
from benchmarks.speed.shapes import RANDOM
from template_lens.analysis.classify import misses
from template_lens.models.backend import Node
from template_lens.models.model import Model
from template_lens.models.network import Network
from template_lens.models.reader import LocalReader
from template_lens.results.kinds import Classification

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

    def _our_kernels(self, result: Classification) -> AbstractContextManager[object]:
        """What speeds up our passes would speed up the floor too."""
        tokens = sum(len(variant.token_ids) for variant in result.variants)
        return Network(self.model.network).fast_products(tokens)

    def against_floor(self, problems: list[tl.Problem]) -> str:
        costs: defaultdict[str, Cost] = defaultdict(Cost, floor=Cost())
        passes, write_at = [], misses.write_at
        for problem in _counting(problems):
            whole, missed = Cost(), Cost()
            with patch.object(misses, "write_at", self._timing(missed)(write_at)):
                result = self.classify(problem, costs["classify"], whole)
            self.floor(result, costs["floor"])
            with self._our_kernels(result):
                self.floor(result, costs["floor, on our kernels"])
            costs["classify, missed words aside"].add(whole)
            costs["classify, missed words aside"].add(missed, -1)
            passes.append(whole.passes - missed.passes)
        rates = [1000 * own / words(problem) for own, problem in zip(passes, problems, strict=True)]
        return (
            f"{self._table(costs, 'floor')}\n\nPasses, missed words aside: {fmean(passes):.1f} for "
            f"an answer ({max(passes)} at most), or "
            f"{1000 * sum(passes) / sum(map(words, problems)):.1f} for each 1,000 words "
            f"({max(rates):.1f} at most)."
        )

    def run(self, problems: list[tl.Problem]) -> str:
        costs: defaultdict[str, Cost] = defaultdict(Cost, floor=Cost())
        with TemporaryDirectory() as folder:
            with self._timing(costs["run"]):
                run = tl.run(self.model, problems, output=folder, variants=self.variants)
            results = len(run.results)
            for result in run.results:
                self.floor(result, costs["floor"])
        return f"{self._table(costs, 'floor')}\n\n{results} of {len(problems)} have a result."

    def against_bfloat16(self, problems: list[tl.Problem]) -> str:
        info, device = self.model.info, self.model.network.device
        if info.dtype != "float32" or info.name.startswith(RANDOM):
            raise tl.TemplateLensError("The part bfloat16 needs a --model, and --dtype float32.")
        rounded = tl.load_model(info.name, device=device, dtype="bfloat16")
        pairs = []
        for problem in _counting(problems):
            both = (
                tl.classify(own, problem, variants=self.variants) for own in (self.model, rounded)
            )
            pairs += zip(*(result.words for result in both), strict=True)
        content = [pair for pair in pairs if pair[0].label == "content"]
        template = [pair for pair in pairs if pair[0].label == "template"]
        lines = ["| | Words | Differ in bfloat16 |", "|---|--:|--:|"]
        for name, key, among in [
            ("Labels", "label", pairs),
            ("Fills", "fills", pairs),
            ("Verdicts of content words", "verdict", content),
            ("Verdicts of template words", "verdict", template),
            ("Misses of checked words", "misses", [pair for pair in pairs if pair[0].misses]),
        ]:
            differ = sum(getattr(one, key) != getattr(other, key) for one, other in among)
            lines.append(f"| {name} | {len(among):,} | {differ:,} |")
        return "\n".join(lines)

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

    def against_public_cache(self, problems: list[tl.Problem]) -> str:
        """The reads that `classify` makes, made again on each cache."""
        costs: defaultdict[str, Cost] = defaultdict(Cost)
        for problem in _counting(problems):
            result, (variants, *missed) = self._reads(problem)
            tree, root = self.model.open_reader(), variants[0]
            while root.parent:
                root = root.parent
            with self._timing(costs["variants, tree"]):
                deque(tree.distributions(variants), maxlen=0)
            with self._timing(costs["missed words, tree"]):
                for nodes in missed:
                    deque(tree.distributions(nodes), maxlen=0)
            public = baselines.PublicCache(self.model, root, result)
            with self._timing(costs["variants, public cache"]):
                public.read_variants()
            with self._timing(costs["missed words, public cache"]):
                for nodes in missed:
                    public.read_branches(nodes)
        return self._table(dict(sorted(costs.items())), "variants, public cache")

    def _reads(self, problem: tl.Problem) -> tuple[Classification, list[list[Node]]]:
        reader = self.model.open_reader()
        with patch.object(reader, "logits", wraps=reader.logits) as logits:
            result = self._on(reader).classify(problem)
        return result, [call.args[0] for call in logits.call_args_list if call.args[0]]

    def _on(self, reader: LocalReader) -> "Bench":
        return replace(self, model=replace(self.model, new_reader=lambda: reader))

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
        reader = self.model.open_reader()
        with peak_memory(self.model.network.device) as peak:
            result = self._on(reader).classify(problem, costs["classify"])
        cache = sum(own.bytes_used for own in getattr(reader, "caches", {}).values())
        return (
            f"{self._table(costs, 'classify')}\n\n{len(result.words):,} words. Peak memory beyond "
            f"the weights: {peak.bytes / 1e9:.2f} GB, of which the cache is {cache / 1e9:.2f} GB."
        )


def _counting(problems: list[tl.Problem]) -> Iterator[tl.Problem]:
    for number, problem in enumerate(problems, 1):
        print(f"{number}/{len(problems)}: {words(problem)} words", file=sys.stderr, flush=True)
        yield problem
