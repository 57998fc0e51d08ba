"""A server's log-probabilities: of whole texts where it echoes them, or else token by token.

Only the likeliest tokens are seen. Every other token gets the least of their values.
"""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.models.backend import TOP_TOKENS, Needs, Node, Numbers, Reader, Scoring
from template_lens.models.context import Context
from template_lens.models.served import faults
from template_lens.models.served.faults import Fault, ServerError
from template_lens.models.served.replies import Completion, Continuation, Name, Position
from template_lens.models.served.server import Body, Server

if TYPE_CHECKING:
    from template_lens.models.tokenizer import Tokenizer

# Tokenizers that share their commonest tokens still part at digits and at rare words.
_SAMPLE = "So Ingrid's marmalade costs 14 + 23 = 37, and then the"
# Enough for most words and the token that ends them. A longer one takes another request.
_FINISHING_TOKENS = 5
# An echoed token brings some 2 kB of reply.
_REQUEST_TOKENS = 8192
_LOWEST_LOG_PROB = -100.0


class Tops(NamedTuple):
    """The likeliest tokens in one place, likeliest first."""

    tokens: Sequence[int]
    log_probs: Sequence[float]

    def log_prob(self, token: int) -> float:
        return self.log_probs[self.tokens.index(token) if token in self.tokens else -1]


class CannotReadError(TemplateLensError):
    """The server gives no log-probabilities that can be used."""


class Scorer:
    """How one server gives log-probabilities. One small request finds that out."""

    def __init__(self, server: Server, tokenizer: "Tokenizer") -> None:
        self.server, self._tokenizer = server, tokenizer
        self._id_of = cache(self._find_id)
        self._piece = tokenizer.encode_text("\ufffd").ids[0]
        sample = tokenizer.encode(Context(tokenizer.added_bos, "none"), _SAMPLE).ids
        reply = self._try(sample)
        positions = reply.choices[0].positions()
        if not positions or len(positions[-1].likeliest) < 2:
            raise self._gives_none("sends none")
        self.echoes = len(positions) > len(sample)
        self.width = min(len(positions[-1].likeliest), TOP_TOKENS)
        is_as_long = reply.counts.prompt_tokens in (None, len(sample))
        if not (is_as_long and self._has_our_tokens(reply.choices[0], sample)):
            raise CannotReadError(
                f"The tokens of the server at {server.address.shown} are not the tokenizer's. "
                "Name the served model's own with --tokenizer, or tokenizer= in Python."
            )

    def ask(self, prompts: Sequence[list[int]], tokens: int, more: Body) -> Completion:
        """Have the model write this many tokens after each prompt."""
        reply = self.server.complete(_body(prompts, tokens) | more)
        if len(reply.choices) != len(prompts):
            raise self.server.error(faults.malformed("/completions"))
        return reply

    def token(self, name: Name) -> int:
        return name if isinstance(name, int) else self._id_of(name)

    def tops(self, position: Position) -> Tops:
        """An echo lists the text's own token too, which is left out unless it is among them."""
        values = {
            name: _LOWEST_LOG_PROB if value is None else max(_LOWEST_LOG_PROB, value)
            for name, value in position.likeliest.items()
        }
        names = sorted(values, key=values.__getitem__, reverse=True)[: self.width]
        return Tops(array("i", map(self.token, names)), array("f", (values[n] for n in names)))

    def _find_id(self, text: str) -> int:
        """Any text that is no single token is taken for a piece of a character."""
        tokenizer = self._tokenizer
        if tokenizer.spells_control(text):
            ids = tokenizer.encode(Context(text, "none"), "").ids
        else:
            ids = tokenizer.encode_text(text).ids
        return ids[0] if len(ids) == 1 else self._piece

    def _try(self, sample: list[int]) -> Completion:
        try:
            return self.server.complete(_body([sample], 1) | {"echo": True}, blames_text=False)
        except ServerError as error:
            if error.fault.status not in (*faults.BAD_REQUEST, 404, 501):
                raise
            refusal = error.fault.what
        raise self._gives_none(refusal)

    def _gives_none(self, what: str) -> CannotReadError:
        return CannotReadError(
            f"Asked for log-probabilities after given tokens, the server at "
            f"{self.server.address.shown} {what}. Check the served name and the tokenizer, and "
            "serve the model with vLLM or llama.cpp. stress, and run with --analysis stress or "
            "answers, need no probabilities."
        )

    def _has_our_tokens(self, choice: Continuation, sample: list[int]) -> bool:
        positions = choice.positions()
        if self.echoes:
            echoed = [self.token(position.token) for position in positions[1 : len(sample)]]
            return echoed == sample[1:] and _SAMPLE in choice.text
        # Control tokens and pieces of characters are spelled in many ways.
        return all(
            self._tokenizer.continuation([self.token(name)]).strip() == text.strip()
            for name, text in choice.spellings().items()
            if text.strip() and text.isascii()
        )


def _body(prompts: Sequence[list[int]], tokens: int) -> Body:
    return {
        "prompt": prompts[0] if len(prompts) == 1 else list(prompts),
        "max_tokens": tokens,
        "temperature": 0,
        "logprobs": TOP_TOKENS,
        "return_tokens_as_token_ids": True,
    }


class ServedReader(Reader):
    def __init__(self, scorer: Scorer) -> None:
        super().__init__()
        self._scorer = scorer
        # Before the first token, all are alike.
        self._tops = {self.root: Tops([0], [0.0])}

    def read(self, needs: Needs, scoring: Scoring) -> Numbers:
        nodes = [*(node for node, _ in needs.steps), *needs.greedy, *needs.tops]
        if self._scorer.echoes:
            self._ask(_leaves(self._unread(nodes)), 1, echo=True)
        self._ask(self._unread(needs.finishing), _FINISHING_TOKENS)
        self._ask(self._unread([*nodes, *needs.finishing]), 1)
        # llama.cpp reports nothing for a token that is a piece of a character. It reports the
        # model's own values even where it is made to write another.
        full_stop = str(self._scorer.token("."))
        self._ask(self._unread([*nodes, *needs.finishing]), 1, logit_bias={full_stop: 100})
        if self._unread([*nodes, *needs.finishing]):
            fault = Fault("left out some log-probabilities", "Try again.", "failed at the server")
            raise self._scorer.server.error(fault)
        return Numbers(
            steps={(node, token): self._tops[node].log_prob(token) for node, token in needs.steps},
            greedy={node: self._tops[node].tokens[0] for node in (*needs.greedy, *needs.finishing)},
            tops={node: dict(zip(*self._tops[node], strict=True)) for node in needs.tops},
        )

    def _unread(self, nodes: Iterable[Node]) -> list[Node]:
        return [node for node in dict.fromkeys(nodes) if node not in self._tops]

    def _ask(self, ends: list[Node], tokens: int, **more: object) -> None:
        """Have the model write after each node, and note all the positions that come back."""
        if not ends:
            return
        with progress.bar("Reading", len(ends)) as advance:
            for batch, reply in self._replies(ends, tokens, more):
                self.tokens += reply.counts.total_tokens or 0
                choices = sorted(reply.choices, key=lambda choice: choice.index)
                for end, choice in zip(batch, choices, strict=True):
                    self._note(end, choice.positions(), is_echoed="echo" in more)
                advance(len(batch))

    def _replies(
        self, ends: list[Node], tokens: int, more: Body
    ) -> Iterator[tuple[list[Node], Completion]]:
        def ask(batch: list[Node]) -> Completion:
            return self._scorer.ask([end.tokens() for end in batch], tokens, more)

        if self._scorer.echoes:
            batches = list(_batches(ends))
            for index, reply in self._scorer.server.side_by_side(ask, batches):
                yield batches[index], reply
            return
        # One at a time, and in the order of their texts, so that the server's cache serves.
        for end in sorted(ends, key=lambda end: array("i", end.tokens())):
            reply = ask([end])
            written = len(reply.choices[0].positions())
            if reply.counts.completion_tokens not in (None, written):
                reply.choices[0].logprobs = None  # it is not known which position is missing
            yield [end], reply

    def _note(self, end: Node, positions: list[Position], *, is_echoed: bool) -> None:
        tokens = end.tokens() if is_echoed else []
        tokens += [self._scorer.token(own.token) for own in positions[len(tokens) :]]
        path = (self.root if is_echoed else end).walk(tokens)
        for node, position in zip(path, positions, strict=False):
            if position.likeliest and node not in self._tops:
                self._tops[node] = self._scorer.tops(position)


def _leaves(nodes: list[Node]) -> list[Node]:
    """Those that are not on the way to another."""
    passed = set()
    for node in nodes:
        while node.parent is not None and node.parent not in passed:
            node = node.parent
            passed.add(node)
    return [node for node in nodes if node not in passed]


def _batches(ends: list[Node]) -> Iterator[list[Node]]:
    size = max(1, _REQUEST_TOKENS // max(end.depth for end in ends))
    return (ends[start : start + size] for start in range(0, len(ends), size))
