"""What the terminal, the page and the figure all say about a location."""

from collections.abc import Sequence

from template_lens.printable import counted, one_line
from template_lens.results.location import Head, Location, Path, Place

EFFECT = (
    "An effect is how far the prediction moves from the original's to the variant's when one "
    "activation is taken from the variant: 0 for not at all, and 1 for all the way."
)

# In nats. Random weights reach about half of this, so a smaller shift's shares mean little.
_CLEAR_SHIFT = 1.0
# The read position's effect before the value arrives, and once it has.
_BEFORE, _ARRIVED = 0.1, 0.8
_LEAST_NAMED_EFFECT = 0.1
_MOST_NAMED_HEADS = 3


def located(result: Location) -> str:
    return one_line(result.words[result.word].text, 40)


def title(result: Location) -> str:
    return f"Where “{located(result)}” comes from"


def setup(result: Location) -> str:
    return f"{result.model.name}, word {result.word}, seed {result.settings.get('seed', 0)}"


def measured(path: Path) -> str:
    return (
        f"{counted(len(path.pairs), 'pair')}, which shift the prediction by {path.shift:.1f} nats"
    )


def sentence(path: Path) -> str:
    """Where the slot's value moves, and which heads carry it."""
    slot = one_line(path.slot, 40)
    if path.shift is None:
        return f"{slot} was not patched, since no replacement of it lines up."
    if not path.places:
        return f"The model ignores {slot}: changing it leaves the prediction as it is."
    if path.shift < _CLEAR_SHIFT:
        return (
            f"The model hardly follows {slot}: changing it shifts the prediction by "
            f"{path.shift:.2f} nats, which is too little to say where it travels."
        )
    return f"The effect of {slot} {_journey(path)}{_carriers(path.heads)}."


def _journey(path: Path) -> str:
    *sources, read = path.places
    end = next((at for at, effect in enumerate(read.effects) if effect >= _ARRIVED), 0)
    if not sources or not end:
        return "stands at the read position from the start"
    # Column n + 1 is the output of layer n.
    start = max((at for at in range(end) if read.effects[at] < _BEFORE), default=0)
    source = max(range(len(sources)), key=lambda at: sources[at].effects[start])
    layers = f"layer {start}" if start == end - 1 else f"layers {start} to {end - 1}"
    return f"moves from {place_names(path)[source]} to the read position in {layers}"


def _carriers(heads: Sequence[Head]) -> str:
    if not heads:
        return ""
    exact = [head for head in heads if head.effect is not None]
    carrying = [head for head in exact if head.best_known >= _LEAST_NAMED_EFFECT]
    opposing = [head for head in exact if head.best_known <= -_LEAST_NAMED_EFFECT]
    if not carrying:
        return f", and no one head carries {_LEAST_NAMED_EFFECT} of it"
    against = f", against {_named(opposing)}" if opposing else ""
    return f", carried most by {_named(carrying)}{against}"


def _named(heads: Sequence[Head]) -> str:
    *others, last = (head.name for head in heads[:_MOST_NAMED_HEADS])
    return f"heads {', '.join(others)} and {last}" if others else f"head {last}"


def place_names(path: Path) -> list[str]:
    """A word that stands in several places has its position too."""
    *sources, read = path.places
    texts = [place.text for place in sources]

    def name(place: Place) -> str:
        where = f" at token {place.positions[0]}" if texts.count(place.text) > 1 else ""
        return f"“{one_line(place.text, 20)}”{where}"

    return [*map(name, sources), f"read, after “{one_line(read.text, 20)}”"]


def strongest(path: Path, count: int = 6) -> str:
    """The strongest heads. An effect that was not patched exactly says so."""
    return ", ".join(
        f"{head.name} ({head.best_known:+.2f}{', estimated' if head.effect is None else ''})"
        for head in path.heads[:count]
    )
