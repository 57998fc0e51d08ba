"""All that an analysis asks of a model, be it loaded here or behind a server.

A backend answers with numbers, and hands over no distributions. Nothing here imports torch.
"""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from template_lens.errors import TemplateLensError
from template_lens.models.context import Context
from template_lens.results.records import ModelInfo, Usage
from template_lens.results.settings import Filler, Score
from template_lens.text.answer import Answer

if TYPE_CHECKING:
    from template_lens.models.tokenizer import Tokenizer

TOP_TOKENS = 20

# Every backend writes answers. Beyond that, it may:
Ability = Literal[
    "continue",  # write on from the opening of an answer
    "read",  # open a `Reader`
    "score",  # meet `Needs.scores`, which takes whole distributions
    "inspect",  # show its torch module, as `network`
]


class Node:
    """A token sequence, as a node of a tree. Equal sequences are the same object."""

    __slots__ = ("children", "depth", "parent", "token")

    def __init__(self, parent: Node | None = None, token: int = -1) -> None:
        self.parent = parent
        self.token = token
        self.depth: int = 0 if parent is None else parent.depth + 1
        self.children: dict[int, Node] = {}

    def child(self, token: int) -> Node:
        if token not in self.children:
            self.children[token] = Node(self, token)
        return self.children[token]

    def walk(self, tokens: Iterable[int]) -> list[Node]:
        """This node, and then the node after each of the tokens."""
        nodes = [self]
        for token in tokens:
            nodes.append(nodes[-1].child(token))
        return nodes

    def tokens(self) -> list[int]:
        node, tokens = self, []
        while node.parent is not None:
            tokens.append(node.token)
            node = node.parent
        return tokens[::-1]


# A token after a node.
Step = tuple[Node, int]
# Where one word is read in each variant.
Column = tuple[Node, ...]


class Needs(NamedTuple):
    """What is wanted from one read. A node may be the root, which has no tokens."""

    # Their log-probabilities. A backend that sees only the likeliest tokens gives every other
    # token the least of their values, also the text's own, so that the matching test stays fair.
    steps: Sequence[Step] = ()
    # The likeliest token after each.
    greedy: Sequence[Node] = ()
    # The same, in a word that is being finished: what follows that token will be wanted next.
    finishing: Sequence[Node] = ()
    # The `TOP_TOKENS` likeliest tokens after each.
    tops: Sequence[Node] = ()
    # How far each column's distributions are from one another.
    scores: Sequence[Column] = ()


@dataclass
class Numbers:
    """What meets some needs. It may hold more, which is then never asked for."""

    steps: dict[Step, float] = field(default_factory=dict)
    greedy: dict[Node, int] = field(default_factory=dict)
    # Each token's log-probability, likeliest first.
    tops: dict[Node, dict[int, float]] = field(default_factory=dict)
    scores: dict[Column, float] = field(default_factory=dict)


class Scoring(NamedTuple):
    """How a column is scored."""

    score: Score = "jsd"
    filler: Filler = "none"
    # The tokens that the modes `mask` and `skip` remove.
    filler_ids: Sequence[int] = ()


class Reader(ABC):
    """Reads one model for one analysis. Batching and caching hide behind it."""

    def __init__(self) -> None:
        self.root = Node()
        self.forward_passes = 0
        self.tokens = 0
        # How many tokens the finished text has, where that is known. Set it before reading:
        # under LongRoPE, the length of a text changes the logits at its start.
        self.finished_length = 0

    @abstractmethod
    def read(self, needs: Needs, scoring: Scoring) -> Numbers:
        """Meet needs that have no repeats, and that no earlier read has met."""

    def keep(self, nodes: Iterable[Node]) -> None:  # noqa: B027
        """Allow the reader to forget all but the paths to these nodes. It changes no result."""

    def usage_since(self, started: float) -> Usage:
        seconds = time.perf_counter() - started
        return Usage(seconds=seconds, forward_passes=self.forward_passes, tokens=self.tokens)


class Start(NamedTuple):
    """Where a model is to start writing."""

    context: Context
    # The part of the answer that it is given.
    opening: str
    max_new_tokens: int
    seed: int


class Backend(ABC):
    """What `load_model` returns. Its attributes are internal."""

    info: ModelInfo
    tokenizer: Tokenizer
    # The longest token sequence that the model takes, where that is known.
    context_length: int | None = None
    # How many problems a run may have in flight, each in its own thread.
    at_once: int = 1

    @property
    def notes(self) -> tuple[str, ...]:
        """What the user should know about this model, such as why it is read slowly."""
        return ()

    def prepared_for(self, ability: Ability) -> Backend:
        """The model to use for such work. It may take loading more, such as a tokenizer."""
        return self

    @abstractmethod
    def why_not(self, ability: Ability) -> str | None:
        """None if it has the ability. Otherwise the cause and the remedy, in whole sentences."""

    @abstractmethod
    def write(self, starts: Sequence[Start], temperature: float) -> tuple[list[Answer], Usage]:
        """The rest of an answer after each start, and what that took."""

    @abstractmethod
    def open_reader(self) -> Reader:
        """A new reader, if it can read."""

    def can(self, ability: Ability) -> bool:
        return self.why_not(ability) is None

    def fits(self, tokens: int) -> bool:
        return self.context_length is None or tokens <= self.context_length

    def require_room(self, tokens: int) -> None:
        """Refuse a text of this many tokens if the model cannot take it whole."""
        if not self.fits(tokens):
            raise TemplateLensError(
                f"The text is {tokens} tokens long, but the context of {self.info.name} holds "
                f"only {self.context_length}. Shorten the prefix, the prompt or the answer, set "
                "max_words, or use a model with a longer context.",
                reason="too long",
            )


_NEEDED: dict[Ability, str] = {
    "continue": "a model that writes on from a given opening",
    "read": "the model's probabilities",
    "score": "the model's whole distributions",
    "inspect": "the network itself",
}


def require(model: object, ability: Ability | None, analysis: str) -> Backend:
    """The model, prepared for work that needs this ability. `analysis` opens any refusal."""
    if not isinstance(model, Backend):
        raise TemplateLensError(
            f"{analysis} needs a loaded model, and not a {type(model).__name__}. Pass what "
            "load_model(...) returns."
        )
    if ability is None:
        return model
    prepared = model.prepared_for(ability)
    if why := prepared.why_not(ability):
        raise TemplateLensError(
            f"{analysis} needs {_NEEDED[ability]}. {why}", reason="served model"
        )
    return prepared
