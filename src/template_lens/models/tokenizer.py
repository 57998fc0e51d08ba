"""Text to tokens and back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class Context:
    """The exact text before the answer, chat markup and BOS included."""

    text: str
    # Who wrote the chat markup: the model's template, the user in the prompt, or nobody.
    markup: Literal["template", "prompt", "none"]
    # The spans of the user's text, in which a control token's spelling stays text.
    literal: tuple[tuple[int, int], ...] = ()


class Encoding(NamedTuple):
    ids: list[int]
    # Where each token ends, in characters, never decreasing. The token that holds character c
    # is the first whose end is above c, even where several tokens share that character's bytes.
    ends: list[int]


class Tokenizer:
    stop_ids: frozenset[int]

    def context(self, prompt: str, *, prefix: str, system: str | None, chat: bool | None) -> Context:
        raise NotImplementedError

    def encode(self, context: Context, answer: str) -> Encoding:
        """Tokenize the context and the answer as one text. Ends count from the answer's start."""
        raise NotImplementedError

    def encode_text(self, text: str) -> Encoding:
        """Tokenize a short piece of text, with no control tokens."""
        raise NotImplementedError

    def continuation(self, ids: Sequence[int]) -> str:
        """The text that these tokens add in the middle of a text, leading space included."""
        raise NotImplementedError

    def filler_ids(self, fillers: Sequence[str] | None) -> list[int]:
        """The filler tokens of D.3.3, or the tokens that spell the given texts."""
        raise NotImplementedError
