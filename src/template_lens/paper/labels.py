"""The examples of the paper's Figures 10 to 12: their settings, and the labels to agree with.

The paper's colours are not in its text, so the labels follow its stated rule: the words and
letters are content in the first two, and the name, the object and the numbers in the third.
"""

from dataclasses import replace
from typing import NamedTuple

from template_lens.results.kinds import Result
from template_lens.results.records import Label
from template_lens.results.settings import Filler, Method
from template_lens.text.examples import example
from template_lens.text.problem import Problem

METHODS: tuple[Method, ...] = ("paper", "guided")


class PaperExample(NamedTuple):
    name: str
    threshold: float
    # How D.3.3 treats fillers on this data set.
    filler: Filler
    slots: tuple[str, ...]
    derived: tuple[str, ...]

    def problem(self) -> Problem:
        problem = example(self.name)
        return replace(problem, prompt=problem.prompt + "\n", slots=dict.fromkeys(self.slots))

    def step(self, method: Method) -> str:
        return f"{self.name}-{method}"

    def labels(self, result: Result) -> list[Label]:
        content = {*self.slots, *self.derived}
        # A word that opens a line is a step's number, even where it reads like a slot.
        return [
            "content" if word.text.strip() in content and "\n" not in word.text else "template"
            for word in result.words
        ]


EXAMPLES = (
    PaperExample(
        "figure-10",
        0.4,
        "mask",
        ("exception", "currency", "t-shirt", "symbolic"),
        ("n", "y", "t", "c", "nytc", "ytge"),
    ),
    PaperExample(
        "figure-11",
        0.3,
        "mask",
        ("electric", "plain", "apartment", "brain"),
        ("c", "n", "t", "cntn"),
    ),
    PaperExample("figure-12", 0.35, "skip", ("6", "16", "Mary", "roses"), ("10",)),
)
