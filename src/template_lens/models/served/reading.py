"""Reading a served model: whole texts where the server echoes them, or else token by token."""

from abc import abstractmethod
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from template_lens import progress
from template_lens.models.backend import Needs, Node, Numbers, Reader, Scoring
from template_lens.models.served.faults import Fault, ServerError
from template_lens.models.served.replies import Position
from template_lens.models.served.scorer import Scorer, Tops
from template_lens.models.served.server import Body

# Enough for most words and the token that ends them. A longer one takes another request.
_FINISHING_TOKENS = 5
# An echoed token brings some 2 kB of reply.
_REQUEST_TOKENS = 8192


class ServedReader(Reader):
    def __init__(self, scorer: Scorer) -> None:
        super().__init__()
        self._scorer = scorer
        # Before the first token, all are alike.
        self._tops = {self.root: Tops([0], [0.0])}

    def read(self, needs: Needs, scoring: Scoring) -> Numbers:
        nodes = [*(node for node, _ in needs.steps), *needs.greedy, *needs.tops]
        self._fetch(self._unread(nodes), self._unread(needs.finishing))
        if self._unread([*nodes, *needs.finishing]):
            fault = Fault("left out some log-probabilities", "Try again.", "failed at the server")
            raise self._scorer.server.error(fault)
        return Numbers(
            steps={(node, token): self._tops[node].log_prob(token) for node, token in needs.steps},
            greedy={node: self._tops[node].tokens[0] for node in (*needs.greedy, *needs.finishing)},
            tops={node: dict(zip(*self._tops[node], strict=True)) for node in needs.tops},
        )

    @abstractmethod
    def _fetch(self, nodes: list[Node], finishing: list[Node]) -> None:
        """Note the likeliest tokens after the nodes, and some tokens further after `finishing`."""

    def _unread(self, nodes: Iterable[Node]) -> list[Node]:
        return [node for node in dict.fromkeys(nodes) if node not in self._tops]

    def _note(self, start: Node, given: Sequence[int], positions: list[Position]) -> None:
        """The positions follow `start`: first the given tokens, and then the model's own."""
        written = (self._scorer.token(position.token) for position in positions[len(given) :])
        for node, position in zip(start.walk([*given, *written]), positions, strict=False):
            if position.likeliest and node not in self._tops:
                self._tops[node] = self._scorer.tops(position)


class EchoReader(ServedReader):
    """One request brings every position of several texts."""

    def _fetch(self, nodes: list[Node], finishing: list[Node]) -> None:
        self._ask(_leaves(nodes), 1, echo=True)
        with _if_possible():
            self._ask(self._unread(finishing), _FINISHING_TOKENS, echo=False)
        self._ask(self._unread(finishing), 1, echo=False)

    def _ask(self, ends: list[Node], tokens: int, *, echo: bool) -> None:
        if not ends:
            return
        size = max(1, _REQUEST_TOKENS // max(end.depth for end in ends))
        batches = [ends[start : start + size] for start in range(0, len(ends), size)]
        replies = self._scorer.server.side_by_side(
            lambda batch: self._scorer.ask([end.tokens() for end in batch], tokens, {"echo": echo}),
            batches,
        )
        with progress.bar("Reading", len(batches)) as advance:
            for index, reply in replies:
                self.tokens += reply.counts.total_tokens or 0
                choices = sorted(reply.choices, key=lambda choice: choice.index)
                for end, choice in zip(batches[index], choices, strict=True):
                    start, given = (self.root, end.tokens()) if echo else (end, [])
                    self._note(start, given, choice.positions())
                advance(1)


class StepReader(ServedReader):
    """A request for each word, in the order of the texts, so that the server's cache serves."""

    def _fetch(self, nodes: list[Node], finishing: list[Node]) -> None:
        # How many wanted positions begin at each node. While the model writes what the text has,
        # one request brings them all, and where it does not, its miss is written out.
        in_a_row = dict.fromkeys(nodes, 1) | dict.fromkeys(finishing, _FINISHING_TOKENS)
        for node in sorted(nodes, key=lambda node: -node.depth):
            if node.parent in in_a_row:
                in_a_row[node.parent] = min(in_a_row[node] + 1, _FINISHING_TOKENS)
        ends = sorted(in_a_row, key=lambda end: array("i", end.tokens()))
        with progress.bar("Reading", len(ends)) as advance:
            for end in ends:
                is_whole = not self._scorer.is_piece(end.token)
                if end not in self._tops and in_a_row[end] > 1 and is_whole:
                    with _if_possible():
                        self._ask(end, in_a_row[end], {})
                if end not in self._tops:
                    self._ask(end, 1, self._scorer.forcing)
                advance(1)

    def _ask(self, end: Node, tokens: int, more: Body) -> None:
        reply = self._scorer.ask([end.tokens()], tokens, more)
        self.tokens += reply.counts.total_tokens or 0
        positions = reply.choices[0].positions()
        # If some are missing, the rest cannot be placed.
        if reply.counts.completion_tokens in (None, len(positions)):
            self._note(end, [], positions)


@contextmanager
def _if_possible() -> Iterator[None]:
    """Writing ahead may meet the end of the context, or bytes that are no character."""
    try:
        yield
    except ServerError as error:
        if error.reason not in ("too long", "failed at the server"):
            raise


def _leaves(nodes: list[Node]) -> list[Node]:
    """Those that are not on the way to another."""
    passed = set()
    for node in nodes:
        while node.parent is not None and node.parent not in passed:
            node = node.parent
            passed.add(node)
    return [node for node in nodes if node not in passed]
