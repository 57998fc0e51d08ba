"""The paper's constructions, as code: the T-C Transformer and the network of Theorem 1."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from template_lens.theory.networks.definitions import check as check
    from template_lens.theory.networks.ordinary import OrdinaryTransformer as OrdinaryTransformer
    from template_lens.theory.networks.samples import draw_samples as draw_samples
    from template_lens.theory.networks.samples import vocabulary_of as vocabulary_of
    from template_lens.theory.networks.tc_transformer import TCTransformer as TCTransformer
    from template_lens.theory.networks.training import train as train
    from template_lens.theory.theorem.approximation import approximate as approximate
    from template_lens.theory.theorem.prefix_coder import prefix_code as prefix_code

# Each name is imported on first use: Theorem 1 needs no torch.
_HOMES = {
    "OrdinaryTransformer": "networks.ordinary",
    "TCTransformer": "networks.tc_transformer",
    "approximate": "theorem.approximation",
    "check": "networks.definitions",
    "draw_samples": "networks.samples",
    "prefix_code": "theorem.prefix_coder",
    "train": "networks.training",
    "vocabulary_of": "networks.samples",
}

__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
