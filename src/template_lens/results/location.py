"""What `locate` returns."""

from typing import Literal, Self

from pydantic import FiniteFloat, model_validator

from template_lens.results.kinds import AnswerResult
from template_lens.results.records import ModelInfo, Record


class Pair(Record):
    """The original and a variant of one slot. Their tokens line up, and end at `read`."""

    original: tuple[int, ...]
    varied: tuple[int, ...]
    # The position whose logits are read, and the tokens that the two texts have next.
    read: int
    tokens: tuple[int, int]


class Place(Record):
    """A word in which the pairs differ, or the read position."""

    text: str
    positions: tuple[int, ...]
    # Of patching the residual stream there: after the embeddings, and then after each layer.
    effects: tuple[FiniteFloat, ...]


class Head(Record):
    layer: int
    head: int
    # From the gradient.
    estimate: FiniteFloat
    # None unless it was patched exactly.
    effect: FiniteFloat | None = None

    @property
    def name(self) -> str:
        return f"{self.layer}.{self.head}"

    @property
    def best_known(self) -> float:
        return self.estimate if self.effect is None else self.effect


class Path(Record):
    """How one slot's value reaches the word. An effect is 0 for none of the shift, 1 for all."""

    slot: str
    # Empty if no replacement lines up.
    pairs: tuple[Pair, ...] = ()
    # How many nats the variant's token gains on the original's when the slot changes.
    shift: FiniteFloat | None = None
    # In the text's order, with the read position last. Empty if the model ignores the slot.
    places: tuple[Place, ...] = ()
    # Strongest first.
    heads: tuple[Head, ...] = ()

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        depths = {len(place.effects) for place in self.places}
        if len(depths) > 1 or 0 in depths:
            raise ValueError("its places do not each have an effect for every layer")
        if bool(self.pairs) == (self.shift is None) or (self.places and not self.pairs):
            raise ValueError("its pairs, its shift and its places do not go together")
        if not all(0 <= own.layer < max(depths, default=0) - 1 for own in self.heads):
            raise ValueError("a head is in a layer that its places do not have")
        if not all(0 <= own.head < len(self.heads) for own in self.heads):
            raise ValueError("its heads are not numbered from 0")
        return self


class Location(AnswerResult):
    """Where inside the model one word's content travels."""

    kind: Literal["location"] = "location"
    model: ModelInfo
    # The index of the located word.
    word: int
    # One for each slot that the word depends on.
    paths: tuple[Path, ...]

    @model_validator(mode="after")
    def _word_is_there(self) -> Self:
        if not 0 <= self.word < len(self.words):
            raise ValueError("the located word is not one of its words")
        return self

    def __repr__(self) -> str:
        slots = ", ".join(path.slot for path in self.paths)
        return f"<Location of {self.words[self.word].text.strip()!r}, from {slots}>"
