"""Models for tests, none of which needs a download."""

from tests.support.scripted import scripted_model
from tests.support.tiny import (
    ARCHITECTURES,
    blind_model,
    on_plain_reader,
    on_schedule,
    plain_log_probs,
    save_tiny_model,
    tiny_model,
    tiny_network,
    write_texts,
)
from tests.support.vocabularies import tiny_tokenizer

__all__ = [
    "ARCHITECTURES",
    "blind_model",
    "on_plain_reader",
    "on_schedule",
    "plain_log_probs",
    "save_tiny_model",
    "scripted_model",
    "tiny_model",
    "tiny_network",
    "tiny_tokenizer",
    "write_texts",
]
