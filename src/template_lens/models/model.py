"""A model that is loaded in this process."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from template_lens.models.backend import Ability, Backend, Start
from template_lens.models.generation import generate
from template_lens.models.reader import LocalReader
from template_lens.models.tokenizer import Tokenizer
from template_lens.results.records import ModelInfo, Usage
from template_lens.text.answer import Answer


@dataclass(frozen=True, eq=False, repr=False)
class Model(Backend):
    """What `load_model` returns for a name, a folder or a network. Its attributes are internal."""

    info: ModelInfo
    tokenizer: Tokenizer
    new_reader: Callable[[], LocalReader]
    # A reader for texts that grow a token at a time.
    new_writer: Callable[[], LocalReader]
    context_length: int | None = None
    # The torch module. None for a model that is only a reader.
    network: Any = None
    notes: tuple[str, ...] = ()

    def why_not(self, ability: Ability) -> str | None:
        if ability == "inspect" and self.network is None:
            return f"{self.info.name} has none. Load a model by its name or its folder."
        return None

    def open_reader(self) -> LocalReader:
        return self.new_reader()

    def write(self, starts: Sequence[Start], temperature: float) -> tuple[list[Answer], Usage]:
        started, reader = time.perf_counter(), self.new_writer()
        return generate(self, reader, starts, temperature), reader.usage_since(started)

    def __repr__(self) -> str:
        return f"<Model {self.info.name}, {self.info.dtype} on {self.info.device}>"
