"""How one server gives log-probabilities. One small request finds that out."""

from array import array
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from template_lens.errors import TemplateLensError
from template_lens.models.backend import TOP_TOKENS
from template_lens.models.context import Context
from template_lens.models.served import faults
from template_lens.models.served.faults import ServerError
from template_lens.models.served.replies import Completion, Continuation, Name, Position
from template_lens.models.served.server import Body, Server

if TYPE_CHECKING:
    from template_lens.models.tokenizer import Tokenizer

# Tokenizers that share their commonest tokens still part at digits and at rare words.
_SAMPLE = "So Ingrid's marmalade costs 14 + 23 = 37, and then the"
_LOWEST_LOG_PROB = -100.0
_CERTAIN = -0.001


class Tops(NamedTuple):
    """The likeliest tokens in one place, likeliest first."""

    tokens: Sequence[int]
    log_probs: Sequence[float]

    def log_prob(self, token: int) -> float:
        """Every other token gets the least of their values."""
        return self.log_probs[self.tokens.index(token) if token in self.tokens else -1]


class CannotReadError(TemplateLensError):
    """The server gives no log-probabilities that can be used."""


class Scorer:
    def __init__(self, server: Server, tokenizer: "Tokenizer") -> None:
        self.server, self._tokenizer = server, tokenizer
        self._id_of = cache(self._find_id)
        self._piece = tokenizer.encode_text("\ufffd").ids[0]
        full_stop = tokenizer.encode_text(".").ids[-1]
        forcing = {"logit_bias": {str(full_stop): 100}}
        sample = tokenizer.encode(Context(tokenizer.added_bos, "none"), _SAMPLE).ids
        reply = self._try(sample, forcing | {"echo": True})
        positions = reply.choices[0].positions()
        if not positions or len(positions[-1].likeliest) < 2:
            raise self._gives_none("sends none")
        is_as_long = reply.counts.prompt_tokens in (None, len(sample))
        self.echoes = len(positions) > len(sample)
        if not (is_as_long and self._has_our_tokens(reply.choices[0], sample)):
            raise CannotReadError(
                f"The tokens of the server at {server.address.shown} are not the tokenizer's. "
                "Name the served model's own with --tokenizer, or tokenizer= in Python."
            )
        self.width = min(len(positions[-1].likeliest), TOP_TOKENS)
        # llama.cpp fails, or reports nothing, where it writes only a piece of a character. So it
        # is made to write a full stop, since it was seen to report the model's own values still.
        is_unmoved = self.tops(positions[-1]).log_prob(full_stop) < _CERTAIN
        self.forcing: Body = forcing if is_unmoved else {}

    def ask(self, prompts: Sequence[list[int]], tokens: int, more: Body) -> Completion:
        """Have the model write this many tokens after each prompt."""
        reply = self.server.complete(_body(prompts, tokens) | more)
        if len(reply.choices) != len(prompts):
            raise self.server.error(faults.malformed("/completions"))
        return reply

    def is_piece(self, token: int) -> bool:
        """Whether the token is only a piece of a character."""
        return "\ufffd" in self._tokenizer.continuation([token])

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

    def _try(self, sample: list[int], more: Body) -> Completion:
        try:
            return self.server.complete(_body([sample], 1) | more, blames_text=False)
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
