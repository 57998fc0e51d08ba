"""`load_model`: a served model for an address, and otherwise a local one, which needs torch."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from template_lens.errors import TemplateLensError
from template_lens.models.names import DEFAULT_MODEL
from template_lens.models.served.address import Address, is_address
from template_lens.models.served.model import ServedModel
from template_lens.models.served.server import Server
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
    api_key: str | None = None,
) -> Model | ServedModel:
    """Load a causal language model, wrap a loaded one, or connect to one behind a server.

    Args:
        model: A Hugging Face name, a folder, a loaded network, which is left as it was, or the
            address of an OpenAI-compatible server.
        tokenizer: A tokenizer, or its name or folder. A loaded network needs one. So does a served
            model, to continue an answer or to be read. For reading, it defaults to the served name.
        device: "cpu", "cuda", "cuda:1", "mps", or "auto" to spread a large model over what there
            is. By default a GPU is used if there is one.
        dtype: The weights' type: bfloat16 on CUDA and float32 elsewhere, or "auto" for the
            checkpoint's. Scores are always in float32.
        revision: A branch, tag or commit of the model, or of a served model's tokenizer.
        trust_remote_code: Whether to run the code that comes with the model or the tokenizer.
        served_name: Which of a server's models to ask. By default, its only one.
        api_key: A server's key. By default TEMPLATE_LENS_API_KEY, and then OPENAI_API_KEY if the
            address is OpenAI's own or the one in OPENAI_BASE_URL.

    Returns:
        The model, to pass to the analyses.
    """
    options: dict[str, Any] = {"revision": revision, "trust_remote_code": trust_remote_code}
    if not is_address(model):
        if served_name is not None or api_key is not None:
            raise TemplateLensError(
                "served_name and api_key are for a served model. Give the server's address as the "
                "model, as in http://127.0.0.1:8000/v1, or leave them out."
            )
        from template_lens.models import loading

        return loading.load_model(model, tokenizer=tokenizer, device=device, dtype=dtype, **options)
    address = Address.parse(str(model), api_key)
    if device is not None or dtype is not None or (revision is not None and tokenizer is None):
        raise TemplateLensError(
            "A server chooses its model's device, dtype and revision itself. Leave them out."
        )
    check_text(served_name or "", "The served name")
    if tokenizer is None:
        return ServedModel(Server(address, served_name), None)
    from template_lens.models.loading import load_tokenizer

    loaded = load_tokenizer(tokenizer, **options)
    return ServedModel(Server(address, served_name, hint=tokenizer), loaded)
