"""Where a model runs, and in what precision."""

from typing import Any

import torch

from template_lens.errors import TemplateLensError
from template_lens.models.names import DTYPES


def choose_device(device: str | torch.device | None) -> torch.device:
    """The device asked for, if it is there. None and "auto" give a GPU where there is one."""
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if device is None or device == "auto":
        return accelerator or torch.device("cpu")
    present = ["cpu"]
    if accelerator is not None:
        numbered = [f"{accelerator.type}:{n}" for n in range(torch.accelerator.device_count())]
        present += [accelerator.type, *numbered]
    if str(device) not in (*present, "cpu:0"):
        raise TemplateLensError(
            f"There is no device {str(device)!r} here. Use one of: {', '.join(present)}, auto."
        )
    return torch.device(device)


def choose_dtype(dtype: str | torch.dtype | None, device: torch.device) -> Any:
    """A torch dtype, or "auto" for the checkpoint's own."""
    if dtype is None:
        native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float32
    name = dtype_name(dtype)
    if name not in DTYPES:
        raise TemplateLensError(f"dtype cannot be {name!r}. Use one of: {', '.join(DTYPES)}.")
    return name if name == "auto" else getattr(torch, name)


def dtype_name(dtype: str | torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")
