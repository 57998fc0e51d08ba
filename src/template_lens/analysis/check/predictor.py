"""All that the definitions ask of a model: the next word, and its level, after some words."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from template_lens.text.levels.labelled import Labelled


class Prefix(NamedTuple):
    """The words of a sample before a position. Many prefixes share a sample, and so one pass."""

    sample: Labelled
    position: int


class Prediction(NamedTuple):
    word: str
    level: int


class Predictor(ABC):
    @abstractmethod
    def predict(self, prefixes: Sequence[Prefix]) -> list[Prediction]:
        """The greedy next word and its class, after each prefix."""

    def changes(self, pairs: Sequence[tuple[Prefix, Prefix]]) -> list[float]:
        """How far the prediction after the first prefix is lost after the second, from 0 to 1."""
        predictions = self.predict([prefix for pair in pairs for prefix in pair])
        before, after = predictions[::2], predictions[1::2]
        return [float(old != new) for old, new in zip(before, after, strict=True)]
