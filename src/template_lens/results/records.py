"""The parts that every result is made of."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict

from template_lens.text.carrying.decision import Origin, Role

Label = Literal["template", "content"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class ModelInfo(Record):
    name: str
    revision: str | None
    dtype: str
    device: str
    parameters: int
    versions: dict[str, str]


class Usage(Record):
    seconds: float
    forward_passes: int
    tokens: int


class SlotValues(Record):
    id: str
    text: str
    kind: str
    spans: tuple[tuple[int, int], ...]
    values: tuple[str, ...]


class Variant(Record):
    prompt: str
    context: str
    token_ids: tuple[int, ...]


class Word(Record):
    text: str
    start: int
    end: int
    label: Label
    score: float
    fills: tuple[str, ...]
    origin: Origin | None


class ClassifiedWord(Word):
    role: Role
    # How the fills follow, over slots and words by index: "s0", "w3", "(w7 + w9) * 60".
    # None for a template word, and where the model wrote the fills.
    formula: str | None = None
    # Whether the word could also have had another origin.
    ambiguous: bool = False
    # For checked fills only: whether greedy decoding gives this word, in each variant.
    right: tuple[bool, ...] | None = None


class Source(Record):
    word: int
    strength: float


class TracedWord(ClassifiedWord):
    slots: tuple[str, ...]
    slot_strengths: dict[str, float]
    sources: tuple[Source, ...]
    level: int


class Level(Record):
    """Level 1 is the template."""

    number: int
    slots: tuple[str, ...]
    # The template wordings that the user put on this level.
    wordings: tuple[str, ...] = ()


class Matrix(Record):
    """Row k, column s says whether level k + 1 depends on level s + 1. None is not measured."""

    depends: tuple[tuple[int | None, ...], ...]
    strengths: tuple[tuple[float | None, ...], ...]


def leading_space(text: str) -> str:
    """The white space that a word opens with."""
    return text[: len(text) - len(text.lstrip())]


def hole_numbers(words: Sequence[Word]) -> list[int | None]:
    """Each content word's hole in the template, from 1. Words with equal fills share a hole."""
    holes: dict[tuple[str, ...], int] = {}
    return [
        holes.setdefault(tuple(fill.strip() for fill in word.fills), len(holes) + 1)
        if word.label == "content"
        else None
        for word in words
    ]
