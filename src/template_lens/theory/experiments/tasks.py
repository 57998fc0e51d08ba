"""The stencils that the experiments train on. They are short, so that a model learns in seconds."""

from template_lens.text.stencils.stencil import Stencil

_NUMBERS = {"a": {"min": 10, "max": 99}, "b": {"min": 10, "max": 99}}
_WORDS = (
    "ant bag bed box bus cat cow cup dog ear egg fan fox gem hat ink jam key map mud net oak owl "
    "pen pig rib sea ski sun toy web zoo"
)

# All content is found by pointing (4.1), and the templates share some of their words.
POINTING = (
    Stencil("Swap {a} and {b}.", "Swapped, they are {b} and {a}.", _NUMBERS, name="swap"),
    Stencil("Take {a} from {b}.", "Start from {b} and write {b} - {a}.", _NUMBERS, name="take"),
    Stencil("Of {a} and {b}, which is last?", "{a} is first, so {b}.", _NUMBERS, name="last"),
    Stencil(
        "Join the ends of {u} and {v}.",
        "They are {u[-1]} and {v[-1]}, so {u[-1]}{v[-1]}.",
        {"u": {"choices": _WORDS.split()}, "v": {"choices": _WORDS.split()}},
        name="ends",
    ),
)

# Each level's answer is a fact to recall, so it can come only from a sample that holds it.
FACTS = Stencil(
    "Describe the {animal.name} in {city.name}.",
    "It says {animal.sound} and lives in {city.land}.",
    {
        "animal": {
            "choices": [
                {"name": "cat", "sound": "mew"},
                {"name": "cow", "sound": "moo"},
                {"name": "pig", "sound": "oink"},
            ]
        },
        "city": {
            "choices": [
                {"name": "Lima", "land": "Peru"},
                {"name": "Rome", "land": "Italy"},
                {"name": "Kobe", "land": "Japan"},
            ]
        },
    },
    name="animals-and-cities",
)
FACT_LEVELS = {"animal": 2, "city": 3}
FACT_CHOICES = 3
SPARSE = ((1, 0, 0), (1, 1, 0), (1, 0, 1))
FULL = ((1, 0, 0), (1, 1, 0), (1, 1, 1))
