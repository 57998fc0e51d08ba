"""The parts that every result is made of."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, SerializerFunctionWrapHandler, model_serializer

from template_lens.text.carrying.decision import Origin, Role

Label = Literal["template", "content"]
Verdict = Literal["followed", "ignored", "steady", "moves", "untested"]
Miss = Literal["stale", "wrong", "reworded"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Sparse(Record):
    """A record that is saved without the keys that it was never given.

    So a variation's file has no keys for what needs a model. Their attributes are None.
    """

    def present(self) -> dict[str, Any]:
        """The fields from which to build a copy, or a record that adds to this one."""
        return {key: value for key, value in self if not self._lacks(key)}

    def _lacks(self, key: str) -> bool:
        return key not in self.model_fields_set

    @model_serializer(mode="wrap")
    def _without_absent_keys(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if not self._lacks(key)}


class ModelInfo(Sparse):
    """A served model's `dtype` is "served", its `device` is its address, and `parameters` is 0."""

    name: str
    revision: str | None
    dtype: str
    device: str
    parameters: int
    versions: dict[str, str]
    # How many of the likeliest tokens the leads were read from. None is the whole vocabulary.
    top_logprobs: int | None = None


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


class Variant(Sparse):
    prompt: str
    answer: str | None = None
    context: str = ""
    token_ids: tuple[int, ...] = ()


class Word(Sparse):
    text: str
    start: int
    end: int
    label: Label
    # None without a model, and with one that gives no whole distributions.
    score: float | None = None
    fills: tuple[str, ...]
    origin: Origin | None


class ProbedWord(Word):
    score: float


class CarriedWord(Word):
    """A word of an answer, with its fills. In a variation, it lacks all that needs a model."""

    role: Role
    # How the fills follow, over slots and words by index: "s0", "w3", "(w7 + w9) * 60".
    # None for a template word, and where the model wrote the fills.
    formula: str | None = None
    # Whether the word could also have had another origin.
    ambiguous: bool = False
    # Why the fills may not be what a right answer would say. A template word may have one too.
    doubt: str | None = None
    # For a word that only inherits its doubt, the word at which that starts.
    doubt_from: int | None = None
    # Where a doubt starts: the formulas that all fit, and the statement that failed or was unread.
    rivals: tuple[str, ...] = ()
    statement: str | None = None
    # For checked fills only: whether greedy decoding gives this word, in each variant.
    right: tuple[bool, ...] | None = None
    verdict: Verdict | None = None
    # The matching test's p-value, and its size in nats.
    p: float | None = None
    lead: float | None = None
    # For checked fills only: what greedy decoding writes, and how that misses the fill.
    written: tuple[str, ...] | None = None
    misses: tuple[Miss | None, ...] | None = None


class Source(Record):
    word: int
    strength: float | None


class TracedWord(CarriedWord):
    slots: tuple[str, ...]
    slot_strengths: dict[str, float | None]
    # Those of its slots that pass the matching test when varied alone. None if untested.
    slots_followed: tuple[str, ...] | None = None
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
