"""A served model, as the analyses use it. Without a tokenizer, nothing here imports torch."""

import time
from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import version
from typing import TYPE_CHECKING, cast

from template_lens import progress
from template_lens.errors import TemplateLensError
from template_lens.models.backend import Ability, Backend, Reader, Start
from template_lens.models.served import writing
from template_lens.models.served.reading import EchoReader, StepReader
from template_lens.models.served.scorer import CannotReadError, Scorer
from template_lens.models.served.server import Server
from template_lens.printable import one_line
from template_lens.results.records import ModelInfo, Usage
from template_lens.text.answer import Answer

if TYPE_CHECKING:
    from template_lens.models.tokenizer import Tokenizer

_NAME_THE_TOKENIZER = "Name its tokenizer with --tokenizer, or tokenizer= in Python."
_LOAD_IT = "Load the model by its name or its folder. A served one can classify, trace and stress."


class ServedModel(Backend):
    """What `load_model` returns for an address. Its attributes are internal."""

    def __init__(
        self, server: Server, tokenizer: "Tokenizer | None", scorer: Scorer | None = None
    ) -> None:
        self._server, self._tokenizer, self._scorer = server, tokenizer, scorer
        self._obedience = writing.Obedience(server)
        self.tokenizer = tokenizer or cast("Tokenizer", writing.ServerMarkup())
        self.at_once = server.at_once
        self.info = ModelInfo(
            name=server.address.without_secrets(server.name),
            revision=None,
            dtype="served",
            device=server.address.shown,
            parameters=0,
            versions={package: version(package) for package in ("template-lens", "openai")},
            top_logprobs=scorer.width if scorer else None,
        )

    def why_not(self, ability: Ability) -> str | None:
        match ability:
            case "continue" if self._tokenizer is None:
                return (
                    f"Through chat, a served model starts each answer anew. {_NAME_THE_TOKENIZER}"
                )
            case "read" if isinstance(self._reading, str):
                return self._reading
            case "score":
                return f"A server gives only the likeliest tokens. {_LOAD_IT}"
            case "inspect":
                return f"A server does not show it. {_LOAD_IT}"
        return None

    def prepared_for(self, ability: Ability) -> Backend:
        return self._reading if ability == "read" and not isinstance(self._reading, str) else self

    def open_reader(self) -> Reader:
        assert self._scorer is not None, "require(model, 'read') gives the model that reads"
        return (EchoReader if self._scorer.echoes else StepReader)(self._scorer)

    def write(self, starts: Sequence[Start], temperature: float) -> tuple[list[Answer], Usage]:
        def write_one(start: Start) -> writing.Written:
            return writing.write(self._server, self.tokenizer, start, temperature)

        started, written = time.perf_counter(), {}
        with progress.bar("Writing", len(starts)) as advance:
            for index, own in self._server.side_by_side(write_one, starts):
                written[index] = own
                advance(1)
        if starts:
            self._obedience.check(self.tokenizer, starts[0], temperature)
        seconds, tokens = time.perf_counter() - started, sum(own.tokens for own in written.values())
        answers = [written[index].answer for index in range(len(starts))]
        return answers, Usage(seconds=seconds, forward_passes=0, tokens=tokens)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self._obedience.notes)

    @cached_property
    def _reading(self) -> "ServedModel | str":
        """This model, ready to be read, or else why it cannot be."""
        if self._scorer is not None:
            return self
        try:
            tokenizer = self._tokenizer or self._named_tokenizer()
            return ServedModel(self._server, tokenizer, Scorer(self._server, tokenizer))
        except CannotReadError as error:
            return str(error)

    def _named_tokenizer(self) -> "Tokenizer":
        """A server may have chosen this name, so no code that comes with it is trusted."""
        from template_lens.models.loading import load_tokenizer

        try:
            return load_tokenizer(self.info.name)
        except TemplateLensError:
            raise CannotReadError(
                f"They are read by token, and no tokenizer was found under the served name, "
                f"{one_line(self.info.name, 100)}. {_NAME_THE_TOKENIZER}"
            ) from None

    def __repr__(self) -> str:
        return f"<Model {self.info.name}, served at {self.info.device}>"
