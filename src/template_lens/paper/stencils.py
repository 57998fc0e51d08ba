"""The stencils and the problems that the experiments use."""

from dataclasses import replace

from template_lens.results.settings import Filler
from template_lens.text.problem import Problem
from template_lens.text.stencils.stencil import Stencil, draw

LAST_LETTER = ("last-letter", "last-letter-list")
ARITHMETIC = "bales"
FILLERS: tuple[Filler, ...] = ("none", "mask", "skip", "condition")
EXEMPLARS = 2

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


def few_shot(seed: int) -> Stencil:
    """`last-letter`, after solved exemplars that never change."""
    stencil = Stencil.load("last-letter")
    drawn = draw(stencil, EXEMPLARS, seed + 1)
    prefix = "".join(f"{drawn.prompt(at)}{drawn.answer(at)}\n\n" for at in range(EXEMPLARS))
    return replace(stencil, prefix=prefix, name="last-letter, few-shot")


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
