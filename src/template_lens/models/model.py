"""A loaded model, as the analyses use it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from template_lens.models.reader import Reader
from template_lens.models.tokenizer import Tokenizer
from template_lens.results.records import ModelInfo


@dataclass(frozen=True)
class Model:
    """What `load_model` returns. Its attributes are internal."""

    info: ModelInfo
    tokenizer: Tokenizer
    open_reader: Callable[[], Reader]
    # The longest token sequence that the model takes, where it has a limit.
    context_length: int | None = None
    # None for a model that is only a reader.
    network: Any = None
    # What the user should know about this model, such as why it is read slowly.
    notes: tuple[str, ...] = ()
