"""Which model the user asked for, before anything is loaded. Nothing here imports torch."""

import gc
import sys
from dataclasses import dataclass
from typing import Any

from template_lens.errors import TemplateLensError
from template_lens.models import front, names
from template_lens.models.backend import Backend
from template_lens.models.served.address import Address, is_address


@dataclass(frozen=True, repr=False)
class ModelRequest:
    # It may be an address with credentials, so save and show only `shown`.
    name: str
    device: str | None = None
    dtype: str | None = None
    revision: str | None = None
    trust_remote_code: bool = False
    served_name: str | None = None
    tokenizer: str | None = None

    @property
    def is_served(self) -> bool:
        return is_address(self.name)

    @property
    def shown(self) -> str:
        return Address.parse(self.name).shown if self.is_served else self.name

    def open(self) -> Backend:
        """Load the model. That may import torch, so check the input first."""
        if self.dtype is not None and self.dtype not in names.DTYPES:
            raise TemplateLensError(
                f"dtype cannot be {self.dtype!r}. Use one of: {', '.join(names.DTYPES)}."
            )
        if not self.is_served:
            _import_loader()
        options: dict[str, Any] = dict(vars(self))
        return front.load_model(options.pop("name"), **options)

    def __repr__(self) -> str:
        return f"<ModelRequest for {self.shown}>"


def _import_loader() -> None:
    """Importing torch makes many objects that live on, and searching them for cycles is slow."""
    if "torch" in sys.modules:
        return
    gc.disable()
    try:
        import template_lens.models.loading  # noqa: F401
    finally:
        gc.freeze()
        gc.enable()
