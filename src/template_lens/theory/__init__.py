"""The paper's constructions, as code: the T-C Transformer and the network of Theorem 1."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from template_lens.theory.approximation import approximate
    from template_lens.theory.checks import check
    from template_lens.theory.ordinary import OrdinaryTransformer
    from template_lens.theory.prefix_coder import prefix_code
    from template_lens.theory.samples import draw_samples, vocabulary_of
    from template_lens.theory.tc_transformer import TCTransformer
    from template_lens.theory.training import train

# Each name is imported on first use: Theorem 1 needs no torch.
_HOMES = {
    "OrdinaryTransformer": "ordinary",
    "TCTransformer": "tc_transformer",
    "approximate": "approximation",
    "check": "checks",
    "draw_samples": "samples",
    "prefix_code": "prefix_coder",
    "train": "training",
    "vocabulary_of": "samples",
}

__all__ = [
    "OrdinaryTransformer",
    "TCTransformer",
    "approximate",
    "check",
    "draw_samples",
    "prefix_code",
    "train",
    "vocabulary_of",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
