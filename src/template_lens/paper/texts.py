"""The stencils and the problems that the experiments use."""

from dataclasses import replace
from typing import NamedTuple

from template_lens.results.kinds import Result
from template_lens.results.records import Label
from template_lens.results.settings import Filler, Method
from template_lens.text.examples import example
from template_lens.text.problem import Problem
from template_lens.text.stencils.stencil import Stencil, draw

SECTIONS = {"last-letter": "D.1", "last-letter-list": "D.2"}
LAST_LETTER = tuple(SECTIONS)
ARITHMETIC = "bales"
FILLERS: tuple[Filler, ...] = ("none", "mask", "skip", "condition")
METHODS: tuple[Method, ...] = ("paper", "guided")
EXEMPLARS = 2

# Small models get none of last-letter right, and some of this. It is always read as plain text,
# so that base and instruct models get the same words.
SUMS = Stencil(
    "Question: {name} has {had} beads, finds {found} and loses {lost}. How many are left?\nAnswer:",
    " At first {name} has {had} + {found} = {had + found} beads. Then there are {had + found} - "
    "{lost} = {had + found - lost}. The answer is {had + found - lost}.",
    {
        "name": {"kind": "name"},
        "had": {"min": 11, "max": 99},
        "found": {"min": 11, "max": 99},
        "lost": {"min": 11, "max": 99},
    },
    require=["had + found > lost + 1"],
    name="sums",
)

TEMPERATURE = 0.8
SAMPLED_PROBLEMS = tuple(
    Problem(f"Question: {question}\nAnswer:", slots=dict.fromkeys(slots))
    for question, slots in (
        (
            "Hana has 14 marbles and wins 23 more. How many marbles does Hana have now?",
            ("Hana", "14", "marbles", "23"),
        ),
        (
            "Victor baked 48 cookies and sold 19. How many cookies does Victor have left?",
            ("Victor", "48", "cookies", "19"),
        ),
        (
            "Nora puts 12 lemons in each of 7 boxes. How many lemons does Nora need?",
            ("Nora", "12", "lemons", "7"),
        ),
    )
)


def few_shot(stencil: Stencil, seed: int) -> Stencil:
    """The stencil, after solved exemplars that never change."""
    drawn = draw(stencil, EXEMPLARS, seed + 1)
    prefix = "".join(f"{drawn.prompt(at)}{drawn.answer(at)}\n\n" for at in range(EXEMPLARS))
    return replace(stencil, prefix=prefix, name=f"{stencil.name}, few-shot")


def other_exemplars(seed: int) -> Stencil:
    """The reverse: the exemplars' words change, and the question and its answer never do."""
    stencil = Stencil.load("last-letter")
    slots = {name: [value] for name, value in draw(stencil, 1, seed).values[0].items()}
    exemplars = ""
    for index in range(EXEMPLARS):
        exemplars += f"{stencil.prompt}{stencil.answer}\n\n".replace("{word", f"{{e{index}word")
        slots |= {f"e{index}{name}": spec for name, spec in stencil.slots.items()}
    return Stencil(
        exemplars + stencil.prompt, stencil.answer, slots, name="last-letter, other exemplars"
    )


class PaperExample(NamedTuple):
    """One of Figures 10 to 12: its settings, and the labels to agree with.

    The paper's colours are not in its text, so the labels follow its stated rule: the words and
    letters are content in the first two, and the name, the object and the numbers in the third.
    """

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


def _last_word(text: str, slot: str) -> Problem:
    """The bar parts the prompt from the answer, whose last word is the one to locate."""
    prompt, answer = text.split("|")
    return Problem(prompt, answer, {slot: None})


COPIED = (
    _last_word("Today Anna baked 36 rolls and sold 12. So she baked| 36", "36"),
    _last_word("We met Peter at noon. It was good to see| Peter", "Peter"),
    _last_word("A farmer has 40 apples and sells 9. He is left with 31| apples", "apples"),
    _last_word("A bus has 52 seats, and 17 are taken. The free seats are| 52 - 17", "17"),
    _last_word("The cup is Laura's, and the hat is Mark's. The cup belongs to| Laura", "Laura"),
    _last_word("The door's code is 74. To get in, type the code| 74", "74"),
    _last_word("She buys 5 pencils at 2 dollars each, and pays for the 5| pencils", "pencils"),
    _last_word("After David and Sarah had lunch, David handed the bill to| Sarah", "Sarah"),
)
COMPUTED = tuple(
    _last_word(f"Question: What is {working}?\nAnswer:| {working} = {result}", working.split()[0])
    for working, result in (
        ("14 + 23", 37),
        ("48 - 19", 29),
        ("7 * 6", 42),
        ("3 + 2", 5),
        ("35 + 41", 76),
        ("9 - 2", 7),
        ("12 * 3", 36),
        ("60 - 20", 40),
    )
)
