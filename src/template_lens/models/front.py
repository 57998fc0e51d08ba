"""`load_model`: a served model for an address, and otherwise a local one, which needs torch."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from template_lens.errors import TemplateLensError
from template_lens.models.names import DEFAULT_MODEL
from template_lens.models.served.address import Address, is_address
from template_lens.models.served.model import ServedModel
from template_lens.text.problem import check_text

if TYPE_CHECKING:
    import torch

    from template_lens.models.model import Model


def load_model(
    model: str | os.PathLike[str] | torch.nn.Module = DEFAULT_MODEL,
    *,
    tokenizer: Any = None,
    device: str | torch.device | None = None,
    dtype: str | torch.dtype | None = None,
    revision: str | None = None,
    trust_remote_code: bool = False,
    served_name: str | None = None,
) -> Model | ServedModel:
    """Load a causal language model by its Hugging Face name or its folder, or wrap a loaded one.

    A loaded network needs its `tokenizer`. Both are left as they were.

    `device` is "cpu", "cuda", "cuda:1", "mps", or "auto" to spread a large model over what there
    is. By default a GPU is used if there is one. `dtype` defaults to bfloat16 on CUDA and to
    float32 elsewhere, and "auto" takes the checkpoint's. Scores are always in float32.

    The address of an OpenAI-compatible server gives a model that only writes. `served_name` says
    which of the server's models, and a `tokenizer` lets it continue partial answers. The key is
    read from OPENAI_API_KEY.
    """
    options: dict[str, Any] = {"revision": revision, "trust_remote_code": trust_remote_code}
    if not is_address(model):
        if served_name is not None:
            raise TemplateLensError(
                "served_name is for a served model. Give the server's address as the model, as in "
                "http://127.0.0.1:8000/v1, or leave served_name out."
            )
        from template_lens.models import loading

        return loading.load_model(model, tokenizer=tokenizer, device=device, dtype=dtype, **options)
    address = Address.parse(str(model))
    if device is not None or dtype is not None or (revision is not None and tokenizer is None):
        raise TemplateLensError(
            "A server chooses its model's device, dtype and revision itself. Leave them out."
        )
    check_text(served_name or "", "The served name")
    if tokenizer is None:
        return ServedModel(address, served_name, None)
    from template_lens.models.loading import load_tokenizer

    return ServedModel(address, served_name, load_tokenizer(tokenizer, **options), hint=tokenizer)
