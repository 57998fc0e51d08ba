"""Where a model runs, and in what precision."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import psutil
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


def host_tensor(integers: Sequence[int] | Sequence[Sequence[int]]) -> torch.Tensor:
    """On the host, whatever the default device is."""
    return torch.from_numpy(np.array(integers, dtype=np.int64))


def send(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """The tensor on this device. From the host to CUDA, it does not wait for earlier work."""
    return tensor.to(device, non_blocking=device.type == "cuda" and tensor.device.type == "cpu")


def argmax(rows: torch.Tensor) -> torch.Tensor:
    """Along the last axis. On a CPU, NumPy's is several times faster than torch's."""
    return torch.from_numpy(rows.numpy().argmax(-1)) if rows.is_cpu else rows.argmax(-1)


def free_memory(device: torch.device) -> int:
    """The bytes that new tensors could take."""
    if device.type != "cuda":
        return int(psutil.virtual_memory().available)
    free, total = torch.cuda.mem_get_info(device)
    allowed = int(total * torch.cuda.get_per_process_memory_fraction(device))
    # What torch holds and does not use is free to us, though not to the driver.
    within_reach = min(free + torch.cuda.memory_reserved(device), allowed)
    return max(0, within_reach - torch.cuda.memory_allocated(device))


def dtype_name(dtype: str | torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")
