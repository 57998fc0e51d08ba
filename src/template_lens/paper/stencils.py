"""The stencils and the problems that the experiments use."""

from dataclasses import replace

from template_lens.results.settings import Filler
from template_lens.text.problem import Problem
from template_lens.text.stencils.stencil import Stencil, draw

LAST_LETTER = ("last-letter", "last-letter-list")
ARITHMETIC = "bales"
FILLERS: tuple[Filler, ...] = ("none", "mask", "skip", "condition")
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
