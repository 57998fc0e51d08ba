"""A loaded model, as the analyses use it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from template_lens.models.backend import Ability, Backend, Start
from template_lens.models.reader import Reader
from template_lens.models.schedule import Schedule
from template_lens.models.tokenizer import Tokenizer
from template_lens.results.records import ModelInfo, Usage
from template_lens.text.answer import Answer


@dataclass(frozen=True, eq=False)
class Model(Backend):
    """What `load_model` returns. Its attributes are internal."""

    info: ModelInfo
    tokenizer: Tokenizer
    open_reader: Callable[[], Reader] = field()  # type: ignore[assignment]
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

    def why_not(self, ability: Ability) -> str | None:
        if ability == "inspect" and self.network is None:
            return f"{self.info.name} has none. Load a model by its name or its folder."
        return None

    def write(self, starts: Sequence[Start], temperature: float) -> tuple[list[Answer], Usage]:
        from template_lens.analysis.reading.answers import write_from

        return write_from(self, starts, temperature)  # type: ignore[arg-type]

    def __repr__(self) -> str:
        return f"<Model {self.info.name}, {self.info.dtype} on {self.info.device}>"


Model.__abstractmethods__ = frozenset()
