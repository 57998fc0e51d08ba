"""A loaded model, as the analyses use it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from template_lens.errors import TemplateLensError
from template_lens.models.reader import Reader
from template_lens.models.schedule import Schedule
from template_lens.models.tokenizer import Tokenizer
from template_lens.results.records import ModelInfo


@dataclass(frozen=True, eq=False)
class Model:
    """What `load_model` returns. Its attributes are internal."""

    info: ModelInfo
    tokenizer: Tokenizer
    open_reader: Callable[[], Reader]
    # The longest token sequence that the model takes, where it has a limit.
    context_length: int | None = None
    # The torch module. None for a model that is only a reader.
    network: Any = None
    # What the user should know about this model, such as why it is read slowly.
    notes: tuple[str, ...] = ()
    # The plain reader, where `open_reader` gives a faster one.
    open_plain_reader: Callable[[], Reader] | None = None
    # A reader for texts that grow a token at a time, where `open_reader` is slow at that.
    open_step_reader: Callable[[], Reader] | None = None

    def plain(self) -> "Model":
        """The same model on the plain reader, against which every faster path is tested."""
        opener = self.open_plain_reader or self.open_reader
        return replace(self, open_reader=opener, open_step_reader=None)

    def on_schedule(self, schedule: Schedule) -> "Model":
        """The same model on another device's schedule, to test or to count that schedule here."""

        def following(opener: Callable[[], Reader]) -> Callable[[], Reader]:
            def open_reader() -> Reader:
                reader = opener()
                reader.follow(schedule)
                return reader

            return open_reader

        return replace(
            self,
            open_reader=following(self.open_reader),
            open_step_reader=self.open_step_reader and following(self.open_step_reader),
            open_plain_reader=self.open_plain_reader and following(self.open_plain_reader),
        )

    def check_length(self, tokens: int) -> None:
        """Refuse a text of this many tokens if the model cannot take it whole."""
        if self.context_length is not None and tokens > self.context_length:
            raise TemplateLensError(
                f"The text is {tokens} tokens long, but the context of {self.info.name} holds "
                f"only {self.context_length}. Shorten the prefix, the prompt or the answer, set "
                "max_words, or use a model with a longer context.",
                reason="too long",
            )

    def __repr__(self) -> str:
        return f"<Model {self.info.name}, {self.info.dtype} on {self.info.device}>"
